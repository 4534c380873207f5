"""Each daemon's memory over half an hour at ten times the usual size, under a steady load.

SOAK_MINUTES=30 and SOAK_FACTOR=10 give the length and the size.
"""

import os
import time

from rich.console import Console
from rich.table import Table

from bench.harness import Bench, Result, check, cpu_seconds, say
from bench.scale_rig import CREATIVES, KEY_LIFE_S, ScaleRig, Size, megabytes, ticks
from stack.daemon import DAEMONS, MANAGER, STORE

IS_ON_REQUEST = True
TICKS_PER_S = 5
CAMPAIGNS_PER_WINNER = 50
KEYS_PERIOD_S = 5
TURNOVER_PERIOD_S = 60
EDIT_PERIOD_S = 150
GROWTH_MAX = 1.05


def prepare(bench: Bench, size: Size) -> ScaleRig:
    rig = ScaleRig(bench, size)
    rig.run_only(size.running)
    rig.stack.start(STORE)
    rig.fill_store()
    rig.stack.start()
    rig.wait_for_permits(size.running)
    rig.connect_fleet()
    for number in range(size.bidders):
        rig.fleet("start", f"bidder{number}")
    rig.wait_for_fleet(size.bidders, size.running)
    say("The fleet is loaded")
    return rig


def soak(rig: ScaleRig, minutes: int) -> list[dict[str, float]]:
    """Gives each daemon's least memory in each minute, since an edit borrows much for a moment."""
    size = rig.size
    wins = rig.wins_over(size.campaigns // CAMPAIGNS_PER_WINNER)
    least: list[dict[str, float]] = [{} for _ in range(minutes)]
    for tick in ticks(60 * minutes, 1 / TICKS_PER_S):
        for _ in range(size.wins_per_s // TICKS_PER_S):
            next(wins)
        second, part = divmod(tick, TICKS_PER_S)
        if part:
            continue
        if second % KEYS_PERIOD_S == 0:
            usual = size.keys * KEYS_PERIOD_S // KEY_LIFE_S
            rig.write_keys(min(max(0, size.keys - rig.key_count()), 3 * usual))
        if second % TURNOVER_PERIOD_S == 0:
            oldest = second // TURNOVER_PERIOD_S
            rig.fleet("crash" if oldest % 2 else "stop", f"bidder{oldest}")
            rig.fleet("start", f"bidder{size.bidders + oldest}")
        if second % EDIT_PERIOD_S == 0:
            rig.rename(1 + second // EDIT_PERIOD_S, "Edited")
        minute = least[second // 60]
        for name, daemon in rig.stack.daemons.items():
            minute[name] = min(megabytes(daemon), minute.get(name, float("inf")))
        if second % 60 == 59:
            figures = ", ".join(f"{name} {each:.0f}" for name, each in minute.items())
            say(f"MB in minute {second // 60 + 1}: {figures}; {rig.key_count():,} keys")
    return least


def run(bench: Bench) -> list[Result]:
    minutes = int(os.environ.get("SOAK_MINUTES", "30"))
    size = Size.usual_times(float(os.environ.get("SOAK_FACTOR", "10")))
    rig = prepare(bench, size)
    processes = {**rig.stack.daemons, "mariadb": rig.mariadb}
    before = {name: cpu_seconds(process) for name, process in processes.items()}
    start = time.monotonic()
    least = soak(rig, minutes)
    seconds = time.monotonic() - start
    say(f"The load of {minutes} minutes took {seconds / 60:.1f}")

    shown = range(minutes // 6 or 1, minutes + 1, minutes // 6 or 1)
    table = Table("MB", *(f"Minute {minute}" for minute in shown), "% of a core", box=None)
    for name, process in processes.items():
        sizes = (f"{least[minute - 1][name]:.0f}" if name in DAEMONS else "" for minute in shown)
        table.add_row(name, *sizes, f"{100 * (cpu_seconds(process) - before[name]) / seconds:.1f}")
    Console(stderr=True, width=160).print(table)

    rig.check_ledger()
    rig.wait_for_fleet(size.bidders, size.running)
    edited = {"priced": CREATIVES * size.bidders, "holders": {"Edited": size.bidders}}
    check("the first edit", rig.fleet("campaign", 1), edited)
    check("keys within a tenth", abs(rig.key_count() / size.keys - 1) < 0.1, True)
    check("messages missed", rig.stack[STORE].metric("crosstalk_store_messages_missed_total"), 0)
    say(f"{rig.stack[MANAGER].metric('crosstalk_bidder_commands_total'):,.0f} commands in all")
    # The longest window that fills, that of the keys, has done so by then.
    early, late = least[2 * minutes // 3 - 1], least[-1]
    unit = "MB at the end"
    return [
        Result(f"soak {name}", late[name], early[name], "at two thirds", unit, GROWTH_MAX, True)
        for name in DAEMONS
    ]
