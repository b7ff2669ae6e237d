# Helm 4 takes a post-renderer only as a plugin. `helm plugin install` links to this folder.
apiVersion: v1
type: postrenderer/v1
name: scalebed
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/../../bin/scalebed
