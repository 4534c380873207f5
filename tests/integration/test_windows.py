"""spend-aggregator's windows, through real Kafka."""

import random
import time
from collections import Counter

from bench.streams_peer import StreamsJob
from stack.daemon import AGGREGATOR
from stack.kafka import Record
from support import wait_until

HOUR = 3_600_000
# Long ago, but not so long that the broker's default retention deletes it.
PAST = (time.time_ns() // 1_000_000 // HOUR - 100) * HOUR


def insertion(group, spend, time_ms, headers=None):
    return Record(None, f'{{"adGroupId":{group},"inFlightSpend":{spend}}}', time_ms, headers)


def results(world, key, count):
    """The records of the topic that this setting names, once there are that many."""
    topic = world.settings[key]
    wait_until(lambda: len(world.kafka.read(topic)) >= count, f"{count} records in {topic}")
    return world.kafka.read(topic)


def records_read(world, job, **labels):
    return world[AGGREGATOR].metric("crosstalk_window_records_total", job_name=job, **labels)


def test_insertions_are_summed_once_though_the_topic_goes_quiet(world):
    world.start(AGGREGATOR)
    topic = world.settings["aggregator.insertions_topic"]
    world.kafka.write(
        topic,
        [
            insertion(101, "5.0", PAST + 1),
            insertion(101, "5.0", PAST + 9999, {"crosstalk-gate": "1"}),
            Record(None, "nonsense", PAST + 3),
            insertion(101, "-1", PAST + 4),
            insertion(102, "3.0", PAST + 5),
            insertion(102, "3.0", PAST + 6),
        ],
    )
    found = results(world, "aggregator.predicted_topic", 2)
    assert sorted((one.key(), one.value(), one.partition()) for one in found) == [
        (b"101", b"10.0", 0),
        (b"102", b"6.0", 1),
    ]
    assert dict(min(found, key=lambda one: one.key()).headers()) == {
        "window-start-ms": b"%d" % PAST,
        "window-end-ms": b"%d" % (PAST + 10_000),
        "gate-sum": b"5.0",
    }
    assert records_read(world, "spend", outcome="malformed") == 2

    # Neither a restart nor a late insertion repeats what was written.
    world[AGGREGATOR].stop()
    world.kafka.write(topic, [insertion(101, "1.0E-4", PAST + 7)])
    world.start(AGGREGATOR)
    found = results(world, "aggregator.predicted_topic", 3)
    assert sorted(one.value() for one in found) == [b"0.0001", b"10.0", b"6.0"]


def random_counts(seed, size):
    """Out of order by up to three hours, with values and keys of every kind."""
    chance = random.Random(seed)
    agents = [f"Mozilla/5.0 (en-US; SM-G{number}F) é" for number in range(12)] + [""]
    odd = ["-3", "+4", "007", "1.5", "x", "", None, " 1", str(2**63 - 1), str(10**30)]
    for number in range(size):
        key = f"{chance.choice(agents)}-{chance.choice(['clicks', 'impressions'])}"
        value = chance.choice(odd) if chance.random() < 0.1 else str(chance.randrange(100))
        back = chance.randrange(3 * HOUR) if chance.random() < 0.2 else 0
        time_ms = PAST + number * 90 * HOUR // size - back
        # Many fall on a window's edge.
        time_ms -= time_ms % HOUR + chance.randrange(2) if chance.random() < 0.05 else 0
        yield Record(key if chance.random() < 0.99 else None, value, time_ms)


def test_random_streams_give_what_kafka_streams_gives_across_crashes_and_rebalances(world):
    grace_ms = HOUR // 4
    world.settings |= {"counts.partitions": 4, "counts.grace_ms": grace_ms}
    topic, theirs = world.settings["counts.input_topic"], f"{world.wins_topic}-streams"
    stream = list(random_counts(seed=1, size=6000))
    second = world.define(AGGREGATOR, {"aggregator.http_port": world.spare_port()}, "second")
    world.start(AGGREGATOR)
    first = world[AGGREGATOR]
    upsets = [second.start, first.kill, first.start, second.stop, lambda: None]
    for part, upset in enumerate(upsets):
        world.kafka.write(topic, stream[part * 1200 : (part + 1) * 1200])
        upset()

    world.kafka.create_topic(theirs, 4)
    StreamsJob("counts", topic, len(stream), HOUR, grace_ms).run(
        world.kafka, world.folder, [theirs]
    )
    expected = world.kafka.read(theirs)
    assert len(expected) > 1000

    def contents(records):
        return Counter(
            (one.partition(), one.key(), one.value(), one.timestamp()) for one in records
        )

    assert contents(results(world, "counts.output_topic", len(expected))) == contents(expected)


def test_late_and_future_counts_are_reported_and_open_windows_are_shown(world):
    world.start(AGGREGATOR)
    future = PAST + 1000 * HOUR
    stream = [("1", PAST), ("2", future), ("4", PAST + 5), ("8", PAST + HOUR), ("16", PAST + 9)]
    world.kafka.write(
        world.settings["counts.input_topic"],
        [Record("en-US-clicks", value, time_ms) for value, time_ms in stream],
    )
    (result,) = results(world, "counts.output_topic", 1)
    assert (result.key(), result.value()) == (b"en-US", b"clicks-5")
    wait_until(lambda: records_read(world, "counts") == 5)
    assert records_read(world, "counts", outcome="late") == 1
    assert records_read(world, "counts", outcome="ahead") == 1
    assert "came after their window had closed" in world[AGGREGATOR].log()
    shown = world[AGGREGATOR].request("/windows/counts").json()
    ((window,),) = [partition["open"] for partition in shown["partitions"]]
    assert [(each["key"], each["sum"]) for each in window["sums"]] == [("en-US-clicks", 8)]

    world[AGGREGATOR].stop()
    world.start(AGGREGATOR, settings={"counts.window_ms": 60_000}, wait=False)
    wait_until(lambda: "Windows of 3600000 ms are open" in world[AGGREGATOR].log())
    world[AGGREGATOR].stop()
    world.start(AGGREGATOR, settings={"counts.idle_close_ms": 100})
    assert results(world, "counts.output_topic", 2)[1].value() == b"clicks-8"
