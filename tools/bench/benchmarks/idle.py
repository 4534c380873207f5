"""Each daemon's memory and CPU with no bidder and no wins: at 1,000 campaigns, and at 10,000."""

import time

import psutil

from bench.harness import Bench, Result, check, cpu_seconds
from bench.loop_rig import LoopRig


def measure(rig: LoopRig, count: int, seconds: float) -> list[Result]:
    rig.database.execute("UPDATE campaigns SET regions = IF(id <= %s, 'US', 'EU')", count)
    rig.stack.start()
    time.sleep(3)
    before = {name: cpu_seconds(daemon) for name, daemon in rig.stack.daemons.items()}
    time.sleep(seconds)
    results = []
    for name, daemon in rig.stack.daemons.items():
        percent = 100 * (cpu_seconds(daemon) - before[name]) / seconds
        megabytes = psutil.Process(daemon.pid).memory_info().rss / 1e6
        results += [
            Result.against_limit(f"idle-cpu {count} {name}", percent, 1, "% of a core"),
            Result.against_limit(f"idle-memory {count} {name}", megabytes, 50, "MB resident"),
        ]
    check("active campaigns", len(rig.stack.api("ListCampaigns#")["campaigns"]), count)
    rig.stack.stop()
    return results


def run(bench: Bench) -> list[Result]:
    rig = LoopRig(bench, 10_000)
    seconds = bench.sized(quick=5, full=20)
    return [*measure(rig, 1_000, seconds), *measure(rig, 10_000, seconds)]
