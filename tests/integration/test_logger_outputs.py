"""The logger's ZeroMQ input, its replay, and each kind of output against the real thing."""

import gzip
import json
import os
import re
import socket
import subprocess
from decimal import Decimal

import psutil
import pytest
import zmq

from logger_support import (
    NO_KAFKA,
    files_in,
    lines_in,
    lines_of,
    output_of,
    publishing,
    run_logger,
    stored,
)
from stack import seaweedfs
from stack.base import HOST, ROOT
from stack.daemon import LOGGER
from stack.ports import PortBlock
from support import BUILD, IS_SANITIZED, wait_until, win

PATHS = int(os.environ.get("CROSSTALK_LOGGER_PATHS", 5000))


def start_with(world, publisher, outputs, **settings):
    given = {**NO_KAFKA, "logger.publishers": [publisher.url], "logger.outputs": outputs}
    world.start(LOGGER, settings=given | settings)
    publisher.await_subscriber()
    return world[LOGGER]


def test_rtbkit_s_layout_is_replayed_from_each_kind_of_file(tmp_path):
    won = "\t".join(["MATCHEDWIN", *(f"f{number}" for number in range(1, 23))])
    clicked = "\t".join(["MATCHEDCLICK", *(f"f{number}" for number in range(1, 13))])
    (tmp_path / "a.gz").write_bytes(gzip.compress(f"{won}\n".encode()) * 2)
    subprocess.run(["zstd", "-qo", tmp_path / "b.zst"], input=f"{clicked}\n".encode(), check=True)
    (tmp_path / "c.log").write_bytes(b"\xef\xbb\xbfPAERROR\tt\\x0a\r\n\r\nAUCTION\tunwanted")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"PAERROR\tkept\n") + gzip.compress(b"x")[:12])

    def replay(*files):
        command = [BUILD / "bin" / LOGGER, ROOT / "config/logger-rtbkit.json", "--replay", *files]
        command += ["--log-dir", "out", "--rotation-interval", "1d"]
        return subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)

    assert replay("a.gz", "b.zst", "c.log").returncode == 0
    refused = replay("cut.gz")
    assert (refused.returncode, "cut.gz is cut short after line 1" in refused.stderr) == (1, True)
    files = files_in(tmp_path / "out").items()
    assert {re.sub(r"\d{4}-\d\d-\d\d", "DAY", name): lines_of(path) for name, path in files} == {
        "DAY/f17/f5/MATCHEDWIN-00:00:00.log.gz": [won, won],
        "DAY/f9/f10/MATCHEDCLICK-00:00:00.log.gz": [clicked],
        "DAY/errors-DAY-00:00:00.log": ["PAERROR\tt\\x0a", "PAERROR\tkept"],
    }


