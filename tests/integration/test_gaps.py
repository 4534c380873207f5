"""Spend that Kafka lost before it was counted, and regions that fall silent."""

import itertools
import json
import time

from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions

from market.campaigns import Bid, Request
from market.records import bid_record
from stack.kafka import Record
from support import AGGREGATOR, CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until, win
from test_ledger import QUICK_REJOIN, gaps, nanos, select, spend, wait_stored


def is_running(world):
    return world.api("ListCampaigns#")["campaigns"] == ["1"]


def start(world, *programs, **campaign):
    world.add_banner(world.add_campaign(id=1, total_budget=10, **campaign), id=1, bid_ecpm=3)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER, *programs)
    wait_until(lambda: is_running(world))


def admin_of(world):
    return AdminClient({"bootstrap.servers": world.kafka.brokers})


def expire(world, topic, offset):
    admin = admin_of(world)
    for deletion in admin.delete_records([TopicPartition(topic, 0, offset)]).values():
        deletion.result(60)


def make_anew(world, records):
    admin = admin_of(world)
    admin.delete_topics([world.wins_topic])[world.wins_topic].result(60)
    wait_until(lambda: world.wins_topic not in admin.list_topics(timeout=60).topics)
    world.kafka.create_topic(world.wins_topic)
    producer = Producer({"bootstrap.servers": world.kafka.brokers})
    for _, value, time_ms, *_ in records:
        producer.produce(world.wins_topic, value, timestamp=time_ms)
    assert producer.flush(60) == 0


def test_after_a_gap_nothing_spends_until_an_operator_accepts_it(world):
    world.settings |= QUICK_REJOIN
    start(world, INVENTORY)
    account = json.dumps({"dailyBudget": 1000, "itemPrice": 0.2})
    assert world[CONTROLLER].request("/budget/7", account, method="PUT").status == 200
    wait_stored(world, 0)
    both_partitions = """SELECT 1 FROM crosstalk_ad_group_regions
                         WHERE bookmarks LIKE '%-impressions%-impressions%'"""
    wait_until(lambda: world.database.execute(both_partitions))

    def gate_admits():
        return world[INVENTORY].request("/inventory", '{"adGroupId":7,"domain":"a.com"}').json()

    world[CONSUMER].stop()
    world.produce_wins([win(1, 1, 1000) for _ in range(3)])
    world.kafka.produce(world.impressions_topic, ['{"adGroupId":7}'] * 3)
    for topic in (world.wins_topic, world.impressions_topic):
        expire(world, topic, 2)
    world[CONSUMER].start()
    wait_until(lambda: len(gaps(world)) == 2)
    world[CONTROLLER].kill()
    world[CONTROLLER].start(wait=False)
    wait_until(lambda: "Read the ledger" in world[CONTROLLER].log().rpartition("Version")[2])
    wait_until(lambda: world.api("GetValues#", campaign=1).get("total_value") == 1)
    wait_until(lambda: gate_admits() is False)
    assert not is_running(world)
    assert "crosstalkctl gaps" in world[CONTROLLER].request("/status").text
    found = world.ctl_json("gaps", status=5)["open"]
    assert {(gap["event"], gap["cause"], gap["resumed_at"]) for gap in found} == {
        ("win", "expired", 2),
        ("impression", "expired", 2),
    }

    assert "Accepted" in world.ctl("gaps", "--accept")
    wait_until(lambda: is_running(world) and gate_admits() is True)
    assert world[CONTROLLER].is_ready()
    assert world.ctl("gaps") == "No gap is open.\n"
    assert (
        len(world.database.execute("SELECT 1 FROM crosstalk_audit WHERE subject LIKE 'gap%'")) == 2
    )


def test_a_topic_that_outgrows_the_old_one_between_two_fetches_is_noticed(world):
    world.start(CONTROLLER, CONSUMER, settings={"kafka.properties": {"session.timeout.ms": 60000}})
    for count in (1, 2, 3):  # The consumer notes where the log stands at most once a second.
        world.produce_wins([win(1, 1, 1)])
        wait_stored(world, count)
    time.sleep(1)
    world[CONSUMER].freeze()
    make_anew(world, [Record(None, win(1, 1, 1)) for _ in range(8)])
    world[CONSUMER].thaw()
    wait_stored(world, 8)
    wait_until(lambda: gaps(world))
    assert {cause for cause, *_ in gaps(world)} == {"rewritten"}


