"""zerospike-store over real sockets and files. A fault's number is Java Zerospike's, as listed
in docs/store.md."""

import json
import resource
import subprocess
import time
from pathlib import Path

import psutil
import pytest
import zmq

from store_client import StoreClient, command, compact, in_seconds, operation, split_snapshot
from support import STORE, cases, wait_until

BID = {"adtype": "banner", "PRICE": "2.5"}
STATUS = {"campaigns": ["101"], "stopped": "false", "lastupdate": 1}
WITHHELD = "crosstalk_store_messages_withheld_total"
STOP_BIDDER, START_BIDDER, SET_PRICE = 2, 3, 13


@pytest.fixture
def client(world):
    world.start(STORE)
    client = StoreClient(world.ports)
    yield client
    client.close()


@pytest.fixture
def store_file(world):
    return Path(world.settings["store.file"])


def wire(name):
    return [json.loads(line) for line in cases(f"wire/{name}.jsonl").read_text().splitlines()]


def renewed(body):
    """The same bytes, but for a deadline that has not passed."""
    expire = json.loads(body).get("expire", -1)
    return body.replace(f'"expire":{expire}', f'"expire":{in_seconds(300)}') if expire > 0 else body


def restart(world, client):
    world[STORE].restart()
    client.connect()


def wait_for_file_to_hold(path, text):
    wait_until(lambda: text.encode() in path.read_bytes(), f"{text} in the file")


def next_stop(client):
    body = next(body for topic, body in iter(client.receive, None) if topic == "commands")
    stop = json.loads(body)
    assert (stop["cmd"], stop["to"], stop["from"][:9]) == (STOP_BIDDER, "*", "crosstalk")
    return stop


def run_store(world, settings):
    launch = world.define(STORE, settings, name="other").launch
    return subprocess.run(
        [launch.program, launch.config], capture_output=True, text=True, timeout=30
    )


def test_recorded_operations_are_relayed_unchanged_and_applied(client):
    messages = [("context", renewed(case["body"])) for case in wire("context")]
    assert client.relayed(*messages) == messages
    values = client.values()
    assert set(values) == {
        "users-database",
        "bidderspool",
        "bidder1.example.com",
        "5fa7ef45-5b5e-4fc1-96ea-3ea63f303e36",
        "capped_101198.51.100.7",
    }
    assert values["capped_101198.51.100.7"] == 2
    assert values["bidder1.example.com"]["campaigns"] == ["101"]


def test_recorded_commands_and_responses_are_relayed_unchanged(client):
    messages = [("responses", case["body"]) for case in wire("responses")]
    for case in wire("commands"):
        messages += [("commands", case["command"])]
        messages += [("responses", body) for body in case["responses"]]
    assert client.relayed(*messages) == messages


def test_of_the_recorded_bodies_that_are_not_json_only_keep_alives_are_dropped(world, client):
    messages = [(case["topic"], case["body"]) for case in wire("not-json")]
    assert client.relayed(*messages) == [each for each in messages if each[0] == "freqgov"]
    assert world[STORE].metric(WITHHELD) == world[STORE].metric(WITHHELD, reason="keep_alive") == 2


@pytest.mark.parametrize("line", [0, 1])
def test_a_snapshot_holds_what_a_recorded_one_does(client, line):
    case = wire("init-transfer")[line]
    deadline = in_seconds(300)
    records = [each | {"expire": deadline} for each in split_snapshot(case["stream"].encode())]
    for record in records:
        client.write(compact(record))
        if record["command"] == "incr":
            client.write(*[compact(record | {"expire": -1})] * (record["payload"] - 1))

    def as_a_bidder_reads(records):
        return {r["key"]: (r["command"], r["payload"], r["expire"]) for r in records}

    assert as_a_bidder_reads(client.snapshot().values()) == as_a_bidder_reads(records)
    assert sorted(client.snapshot()) == sorted(case["keys"])


def test_keys_are_set_replaced_deleted_and_expire(world, client):
    assert client.values() == {}
    client.write(
        operation("hmset", "kept", {"old": 1}),
        operation("hmset", "kept", BID),
        operation("set", "deleted", "x"),
        operation("del", "deleted"),
        operation("set", "brief", "x", life_s=0.3),
    )
    wait_until(lambda: client.values() == {"kept": BID})
    wait_until(lambda: world[STORE].metric("crosstalk_store_keys") == 1)


def test_text_that_bidders_would_drop_or_misread_is_escaped(client):
    name = "Ping Pong \N{TABLE TENNIS PADDLE AND BALL} café"
    [(_, body)] = client.relayed(("context", operation("set", "Ping", name)))
    assert "Ping" not in body
    assert json.loads(body)["payload"] == name
    assert client.values() == {"Ping": name}


def test_fault_1_large_values_reach_a_new_bidder(client):
    large, too_large = ["x" * 900_000], ["y" * 1_000_000]
    bids = [operation("hmset", f"bid-{n}", BID) for n in range(3000)]
    client.write(operation("set", "users-database", large, origin="manager"), *bids)
    values = client.values()
    assert len(values) == 3001
    assert values.popitem() == ("users-database", large)  # Last, so that it is not evicted.

    client.write(operation("set", "users-database", too_large, origin="manager"))
    assert len(client.values()) == 3000
    assert json.loads(client.receive()[1])["payload"] == too_large


