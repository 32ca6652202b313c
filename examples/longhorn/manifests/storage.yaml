# A volume in Git, whose replica count is about to be lowered.
apiVersion: longhorn.io/v1beta2
kind: Volume
metadata:
  name: orders
  namespace: longhorn-system
spec:
  numberOfReplicas: 2
