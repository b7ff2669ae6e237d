apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: { name: prompts.example.com }
spec:
  group: example.com
  scope: Namespaced
  names: { kind: Prompt, plural: prompts }
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: { type: object, x-kubernetes-preserve-unknown-fields: true }
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: router }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: router }
rules:
  - { apiGroups: [example.com], resources: [prompts], verbs: [get, list, patch] }
  - { apiGroups: [apps], resources: [deployments], verbs: [get] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: router }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: router }
subjects: [{ kind: ServiceAccount, name: router, namespace: serving }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: router }
spec:
  selector: { matchLabels: { app: router } }
  template:
    metadata:
      labels: { app: router }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8080" }
    spec:
      serviceAccountName: router
      containers:
        - name: router
          image: example.com/router:dev
          args: [--model=model, --metrics-port=8080]
          env: [{ name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }]
          ports: [{ name: metrics, containerPort: 8080 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: model }
spec:
  replicas: 0
  selector: { matchLabels: { app: model } }
  template:
    metadata:
      labels: { app: model }
      annotations: { scalebed.dev/starts-after: 20s }
    spec:
      tolerations: [{ key: nvidia.com/gpu, operator: Exists }]
      containers:
        - name: model
          image: example.com/model:dev
          resources: { limits: { nvidia.com/gpu: 1 } }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: model }
spec:
  scaleTargetRef: { name: model }
  maxReplicaCount: 1
  pollingInterval: 1
  cooldownPeriod: 2
  triggers:
    - type: prometheus
      metadata:
        serverAddress: http://prometheus.scalebed-system.svc:9090
        query: sum(prompts_waiting{namespace="serving"})
        threshold: "1"
