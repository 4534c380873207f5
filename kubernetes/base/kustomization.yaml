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
