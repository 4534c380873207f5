"""Landing on a budget through all the daemons, with the spend as the exchange counts it."""

import json
import subprocess
import xml.etree.ElementTree
from decimal import Decimal

import pytest

from market.campaigns import Bid, Request
from market.notices import PROFILES
from market.records import bid_record
from support import AGGREGATOR, BUILD, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

STEERING = (STORE, CONTROLLER, CONSUMER, AGGREGATOR, MANAGER)


def values(world):
    return world.api("GetValues#", campaign="1")


def in_flight(world):
    return values(world).get("in_flight", 0)


def is_running(world):
    return world.api("ListCampaigns#")["campaigns"] == ["1"]


def start(world, **campaign):
    world.add_banner(world.add_campaign(id=1, **campaign), id=1, bid_ecpm=3)
    world.start(*STEERING)
    wait_until(lambda: is_running(world))


def produce_bids(world, count):
    bids = (Bid(Request(id=f"request-{index}"), "1", "1", 3.0) for index in range(count))
    world.kafka.produce(world.bids_topic, [bid_record("bidder-1", bid) for bid in bids])


@pytest.mark.parametrize("writes_bids", [True, False])
def test_late_notices_do_not_overspend(world, writes_bids):
    start(world, total_budget=3)
    bidder = world.start_bidder(writes_bids=writes_bids)
    exchange = world.start_exchange(100, profile=PROFILES["late"])
    wait_until(lambda: exchange.spent(1) > 0 and not is_running(world), timeout_s=60)
    # It paused with much of the budget unbilled, for which the notices are still to come.
    assert values(world)["in_flight"] > 0
    assert "in flight" in world.api("GetReason#", campaign="1")["reason"]
    wait_until(lambda: not bidder.offer(Request()))
    assert exchange.spent(1) < 3


def test_a_campaign_resumes_in_steps_and_stays_within_its_budget(world):
    start(world, total_budget=2)
    world.start_bidder()
    exchange = world.start_exchange(500)
    wait_until(lambda: exchange.spent(1) >= Decimal("1.8"), timeout_s=120)
    wait_until(lambda: not is_running(world))
    exchange.stop()
    assert exchange.spent(1) <= Decimal("2.02")
    wait_until(lambda: values(world)["total_value"] == exchange.spent(1))


def test_the_aggregator_catches_up_with_wins_that_never_pause(world):
    world.start(CONTROLLER, CONSUMER)
    world.start(AGGREGATOR, wait=False)

    def is_ready_after_another_win():
        world.produce_wins([win(1, 1, "2")])
        return world[AGGREGATOR].is_ready()

    wait_until(is_ready_after_another_win)


def test_bids_in_flight_outlive_restarts_and_are_counted_once(world):
    start(world, total_budget=1000)
    produce_bids(world, 1000)
    # Nothing is known yet, so each is taken to win at its price of 0.003.
    wait_until(lambda: 2 < in_flight(world) <= 3)

    world[AGGREGATOR].restart()
    world[CONTROLLER].restart()  # It has stored nothing, or the bids with their offset.
    wait_until(lambda: 2 < in_flight(world) <= 3)

    world[AGGREGATOR].stop()
    world[CONTROLLER].stop()
    assert len(world.database.execute("SELECT * FROM crosstalk_forecasts")) == 1
    world.start(CONTROLLER, AGGREGATOR)
    wait_until(lambda: world[CONTROLLER].metric("crosstalk_bids_age_seconds") < 10)
    wait_until(lambda: 2 < in_flight(world) <= 3)
    assert world[AGGREGATOR].metric("crosstalk_bids_tracked_total") == 0


def test_lost_notices_are_charged_and_alerted_until_released(world):
    start(world, total_budget=1000)
    world.start_bidder()
    exchange = world.start_exchange(300)
    wait_until(lambda: values(world)["total_value"] > 3)
    exchange.lost_share = 1
    wait_until(lambda: values(world)["missing"] > 0)
    wait_until(lambda: "may be getting lost" in world[CONTROLLER].log())
    assert world[CONTROLLER].metric("crosstalk_missing_spend") > 0

    exchange.stop()
    world[CONTROLLER].stop()
    world.start(CONTROLLER)
    wait_until(lambda: values(world).get("missing", 0) > 0)
    assert world.api("ReleaseMissing#", campaign="1")["released"] > 0
    assert values(world)["missing"] == 0


def test_even_pacing_spends_no_more_than_is_planned(world):
    start(world, budget_limit_daily=10, total_budget=1000)
    world.api("SetPacing#", campaign="1", pacing="even")
    world.start_bidder()
    exchange = world.start_exchange(300)
    wait_until(lambda: exchange.spent(1) > 0 and not is_running(world), timeout_s=60)
    assert "plan" in world.api("GetReason#", campaign="1")["reason"]
    assert exchange.spent(1) < values(world)["planned"] + 1


def test_the_platforms_daily_cap_stops_every_campaign(world):
    world.settings["budget.platform_daily_cap"] = "1"
    world.add_banner(world.add_campaign(id=2), id=2)
    world.add_banner(world.add_campaign(id=1), id=1)
    world.start(*STEERING)
    wait_until(lambda: world.api("ListCampaigns#")["campaigns"] == ["1", "2"])
    world.produce_wins([win(1, 1, 600), win(99, 1, 400)])
    wait_until(lambda: world.api("ListCampaigns#")["campaigns"] == [])
    assert "platform" in world.api("GetReason#", campaign="2")["reason"]


@pytest.mark.also_on_mysql
def test_a_region_spends_only_what_it_could_reserve(world):
    start(world, total_budget=10, regions="US,EU")
    slices = "SELECT up_to_nanos FROM crosstalk_slices WHERE region = 'US' AND span = 0"
    assert 0 < world.database.execute(slices)[0]["up_to_nanos"] <= 5e9

    def reserve_for_europe(amount):
        world.database.execute(
            "REPLACE INTO crosstalk_slices SELECT '1', '', 0, 'EU', 0, %s, 0, revision + 1000"
            " FROM crosstalk_slice_revision",
            amount * 10**9,
        )
        world.database.execute("UPDATE crosstalk_slice_revision SET revision = revision + 1000")

    reserve_for_europe(10)
    wait_until(lambda: "region" in world.api("GetReason#", campaign="1")["reason"])
    reserve_for_europe(4)
    wait_until(lambda: is_running(world))


def simulate(*arguments):
    command = [BUILD / "bin/crosstalkctl", "--json", "simulate", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, json.loads(done.stdout)


def test_simulate_compares_rules_and_draws_them(tmp_path):
    chart = tmp_path / "chart.svg"
    question = ["--budget", 4, "--cpm", 2, "--gone-in", "1m", "--notices", "In-App"]
    status, reply = simulate(*question, "--campaigns", 4, "--chart", chart)
    ours, poll, stop, _ = reply["rules"]
    assert status == 0
    assert ours["over_max"] < 0.01 < stop["over_mean"] < poll["over_mean"]
    assert simulate(*question, "--campaigns", 4)[1] == reply
    lines = xml.etree.ElementTree.parse(chart).findall("{*}polyline")
    assert len(lines) == 4

    status, reply = simulate("--gone-in", "soon")
    assert status == 2
    assert "--gone-in" in reply["message"]
