"""Wins from Kafka to the ledger, through the real consumer and controller."""

import base64
import csv
import gzip
import json
import random
from collections import Counter
from decimal import Decimal

import pymysql
import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions

from commit_cutter import CommitCutter
from support import CONSUMER, CONTROLLER, cases, wait_until, win

SUMS = ["hourly", "daily", "monthly", "total", "by_exchange"]
# A fixed member takes its partitions back at once, without waiting for its own session to end.
QUICK_REJOIN = {"kafka.properties": {"group.instance.id": "only"}}


def nanos(cpm):
    return int(Decimal(str(cpm)) * 1_000_000)


def select(world, sql):
    try:
        return world.database.execute(sql)
    except pymysql.ProgrammingError:  # The controller has not made its tables yet.
        return []


def spend(world, table="total", column="spend_nanos"):
    rows = select(world, f"SELECT SUM({column}) AS amount FROM crosstalk_spend_{table}")
    return int(rows[0]["amount"] or 0) if rows else 0


def stored_offsets(world):
    rows = select(
        world,
        "SELECT next_offset FROM crosstalk_positions WHERE event = 'win' ORDER BY partition_id",
    )
    return [row["next_offset"] for row in rows]


def wait_stored(world, *offsets):
    wait_until(lambda: stored_offsets(world) == list(offsets), f"the ledger to reach {offsets}")


def gaps(world):
    rows = select(world, "SELECT cause, stopped_at, resumed_at FROM crosstalk_gaps ORDER BY id")
    return [tuple(row.values()) for row in rows]


def dead_letters(world):
    """By offset. A crash between a letter and its batch writes the letter twice."""
    letters = [json.loads(record.value()) for record in world.kafka.read(world.dead_letter_topic)]
    return {letter["offset"]: letter for letter in letters}


def real_traffic():
    with gzip.open(cases("traffic/impressions.csv.gz"), "rt") as file:
        rows = list(csv.DictReader(file))
    assert sum(int(row["paid_price"]) for row in rows) == 481_891
    return [
        (int(row["timestamp_ms"]), row["creative"], row["bid_price"], row["paid_price"])
        for row in rows
    ]


def generated_traffic():
    chance = random.Random(1)
    return [
        (1_700_000_000_000 + 9_000 * n, str(n % 3), "300", f"{chance.uniform(0, 300):.6f}")
        for n in range(1200)
    ]


def with_faults(traffic):
    """Records, the true spend by creative and hour, and the offsets of the dead letters."""
    chance = random.Random(2)
    records, truth, dead, recent = [], Counter(), set(), []
    for number, (timestamp, creative, bid, paid) in enumerate(traffic):
        price = paid
        if chance.random() < 0.02:
            price = chance.choice(["${AUCTION_PRICE}", "-3", "NaN", "1000.000001", ""])
        notice = {"campaign": 2821, "creative": creative, "price": price, "hash": f"r{number}"}
        records.append(win(**notice, cost=bid, timestamp=timestamp))
        truth[creative, timestamp // 3_600_000] += nanos(paid if price == paid else bid)

        recent = [*(old for old in recent if timestamp - old[0] < 590_000), (timestamp, notice)]
        if chance.random() < 0.2:
            records.append(win(**chance.choice(recent)[1], cost="", timestamp=timestamp))
        if chance.random() < 0.01:
            dead.add(len(records))
            unpriced = win(2821, "gone", "NaN", timestamp=timestamp)
            records.append(chance.choice([records[-1][:-9], b"\xff\x00", "", "[]", unpriced]))
    return records, truth, dead


@pytest.mark.parametrize("traffic", [generated_traffic, real_traffic])
def test_spend_is_exact_though_both_daemons_are_killed_midway(world, traffic):
    records, truth, dead = with_faults(traffic())
    world.start(CONTROLLER, CONSUMER, settings=QUICK_REJOIN)
    quarter = len(records) // 4
    for part, victims in enumerate([[CONTROLLER, CONSUMER], [CONTROLLER], [CONSUMER]]):
        start, middle, end = (part * quarter + n for n in (0, quarter // 2, quarter))
        world.produce_wins(records[start:middle])
        wait_stored(world, middle)
        # These are booked in memory, and most likely not yet stored, when the kill comes.
        booked = world[CONTROLLER].metric("crosstalk_wins_booked_total")
        world.produce_wins(records[middle:end])
        wait_until(lambda n=booked: world[CONTROLLER].metric("crosstalk_wins_booked_total") > n)
        for victim in victims:
            world[victim].kill()
        for victim in victims:
            world[victim].start()
    world.produce_wins(records[3 * quarter :])
    wait_stored(world, len(records))

    rows = world.database.execute(
        "SELECT creative, UNIX_TIMESTAMP(starts_at) DIV 3600 AS hour, spend_nanos"
        " FROM crosstalk_spend_hourly"
    )
    assert {(r["creative"].decode(), r["hour"]): r["spend_nanos"] for r in rows} == truth
    assert {spend(world, table) for table in SUMS} == {sum(truth.values())}
    assert {spend(world, table, "wins") for table in SUMS} == {len(traffic())}
    assert dead_letters(world).keys() == dead
    assert gaps(world) == []


def test_every_record_that_a_stock_bidder_writes_is_booked_or_dead_lettered(world):
    files = sorted(cases("wire").glob("kafka-*.jsonl"), key=lambda file: "wins" not in file.name)
    records = [json.loads(line)["value"] for f in files for line in f.read_text().splitlines()]
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins(records)
    wait_stored(world, len(records))

    # 1.75, two macros charged at their bid of 2.5, 9.5 for an unknown campaign, and a pixel's 1.5.
    assert spend(world) == nanos("17.75")
    assert spend(world, column="estimated_nanos") == nanos(5)
    letters = dead_letters(world)
    assert letters.keys() == {5, 6, *range(9, len(records))}
    assert [letters[offset]["reason"] for offset in (5, 6, 9)] == ["no_price"] * 2 + ["no_campaign"]
    assert all(letter["record"] == records[offset] for offset, letter in letters.items())


def test_a_dead_letter_names_its_origin_and_keeps_the_bytes(world):
    world.kafka.create_topic(world.wins_topic, partitions=2)
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 2), b"\xff{", '"' * 900_000, win(1, 1, 3)], partition=1)
    wait_stored(world, 0, 4)
    letters = dead_letters(world)
    assert base64.b64decode(letters[1]["record_base64"]) == b"\xff{"
    origin = [letters[1][member] for member in ("reason", "topic", "partition")]
    assert origin == ["malformed", world.wins_topic, 1]
    assert letters[2]["size"] == 900_000
    assert spend(world) == nanos(5)


