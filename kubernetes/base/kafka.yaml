apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: kafka
spec:
  serviceName: kafka
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: kafka }
  template:
    metadata:
      labels: { app: kafka }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # The image would take KAFKA_PORT for a setting.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: kafka
          image: apache/kafka:3.9.1 # Kafka 4 refuses a stock bidder.
          # The ledger knows a cluster by its id, so each gets its own in place of the image's default.
          args:
            - bash
            - -c
            - |
              CLUSTER_ID=$$(sed -n 's/^cluster.id=//p' "$$KAFKA_LOG_DIRS/meta.properties" 2>/dev/null)
              [ -n "$$CLUSTER_ID" ] || CLUSTER_ID=$$(head -c 16 /dev/urandom | base64 | tr +/ AB | tr -d =)
              export CLUSTER_ID
              exec /etc/kafka/docker/run
          env:
            - name: NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
            - { name: KAFKA_NODE_ID, value: "1" }
            - { name: KAFKA_PROCESS_ROLES, value: "broker,controller" }
            - { name: KAFKA_LISTENERS, value: "PLAINTEXT://:9092,CONTROLLER://localhost:9093" }
            - { name: KAFKA_ADVERTISED_LISTENERS, value: "PLAINTEXT://kafka.$(NAMESPACE).svc:9092" }
            - { name: KAFKA_CONTROLLER_LISTENER_NAMES, value: CONTROLLER }
            - { name: KAFKA_CONTROLLER_QUORUM_VOTERS, value: "1@localhost:9093" }
            - { name: KAFKA_LOG_DIRS, value: /var/lib/kafka/data/logs }
            - { name: KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS, value: "0" }
            - { name: KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR, value: "1" }
            - { name: KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR, value: "1" }
            - { name: KAFKA_TRANSACTION_STATE_LOG_MIN_ISR, value: "1" }
            - { name: KAFKA_HEAP_OPTS, value: -Xms256m -Xmx1g }
          ports: [{ name: kafka, containerPort: 9092 }]
          startupProbe: { tcpSocket: { port: kafka }, periodSeconds: 2, failureThreshold: 900 }
          livenessProbe: { tcpSocket: { port: kafka }, timeoutSeconds: 5, failureThreshold: 6 }
          readinessProbe: { tcpSocket: { port: kafka }, timeoutSeconds: 5 }
          resources:
            requests: { cpu: 200m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: data, mountPath: /var/lib/kafka/data }]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 50Gi } }