def test_wins_that_are_copied_to_a_new_cluster_are_not_counted_again(world):
    """The ledger's rows are renamed, which is all that it can see of a move to another cluster."""

    def move(cluster, records):
        world[CONSUMER].stop()
        world[CONTROLLER].stop()
        world.database.execute(
            "UPDATE crosstalk_positions SET cluster_id = %s WHERE cluster_id NOT LIKE 'old%%'",
            cluster,
        )
        make_anew(world, records)
        world.start(CONTROLLER, CONSUMER)

    first_ms = time.time_ns() // 10**6 - 60_000
    wins = [Record(None, win(1, 1, 2**n), first_ms + n, partition=0) for n in range(5)]
    world.start(CONTROLLER, CONSUMER)
    world.kafka.write(world.wins_topic, wins[:3])
    wait_stored(world, 3)

    move("old-1", wins[:4])  # With the same offsets.
    wait_until(lambda: spend(world) >= nanos(15))
    assert (spend(world), gaps(world)) == (nanos(15), [])
    move("old-2", wins[2:])  # As a mirror that began later has them.
    wait_until(lambda: spend(world) >= nanos(31))
    assert (spend(world), gaps(world)) == (nanos(31), [("rewritten", 4, 2)])


def test_aggregators_share_the_bids_and_take_up_an_added_partition(world):
    world.kafka.create_topic(world.bids_topic, partitions=2)
    start(world, AGGREGATOR)
    second = world.define(AGGREGATOR, {"aggregator.http_port": world.spare_port()}, "second")
    requests = itertools.count()

    def bid_on(*partitions):
        producer = Producer({"bootstrap.servers": world.kafka.brokers})  # It knows them all.
        for partition in partitions * 100:
            bid = Bid(Request(id=f"r{next(requests)}"), "1", "1", 3.0)
            producer.produce(world.bids_topic, bid_record("bidder-1", bid), partition=partition)
        assert producer.flush(60) == 0

    bid_on(0, 1)
    second.start()
    bid_on(0, 1)
    wait_until(lambda: second.metric("crosstalk_bids_tracked_total", result="counted") >= 100)
    admin = admin_of(world)
    admin.create_partitions([NewPartitions(world.bids_topic, 3)])[world.bids_topic].result(60)
    second.stop()
    wait_until(lambda: len(admin.list_topics(timeout=60).topics[world.bids_topic].partitions) == 3)
    bid_on(0, 1, 2)

    offsets = "SELECT next_offset FROM crosstalk_forecast_positions ORDER BY partition_id"
    wait_until(lambda: [row["next_offset"] for row in select(world, offsets)] == [300, 300, 100])
    # Until a win has come, a bid is in flight at no more than its price.
    wait_until(lambda: 0 < world.api("GetValues#", campaign=1).get("in_flight", 0) <= 700 * 0.003)


def test_two_live_regions_share_a_budget_and_a_dead_ones_slice_is_freed(world):
    world.settings["budget.region_timeout_ms"] = 4000
    europe = {
        "region": "EU",
        "consumer.wins_topic": f"{world.wins_topic}-eu",
        "consumer.group": f"{world.wins_topic}-eu",
        "consumer.wins_only": True,
        "zeromq.commands": f"tcp://127.0.0.1:{world.spare_port()}&commands",
        "zeromq.responses": f"tcp://127.0.0.1:{world.spare_port()}&responses",
    }
    for port in ("controller.link_port", "controller.http_port", "consumer.http_port"):
        europe[port] = world.spare_port()
    europe |= {"app.port": world.spare_port(), "store.lease_port": world.spare_port()}
    start(world, regions="US,EU")
    others = [world.define(each, europe, f"eu-{each}") for each in (CONTROLLER, CONSUMER, MANAGER)]
    for daemon in others:
        daemon.start(wait=False)

    def slices():
        query = "SELECT region, up_to_nanos FROM crosstalk_slices WHERE span = 0 AND creative = ''"
        found = {
            row["region"].decode(): row["up_to_nanos"] for row in world.database.execute(query)
        }
        assert sum(found.values()) <= 10**10
        return found

    wait_until(lambda: slices().get("EU"))
    world.kafka.produce(europe["consumer.wins_topic"], [win(1, 1, 1000) for _ in range(3)])
    world.produce_wins([win(1, 1, 1000)])
    wait_until(lambda: world.api("GetValues#", campaign=1).get("total_value") == 4)
    wait_until(lambda: slices()["EU"] > 3 * 10**9)

    others[0].kill()
    wait_until(lambda: slices()["EU"] == 3 * 10**9)
    wait_until(lambda: "Region EU has been silent" in world[CONTROLLER].log())
    others[0].start()
    wait_until(lambda: slices()["EU"] > 3 * 10**9)

    # So that others can rely on that, a region without MySQL gives its slices up sooner.
    world.mariadb.kill()
    wait_until(lambda: "shared between regions" in world.api("GetReason#", campaign=1)["reason"])
    world.mariadb.start()
    wait_until(lambda: is_running(world))
