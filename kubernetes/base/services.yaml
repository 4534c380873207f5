apiVersion: v1
kind: Service
metadata:
  name: crosstalk
spec:
  selector: { app: crosstalk }
  ports:
    - { name: http, port: 8100 }
---
# A daemon that is not ready must still be reached: without MySQL, for one, spend is still counted
# and bidders can still be stopped.
apiVersion: v1
kind: Service
metadata:
  name: zerospike
spec:
  selector: { app: zerospike }
  publishNotReadyAddresses: true
  ports:
    - { name: publish, port: 6000 }
    - { name: subscribe, port: 6001 }
    - { name: snapshot, port: 6002 }
    - { name: lease, port: 6003 }
    - { name: http, port: 6004 }
---
apiVersion: v1
kind: Service
metadata:
  name: budget-controller
spec:
  selector: { app: budget-controller }
  clusterIP: None # Clients connect to every replica, and follow the leader.
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 10600 }
    - { name: link, port: 10601 }
---
apiVersion: v1
kind: Service
metadata:
  name: impressions-consumer
spec:
  selector: { app: impressions-consumer }
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 10700 }
---
apiVersion: v1
kind: Service
metadata:
  name: spend-aggregator
spec:
  selector: { app: spend-aggregator }
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 10900 }
---
apiVersion: v1
kind: Service
metadata:
  name: data-logger
spec:
  selector: { app: data-logger }
  publishNotReadyAddresses: true
  ports:
    - { name: http, port: 11000 }
---
# The gate goes only to replicas that can answer.
apiVersion: v1
kind: Service
metadata:
  name: inventory
spec:
  selector: { app: inventory }
  ports:
    - { name: http, port: 10800 }
---
apiVersion: v1
kind: Service
metadata:
  name: kafka
spec:
  selector: { app: kafka }
  publishNotReadyAddresses: true
  ports:
    - { name: kafka, port: 9092 }
---
apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  selector: { app: db }
  ports:
    - { name: mysql, port: 3306 }
