"""From a leader's end to its standby's acting on a win that was written after that."""

import json
import time
from collections.abc import Callable
from functools import partial

from bench.harness import Bench, Result, check, say
from bench.loop_rig import LoopRig
from market.wire import now_ms
from stack.base import wait_until
from stack.daemon import CONTROLLER, MANAGER, Daemon
from stack.standby import define_standby_controller, define_standby_manager, leads

LIMIT_S = 5
IS_SLOW = True


def run(bench: Bench) -> list[Result]:
    rounds = bench.sized(quick=1, full=5)
    count = bench.sized(quick=10, full=100)
    rig = LoopRig(bench, count)
    spare_port = bench.ports().take
    controllers = [define_standby_controller(rig.stack, spare_port)]
    rig.stack.start()
    controllers.append(rig.stack[CONTROLLER])
    managers = [rig.stack[MANAGER], define_standby_manager(rig.stack, spare_port)]
    bidder = rig.start_bidder()
    unspent = [str(campaign) for campaign in range(1, count + 1)]

    def bids(campaign: str) -> bool:
        return any(price for _, price in bidder.prices().get(campaign, []))

    def has_stopped(campaign: str, manager: Daemon) -> bool:
        """For its budget, and not merely because its permit has run out."""
        question = json.dumps({"type": "GetReason#", "campaign": campaign})
        return not bids(campaign) and "exceeds" in manager.request("/api", question).text

    def measure(pair: list[Daemon], fault: Callable[[Daemon], None]) -> float:
        for daemon in pair:
            daemon.start(wait=False)
        time.sleep(2)  # Until all clients know of both.
        wait_until(lambda: all(map(bids, unspent)), "the campaigns", 120)
        (leader,) = filter(leads, pair)
        manager = next(each for each in managers if each is not leader)
        campaign = unspent.pop()
        ids = {"hash": campaign, "adId": campaign, "cridId": campaign, "pubId": "nexage"}
        began = time.monotonic()
        fault(leader)
        rig.kafka.produce("wins", [json.dumps({**ids, "price": "1000", "timestamp": now_ms()})])
        wait_until(partial(has_stopped, campaign, manager), "the take-over")
        took = time.monotonic() - began
        leader.thaw()
        return took

    results = []
    for name, pair in (("controller", controllers), ("manager", managers)):
        for fault in (Daemon.kill, Daemon.freeze):
            times = [measure(pair, fault) for _ in range(rounds)]
            say(f"{name}, {fault.__name__}: {', '.join(f'{each:.2f}' for each in times)} s")
            title = f"takeover-{name}-{fault.__name__}"
            results.append(Result.against_limit(title, max(times), LIMIT_S, "s at worst"))
    (row,) = rig.database.execute("SELECT SUM(wins) AS wins FROM crosstalk_spend_total")
    check("the ledger's wins", row["wins"], 4 * rounds)
    return results
