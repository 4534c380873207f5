"""The index of sellers at 1 million domains and 100 million records; a tenth of that if quick.

A lookup is the whole verdict, from the texts of the question, in one thread and without HTTP.
Memory and the restart are those of the real `inventory`.
"""

import subprocess
import time

import psutil

from bench.harness import Bench, Result, check, say
from stack.daemon import INVENTORY, Daemon

RECORDS_PER_DOMAIN = 100


def resident_bytes(daemon: Daemon) -> int:
    return psutil.Process(daemon.pid).memory_info().rss


def run(bench: Bench) -> list[Result]:
    program = bench.build("adstxt-index", INVENTORY) / "adstxt-index"
    domains = bench.sized(quick=100_000, full=1_000_000)
    records = domains * RECORDS_PER_DOMAIN
    folder = bench.folder / "adstxt"
    daemon = bench.deployment("index").define(INVENTORY, {"adstxt.folder": str(folder)})

    def serves() -> bool:
        try:
            return daemon.request("/adstxt").status == 200
        except OSError:
            return False

    def restart() -> float:
        daemon.kill()
        started = time.monotonic()
        daemon.start(wait=False)
        daemon.wait_for(serves)
        return time.monotonic() - started

    restart()
    empty_bytes = resident_bytes(daemon)
    daemon.kill()
    subprocess.run([program, "fill", folder, str(domains)], check=True)
    stored_bytes = sum(file.stat().st_size for file in folder.iterdir())
    say(f"{records:,} records take {stored_bytes / records:.1f} bytes each on disk")

    restart_s = restart()
    check("records served", daemon.request("/adstxt").json()["records"], records)
    question = "domain=publisher7.com&system=exchange21.com&account="
    reply = daemon.request(f"/adstxt/check?{question}{100_000 + domains + 21}").json()
    check("the verdict on a domain's own account", reply["verdict"], "authorised")
    bytes_each = (resident_bytes(daemon) - empty_bytes) / records
    daemon.kill()

    nanoseconds, wrong = subprocess.check_output([program, "ask", folder, str(domains)]).split()
    check("wrong verdicts", int(wrong), 0)
    return [
        Result.against_limit("adstxt-index lookup", float(nanoseconds), 1000, "CPU ns"),
        Result.against_limit("adstxt-index memory", bytes_each, 8, "bytes a record"),
        Result.against_limit("adstxt-index restart", restart_s, 10, "s"),
    ]
