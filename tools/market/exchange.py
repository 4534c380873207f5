"""A second-price exchange that knows what each campaign really owes."""

import heapq
import itertools
import math
import random
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from market.bidder import Bidder
from market.campaigns import Bid, Request
from market.notices import PROFILES, Profile

RIVAL_MEDIAN_CPM = 1.5
RIVAL_SPREAD = 0.4
TICK_S = 0.01
MAX_BACKLOG_S = 0.5


class Charge(NamedTuple):
    auction_at: float  # The `now` of its auction; after `start`, that is time.monotonic().
    campaign: str
    amount: Decimal


class Exchange:
    """Sends each request, and each notice, to one live bidder, as a load balancer would.

    `bidders` and the shares may change while it runs.
    Use `start`, or call `auction` and `deliver` by hand.
    """

    def __init__(
        self,
        bidders: Sequence[Bidder],
        inventory: Sequence[Request] = (Request(),),
        profile: Profile = PROFILES["instant"],
        seed: int = 1,
        keeps_history: bool = True,
    ) -> None:
        self.bidders = list(bidders)
        self.stalled = False  # While true, notices pile up; afterwards they come all at once.
        self.win_share = 1.0  # Of the auctions that a bid is high enough to win. Prices stay.
        self.lost_share = 0.0  # Of the billed impressions: their notices never come.
        self.notices_sent = 0
        self._history: list[Charge] | None = [] if keeps_history else None
        self._inventory = inventory
        self._profile = profile
        self._chance = random.Random(seed)
        self._lock = threading.Lock()
        self._owed: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
        self._due: list[tuple[float, int, Bid, Decimal]] = []
        self._order = itertools.count()
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def spent(self, campaign: object = None, creative: object = None) -> Decimal:
        """The true sum in currency: each billed impression once, noticed yet or not."""
        with self._lock:
            return sum(
                (
                    amount
                    for ids, amount in self._owed.items()
                    if (campaign is None or ids[0] == str(campaign))
                    and (creative is None or ids[1] == str(creative))
                ),
                Decimal(),
            )

    def spent_by_campaign(self) -> dict[str, Decimal]:
        sums: defaultdict[str, Decimal] = defaultdict(Decimal)
        with self._lock:
            for (campaign, _), amount in self._owed.items():
                sums[campaign] += amount
        return sums

    def spent_between(self, start: float, end: float, campaign: object = None) -> Decimal:
        """The same, of the auctions from `start` until just before `end`."""
        assert self._history is not None, "this exchange keeps no history"
        with self._lock:
            charges = [one for one in self._history if start <= one.auction_at < end]
        return sum(
            (one.amount for one in charges if campaign is None or one.campaign == str(campaign)),
            Decimal(),
        )

    def auction(self, now: float, like: Request | None = None) -> None:
        """Of a new request like the given one, or else like one of the inventory."""
        with self._lock:
            request = replace(like or self._chance.choice(self._inventory), id=uuid.uuid4().hex)
            rival = RIVAL_MEDIAN_CPM * self._chance.lognormvariate(0, RIVAL_SPREAD)
            bid = (bidder := self._any_bidder()) and bidder.bid(request)
            if not bid or (not request.deal and bid.price < rival):
                return
            if self._chance.random() >= self.win_share:
                return
            price = Decimal(f"{bid.price if request.deal else max(rival, request.floor):.6f}")
            delays = self._profile.delays(self._chance)
            if delays:
                self._owed[bid.campaign, bid.creative] += price / 1000
                if self._history is not None:
                    self._history.append(Charge(now, bid.campaign, price / 1000))
            if self._chance.random() < self.lost_share:
                return
            for delay in delays:
                heapq.heappush(self._due, (now + delay, next(self._order), bid, price))

    def deliver(self, now: float = math.inf) -> None:
        """Sends the notices that are due by `now`; by default, all that are outstanding."""
        with self._lock:
            while self._due and self._due[0][0] <= now and (bidder := self._any_bidder()):
                _, _, bid, price = heapq.heappop(self._due)
                bidder.notify_win(bid, str(price))
                self.notices_sent += 1

    def start(self, requests_per_s: float) -> None:
        self._stopping.clear()
        self._thread = threading.Thread(target=self._run, args=[requests_per_s], daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Ends the auctions and sends every outstanding notice."""
        self._stopping.set()
        if self._thread:
            self._thread.join()
        self.deliver()

    def _run(self, requests_per_s: float) -> None:
        next_at = time.monotonic()
        while not self._stopping.wait(TICK_S):
            now = time.monotonic()
            next_at = max(next_at, now - MAX_BACKLOG_S)
            while next_at <= now:
                self.auction(now)
                next_at += 1 / requests_per_s
            if not self.stalled:
                self.deliver(now)

    def _any_bidder(self) -> Bidder | None:
        live = [bidder for bidder in self.bidders if not bidder.closed]
        return self._chance.choice(live) if live else None
