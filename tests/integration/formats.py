"""The stored formats, their fixtures in tests/formats, and the inputs that those were made from."""

import re
import socket
import struct

from confluent_kafka.admin import AdminClient, NewTopic

from stack.base import HOST, ROOT
from stack.kafka import TIMEOUT_S, Record
from support import win

FIXTURES = ROOT / "tests/formats"

# Where the code says which version it writes.
DECLARATIONS = {
    "campaign-file": ("libs/campaign_file/sheet.hpp", r"format_version = (\d+)"),
    "checkpoint": ("libs/windows/checkpoint.cpp", r" version = (\d+)"),
    "dead-letters": ("services/impressions-consumer/brokers.cpp", r'"version", (\d+)'),
    "directory": ("libs/directory/state.cpp", r"format_version = (\d+)"),
    "forecast": ("queries/notebook.sql", r"name: version_(\d+)"),
    "logger": ("libs/log_files/formats.cpp", r" version = (\d+)"),
    "store": ("libs/store/record.hpp", r'"zerospike-store (\d+)'),
}

HOUR_MS = 3_600_000
NOON_MS = 1_772_366_400_000  # 2026-03-01.
FAR_OFF_MS = 4_070_908_800_000  # 2099-01-01.

WINS = [
    Record("key", win(7, 70, price, hash=request, timestamp=NOON_MS, cost="4"), NOON_MS)
    for request, price in [("a", "2.5"), ("b", "1.25"), ("c", "${AUCTION_PRICE}")]
]
# The first hour is closed and the second is open.
COUNTS = [
    Record("Mozilla-clicks", count, NOON_MS + hours * HOUR_MS)
    for count, hours in [("1", 0), ("2", 1), ("4", 1)]
]
# The first is in its file. The second is committed, but a full disk kept it from the file.
EVENTS = [Record("key", text, NOON_MS) for text in ("filed " * 1000, "committed")]
EVENT_FILE = {"type": "file", "path": "events.log", "rotation_interval": "none"}


def current_version(name):
    file, pattern = DECLARATIONS[name]
    return max(map(int, re.findall(pattern, (ROOT / file).read_text())))


def fixtures_of(name):
    """Each is named by a number: its version or, for the tables, its place in history."""
    return sorted((FIXTURES / name).glob("[0-9]*"), key=number_of)


def number_of(fixture):
    return int(fixture.name.partition(".")[0])


def table_steps():
    """Each version of each group of tables, as in ("ledger", 2)."""
    return {
        (file.stem.removesuffix("-schema"), int(version))
        for file in (ROOT / "queries").glob("*.sql")
        for version in re.findall(r"name: version_(\d+)", file.read_text())
    }


def tables_of(group):
    schema = "".join(file.read_text() for file in ROOT.glob(f"queries/{group}*.sql"))
    return re.findall(r"CREATE TABLE IF NOT EXISTS (\w+)", schema)


def dumped_steps():
    row = re.compile(r"INSERT INTO crosstalk_versions VALUES \('(.+)',(\d+)\)")
    found = (row.findall(dump.read_text()) for dump in fixtures_of("tables"))
    return {(group, int(version)) for rows in found for group, version in rows}


def add_campaigns(world):
    world.add_campaign(id=7, regions="US,EU", total_budget=100)
    world.add_banner(7, id=70)
    world.add_banner(world.add_campaign(id=8), id=80)


def read_tables(world):
    shown = world.database.execute("SHOW TABLES LIKE 'crosstalk%'")
    names = [name for row in shown for name in row.values()]
    return {name: world.database.execute(f"SELECT * FROM {name}") for name in names}


def write_lasting_topic(world, topic, records):
    """A broker would soon delete records as old as these."""
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})
    created = admin.create_topics([NewTopic(topic, 1, config={"retention.ms": "-1"})])
    created[topic].result(TIMEOUT_S)
    world.kafka.write(topic, records)


def commit_checkpoint(world, offset, note):
    """As OffsetCommit version 2, since the Python client adds a NUL to a note."""

    def text(value):
        return struct.pack(">h", len(value)) + value.encode()

    group, topic = (
        world.settings["aggregator.group"] + "-counts",
        world.settings["counts.input_topic"],
    )
    world.kafka.committed(group, topic)  # Waits for the group's coordinator.
    request = struct.pack(">hhi", 8, 2, 0) + text("test")
    request += text(group) + struct.pack(">i", -1) + text("") + struct.pack(">qi", -1, 1)
    request += text(topic) + struct.pack(">iiq", 1, 0, offset) + text(note)
    with socket.create_connection((HOST, world.kafka.port), TIMEOUT_S) as broker:
        broker.sendall(len(request).to_bytes(4) + request)
        with broker.makefile("rb") as reply:
            assert reply.read(int.from_bytes(reply.read(4))).endswith(b"\0\0")  # No error.


def read_checkpoint(world):
    """From the broker's own topic, since the Python client reads past the end of a note."""
    topic = world.settings["counts.input_topic"].encode()
    commits = [each for each in world.kafka.read("__consumer_offsets") if topic in each.key()]
    found = commits and re.search(rb"crosstalk-windows[-\d ]+", commits[-1].value())
    return found and {
        "offset": int.from_bytes(commits[-1].value()[2:10]),
        "note": found[0].decode(),
    }


def logger_settings(version):
    return {
        "logger.topics": [f"events-of-format-{version}"],  # Its name is in the positions.
        "logger.monitor.enabled": False,
        "logger.outputs": {"events": EVENT_FILE | {"rotation_size_bytes": 1 << 20}},
    }
