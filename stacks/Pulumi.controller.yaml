# Your own controller, with no image: scalebed run controller -- node examples/controller/scaling.test.mjs
encryptionsalt: v1:c2NhbGViZWQ=:v1:TMQSNaNlRHU8SGG8:JkDIwf/oYLjmValeulNKPwyNm0jaeA==
config:
  scalebed:cluster:
    platform: local
    scaleDownAfter: 10s
    pools:
      cpu: { min: 1, max: 1 }
      gpu: { max: 1, gpu: { model: h100 } }
  scalebed:metrics:
    prometheus: true
  scalebed:manifests:
    serving:
      source: ./examples/controller/manifests.yaml
      namespace: serving
  scalebed:processes:
    router:
      deployment: serving/router
      command: [node, ./examples/controller/router.mjs]
      args: ["--metrics-port={port.metrics}"]
