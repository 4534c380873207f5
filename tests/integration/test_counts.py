"""Parquet files to hourly counts: through `crosstalkctl counts`, and through the daemons."""

import csv
import io
import itertools
import json
import random
import shutil
import subprocess
from datetime import UTC, datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stack.daemon import AGGREGATOR
from support import BUILD, CONSUMER, cases, wait_until

AGENT = "some user agent"
HEADER = "window_start,user_agent,kind,count"


def name(time, kind="clicks", number=0):
    return f"{kind}_processed_dk_202205{time}_{number}-{number}_0.parquet"


def table_of(agents):
    decoy = pa.array(
        [{"user_agent": "another"}] * len(agents), pa.struct({"user_agent": pa.string()})
    )
    settings = pa.array([{"user_agent": agent} for agent in agents], decoy.type)
    return pa.table({"video_properties": decoy, "device_settings": settings})


def content_of(agents):
    pq.write_table(table_of(agents), buffer := io.BytesIO())
    return buffer.getvalue()


def counts(folder, *arguments, status=0):
    command = [BUILD / "bin/crosstalkctl", "counts", *arguments]
    done = subprocess.run(command, cwd=folder, env={}, capture_output=True, errors="replace")
    assert done.returncode == status, done.stderr
    return done


def text_of(time_ms):
    time = datetime.fromtimestamp(time_ms / 1000, UTC)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def expected_rows():
    return list(csv.DictReader(cases("parquet/expected_hourly.csv").read_text().splitlines()))


def test_the_command_counts_the_real_files(tmp_path):
    files = list(cases("parquet").glob("*.parquet"))
    lines = [",".join([*row.values()][:4]) for row in expected_rows()]
    assert counts(tmp_path, *files, files[0]).stdout.splitlines() == [HEADER, *lines]
    assert counts(tmp_path, *files, "--user-agent", "other").stdout.splitlines() == [HEADER]


def test_files_of_every_make_give_what_duckdb_gives(tmp_path):
    chance = random.Random(1)
    pool = [None, "", "en-US", 'a,"b"\n', "日本-", *(f"Mozilla (SM-G{n}F)" for n in range(300))]
    table = table_of(chance.choices(pool, k=5000))
    paths = (tmp_path / name(f"01{n // 60:02}{n % 60:02}", number=n) for n in itertools.count())
    layouts = [
        {},
        {"dictionary_pagesize_limit": 500, "write_batch_size": 50},  # It falls back to PLAIN.
        *(
            {"use_dictionary": False, "column_encoding": encoding}
            for encoding in ("PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY")
        ),
    ]
    codecs = ["snappy", "gzip", "brotli", "lz4", "zstd"]
    for codec, pages, layout in itertools.product(["none", *codecs], ["1.0", "2.0"], layouts):
        options = {"compression": codec, "data_page_version": pages, "data_page_size": 900}
        pq.write_table(table, next(paths), 700, **options, **layout)
    database = duckdb.connect(config={"autoinstall_known_extensions": False})
    database.register("source", table)
    for codec, version in itertools.product(["uncompressed", *codecs], ["V1", "V2"]):
        options = f"COMPRESSION {codec}, PARQUET_VERSION {version}, ROW_GROUP_SIZE 2048"
        database.execute(f"COPY source TO '{next(paths)}' ({options})")
    for agents in ([], [None, None]):
        pq.write_table(table_of(agents), next(paths))

    # With a window of a minute, each file has rows of its own.
    (tmp_path / ".settings").write_text('{"counts": {"window_ms": 60000}}')
    ours = json.loads(counts(tmp_path, ".", "--json", "--config", ".settings").stdout)["counts"]
    theirs = database.execute(
        "SELECT split_part(parse_filename(filename), '_', 4)[9:], device_settings.user_agent AS a,"
        f" count(*) FROM read_parquet('{tmp_path}/*.parquet') WHERE a IS NOT NULL GROUP BY ALL"
    ).fetchall()
    assert len(theirs) > 20_000
    assert sorted(theirs) == sorted(
        (row["window_start"][11:16].replace(":", ""), row["user_agent"], row["count"])
        for row in ours
    )


def test_the_command_names_each_bad_file_and_counts_the_rest(tmp_path):
    good = content_of(["a,b", "=1+1", "a,b"])
    (tmp_path / name("261932").upper()).write_bytes(good)
    (tmp_path / name("261933")).write_bytes(good[:-9])
    (tmp_path / name("261934")).write_text("a,b\n")
    (tmp_path / name("321934")).write_bytes(good)
    pq.write_table(pa.table({"user_agent": ["a"]}), tmp_path / name("261935"))
    pq.write_table(pa.table({"device_settings": [{"user_agent": 1}]}), tmp_path / name("261936"))
    done = counts(tmp_path, ".", "absent", status=1)
    assert done.stdout.splitlines()[1:] == [
        '2022-05-26T19:00:00.000Z,"\'=1+1",clicks,1',
        '2022-05-26T19:00:00.000Z,"a,b",clicks,2',
    ]
    causes = [
        "name is not",
        "no such file",
        "no Parquet footer",
        "PAR1",
        "no column",
        "not one text",
    ]
    for line, cause in zip(done.stderr.splitlines(), causes, strict=True):
        assert cause in line


