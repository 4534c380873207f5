"""Rows by user agent from Parquet files, beside DuckDB.

Ours is all the CPU time of `crosstalkctl counts` and its reader, start-up included. DuckDB runs on
one thread, where it spends the least, and its time is that of the query alone.
"""

import csv
import random
import resource
import subprocess
import time
from collections import Counter
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench.harness import Bench, Peer, Result, check, say
from stack.base import private_folder

NAME = "impressions_processed_dk_20220526193204{0:03}_{1}-{1}_0.parquet"
ROW_GROUP_ROWS = 1_000_000
QUERY = """SELECT device_settings.user_agent AS agent, count(*) FROM read_parquet(?)
           WHERE agent IS NOT NULL GROUP BY agent"""

AGENTS = [
    f"Mozilla/5.0 (Linux; Android {9 + number % 6}; SM-G{900 + number // 40}F) AppleWebKit/537.36 "
    f"(KHTML, like Gecko) Chrome/{80 + number % 40}.0.4951.61 Mobile Safari/537.36"
    for number in range(5000)
]


def draw_agents(chance: random.Random, rows: int) -> list[str | None]:
    """A few are common and most are rare. One row in thirty has none."""
    weights = [0.3, *(1 / rank for rank in range(1, len(AGENTS) + 1))]
    return chance.choices([None, *AGENTS], weights, k=rows)


def write_small_files(folder: Path, files: int) -> Counter[str | None]:
    """Like an ad server's: 5 rows of 545 columns, in 45 groups."""
    others = {
        f"group_{group}": [
            {f"field_{field}": row if field % 2 else f"text {row}" for field in range(size)}
            for row in range(5)
        ]
        for group, size in enumerate([12] * 43 + [28])
    }
    table = pa.table(others)
    agents = draw_agents(random.Random(1), 5 * files)
    for number in range(files):
        settings = pa.array(
            [{"user_agent": agent} for agent in agents[5 * number : 5 * number + 5]],
            pa.struct({"user_agent": pa.string()}),
        )
        pq.write_table(
            table.add_column(20, "device_settings", settings),
            folder / NAME.format(number % 1000, number),
            store_schema=False,
        )
    return Counter(agents)


def write_large_file(folder: Path, groups: int) -> Counter[str | None]:
    agents = draw_agents(random.Random(1), ROW_GROUP_ROWS)
    column = pc.dictionary_encode(pa.array(agents, pa.string()))
    table = pa.table({"device_settings": pa.StructArray.from_arrays([column], ["user_agent"])})
    with pq.ParquetWriter(folder / NAME.format(0, 0), table.schema, store_schema=False) as writer:
        for _ in range(groups):
            writer.write_table(table, ROW_GROUP_ROWS)
    return Counter({agent: rows * groups for agent, rows in Counter(agents).items()})


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compare(
    bench: Bench, programs: Path, folder: Path, counts: Counter[str | None], work: int
) -> tuple[list[float], Peer]:
    """Our work per CPU second in each round, and DuckDB's."""
    expected = {agent: rows for agent, rows in counts.items() if agent is not None}
    database = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    ours, theirs = [], []
    for _ in range(bench.sized(quick=3, full=7)):
        before = children_cpu_seconds()
        printed = subprocess.check_output(
            [programs / "crosstalkctl", "counts", folder], cwd=folder, text=True
        )
        ours.append(children_cpu_seconds() - before)
        found = {row[1]: int(row[3]) for row in csv.reader(printed.splitlines()[1:])}
        check("our counts are right", found == expected, True)

        before = time.process_time()
        rows = database.execute(QUERY, [f"{folder}/*.parquet"]).fetchall()
        theirs.append(time.process_time() - before)
        check("DuckDB's counts are right", dict(rows) == expected, True)
        say(f"{folder.name}: ours {ours[-1]:.3f}, DuckDB {theirs[-1]:.3f} CPU seconds")
    return [work / each for each in ours], Peer("DuckDB", [work / each for each in theirs])


def reader_megabytes(programs: Path, folder: Path) -> float:
    """The reader's peak memory. It is looked at while it waits to print its counts."""
    command = [programs / "crosstalk-parquet", *folder.iterdir()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        assert reader.stdout
        reader.stdout.read(1)
        status = Path(f"/proc/{reader.pid}/status").read_text()
        reader.stdout.read()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def run(bench: Bench) -> list[Result]:
    programs = bench.build("crosstalkctl")
    small, large, one = (private_folder(bench.folder / name) for name in ("small", "large", "one"))
    files, groups = bench.sized(quick=400, full=3000), 50
    file_rates = compare(bench, programs, small, write_small_files(small, files), files)
    rows = groups * ROW_GROUP_ROWS
    row_rates = compare(bench, programs, large, write_large_file(large, groups), rows)
    write_large_file(one, 1)
    memory = [reader_megabytes(programs, folder) for folder in (large, one)]
    return [
        Result.of_rounds("parquet", *row_rates, "rows per CPU second", 2),
        Result.of_rounds("parquet-small", *file_rates, "files per CPU second", 2),
        Result("parquet-memory", memory[0], memory[1], "a 50th of the rows", "MB", 1.25, True),
    ]
