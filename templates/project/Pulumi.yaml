name: __NAME__
description: Clusters for autoscaling tests, made by Scalebed
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --min-semi-space-size=64
main: stacks/program/index.js
stackConfigDir: stacks
config:
  # A default provider would act on whatever cluster the user's current context names.
  pulumi:disable-default-providers:
    value: [kubernetes]
