"""The store with nothing to do, with a million live keys, and with five million."""

import time

import psutil

from bench.harness import Bench, Result, cpu_seconds, say
from bench.store_rig import Load, StoreRig

STEP = 1_000_000
STEPS = 5


def measure_idle(rig: StoreRig, seconds: float) -> list[Result]:
    before = cpu_seconds(rig.daemon)
    time.sleep(seconds)
    percent = 100 * (cpu_seconds(rig.daemon) - before) / seconds
    megabytes = psutil.Process(rig.daemon.pid).memory_info().rss / 1e6
    return [
        Result.against_limit("store-idle-cpu", percent, 1, "% of a core"),
        Result.against_limit("store-idle-memory", megabytes, 50, "MB"),
    ]


def run(bench: Bench) -> list[Result]:
    rig = StoreRig(bench, Load(bench), "store")
    idle = measure_idle(rig, bench.sized(quick=3, full=20))
    rates = [rig.write(STEP)]
    restart = Result.against_limit("store-restart", rig.crash_and_check(), 2, "s, a million keys")
    rates += [rig.write(STEP) for _ in range(STEPS - 1)]
    say("writes per CPU second, by million: " + ", ".join(f"{rate:,.0f}" for rate in rates))
    rig.crash_and_check()
    unit = "writes per CPU second, fifth million"
    return [Result("store-scale", rates[-1], rates[0], "the first", unit, goal=0.8), restart, *idle]
