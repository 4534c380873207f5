"""Reading 10,000 campaigns from MySQL and compiling them, after an edit that changes them all."""

import statistics
from decimal import Decimal

from bench.harness import Bench, Result, check
from bench.loop_rig import LoopRig
from stack.daemon import MANAGER

COUNT = 10_000


def run(bench: Bench) -> list[Result]:
    rig = LoopRig(bench, COUNT)
    rig.stack.start()
    rig.wait_for_permits(COUNT)
    times = []
    for price in range(3, 3 + bench.sized(quick=3, full=9)):
        rig.database.execute("UPDATE banners SET bid_ecpm = %s", price)
        rig.stack.api("Update#", campaign=COUNT)
        times.append(rig.stack[MANAGER].metric("crosstalk_campaign_read_seconds"))
        creatives = rig.stack.api("GetCampaign#", campaign=COUNT)["node"]["creatives"]
        check("prices", [each["price"] for each in creatives], [Decimal(price)] * 2)
        check("active campaigns", len(rig.stack.api("ListCampaigns#")["campaigns"]), COUNT)
    return [Result.against_limit("campaigns", statistics.median(times), 1, "s for 10,000")]
