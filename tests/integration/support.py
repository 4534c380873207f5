"""The `world` fixture: real daemons, started by name, around real servers.

def test_a_win_outlives_a_crash(world):
    campaign = world.add_campaign(total_budget=5)
    banner = world.add_banner(campaign)
    world.start()  # Or only some: world.start(CONTROLLER, CONSUMER, settings={"a.b": 1})
    world.produce_wins([win(campaign, banner, price="2.5")])
    world[CONTROLLER].restart()  # Also kill(), stop(), freeze(), thaw(), metric(), log().
    wait_until(lambda: world.api("GetValues#", campaign=campaign)["total_value"] > 0)

    def test_a_campaign_is_bid_on(world):
        ...
        bidder = world.start_bidder()  # See market/bidder.py for what it shows.
        wait_until(lambda: bidder.prices() == {str(campaign): [(str(banner), 2.0)]})
        exchange = world.start_exchange()
        wait_until(lambda: exchange.spent(campaign) > 0)
"""

import json
import os
import re
import signal
import subprocess
import time
import uuid
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import pytest

import openapi
from market.bidder import Bidder
from market.exchange import Exchange
from market.link import KafkaEvents, StoreLink
from market.timing import QUICK
from stack import campaigns
from stack.base import HOST, ROOT, wait_until
from stack.daemon import AGGREGATOR, CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, write_config
from stack.deployment import Deployment, base_settings, choose_ports
from stack.ports import PortBlock

__all__ = [
    "CONSUMER",
    "CONTROLLER",
    "INVENTORY",
    "MANAGER",
    "STORE",
    "World",
    "cases",
    "wait_until",
    "win",
]

BUILD = Path(os.environ.get("CROSSTALK_BUILD", ROOT / "build")).resolve()
IS_SANITIZED = BUILD.name.endswith(("debug", "threads"))  # It takes several times the memory.
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")
CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGFPE, -signal.SIGILL}


def cases(name):
    """A file or folder of the cases kept beside the checkout. Skips the test if it is absent."""
    path = ROOT.parent / "shared/cases" / name
    if not path.exists():
        pytest.skip(f"{path} is absent")
    return path


def win(campaign, creative, price, **members):
    """A win record as a bidder writes it, for a new request. The price is a CPM."""
    record = {
        "hash": uuid.uuid4().hex,
        "cost": str(price),
        "adId": str(campaign),
        "pubId": "nexage",
        "price": str(price),
        "cridId": str(creative),
        "adtype": "banner",
        "domain": "news.example.com",
        "bidtype": "SITE",
        "timestamp": time.time_ns() // 1_000_000,
        "origin": "bidder-1",
        "type": "wins",
        **members,
        "serialClass": "com.jacamars.dsp.rtb.pojo.WinObject",
    }
    return json.dumps(record, separators=(",", ":"))


def pixel(campaign, creative, **members):
    """A pixel record as a bidder writes it, for a new request. A click has the same members."""
    record = {
        "price": 1.75,
        "timestamp": time.time_ns() // 1_000_000,
        "ad_id": str(campaign),
        "creative_id": str(creative),
        "bid_id": uuid.uuid4().hex,
        "exchange": "nexage",
    }
    return json.dumps(record | members)


