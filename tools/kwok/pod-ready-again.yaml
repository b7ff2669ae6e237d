# For a few seconds the controller manager may still take a new node for not ready, and it then marks
# the node's pods so. A kubelet would put that right, and none of kwok's own stages does.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata:
  name: pod-ready-again
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
      - { key: .status.phase, operator: In, values: [Running] }
      - key: '.status.conditions.[] | select(.type == "ContainersReady") | .status'
        operator: In
        values: ["True"]
      - key: '.status.conditions.[] | select(.type == "Ready") | .status'
        operator: In
        values: ["False"]
  next:
    patches:
      - subresource: status
        root: status
        type: strategic
        template: |
          conditions:
            - { type: Ready, status: "True", lastTransitionTime: {{ Now | Quote }} }
