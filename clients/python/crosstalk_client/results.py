"""What the client hands back. Budgets and spend are in currency, and prices are CPM."""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from crosstalk_client.transport import Reply

AdType = Literal["banner", "video"]
PacingMode = Literal["fast", "even", "traffic"]


@dataclass(frozen=True)
class Budget:
    """None is no limit."""

    total: Decimal | None
    daily: Decimal | None
    hourly: Decimal | None

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(reply["total_budget"], reply["budget_limit_daily"], reply["budget_limit_hourly"])


@dataclass(frozen=True)
class Spend:
    total: Decimal
    daily: Decimal
    hourly: Decimal
    per_minute: Decimal


@dataclass(frozen=True)
class Forecast:
    """What is billed in all, and what is expected beyond it."""

    billed: Decimal
    in_flight: Decimal
    margin: Decimal
    missing: Decimal  # For notices that seem lost. It counts as spent until release_missing().
    planned: Decimal | None  # What pacing wants spent by now, of the limit that it paces.
    ends_at: datetime | None  # When the nearest limit will be reached at the present rate.

    @classmethod
    def of(cls, reply: Reply) -> Self:
        end = reply["ends_at"]
        ends_at = None if end is None else datetime.fromtimestamp(end / 1000, UTC)
        amounts = reply["billed"], reply["in_flight"], reply["margin"], reply["missing"]
        return cls(*amounts, reply["planned"], ends_at)

    @classmethod
    def if_known(cls, reply: Reply) -> Self | None:
        return cls.of(reply) if "in_flight" in reply else None


@dataclass(frozen=True)
class Pacing:
    mode: PacingMode
    effect: str | None  # What is paced, or why nothing is. None for another region's campaign.

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(reply["pacing"], reply.get("effect"))


@dataclass(frozen=True)
class Campaign:
    id: str
    name: str
    state: Literal["running", "paused", "spent", "parked"]
    reason: str
    budget: Budget
    spend: Spend | None  # None while it is unknown.
    pacing: PacingMode = "fast"
    forecast: Forecast | None = None

    @classmethod
    def of(cls, entry: Reply) -> Self:
        members = ("total_value", "daily_value", "hourly_value", "minuteSpendAverage")
        spend = Spend(*(entry[name] for name in members)) if "total_value" in entry else None
        budget = Budget.of(entry)
        words = entry["id"], entry["name"], entry["state"], entry["reason"]
        return cls(*words, budget, spend, entry.get("pacing", "fast"), Forecast.if_known(entry))


@dataclass(frozen=True)
class Price:
    cpm: Decimal
    deals: dict[str, Decimal]


@dataclass(frozen=True)
class CreativeReason:
    id: str
    adtype: AdType
    reason: str


@dataclass(frozen=True)
class NoBid:
    """A reason that bidders gave for not bidding."""

    creative: str
    exchange: str
    reason: str
    count: int


@dataclass(frozen=True)
class Reason:
    text: str
    creatives: list[CreativeReason]
    no_bids: list[NoBid]
    remark: str | None  # Set if there is no bidder, or all are stopped.
    pacing: PacingMode = "fast"
    forecast: Forecast | None = None  # None while spend is unknown.

    @property
    def runnable(self) -> bool:
        return self.text == "Runnable"

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(
            reply["reason"],
            [CreativeReason(c["id"], c["adtype"], c["reason"]) for c in reply["creatives"]],
            [NoBid(n["creative"], n["exchange"], n["reason"], n["count"]) for n in reply["nobids"]],
            reply.get("message"),
            reply.get("pacing", "fast"),
            Forecast.if_known(reply),
        )


@dataclass(frozen=True)
class Bidder:
    name: str
    stopped: bool
    stopped_by_operator: bool
    campaigns: list[str]
    unconfirmed_changes: int

    @classmethod
    def of(cls, entry: Reply) -> Self:
        return cls(
            entry["bidder"],
            entry["stopped"],
            entry["stopped_by_operator"],
            entry["campaigns"],
            sum(entry["differences"].values()),
        )


class ReportRow(NamedTuple):
    """What the report is not grouped by is None, as are ratios with nothing to divide by."""

    spend: Decimal
    wins: int
    pixels: int
    clicks: int
    cpm: Decimal | None
    click_rate: Decimal | None
    day: date | None = None
    hour: datetime | None = None
    advertiser: str | None = None
    campaign: str | None = None
    name: str | None = None
    creative: str | None = None
    adtype: str | None = None
    exchange: str | None = None
    bids: int = 0
    win_rate: Decimal | None = None

    @classmethod
    def of(cls, row: Reply) -> "ReportRow":
        if "day" in row:
            row["day"] = date.fromisoformat(row["day"])
        if "hour" in row:
            row["hour"] = datetime.fromisoformat(row["hour"])
        return cls._make(map(row.get, cls._fields))


@dataclass(frozen=True)
class Report:
    rows: list[ReportRow]
    total: ReportRow
    current: bool  # False if recent spend may be missing.

    @classmethod
    def of(cls, reply: Reply) -> Self:
        rows = list(map(ReportRow.of, reply["rows"]))
        return cls(rows, ReportRow.of(reply["total"]), reply["current"])
