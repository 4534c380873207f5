"""Usage: layers.py BUILD

Checks the layers of docs/architecture.md, on the sources and on a finished build's objects:

- A pure library reaches no socket, file, thread or clock, through any chain of our own code.
- A service or tool includes only its own files and libs/, and a library only libs/.
- An outside library's headers are included only by the folders that wrap it.
"""

import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Every other folder of libs/ must be pure, so a new one is until it is listed here.
IMPURE_LIBRARIES = """
    audit budget_link crawler daemon daemon_client directory elastic election http http_client
    kafka ledger log log_files logger loop mysql notebook postgres uploads zeromq
"""

# These look a time zone up by its name, for a setting or a request. No pure file may call them.
ZONE_READERS = {"budget/zone.cpp", "reports/query.cpp", "reports/zone_names.cpp"}

IMPURE_CALL = re.compile(
    r"""
      (socket|connect|bind|getaddrinfo|(epoll|eventfd|timerfd)\w*|p?poll|select)$
    | (__)?(f?open(at)?|[fl]?stat|opendir|p?read|p?write|fread|fwrite|v?f?printf|f?puts)
        (64)?(_chk|_2)?$
    | (pthread_create|fork|posix_spawnp?|system|getenv|stdin|stdout|stderr)$
    | (time|clock|clock_gettime|gettimeofday|localtime(_r)?|mktime|u?sleep|(clock_)?nanosleep)$
    | std::(filesystem|thread|cin|cout|cerr|basic_filebuf|basic_[io]?fstream|.*_clock::now)\b
    | absl::.*\b(Now|GetCurrentTimeNanos|load_time_zone|local_time_zone)\(
    | fmt::.*::vprint\(
    | (curl_(easy|multi)_|PQ|rd_kafka_|spdlog::|sql::|sqlite3_|zmq_)
    """,
    re.VERBOSE,
)

WRAPPERS = {
    "boost/beast": {"libs/http"},
    "cppconn/": {"libs/mysql"},
    "curl/": {"libs/http_client"},
    "libpq": {"libs/postgres"},
    "librdkafka/": {"libs/kafka"},
    "parquet/": {"tools/parquet-reader"},
    "spdlog/": {"libs/log"},
    "sqlite3": {"libs/directory"},
    "zmq": {"libs/zeromq", "libs/logger"},
}


@dataclass
class Symbols:
    defined: set[str] = field(default_factory=set)
    needed: set[str] = field(default_factory=set)


def read_symbols(build: Path) -> dict[str, Symbols]:
    """Of each source in libs/, named as in "budget/book.cpp"."""
    archives = sorted(build.glob("libs/*/*.a"))
    listing = subprocess.check_output(["nm", "-ACg", *archives], text=True)
    objects: dict[str, Symbols] = defaultdict(Symbols)
    line = re.compile(r"^.*/(\w+)/\w+\.a:(.+?)\.o:\S* +([UTBD]) (.*)$", re.MULTILINE)
    for library, source, kind, name in line.findall(listing):
        symbols = objects[f"{library}/{source}"]
        (symbols.needed if kind == "U" else symbols.defined).add(name)
    return objects


def must_be_pure(source: str) -> bool:
    return source.split("/")[0] not in IMPURE_LIBRARIES.split() and source not in ZONE_READERS


def impurities(objects: dict[str, Symbols]) -> Iterator[str]:
    definers = {name: source for source, symbols in objects.items() for name in symbols.defined}
    chains = {source: source for source in objects if must_be_pure(source)}
    if not chains:
        yield "The build has no pure library to check"
    waiting = list(chains)
    for source in waiting:
        for name in sorted(objects[source].needed):
            if IMPURE_CALL.match(name):
                yield f"{chains[source]} must be pure, but calls {name}"
            elif (definer := definers.get(name)) and definer not in chains:
                chains[definer] = f"{chains[source]} > {definer}"
                waiting.append(definer)


def stray_includes(root: Path) -> Iterator[str]:
    libs = root / "libs"
    tops = (libs, root / "services", root / "tools")
    for file in sorted(file for top in tops for file in top.rglob("*.[ch]pp")):
        name = file.relative_to(root)
        home = "/".join(name.parts[:2])
        if home == "tools/bench":  # Its peers use outside libraries bare.
            continue
        for header in re.findall(r'^#include ["<](.+?)[">]', file.read_text(), re.MULTILINE):
            places = (folder / header for folder in (file.parent, *tops, root))
            found = next((place.resolve() for place in places if place.is_file()), None)
            if found is None:
                for prefix, wrappers in WRAPPERS.items():
                    if header.startswith(prefix) and home not in wrappers:
                        yield f"{name} includes {header}; use {' or '.join(sorted(wrappers))}"
            elif not found.is_relative_to(libs) and not found.is_relative_to(root / home):
                yield f"{name} includes {header}, which is neither its own nor a library's"


def main(build: Path) -> int:
    faults = [*impurities(read_symbols(build)), *stray_includes(ROOT)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1])))
