"""The API's commands as methods."""

import os
import time
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from types import EllipsisType
from typing import Self
from urllib.parse import urlencode

from crosstalk_client.results import (
    AdType,
    Bidder,
    Budget,
    Campaign,
    Forecast,
    Pacing,
    PacingMode,
    Price,
    Reason,
    Report,
    Spend,
)
from crosstalk_client.transport import CommandFailed, Reply, Transport, Unreachable

Id = str | int
Ids = Id | Iterable[Id]
Amount = Decimal | int | str


def _named(name: Id) -> str:
    """To the API an empty name means all, which a blank field or variable must not."""
    if str(name).strip() in ("", "*"):
        raise ValueError("a name or id is empty")
    return str(name)


def _joined(ids: Ids | None) -> str | None:
    if ids is None:
        return None
    return str(ids) if isinstance(ids, Id) else ",".join(map(str, ids))


def _about(campaign: Id | None, creative: Id | None, adtype: AdType | None) -> dict[str, str]:
    members = {"campaign": campaign, "creative": creative, "adtype": adtype}
    return {member: _named(value) for member, value in members.items() if value is not None}


class Client:
    """For one thread at a time. `url` and `password` default to API_URL and PASSWORD."""

    def __init__(
        self,
        url: str | None = None,
        password: str | None = None,
        *,
        username: str | None = None,
        timeout_s: float = 60,
        ca_file: str | None = None,
    ) -> None:
        if url is None:
            url = os.environ.get("API_URL") or "http://127.0.0.1:8100"
        if password is None:
            password = os.environ.get("PASSWORD", "")
        self._transport = Transport(url, password, timeout_s, ca_file)
        self._username = username
        self._timeout_s = timeout_s

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.close()

    def call(self, command: str, /, **members: object) -> Reply:
        """Any command, as in call("GetCampaign#", campaign=7). Raises if it fails."""
        caller = {"username": self._username} if self._username else {}
        return self._transport.command({"type": command, **caller, **members})

    def outcome(self, started: Reply) -> Reply:
        """Waits for the reply of an asynchronous command."""
        deadline = time.monotonic() + self._timeout_s
        while (reply := self.call("Future#", asyncid=started["asyncid"])).get("pending"):
            if time.monotonic() > deadline:
                raise Unreachable(f"{started['type']} has not ended in {self._timeout_s} s")
            time.sleep(0.02)
        if "pending" in reply:  # It has expired, or was collected already.
            raise CommandFailed(reply)
        return reply

    def problems(self) -> list[str]:
        """What is wrong with the manager. Empty if all is well."""
        return self._transport.get("/status").splitlines()[1:]

    def campaigns(self) -> list[Campaign]:
        return [Campaign.of(entry) for entry in self.call("GetOverview#")["campaigns"]]

    def campaign(self, campaign: Id) -> Campaign:
        return Campaign.of(self.call("GetOverview#", campaign=_named(campaign))["campaigns"][0])

    def why(
        self, campaign: Id, creative: Id | None = None, *, adtype: AdType | None = None
    ) -> Reason:
        reply = self.call("GetReason#", **_about(campaign, creative, adtype))
        if "creatives" not in reply:
            raise CommandFailed({**reply, "message": f"No such campaign: {campaign}"})
        return Reason.of(reply)

    def update(self, campaign: Id) -> str:
        """Has the campaign read from MySQL now, and undoes delete(). Returns what became of it."""
        return str(self.call("Update#", campaign=campaign)["message"])

    def delete(self, campaign: Id) -> None:
        """Takes it off the bidders until update(). Its row stays."""
        self.call("Delete#", campaign=campaign)

    def refresh(self) -> list[str]:
        """Has MySQL read and every bidder checked. Returns the campaigns that may spend."""
        return list(self.call("Refresh#")["updated"])

    def spend(
        self,
        campaign: Id | None = None,
        creative: Id | None = None,
        *,
        adtype: AdType | None = None,
    ) -> Spend:
        reply = self.call("GetSpendRate#", **_about(campaign, creative, adtype))
        members = ("totalSpend", "dailySpend", "hourlySpend", "minuteSpendAverage")
        return Spend(*(reply[name] for name in members))

    def forecast(
        self,
        campaign: Id | None = None,
        creative: Id | None = None,
        *,
        adtype: AdType | None = None,
    ) -> Forecast:
        return Forecast.of(self.call("GetValues#", **_about(campaign, creative, adtype)))

    def release_missing(self, campaign: Id) -> Decimal:
        """Lets it spend what is held for notices that never came. Returns that amount."""
        return Decimal(self.call("ReleaseMissing#", campaign=_named(campaign))["released"])

    def pacing(self, campaign: Id) -> Pacing:
        return Pacing.of(self.call("GetPacing#", campaign=_named(campaign)))

    def set_pacing(self, campaign: Id, mode: PacingMode) -> Pacing:
        return Pacing.of(self.call("SetPacing#", campaign=_named(campaign), pacing=mode))

    def report(
        self,
        *by: str,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        zone: str | None = None,
        advertisers: Ids | None = None,
        campaigns: Ids | None = None,
        creatives: Ids | None = None,
        exchanges: Ids | None = None,
    ) -> Report:
        """By any of "advertiser", "campaign", "creative", "exchange", and "day" or "hour"."""
        parameters = {
            "by": _joined(by or None),
            "from": first_day,
            "to": last_day,
            "zone": zone,
            "advertiser": _joined(advertisers),
            "campaign": _joined(campaigns),
            "creative": _joined(creatives),
            "exchange": _joined(exchanges),
        }
        given = {name: value for name, value in parameters.items() if value is not None}
        return Report.of(self._transport.read(f"/report?{urlencode(given)}"))

    def budget(
        self, campaign: Id, creative: Id | None = None, *, adtype: AdType | None = None
    ) -> Budget:
        return Budget.of(self.call("GetBudget#", **_about(campaign, creative, adtype)))

    def set_budget(
        self,
        campaign: Id,
        creative: Id | None = None,
        *,
        adtype: AdType | None = None,
        total: Amount | EllipsisType | None = ...,
        daily: Amount | EllipsisType | None = ...,
        hourly: Amount | EllipsisType | None = ...,
    ) -> None:
        """Changes only the limits that are named. None lifts one."""
        limits = {"total": total, "daily": daily, "hourly": hourly}
        named = {period: limit for period, limit in limits.items() if limit is not ...}
        self.call("SetBudget#", **_about(campaign, creative, adtype), **named)

    def price(self, campaign: Id, creative: Id, *, adtype: AdType | None = None) -> Price:
        reply = self.call("GetPrice#", **_about(campaign, creative, adtype))
        return Price(reply["price"], {deal["id"]: deal["price"] for deal in reply.get("deals", [])})

    def set_price(
        self,
        campaign: Id,
        creative: Id,
        cpm: Amount,
        *,
        deal: str | None = None,
        adtype: AdType | None = None,
    ) -> None:
        of_deal = {} if deal is None else {"deal": _named(deal)}
        self.call("SetPrice#", **_about(campaign, creative, adtype), price=cpm, **of_deal)

    def weights(self, campaign: Id) -> dict[str, int]:
        listed = self.call("GetWeights#", campaign=campaign)["weights"]
        pairs = (item.split("=") for item in listed.split(",") if item)
        return {creative: int(weight) for creative, weight in pairs}

    def set_weights(self, campaign: Id, weights: Mapping[str, int] | Mapping[int, int]) -> None:
        """Returns once every bidder has them. An empty mapping ends the rotation."""
        listed = ",".join(f"{creative}={weight}" for creative, weight in weights.items())
        self.outcome(self.call("SetWeights#", campaign=campaign, weights=listed))

    def bidders(self) -> list[Bidder]:
        return [Bidder.of(entry) for entry in self.call("GetStatus#")["refreshList"]]

    def stop(self, bidder: str) -> None:
        self.call("StopBidder#", bidder=_named(bidder))

    def start(self, bidder: str) -> None:
        self.call("StartBidder#", bidder=_named(bidder))

    def stop_all(self) -> None:
        self.call("StopBidder#")

    def start_all(self) -> None:
        self.call("StartBidder#")
