"""What a stack went through, and whether the promises held."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from faults.schedule import STORE_LOST, Kind

OVER_MAX = Decimal("0.01")
# The key lives 15 s. A stock bidder looks every 60 s, and once more after 2 s.
DEADMAN_BOUND_S = 77
LANDED_WITHIN_S = 0.5  # Of a campaign's spending.


@dataclass
class Strike:
    """One fault, and the time until the next."""

    kind: Kind
    at_risk: int  # Campaigns that bid at its start, and would have passed their budgets within it.
    length_s: float
    recovery_s: float
    idle_s: float
    landed: int = 0
    over: float = 0  # The worst of the campaigns that spent, as a share of the budget.
    over_s: float = 0  # The same, in seconds of its spending.


@dataclass
class Account:
    name: str
    budget: Decimal
    spent: Decimal  # The truth.
    booked: Decimal


@dataclass
class Outcome:
    strikes: list[Strike] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    unspent_s: dict[str, list[float]] = field(default_factory=dict)  # By kind of campaign.
    missing: float = 0  # Charged in the end for notices that seemed lost, though none was.
    records: int = 0
    lost: int = 0
    repeated: int = 0
    troubles: list[str] = field(default_factory=list)

    def compare_logs(self, written: Iterable[bytes], logged: Iterable[bytes]) -> None:
        wanted, found = Counter(written), Counter(logged)
        self.records = wanted.total()
        self.lost, self.repeated = (wanted - found).total(), (found - wanted).total()


def ledger_error(outcomes: Sequence[Outcome]) -> Decimal:
    accounts = [account for outcome in outcomes for account in outcome.accounts]
    return sum((abs(account.booked - account.spent) for account in accounts), Decimal())


def by_kind(outcomes: Sequence[Outcome]) -> Mapping[Kind, list[Strike]]:
    strikes = defaultdict(list)
    for outcome in outcomes:
        for strike in outcome.strikes:
            strikes[strike.kind].append(strike)
    return strikes


def failures(outcomes: Sequence[Outcome]) -> list[str]:
    found = [
        f"stack {number}: {failure}"
        for number, outcome in enumerate(outcomes, 1)
        for failure in _failures_of(outcome)
    ]
    return found + [
        f"{kind} proves nothing, since no campaign was about to reach its budget"
        for kind, strikes in by_kind(outcomes).items()
        if not any(strike.at_risk for strike in strikes)
    ]


def _failures_of(outcome: Outcome) -> Iterable[str]:
    yield from outcome.troubles
    losses = [strike for strike in outcome.strikes if strike.kind == STORE_LOST]
    for loss in losses:
        if loss.length_s > DEADMAN_BOUND_S:
            yield f"without the store, bidders bid for {loss.length_s:.1f} s"
    for one in outcome.accounts:
        if one.booked != one.spent:
            yield f"{one.name} spent {one.spent:f}, but the ledger has {one.booked:f}"
        if one.spent > one.budget * (1 + OVER_MAX) and not losses:
            yield f"{one.name} is {one.spent / one.budget - 1:.2%} over its budget"
    if outcome.lost or outcome.repeated:
        yield f"the logs lack {outcome.lost} records, and repeat {outcome.repeated}"
    elif not outcome.records and not outcome.troubles:
        yield "there was no record to log"
