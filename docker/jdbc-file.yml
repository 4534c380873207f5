# Takes the login to your own MySQL from secrets/jdbc, as password-file.yml does the password.

x-daemon: &daemon
  secrets: [jdbc]
  environment:
    JDBC_FILE: /run/secrets/jdbc

services:
  crosstalk: *daemon
  zerospike: *daemon
  budget-controller: *daemon
  impressions-consumer: *daemon
  spend-aggregator: *daemon
  inventory: *daemon
  data-logger: *daemon

secrets:
  jdbc:
    file: ./secrets/jdbc