def test_fault_2_writes_are_stored_after_the_last_subscriber_leaves(client):
    client.subscriber.close()
    passing = client.open(zmq.SUB, "SUBPORT")
    passing.subscribe("context")
    wait_until(lambda: client.send("context", operation("set", "a", 1)) or passing.poll(20))
    passing.close()
    for n in range(2, 20):
        client.send("context", operation("set", "a", n))
        wait_until(lambda n=n: client.values() == {"a": n})


def test_fault_3_many_keys_are_kept_and_a_stalled_snapshot_holds_nothing_up(client):
    for first in range(0, 100_000, 20_000):
        client.write(*(operation("hmset", f"bid-{n}", BID) for n in range(first, first + 20_000)))
    with client.open_snapshot() as stalled:
        first_byte = stalled.recv(1)
        assert client.obeyed(command(STOP_BIDDER))
        assert len(client.values()) == 100_000
        with stalled.makefile("rb") as rest:
            assert len(split_snapshot(first_byte + rest.read())) == 100_000


def test_fault_4_a_kill_loses_nothing_older_than_a_second(world, client):
    client.write(
        operation("hmset", "bid", {"secret": "not for the log"}),
        operation("set", "deleted", "x"),
        operation("del", "deleted"),
        operation("incr", "capped_1", 1),
        operation("incr", "capped_1", 2, expire=-1),
    )
    before = client.snapshot()
    time.sleep(1)  # The promise itself.
    restart(world, client)
    assert client.snapshot() == before
    assert set(before) == {"bid", "capped_1"}
    assert "not for the log" not in world[STORE].log()


def test_fault_5_messages_that_would_end_a_listener_are_withheld(world, client):
    good = command(STOP_BIDDER)
    harmful = {
        "bad_frames": [("commands",), ("commands", good, "more")],
        "bad_topic": [("commands2", good)],
        "bad_command": [("commands", json.dumps(json.loads(good))), ("commands", '{"cmd":2}')],
        "bad_operation": [
            ("context", '{"command":"del","key":"a"}'),
            ("context", operation("set", "a", 1, expire=-1)),
            ("context", operation("set", "a", 1, expire="soon")),
        ],
    }
    for reason, messages in harmful.items():
        assert client.relayed(*messages) == []
        assert world[STORE].metric(WITHHELD, reason=reason) == len(messages)
    assert client.obeyed(good)


@pytest.mark.parametrize("leased", [False, True])
def test_fault_5_outsiders_cannot_touch_the_keys_that_matter(client, leased):
    if leased:
        client.claim("manager")
    truth = {"users-database": [{"adId": "1"}], "accountingsystem": "on", "bidderspool": ["b1"]}
    client.write(*(operation("set", key, value, origin="manager") for key, value in truth.items()))
    client.write(operation("hmset", "b1", STATUS))
    truth["b1"] = STATUS
    for key, value in truth.items():
        for harm in (operation("hmset", key, BID), operation("del", key)):
            [repair] = client.write(harm)
            assert (repair["key"], repair["payload"]) == (key, value)
            assert repair["origin"] != "bidder"
    assert client.values() == truth


def test_fault_6_concurrent_increments_all_count(client):
    start = operation("incr", "capped_1", 1, origin="a")
    client.write(start, *(operation("incr", "capped_1", 2, origin=o, expire=-1) for o in "abc"))
    counter = client.snapshot()["capped_1"]
    assert (counter["payload"], counter["expire"]) == (4, json.loads(start)["expire"])


def test_a_stalled_subscriber_misses_messages_and_holds_up_nobody(world, client):
    stalled = client.open(zmq.SUB, "SUBPORT", rcvhwm=1)
    stalled.subscribe("freq")
    wait_until(lambda: client.relayed(("freqgov", "")) and stalled.poll(20))
    large = ("freqgov", "x" * 4_000_000)
    while world[STORE].metric("crosstalk_store_messages_missed_total") == 0:
        assert client.relayed(large) == [large]
    assert client.obeyed(command(STOP_BIDDER))


def test_a_client_with_its_ports_swapped_is_named_in_the_log(world, client):
    client.open(zmq.SUB, "PUBPORT")
    wait_until(lambda: "ports swapped" in world[STORE].log())


def test_a_client_that_sends_heartbeats_stays_connected(client):
    beating = client.open(zmq.SUB, "SUBPORT", heartbeat_ivl=20, heartbeat_timeout=1000)
    assert not beating.get_monitor_socket(zmq.EVENT_DISCONNECTED).poll(1500)


def test_a_clean_stop_loses_nothing(world, client):
    client.write(operation("set", "last", "word"))
    assert world[STORE].stop() == 0
    restart(world, client)
    assert client.values() == {"last": "word"}


