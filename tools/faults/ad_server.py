"""An ad server that asks the gate for one ad group after another, and shows each admitted ad."""

import contextlib
import http.client
import json
import threading
from collections import Counter
from decimal import Decimal

from faults.site import Site
from market.link import KafkaEvents
from stack.base import StackError
from stack.daemon import CONTROLLER, INVENTORY

PRICE = Decimal("0.01")
BUDGET = Decimal(1)
PERIOD_S = 0.05


class AdServer:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._events = KafkaEvents(site.kafka.brokers, {"impressions": "impressions"})
        self._group = 0
        self._shown: Counter[int] = Counter()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self.add_group()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._events.close()

    def add_group(self) -> None:
        terms = {"dailyBudget": str(BUDGET), "itemPrice": str(PRICE), "impressionRate": 1}
        path = f"/budget/{self._group + 1}"
        reply = self._site.leader(CONTROLLER).request(path, json.dumps(terms), method="PUT")
        if reply.status >= 300:
            raise StackError(f"PUT {path} was answered with {reply.status}: {reply.text}")
        self._group += 1

    def spent(self) -> dict[str, Decimal]:
        return {str(group): PRICE * self._shown[group] for group in range(1, self._group + 1)}

    def _run(self) -> None:
        gate = self._site.leader(INVENTORY)
        while not self._stopping.wait(PERIOD_S):
            group = self._group
            ad = json.dumps({"adGroupId": group, "domain": "news.example.com"})
            with contextlib.suppress(OSError, http.client.HTTPException):
                if gate.request("/inventory", ad).text.strip() == "true":
                    self._events.write("impressions", ad)
                    self._shown[group] += 1
