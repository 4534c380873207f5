"""A store under a load of bid records, for the benchmarks that measure it."""

import mmap
import socket
import subprocess
import time
from pathlib import Path

from bench.harness import Bench, check, cpu_seconds
from stack.base import HOST
from stack.daemon import STORE

SYNC_WAIT_S = 1.2  # Both the store and Redis sync each second, and the last sync counts too.


def warm_memory() -> None:
    """A virtual machine pays many times over for pages that it has not used lately, which would
    make the result depend on what ran before. This frees used ones: more than a round needs, since
    the kernel hands a sixteenth of all free pages back to its host every two seconds."""
    with mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE) as pages:
        pages.madvise(mmap.MADV_HUGEPAGE)
        pages[:: mmap.PAGESIZE] = bytes(len(pages) // mmap.PAGESIZE)


class Load:
    """Bid records, each under a key of its own, that outlive the benchmark."""

    def __init__(self, bench: Bench) -> None:
        self._program = bench.build(STORE, "store-load") / "store-load"
        self._expire_ms = int((time.time() + 3600) * 1000)

    def command(self, first: int, count: int) -> list[str | Path]:
        return [self._program, str(first), str(count), str(self._expire_ms)]

    def record(self, number: int) -> tuple[str, str]:
        """Its key and its body."""
        lines = subprocess.check_output(self.command(number, 1), text=True).splitlines()
        return lines[4], lines[6]


class StoreRig:
    def __init__(self, bench: Bench, load: Load, name: str) -> None:
        self._load = load
        self._deployment = bench.deployment(name)
        self._deployment.start(STORE)
        self.daemon = self._deployment[STORE]
        self.written = 0

    def write(self, count: int) -> float:
        """Returns writes per CPU second. The load checks that each one reaches its subscriber."""
        urls = [f"tcp://{HOST}:{self._deployment.ports[name]}" for name in ("PUBPORT", "SUBPORT")]
        warm_memory()
        before = cpu_seconds(self.daemon)
        subprocess.run([*self._load.command(self.written, count), *urls], check=True)
        time.sleep(SYNC_WAIT_S)
        self.written += count
        return count / (cpu_seconds(self.daemon) - before)

    def crash_and_check(self) -> float:
        """Returns the seconds from the start of a new store until it was ready."""
        self.daemon.kill()
        started = time.monotonic()
        self.daemon.start()
        seconds = time.monotonic() - started

        _, body = self._load.record(self.written - 1)
        record = f"{len(body):6}{body}".encode()
        address = (HOST, self._deployment.ports["INITPORT"])
        records = found = 0
        with socket.create_connection(address) as connection, connection.makefile("rb") as stream:
            while piece := stream.read(len(record) * 4096):  # All records have one size.
                records += len(piece) // len(record)
                found += piece.count(record)
        check("keys in the store after kill -9", records, self.written)
        check("copies of the last write after kill -9", found, 1)
        return seconds
