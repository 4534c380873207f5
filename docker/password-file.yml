# Takes the password from secrets/password, as a Docker secret. Under compose the daemons' user
# reads that very file, so give it mode 644, in a folder of mode 700.

x-daemon: &daemon
  secrets: [password]
  environment:
    PASSWORD_FILE: /run/secrets/password

services:
  crosstalk: *daemon
  zerospike: *daemon
  budget-controller: *daemon
  impressions-consumer: *daemon
  spend-aggregator: *daemon
  inventory: *daemon
  data-logger: *daemon
  setup: { secrets: [password] }

secrets:
  password:
    file: ./secrets/password
