"""A private Apache Kafka broker, in KRaft mode."""

import base64
import time
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from stack.base import ROOT, StackError, private_folder, wait_until
from stack.ports import is_listening
from stack.process import Process, run_to_end

LIBS = ROOT / ".deps/kafka/libs"
TIMEOUT_S = 60

# Chosen for a quick start and a small footprint.
JAVA = [
    "java",
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.showDateTime=true",
    f"--class-path={LIBS}/*",
]

PROPERTIES = """\
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://{host}:{port},CONTROLLER://{host}:{controller_port}
advertised.listeners=PLAINTEXT://{host}:{port}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{host}:{controller_port}
log.dirs=kafka/data
log.cleaner.dedupe.buffer.size=2097152
group.initial.rebalance.delay.ms=0
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
"""


class Record(NamedTuple):
    key: str | bytes | None
    value: str | bytes | None
    time_ms: int = 0  # Now.
    headers: dict[str, str | bytes | None] | None = None
    partition: int = -1  # By the key, as in Java.


class Kafka(Process):
    def __init__(
        self, folder: Path, port: int, controller_port: int, *, detached: bool = False
    ) -> None:
        super().__init__("kafka", folder, detached=detached)
        self.port = port
        self._controller_port = controller_port
        self._producer: Producer | None = None
        self._errors: list[KafkaError | None] = []

    @property
    def brokers(self) -> str:
        return f"{self.host}:{self.port}"

    def start(self, *, wait: bool = True) -> None:
        if not self.running:
            properties = self._prepare()
            self.spawn([*JAVA, "kafka.Kafka", properties], [self.port, self._controller_port])
        if wait:
            self.wait_ready()

    def wait_ready(self) -> None:
        self.wait_for(lambda: is_listening(self.port, self.host) and self._has_broker())

    def create_topic(self, topic: str, partitions: int = 1) -> None:
        admin = AdminClient(self._client_settings())
        admin.create_topics([NewTopic(topic, partitions)])[topic].result(TIMEOUT_S)
        wait_until(lambda: self._partitions(topic), f"topic {topic}")

    def produce(self, topic: str, values: Iterable[str | bytes], partition: int = 0) -> None:
        """Returns when the broker has them all. Their key is "key", as a bidder's is."""
        self.write(topic, (Record(b"key", value, partition=partition) for value in values))

    def write(self, topic: str, records: Iterable[Record]) -> None:
        """Returns when the broker has them all."""
        errors = self._errors
        errors.clear()
        self._producer = producer = self._producer or Producer(
            self._client_settings()
            | {
                "enable.idempotence": True,
                "socket.nagle.disable": True,
                "partitioner": "murmur2_random",
            }
            | {
                "delivery.report.only.error": True,
                "on_delivery": lambda error, _: errors.append(error),
            }
        )
        for count, (key, value, time_ms, headers, partition) in enumerate(records, 1):
            producer.produce(topic, value, key, partition, timestamp=time_ms, headers=headers)
            if count % 50_000 == 0:  # Half of what the producer's queue holds.
                producer.flush(TIMEOUT_S)
        if producer.flush(TIMEOUT_S) or any(errors):
            raise StackError(f"could not write to {topic}: {next(filter(None, errors), 'timeout')}")

    def read(self, topic: str) -> list[Message]:
        """All that the topic holds now."""
        unread = self._partitions(topic)
        consumer = Consumer(
            self._client_settings()
            | {"group.id": "reader", "enable.auto.commit": False, "enable.partition.eof": True}
            | {"fetch.wait.max.ms": 10, "auto.offset.reset": "earliest"}
        )
        consumer.assign([TopicPartition(topic, partition, 0) for partition in unread])
        messages = []
        deadline = time.monotonic() + TIMEOUT_S
        while unread and time.monotonic() < deadline:
            if (message := consumer.poll(0.1)) is None:
                continue
            if (error := message.error()) is None:
                messages.append(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                unread -= {message.partition()}
        consumer.close()
        if unread:
            raise StackError(f"could not read {topic} to its end")
        return messages

    def committed(self, group: str, topic: str) -> int:
        """The group's offset in the topic's first partition: negative if it has none."""
        consumer = Consumer(self._client_settings() | {"group.id": group})
        (found,) = consumer.committed([TopicPartition(topic, 0)], TIMEOUT_S)
        consumer.close()
        return int(found.offset)

    def _prepare(self) -> Path:
        if not LIBS.exists():
            raise StackError("Apache Kafka is not installed; run tools/setup")
        home = private_folder(self.folder / "kafka")
        properties = home / "server.properties"
        properties.write_text(
            PROPERTIES.format(host=self.host, port=self.port, controller_port=self._controller_port)
        )
        if not (home / "data/meta.properties").exists():
            cluster_id = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            options = [f"--cluster-id={cluster_id}", f"--config={properties}"]
            run_to_end([*JAVA, "kafka.tools.StorageTool", "format", *options], self.folder)
        return properties

    def _client_settings(self) -> dict[str, Any]:
        return {"bootstrap.servers": self.brokers, "log_level": 0}

    def _partitions(self, topic: str) -> set[int]:
        found = AdminClient(self._client_settings()).list_topics(timeout=TIMEOUT_S).topics
        return set(found[topic].partitions) if topic in found else set()

    def _has_broker(self) -> bool:
        try:
            return bool(AdminClient(self._client_settings()).list_topics(timeout=2).brokers)
        except KafkaException:
            return False
