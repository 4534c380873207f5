"""How long a bidder takes over things, in seconds."""

from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class Timing:
    # Work. Any of these may be 0.
    recompile_delay_s: float = 1.0
    halt_s: float = 0.5
    missing_campaign_wait_s: float = 5.0
    deadman_second_look_s: float = 2.0
    # Each SetPrice takes a random part of this, so two of them can land in either order.
    set_price_s: float = 0.02
    # Taking in a write of the campaign list, which a command sent after it can overtake.
    list_lag_s: float = 0.05

    # Periods. The keys that are written keep their stock lifetimes.
    pool_period_s: float = 5.0
    status_period_s: float = 15.0
    echo_period_s: float = 60.0
    deadman_period_s: float = 60.0

    def scale_work(self, factor: float) -> Self:
        work = {name: value for name, value in vars(self).items() if "period" not in name}
        return replace(self, **{name: value * factor for name, value in work.items()})

    def scale_periods(self, factor: float) -> Self:
        periods = {name: value for name, value in vars(self).items() if "period" in name}
        return replace(self, **{name: value * factor for name, value in periods.items()})


STOCK = Timing()
QUICK = STOCK.scale_work(0.05).scale_periods(0.05)
