apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crosstalk

labels:
  - pairs: { app.kubernetes.io/part-of: crosstalk }
    includeTemplates: true

resources:
  - namespace.yaml
  - daemons.yaml
  - services.yaml
  - kafka.yaml
  - db.yaml
  - network-policies.yaml

patches:
  - path: every-daemon.yaml
    target: { labelSelector: role=daemon }
  # Callers go to the leader, and to no standby. It leads on while MySQL or the controller is away.
  - target: { kind: Deployment, name: crosstalk }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/readinessProbe/httpGet/path, value: /leader }

configMapGenerator:
  - name: settings
    literals:
      - REGION=US
      - BROKERLIST=kafka:9092
      - PUBSUB=zerospike
      - CONTROLLER=budget-controller
      - CONSUMER_HOST=impressions-consumer
      - AGGREGATOR_HOST=spend-aggregator
      - INVENTORY_HOST=inventory
      - LOGGER_HOST=data-logger
      - PASSWORD_FILE=/run/secrets/crosstalk/password
      - JDBC_FILE=/run/secrets/crosstalk/jdbc
