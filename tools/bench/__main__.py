"""tools/bench/run."""

import argparse
import contextlib
import importlib
import json
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType
from typing import TextIO

from rich.console import Console
from rich.table import Table

from bench import benchmarks
from bench.harness import Bench, Result, say
from stack.base import StackError

JSON_MEMBERS = ("name", "ours", "peer", "peer_name", "unit", "ratio")
NAMES = [module.name.replace("_", "-") for module in pkgutil.iter_modules(benchmarks.__path__)]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/bench/run")
    for flag in ("--quick", "--json", "--list"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("names", nargs="*", type=lambda name: name.lower().replace("_", "-"))
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in NAMES:
            parser.error(f"there is no benchmark {name}; there are: {', '.join(NAMES)}")
    return arguments


def reserve_standard_output() -> TextIO:
    """Sends whatever a benchmark or its children print to standard error."""
    reserved = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return reserved


def module_of(name: str) -> ModuleType:
    return importlib.import_module(f"{benchmarks.__name__}.{name.replace('-', '_')}")


def usual_names(*, quick: bool) -> list[str]:
    """--quick leaves out a module that sets IS_SLOW. With IS_ON_REQUEST, it runs only if named."""
    marks = {"IS_ON_REQUEST", "IS_SLOW"} if quick else {"IS_ON_REQUEST"}
    return [name for name in NAMES if marks.isdisjoint(vars(module_of(name)))]


def run(name: str, *, quick: bool) -> list[Result]:
    module = module_of(name)
    with contextlib.ExitStack() as cleanup:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="crosstalk-bench-"))
        results: list[Result] = module.run(Bench(Path(folder).resolve(), cleanup, quick=quick))
        return results


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def table_of(results: list[Result]) -> Table:
    table = Table("Name", "Ours", "Peer", "Unit", "Ratio", "Spread", "Goal", box=None)
    for result in results:
        bound = "at most" if result.lower_is_better else "at least"
        table.add_row(
            result.name,
            figure(result.ours),
            f"{figure(result.peer)} ({result.peer_name})",
            result.unit,
            f"{result.ratio:.2f}",
            "{:.2f} to {:.2f}".format(*result.spread) if result.spread else "",
            f"{bound} {result.goal:g}: {'met' if result.meets_goal else 'MISSED'}",
        )
    return table


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print(*NAMES, sep="\n")
        return 0
    results: list[Result] = []
    failed = False
    with reserve_standard_output() as output:
        for name in arguments.names or usual_names(quick=arguments.quick):
            say(f"Benchmark {name}")
            try:
                results += run(name, quick=arguments.quick)
            except (StackError, subprocess.SubprocessError) as failure:
                print(f"tools/bench/run: {name} failed: {failure}", file=sys.stderr)
                failed = True
        if arguments.json:
            rows = [{member: getattr(each, member) for member in JSON_MEMBERS} for each in results]
            print(json.dumps(rows, indent=2), file=output)
        else:
            Console(file=output, width=None if output.isatty() else 160).print(table_of(results))
    return 1 if failed else 0


try:
    sys.exit(main())
except KeyboardInterrupt:
    sys.exit(130)