def test_mistakes_in_the_settings_are_all_named(tmp_path):
    outputs = {
        "a": {"type": "file", "path": "../x", "alow": "WIN", "sample_rate": 5},
        "b": {"type": "multi", "paths": {"WIN": "$1"}, "deny": "(", "rotation_interval": "0s"},
        "c": {"type": "publish", "listen": "0.0.0.0", "port": 1},
        "d": {"type": "carbon"},
    }
    result = run_logger(tmp_path, {"logger.outputs": outputs}, "--check")
    assert result.returncode == 1
    assert sorted(re.findall(r"logger\.outputs\.(\S+)", result.stderr)) == [
        *("a.alow", "a.path", "a.sample_rate", "b.deny", "b.paths", "b.rotation_interval"),
        *("c.listen", "d.type"),
    ]
    names = ["GHOST", "S3_URL", "S3_BUCKET", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
    command = [BUILD / "bin" / LOGGER, ROOT / "config/logger-outputs.json", "--check"]
    subprocess.run(command, env=dict.fromkeys(names, "localhost"), check=True)


def test_publishers_come_and_go_and_a_clean_stop_loses_nothing(world):
    ports = world.spare_port(), world.spare_port()
    publishers = [f"localhost:{ports[0]}", f"{HOST}:{ports[0]}", f"tcp://{HOST}:{ports[1]}&wins"]
    outputs = {"all": {"type": "file", "path": "all.log.zst"}, "screen": {"type": "console"}}
    outputs["screen"]["allow"] = "wins"
    world.start(
        LOGGER, settings={**NO_KAFKA, "logger.publishers": publishers, "logger.outputs": outputs}
    )
    folder = world.folder / "events"
    with publishing(ports[0]) as router, publishing(ports[1]) as bidder:
        router.await_subscriber()
        bidder.await_subscriber()
        router.send("WIN", "a\tb", "c\nWIN")
        router.send("WIN", "joined\talready")
        bidder.send("wins", '{,"serialClass":"com.jacamars.dsp.rtb.jmq.Ping"}')
        bidder.send("winston", "{}")
        bidder.send("wins", "{\t}")
        expected = ["WIN\ta\\x09b\tc\\x0aWIN", "WIN\tjoined\talready", "wins\t{\\x09}"]
        wait_until(lambda: lines_in(folder) == expected)  # While the file is open.
    with publishing(ports[0]) as router:
        router.await_subscriber()
        for number in range(20_000):
            router.send("BID", str(number), "x")
        assert world[LOGGER].stop() == 0
    assert lines_in(folder) == sorted([*expected, *(f"BID\t{n}\tx" for n in range(20_000))])
    assert "\nwins\t{\\x09}\n" in world[LOGGER].log()


def test_many_paths_take_few_descriptors_and_little_memory(world):
    with publishing(world.spare_port()) as router:
        outputs = {"each": {"type": "file", "path": "$(1)/$(2).gz", "rotation_interval": "none"}}
        logger = start_with(world, router, outputs)
        process = psutil.Process(logger.pid)
        process.rlimit(psutil.RLIMIT_NOFILE, (64, 64))
        for number in [*range(PATHS)] * 2:
            router.send("T", str(number % 100), str(number))
        wait_until(lambda: output_of(logger, "each")["records"] == 2 * PATHS, timeout_s=300)
        if not IS_SANITIZED:
            assert process.memory_info().rss < 60e6
        assert logger.stop() == 0
    files = files_in(world.folder / "events")
    assert len(files) == PATHS
    assert {len(lines_of(path)) for path in files.values()} == {2}


def test_retention_removes_only_the_output_s_closed_files(world):
    (folder := world.folder / "events").mkdir()
    (folder / "mine.log").write_text("mine\n")
    output = {"type": "file", "path": "%F/%T.log", "rotation_interval": "1s", "retention": "1s"}
    with publishing(world.spare_port()) as router:
        start_with(world, router, {"brief": output})
        router.send("T", "x")
        wait_until(lambda: len(files_in(folder)) == 2)
        wait_until(lambda: sorted(path.name for path in folder.iterdir()) == [".state", "mine.log"])


def test_publish_and_kafka_go_on_beside_an_output_that_hangs(world):
    port = world.spare_port()
    with (
        socket.create_server((HOST, 0)) as silent,
        zmq.Context() as context,
        context.socket(zmq.SUB) as subscriber,
    ):
        outputs = {
            "hung": {"type": "elasticsearch", "url": f"{HOST}:{silent.getsockname()[1]}"},
            "live": {"type": "publish", "port": port},
            "copy": {"type": "kafka", "topic": "$(0)-copy"},
            "loop": {"type": "kafka", "topic": "$(0)"},
        }
        settings = {**NO_KAFKA, "logger.topics": [world.wins_topic], "logger.outputs": outputs}
        world.kafka.create_topic(world.wins_topic)
        world.start(LOGGER, settings=settings)
        logger = world[LOGGER]
        subscriber.subscribe("")
        with subscriber.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED) as monitor:
            subscriber.connect(f"tcp://{HOST}:{port}")
            assert monitor.poll(30_000)
        values = []

        def is_heard():
            values.append(f"line {len(values)}\nand more")
            world.produce_wins(values[-1:])
            return subscriber.poll(500)

        wait_until(is_heard)
        channel, fields = subscriber.recv_multipart()
        assert channel.decode() == world.wins_topic
        assert fields.decode() in [value.replace("\n", "\\x0a") for value in values]
        wait_until(lambda: stored(logger, "copy") == stored(logger, "loop") == len(values))
        assert stored(logger, "hung") == 0
        assert output_of(logger, "loop")["dropped"] == {"circular": len(values)}
        assert logger.stop() == 0
        assert "still under way" not in logger.log()

    logger.start()
    world.produce_wins(["last"])
    wait_until(lambda: stored(logger, "copy") == len(values) + 1)
    copies = world.kafka.read(f"{world.wins_topic}-copy")
    assert [each.value().decode() for each in copies] == [*values, "last"]
    assert {each.key() for each in copies} == {b"key"}


