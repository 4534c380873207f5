"""What budget-controller permits, as the manager's API shows it."""

import time
from decimal import Decimal

import pytest

from support import CONSUMER, CONTROLLER, wait_until, win

HOUR_MS = 3_600_000


@pytest.fixture
def campaign(world):
    """Campaign 1, running, with a budget of 1 and banner 1 at a CPM of 2."""
    world.add_banner(world.add_campaign(id=1, total_budget=1), id=1)
    world.start()
    wait_until(lambda: is_running(world))


def is_running(world):
    return world.api("ListCampaigns#")["campaigns"] == ["1"]


def reason(world):
    return world.api("GetReason#", campaign="1")["reason"]


def values(world):
    reply = world.api("GetValues#", campaign="1")
    return [reply.get(f"{period}_value") for period in ("total", "daily", "hourly")]


def test_periods_and_a_deleted_creatives_price_outlive_a_restart(world, campaign):
    wait_until(lambda: time.time() % 3600 < 3570, "an hour that outlasts the test", 60)
    now = time.time_ns() // 1_000_000
    earlier_today = now % (24 * HOUR_MS) >= HOUR_MS
    stamps = {100: now - 24 * HOUR_MS, 10: now - HOUR_MS, 1: now, 3: now + 9000 * HOUR_MS}
    world.produce_wins([win(1, 1, price, timestamp=stamp) for price, stamp in stamps.items()])
    expected = [Decimal("0.114"), Decimal("0.014" if earlier_today else "0.004"), Decimal("0.004")]
    wait_until(lambda: values(world) == expected)

    world.database.execute("DELETE FROM banners")
    world.api("Update#", campaign="1")
    world[CONSUMER].stop()
    world[CONTROLLER].stop()
    world.produce_wins([win(1, 1, "${AUCTION_PRICE}", cost="", adtype="unknown")])
    world.start(CONTROLLER, CONSUMER)
    first_answer = wait_until(lambda: (found := values(world))[0] and found)
    assert first_answer == [amount + Decimal("0.002") for amount in expected]


def test_the_day_begins_at_midnight_in_the_budgets_zone(world):
    wait_until(lambda: time.time() % 3600 < 3570, "an hour that outlasts the test", 60)
    now = time.time_ns() // 1_000_000
    # There it is past 2 or 3 in the morning, and the zone is never UTC.
    hour_there = 3 if now // HOUR_MS % 24 == 2 else 2
    world.settings["budget.time_zone"] = f"{(hour_there - now // HOUR_MS + 12) % 24 - 12:+}"
    midnight = now - now % HOUR_MS - hour_there * HOUR_MS
    world.add_banner(world.add_campaign(id=1), id=1)
    world.start()
    stamps = {100: midnight - 1, 10: midnight, 1: now}
    world.produce_wins([win(1, 1, price, timestamp=stamp) for price, stamp in stamps.items()])
    expected = [Decimal("0.111"), Decimal("0.011"), Decimal("0.001")]
    wait_until(lambda: values(world) == expected)
    world[CONTROLLER].stop()
    world.start(CONTROLLER)
    assert wait_until(lambda: (found := values(world))[0] and found) == expected


def test_another_regions_spend_counts_against_the_limit(world, campaign):
    topic = f"{world.wins_topic}-eu"
    europe = {
        "region": "EU",
        "controller.link_port": world.spare_port(),
        "controller.http_port": world.spare_port(),
        "consumer.http_port": world.spare_port(),
        "consumer.wins_topic": topic,
        "consumer.group": topic,
    }
    for program in (CONTROLLER, CONSUMER):
        world.define(program, europe, f"{program}-eu").start()
    world.produce_wins([win(1, 1, 400)])
    world.kafka.produce(topic, [win(1, 1, 300)])
    wait_until(lambda: values(world)[0] == Decimal("0.7"))
    assert is_running(world)
    world.kafka.produce(topic, [win(1, 1, 300)])
    wait_until(lambda: not is_running(world))
    assert values(world)[0] == 1


@pytest.mark.parametrize("silent", ["the consumer", "Kafka"])
def test_a_silent_feed_is_not_taken_for_a_quiet_one(world, campaign, silent):
    process = world.kafka if silent == "Kafka" else world[CONSUMER]
    running = reason(world)
    process.freeze()
    wait_until(lambda: "unknown" in reason(world))
    process.thaw()
    wait_until(lambda: reason(world) == running)