@pytest.mark.also_on_mysql
def test_ids_are_stored_as_the_bytes_that_they_are(world):
    ids = ["a", "A", "ä", "😀", "a\0b", "'); DROP TABLE x; --", "x" * 64]
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(name, name, 1, pubId=name) for name in [*ids, "x" * 65, "y" * 9999]])
    wait_stored(world, 9)
    rows = world.database.execute(
        "SELECT campaign, SUM(wins) FROM crosstalk_spend_daily GROUP BY 1"
    )
    found = {campaign.decode(): wins for campaign, wins in map(dict.values, rows)}
    assert found == {**dict.fromkeys(ids, 1), "(other)": 2}


def test_two_consumers_share_partitions_and_a_killed_one_is_replaced(world):
    world.kafka.create_topic(world.wins_topic, partitions=2)
    world.start(CONTROLLER, CONSUMER)

    def produce_round(number):
        """On each partition: a new win, and a repeat of every earlier one."""
        for partition in (0, 1):
            notices = [win(1, 1, 1, hash=f"{partition}-{n}") for n in range(number + 1)]
            world.produce_wins(notices, partition)
        wait_stored(world, *[(number + 1) * (number + 2) // 2] * 2)

    produce_round(0)
    second = world.define(CONSUMER, {"consumer.http_port": world.spare_port()}, "second")
    second.start()
    produce_round(1)
    assert second.metric("crosstalk_wins_total", outcome="repeat") == 1
    second.kill()
    produce_round(2)
    assert spend(world) == nanos(6)


def test_an_added_partition_is_counted(world):
    world.start(CONTROLLER, CONSUMER)
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})
    admin.create_partitions([NewPartitions(world.wins_topic, 2)])[world.wins_topic].result(60)
    wait_stored(world, 0, 0)
    world.produce_wins([win(1, 1, 2)], partition=1)
    wait_stored(world, 0, 1)
    assert spend(world) == nanos(2)


@pytest.mark.parametrize("rows_max", [1000, 3], ids=["from memory", "from Kafka again"])
def test_wins_are_booked_while_mysql_is_away_and_stored_when_it_returns(world, rows_max):
    world.start(CONTROLLER, CONSUMER, settings={"controller.unstored_rows_max": rows_max})
    world.produce_wins([win(1, 1, 1)])
    wait_stored(world, 1)
    world.mariadb.kill()
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_ledger_failures_total") > 0)
    world.produce_wins([win(campaign, 1, 2) for campaign in range(10)])
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_wins_booked_total") == 11)
    if rows_max == 3:
        wait_until(lambda: "Too many rows wait" in world[CONTROLLER].log())
    world.mariadb.start()
    wait_stored(world, 11)
    assert spend(world) == nanos(21)


