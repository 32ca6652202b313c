# What is left in Git after three webhook configurations, a budget and two
# ConfigMaps were removed, a ConfigMap was added and a few values were changed.
apiVersion: v1
kind: Namespace
metadata:
  name: knative-serving
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-autoscaler
data:
  enable-scale-to-zero: "true"
  stable-window: 120s
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-domain
data:
  apps.example.com: ""
---
apiVersion: v1
kind: Secret
metadata:
  name: registry-login
stringData:
  password: a-new-example-password
