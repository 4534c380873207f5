"""The whole stack at a given size, with a fleet, keys and traffic that cost little to make."""

import itertools
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import psutil
from confluent_kafka import Producer

from bench.harness import Bench, check
from bench.loop_rig import LoopRig
from market.campaigns import Bid, Request
from market.records import bid_record, win_record
from market.wire import now_ms
from stack.base import HOST, StackError
from stack.daemon import STORE
from stack.deployment import REGION
from stack.process import Process

CREATIVES = 2  # Of each campaign.
WIN_CPM = Decimal(2)
KEY_LIFE_S = 1200
KEY_DEADLINES = 40  # The first keys end at so many different times.
PATIENCE_S = 3600


@dataclass(frozen=True)
class Size:
    campaigns: int
    bidders: int
    keys: int
    wins_per_s: int

    @classmethod
    def usual_times(cls, factor: float) -> "Size":
        return cls(*(round(factor * usual) for usual in (10_000, 20, 500_000, 50)))

    @property
    def running(self) -> int:
        """The campaigns that the whole fleet holds."""
        return round(self.campaigns * float(os.environ.get("SCALE_RUNNING_PERCENT", "2")) / 100)


def megabytes(process: Process) -> float:
    return float(psutil.Process(process.pid).memory_info().rss / 1e6)


def ticks(seconds: float, period_s: float) -> Iterator[int]:
    """Counts from 0 at a steady pace, and catches up after a delay."""
    start = time.monotonic()
    for tick in range(round(seconds / period_s)):
        yield tick
        time.sleep(max(0, start + (tick + 1) * period_s - time.monotonic()))


class ScaleRig(LoopRig):
    def __init__(self, bench: Bench, size: Size) -> None:
        self._programs = bench.build("fleet-load", "store-load")
        super().__init__(bench, size.campaigns)
        self.size = size
        self.database.execute(
            "UPDATE campaigns SET total_budget = 1000, budget_limit_daily = 100, regions = %s",
            os.environ.get("SCALE_REGIONS", REGION),
        )
        self.urls = [f"tcp://{HOST}:{self.stack.ports[name]}" for name in ("PUBPORT", "SUBPORT")]
        self._producer = Producer(
            {
                "bootstrap.servers": self.kafka.brokers,
                "compression.type": "lz4",
                "enable.idempotence": True,
                "log_level": 3,
            }
        )
        self._keys_written = 0
        self._auctions = itertools.count()
        self.won = Decimal(0)

    def wait(self, condition: Callable[[], object], what: str) -> None:
        """Polls less and less often, so that asking is no part of the load."""
        start = time.monotonic()
        while not condition():
            for daemon in self.stack.daemons.values():
                if not daemon.running:
                    raise daemon.failure("has ended")
            if (waited := time.monotonic() - start) > PATIENCE_S:
                raise StackError(f"waited an hour in vain for {what}")
            time.sleep(min(0.005 + waited / 20, 1))

    def write_keys(self, count: int, life_s: float = KEY_LIFE_S) -> None:
        numbers = (self._keys_written, count, now_ms() + round(1000 * life_s))
        subprocess.run([self._programs / "store-load", *map(str, numbers), *self.urls], check=True)
        self._keys_written += count

    def fill_store(self, first_end_s: float = 0) -> None:
        """With keys that end at an even rate, from `first_end_s` after now."""
        start = time.monotonic()
        for step in range(KEY_DEADLINES):
            end_s = first_end_s + KEY_LIFE_S * (step + 0.5) / KEY_DEADLINES
            self.write_keys(self.size.keys // KEY_DEADLINES, start + end_s - time.monotonic())

    def key_count(self) -> int:
        return round(self.stack[STORE].metric("crosstalk_store_keys"))

    def run_only(self, count: int) -> None:
        """Campaigns 1 to `count`. The others are still read, compiled and judged."""
        self.database.execute(
            "UPDATE campaigns SET status = IF(id <= %s, 'runnable', 'offline')", count
        )

    def connect_fleet(self) -> None:
        self._fleet = self._bench.cleanup.enter_context(
            subprocess.Popen(
                [self._programs / "fleet-load", *self.urls],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )

    def fleet(self, *words: object) -> Any:
        """Asks fleet-load, whose main.cpp lists the questions."""
        assert self._fleet.stdin
        assert self._fleet.stdout
        print(*words, file=self._fleet.stdin, flush=True)
        if not (answer := self._fleet.stdout.readline()):
            raise StackError("fleet-load has ended")
        return json.loads(answer)

    def wait_for_fleet(self, bidders: int, campaigns: int) -> None:
        due = bidders * campaigns * CREATIVES
        self.wait(lambda: self.fleet("count")["priced"] == due, "the bidders' prices")

    def rename(self, campaign: int, name: str) -> None:
        self.database.execute("UPDATE campaigns SET name = %s WHERE id = %s", name, campaign)

    def win(self, campaign: int, creative: int, cpm: Decimal = WIN_CPM) -> None:
        """Two bids, of which the second wins."""
        for _ in range(2):
            bid = Bid(Request(id=f"{next(self._auctions):032x}"), str(campaign), str(creative), 2)
            self._producer.produce("bids", bid_record("bidder", bid), b"key")
        self._producer.produce("wins", win_record("bidder", bid, str(cpm), "2", "banner"), b"key")
        self._producer.poll(0)
        self.won += cpm / 1000

    def wins_over(self, campaigns: int) -> Iterator[None]:
        """Each step is a win, for each creative of the first so many campaigns in turn."""
        for index in itertools.count():
            campaign = 1 + index % campaigns
            self.win(campaign, campaign + self.size.campaigns * (index // campaigns % CREATIVES))
            yield

    def check_ledger(self) -> None:
        check("records that Kafka has not taken", self._producer.flush(60), 0)
        self.wait(lambda: self.stack.api("GetValues#").get("total_value", 0) >= self.won, "wins")
        check("the ledger", self.stack.api("GetValues#")["total_value"], self.won)
