apiVersion: apps/v1
kind: Deployment
metadata:
  name: host-folders
spec:
  template:
    spec:
      initContainers:
        - name: setup
          image: crosstalk:latest
          imagePullPolicy: IfNotPresent
          args: [crosstalk-setup, folders]
          resources:
            requests: { cpu: 10m, memory: 32Mi }
            limits: { memory: 128Mi }
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL], add: [CHOWN, DAC_OVERRIDE, FOWNER, FSETID] }
          volumeMounts: [{ name: mount, mountPath: /mount }]
      containers:
        - name: daemon
          volumeMounts: [{ name: mount, mountPath: /mount }]
      volumes:
        - name: mount
          hostPath: { path: /mnt/crosstalk, type: DirectoryOrCreate }
