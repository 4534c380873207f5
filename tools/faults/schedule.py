"""The kinds of fault, and which of them a seed gives to which stack."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from stack.daemon import AGGREGATOR, CONSUMER, CONTROLLER, INVENTORY, LOGGER, MANAGER, STORE

KAFKA = "kafka"
MARIADB = "mariadb"
BIDDERS = "bidders"  # With the exchange and the ad server.

FAULTS_PER_STACK_MAX = 50

# How long a budget would last. A hundredth of it is the overspend that is allowed.
GONE_IN_S = 100
# Nothing can pause a bidder while the store or the manager is away, for up to 6 s in these faults.
GONE_IN_BLIND_S = 720


@dataclass(frozen=True)
class Kind:
    verb: Literal["kill", "freeze", "cut", "fill", "lose"]
    target: str  # Of a daemon that has a standby, the leader.
    peer: str | None = None  # The other end of a cut link. By default, all links are cut.
    all_copies: bool = False

    def __str__(self) -> str:
        words = [self.verb, "every" if self.all_copies else None, self.target]
        return " ".join(filter(None, [*words, self.peer and f"from {self.peer}"]))

    @property
    def hides_the_store(self) -> bool:
        return self.target == STORE and self.verb != "fill"

    @property
    def blinds(self) -> bool:
        """Whether it breaks the path that pauses take."""
        return self.hides_the_store or (self.target == MANAGER and self.peer in (None, STORE))

    @property
    def lengths_s(self) -> tuple[float, float]:
        """But for the store's, they outlast the allowed overspend, so that it takes a defence."""
        if self.hides_the_store:
            return 1, 3
        return (8, 11) if self.blinds else (3, 10)


PROCESSES = (STORE, MANAGER, CONTROLLER, CONSUMER, AGGREGATOR, INVENTORY, LOGGER, KAFKA, MARIADB)
KINDS = [
    *(Kind("kill", target) for target in PROCESSES),
    *(Kind("kill", target, all_copies=True) for target in (MANAGER, CONTROLLER)),
    *(Kind("freeze", target) for target in PROCESSES),
    *(Kind("cut", target) for target in PROCESSES),
    Kind("cut", STORE, BIDDERS),
    Kind("cut", MANAGER, STORE),
    Kind("cut", MANAGER, CONTROLLER),
    Kind("cut", CONTROLLER, MARIADB),
    Kind("cut", CONSUMER, KAFKA),
    Kind("cut", BIDDERS, KAFKA),
    *(Kind("fill", target) for target in (STORE, LOGGER, KAFKA, MARIADB)),
]
STORE_LOST = Kind("lose", STORE)  # Until the deadman key has stopped the bidders.


@dataclass(frozen=True)
class Fault:
    kind: Kind
    length_s: float
    lead_s: float  # It strikes when a campaign that bids would reach its budget within this.


@dataclass(frozen=True)
class Trial:
    """What one stack goes through."""

    seed: int
    gone_in_s: float
    faults: list[Fault]


def plan(
    seed: int, count: int, only: Sequence[str] = (), gone_in_s: float | None = None
) -> list[Trial]:
    """Each kind comes once before any comes again."""
    chance = random.Random(seed)

    def is_chosen(kind: Kind) -> bool:
        return not only or any(text.lower() in str(kind) for text in only)

    kinds = list(filter(is_chosen, KINDS))
    rounds = (chance.sample(kinds, len(kinds)) for _ in range(count))
    faults = []
    for kind in itertools.islice(itertools.chain.from_iterable(rounds), count):
        length_s = chance.uniform(*kind.lengths_s)
        faults.append(Fault(kind, length_s, chance.uniform(0.2, min(length_s, 4))))

    trials = []
    for blinds, usual_s in ((True, GONE_IN_BLIND_S), (False, GONE_IN_S)):
        alike = [fault for fault in faults if fault.kind.blinds == blinds]
        stacks = math.ceil(len(alike) / FAULTS_PER_STACK_MAX)
        for first in range(stacks):
            trials.append(Trial(chance.getrandbits(32), gone_in_s or usual_s, alike[first::stacks]))
    if is_chosen(STORE_LOST):
        loss = Fault(STORE_LOST, math.inf, math.inf)
        trials.append(Trial(chance.getrandbits(32), gone_in_s or GONE_IN_BLIND_S, [loss]))
    return trials
