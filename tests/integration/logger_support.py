"""Reading the logger's files, and publishing to it."""

import gzip
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

import zmq

from stack.base import HOST
from stack.daemon import LOGGER, write_config
from support import BUILD, wait_until

NO_KAFKA = {"logger.topics": [], "logger.monitor.enabled": False}


def files_in(folder):
    """By name within the folder, without the logger's own state."""
    found = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found |= {str(Path(parent, name).relative_to(folder)): Path(parent, name) for name in names}
    return found


def lines_of(path):
    data = path.read_bytes()
    if path.suffix == ".zst":
        data = subprocess.check_output(["zstd", "-dc"], input=data)
    elif path.suffix == ".gz":
        data = gzip.decompress(data)
    assert data.endswith(b"\n")
    return data.decode().split("\n")[:-1]


def lines_in(folder):
    return sorted(line for path in files_in(folder).values() for line in lines_of(path))


def output_of(daemon, name="events"):
    return next(each for each in daemon.request("/outputs").json() if each["name"] == name)


def stored(daemon, name="events", topics=None):
    """How far the output's partitions are safe, added up."""
    partitions = output_of(daemon, name)["partitions"]
    return sum(
        each["stored_offset"] for each in partitions if not topics or each["topic"] in topics
    )


def run_logger(folder, settings, *arguments):
    config = write_config(folder / "once.json", settings)
    command = [BUILD / "bin" / LOGGER, config, *arguments]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, timeout=300)


class Publisher:
    def __init__(self, socket, port):
        self.socket = socket
        self.url = f"tcp://{HOST}:{port}"

    def await_subscriber(self):
        wait_until(
            lambda: self.socket.poll(100) and self.socket.recv()[:1] == b"\1", "a subscriber"
        )

    def send(self, *frames):
        self.socket.send_multipart([frame.encode() for frame in frames])


@contextmanager
def publishing(port):
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.linger = 0
        socket.sndhwm = 0
        socket.xpub_verbose = 1
        socket.bind(f"tcp://{HOST}:{port}")
        yield Publisher(socket, port)
