"""What a user would do with the running services, and what must come of it."""

import contextlib
import http.client
import json
import os
import random
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from market.bidder import Bidder
from market.exchange import Exchange
from market.link import KafkaEvents, StoreLink
from market.timing import QUICK
from market.wire import Verb
from rehearsal.containers import Container
from stack import backup
from stack.base import ROOT, StackError, wait_until
from stack.daemon import DAEMONS

CAMPAIGN = "1001"
HOST_USER = 1000
PATIENCE_S = 600


def require(holds: object, what: str) -> None:
    if not holds:
        raise StackError(f"it is not so that {what}")
    print(f"ok: {what}", flush=True)


def eventually(condition: Callable[[], object], what: str) -> None:
    def attempt() -> object:
        with contextlib.suppress(OSError, http.client.HTTPException):
            if condition():
                return True
        time.sleep(0.5)
        return False

    require(wait_until(attempt, what, PATIENCE_S), what)


class Scenes:
    def __init__(self, services: dict[str, Container], folder: Path, chance: random.Random):
        self.services = services
        self.manager = services["crosstalk"]
        self.daemons = [each for each in services.values() if each.command[0] in DAEMONS]
        self._folder = folder
        self._chance = chance
        self._password = ""

    def start(self) -> None:
        order = self._chance.sample(list(self.services.values()), len(self.services))
        print("Starting", ", ".join(service.name for service in order), flush=True)
        for service in order:
            service.start()
            time.sleep(self._chance.uniform(0, 3))
        for service in order:
            eventually(service.is_healthy, f"{service.name} is healthy")
        for daemon in self.daemons:
            self._wait_ready(daemon)
            require(daemon.exec("id", "-u") != "0\n", f"{daemon.name} is not root")
            own_check = daemon.image.config["Healthcheck"]
            require(daemon.is_healthy(own_check), f"{daemon.name} passes the image's own check")
        require(self._request("crosstalk", "/api", {"type": "Ping#"})[0] == 401, "the API is shut")
        self._password = self.manager.exec("cat", "/secrets/password").removesuffix("\n")
        require(self._api("Ping#")["error"] is False, "the kept password opens it")

    def demo(self) -> None:
        eventually(lambda: self._spent("1"), "the demo's first campaign spends")

    def money_loop(self) -> None:
        require(self._api("ListCampaigns#")["campaigns"] == [], "the new database has no campaign")
        self._apply(budget=1000)
        links = StoreLink("zerospike", 6000, 6001, 6002)
        events = KafkaEvents("kafka:9092", {"bids": "bids", "wins": "wins"})
        bidder = Bidder("bidder-1", links, events, QUICK)
        bidder.start()
        exchange = Exchange([bidder])

        def more_is_won(what: str) -> None:
            before = exchange.spent(CAMPAIGN)
            eventually(lambda: exchange.spent(CAMPAIGN) > before + Decimal("0.05"), what)

        def all_is_counted(what: str) -> None:
            exchange.stop()
            owed = exchange.spent(CAMPAIGN)
            eventually(lambda: self._spent() == owed, f"{what}, the ledger has exactly {owed}")

        exchange.start(200)
        more_is_won("the campaign wins")
        self.manager.exec("crosstalkctl", "doctor")
        saved = self._db(backup.DUMP)

        for daemon in self._chance.sample(self.daemons, len(self.daemons)):
            require(daemon.stop() == 0, f"{daemon.name} stops cleanly")
            daemon.start()
            self._wait_ready(daemon)
            more_is_won(f"it wins on with a new {daemon.name}, at a new address")
        all_is_counted("after those restarts")
        reloads = bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE)
        require(len(reloads) == 1, "the campaign was loaded only once")

        # The servers' data must be in their volumes, too.
        stopped = [self.services[name] for name in backup.STOPPED_SERVICES]
        for service in [*stopped, self.services["kafka"], self.services["db"]]:
            service.stop()
        for name in ("kafka", "db"):
            self.services[name].start()
            eventually(self.services[name].is_healthy, f"a new {name} is healthy")
        self._db(backup.LOAD, saved)
        for service in stopped:
            service.start()
        all_is_counted("after a restore of the early backup")

        budget = round(exchange.spent(CAMPAIGN)) + 2
        self._apply(budget)
        exchange.start(200)
        eventually(lambda: exchange.spent(CAMPAIGN) > budget * 0.98, "it nears a lower budget")
        eventually(lambda: bidder.prices()[CAMPAIGN][0][1] == 0, "it is paused")
        time.sleep(5)
        all_is_counted(f"with a budget of {budget}")
        require(exchange.spent(CAMPAIGN) < budget * 1.02, "it has landed within 2%")
        bidder.shut_down()

    def gate(self) -> None:
        account = {"dailyBudget": 500, "itemPrice": 0.2}
        require(
            self._request("crosstalk", "/budget/1", account, "PUT")[0] == 200, "a group is made"
        )
        ask = {"adGroupId": 1, "domain": "news.example.com"}
        for name in ("inventory", "crosstalk"):

            def admits(name: str = name) -> bool:
                return self._request(name, "/inventory", ask) == (200, "true")

            eventually(admits, f"the gate admits at {name}")

    def hourly_counts(self) -> None:
        mount = self._folder / "mount"
        rows = pa.table({"device_settings": [{"user_agent": "an agent"}] * 3})
        names = [f"clicks_processed_dk_20220527{hour}0000000_1-1_1.parquet" for hour in (11, 13)]
        for name in names:
            pq.write_table(rows, mount / "upload" / name)
            os.chown(mount / "upload" / name, HOST_USER, -1)
        eventually(lambda: all((mount / "uploaded" / n).exists() for n in names), "uploads move on")
        # Of 12 partitions. A topic that Kafka made by itself would have one.
        result = "output-topic, partition: 5, offset 0, key: an agent, value: clicks-3"
        eventually(lambda: result in (mount / "output/output.txt").read_text(), "they are counted")

    def logs(self) -> None:
        made = self.services["setup"].exec(
            "cat", "/secrets/db-password", "/secrets/db-root-password"
        )
        logs = "".join(service.log_file.read_text() for service in self.services.values())
        secrets = [self._password, *made.split()]
        require(not any(secret in logs for secret in secrets), "no password is in a log")

    def _wait_ready(self, daemon: Container) -> None:
        probe = ("crosstalkctl", "health", "--ready", daemon.command[0])
        eventually(lambda: daemon.passes(*probe), f"{daemon.name} is ready")

    def _apply(self, budget: int) -> None:
        file = (ROOT / "config/campaigns.example.yaml").read_text()
        for example, own in {
            "total_budget: 10.00": f"total_budget: {budget}",
            "budget_limit_daily: 2.50": "budget_limit_daily: null",
            "bid_ecpm: 1.25": "bid_ecpm: 3",
            "regions: US": f"regions: {self.manager.service['environment']['REGION']}",
        }.items():
            file = file.replace(example, own)
        self.manager.exec("crosstalkctl", "campaigns", "apply", "-", stdin=file)

    def _db(self, command: list[str], stdin: str = "") -> str:
        return self.services["db"].exec("bash", "-c", backup.AS_ROOT, "-", *command, stdin=stdin)

    def _spent(self, campaign: str = CAMPAIGN) -> object:
        return self._api("GetValues#", campaign=campaign).get("total_value")

    def _api(self, command: str, **members: object) -> dict[str, Any]:
        _, text = self._request("crosstalk", "/api", {"type": command, **members})
        reply: dict[str, Any] = json.loads(text, parse_float=Decimal)
        return reply

    def _request(self, name: str, path: str, body: object, method: str = "POST") -> tuple[int, str]:
        """To the port behind the one that the service publishes."""
        (port,) = self.services[name].service["ports"]
        headers = {"Authorization": f"Bearer {self._password}"} if self._password else {}
        with contextlib.closing(http.client.HTTPConnection(name, port["target"], 30)) as connection:
            connection.request(method, path, json.dumps(body), headers)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
