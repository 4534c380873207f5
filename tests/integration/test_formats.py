"""What each format version wrote opens whole, and a newer version is refused and left alone."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import pytest
from confluent_kafka.admin import AdminClient

import formats
from formats import current_version, fixtures_of, number_of
from logger_support import lines_of, output_of, stored
from stack.daemon import AGGREGATOR, LOGGER
from stack.kafka import Record
from stack.web import Page
from store_client import StoreClient
from support import CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until, win

HOW = "write it with: tools/test tests/integration/write_formats.py"

# The daemon that opens each group of tables, and any other that first makes it need them.
OPENERS = {
    "ad-groups": [CONTROLLER, INVENTORY],
    "audit": [MANAGER, STORE],
    "leaders": [CONTROLLER, CONSUMER],
    "ledger": [CONTROLLER, CONSUMER],
    "manager": [MANAGER, STORE],
    "notebook": [CONTROLLER, CONSUMER],
    "pacing": [MANAGER],
    "slice-holders": [CONTROLLER, CONSUMER],
}


def each_fixture(name):
    return pytest.mark.parametrize("fixture", fixtures_of(name), ids=number_of)


def unpack(fixture, folder):
    subprocess.run(["tar", "--no-same-owner", "-xzf", fixture], cwd=folder, check=True)


def as_newer(name, text, lead):
    """With the version that follows `lead` raised."""
    version = current_version(name)
    assert lead + b"%d" % version in text
    return text.replace(lead + b"%d" % version, lead + b"%d" % (version + 1))


def refusal(world, daemon, *callers):
    world.start(daemon, *callers, wait=False)
    wait_until(lambda: not world[daemon].running, f"{daemon} to refuse")
    assert world[daemon].exit_code == 1
    return world[daemon].log()


@pytest.mark.parametrize("name", formats.DECLARATIONS)
def test_each_version_of_a_format_has_a_fixture(name):
    versions = [number_of(fixture) for fixture in fixtures_of(name)]
    assert versions == list(range(1, current_version(name) + 1)), HOW


def test_each_version_of_the_tables_is_in_a_dump():
    assert formats.dumped_steps() == formats.table_steps(), HOW


def restore_tables(world, fixture):
    formats.add_campaigns(world)
    world.database.execute(fixture.read_text())


@each_fixture("tables")
@pytest.mark.also_on_mysql
def test_tables_open_whole_and_counting_goes_on(world, fixture):
    restore_tables(world, fixture)
    before = formats.read_tables(world)
    # The same wins are in this Kafka, and must be known as counted.
    formats.write_lasting_topic(world, world.wins_topic, formats.WINS)
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})
    world.database.execute(
        "UPDATE crosstalk_positions SET cluster_id = %s, topic = %s WHERE event = 'win'",
        admin.list_topics(timeout=formats.TIMEOUT_S).cluster_id,
        world.wins_topic,
    )
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)

    def total():
        return world.api("GetValues#", campaign=7).get("total_value", 0)

    assert wait_until(total) == Decimal("1.50775")
    after = formats.read_tables(world)
    for table in filter(re.compile("crosstalk_(spend|entr|audit)").match, before):
        assert len(after[table]) == len(before[table]), table
        for row in before[table]:  # A later version may have more columns.
            assert any(row.items() <= each.items() for each in after[table]), (table, row)
    world.produce_wins([win(7, 70, "1000")])
    wait_until(lambda: total() > 2)
    assert total() == Decimal("2.50775")

    assert world.api("GetOverview#", campaign=8)["campaigns"][0]["state"] == "parked"
    bidder = world.start_bidder()
    wait_until(lambda: bidder.stopped and world.api("GetStatus#")["refreshList"])
    assert world.api("GetStatus#")["refreshList"][0]["stopped_by_operator"]
    if "crosstalk_pacing" in before:
        assert world.api("GetPacing#", campaign=7)["pacing"] == "even"
    if "crosstalk_ad_groups" in before:
        wait_until(lambda: world[CONTROLLER].request("/budget/101").status == 200)
        group = world[CONTROLLER].request("/budget/101").json()
        assert (group["adGroupName"], group["dailyBudget"], group["itemPrice"]) == ("Café", 25, 0.2)


@pytest.mark.parametrize("group", sorted({group for group, _ in formats.table_steps()}))
def test_newer_tables_are_refused_and_left_alone(world, group):
    restore_tables(world, fixtures_of("tables")[-1])
    world.database.execute("UPDATE crosstalk_versions SET version = 99 WHERE component = %s", group)
    before = formats.read_tables(world)
    assert f"The {group} tables have format version 99" in refusal(world, *OPENERS[group])
    after = formats.read_tables(world)
    for table in ["crosstalk_versions", *formats.tables_of(group)]:
        assert after[table] == before[table]


@each_fixture("store")
def test_the_stores_files_open_whole(world, fixture):
    unpack(fixture, world.folder)
    world.start(STORE)
    with closing(StoreClient(world.ports)) as client:
        assert client.values() == {
            "users-database": [{"adId": "7"}],
            "name": "Café",
            "bid": {"PRICE": "2.5"},
            "capped_7": 2,
        }
        assert {each["expire"] for each in client.snapshot().values()} == {formats.FAR_OFF_MS}
        assert client.claim("manager-1") == {"granted": True, "fresh": True, "handed_over": False}


@pytest.mark.parametrize("name", ["store.db", "store.db.lease"])
def test_a_newer_stores_file_is_refused_and_left_alone(world, name):
    unpack(fixtures_of("store")[-1], world.folder)
    file = world.folder / name
    file.write_bytes(newer := as_newer("store", file.read_bytes(), b"zerospike-store "))
    assert f"{file} was written by a newer zerospike-store" in refusal(world, STORE)
    assert file.read_bytes() == newer


def edit_directory(folder, sql):
    with closing(sqlite3.connect(folder / "adstxt/directory.sqlite")) as database:
        database.executescript(sql)


@each_fixture("directory")
def test_the_directory_opens_whole(world, sites, crawl, fixture):
    unpack(fixture, crawl.folder)
    edit_directory(crawl.folder, "UPDATE sources SET confirmed_at = unixepoch() * 1000")  # Or aged.
    question = ["--folder", crawl.folder / "adstxt", "--system", "seller.example", "--account=007"]
    answer = world.ctl("adstxt", "check", "--domain=other.example", *question, status=5)
    assert "non-participating" in answer
    assert world.ctl("adstxt", "export", *question).split() == ["site.example", "www.site.example"]

    sites.pages = {"site.example/ads.txt": Page(status=304)}
    assert crawl().records == [
        "site.example,other.example,8,RESELLER,",
        "site.example,seller.example,007,DIRECT,f08c",
    ]
    assert sites.requests[-1].headers["if-none-match"] == '"first"'


def test_a_newer_directory_is_refused_and_left_alone(world):
    unpack(fixtures_of("directory")[-1], world.folder)
    edit_directory(world.folder, f"PRAGMA user_version = {current_version('directory') + 1}")
    file = world.folder / "adstxt/directory.sqlite"
    before = file.read_bytes()
    assert "from a newer Crosstalk" in refusal(world, INVENTORY)
    assert file.read_bytes() == before


@each_fixture("logger")
def test_the_logger_finishes_a_stored_commit_and_goes_on_after_it(world, fixture):
    unpack(fixture, world.folder)
    settings = formats.logger_settings(number_of(fixture))
    (topic,) = settings["logger.topics"]
    records = [*formats.EVENTS, Record("key", "new")]
    formats.write_lasting_topic(world, topic, records)
    world.start(LOGGER, settings=settings)
    wait_until(lambda: stored(world[LOGGER]) == 3)
    assert lines_of(world.folder / "events/events.log") == [f"{topic}\t{r.value}" for r in records]


def test_a_newer_loggers_state_is_refused_and_left_alone(world):
    unpack(fixture := fixtures_of("logger")[-1], world.folder)
    for file in world.folder.glob("events/.state/*/turn/**/*s"):  # Positions and appends.
        if file.is_file():
            file.write_bytes(as_newer("logger", file.read_bytes(), b"crosstalk-log-state "))

    def contents():  # A logger renames the state's folder to take its turn.
        files = filter(lambda path: path.is_file(), world.folder.glob("events/**/*"))
        return sorted(filter(None, (file.read_bytes() for file in files if file.name != "crew")))

    before = contents()
    _ = world.kafka
    world.start(LOGGER, settings=formats.logger_settings(number_of(fixture)), wait=False)
    wait_until(lambda: "from a newer data-logger" in world[LOGGER].log())
    assert "from a newer data-logger" in wait_until(lambda: output_of(world[LOGGER])["problems"])[0]
    world[LOGGER].stop()
    assert contents() == before


def restore_checkpoint(world, text):
    """With one more record, which closes the open hour."""
    topic = world.settings["counts.input_topic"]
    closing_record = Record("Mozilla-clicks", "8", formats.NOON_MS + 2 * formats.HOUR_MS)
    formats.write_lasting_topic(world, topic, [*formats.COUNTS, closing_record])
    formats.commit_checkpoint(world, **json.loads(text))


@each_fixture("checkpoint")
def test_a_checkpoint_brings_back_the_open_window_and_no_other(world, fixture):
    restore_checkpoint(world, fixture.read_bytes())
    world.start(AGGREGATOR)
    results = wait_until(lambda: world.kafka.read(world.settings["counts.output_topic"]))
    assert [result.value() for result in results] == [b"clicks-6"]


def test_a_newer_checkpoint_is_refused_and_left_alone(world):
    newer = as_newer("checkpoint", fixtures_of("checkpoint")[-1].read_bytes(), b"-windows ")
    restore_checkpoint(world, newer)
    world.start(AGGREGATOR, wait=False)
    wait_until(lambda: "checkpoint is from a newer Crosstalk" in world[AGGREGATOR].log())
    world[AGGREGATOR].stop()
    assert formats.read_checkpoint(world) == json.loads(newer)
    assert world.kafka.read(world.settings["counts.output_topic"]) == []


def restore_dead_letters(world, lines):
    restore_tables(world, fixtures_of("tables")[-1])  # They tell which letters are booked.
    world.kafka.produce(world.dead_letter_topic, lines.splitlines())


@each_fixture("dead-letters")
def test_dead_letters_open_whole(world, fixture):
    restore_dead_letters(world, fixture.read_bytes())
    without_campaign, junk = world.ctl_json("dead-letters")["letters"]
    assert (without_campaign["reason"], without_campaign["offset"]) == ("no_campaign", 0)
    assert without_campaign["record"]["price"] == "2.5"
    assert (junk["reason"], junk["record_base64"]) == ("malformed", "/yBqdW5r")


def test_a_newer_dead_letter_is_refused(world):
    newer = as_newer("dead-letters", fixtures_of("dead-letters")[-1].read_bytes(), b'"version":')
    restore_dead_letters(world, newer)
    assert "A newer Crosstalk may read it" in world.ctl("dead-letters", status=1)


@each_fixture("campaign-file")
def test_a_campaign_file_opens_whole(world, fixture):
    world.ctl("campaigns", "apply", fixture)
    (row,) = world.database.execute("""
        SELECT campaigns.name, total_budget, bid_ecpm, country, rtbspecification
        FROM campaigns JOIN banners ON campaigns.id = banners.campaign_id
        JOIN targets ON targets.id = campaigns.target_id
        JOIN campaigns_rtb_standards links ON links.campaign_id = campaigns.id
        JOIN rtb_standards ON rtb_standards.id = rtb_standard_id""")
    expected = ["Spring sale", 10, Decimal("1.25"), "USA,CAN", "request.regs.coppa"]
    assert list(row.values()) == expected


def test_a_newer_campaign_file_is_refused(world):
    newer = as_newer("campaign-file", fixtures_of("campaign-file")[-1].read_bytes(), b"version: ")
    answer = world.ctl("campaigns", "apply", "-", stdin=newer.decode(), status=1)
    assert f"this release reads {current_version('campaign-file')}" in answer
    assert not world.database.execute("SELECT * FROM campaigns")
