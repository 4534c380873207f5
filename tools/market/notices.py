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

    def delays(self, chance: random.Random) -> list[float]:
        """The delay of each notice of one won auction: none, one or two of them."""
        if chance.random() < self.never_billed:
            return []
        spread = math.log(self.p99_s / self.median_s) / Z_99 if self.median_s else 0
        first = self.median_s * chance.lognormvariate(0, spread)
        if chance.random() < self.repeated:
            return [first, first + chance.uniform(0, self.repeat_within_s)]
        return [first]


PROFILES = {
    "instant": Profile(0, 0),
    "server": Profile(0.05, 1, repeated=0.005),
    "web": Profile(1, 30, repeated=0.005, never_billed=0.05),
    "in-app": Profile(10, 300, repeated=0.01, never_billed=0.2),
    "interstitial": Profile(60, 1800, repeated=0.01, never_billed=0.4),
}
