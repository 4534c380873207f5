# The base, with the hourly counts on the host's folders:
#
#   minikube start --mount --mount-string "$PWD/mount:/mnt/crosstalk"
#   minikube image build -f docker/Dockerfile -t crosstalk:latest .
#   kubectl apply -k kubernetes/minikube
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crosstalk
resources: [../base]

configMapGenerator:
  - name: settings
    behavior: merge
    literals:
      - UPLOAD_DIR=/mount/upload
      - UPLOADED_DIR=/mount/uploaded
      - OUTPUT_DIR=/mount/output

patches:
  - path: host-folders.yaml
    target: { kind: Deployment, name: impressions-consumer|data-logger }
  # No stricter level admits a host's folder.
  - patch: |
      apiVersion: v1
      kind: Namespace
      metadata:
        name: crosstalk
        labels:
          pod-security.kubernetes.io/enforce: privileged
