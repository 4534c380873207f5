# Adds sample campaigns, and a simulated exchange with two bidders:
#
#   docker-compose -f docker-compose.yml -f docker-compose.demo.yml up
#
# The demo has volumes and a network of its own, and heeds neither your addresses nor your
# config.json. So its campaigns and wins cannot reach your database, Kafka or bidders.

x-daemon: &daemon
  environment:
    CROSSTALK_CONFIG: /usr/local/share/crosstalk/config.json
    REGION: US
    JDBC: ""
    JDBC_FILE: /secrets/jdbc
    BROKERLIST: kafka:9092
    PUBSUB: zerospike
    GHOST: ""
    AHOST: ""

services:
  crosstalk: *daemon
  budget-controller: *daemon
  impressions-consumer: *daemon
  spend-aggregator: *daemon
  inventory: *daemon
  zerospike: { <<: *daemon, volumes: ["demo-zerospike:/var/lib/crosstalk"] }
  data-logger: { <<: *daemon, volumes: ["demo-events:/var/lib/crosstalk"] }
  kafka: { volumes: ["demo-kafka:/var/lib/kafka/data"] }

  db:
    volumes:
      - demo-db:/var/lib/mysql
      # MySQL runs these only when it fills a new volume.
      - ./queries/campaign-manager-schema.sql:/docker-entrypoint-initdb.d/1.sql:ro,z
      - ./config/sample-campaigns.sql:/docker-entrypoint-initdb.d/2.sql:ro,z

  market:
    image: ${MARKET_IMAGE:-crosstalk-market:latest}
    build:
      context: .
      dockerfile: docker/market.Dockerfile
    environment:
      BROKERLIST: kafka:9092
      PUBSUB: zerospike
    restart: unless-stopped
    cap_drop: [ALL]
    networks: [rtb_net]

networks:
  rtb_net:
    name: crosstalk_demo
    external: false

volumes:
  demo-db:
  demo-events:
  demo-kafka:
  demo-zerospike:
