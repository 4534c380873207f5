# Only the daemons reach Crosstalk's pods, but for what the other policies open. Those go by labels,
# on a pod of this namespace or on a whole other namespace.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: daemons-only
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: crosstalk }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { role: daemon, app.kubernetes.io/part-of: crosstalk } }
---
# These ports take no password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: bidders
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: crosstalk }
    matchExpressions: [{ key: app, operator: In, values: [zerospike, kafka] }]
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { crosstalk/bidder: "true" } }
        - namespaceSelector: { matchLabels: { crosstalk/bidder: "true" } }
      ports: [{ port: 6000 }, { port: 6001 }, { port: 6002 }, { port: 9092 }]
---
# The API, the gate, metrics, and MySQL for the campaign manager. All of them take a password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clients
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/part-of: crosstalk }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector: { matchLabels: { crosstalk/client: "true" } }
        - namespaceSelector: { matchLabels: { crosstalk/client: "true" } }
      ports: [{ port: http }, { port: 3306 }]
