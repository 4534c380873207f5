"""Has the programs write the fixtures that tests/formats lacks. One that exists is never replaced.

tools/test tests/integration/write_formats.py
"""

import json
import subprocess
from contextlib import closing

import psutil
import pytest

import formats
from logger_support import output_of, stored
from market.campaigns import Bid, Request
from market.records import bid_record
from stack.base import ROOT
from stack.daemon import AGGREGATOR, LOGGER
from stack.web import Page
from store_client import StoreClient, operation
from support import CONSUMER, CONTROLLER, MANAGER, STORE, pixel, wait_until, win


def unwritten(name, suffix, number=None):
    path = formats.FIXTURES / name / f"{number or formats.current_version(name)}{suffix}"
    if path.exists():
        pytest.skip(f"{path} exists")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def pack(fixture, folder, *names):
    subprocess.run(["tar", "--numeric-owner", "-czf", fixture, *names], cwd=folder, check=True)


def dump(world):
    with world.database.connect() as connection:
        for table, rows in formats.read_tables(world).items():
            (shown,) = world.database.execute(f"SHOW CREATE TABLE {table}")
            yield shown["Create Table"] + ";\n"
            for row in rows:
                cells = ",".join(literal(connection, value) for value in row.values())
                yield f"INSERT INTO {table} VALUES ({cells});\n"


def literal(connection, value):
    if not isinstance(value, bytes):
        return connection.escape(value)
    is_text = value.isascii() and value.decode().isprintable()
    return connection.escape(value.decode()) if is_text else f"x'{value.hex()}'"


def trade(world):
    formats.add_campaigns(world)
    formats.write_lasting_topic(world, world.wins_topic, formats.WINS)
    world.start()
    bidder = world.start_bidder()
    wait_until(lambda: len(bidder.prices()) == 2)

    world.kafka.produce(world.clicks_topic, [pixel(7, 70, timestamp=formats.NOON_MS)])
    line = {"campaign": 7, "amount": "1.5", "hour": "2026-03-01T12:00:00Z"}
    entry = {"reference": "invoice-12", "kind": "adjustment", "lines": [line]}
    assert world[CONTROLLER].request("/entries", json.dumps(entry)).json()["booked"]
    assert not world.api("Delete#", campaign=8)["error"]
    assert not world.api("StopBidder#", bidder="bidder-1")["error"]
    totals = "SELECT SUM(wins) = 3 AND SUM(clicks) = 1 AS whole FROM crosstalk_spend_total"
    wait_until(lambda: world.database.execute(totals)[0]["whole"])

    group = json.dumps({"adGroupName": "Café", "dailyBudget": 25, "itemPrice": 0.2})
    assert world[CONTROLLER].request("/budget/101", group, method="PUT").status == 200
    assert not world.api("SetPacing#", campaign=7, pacing="even")["error"]
    bid(world)


def bid(world):
    offer = Bid(Request(id="request-1"), "7", "70", 3.0)
    world.kafka.produce(world.bids_topic, [bid_record("bidder-1", offer)])
    wait_until(lambda: world.api("GetValues#", campaign=7).get("in_flight"))
    wait_until(lambda: world.database.execute("SELECT * FROM crosstalk_bid_positions"))


def test_tables(world):
    if formats.table_steps() <= formats.dumped_steps():
        pytest.skip("each version is in a dump")
    fixture = unwritten("tables", ".sql", len(formats.fixtures_of("tables")) + 1)
    trade(world)
    world.stop()
    fixture.write_text("".join(dump(world)))


def test_forecast(world):
    fixture = unwritten("forecast", ".cbor")
    formats.add_campaigns(world)
    world.start(STORE, CONTROLLER, CONSUMER, AGGREGATOR, MANAGER)
    bid(world)
    world.stop()
    (row,) = world.database.execute("SELECT knowledge FROM crosstalk_forecasts")
    fixture.write_bytes(row["knowledge"])


def test_store(world):
    fixture = unwritten("store", ".tar.gz")
    world.start(STORE)
    lasting = {"expire": formats.FAR_OFF_MS}
    with closing(StoreClient(world.ports)) as client:
        assert client.claim("manager-1")["granted"]
        client.write(
            operation("set", "users-database", [{"adId": "7"}], origin="manager-1", **lasting),
            operation("set", "name", "replaced", **lasting),
            operation("set", "name", "Café", **lasting),
            operation("hmset", "bid", {"PRICE": "2.5"}, **lasting),
            operation("incr", "capped_7", 1, **lasting),
            operation("incr", "capped_7", 2, expire=-1),
            operation("set", "deleted", "x", **lasting),
            operation("del", "deleted"),
        )
    world.stop()
    pack(fixture, world.folder, "store.db", "store.db.lease")


def test_directory(sites, crawl):
    fixture = unwritten("directory", ".tar.gz")
    text = "seller.example, 007, DIRECT, f08c\nother.example, 8, RESELLER\nCONTACT=ads@site.example"
    sites.pages = {"site.example/ads.txt": Page(text, headers={"ETag": '"first"'})}
    assert crawl("site.example", "other.example").outcomes == {"fetched": 1, "not_found": 1}
    pack(fixture, crawl.folder, "adstxt")


def test_logger(world):
    fixture = unwritten("logger", ".tar.gz")
    settings = formats.logger_settings(formats.number_of(fixture))
    (topic,) = settings["logger.topics"]
    formats.write_lasting_topic(world, topic, formats.EVENTS[:1])
    world.start(LOGGER, settings=settings)
    wait_until(lambda: stored(world[LOGGER]) == 1)
    size = (world.folder / "events/events.log").stat().st_size
    psutil.Process(world[LOGGER].pid).rlimit(psutil.RLIMIT_FSIZE, (size, size))
    world.kafka.write(topic, formats.EVENTS[1:])
    wait_until(lambda: output_of(world[LOGGER])["problems"])
    world[LOGGER].kill()
    assert list(world.folder.glob("events/.state/*/turn/*/pending/appends"))
    pack(fixture, world.folder, "events")


def test_checkpoint(world):
    fixture = unwritten("checkpoint", ".json")
    topic = world.settings["counts.input_topic"]
    formats.write_lasting_topic(world, topic, formats.COUNTS)
    world.start(AGGREGATOR)
    wait_until(lambda: world.kafka.read(world.settings["counts.output_topic"]))
    fixture.write_text(json.dumps(wait_until(lambda: formats.read_checkpoint(world))) + "\n")


def test_dead_letters(world):
    fixture = unwritten("dead-letters", ".jsonl")
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win("", 70, "2.5"), b"\xff junk"])
    wait_until(lambda: len(world.kafka.read(world.dead_letter_topic)) == 2)
    letters = sorted(world.kafka.read(world.dead_letter_topic), key=lambda letter: letter.key())
    fixture.write_bytes(b"".join(letter.value() + b"\n" for letter in letters))


def test_campaign_file(world):
    fixture = unwritten("campaign-file", ".yaml")
    world.ctl("campaigns", "apply", ROOT / "config/campaigns.example.yaml")
    fixture.write_text(world.ctl("campaigns", "export"))
