"""The limits in docs/limits.md, under a cap on memory. Each daemon must go on serving."""

import contextlib
import resource
import select
import socket
import subprocess

import psutil
import pytest

from stack.base import HOST
from store_client import StoreClient
from support import BUILD, MANAGER, STORE, wait_until

MIB = 1 << 20
STATUS = b"GET /status HTTP/1.1\r\n\r\n"
# ZMTP 2.0: the signature, the version, the type of socket and an empty identity.
PUBLISHER, SUBSCRIBER = (b"\xff" + bytes(8) + b"\x7f\x01%c\0\0" % kind for kind in (1, 2))


def cap_memory(daemon, more_mib):
    """Past it an allocation fails, and the daemon ends. A sanitizer needs far more."""
    process = psutil.Process(daemon.pid)
    held = process.memory_info()
    if held.vms < 1 << 40:
        process.rlimit(resource.RLIMIT_DATA, (held.data + more_mib * MIB,) * 2)


@pytest.fixture
def connect():
    with contextlib.ExitStack() as opened:

        def connect(port, sent=b"", source=HOST):
            connection = socket.create_connection((HOST, port), 30, (source, 0))
            opened.enter_context(connection)
            with contextlib.suppress(ConnectionError):
                connection.sendall(sent)
            return connection

        yield connect


@pytest.fixture
def store(world):
    world.start(STORE, settings={"store.buffers_max_mb": 16})
    cap_memory(world[STORE], 200)
    yield world[STORE]
    assert wait_until(world[STORE].is_ready)


@pytest.fixture
def client(world, store):
    with contextlib.closing(StoreClient(world.ports)) as client:
        yield client


@pytest.fixture
def manager(world, store):
    world.start(MANAGER, wait=False)
    wait_until(lambda: "serves HTTP" in world[MANAGER].log())
    cap_memory(world[MANAGER], 200)
    yield world[MANAGER]
    assert not world.api("Ping#")["error"]


def answer(connection):
    """The start of it, or nothing if the daemon has hung up."""
    with contextlib.suppress(ConnectionError):
        return connection.recv(200)
    return b""


def count_ended(connections):
    poll = select.poll()
    for connection in connections:
        poll.register(connection, select.POLLRDHUP)
    return len(poll.poll(0))


def test_idle_connections_keep_nobody_out(store, connect):
    crowd = [connect(store.port, b"GET /sta") for _ in range(600)]
    wait_until(lambda: count_ended(crowd) >= 600 - 512, "those past the limit to be turned away")
    wait_until(lambda: b" 200 " in answer(connect(store.port, STATUS, "127.0.0.2")), "another")
    wait_until(lambda: b" 200 " in answer(connect(store.port, STATUS)), "the same address")


def test_unfinished_bodies_share_a_limit(store, connect):
    most = b"POST /status HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % MIB + bytes(MIB - 1)
    crowd = [connect(store.port, most) for _ in range(160)]
    wait_until(lambda: count_ended(crowd) >= 160 - 64, "the stalled ones to make room")
    assert store.request("/status", "small").status == 200
    wait_until(lambda: b" 200 " in answer(connect(store.port, most + b"x")), "a large one")


@pytest.mark.parametrize("lead", [b"1;extension=", b"0\r\nTrailer: "])
def test_a_chunks_header_and_the_trailer_cannot_be_endless(store, connect, lead):
    start = b"POST /status HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert b" 431 " in answer(connect(store.port, start + lead + b"x" * MIB))


def test_unfinished_messages_share_a_limit(world, client, connect):
    most = PUBLISHER + b"\x02" + (8 * MIB).to_bytes(8) + bytes(7 * MIB)
    crowd = [connect(world.ports["PUBPORT"], most) for _ in range(40)]
    wait_until(lambda: count_ended(crowd) >= 38, "those past the limit to be closed")
    assert client.relayed(("topic", "body")) == [("topic", "body")]
    assert "store.buffers_max_mb" in world[STORE].log()


def test_stalled_subscribers_share_a_limit_and_cost_the_others_nothing(world, client, connect):
    for _ in range(20):
        connect(world.ports["SUBPORT"], SUBSCRIBER + b"\0\1\1")
    message = ("topic", "x" * (MIB // 4))
    for _ in range(100):
        assert client.relayed(message) == [message]
    assert world[STORE].metric("crosstalk_store_connections_refused_total") > 0


def test_json_that_nests_without_end_is_refused(world, client, manager):
    deep = "[" * 400_000 + "]" * 400_000
    assert manager.request("/api", f'{{"type":"Ping#","campaign":{deep}}}').status == 400
    assert manager.request("/entries", f'{{"lines":{deep}}}').status == 400

    wait_until(lambda: world[STORE].metric("crosstalk_store_lease_held"), "the manager's links")
    for _ in range(3):
        client.relayed(("responses", f'{{"from":"bidder","price":{deep}}}'))
    client.link.send_multipart([b"", b"[" * 20 * MIB])
    assert b'"granted":false' in client.link.recv()


def test_followers_of_the_log_cannot_take_every_connection(manager, connect):
    def follow():
        return connect(manager.port, b"GET /log HTTP/1.1\r\n\r\n")

    followers = [follow() for _ in range(32)]
    assert all(b" 200 " in answer(each) for each in followers)
    assert b" 503 " in answer(follow())
    followers[0].close()
    wait_until(lambda: b" 200 " in answer(follow()))


def test_settings_without_end_are_refused(tmp_path):
    done = subprocess.run([BUILD / "bin" / STORE, "/dev/zero"], cwd=tmp_path, capture_output=True)
    assert (done.returncode, b"over 16 MiB" in done.stderr) == (1, True)
