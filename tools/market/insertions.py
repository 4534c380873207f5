"""Asks the gate to insert ads for all ad groups, and publishes impressions for some of them."""

import argparse
import contextlib
import heapq
import json
import os
import random
import signal
import sys
import time
import urllib.request
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from confluent_kafka import Producer

DOMAINS = ("eggs.com", "beer.gr", "news.example.com", "games.example.com", "shop.example.com")
DELAY_MEAN_S = 1


class Load:
    def __init__(self, env: Mapping[str, str], shown: float, seed: int) -> None:
        self._url = env.get("API_URL", "http://127.0.0.1:8100")
        password = env.get("PASSWORD")
        self._headers = {"Authorization": f"Bearer {password}"} if password else {}
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        brokers = env.get("BROKERLIST", "localhost:9092").strip("[]")
        self._producer = Producer({"bootstrap.servers": brokers, "partitioner": "murmur2_random"})
        self._shown = shown
        self._chance = random.Random(seed)
        self._coming: list[tuple[float, int, str]] = []
        self.counts: Counter[str] = Counter()

    def ask(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(self._url + path, data, self._headers)
        with self._opener.open(request, timeout=15) as reply:
            return json.load(reply)

    def insert(self, groups: list[int]) -> None:
        group, domain = self._chance.choice(groups), self._chance.choice(DOMAINS)
        try:
            admitted = self.ask("/inventory/", {"adGroupId": group, "domain": domain})
        except OSError:
            self.counts["failed"] += 1
            return
        self.counts["admitted" if admitted else "refused"] += 1
        if admitted and self._chance.random() < self._shown:
            due = time.monotonic() + self._chance.expovariate(1 / DELAY_MEAN_S)
            heapq.heappush(self._coming, (due, group, domain))

    def show(self, until: float) -> None:
        while self._coming and self._coming[0][0] <= until:
            _, group, domain = heapq.heappop(self._coming)
            record = {"adGroupId": group, "adId": 7, "domain": domain, "clicked": False}
            self._producer.produce("impressions", json.dumps(record), str(group))
            self.counts["shown"] += 1
        self._producer.poll(0)

    def finish(self) -> None:
        self.show(float("inf"))
        self._producer.flush(5)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m market.insertions", description=__doc__)
    parser.add_argument(
        "env", type=Path, nargs="?", help="a stack's DIR/env, or else API_URL, BROKERLIST, PASSWORD"
    )
    parser.add_argument("--rate", type=float, default=25, help="requests per second, at most")
    parser.add_argument("--shown", type=float, default=0.5, help="the share of ads that is shown")
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not (options.rate > 0 and 0 <= options.shown <= 1):
        parser.error("--rate must be above 0, and --shown from 0 to 1")
    try:
        lines = options.env.read_text().splitlines() if options.env else []
        env = {**os.environ, **dict(line.split("=", 1) for line in lines)}
        load = Load(env, options.shown, options.seed)
        groups = [account["adGroupId"] for account in load.ask("/budget")]
    except OSError as error:
        sys.exit(f"The ad groups cannot be read: {error}")
    if not groups:
        sys.exit("There is no ad group. Create one with PUT /budget/{adGroupId}")

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    due = time.monotonic()
    end = due + options.seconds
    with contextlib.suppress(KeyboardInterrupt):
        while (now := time.monotonic()) < end:
            load.show(now)
            load.insert(groups)
            due = max(due + 1 / options.rate, now)
            time.sleep(max(0, due - time.monotonic()))
    load.finish()
    print(json.dumps(load.counts))


if __name__ == "__main__":
    main()
