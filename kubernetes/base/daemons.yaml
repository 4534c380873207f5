# every-daemon.yaml adds the image, settings, secrets and probes. There are no CPU limits, since a
# throttled daemon pauses campaigns late, and no replica counts, so that `kubectl scale` holds.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crosstalk
  labels: { role: daemon }
spec:
  strategy: { type: Recreate } # A new one would stand by, and never be ready.
  selector:
    matchLabels: { app: crosstalk }
  template:
    metadata:
      labels: { app: crosstalk }
    spec:
      containers:
        - name: daemon
          args: [crosstalk-manager]
          ports: [{ name: http, containerPort: 8100 }]
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 1Gi }
      volumes: [{ name: data, emptyDir: {} }]
---
# Exactly one. Its memory limit goes with store.data_max_mb.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: zerospike
  labels: { role: daemon }
spec:
  serviceName: zerospike
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: zerospike }
  template:
    metadata:
      labels: { app: zerospike }
    spec:
      containers:
        - name: daemon
          args: [zerospike-store]
          ports: [{ name: http, containerPort: 6004 }]
          env: [{ name: STORE_LISTEN, value: 0.0.0.0 }]
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 6Gi }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: budget-controller
  labels: { role: daemon }
spec:
  selector:
    matchLabels: { app: budget-controller }
  template:
    metadata:
      labels: { app: budget-controller }
    spec:
      containers:
        - name: daemon
          args: [budget-controller]
          ports: [{ name: http, containerPort: 10600 }]
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 2Gi }
      volumes: [{ name: data, emptyDir: {} }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: impressions-consumer
  labels: { role: daemon }
spec:
  selector:
    matchLabels: { app: impressions-consumer }
  template:
    metadata:
      labels: { app: impressions-consumer }
    spec:
      containers:
        - name: daemon
          args: [impressions-consumer]
          ports: [{ name: http, containerPort: 10700 }]
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 2Gi }
      volumes: [{ name: data, emptyDir: {} }]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spend-aggregator
  labels: { role: daemon }
spec:
  selector:
    matchLabels: { app: spend-aggregator }
  template:
    metadata:
      labels: { app: spend-aggregator }
    spec:
      containers:
        - name: daemon
          args: [spend-aggregator]
          ports: [{ name: http, containerPort: 10900 }]
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 2Gi }
      volumes: [{ name: data, emptyDir: {} }]
---
# Each replica crawls into a volume of its own.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: inventory
  labels: { role: daemon }
spec:
  serviceName: inventory
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: inventory }
  template:
    metadata:
      labels: { app: inventory }
    spec:
      containers:
        - name: daemon
          args: [inventory]
          ports: [{ name: http, containerPort: 10800 }]
          resources:
            requests: { cpu: 100m, memory: 128Mi }
            limits: { memory: 2Gi }
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 5Gi } }
---
# Replicas share the partitions only if they share the folder, so they stay on one node.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: data-logger
  labels: { role: daemon }
spec:
  selector:
    matchLabels: { app: data-logger }
  template:
    metadata:
      labels: { app: data-logger }
    spec:
      affinity:
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app: data-logger }
      containers:
        - name: daemon
          args: [data-logger]
          ports: [{ name: http, containerPort: 11000 }]
          env: [{ name: LOG_DIR, value: /var/lib/crosstalk }]
          resources:
            requests: { cpu: 50m, memory: 128Mi }
            limits: { memory: 2Gi }
      volumes: [{ name: data, persistentVolumeClaim: { claimName: events } }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: events
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  accessModes: [ReadWriteOnce]
  resources: { requests: { storage: 20Gi } }
