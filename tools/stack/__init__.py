"""The daemons with real Kafka and MariaDB on loopback, for tools/run, tests and benchmarks."""
