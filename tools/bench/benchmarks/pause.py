"""From handing Kafka the win that ends a budget, to a bidder's receiving the pause."""

import json
import statistics
import time

from confluent_kafka import Producer

from bench.harness import Bench, Result, check, say
from bench.loop_rig import LoopRig
from market.wire import Verb, now_ms
from stack.base import wait_until

PERIOD_S = 0.02


def run(bench: Bench) -> list[Result]:
    count = bench.sized(quick=500, full=2000)
    rig = LoopRig(bench, count)
    rig.stack.start()
    bidder = rig.start_bidder()
    wait_until(lambda: len(bidder.commands(Verb.SET_PRICE)) >= 2 * count, timeout_s=600)

    producer = Producer({"bootstrap.servers": rig.kafka.brokers, "linger.ms": 0, "acks": "all"})

    def win(campaign: str, request: int, cpm: str) -> None:
        ids = {"hash": str(request), "adId": campaign, "cridId": campaign, "pubId": "nexage"}
        producer.produce("wins", json.dumps({**ids, "price": cpm, "timestamp": now_ms()}), "key")
        producer.flush()

    for request in range(2000):  # Warms the broker's JVM.
        win("warm-up", request, "1")
    sent_at = {}
    for campaign in map(str, range(1, count + 1)):
        sent_at[campaign] = time.monotonic()
        win(campaign, 0, "1000")
        time.sleep(PERIOD_S)
    wait_until(lambda: not any(price for each in bidder.prices().values() for _, price in each))

    # The later of each campaign's two pauses.
    pauses = (each for each in bidder.commands(Verb.SET_PRICE) if each.price == 0)
    paused_at = {each.name: each.received_at for each in pauses}
    check("campaigns paused", paused_at.keys(), sent_at.keys())
    delays = [1000 * (paused_at[campaign] - sent) for campaign, sent in sent_at.items()]
    check("pauses before their wins", [each for each in delays if each < 0], [])
    say(f"median {statistics.median(delays):.1f} ms, worst {max(delays):.1f} ms")
    slow = statistics.quantiles(delays, n=100)[98]
    return [Result.against_limit("pause", slow, 25, "ms at the 99th percentile")]
