# KEDA's own tests look for it in the namespace keda.
encryptionsalt: v1:c2NhbGViZWQ=:v1:TMQSNaNlRHU8SGG8:JkDIwf/oYLjmValeulNKPwyNm0jaeA==
config:
  scalebed:cluster:
    platform: local
    pools:
      workers: { min: 2, max: 2 }
  scalebed:keda:
    namespace: keda
