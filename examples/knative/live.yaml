# The cluster, as "kubectl get -o yaml" prints it, cut down to what matters.
apiVersion: v1
kind: Namespace
metadata:
  name: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:/Namespace:knative-serving/knative-serving
  uid: 5b0c2f6e-7d1a-4c53-9a41-0e6f3b8d2a10
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-autoscaler
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:/ConfigMap:knative-serving/config-autoscaler
data:
  enable-scale-to-zero: "true"
  stable-window: 60s
---
apiVersion: v1
kind: Secret
metadata:
  name: registry-login
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:/Secret:knative-serving/registry-login
type: Opaque
data:
  password: YW4tb2xkLWV4YW1wbGUtcGFzc3dvcmQ=
---
# Knative's webhook process makes its Namespace the owner of these three.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: webhook.serving.knative.dev
  annotations:
    argocd.argoproj.io/tracking-id: knative:admissionregistration.k8s.io/MutatingWebhookConfiguration:knative-serving/webhook.serving.knative.dev
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: knative-serving
    uid: 5b0c2f6e-7d1a-4c53-9a41-0e6f3b8d2a10
    controller: false
    blockOwnerDeletion: true
webhooks:
- name: webhook.serving.knative.dev
  failurePolicy: Fail
  clientConfig:
    service: {name: webhook, namespace: knative-serving}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validation.webhook.serving.knative.dev
  annotations:
    argocd.argoproj.io/tracking-id: knative:admissionregistration.k8s.io/ValidatingWebhookConfiguration:knative-serving/validation.webhook.serving.knative.dev
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: knative-serving
    uid: 5b0c2f6e-7d1a-4c53-9a41-0e6f3b8d2a10
    controller: false
    blockOwnerDeletion: true
webhooks:
- name: validation.webhook.serving.knative.dev
  failurePolicy: Fail
  clientConfig:
    service: {name: webhook, namespace: knative-serving}
---
# Older releases also set the controller flag.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: config.webhook.serving.knative.dev
  annotations:
    argocd.argoproj.io/tracking-id: knative:admissionregistration.k8s.io/ValidatingWebhookConfiguration:knative-serving/config.webhook.serving.knative.dev
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: knative-serving
    uid: 5b0c2f6e-7d1a-4c53-9a41-0e6f3b8d2a10
    controller: true
    blockOwnerDeletion: true
webhooks:
- name: config.webhook.serving.knative.dev
  failurePolicy: Fail
  clientConfig:
    service: {name: webhook, namespace: knative-serving}
---
# With no owner, this one is pruned by Argo CD.
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-tracing
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:/ConfigMap:knative-serving/config-tracing
---
# Someone asked for this one to stay.
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-network
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:/ConfigMap:knative-serving/config-network
    argocd.argoproj.io/sync-options: Prune=false
---
# An operator has taken charge of this one.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: activator-pdb
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:policy/PodDisruptionBudget:knative-serving/activator-pdb
  ownerReferences:
  - apiVersion: operator.knative.dev/v1beta1
    kind: KnativeServing
    name: main
    uid: c3d9a1f4-2b68-4e07-8f15-7a9e0c4b6d32
    controller: true
---
# This one was never in Git: its tracking id is a copy. --all shows it.
apiVersion: v1
kind: Secret
metadata:
  name: webhook-certs
  namespace: knative-serving
  annotations:
    argocd.argoproj.io/tracking-id: knative:apps/Deployment:knative-serving/webhook
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: knative-serving
    uid: 5b0c2f6e-7d1a-4c53-9a41-0e6f3b8d2a10
    controller: false
    blockOwnerDeletion: true
