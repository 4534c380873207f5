"""A first crawl, from a list to a file of records, beside a Go crawler with 500 workers.

The peer is net/http and encoding/csv, in tools/bench/go-crawler. It keeps no last good copy.
Both try HTTPS first. In `adstxt-crawl` that port is closed, so they go on to HTTP.
"""

import os
import random
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.harness import Bench, Peer, Result, check, say
from stack.base import HOST, ROOT, StackError
from stack.ports import is_listening
from stack.process import Process
from stack.web import make_certificate

FILE_COUNT = 100
LINES_MEAN = 1500  # As in a sample of large publishers' files.


def write_files(folder: Path) -> list[int]:
    """Publishers share resellers' lines, repeat some, and comment. Returns each file's records."""
    chance = random.Random(1)
    systems = [(f"exchange{n}.example", f"{chance.getrandbits(64):016x}") for n in range(300)]
    sellers = []
    for number in range(30_000):
        system, certification = chance.choice(systems)
        account = chance.choice([f"{number}", f"{number}", f"pub-{number:016}"])
        relationship = chance.choices(["RESELLER", "DIRECT", "reseller"], [80, 19, 1])[0]
        line = f"{system}, {account}, {relationship}"
        line += f", {certification}" if chance.random() < 0.6 else ""
        sellers.append(line + (" # video, banner" if chance.random() < 0.02 else ""))
    counts = []
    for number in range(FILE_COUNT):
        size = 10 + int(chance.expovariate(1 / LINES_MEAN) * 6 / 7)
        lines = chance.sample(sellers, size)
        text = "\n".join(["# ads.txt", *lines, *chance.choices(lines, k=size // 6), ""])
        (folder / f"{number:03}.ads").write_text(text)
        counts.append(size + 1)
    return counts


def cpu_seconds_of(command: Sequence[str | Path]) -> float:
    env = {"OPENSSL_CONF": os.devnull}  # Its own default key exchange, X25519, on every machine.
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise StackError(f"{command[0]} failed; the cause is above")
    return usage.ru_utime + usage.ru_stime


def digest_of(path: Path) -> tuple[int, int]:
    """The number of lines, and a sum over them that ignores their order and their dates."""
    with path.open("rb") as lines:
        hashes = [hash(line.partition(b",")[2]) for line in lines]
    return len(hashes), sum(hashes)


def run(bench: Bench) -> list[Result]:
    if not shutil.which("go"):
        bench.install("golang-go")
    folder, ports = bench.folder, bench.ports()
    ctl, peer = bench.build("crosstalkctl") / "crosstalkctl", folder / "go-crawler"
    subprocess.run(["go", "build", "-o", peer, ROOT / "tools/bench/go-crawler/main.go"], check=True)

    domain_count = bench.sized(quick=1500, full=10_000)
    counts = write_files(folder)
    domains = folder / "domains.txt"
    domains.write_text("".join(f"site{number}.co.uk\n" for number in range(domain_count)))
    record_count = sum(counts[number % FILE_COUNT] for number in range(domain_count))
    certificate = make_certificate(folder, ["*.co.uk"])
    http, https, closed = ports.take(), ports.take(), ports.take()
    server = bench.own(Process("web", folder))
    server.spawn([peer, "serve", folder, f"{HOST}:{http}", f"{HOST}:{https}"], [http, https])
    server.wait_for(lambda: is_listening(http) and is_listening(https))

    ours_csv, theirs_csv, kept = folder / "ours.csv", folder / "theirs.csv", folder / "kept"
    crawl: list[str | Path] = [ctl, "adstxt", "crawl", "--config", os.devnull, "--folder", kept]
    crawl += ["--input", domains, "--output", ours_csv, "--ca-file", certificate]
    crawl += ["--connect-to", HOST, "--allow", HOST, "--http-port", str(http), "--https-port"]
    results = []
    for name, secure in (("adstxt-crawl", closed), ("adstxt-crawl-https", https)):
        addresses = [f"{HOST}:{http}", f"{HOST}:{secure}"]
        ours, theirs = [], []
        for _ in range(bench.sized(quick=1, full=3)):
            ours.append(domain_count / cpu_seconds_of([*crawl, str(secure)]))
            seconds = cpu_seconds_of([peer, "crawl", folder, *addresses, theirs_csv])
            theirs.append(domain_count / seconds)
            say(f"{name}: ours {ours[-1]:,.0f}, Go {theirs[-1]:,.0f} domains per CPU second")
            digest = digest_of(ours_csv)
            check("our records", digest[0], record_count)
            check("the peer's records", digest_of(theirs_csv), digest)
            shutil.rmtree(kept)
            ours_csv.unlink()
            theirs_csv.unlink()
        unit = "domains per CPU second"
        results.append(Result.of_rounds(name, ours, Peer("Go", theirs), unit, goal=2))
    return results