def test_damage_anywhere_in_a_file_spares_the_others(tmp_path):
    good, chance = content_of([f"agent {n % 7}" for n in range(100)]), random.Random(1)
    for number in range(500):
        damaged = bytearray(good)
        damaged[chance.randrange(len(good))] = chance.randrange(256)
        (tmp_path / name("261932", number=number)).write_bytes(damaged)
    (tmp_path / name("271932")).write_bytes(content_of(["last"]))
    assert counts(tmp_path, ".", status=1).stdout.endswith(",last,clicks,1\n")


@pytest.fixture
def uploads(world):
    folder = world.folder / "uploads"
    folder.mkdir()
    world.settings |= {"uploads.dir": str(folder), "uploads.interval_ms": 100}
    return folder


def output(world, count):
    topic = world.settings["counts.output_topic"]
    wait_until(lambda: len(world.kafka.read(topic)) >= count, f"{count} results")
    return sorted(
        (text_of(one.timestamp()[1]), one.partition(), one.key().decode(), one.value().decode())
        for one in world.kafka.read(topic)
    )


def test_the_daemons_count_the_real_files(world, uploads):
    for file in cases("parquet").glob("*.parquet"):
        shutil.copy(file, uploads)
    world.start(AGGREGATOR, CONSUMER, settings={"counts.partitions": None})
    closed, still_open = ([r for r in expected_rows() if r["closed"] == c] for c in ("yes", "no"))
    assert output(world, 2) == [
        (row["last_timestamp"], 7, AGENT, f"{row['kind']}-{row['count']}") for row in closed
    ]

    def open_sums():
        return [
            (window["start"], each["key"], each["sum"], each["latest"])
            for partition in world[AGGREGATOR].request("/windows/counts").json()["partitions"]
            for window in partition["open"]
            for each in window["sums"]
        ]

    expected = [
        (row["window_start"], f"{AGENT}-{row['kind']}", int(row["count"]), row["last_timestamp"])
        for row in still_open
    ]
    wait_until(lambda: open_sums() == expected)


def test_the_documented_run_gives_its_three_outputs(world, uploads):
    files = {
        "impressions": "26113212045:4 26193204695:7 26193204903:3 27123154212:4 27123154402:6",
        "clicks": "27113145108:5 27113145201:5 27120143730:7 27120143900:3 27123154754:7",
    }
    for kind, inputs in files.items():
        for time, rows in (each.split(":") for each in inputs.split()):
            content = content_of([AGENT] * int(rows) + ["another", None])
            (uploads / name(time, kind)).write_bytes(content)
    world.start(
        AGGREGATOR, CONSUMER, settings={"counts.partitions": 12, "counts.user_agent": AGENT}
    )
    assert output(world, 3) == [
        ("2022-05-26T11:32:12.045Z", 7, AGENT, "impressions-4"),
        ("2022-05-26T19:32:04.903Z", 7, AGENT, "impressions-10"),
        ("2022-05-27T11:31:45.201Z", 7, AGENT, "clicks-10"),
    ]
    sent = {
        (one.key(), one.partition())
        for one in world.kafka.read(world.settings["counts.input_topic"])
    }
    assert sent == {(b"some user agent-impressions", 7), (b"some user agent-clicks", 0)}


def test_a_file_counts_once_and_bad_ones_are_set_aside(world, uploads):
    processed, rejected = uploads / "processed", uploads / "rejected"
    first, slow, content = name("261901"), name("261902"), content_of(["en-US"] * 3)
    (uploads / first).write_bytes(content)
    (uploads / slow).write_bytes(content[:100])
    (uploads / name("261900")).write_text("not Parquet")
    (uploads / "clicks_a_b.parquet").write_bytes(content)
    (uploads / first.replace("2022", "2922")).write_bytes(content)
    (uploads / f"{first}.part").write_bytes(content)
    world.start(AGGREGATOR, CONSUMER)
    wait_until(lambda: (processed / first).exists())

    # As if the watcher had died between sending and moving.
    (processed / first).rename(uploads / first)
    wait_until(lambda: (processed / first).exists())
    (uploads / first).write_bytes(content)
    wait_until(lambda: world[CONSUMER].request("/uploads").json()["set_aside"] == 4)
    reasons = [note.read_text() for note in sorted(rejected.glob("*.reason.txt"))]
    for reason, cause in zip(reasons, ["name is not", "PAR1", "already", "ahead"], strict=True):
        assert cause in reason
    assert {file.name for file in uploads.glob("clicks*")} == {slow, f"{first}.part"}

    # The next hour's file waits for one that is on its way, which it would make late.
    (uploads / slow).write_bytes(content[:200])
    (uploads / name("262000")).write_bytes(content)
    (uploads / name("261959")).write_bytes(content)
    wait_until(lambda: (processed / name("261959")).exists())
    (uploads / slow).write_bytes(content)
    assert output(world, 1) == [("2022-05-26T19:59:00.000Z", 0, "en-US", "clicks-9")]
    assert world[AGGREGATOR].metric("crosstalk_window_records_total", outcome="repeat") == 1


def test_a_file_that_stays_cut_short_is_set_aside(world, uploads):
    (uploads / name("261900")).write_bytes(content_of(["a"])[:-1])
    world.start(CONSUMER, settings={"uploads.patience_ms": 1000})
    wait_until(lambda: (uploads / "rejected" / name("261900")).exists())
    assert "no Parquet footer" in world[CONSUMER].log()
