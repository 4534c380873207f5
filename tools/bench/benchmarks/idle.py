"""Each daemon's memory and CPU, with 10,000 campaigns, no bidder and no wins."""

import time

import psutil

from bench.harness import Bench, Result, check, cpu_seconds
from bench.loop_rig import LoopRig

COUNT = 10_000


def run(bench: Bench) -> list[Result]:
    rig = LoopRig(bench, COUNT)
    rig.stack.start()
    time.sleep(3)
    seconds = bench.sized(quick=10, full=60)
    before = {name: cpu_seconds(daemon) for name, daemon in rig.stack.daemons.items()}
    time.sleep(seconds)
    results = []
    for name, daemon in rig.stack.daemons.items():
        percent = 100 * (cpu_seconds(daemon) - before[name]) / seconds
        megabytes = psutil.Process(daemon.pid).memory_info().rss / 1e6
        results.append(Result.against_limit(f"idle-cpu {name}", percent, 1, "% of a core"))
        results.append(Result.against_limit(f"idle-memory {name}", megabytes, 50, "MB resident"))
    check("active campaigns", len(rig.stack.api("ListCampaigns#")["campaigns"]), COUNT)
    return results