def test_elasticsearch_gets_what_the_campaign_manager_asks_for(world, search_server):
    day = {"timestamp": 1653564732045}
    prices = ["2", "0.25", "${AUCTION_PRICE}"]
    records = [win(7, 1, price, **day) for price in prices] + [win(7, 1, 9, domain={"a": 1}, **day)]
    world.produce_wins(records)
    world.settings |= {
        **NO_KAFKA,
        "logger.topics": [world.wins_topic],
        "elk.host": f"{HOST}:{search_server.port}",
        "logger.outputs.search.type": "elasticsearch",
    }
    index = f"{world.wins_topic}-2022.05.26"
    search_server.request("PUT", f"/{index}", {"settings": {"blocks.write": True}})
    world.start(LOGGER, wait=False)
    logger = world[LOGGER]
    wait_until(lambda: "cluster_block_exception" in logger.log())
    search_server.request("PUT", f"/{index}/_settings", {"blocks.write": False})
    wait_until(lambda: stored(logger, "search") == 4)
    logger.stop()
    world.start(LOGGER, settings={"logger.group": f"{world.wins_topic}-again"})
    wait_until(lambda: stored(logger, "search") == 4)

    search_server.request("POST", f"/{index}/_refresh")
    spend = {"terms": {"field": "adId.keyword"}, "aggs": {"cpm": {"sum": {"field": "price"}}}}
    query = {"query": {"range": {"@timestamp": {"gte": day["timestamp"]}}}, "aggs": {"by": spend}}
    found = search_server.request("POST", f"/{index}/_search", query)
    (bucket,) = found["aggregations"]["by"]["buckets"]
    assert (bucket["key"], bucket["doc_count"]) == ("7", 3)
    assert Decimal(bucket["cpm"]["value"]) == Decimal("2.25")
    documents = [hit["_source"] for hit in found["hits"]["hits"]]
    (refused,) = (each["refused_document"] for each in documents if "refused_document" in each)
    assert (len(documents), json.loads(refused)["domain"]) == (4, {"a": 1})


@pytest.fixture
def bucket_server(tmp_path):
    if not seaweedfs.PROGRAM.exists():
        pytest.skip("SeaweedFS is absent: tools/setup --seaweedfs needs micromamba on the PATH")
    server = seaweedfs.SeaweedFs(tmp_path, block := PortBlock())
    server.start()
    yield server
    server.kill()
    block.release()


def test_closed_files_move_to_a_bucket_and_replace_nothing(bucket_server, world):
    bucket_server.request("PUT", "logs")
    bucket_server.request("PUT", "logs/us east/id=a%2Fb/WIN.gz", theirs := gzip.compress(b"T\n"))
    output = {
        "type": "s3",
        "url": bucket_server.url,
        "bucket": "logs",
        "prefix": "us east/",
        "path": "id=$(1)/$(0).gz",
        "rotation_interval": "1s",
        "access_key": bucket_server.access_key,
        "secret_key": "wrong-secret",
    }
    large = os.urandom(1_500_000).hex()
    with publishing(world.spare_port()) as router:
        logger = start_with(world, router, {"archive": output})
        router.send("WIN", "a/b", large)
        wait_until(lambda: "answered 403" in logger.request("/ready").text)
        logger.kill()
        output["secret_key"] = bucket_server.secret_key
        start_with(world, router, {"archive": output})
        wait_until(lambda: logger.metric("crosstalk_logger_uploads_total") == 1, timeout_s=60)
        router.send("WIN", "c:d", "at the stop")
        assert logger.stop() == 0

    objects = bucket_server.objects("logs")
    assert objects.pop("us east/id=a%2Fb/WIN.gz") == theirs
    assert {re.sub(r"\d{9,}", "N", key): gzip.decompress(objects[key]) for key in objects} == {
        "us east/id=a%2Fb/WIN.N.gz": f"WIN\ta/b\t{large}\n".encode(),
        "us east/id=c:d/WIN.gz": b"WIN\tc:d\tat the stop\n",
    }
    assert not files_in(world.folder / "events/.spool/archive")
    assert "wrong-secret" not in logger.log()
