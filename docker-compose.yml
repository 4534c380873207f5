# Crosstalk with its own Kafka and MySQL. docs/deployment.md has every variable.
#
#   docker-compose up
#   docker-compose exec crosstalk cat /secrets/password
#
#   docker stack deploy -c docker-compose.yml crosstalk      once the image is built or pushed
#
# If you have made the network rtb_net yourself, set RTB_NET_EXISTS=true.

x-service: &service
  restart: unless-stopped
  stop_grace_period: 15s # A daemon takes up to 10 s to finish its work.
  networks: [rtb_net]
  logging:
    driver: local # It rotates.
  deploy: &with-state
    placement:
      constraints: ["${STATE_NODE:-node.role == manager}"]

x-stateless: &stateless
  placement:
    constraints: ["${OTHER_NODES:-node.role == manager}"]

x-daemon: &daemon
  <<: *service
  image: &image ${CROSSTALK_IMAGE:-crosstalk:latest}
  depends_on: [setup] # Only so that the image is built first. Start order does not matter.
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - &secrets secrets:/secrets:ro
  environment: &environment
    REGION: ${REGION:-US}
    PASSWORD: ${PASSWORD:-}
    PASSWORD_FILE: /secrets/password # Read if PASSWORD is empty.
    READ_TOKEN: ${READ_TOKEN:-}
    TRUSTED_NETWORKS: ${TRUSTED_NETWORKS:-}
    JDBC: ${JDBC:-}
    JDBC_FILE: /secrets/jdbc
    BROKERLIST: ${BROKERLIST:-kafka:9092}
    PUBSUB: ${PUBSUB:-zerospike}
    CONTROL: ${CONTROL:-8100}
    GHOST: ${GHOST:-}
    AHOST: ${AHOST:-}
    ESPORT: ${ESPORT:-9200}
    CONTROLLER: budget-controller
    CONSUMER_HOST: impressions-consumer
    AGGREGATOR_HOST: spend-aggregator
    INVENTORY_HOST: inventory
    LOGGER_HOST: data-logger

# Checks ask whether a service is alive, and not whether it is ready. Swarm would hide the name of
# one that waits for another, and then restart it.
x-health: &health
  interval: 5s
  timeout: 10s
  retries: 12
  start_period: 10m

services:
  crosstalk:
    <<: *daemon
    command: [crosstalk-manager]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, crosstalk-manager] }
    ports: ["127.0.0.1:${CONTROL:-8100}:${CONTROL:-8100}"]
    deploy: *stateless

  zerospike:
    <<: *daemon
    command: [zerospike-store]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, zerospike-store] }
    environment:
      <<: *environment
      STORE_LISTEN: 0.0.0.0 # Bidders send no password, so never publish 6000 to 6002.
    volumes: [*secrets, "zerospike:/var/lib/crosstalk"]

  budget-controller:
    <<: *daemon
    command: [budget-controller]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, budget-controller] }
    deploy:
      <<: *stateless
      endpoint_mode: dnsrr # Clients connect to every replica, and follow the leader.

  impressions-consumer:
    <<: *daemon
    command: [impressions-consumer]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, impressions-consumer] }
    environment:
      <<: *environment
      UPLOAD_DIR: /mount/upload
      UPLOADED_DIR: /mount/uploaded
    volumes:
      - *secrets
      - &upload ./mount/upload:/mount/upload:z
      - &uploaded ./mount/uploaded:/mount/uploaded:z

  spend-aggregator:
    <<: *daemon
    command: [spend-aggregator]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, spend-aggregator] }
    deploy: *stateless

  inventory:
    <<: *daemon
    command: [inventory]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, inventory] }
    ports: ["127.0.0.1:10800:10800"]
    volumes: [*secrets, "inventory:/var/lib/crosstalk"]

  data-logger:
    <<: *daemon
    command: [data-logger]
    healthcheck: { <<: *health, test: [CMD, crosstalkctl, health, data-logger] }
    environment:
      <<: *environment
      LOG_DIR: /var/lib/crosstalk
      OUTPUT_DIR: /mount/output
    volumes:
      - *secrets
      - events:/var/lib/crosstalk
      - &output ./mount/output:/mount/output:z

  # Makes the passwords at the first start, and opens mount/ to the daemons' user.
  setup:
    image: *image
    build:
      context: .
      dockerfile: docker/Dockerfile
    command: [crosstalk-setup, compose]
    healthcheck: { <<: *health, test: [CMD, test, -s, /secrets/password] }
    environment:
      PASSWORD: ${PASSWORD:-}
    user: root
    cap_drop: [ALL]
    cap_add: [CHOWN, DAC_OVERRIDE, FOWNER, FSETID]
    network_mode: none
    restart: unless-stopped
    volumes: ["secrets:/secrets", *upload, *uploaded, *output]
    deploy: *with-state

  kafka:
    <<: *service
    image: apache/kafka:3.9.1 # Kafka 4 refuses a stock bidder.
    stop_grace_period: 1m
    # The ledger knows a cluster by its id, so each gets its own in place of the image's default.
    command:
      - bash
      - -c
      - |
        CLUSTER_ID=$$(sed -n 's/^cluster.id=//p' "$$KAFKA_LOG_DIRS/meta.properties" 2>/dev/null)
        [ -n "$$CLUSTER_ID" ] || CLUSTER_ID=$$(head -c 16 /dev/urandom | base64 | tr +/ AB | tr -d =)
        export CLUSTER_ID
        exec /etc/kafka/docker/run
    healthcheck: { <<: *health, test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/9092"] }
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data/logs
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes: ["kafka:/var/lib/kafka/data"]

  db:
    <<: *service
    image: mysql:8.4.10
    stop_grace_period: 1m
    command:
      - bash
      - -c
      - |
        until [ -s /secrets/db-password ]; do sleep 1; done
        exec docker-entrypoint.sh mysqld --skip-log-bin
    healthcheck: { <<: *health, test: [CMD, mysqladmin, ping, -h127.0.0.1, -ucrosstalk, --silent] }
    environment:
      MYSQL_DATABASE: rtb4free
      MYSQL_USER: crosstalk
      MYSQL_PASSWORD_FILE: /secrets/db-password
      MYSQL_ROOT_HOST: localhost
      MYSQL_ROOT_PASSWORD_FILE: /secrets/db-root-password
      MYSQL_INITDB_SKIP_TZINFO: "yes"
    volumes: [*secrets, "db:/var/lib/mysql"]
    deploy:
      <<: *with-state
      endpoint_mode: dnsrr # Swarm's own addresses drop a connection that is idle for 15 minutes.

networks:
  rtb_net:
    name: rtb_net
    external: ${RTB_NET_EXISTS:-false}
    attachable: true

volumes:
  db:
  events:
  inventory:
  kafka:
  secrets:
  zerospike:
