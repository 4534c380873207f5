"""tools/chaos."""

import argparse
import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from faults import trial
from faults.report import print_report
from faults.schedule import Trial, plan
from faults.verdict import Outcome, failures
from stack.base import ROOT, private_folder

# When the first process of these namespaces ends, however that comes about, the kernel ends the
# others and removes their links and mounts. It in turn is killed when this program ends.
ISOLATED = [
    *("setpriv", "--pdeathsig", "KILL", "unshare", "--net", "--mount-proc", "--pid"),
    *(["--map-root-user"] if os.geteuid() else []),
    "--kill-child",
]


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise ValueError
    return number


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/chaos", usage="see tools/chaos --help")
    parser.add_argument("--faults", type=positive, default=200)
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--only", action="append", default=[])
    parser.add_argument("--gone-in", type=positive)
    parser.add_argument("--jobs", type=positive, default=max(1, len(os.sched_getaffinity(0)) // 2))
    parser.add_argument("--dir", type=lambda text: Path(text).expanduser())
    parser.add_argument("--list", action="store_true")
    return parser.parse_args()


def find_programs() -> Path:
    if named := os.environ.get("CROSSTALK_BUILD"):
        return Path(named).resolve()
    if subprocess.call([ROOT / "tools/build", "programs"]):
        sys.exit("tools/chaos: the build failed; the cause is above")
    return ROOT / "build"


def run(trials: list[Trial], folder: Path, build: Path, jobs: int) -> list[Outcome]:
    folders = [private_folder(folder / f"stack-{n}") for n in range(1, len(trials) + 1)]
    environment = os.environ | {"PATH": f"{os.environ['PATH']}:/usr/sbin"}
    children: list[subprocess.Popen[bytes]] = []
    try:
        for each, own in zip(trials, folders, strict=True):
            while sum(child.poll() is None for child in children) >= jobs:
                time.sleep(0.5)
            (own / trial.TRIAL_FILE).write_bytes(pickle.dumps(each))
            command = [*ISOLATED, sys.executable, "-P", "-m", trial.__name__, str(own), str(build)]
            children.append(subprocess.Popen(command, env=environment, start_new_session=True))
        for child in children:
            child.wait()
    finally:
        for child in children:
            child.kill()
            child.wait()
    return [
        pickle.loads(file.read_bytes())
        if (file := own / trial.OUTCOME_FILE).exists()
        else Outcome(troubles=["it ended early; the cause is above"])
        for own in folders
    ]


def main() -> None:
    options = parse_options()
    trials = plan(options.seed, options.faults, options.only, options.gone_in)
    if not trials:
        sys.exit("tools/chaos: no kind of fault has that in its name; --list shows them")
    print(f"Seed {options.seed}", flush=True)
    if options.list:
        for number, each in enumerate(trials, 1):
            for fault in each.faults:
                print(f"stack-{number}: {fault.kind}, {fault.length_s:.1f} s")
        return
    if options.dir and any(options.dir.glob("stack-*")):
        sys.exit(f"tools/chaos: {options.dir} holds an earlier run; name another folder")

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    folder = private_folder(options.dir or Path(tempfile.mkdtemp(prefix="crosstalk-chaos-")))
    found = []
    try:
        outcomes = run(trials, folder, find_programs(), options.jobs)
        print_report(outcomes)
        found = failures(outcomes)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        if not options.dir and not found:
            shutil.rmtree(folder, ignore_errors=True)
    if found:
        sys.exit("\n".join([*(f"FAILED: {failure}" for failure in found), f"Logs: {folder}"]))
    print("All promises held")


if __name__ == "__main__":
    main()
