# yaml-language-server: $schema=__SCHEMA__
# The salt of a published passphrase: it keeps plain Pulumi from writing to this file.
encryptionsalt: __SALT__
config:
  scalebed:cluster:
    # On local, pods are scheduled but execute nothing. On kind, which needs Docker, they run.
    platform: local
    pools:
      cpu: { max: 3 }
      gpu:
        max: 2
        gpu: { model: h100, count: 2 }
  scalebed:tenants:
    e2e: {}
  scalebed:suite:
    env:
      NODE_SELECTOR: "{{pools.cpu.nodeSelector}}"
