# Adds a stock RTB4FREE bidder on :8080, and the campaign manager on :3000:
#
#   docker-compose -f docker-compose.yml -f docker-compose.rtb4free.yml up
#
# Sign in as admin@example.com, with the password that Crosstalk had at the first start.
# Neither program is fit for an open network, and swarm publishes ports on every address.

services:
  bidder:
    image: ${BIDDER_IMAGE:-rtb4free/bidder}
    command:
      - bash
      - -c
      - ./wait-for-it.sh $${BROKERLIST%%,*} -t 0 && ./wait-for-it.sh $$PUBSUB:6002 -t 0 && exec ./rtb4free
    environment:
      BROKERLIST: ${BROKERLIST:-kafka:9092}
      PUBSUB: ${PUBSUB:-zerospike}
      EXTERNAL: ${EXTERNAL:-http://localhost:8080}
      ACCOUNTING: accountingsystem # The deadman key.
      ADMINPORT: 0
      GDPR_MODE: "false"
    ports: ["127.0.0.1:8080:8080"]
    restart: unless-stopped
    networks: [rtb_net]

  campaign-manager:
    image: ${CAMPAIGN_MANAGER_IMAGE:-rtb4free/campaign-manager}
    command: [bash, /crosstalk/start]
    environment:
      PASSWORD: ${PASSWORD:-}
      DB_HOST: db
      DB_PORT: 3306
      DB_NAME: rtb4free
      DB_USERNAME: rails
      RTB_CROSSTALK_REGION_HOSTS: '{"${REGION:-US}" => "crosstalk"}'
      RTB_CROSSTALK_PORT: ${CONTROL:-8100}
      CUSTOMER_NAME: RTB4FREE
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped
    networks: [rtb_net]
    volumes:
      - secrets:/secrets:ro
      - ./docker/campaign-manager:/crosstalk:ro,z
    deploy:
      placement:
        constraints: ["${STATE_NODE:-node.role == manager}"]

  db:
    # The campaign manager's MySQL client is too old for the default way of logging in.
    command:
      - bash
      - -c
      - |
        until [ -s /secrets/db-password ]; do sleep 1; done
        cat >/tmp/rails.sql <<SQL
        CREATE USER IF NOT EXISTS rails IDENTIFIED WITH mysql_native_password BY '$$(</secrets/db-password)';
        GRANT ALL ON rtb4free.* TO rails;
        SQL
        exec docker-entrypoint.sh mysqld --skip-log-bin --mysql-native-password=ON --init-file=/tmp/rails.sql
