"""Bids, pixels and clicks from Kafka to the ledger."""

import json
import uuid

from stack.base import ROOT
from support import CONSUMER, CONTROLLER, cases, pixel, wait_until, win


def counts(world):
    columns = "SUM(spend_nanos), SUM(wins), SUM(pixels), SUM(clicks)"
    return tuple(
        world.database.execute(f"SELECT {columns} FROM crosstalk_spend_hourly")[0].values()
    )


def test_each_counts_once_across_crashes_and_none_is_spend(world):
    world.settings["kafka.properties"] = {"group.instance.id": "only"}
    world.start(CONTROLLER, CONSUMER)
    pixels = [pixel(1, 2) for _ in range(5)]
    world.kafka.produce(world.pixels_topic, [*pixels, pixels[0], "not JSON", "{}"])
    world.kafka.produce(world.clicks_topic, pixels[:2])
    world.produce_wins([win(1, 2, 3)])
    wait_until(lambda: counts(world) == (3_000_000, 1, 5, 2))
    assert world[CONSUMER].metric("crosstalk_pixels_total", outcome="repeat") == 1

    world[CONSUMER].kill()
    world.kafka.produce(world.pixels_topic, [pixels[1], pixel(1, 2)])
    world[CONTROLLER].restart()
    world[CONSUMER].start()
    wait_until(lambda: counts(world) == (3_000_000, 1, 6, 2))
    assert world.kafka.read(world.dead_letter_topic) == []


def test_what_a_stock_bidder_wrote(world):
    written = {}
    for name, topic in (("pixels", world.pixels_topic), ("clicks", world.clicks_topic)):
        lines = cases(f"wire/kafka-{name}.jsonl").read_text().splitlines()
        written[topic] = [json.loads(line)["value"] for line in lines]
    world.start(CONTROLLER, CONSUMER)
    for topic, records in written.items():
        world.kafka.produce(topic, records)
    requests = {json.loads(record)["bid_id"] for record in written[world.pixels_topic]}
    wait_until(lambda: counts(world) == (0, 0, len(requests), 1))


def test_a_stock_bidders_bids_count_once_in_a_ledger_of_the_first_format(world):
    schema = (ROOT / "queries/ledger-schema.sql").read_text()
    world.database.execute(schema.partition("-- name: version_2")[0])
    lines = cases("wire/kafka-bids.jsonl").read_text().splitlines()
    bids = [json.loads(line)["value"] for line in lines]
    world.settings["kafka.properties"] = {"group.instance.id": "only"}
    total = "SELECT SUM(bids) AS bids, SUM(spend_nanos) AS spend FROM crosstalk_spend_total"
    for rounds in (1, 2):
        world.start(CONTROLLER, CONSUMER)
        world.kafka.produce(world.bids_topic, bids)
        expected = [{"bids": rounds * len(bids), "spend": 0}]
        wait_until(lambda due=expected: list(world.database.execute(total)) == due)
        world[CONSUMER].kill()
        world[CONTROLLER].kill()


def test_a_topic_that_is_not_read_pauses_nothing(world):
    campaign = world.add_campaign(total_budget=1)
    world.add_banner(campaign)
    world.start()
    world.kafka.produce(world.pixels_topic, [pixel(campaign, 1)])
    wait_until(lambda: counts(world)[2] == 1)
    world[CONSUMER].stop()
    world.start(CONSUMER, settings={"consumer.wins_only": True})
    commits = world[CONTROLLER].metric("crosstalk_batches_total")
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_batches_total") > commits + 6)
    assert world[CONTROLLER].metric("crosstalk_feed_age_seconds") < 2
    assert world.api("GetReason#", campaign=campaign)["reason"] == "Runnable"


def test_regions_that_share_a_topic_count_it_once_and_keep_their_claims(world):
    name = f"eu-{uuid.uuid4().hex}"
    ports = ("controller.link_port", "controller.http_port", "consumer.http_port")
    europe = {port: world.spare_port() for port in ports}
    europe |= {"region": "EU", "consumer.wins_topic": name, "consumer.group": name}
    world.start(CONTROLLER, CONSUMER)
    for program in (CONTROLLER, CONSUMER):
        world.define(program, europe, f"{program}-eu").start()
    consumers = [world[CONSUMER], world[f"{CONSUMER}-eu"]]
    for batch in (1, 2, 3):
        world.kafka.produce(world.pixels_topic, [pixel(1, 2) for _ in range(10)])
        world.produce_wins([win(1, 2, 1)])
        wait_until(lambda n=batch: counts(world) == (n * 1_000_000, n, n * 10, 0))
    wait_until(lambda: sum(each.metric("crosstalk_pixels_total") for each in consumers) > 30)
    for controller in (world[CONTROLLER], world[f"{CONTROLLER}-eu"]):
        assert controller.request("/flush").status == 200
        assert controller.log().count("claimed region") == 1
    assert counts(world) == (3_000_000, 3, 30, 0)
