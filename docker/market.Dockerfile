# The demo's simulated exchange and bidders.
ARG BASE=debian:13-slim
FROM ${BASE}
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    python3-confluent-kafka python3-zmq && rm -rf /var/lib/apt/lists/*
COPY --chown=nobody tools/market /opt/market
USER nobody
WORKDIR /opt
CMD ["python3", "-m", "market"]
