"""From Kafka, each record is in the logger's files exactly once."""

import json
import os
import random
import re
import subprocess
import time
from pathlib import Path

import pytest
from confluent_kafka import Producer, TopicPartition
from confluent_kafka.admin import AdminClient

from logger_support import files_in, lines_in, lines_of, output_of, stored
from stack.base import HOST
from stack.daemon import LOGGER
from support import pixel, wait_until, win

RECORDS = int(os.environ.get("CROSSTALK_LOGGER_RECORDS", 50_000))
KILLS = int(os.environ.get("CROSSTALK_LOGGER_KILLS", 5))


class Site:
    def __init__(self, world, partitions=1):
        self.world = world
        self.folder = world.folder / "events"
        self.lines = []
        self.partitions = partitions
        world.kafka.create_topic(world.wins_topic, partitions)
        world.settings["logger.topics"] = [world.wins_topic]
        world.settings["logger.monitor.enabled"] = False

    def produce(self, count):
        for partition in range(self.partitions):
            records = [win(number % 20, 1, "1.5") for number in range(count // self.partitions)]
            self.world.produce_wins(records, partition)
            self.lines += [f"{self.world.wins_topic}\t{record}" for record in records]

    def start(self, **options):
        self.world.start(LOGGER, **options)
        return self.world[LOGGER]

    def check(self, *loggers, offset=None):
        end = offset or len(self.lines)
        wait_until(lambda: sum(map(stored, loggers)) == end, "all to be stored", 120)
        self.check_files()

    def check_files(self):
        subprocess.run(["gzip", "-t", *files_in(self.folder).values()], check=True)
        found = lines_in(self.folder)
        assert len(found) == len(self.lines)
        assert found == sorted(self.lines)


def test_by_default_the_bidders_topics_go_by_date_and_campaign(world):
    records = {
        world.wins_topic: [win(7, 1, "2.5"), win("../../x", 1, "2.5"), "not\tJSON\nwins\tforged"],
        world.clicks_topic: [pixel(8, 1)],
    }
    for topic, values in records.items():
        world.kafka.produce(topic, values)
    world.kafka.create_topic(monitored := world.settings["counts.output_topic"], 12)
    producer = Producer({"bootstrap.servers": world.kafka.brokers})
    producer.produce(monitored, "impressions-4", "some user agent", 7, timestamp=1653564732045)
    producer.produce(monitored, None, None, 7, timestamp=1653564732000)
    assert producer.flush(60) == 0
    world.start(LOGGER)
    logger = world[LOGGER]
    wait_until(lambda: stored(logger, topics=records) == 4 and stored(logger, "monitor") == 2)

    files = files_in(world.folder / "events")
    assert lines_of(files.pop("output.txt")) == [
        f"topic: {monitored}, partition: 7, offset 0, key: some user agent, value: impressions-4, "
        "timestamp 2022-05-26T11:32:12.045Z",
        f"topic: {monitored}, partition: 7, offset 1, key: null, value: null, "
        "timestamp 2022-05-26T11:32:12Z",
    ]
    pattern = r"\d{4}-\d\d-\d\d/([^/]+)/(test_.*)-\d\d0000\.log\.gz"
    named = {re.fullmatch(pattern, name): path for name, path in files.items() if "test_" in name}
    wins, clicks = records
    assert {name.groups(): lines_of(path) for name, path in named.items()} == {
        ("7", wins): [f"{wins}\t{records[wins][0]}"],
        ("%2E.%2F..%2Fx", wins): [f"{wins}\t{records[wins][1]}"],
        ("unknown", wins): [f"{wins}\tnot\\x09JSON\\x0awins\\x09forged"],
        ("8", clicks): [f"{clicks}\t{records[clicks][0]}"],
    }
    assert logger.stop() == 0


def test_kills_at_any_moment_lose_and_repeat_nothing(world):
    site = Site(world, partitions=2)
    world.settings["logger.rotation_interval"] = "2s"
    world.settings["logger.outputs.events.rotation_size_bytes"] = 30_000
    chance = random.Random(1)
    for kill in range(KILLS):
        site.produce(RECORDS // KILLS)
        logger = site.start()
        wait_until(lambda logger=logger: output_of(logger)["records"] > 0)
        # Within a commit: before it counts, or while the files catch up. Else at any time.
        state = site.folder / ".state/events/turn"
        if stage := ["draft-*", "pending", None][kill % 3]:
            deadline = time.monotonic() + 3
            while not any(state.glob(f"*/{stage}")) and time.monotonic() < deadline:
                pass
        time.sleep(chance.uniform(0, 0.002 if stage else 1))
        logger.kill()
    site.check(site.start())


def test_a_frozen_logger_that_wakes_after_a_rebalance_repeats_nothing(world):
    site = Site(world, partitions=4)
    first = site.start()
    second = world.define(LOGGER, {"logger.http_port": world.spare_port()}, name="second")
    second.start()

    def share():
        return all(len(output_of(each)["partitions"]) == 2 for each in (first, second))

    wait_until(share)
    site.produce(4000)
    wait_until(lambda: output_of(first)["records"] > 0)
    first.freeze()  # With records that it has not flushed.
    site.produce(4000)
    site.check(second)
    first.thaw()
    wait_until(share)
    site.produce(4000)
    wait_until(lambda: share() and stored(first) + stored(second) == 12_000)
    assert first.stop() == second.stop() == 0
    site.check_files()


def test_absent_brokers_are_reported_and_do_not_delay_a_stop(world):
    world.start(LOGGER, settings={"kafka.brokers": f"{HOST}:{world.spare_port()}"}, wait=False)
    logger = world[LOGGER]
    wait_until(lambda: "events cannot read Kafka" in logger.log())
    assert not logger.is_ready()
    assert logger.stop() == 0
    assert "still under way" not in logger.log()


@pytest.fixture
def small_disk(tmp_path):
    """A file system of 2 MB, mounted where no other process sees it."""
    (disk := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=2m small "$0" && echo && read -r _'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system allows no private mount")
        yield Path(f"/proc/{holder.pid}/root{disk}")


def test_a_full_disk_is_reported_and_outlasted(small_disk, world):
    site = Site(world)
    site.folder = small_disk / "events"
    world.settings["logger.directory"] = str(site.folder)
    logger = site.start()
    site.produce(1000)
    site.check(logger)

    # Room for a commit but not for the files to follow it, and then room for nothing.
    for room in (150_000, 0):
        space = os.statvfs(small_disk)
        (filler := small_disk / "filler").write_bytes(bytes(space.f_bfree * space.f_bsize - room))
        site.produce(4000)
        wait_until(lambda: "No space left" in logger.request("/ready").text)
        subprocess.run(["gzip", "-t", *files_in(site.folder).values()], check=True)
        if room:
            logger.kill()
            logger.start(wait=False)
        filler.unlink()
        logger.wait_ready()
        site.check(logger)


def test_expired_records_and_a_topic_made_anew_are_noticed(world):
    site = Site(world)
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})
    logger = site.start()
    site.produce(10)
    site.check(logger)

    logger.stop()
    site.produce(10)
    for done in admin.delete_records([TopicPartition(world.wins_topic, 0, 14)]).values():
        done.result(60)
    del site.lines[10:14]
    site.check(site.start(), offset=20)
    assert output_of(logger)["dropped"] == {"expired": 4}

    # Longer than before, so that the old position looks good. Then shorter, while it runs.
    logger.stop()
    for count in (30, 5):
        admin.delete_topics([world.wins_topic])[world.wins_topic].result(60)
        wait_until(lambda: world.wins_topic not in admin.list_topics(timeout=60).topics)
        world.kafka.create_topic(world.wins_topic)
        producer = Producer({"bootstrap.servers": world.kafka.brokers})
        for record in (json.dumps({"adId": 1, "n": [count, n]}) for n in range(count)):
            producer.produce(world.wins_topic, record)
            site.lines.append(f"{world.wins_topic}\t{record}")
        assert producer.flush(60) == 0
        site.check(site.start(), offset=count)
    assert logger.metric("crosstalk_logger_partitions_made_anew_total") == 2


def test_a_broker_that_loses_its_tail_causes_no_repeat_and_no_loss(world):
    site = Site(world)

    def produce(name, count):
        producer = Producer({"bootstrap.servers": world.kafka.brokers})
        for record in (json.dumps({"adId": 1, name: n}) for n in range(count)):
            producer.produce(world.wins_topic, record)
            site.lines.append(f"{world.wins_topic}\t{record}")
        assert producer.flush(60) == 0

    logger = site.start()
    produce("kept", 20)
    (segment,) = world.kafka.folder.glob(f"kafka/data/{world.wins_topic}-0/*.log")
    synced_size = segment.stat().st_size
    produce("lost", 10)
    site.check(logger)

    world.kafka.kill()
    os.truncate(segment, synced_size)
    wait_until(lambda: output_of(logger)["problems"])
    logger.freeze()  # So that the log has grown past its position by the time it looks.
    world.kafka.start()
    produce("new", 15)
    logger.thaw()
    site.check(logger, offset=35)
    assert logger.metric("crosstalk_logger_partitions_cut_short_total") == 1
    assert not logger.metric("crosstalk_logger_partitions_made_anew_total")
