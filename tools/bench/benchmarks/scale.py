"""Each daemon's CPU time and memory at the usual size and at ten times that, step by step.

SCALE_FACTORS=1,10 gives the sizes. SCALE_RUNNING_PERCENT=2 is the share of the campaigns that the
whole fleet holds; one bidder holds them all. SCALE_REGIONS=US,EU makes every limit a shared one.
"""

import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import zmq
from rich.console import Console
from rich.table import Table

from bench.harness import Bench, Result, check, cpu_seconds, say
from bench.scale_rig import CREATIVES, PATIENCE_S, ScaleRig, Size, megabytes, ticks
from stack.base import private_folder
from stack.daemon import DAEMONS, MANAGER, STORE

IS_ON_REQUEST = True
STEADY_S = 30
FAN_OUT_MESSAGES = 2000
CALLS = 200
GROWTH_MAX = 1.25  # Of the cost of a unit of work. Runs differ by a tenth.


@dataclass(frozen=True)
class Step:
    work: float  # In a unit of its own: it only counts beside the same step at another size.
    seconds: float
    cpu: dict[str, float]
    memory: dict[str, float]

    def cost(self, figures: dict[str, float]) -> float:
        return sum(figures.get(name, 0) for name in DAEMONS) / self.work


class Course:
    """Takes one stack through the steps."""

    def __init__(self, rig: ScaleRig) -> None:
        self.steps: dict[str, Step] = {}
        self._rig = rig
        self._size = rig.size

    def run(self) -> None:
        rig, size = self._rig, self._size
        self._store()
        with self._step("start", size.campaigns):
            rig.stack.start()
            rig.wait_for_permits(size.campaigns)
        rig.connect_fleet()
        time.sleep(10)
        with self._step("idle", size.campaigns):
            time.sleep(STEADY_S)

        rig.run_only(size.running)
        rig.wait_for_permits(size.running)
        self._steer("fleet", size.bidders, size.running)
        for number in range(size.bidders):
            rig.fleet("stop", f"bidder{number}")
        rig.run_only(size.campaigns)
        rig.wait_for_permits(size.campaigns)
        self._steer("one bidder", 1, size.campaigns)
        self._pace()

    @contextlib.contextmanager
    def _step(self, name: str, work: float) -> Iterator[None]:
        def clocks() -> dict[tuple[str, int | None], float]:
            everything = [*self._rig.stack.daemons.values(), self._rig.mariadb]
            return {(one.name, one.pid): cpu_seconds(one) for one in everything if one.running}

        before, start = clocks(), time.monotonic()
        yield
        seconds = time.monotonic() - start
        cpu = {key[0]: now - before.get(key, 0) for key, now in clocks().items()}
        memory = {one.name: megabytes(one) for one in self._rig.stack.daemons.values()}
        self.steps[name] = Step(work, seconds, cpu, memory)
        busiest = sorted(cpu, key=cpu.__getitem__, reverse=True)[:4]
        shares = (f"{one} {cpu[one]:.2f} s, {memory.get(one, 0):.0f} MB" for one in busiest)
        say(f"{name}: {seconds:.2f} s; {'; '.join(shares)}")

    def _store(self) -> None:
        rig, size = self._rig, self._size
        rig.stack.start(STORE)
        with self._step("write keys", size.keys):
            rig.fill_store(first_end_s=2 * PATIENCE_S)
            time.sleep(1.2)
        rig.stack[STORE].kill()
        with self._step("restart the store", size.keys):
            rig.stack.start(STORE)
        check("keys after kill -9", rig.key_count(), size.keys)

        # The fleet shares a connection, so here is what it costs to give each bidder its own.
        with zmq.Context() as context, contextlib.ExitStack() as sockets:
            publisher = sockets.enter_context(context.socket(zmq.PUB))
            listeners = [
                sockets.enter_context(context.socket(zmq.SUB)) for _ in range(size.bidders)
            ]
            publisher.hwm = 0
            publisher.connect(rig.urls[0])
            for listener in listeners:
                listener.connect(rig.urls[1])
                listener.subscribe("freqgov")
            while not all(listener.poll(10) for listener in listeners):
                publisher.send_multipart([b"freqgov", b""])
            bodies = [b"%250d" % number for number in range(FAN_OUT_MESSAGES)]
            with self._step("relay to every bidder", size.bidders):
                for body in bodies:
                    publisher.send_multipart([b"freqgov", body])
                    time.sleep(0.001)
                for listener in listeners:
                    listener.rcvtimeo = 60_000
                    received = filter(None, (listener.recv_multipart()[1] for _ in iter(int, 1)))
                    check("all relayed", [*itertools.islice(received, len(bodies))] == bodies, True)

    def _trade(self, campaigns: int) -> None:
        wins = self._rig.wins_over(campaigns)
        for _ in ticks(STEADY_S, 0.1):
            for _ in range(self._size.wins_per_s // 10):
                next(wins)
        self._rig.check_ledger()

    def _steer(self, who: str, bidders: int, campaigns: int) -> None:
        rig, size = self._rig, self._size
        pairs = bidders * campaigns
        with self._step(f"{who}: load", pairs):
            for number in range(bidders):
                rig.fleet("start", f"bidder{number}")
            rig.wait_for_fleet(bidders, campaigns)
        with self._step(f"{who}: wins", size.wins_per_s):
            self._trade(campaigns)
        rig.wait_for_fleet(bidders, campaigns)

        # Any edit has all rows read, and each of these reaches all bidders.
        with self._step(f"{who}: an edit", size.campaigns):
            rig.rename(1, who)
            edited = {"priced": CREATIVES * bidders, "holders": {who: bidders}}
            rig.wait(lambda: rig.fleet("campaign", 1) == edited, "the edit")
        with self._step(f"{who}: a budget's end", size.bidders):
            for _ in range(100):
                rig.win(campaigns, campaigns, Decimal(1000))
            rig.wait(lambda: rig.fleet("campaign", campaigns)["priced"] == 0, "the pause")
        rig.wait_for_fleet(bidders, campaigns - 1)

        with self._step(f"{who}: GetBudget", 1):
            for campaign in range(1, CALLS + 1):
                reply = rig.stack.api("GetBudget#", campaign=campaign)
                check("a budget", reply.get("total_budget"), 1000)
        with self._step(f"{who}: ListCampaigns", campaigns):
            check("campaigns", len(rig.stack.api("ListCampaigns#")["campaigns"]), campaigns - 1)
        with self._step(f"{who}: GetStatus", pairs):
            held = [len(one["campaigns"]) for one in rig.stack.api("GetStatus#")["refreshList"]]
            check("campaigns held", held, [campaigns] * bidders)

        rig.stack[MANAGER].stop()
        before = rig.fleet("count")
        with self._step(f"{who}: restart the manager", pairs + size.campaigns):
            rig.stack.start(MANAGER)
            due = before["prices"] + CREATIVES * pairs
            rig.wait(lambda: rig.fleet("count")["prices"] >= due, "every price to be sent")
            rig.wait_for_fleet(bidders, campaigns - 1)
        check("adds and deletes after a restart", rig.fleet("count")["reloads"], before["reloads"])
        rig.database.execute(
            "UPDATE campaigns SET budget_limit_daily = 500 WHERE id = %s", campaigns
        )

    def _pace(self) -> None:
        rig, size = self._rig, self._size
        rig.database.execute("INSERT INTO crosstalk_pacing SELECT id, 'even' FROM campaigns")
        rig.wait(lambda: rig.stack.api("GetValues#", campaign=1).get("planned"), "a plan")
        with self._step("one bidder: wins, all paced", size.wins_per_s):
            self._trade(size.campaigns)


def table_of(size: Size, steps: dict[str, Step]) -> Table:
    names = [*DAEMONS, "mariadb"]
    title = f"{size}, running={size.running}: CPU seconds / MB resident at the end"
    table = Table("Step", "Seconds", *names, title=title, box=None)
    for name, step in steps.items():
        cells = (f"{step.cpu.get(one, 0):.2f} / {step.memory.get(one, 0):.0f}" for one in names)
        table.add_row(name, f"{step.seconds:.2f}", *(cell.removesuffix(" / 0") for cell in cells))
    return table


def measure(bench: Bench, factor: str) -> dict[str, Step]:
    size = Size.usual_times(float(factor))
    with contextlib.ExitStack() as cleanup:
        folder = private_folder(bench.folder / factor)
        course = Course(ScaleRig(Bench(folder, cleanup, quick=False), size))
        course.run()
    Console(stderr=True, width=200).print(table_of(size, course.steps))
    return course.steps


def run(bench: Bench) -> list[Result]:
    factors = os.environ.get("SCALE_FACTORS", "1,10").split(",")
    runs = {float(factor): measure(bench, factor) for factor in factors}
    small, large = runs[min(runs)], runs[max(runs)]

    def growth(name: str, before: float, after: float, unit: str) -> Result:
        return Result(name, after / before, 1, "the smaller size", unit, GROWTH_MAX, True)

    results = [
        growth(
            f"scale {name}", small[name].cost(small[name].cpu), step.cost(step.cpu), "CPU a unit"
        )
        for name, step in large.items()
    ]
    for name in ("write keys", "idle", "one bidder: wins", "fleet: load"):
        before, after = (each[name].cost(each[name].memory) for each in (small, large))
        results.append(growth(f"scale-memory {name}", before, after, "memory a unit"))
    return results
