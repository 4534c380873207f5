apiVersion: v1
kind: Namespace
metadata:
  name: crosstalk
  labels:
    pod-security.kubernetes.io/enforce: restricted
