"""Ad groups' accounts, the gate and the three topics, through the real daemons."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
from confluent_kafka import Producer

from commit_cutter import CommitCutter
from stack.daemon import AGGREGATOR
from support import CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until

REQUEST = {"adGroupId": 101, "domain": "eggs.com"}
IMPRESSION = json.dumps({"adGroupId": 101, "adId": 7, "domain": "beer.gr", "clicked": False})


def read(reply):
    assert reply.status == 200, reply.text
    return json.loads(reply.text, parse_float=Decimal)


def put(daemon, group=101, **members):
    return daemon.request(f"/budget/{group}", json.dumps(members), method="PUT")


def spend(world):
    """Charged, and in flight."""
    found = read(world[CONTROLLER].request("/budget/poll/101"))
    return str(found["actual"]), str(found["predicted"])


def insert(gate, count=None):
    body = REQUEST if count is None else [REQUEST] * count
    return read(gate.request("/inventory", json.dumps(body)))


def wait_for_grant(gate):
    wait_until(lambda: any(g["left"] for g in read(gate.request("/inventory/grants"))["grants"]))


def start(world, budget, gates=1, **members):
    world.settings["kafka.properties"] = {"group.instance.id": "only"}
    world.start(CONTROLLER, CONSUMER, INVENTORY)
    found = [world[INVENTORY]]
    for number in range(1, gates):
        port = {"inventory.http_port": world.spare_port()}
        found.append(world.define(INVENTORY, port, f"inventory-{number}"))
        found[-1].start()
    read(put(world[CONTROLLER], dailyBudget=budget, itemPrice=0.2, **members))
    for gate in found:
        wait_for_grant(gate)
    wait_until(lambda: f"partition(s) of {world.impressions_topic}" in world[CONSUMER].log())
    return found


@pytest.mark.also_on_mysql
def test_the_routes_through_the_manager(world):
    world.settings.update(password="s3cret", read_token="peek")
    world.start(STORE, CONTROLLER, CONSUMER, INVENTORY, MANAGER)
    api = world[MANAGER]
    account = read(put(api, adGroupName='Beta "LTD"', dailyBudget=1, itemPrice=0.2))
    assert list(account.values())[:7] == [1, 101, 'Beta "LTD"', 0, 0, 1, Decimal("0.2")]
    assert api.request("/budget/101", api.request("/budget/101").text, method="PUT").status == 200
    assert put(api, 102, adGroupName='Beta "LTD"', dailyBudget=1, itemPrice=1).status == 409
    wait_for_grant(api)

    token = {"Authorization": "Bearer peek"}
    assert api.request("/inventory/", json.dumps(REQUEST), token).text == "true"
    assert api.request("/inventory", json.dumps(REQUEST), {}).status == 401
    assert api.request("/budget/101", headers=token).status == 401
    assert read(api.request("/inventory/batch", json.dumps([REQUEST, {"adGroupId": 9}]))) == [
        True,
        None,
    ]
    wait_until(lambda: spend(world) == ("0.0", "0.2"))
    assert api.request("/budget/actual/101", method="PUT").text == ""
    assert spend(world) == ("0.2", "0.0")
    api.request("/budget/inFlight/101", "0.8", method="PUT")
    assert [each["adGroupId"] for each in read(api.request("/budget/eligible"))] == [101]
    api.request("/budget/inFlight/101", "1.0E-4", method="PUT")
    assert read(api.request("/budget/eligible")) == []
    wait_until(lambda: read(api.request("/budget/101"))["granted"] == 0)
    assert insert(api) is False

    for path in ("/budget/9", "/budget/poll/9"):
        assert api.request(path).status == 404
    assert api.request("/budget/actual/9", method="PUT").status == 404
    assert api.request("/inventory", '{"adGroupId":9}').status == 404
    for amount, cause in (("-1", "negative"), ("lots", '"lots"'), ("", "a number")):
        refused = api.request("/budget/inFlight/101", amount, method="PUT")
        assert (refused.status, cause in refused.json()["message"]) == (400, True)

    world[CONTROLLER].restart()  # Each PUT was answered after its commit.
    assert spend(world) == ("0.2", "0.8001")
    world[INVENTORY].stop()
    assert api.request("/inventory", json.dumps(REQUEST)).status == 503


def test_topics_that_a_first_start_creates_are_not_reported_missing(world):
    start(world, budget=1)
    assert "Unknown topic" not in world[CONSUMER].log()


def test_a_burst_at_two_gates_takes_the_budget_and_no_more_across_a_crash(world):
    gates = start(world, budget=100, gates=2)

    def burst(turn):
        return sum(insert(gates[turn % 2], 5)) + insert(gates[turn % 2])

    with ThreadPoolExecutor(8) as pool:
        turns = [pool.submit(burst, turn) for turn in range(400)]
        turns[40].result()
        world[CONTROLLER].restart()
        admitted = [turn.result() for turn in turns]
    wait_until(lambda: admitted.append(burst(0)) or spend(world) == ("0.0", "100.0"))
    assert sum(admitted) == 1000

    for gate in gates:
        gate.stop()
    records = world.kafka.read(world.insertions_topic)
    assert len(records) == 1000
    assert {(record.key(), record.value()) for record in records} == {
        (b"101", b'{"adGroupId":101,"inFlightSpend":0.1}')
    }


@pytest.mark.parametrize("shown_of_two", [1, 2])
def test_a_steady_load_spends_its_budget(world, shown_of_two):
    gates = start(world, budget=100, gates=2)
    admitted = shown = 0

    def turn():
        nonlocal admitted, shown
        # Steady, on any machine: at most a tenth of the budget is shown and not yet charged.
        wait_until(lambda: Decimal(spend(world)[0]) >= shown * Decimal("0.2") - 10)
        due = admitted * shown_of_two // 2 - shown
        admitted += sum(sum(insert(gate, 3)) for gate in gates)
        world.kafka.produce(world.impressions_topic, [IMPRESSION] * due, shown % 2)
        shown += due
        return due == 0 and Decimal(spend(world)[0]) >= 99

    wait_until(turn, timeout_s=60)
    assert 495 <= shown <= 500


def test_impressions_count_once_through_crashes_and_unclear_commits(world):
    with CommitCutter(world.mariadb.port) as cutter:
        login = world.database.jdbc.replace(f":{world.mariadb.port}/", f":{cutter.port}/")
        world.settings["mysql.login"] = login
        start(world, budget=500)
        records = [IMPRESSION, "{", '{"adGroupId":9}'] * 5
        world.kafka.produce(world.impressions_topic, records)
        wait_until(lambda: world[CONTROLLER].metric("crosstalk_ad_group_failures_total") == 1)
        wait_until(lambda: put(world[CONTROLLER]).status == 200)
        for count, daemon in ((2, CONTROLLER), (3, CONSUMER)):
            world.kafka.produce(world.impressions_topic, records)
            wait_until(lambda due=count: spend(world)[0] == f"{due}.0")
            world[daemon].restart()
        read(put(world[CONTROLLER]))
    (row,) = world.database.execute("SELECT * FROM crosstalk_spend_total")
    assert (row["kind"], row["spend_nanos"], row["wins"]) == ("ad_group", 3_000_000_000, 15)


def test_others_insertions_are_reserved_once_and_expire(world):
    world.settings["ad_groups.in_flight_ms"] = 8000
    world.kafka.create_topic(world.predicted_topic, 2)
    start(world, budget=500)
    producer = Producer({"bootstrap.servers": world.kafka.brokers})
    now = time.time_ns() // 1_000_000
    for value, headers in (
        ("50.0", {"window-end-ms": str(now - 60_000)}),
        ("-4.0", {}),
        ("7.0", {"gate-sum": "7.0"}),
        ("10.0", {"gate-sum": "4.0"}),
        ("1.0E-4", {}),
    ):
        producer.produce(world.predicted_topic, value, "101", 0, headers=headers)
    producer.flush()
    wait_until(lambda: spend(world) == ("0.0", "6.0001"))
    read(put(world[CONTROLLER]))  # For its commit.
    world[CONTROLLER].restart()
    assert spend(world) == ("0.0", "6.0001")
    wait_until(lambda: spend(world) == ("0.0", "0.0"))
    assert world[CONTROLLER].metric("crosstalk_ad_group_windows_total") == 0


def test_the_gate_closes_while_kafka_or_the_controller_is_silent(world):
    (gate,) = start(world, budget=5000)
    world[CONTROLLER].freeze()
    assert insert(gate) is True  # From its grant.
    wait_until(lambda: insert(gate) is False)
    assert not gate.is_ready()
    world[CONTROLLER].thaw()
    wait_until(lambda: insert(gate))

    world.kafka.freeze()
    wait_until(lambda: gate.request("/inventory", json.dumps(REQUEST)).status == 503)
    world.kafka.thaw()
    gate.wait_ready()
    admitted = gate.metric("crosstalk_insertions_total", result="admitted")
    gate.stop()
    assert len(world.kafka.read(world.insertions_topic)) == admitted
    assert read(world[CONTROLLER].request("/budget/101"))["granted"] == 0


def test_the_aggregators_windows_add_only_what_others_inserted(world):
    world.settings["aggregator.window_ms"] = 1000
    world.start(AGGREGATOR)
    (gate,) = start(world, budget=500)

    def summed():
        results = world.kafka.read(world.predicted_topic)
        return sum(Decimal(result.value().decode()) for result in results)

    assert insert(gate, 30) == [True] * 30
    wait_until(lambda: summed() == 3)
    assert insert(gate, 10) == [True] * 10
    wait_until(lambda: len(world.kafka.read(world.insertions_topic)) == 40)
    world.kafka.produce(world.insertions_topic, ['{"adGroupId":101,"inFlightSpend":0.25}'])
    wait_until(lambda: summed() == Decimal("4.25"))
    # The last result is the one with theirs, so all the others have been read before it.
    windows = "crosstalk_ad_group_windows_total"
    wait_until(lambda: world[CONTROLLER].metric(windows, result="reserved") > 0)
    assert spend(world) == ("0.0", "4.25")
    assert world[CONTROLLER].metric(windows, result="only_gates") > 0
