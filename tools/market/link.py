"""A bidder's connections: to the store, and to Kafka."""

import contextlib
import socket
import threading
from collections.abc import Callable, Mapping
from typing import Protocol

import zmq
from confluent_kafka import Producer

HIGH_WATER_MARK = 100_000
JOIN_TIMEOUT_MS = 2000


class Store(Protocol):
    def snapshot(self) -> bytes: ...
    def publish(self, topic: str, body: str) -> None: ...
    def listen(self, topic: str, handler: Callable[[str], None]) -> None: ...
    def close(self) -> None: ...


class Events(Protocol):
    def write(self, channel: str, record: str) -> None: ...
    def close(self) -> None: ...


class StoreLink:
    """A socket for each topic and a thread for each listener, so topics have no common order."""

    def __init__(self, host: str, publish_port: int, subscribe_port: int, snapshot_port: int):
        self._subscribe_address = f"tcp://{host}:{subscribe_port}"
        self._publish_address = f"tcp://{host}:{publish_port}"
        self._snapshot_address = (host, snapshot_port)
        self._context = zmq.Context()
        self._lock = threading.Lock()
        self._publishers: dict[str, zmq.Socket[bytes]] = {}
        self._closed = False

    def snapshot(self) -> bytes:
        with socket.create_connection(self._snapshot_address, timeout=30) as connection:
            return b"".join(iter(lambda: connection.recv(1 << 16), b""))

    def publish(self, topic: str, body: str) -> None:
        with self._lock:
            if self._closed:
                return
            if topic not in self._publishers:
                self._publishers[topic] = self._connect(zmq.XPUB, self._publish_address)
                # A stock bidder starts so slowly that the store's subscriptions reach it in time.
                self._publishers[topic].poll(JOIN_TIMEOUT_MS)
            self._publishers[topic].send_multipart([topic.encode(), body.encode()])

    def listen(self, topic: str, handler: Callable[[str], None]) -> None:
        subscriber = self._connect(zmq.SUB, self._subscribe_address)
        subscriber.subscribe(topic)

        def read_pairs() -> None:
            with subscriber, contextlib.suppress(zmq.ContextTerminated):
                while True:
                    subscriber.recv()  # Like a bidder, it heeds neither the topic nor "more".
                    handler(subscriber.recv().decode(errors="replace"))

        threading.Thread(target=read_pairs, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for publisher in self._publishers.values():
                publisher.close(linger=200)
        self._context.term()

    def _connect(self, kind: int, address: str) -> zmq.Socket[bytes]:
        connection: zmq.Socket[bytes] = self._context.socket(kind)
        connection.hwm = HIGH_WATER_MARK
        connection.linger = 0
        connection.connect(address)
        return connection


class KafkaEvents:
    """Writes each channel ("bids", "wins") to its topic, all under one key as a bidder does.

    A channel without a topic is off.
    """

    def __init__(self, brokers: str, topics: Mapping[str, str]) -> None:
        self._topics = topics
        self._producer = Producer(
            {
                "bootstrap.servers": brokers,
                "partitioner": "murmur2_random",
                "enable.idempotence": True,
                "socket.nagle.disable": True,
                "linger.ms": 1,
                "log_level": 2,  # Refused connections would be logged many times a second.
            }
        )

    def write(self, channel: str, record: str) -> None:
        if channel in self._topics:
            self._producer.produce(self._topics[channel], record, b"key")
            self._producer.poll(0)

    def close(self) -> None:
        self._producer.flush(5)
