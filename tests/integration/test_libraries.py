"""Where a library or server fails without saying so, or in a way that is easily misread."""

import json

import zmq
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient

from logger_support import NO_KAFKA, lines_in, output_of, publishing, stored
from stack.base import HOST
from stack.daemon import LOGGER
from stack.kafka import Record
from support import AGGREGATOR, MANAGER, STORE, wait_until, win
from test_windows import PAST, results

# So that a freeze causes no rebalance, which would show the loss by itself.
LONG_SESSION = {"kafka.properties": {"session.timeout.ms": 120_000}}


def make_anew(world, daemon, topic, values, time_ms=0):
    """Between two of the daemon's fetches."""
    daemon.freeze()
    admin = AdminClient({"bootstrap.servers": world.kafka.brokers})
    admin.delete_topics([topic])[topic].result(60)
    wait_until(lambda: topic not in admin.list_topics(timeout=60).topics)
    world.kafka.create_topic(topic)
    producer = Producer({"bootstrap.servers": world.kafka.brokers})
    for value in values:
        producer.produce(topic, value, timestamp=time_ms)
    assert producer.flush(60) == 0
    daemon.thaw()


def test_the_logger_reads_a_topic_that_outgrew_the_old_one_from_its_start(world):
    topic = world.wins_topic
    values = [json.dumps({"adId": 1, "n": n}) for n in range(11)]
    world.produce_wins(values[:3])
    world.start(LOGGER, settings=NO_KAFKA | LONG_SESSION | {"logger.topics": [topic]})
    logger = world[LOGGER]
    wait_until(lambda: stored(logger) == 3)
    make_anew(world, logger, topic, values[3:])
    wait_until(lambda: stored(logger) == 8)
    assert lines_in(world.folder / "events") == sorted(f"{topic}\t{value}" for value in values)
    assert logger.metric("crosstalk_logger_partitions_made_anew_total") == 1


def test_windows_sum_a_topic_that_outgrew_the_old_one_from_its_start(world):
    topic, key = world.insertions_topic, "aggregator.predicted_topic"
    insertion = '{"adGroupId":101,"inFlightSpend":1}'
    world.start(AGGREGATOR, settings=LONG_SESSION | {"budget.prediction": False})
    world.kafka.write(topic, [Record(None, insertion, PAST)])
    results(world, key, 1)
    make_anew(world, world[AGGREGATOR], topic, [insertion] * 5, PAST + 60_000)
    assert [each.value() for each in results(world, key, 2)] == [b"1.0", b"5.0"]


def test_rows_that_end_in_an_error_are_not_taken_for_the_whole_table(world):
    for campaign in (1, 2):
        world.add_banner(world.add_campaign(id=campaign))
    world.start(STORE, MANAGER, wait=False)
    wait_until(lambda: "Read 2 campaigns" in world[MANAGER].log())
    # The subquery fails at the second row, as a query does that is killed or runs out of time.
    world.database.execute("CREATE TABLE kept AS SELECT * FROM campaigns")
    world.database.execute(
        """CREATE VIEW failing AS
           SELECT * FROM kept AS a WHERE id = (SELECT id FROM kept AS b WHERE b.id <= a.id)"""
    )
    world.database.execute("RENAME TABLE campaigns TO former, failing TO campaigns")
    assert world.api("Refresh#")["error"]
    assert world[MANAGER].metric("crosstalk_campaigns") == 2


def test_a_publisher_is_heard_again_after_a_frame_that_is_too_large(world):
    with publishing(world.spare_port()) as router:
        outputs = {"all": {"type": "file", "path": "all.log"}}
        settings = {"logger.publishers": [router.url], "logger.outputs": outputs}
        world.start(LOGGER, settings=NO_KAFKA | settings)
        router.await_subscriber()
        router.socket.send(bytes((64 << 20) + 1))
        router.await_subscriber()
        router.send("WIN", "after")
        wait_until(lambda: lines_in(world.folder / "events") == ["WIN\tafter"])


def test_the_publish_output_takes_no_huge_subscription(world):
    port = world.spare_port()
    outputs = {"live": {"type": "publish", "port": port}}
    world.start(LOGGER, settings=NO_KAFKA | {"logger.outputs": outputs})
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.linger = 0
        subscriber.subscribe("x" * 5000)
        with subscriber.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
            subscriber.connect(f"tcp://{HOST}:{port}")
            assert monitor.poll(60_000)
            subscriber.disable_monitor()


def test_documents_wait_while_a_data_stream_lacks_its_pipeline(world, search_server):
    name = world.wins_topic
    template = {"index_patterns": [name], "template": {"settings": {"default_pipeline": name}}}
    search_server.request("PUT", f"/_index_template/{name}", template | {"data_stream": {}})
    world.produce_wins([win(7, 1, "2")])
    output = {"type": "elasticsearch", "url": f"{HOST}:{search_server.port}", "index": name}
    settings = {"logger.topics": [name], "logger.outputs": {"search": output}}
    world.start(LOGGER, settings=NO_KAFKA | settings, wait=False)
    logger = world[LOGGER]
    wait_until(lambda: "does not exist" in logger.log())
    search_server.request("PUT", f"/_ingest/pipeline/{name}", {"processors": []})
    wait_until(lambda: stored(logger, "search") == 1)
    assert not output_of(logger, "search")["dropped"]
    search_server.request("POST", f"/{name}/_refresh")
    assert len(search_server.request("POST", f"/{name}/_search", {})["hits"]["hits"]) == 1
