name: scalebed
description: Kubernetes clusters that are ready for autoscaling tests
runtime:
  name: nodejs
  options:
    typescript: false
    # A short-lived program need not collect garbage early. The flag also gives it its own compile cache.
    nodeargs: --min-semi-space-size=64
main: dist/index.js
stackConfigDir: stacks
config:
  # A default provider would act on whatever cluster the user's current context names.
  pulumi:disable-default-providers:
    value: [kubernetes]
