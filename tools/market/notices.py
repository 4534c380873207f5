"""When win notices arrive. No measured delays are published, so these profiles are assumptions."""

import math
import random
from dataclasses import dataclass
from statistics import NormalDist

Z_99 = NormalDist().inv_cdf(0.99)


@dataclass(frozen=True)
class Profile:
    """Delays are log-normal."""

    median_s: float
    p99_s: float
    repeated: float = 0.0
    never_billed: float = 0.0
    repeat_within_s: float = 60.0
    latest_s: float = math.inf  # For repeats too.

    def delays(self, chance: random.Random) -> list[float]:
        """The delay of each notice of one won auction: none, one or two of them."""
        if chance.random() < self.never_billed:
            return []
        spread = math.log(self.p99_s / self.median_s) / Z_99 if self.median_s else 0
        first = min(self.median_s * chance.lognormvariate(0, spread), self.latest_s)
        if chance.random() < self.repeated:
            return [first, chance.uniform(first, min(first + self.repeat_within_s, self.latest_s))]
        return [first]


PROFILES = {
    "instant": Profile(0, 0),
    "server": Profile(0.05, 1, repeated=0.005),
    "late": Profile(2, 15, repeated=0.005, latest_s=20),
    "web": Profile(1, 30, repeated=0.005, never_billed=0.05),
    "in-app": Profile(10, 300, repeated=0.01, never_billed=0.2),
    "interstitial": Profile(60, 1800, repeated=0.01, never_billed=0.4),
}