@pytest.mark.parametrize(
    "tear", [lambda data: data[:-7], lambda data: data[:-7] + bytes(4096)], ids=["short", "zeros"]
)
def test_a_torn_tail_is_cut_off(world, client, store_file, tear):
    client.write(operation("set", "whole", 1), operation("set", "torn", 2))
    world[STORE].stop()
    store_file.write_bytes(tear(store_file.read_bytes()))
    restart(world, client)
    assert b"torn" in Path(f"{store_file}.cut").read_bytes()
    client.write(operation("set", "later", 3))
    world[STORE].stop()
    restart(world, client)
    assert client.values() == {"whole": 1, "later": 3}


def test_the_file_compacts_itself_while_writes_go_on(world, client, store_file):
    expected, rounds = {}, 0
    while world[STORE].metric("crosstalk_store_compactions_total") < 2:
        rounds += 1
        changes = {f"key-{n}": f"{rounds:04000}" for n in range(300)} | {f"once-{rounds}": 1}
        removed = f"once-{rounds // 2}"
        client.write(*(operation("set", *each) for each in changes.items()))
        client.write(operation("del", removed))
        expected |= changes
        expected.pop(removed, None)
    wait_until(lambda: store_file.stat().st_size < 12 << 20, "a small file")
    client.write(operation("set", "the-end", 1))
    wait_for_file_to_hold(store_file, "the-end")
    restart(world, client)
    assert client.values() == expected | {"the-end": 1}


def test_the_relay_outlives_a_failing_disk_and_saves_all_once_it_works(world, client):
    store = world[STORE]
    process = psutil.Process(store.pid)
    process.rlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
    client.write(operation("set", "large", "x" * 200_000))
    wait_until(lambda: store.metric("crosstalk_store_saving_failed") == 1)
    assert client.write(operation("set", "meanwhile", 1))
    assert store.is_ready()

    process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    wait_until(lambda: store.metric("crosstalk_store_saving_failed") == 0)
    restart(world, client)
    assert set(client.values()) == {"large", "meanwhile"}


def test_two_stores_cannot_share_a_file(world, client, store_file, tmp_path):
    (tmp_path / "alias").symlink_to(store_file)
    other = {"store.http_port": world.spare_port(), "store.file": str(tmp_path / "alias")}
    result = run_store(world, other)
    assert result.returncode == 1
    assert f"Another store is using {store_file}" in result.stderr


@pytest.mark.parametrize(
    ("contents", "cause"), [(b"MapDB's", "another program"), (b"zerospike-store 2\n", "newer")]
)
def test_a_file_of_another_format_is_refused_and_left_alone(world, store_file, contents, cause):
    store_file.write_bytes(contents)
    result = run_store(world, {})
    assert result.returncode == 1
    assert cause in result.stderr
    assert store_file.read_bytes() == contents


def test_only_the_lease_holder_is_heard(client):
    assert client.claim("first", deadman_key="pulse") == {
        "granted": True,
        "fresh": True,
        "handed_over": True,
    }
    assert not client.claim("second")["granted"]
    assert client.obeyed(command(START_BIDDER, "first"))
    assert not client.obeyed(command(STOP_BIDDER, "second"))
    client.write(
        operation("set", "pulse", "first", origin="first"),
        operation("set", "pulse", "second", origin="second"),
        operation("set", "marker", "m", origin="first", life_s=10),
        operation("set", "bidderspool", ["marker"], origin="first"),
    )
    assert client.values() == {"pulse": "first", "marker": "m", "bidderspool": ["marker"]}

    wait_until(lambda: client.claim("second")["granted"], "the standby to take over")
    assert not client.obeyed(command(STOP_BIDDER, "first"))
    assert client.obeyed(command(START_BIDDER, "second"))


def test_bidders_are_stopped_again_and_again_once_the_holder_falls_silent(client):
    client.claim("manager")
    assert next_stop(client)["id"] != next_stop(client)["id"]
    assert not client.obeyed(command(START_BIDDER, "manager"))
    assert client.obeyed(command(SET_PRICE, "manager"))
    assert client.claim("manager") == {"granted": True, "fresh": True, "handed_over": False}
    assert client.obeyed(command(START_BIDDER, "manager"))


def test_a_lease_outlives_a_restart_until_its_file_is_deleted(world, client, store_file):
    lease_file = Path(f"{store_file}.lease")
    client.claim("manager")
    wait_until(lease_file.exists)
    restart(world, client)
    assert not client.obeyed(command(START_BIDDER))
    next_stop(client)

    world[STORE].stop()
    lease_file.unlink()
    restart(world, client)
    assert client.obeyed(command(START_BIDDER))


def test_the_lease_takes_the_password_and_a_release_stops_bidders(world):
    world.start(STORE, settings={"password": "open sesame"})
    client = StoreClient(world.ports)
    assert client.claim("stranger") == "refused"
    assert client.claim("manager", password="open sesame")["granted"]
    client.claim("manager", password="open sesame", release=True)
    assert not client.obeyed(command(START_BIDDER, "manager"))
    next_stop(client)
    client.close()
