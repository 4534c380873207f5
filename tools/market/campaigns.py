"""Campaigns as a bidder holds them, and which of their creatives would bid.

Kind, size, status, price, floor, deals and weights decide. Targeting rules and frequency caps are
checked for their shape but not evaluated.
"""

import random
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from market.wire import Json, Undecodable, member


@dataclass(frozen=True)
class Request:
    width: int = 320
    height: int = 50
    adtype: str = "banner"
    floor: float = 0.0
    deal: str | None = None  # Makes it a private auction.
    exchange: str = "nexage"
    domain: str = "news.example.com"
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Bid:
    request: Request
    campaign: str
    creative: str
    price: float  # CPM


def _within(size: int, dimension: Json, axis: str) -> bool:
    low, high = dimension.get(f"left{axis}", -1), dimension.get(f"right{axis}", -1)
    return bool(low == -1 or low <= size <= high)


class Creative:
    def __init__(self, json: Json) -> None:
        self.id: str = member(json, "impid", str)
        self.price: float = member(json, "price", float, 0.01)
        self.adtype = "video" if member(json, "videoDuration", int) is not None else "banner"
        self.active = member(json, "status", str, "").lower() == "active"
        self.deals: dict[str, float] = {
            member(deal, "id", str): member(deal, "price", float, 0.0)
            for deal in member(json, "deals", list, [])
        }
        self.rules: list[Json] = member(json, "attributes", list, [])
        self._size = (member(json, "w", int), member(json, "h", int))
        self._dimensions: list[Json] = member(json, "dimensions", list, [])
        member(json, "adm", list)

    def price_for(self, request: Request) -> float | None:
        if not self._fits(request):
            return None
        if request.deal is not None:  # A deal has its own price, so SetPrice 0 does not stop it.
            return self.deals.get(request.deal)
        below_floor = request.floor > 0 and self.price < request.floor
        return None if self.price == 0 or below_floor else self.price

    def _fits(self, request: Request) -> bool:
        if not self.active or self.adtype != request.adtype:
            return False
        if self._dimensions:
            return any(
                _within(request.width, dimension, "X") and _within(request.height, dimension, "Y")
                for dimension in self._dimensions
            )
        return self._size in ((None, None), (request.width, request.height))


class Campaign:
    def __init__(self, json: Json) -> None:
        self.json = json  # As it was added; SetPrice changes only `creatives`.
        self.id: str = member(json, "adId", str)
        self.creatives = [Creative(creative) for creative in member(json, "creatives", list, [])]
        self.weights: dict[str, int] = {}
        self._is_adx = json.get("isAdx") is True
        self._rules: list[Json] = member(json, "attributes", list, [])
        self._rules = self._rules + [rule for one in self.creatives for rule in one.rules]
        for rule in self._rules:
            member(rule, "bidRequestValues", list)
        member(json, "assignedSpendRate", int)
        member(json, "frequencyCap", dict)

    @property
    def compiles(self) -> bool:
        return all(rule.get("bidRequestValues") or rule.get("op") == "OR" for rule in self._rules)

    def bids(self, request: Request) -> Iterator[Bid]:
        if self._is_adx != (request.exchange == "adx"):
            return
        for creative in self.creatives:
            if (price := creative.price_for(request)) is not None:
                yield Bid(request, self.id, creative.id, price)


def choose_bid(campaigns: list[Campaign], request: Request, chance: random.Random) -> Bid | None:
    able = [(campaign, bids) for campaign in campaigns if (bids := list(campaign.bids(request)))]
    if not able:
        return None
    campaign, bids = chance.choice(able)
    if not campaign.weights:
        return chance.choice(bids)
    # The draw is among all creatives. If it falls on one that cannot bid, no campaign bids.
    [drawn] = chance.choices(list(campaign.weights), list(campaign.weights.values()))
    return next((bid for bid in bids if bid.creative == drawn), None)


def find_campaign(listed: Any, campaign_id: str) -> Campaign | None:
    """Decodes the whole list, so that one wrongly typed field anywhere in it is Undecodable."""
    if not isinstance(listed, list | None):
        raise Undecodable("the campaign list is not an array")
    campaigns = [Campaign(json) for json in listed or []]
    return next((campaign for campaign in campaigns if campaign.id == campaign_id), None)
