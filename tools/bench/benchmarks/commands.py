"""How long each API and crosstalkctl command, a start, an edit and a new bidder take.

Each is timed with 100 campaigns and with 10,000, of which a simulated bidder holds at most 1,000.
"""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench.harness import Bench, Result, check
from bench.loop_rig import LoopRig
from market.bidder import Bidder
from stack.base import ROOT, wait_until
from stack.daemon import DAEMONS, MANAGER

IS_SLOW = True
HELD_MAX = 1000
ROUNDS = 5
COMMAND_MS_MAX = 1000  # A person at a terminal does not wait.
RECOVERY_MS_MAX = 5000

ONE: dict[str, object] = {"campaign": 1}
CREATIVE = ONE | {"creative": 1}
API: list[tuple[str, dict[str, object]]] = [
    *((name, {}) for name in ("Ping", "ListCampaigns", "GetOverview", "GetDifferences")),
    *((name, {}) for name in ("GetReason", "GetValues", "GetSpendRate", "GetStatus", "Dump")),
    *((name, {}) for name in ("GetBiddersStatus", "Refresh", "StopBidder", "StartBidder")),
    *((name, ONE) for name in ("GetCampaign", "GetJson", "GetReason", "GetBudget")),
    *((name, ONE) for name in ("GetValues", "GetPacing", "ReleaseMissing", "GetWeights")),
    *((name, ONE) for name in ("Delete", "Update", "AddCampaign")),
    ("GetPrice", CREATIVE),
    ("SetPrice", {**CREATIVE, "price": "2.{round}"}),
    ("SetBudget", {**ONE, "total": "10{round}"}),
    ("SetPacing", {**ONE, "pacing": "fast"}),
    ("SetWeights", {**ONE, "weights": "1=1{round}"}),
    ("ConfigureAws", {"command": "delete unused"}),
    ("Future", {"asyncid": "unknown"}),
]
CTL = [
    *("status", "campaigns", "why 2", "bidders", "doctor", "differences", "gaps", "dead-letters"),
    *("budget 2", "budget 2 --daily 5{round}", "price 2 2", "price 2 2 3.{round}", "pacing 2"),
    *("weights 2 2=1{round}", "release 2", "stop --all", "start --all", "report"),
    *("health crosstalk-manager", "completion bash", "campaigns export", "campaigns apply {file}"),
]
NEEDS_ATTENTION = 5


def median_ms(action: Callable[[int], object], rounds: int = ROUNDS) -> float:
    times = []
    for number in range(1, rounds + 1):
        start = time.perf_counter()
        action(number)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


class Operator:
    def __init__(self, rig: LoopRig, held: int) -> None:
        self._rig = rig
        self._held = held
        self._file = rig.stack.folder / "campaigns.yaml"

    def time_all(self) -> Iterator[tuple[str, float, float]]:
        """Each one's name, milliseconds and limit."""
        yield "start of all daemons", median_ms(self._start, 1), RECOVERY_MS_MAX
        bidder = self._rig.start_bidder()
        yield "a new bidder's load", median_ms(partial(self._load, bidder), 1), 50 * self._held
        yield "an edit in MySQL", median_ms(partial(self._edit, bidder)), RECOVERY_MS_MAX
        for name, members in API:
            label = " ".join([f"{name}#", *members])
            yield label, median_ms(partial(self._call, name, members)), COMMAND_MS_MAX
        for line in CTL:
            label = f"crosstalkctl {line.format(round=0, file='FILE')}"
            yield label, median_ms(partial(self._run, line)), COMMAND_MS_MAX
        for name in DAEMONS:
            yield (
                f"kill -9 of {name}",
                median_ms(partial(self._crash, name), 1),
                2 * RECOVERY_MS_MAX,
            )

    def _start(self, _: int) -> None:
        self._rig.stack.start()
        self._rig.wait_for_permits(self._held)

    def _load(self, bidder: Bidder, _: int) -> None:
        def count_priced() -> int:
            time.sleep(0.1)
            return sum(all(price for _, price in each) for each in bidder.prices().values())

        wait_until(lambda: count_priced() == self._held, "every price", timeout_s=600)

    def _edit(self, bidder: Bidder, number: int) -> None:
        self._rig.database.execute("UPDATE banners SET bid_ecpm = %s WHERE id = 3", 10 + number)
        wait_until(lambda: ("3", 10 + number) in bidder.prices()["3"], "the new price")

    def _call(self, name: str, members: dict[str, object], number: int) -> None:
        body = json.dumps({"type": f"{name}#", **members}).replace("{round}", str(number))
        reply = self._rig.stack[MANAGER].request("/api", body)
        check(f"{name}# works: {reply.text[:200]}", '"error":false' in reply.text, True)

    def _run(self, line: str, number: int) -> None:
        config = self._rig.stack[MANAGER].launch.config
        command: list[str | Path] = [ROOT / "build/bin/crosstalkctl", "--config", config]
        command += line.format(round=number, file=self._file).split()
        with (self._file if line == "campaigns export" else Path(os.devnull)).open("w") as output:
            status = subprocess.call(command, stdout=output)
        check(f"crosstalkctl {line} works", status in (0, NEEDS_ATTENTION), True)

    def _crash(self, name: str, _: int) -> None:
        self._rig.stack[name].restart()
        self._start(0)


def run(bench: Bench) -> list[Result]:
    bench.build("crosstalkctl")
    rig = LoopRig(bench, 10_000)
    rig.stack.settings["app.dump_file"] = str(bench.folder / "dump.json")
    results = []
    for count in (10_000, 100):
        held = min(count, HELD_MAX)
        for table, column in (("banners", "campaign_id"), ("campaigns", "id"), ("targets", "id")):
            rig.database.execute(f"DELETE FROM {table} WHERE {column} > {count}")
        rig.database.execute("DELETE FROM campaigns_rtb_standards WHERE campaign_id > %s", count)
        rig.database.execute("UPDATE campaigns SET status = 'offline' WHERE id > %s", held)
        for name, milliseconds, limit in Operator(rig, held).time_all():
            results.append(Result.against_limit(f"{count}: {name}", milliseconds, limit, "ms"))
        rig.stack.stop()
    return results