class World(Deployment):
    """MariaDB and Kafka start when first needed, and again if an earlier test killed them."""

    def __init__(self, folder, mariadb, kafka):
        self._mariadb, self._kafka = mariadb, kafka
        self._block = PortBlock()
        self._name = f"test_{uuid.uuid4().hex[:12]}"
        self.wins_topic = f"{self._name}-wins"
        self.pixels_topic = f"{self._name}-pixels"
        self.clicks_topic = f"{self._name}-clicks"
        self.bids_topic = f"{self._name}-bids"
        self.impressions_topic = f"{self._name}-impressions"
        self.insertions_topic = f"{self._name}-insertions"
        self.predicted_topic = f"{self._name}-predicted"
        self.dead_letter_topic = f"{self._name}-dead-letters"
        self.bidders = []
        self._exchanges = []
        ports = choose_ports(self._block)
        settings = {
            **base_settings(folder, ports, mariadb.database(self._name).jdbc, kafka.brokers),
            "consumer.wins_topic": self.wins_topic,
            "consumer.pixels_topic": self.pixels_topic,
            "consumer.clicks_topic": self.clicks_topic,
            "consumer.bids_topic": self.bids_topic,
            "consumer.impressions_topic": self.impressions_topic,
            "aggregator.insertions_topic": self.insertions_topic,
            "aggregator.predicted_topic": self.predicted_topic,
            "consumer.dead_letter_topic": self.dead_letter_topic,
            "consumer.group": self._name,
            "aggregator.group": f"{self._name}-aggregator",
            "counts.input_topic": f"{self._name}-counts",
            "counts.output_topic": f"{self._name}-hourly",
            "counts.partitions": 1,
            "logger.group": f"{self._name}-logger",
        }
        super().__init__(folder, ports, settings, build=BUILD)

    @cached_property
    def mariadb(self):
        self._mariadb.start()
        return self._mariadb

    @cached_property
    def kafka(self):
        self._kafka.start()
        return self._kafka

    @cached_property
    def database(self):
        return self.mariadb.create_database(self._name)

    def define(self, program, settings=None, name=None):
        if program in (CONSUMER, AGGREGATOR):
            _ = self.kafka
        if program in (CONTROLLER, MANAGER):
            _ = self.database
        return super().define(program, settings, name)

    def api(self, command, /, **members):
        """Also holds the reply, and a request that succeeded, to the OpenAPI description."""
        reply = super().api(command, **members)
        openapi.check_exchange({"type": command, **members}, reply)
        return reply

    def ctl(self, *arguments, status=0, stdin=None, env=None):
        """What crosstalkctl prints, errors last, with this world's settings."""
        _ = self.database
        config = write_config(self.folder / "crosstalkctl.json", self.settings)
        command = [BUILD / "bin/crosstalkctl", "--config", config, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, env=env or {}, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        return done.stdout + done.stderr

    def ctl_json(self, *arguments, **options):
        output = self.ctl("--json", *arguments, **options)
        return json.loads(output.partition("\n")[0], parse_float=Decimal)

    def spare_port(self):
        return self._block.take()

    def add_campaign(self, **columns):
        return campaigns.add_campaign(self.database, **columns)

    def add_banner(self, campaign, **columns):
        return campaigns.add_banner(self.database, campaign, **columns)

    def add_video(self, campaign, **columns):
        return campaigns.add_video(self.database, campaign, **columns)

    def produce_wins(self, records, partition=0):
        self.kafka.produce(self.wins_topic, records, partition)

    def start_bidder(self, name="bidder-1", timing=QUICK, writes_bids=True, **options):
        """A simulated bidder on the running store. It writes to Kafka if the test uses Kafka."""
        store = StoreLink(HOST, *(self.ports[port] for port in ("PUBPORT", "SUBPORT", "INITPORT")))
        topics = {"wins": self.wins_topic} | ({"bids": self.bids_topic} if writes_bids else {})
        events = KafkaEvents(self.kafka.brokers, topics) if "kafka" in vars(self) else None
        self.bidders.append(bidder := Bidder(name, store, events, timing, **options))
        bidder.start()
        return bidder

    def start_exchange(self, requests_per_s=500, **options):
        """Traffic for the bidders started so far: by default, 320x50 banners noticed at once."""
        self._exchanges.append(exchange := Exchange(self.bidders, **options))
        exchange.start(requests_per_s)
        return exchange

    def close(self):
        """Stops it all, and fails the test if a daemon crashed or a sanitizer spoke."""
        self._mariadb.thaw()
        self._kafka.thaw()
        for exchange in self._exchanges:
            exchange.stop()
        for bidder in self.bidders:
            bidder.crash()
        self.stop()
        self._block.release()
        for name, daemon in self.daemons.items():
            log = daemon.log()
            if report := SANITIZER_REPORT.search(log):
                pytest.fail(f"{name}: {log[report.start() :][:6000]}", pytrace=False)
            if daemon.exit_code in CRASHES:
                pytest.fail(str(daemon.failure("crashed")), pytrace=False)
