# Gives every daemon the config.json beside docker-compose.yml.

x-daemon: &daemon
  volumes:
    - { type: bind, source: ./config.json, target: /config.json, read_only: true }

services:
  crosstalk: *daemon
  zerospike: *daemon
  budget-controller: *daemon
  impressions-consumer: *daemon
  spend-aggregator: *daemon
  inventory: *daemon
  data-logger: *daemon
