"""Parsing ads.txt files in memory, beside the Rust crate `adstxt`.

Ours also checks every field and merges repeats; the crate does neither. The files are the real
ones kept beside the checkout or, without those, generated ones.
"""

import csv
import random
import shutil
import subprocess
from pathlib import Path

from bench.harness import Bench, Peer, Result, check, say
from stack.base import ROOT

REAL = ROOT.parent / "shared/cases/ads-txt/real"
# The crate misses "Direct", and records with a comma in their comment.
PEER_ERROR_MAX = 0.01


def real_files() -> tuple[list[Path], int]:
    """The files, and their number of distinct records."""
    with (REAL / "expected.tsv").open() as table:
        _, *rows = csv.reader(table, delimiter="\t")
    return [REAL / row[0] for row in rows], sum(int(row[1]) for row in rows)


def generated_files(folder: Path) -> tuple[list[Path], int]:
    draw = random.Random(1)
    paths, total = [], 0
    for number in range(20):
        records = [
            f"exchange{draw.randrange(300)}.example, {at}{draw.getrandbits(draw.randint(8, 80)):x}"
            f", {draw.choice(['DIRECT', 'RESELLER', 'RESELLER'])}"
            + draw.choice(["", f", {draw.getrandbits(64):016x}"])
            for at in range(1000, 1000 + draw.randint(50, 2500))
        ]
        lines = records + draw.choices([*records, "", "# A partner's block"], k=len(records) // 5)
        draw.shuffle(lines)
        paths.append(folder / f"{number}.txt")
        paths[-1].write_text("\n".join(lines))
        total += len(records)
    return paths, total


def build_peer(bench: Bench) -> Path:
    if not shutil.which("cargo"):
        bench.install("cargo")
    folder = bench.folder / "peer"
    shutil.copytree(ROOT / "tools/bench/adstxt-parse/peer", folder)
    command = ["cargo", "build", "--release", "--quiet", "--target-dir", "target"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "target/release/peer"


def measure(program: Path, passes: int, files: list[Path]) -> tuple[float, int]:
    """MB per CPU second, and the number of distinct records."""
    seconds, records = subprocess.check_output([program, str(passes), *files]).split()
    return passes * sum(file.stat().st_size for file in files) / 1e6 / float(seconds), int(records)


def run(bench: Bench) -> list[Result]:
    program, peer = bench.build("adstxt-parse") / "adstxt-parse", build_peer(bench)
    files, expected = real_files() if REAL.exists() else generated_files(bench.folder)
    say(f"{len(files)} {'real' if REAL.exists() else 'generated'} files, {expected:,} records")
    passes = bench.sized(quick=100, full=500)
    ours, theirs = [], []
    for _ in range(bench.sized(quick=5, full=9)):
        speed, records = measure(program, passes, files)
        check("our records", records, expected)
        ours.append(speed)
        speed, records = measure(peer, passes, files)
        check(f"the crate's {records} are near", abs(records / expected - 1) < PEER_ERROR_MAX, True)
        theirs.append(speed)
        say(f"ours {ours[-1]:,.0f}, the crate {theirs[-1]:,.0f} MB per CPU second")
    crate = Peer("Rust crate adstxt", theirs)
    return [Result.of_rounds("adstxt-parse", ours, crate, "MB per CPU second", goal=2)]
