"""What a benchmark is given, and what it gives back.

A benchmark is a module in benchmarks/, named for it with "_" in place of "-", that has

    def run(bench: Bench) -> list[Result]

A C++ program that it needs is a folder beside this file, with a CMakeLists.txt.
"""

import ctypes
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from stack.base import ROOT, StackError, private_folder
from stack.deployment import Deployment, base_settings, choose_ports
from stack.ports import PortBlock
from stack.process import Process

T = TypeVar("T")
ProcessT = TypeVar("ProcessT", bound=Process)


class Peer(NamedTuple):
    name: str
    rates: Sequence[float]  # One for each round.


@dataclass(frozen=True)
class Result:
    name: str
    ours: float
    peer: float
    peer_name: str
    unit: str
    goal: float  # The least ratio that meets it, or the greatest if `lower_is_better`.
    lower_is_better: bool = False
    spread: tuple[float, float] | None = None  # The least and greatest ratio of any round.

    @classmethod
    def of_rounds(
        cls, name: str, ours: Sequence[float], peer: Peer, unit: str, goal: float
    ) -> "Result":
        """The medians of rounds that took turns."""
        ratios = [our / their for our, their in zip(ours, peer.rates, strict=True)]
        medians = statistics.median(ours), statistics.median(peer.rates)
        return cls(name, *medians, peer.name, unit, goal, spread=(min(ratios), max(ratios)))

    @classmethod
    def against_limit(cls, name: str, ours: float, limit: float, unit: str) -> "Result":
        """For a goal with no peer, such as a time: the limit takes the peer's place."""
        return cls(name, ours, limit, "limit", unit, goal=1, lower_is_better=True)

    @property
    def ratio(self) -> float:
        return self.ours / self.peer

    @property
    def meets_goal(self) -> bool:
        return self.ratio <= self.goal if self.lower_is_better else self.ratio >= self.goal


class Bench:
    """One benchmark's folder and ports. What is on `cleanup` is undone when it ends."""

    def __init__(self, folder: Path, cleanup: ExitStack, *, quick: bool) -> None:
        self.folder = folder
        self.cleanup = cleanup
        self.quick = quick

    def sized(self, *, quick: T, full: T) -> T:
        return quick if self.quick else full

    def install(self, *packages: str) -> None:
        """Debian packages, as tools/setup takes them."""
        subprocess.run([ROOT / "tools/setup", *packages], check=True)

    def build(self, *targets: str) -> Path:
        """Returns the folder that holds the programs."""
        subprocess.run([ROOT / "tools/build", *targets], check=True)
        return ROOT / "build/bin"

    def ports(self) -> PortBlock:
        block = PortBlock()
        self.cleanup.callback(block.release)
        return block

    def own(self, process: ProcessT) -> ProcessT:
        self.cleanup.callback(process.kill)
        return process

    def deployment(self, name: str, jdbc: str = "", brokers: str = "") -> Deployment:
        """Daemons, none started yet, with a folder and ports of their own."""
        folder = private_folder(self.folder / name)
        ports = choose_ports(self.ports())
        deployment = Deployment(folder, ports, base_settings(folder, ports, jdbc, brokers))
        self.cleanup.callback(deployment.stop)
        return deployment


def cpu_seconds(process: Process) -> float:
    """User and system time so far: all threads, and the children that it has waited for."""
    pid = process.pid
    if pid is None:
        raise process.failure("has ended")
    # /proc counts in hundredths of a second, which is too coarse for a short or idle run.
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    times = psutil.Process(pid).cpu_times()
    return time.clock_gettime(clock.value) + times.children_user + times.children_system


def check(what: str, found: object, expected: object) -> None:
    """Ends the benchmark if an output is wrong, since its speed then means nothing."""
    if found != expected:
        raise StackError(f"{what}: expected {expected!r}, but found {found!r}")


def say(text: str) -> None:
    print(f"==> {text}", file=sys.stderr, flush=True)
