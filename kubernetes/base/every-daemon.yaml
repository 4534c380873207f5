# What the seven daemons share. The kind and the name are not used.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-daemon
spec:
  template:
    metadata:
      labels: { role: daemon }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 15
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: daemon
          image: crosstalk:latest
          imagePullPolicy: IfNotPresent
          envFrom:
            - configMapRef: { name: settings }
          # /status fails only if the daemon hangs, and /ready also while it waits for another.
          startupProbe:
            httpGet: { path: /status, port: http }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /status, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /ready, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /var/lib/crosstalk }
            - { name: secrets, mountPath: /run/secrets/crosstalk, readOnly: true }
      volumes:
        - name: secrets
          secret:
            secretName: crosstalk
            defaultMode: 0440
            items:
              - { key: password, path: password }
              - { key: jdbc, path: jdbc }
