"""Stock bidders and an exchange, with a supply of campaigns that are near their budgets."""

import math
import random
import threading
import time
from dataclasses import dataclass
from decimal import Decimal

from faults.site import Site
from market import records
from market.bidder import Bidder
from market.campaigns import Bid, Request
from market.exchange import TICK_S, Exchange
from market.link import KafkaEvents, StoreLink
from market.notices import PROFILES
from stack.campaigns import add_banner, add_campaign

# At a bid of 2, three in four of a campaign's requests are won, at a mean CPM of 1.33.
REQUESTS_PER_S = 40
BID_CPM = 2
DEAL_CPM = 1
SPEND_PER_S = Decimal("0.04")
WITH_DEALS_EVERY = 5
BID_TIMEOUT_S = 0.1  # Requests do not wait for a bidder that a busy machine has held up.

# The rest of a budget is spent beforehand, in a few dear wins, so that the run stays short.
LEFT_AT_FIRST_S = 20
EARLIER_WIN_MAX = Decimal(1)
EARLIER_WIN_AGE_MS = 3 * 3600 * 1000


@dataclass
class Campaign:
    id: str
    request: Request  # Of a size that no other campaign bids on.
    budget: Decimal
    spent_earlier: Decimal
    next_request_at: float = math.inf


class Load:
    def __init__(self, site: Site, seed: int, gone_in_s: float) -> None:
        self._site = site
        self._budget = round(SPEND_PER_S * Decimal(gone_in_s), 2)
        self._chance = random.Random(seed)
        self._events = KafkaEvents(site.kafka.brokers, {"bids": "bids", "wins": "wins"})
        ports = [site.ports[name] for name in ("PUBPORT", "SUBPORT", "INITPORT")]
        self.bidders = [
            Bidder(f"bidder-{number}", StoreLink(site.store_host, *ports), self._events)
            for number in (1, 2)
        ]
        self._exchange = Exchange(self.bidders, profile=PROFILES["server"], seed=seed)
        self._earlier_wins = 0
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.campaigns: list[Campaign] = []
        self.idle_s = 0.0  # In all, while no bidder bid for the bystander.
        # Far from its budget, so whenever it does not bid, a fault has stopped it.
        self.bystander = self._add(Decimal(10_000), Decimal(), has_deals=False)

    @property
    def wins_written(self) -> int:
        return self._earlier_wins + self._exchange.notices_sent

    def start(self) -> None:
        for bidder in self.bidders:
            bidder.start()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._exchange.deliver()
        self._events.close()

    def add_campaign(self) -> None:
        earlier = max(self._budget - LEFT_AT_FIRST_S * SPEND_PER_S, Decimal())
        self._add(self._budget, earlier, has_deals=len(self.campaigns) % WITH_DEALS_EVERY == 0)

    def spent(self) -> dict[str, Decimal]:
        """The true sums."""
        owed = self._exchange.spent_by_campaign()
        return {one.id: one.spent_earlier + owed[one.id] for one in self.campaigns}

    def left_s(self) -> dict[str, float]:
        """For how long each campaign but the bystander can still bid. Negative once it is over."""
        spent = self.spent()
        return {
            one.id: float((one.budget - spent[one.id]) / SPEND_PER_S) for one in self.campaigns[1:]
        }

    def bidding(self) -> list[set[str]]:
        """The campaigns that each bidder would bid for."""
        return [
            {
                campaign.id
                for campaign in ([] if bidder.stopped else bidder.compiled)
                if any(creative.price or creative.deals for creative in campaign.creatives)
            }
            for bidder in self.bidders
        ]

    def _add(self, budget: Decimal, spent_earlier: Decimal, *, has_deals: bool) -> Campaign:
        number = len(self.campaigns) + 1
        request = Request(width=100 + number, deal="deal-1" if has_deals else None)
        campaign = Campaign(str(number), request, budget, spent_earlier)
        for index in range(math.ceil(spent_earlier / EARLIER_WIN_MAX)):
            cpm = str(1000 * min(spent_earlier - index * EARLIER_WIN_MAX, EARLIER_WIN_MAX))
            bid = Bid(Request(), campaign.id, campaign.id, BID_CPM)
            record = records.win_record("bidder-1", bid, cpm, cpm, "banner", EARLIER_WIN_AGE_MS)
            self._site.kafka.produce("wins", [record])
            self._earlier_wins += 1
        database = self._site.database
        deals = f"{request.deal}:{DEAL_CPM}" if has_deals else None
        add_campaign(database, id=number, total_budget=budget)
        add_banner(database, number, id=number, width=request.width, bid_ecpm=BID_CPM, deals=deals)
        self.campaigns.append(campaign)
        return campaign

    def _run(self) -> None:
        now = time.monotonic()
        while not self._stopping.wait(TICK_S):
            before, now = now, time.monotonic()
            bidding = set.union(*self.bidding())
            if self.bystander.id not in bidding:
                self.idle_s += now - before
            for campaign in list(self.campaigns):
                if campaign.id not in bidding:  # Requests that nobody bids on only cost CPU.
                    campaign.next_request_at = now + self._chance.expovariate(REQUESTS_PER_S)
                campaign.next_request_at = max(campaign.next_request_at, now - BID_TIMEOUT_S)
                while campaign.next_request_at <= now:
                    self._exchange.auction(now, campaign.request)
                    campaign.next_request_at += self._chance.expovariate(REQUESTS_PER_S)
            self._exchange.deliver(now)
