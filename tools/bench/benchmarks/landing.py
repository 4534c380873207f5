"""A fast campaign with late notices, from a cold start, as the simulated exchange counts it."""

import time
from decimal import Decimal

from bench.harness import Bench, Result, check, say
from bench.loop_rig import LoopRig
from market.exchange import Exchange
from market.link import KafkaEvents
from market.notices import PROFILES
from stack.base import wait_until
from stack.campaigns import add_banner, add_campaign

# At a bid of 3, the market lets 96% win, at a mean CPM of 1.54: 2,000 impressions in 20 s.
BUDGET = Decimal("3.08")
REQUESTS_PER_S = 104
LENGTH_S = 240
IS_SLOW = True


def run(bench: Bench) -> list[Result]:
    rig = LoopRig(bench, 0)
    campaign = add_campaign(rig.database, total_budget=BUDGET)
    add_banner(rig.database, campaign, bid_ecpm=3)
    rig.stack.start()
    events = KafkaEvents(rig.kafka.brokers, {"bids": "bids", "wins": "wins"})
    bidders = [rig.start_bidder(f"bidder-{number}", events) for number in (1, 2)]
    wait_until(lambda: all(bidder.prices() for bidder in bidders), "the campaign", 60)

    exchange = Exchange(bidders, profile=PROFILES["late"], seed=time.time_ns())
    bench.cleanup.callback(exchange.stop)
    exchange.start(REQUESTS_PER_S)
    for elapsed in range(30, LENGTH_S + 1, 30):
        time.sleep(30)
        say(f"{100 * exchange.spent(campaign) / BUDGET:.2f}% spent after {elapsed} s")
    on_time = float(100 * exchange.spent(campaign) / BUDGET)
    time.sleep(60)
    exchange.stop()
    spent = exchange.spent(campaign)
    time.sleep(2)
    check("the ledger", rig.stack.api("GetValues#", campaign=campaign)["total_value"], spent)
    return [
        Result.against_limit(
            "landing-over", float(100 * spent / BUDGET), 101, "% spent in the end"
        ),
        Result("landing-speed", on_time, 98, "limit", "% spent after 4 minutes", goal=1),
    ]
