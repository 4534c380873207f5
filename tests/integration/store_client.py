"""The store's four ports, as its clients use them."""

import json
import socket
import time
import uuid

import zmq

from stack.base import HOST
from support import wait_until

PATIENCE_MS = 30_000


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def in_seconds(seconds):
    return int((time.time() + seconds) * 1000)


def operation(command, key, payload=None, *, life_s=300, origin="bidder", **members):
    body = {"origin": origin, "command": command, "key": key}
    if command != "del":
        body |= {"payload": payload, "expire": in_seconds(life_s)}
    return compact(body | members)


def command(number, sender="java"):
    return compact(
        {
            "cmd": number,
            "from": "crosstalk",
            "id": f"{sender}:{uuid.uuid4()}",
            "serialClass": "com.jacamars.dsp.rtb.commands.BasicCommand",
        }
    )


def split_snapshot(stream):
    """As strict as a bidder: six bytes of size, then that many of ASCII."""
    records, at = [], 0
    while at < len(stream):
        end = at + 6 + int(stream[at : at + 6])
        records.append(json.loads(stream[at + 6 : end].decode("ascii")))
        at = end
    return records


class StoreClient:
    def __init__(self, ports):
        self.ports = ports
        self.context = zmq.Context()
        self._sockets = []
        self.connect()

    def open(self, kind, port, **options):
        opened = self.context.socket(kind)
        for name, value in ({"hwm": 0, "rcvtimeo": PATIENCE_MS} | options).items():
            setattr(opened, name, value)
        opened.connect(f"tcp://{HOST}:{self.ports[port]}")
        self._sockets.append(opened)
        return opened

    def connect(self):
        """Returns once messages get through. Call it again after the store restarts."""
        for opened in self._sockets:
            opened.close(linger=0)
        self.publisher = self.open(zmq.PUB, "PUBPORT")
        self.subscriber = self.open(zmq.SUB, "SUBPORT")
        self.subscriber.subscribe("")
        self.link = self.open(zmq.DEALER, "store.lease_port")
        wait_until(lambda: self.send("mark", "") or self.subscriber.poll(20), "the relay")
        self.relayed()

    def close(self):
        self.context.destroy(linger=0)

    def send(self, *frames):
        self.publisher.send_multipart([frame.encode() for frame in frames])

    def receive(self):
        return tuple(frame.decode() for frame in self.subscriber.recv_multipart())

    def relayed(self, *messages):
        """Sends the messages, and returns all that the store published up to the last."""
        mark = ("mark", str(uuid.uuid4()))
        for message in (*messages, mark):
            self.send(*message)
        return [message for message in iter(self.receive, mark) if message[0] != "mark"]

    def write(self, *bodies):
        """Sends store operations, and returns the operations published meanwhile."""
        published = self.relayed(*(("context", body) for body in bodies))
        return [json.loads(body) for topic, body in published if topic == "context"]

    def obeyed(self, body):
        return ("commands", body) in self.relayed(("commands", body))

    def open_snapshot(self):
        return socket.create_connection((HOST, self.ports["INITPORT"]), PATIENCE_MS / 1000)

    def snapshot(self):
        """The records by key, in the order sent."""
        with self.open_snapshot() as connection, connection.makefile("rb") as stream:
            return {record["key"]: record for record in split_snapshot(stream.read())}

    def values(self):
        return {key: record["payload"] for key, record in self.snapshot().items()}

    def claim(self, holder, *, release=False, password="", deadman_key="accountingsystem"):
        request = {"holder": holder, "deadman_key": deadman_key, "release": release}
        self.link.send_multipart([password.encode(), compact(request).encode()])
        answer = self.link.recv_multipart()
        return json.loads(answer[0]) if len(answer) == 1 else answer[0].decode()
