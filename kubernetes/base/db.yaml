# MySQL, which also makes the Secret "crosstalk" at its first start, unless you have made one.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: db
spec:
  serviceName: db
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: db }
  template:
    metadata:
      labels: { app: db }
    spec:
      serviceAccountName: setup
      automountServiceAccountToken: false # Only the first container gets it.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: setup
          image: crosstalk:latest
          imagePullPolicy: IfNotPresent
          args: [crosstalk-setup, kubernetes]
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: account, mountPath: /run/secrets/account, readOnly: true }]
      containers:
        - name: mysql
          image: mysql:8.4.10
          # One folder down, since MySQL refuses to start in a folder that holds lost+found.
          args: [mysqld, --skip-log-bin, --datadir=/var/lib/mysql/data]
          env:
            - { name: MYSQL_DATABASE, value: rtb4free }
            - { name: MYSQL_USER, value: crosstalk }
            - { name: MYSQL_ROOT_HOST, value: localhost }
            - { name: MYSQL_INITDB_SKIP_TZINFO, value: "yes" }
            - name: MYSQL_PASSWORD
              valueFrom: { secretKeyRef: { name: crosstalk, key: db-password } }
            - name: MYSQL_ROOT_PASSWORD
              valueFrom: { secretKeyRef: { name: crosstalk, key: db-root-password } }
          ports: [{ name: mysql, containerPort: 3306 }]
          startupProbe:
            exec: { command: [mysqladmin, ping, -h127.0.0.1, -ucrosstalk, --silent] }
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 900
          livenessProbe:
            exec: { command: [mysqladmin, ping, -h127.0.0.1, -ucrosstalk, --silent] }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            exec: { command: [mysqladmin, ping, -h127.0.0.1, -ucrosstalk, --silent] }
            timeoutSeconds: 10
          resources:
            requests: { cpu: 200m, memory: 512Mi }
            limits: { memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts: [{ name: data, mountPath: /var/lib/mysql }]
      volumes:
        - name: account
          projected:
            sources:
              - serviceAccountToken: { path: token, expirationSeconds: 600 }
              - configMap: { name: kube-root-ca.crt }
              - downwardAPI:
                  items: [{ path: namespace, fieldRef: { fieldPath: metadata.namespace } }]
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        resources: { requests: { storage: 10Gi } }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: setup
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: setup
rules:
  - { apiGroups: [""], resources: [secrets], verbs: [create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: setup
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: setup }
subjects: [{ kind: ServiceAccount, name: setup }]
