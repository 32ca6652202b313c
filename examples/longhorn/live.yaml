# The cluster, as "kubectl get pdb,volumes.longhorn.io -A -o yaml" prints it, cut
# down to what matters. To Argo CD, these two budgets have the same condition.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: instance-manager-4f1c9b7e02d84a6c8e35d1a0b7c6f923
  namespace: longhorn-system
  generation: 1
spec:
  minAvailable: 1
  selector:
    matchLabels:
      longhorn.io/component: instance-manager
      longhorn.io/node: node-1
status:
  observedGeneration: 1
  expectedPods: 1
  currentHealthy: 1
  desiredHealthy: 1
  disruptionsAllowed: 0
  conditions:
  - {type: DisruptionAllowed, status: "False", reason: InsufficientPods}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: checkout
  namespace: shop
  generation: 1
spec:
  minAvailable: 2
  selector:
    matchLabels:
      app: checkout
status:
  observedGeneration: 1
  expectedPods: 2
  currentHealthy: 0
  desiredHealthy: 2
  disruptionsAllowed: 0
  conditions:
  - {type: DisruptionAllowed, status: "False", reason: InsufficientPods}
---
apiVersion: longhorn.io/v1beta2
kind: Volume
metadata:
  name: orders
  namespace: longhorn-system
spec:
  numberOfReplicas: 3
status:
  state: attached
  robustness: healthy
---
apiVersion: longhorn.io/v1beta2
kind: Volume
metadata:
  name: archive
  namespace: longhorn-system
spec:
  numberOfReplicas: 3
status:
  state: detached
  robustness: unknown
---
apiVersion: longhorn.io/v1beta2
kind: Volume
metadata:
  name: search-index
  namespace: longhorn-system
spec:
  numberOfReplicas: 3
status:
  state: detached
  robustness: faulted
