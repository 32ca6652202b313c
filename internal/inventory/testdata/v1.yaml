# Format version 1, on two pages. Users' clusters hold the like: never edit this file.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: steward-team-a-shop-a3e2874a-7a3f996207900d17
  namespace: prod
  labels:
    argocd-steward/source: steward-team-a-shop-a3e2874a
    argocd-steward/generation: 7a3f996207900d17
  annotations:
    argocd-steward/record: '{"version":1,"app":"team-a_shop","id":"default","generation":"7a3f996207900d17","mode":"on","allowDataLoss":true,"page":1,"pages":2,"objects":["/ConfigMap:prod/cfg"],"grants":["rbac.authorization.k8s.io/ClusterRole:/steward-team-a-shop-a3e2874a-7a3f996207900d17-g1","rbac.authorization.k8s.io/Role:edge/steward-team-a-shop-a3e2874a-7a3f996207900d17-g2","rbac.authorization.k8s.io/Role:prod/steward-team-a-shop-a3e2874a-7a3f996207900d17-g3"]}'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: steward-team-a-shop-a3e2874a-7a3f996207900d17-p2
  namespace: prod
  labels:
    argocd-steward/source: steward-team-a-shop-a3e2874a
    argocd-steward/generation: 7a3f996207900d17
  annotations:
    argocd-steward/record: '{"version":1,"app":"team-a_shop","id":"default","generation":"7a3f996207900d17","mode":"on","allowDataLoss":true,"page":2,"pages":2,"objects":["apps/Deployment:edge/web","rbac.authorization.k8s.io/ClusterRole:/system:reader"]}'