def test_a_commit_whose_answer_is_lost_is_not_made_twice(world):
    with CommitCutter(world.mariadb.port) as cutter:
        login = world.database.jdbc.replace(f":{world.mariadb.port}/", f":{cutter.port}/")
        world.start(CONTROLLER, CONSUMER, settings={"mysql.login": login})
        world.produce_wins([win(1, 1, 1)])
        wait_until(lambda: world[CONTROLLER].metric("crosstalk_ledger_failures_total") == 1)
        assert spend(world) == nanos(1)
        world.produce_wins([win(1, 1, 2)])
        wait_stored(world, 2)
        assert spend(world) == nanos(3)
        assert world[CONTROLLER].metric("crosstalk_batches_total", result="refused") == 0


def test_a_controller_that_wakes_after_another_took_over_stores_nothing(world):
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 1)])
    wait_stored(world, 1)
    world.produce_wins([win(1, 1, 2)])
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_wins_booked_total") == 2)
    world[CONTROLLER].freeze()
    world[CONSUMER].stop()

    link = {"controller.link_port": world.spare_port()}
    world.define(CONTROLLER, {**link, "controller.http_port": world.spare_port()}, "new").start()
    world.define(CONSUMER, link, "its-consumer").start()
    world.produce_wins([win(1, 1, 4)])
    wait_stored(world, 3)
    world[CONTROLLER].thaw()
    wait_until(lambda: "has taken over region" in world[CONTROLLER].log())
    assert spend(world) == nanos(7)


def test_sigterm_stores_what_was_booked(world):
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 1)])
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_wins_booked_total") == 1)
    assert world[CONTROLLER].stop() == 0
    assert spend(world) == nanos(1)
    assert world[CONSUMER].stop() == 0


def test_records_that_retention_took_are_reported_and_a_transactions_markers_are_not(world):
    world.start(CONTROLLER, CONSUMER)
    settings = {"bootstrap.servers": world.kafka.brokers}
    producer = Producer({**settings, "transactional.id": world.wins_topic})
    producer.init_transactions(60)
    for _ in range(2):
        producer.begin_transaction()
        producer.produce(world.wins_topic, win(1, 1, 1))
        producer.commit_transaction(60)
    wait_stored(world, 3)
    assert gaps(world) == []

    world[CONSUMER].stop()
    world.produce_wins([win(1, 1, 10), win(1, 1, 20), win(1, 1, 40)])
    admin = AdminClient(settings)
    for deletion in admin.delete_records([TopicPartition(world.wins_topic, 0, 6)]).values():
        deletion.result(60)
    world[CONSUMER].start()
    wait_stored(world, 7)
    assert gaps(world) == [("expired", 3, 6)]
    assert world[CONTROLLER].metric("crosstalk_feed_gaps_total", cause="expired") == 1
    assert spend(world) == nanos(42)


def test_a_topic_made_anew_is_reported_and_counted_from_its_start(world):
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})

    def make_anew(wins):
        admin.delete_topics([world.wins_topic])[world.wins_topic].result(60)
        wait_until(lambda: world.wins_topic not in admin.list_topics(timeout=60).topics)
        world.kafka.create_topic(world.wins_topic)
        producer = Producer({"bootstrap.servers": world.kafka.brokers})
        for _ in range(wins):
            producer.produce(world.wins_topic, win(1, 1, 1))
        assert producer.flush(60) == 0

    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 1) for _ in range(3)])
    wait_stored(world, 3)
    make_anew(wins=2)
    wait_stored(world, 2)

    world[CONSUMER].stop()
    make_anew(wins=5)  # Past the stored position, where offsets alone show nothing.
    world[CONSUMER].start()
    wait_stored(world, 5)
    assert gaps(world) == [("rewritten", 3, 0), ("rewritten", 2, 0)]
    assert spend(world) == nanos(10)


def test_tables_of_a_newer_format_are_refused(world):
    world.start(CONTROLLER)
    world[CONTROLLER].stop()
    world.database.execute("UPDATE crosstalk_versions SET version = 99")
    world[CONTROLLER].start(wait=False)
    wait_until(lambda: world[CONTROLLER].exit_code == 1)
    assert "format version 99" in world[CONTROLLER].log()


def test_a_ledger_of_the_first_format_opens_whole(world):
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 2)])
    wait_stored(world, 1)
    world[CONSUMER].stop()
    world[CONTROLLER].stop()
    world.database.execute("""
        DROP TABLE crosstalk_bid_positions, crosstalk_open_gaps;
        UPDATE crosstalk_versions SET version = 1 WHERE component = 'ledger'""")

    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 3)])
    wait_stored(world, 2)
    assert spend(world) == nanos(5)
    assert select(world, "SHOW TABLES LIKE 'crosstalk_bid_positions'")
