"""Reads of one campaign, and a month's reports, with 10,000 campaigns and a year's ledger.

Every campaign spends in every month: for 21 hours, with two creatives on two of four exchanges.
That is 10 million hourly rows; --quick has one month of them, and leaves out the longest reports.
Each figure is the median of its repeats. curl's is its own `time_total`, crosstalkctl's is less the
time of `--version`, and Python's includes making the rows.
"""

import json
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import partial
from typing import Any
from urllib.parse import urlencode

from bench.harness import Bench, Result, check, say
from bench.loop_rig import LoopRig
from crosstalk_client import Client
from stack.base import wait_until
from stack.daemon import CONTROLLER, MANAGER
from stack.mariadb import Database

IS_SLOW = True
CAMPAIGNS = 10_000
HOURS_EACH = 21
MONTH = "2025-11"  # Clocks change in it, in New York.
ELSEWHERE = "America/New_York"

# Campaigns start one after another, so that the last ends with the month. Rows come in key order.
HOURLY = """
INSERT INTO crosstalk_spend_hourly (kind, starts_at, campaign, creative, ad_type, exchange, region,
  spend_nanos, wins, pixels, clicks)
SELECT 'campaign', starts_at, campaign, creative, 'banner', exchange, 'US', 2000001 * wins, wins,
  wins - 1, wins DIV 50
FROM (
  SELECT '{first}' + INTERVAL (c.seq - 1) * (DAY(LAST_DAY('{first}')) * 24 - {hours} + 1)
      DIV {count} + h.seq - 1 HOUR AS starts_at,
    CAST(c.seq AS BINARY) AS campaign, CAST(c.seq + {count} * (k.seq DIV 2) AS BINARY) AS creative,
    ELT(1 + (c.seq + k.seq % 2) % 4, 'adx', 'nexage', 'openx', 'smaato') AS exchange,
    10 + (c.seq + h.seq) % 90 AS wins
  FROM seq_1_to_{count} AS c, seq_1_to_{hours} AS h, seq_0_to_3 AS k
) AS made ORDER BY starts_at, campaign, creative, exchange
"""
ROLL_UP = """
INSERT INTO crosstalk_spend_{table} (kind, region, {columns}, spend_nanos, wins, pixels, clicks)
SELECT 'campaign', 'US', {keys}, SUM(spend_nanos), SUM(wins), SUM(pixels), SUM(clicks)
FROM crosstalk_spend_{source} WHERE kind = 'campaign' AND {rows} GROUP BY {keys}
"""
IDS = "campaign, creative, ad_type"

GROUPINGS = ["", "advertiser", "campaign", "creative", "exchange", "day", "hour", "day,exchange"]
LONG_GROUPINGS = ["campaign,exchange", "day,advertiser", "day,campaign", "hour,campaign"]


def load(database: Database, months: range) -> None:
    def roll_up(table: str, source: str, columns: str, keys: str, rows: str) -> None:
        database.execute(
            ROLL_UP.format(table=table, source=source, columns=columns, keys=keys, rows=rows)
        )

    database.execute("UPDATE campaigns SET ad_domain = CONCAT('shop', id % 200, '.example')")
    for month in months:
        first = f"2025-{month:02}-01"
        say(f"Loading {first[:7]}")
        database.execute(HOURLY.format(first=first, count=CAMPAIGNS, hours=HOURS_EACH))
        rows, ids = f"starts_at >= '{first}'", f"{IDS}, exchange"
        roll_up("by_exchange", "hourly", "starts_at, exchange", "starts_at, exchange", rows)
        roll_up("daily", "hourly", f"starts_at, {ids}", f"DATE(starts_at), {ids}", rows)
        roll_up("monthly", "daily", f"starts_at, {ids}", f"DATE('{first}'), {ids}", rows)
    roll_up("total", "monthly", f"revision, {IDS}", f"0 + 0, {IDS}", "TRUE")
    database.execute("ANALYZE TABLE crosstalk_spend_hourly, crosstalk_spend_daily")


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(measure: Callable[[], float], budget_s: float) -> float:
    """Repeats it for that long, and at least once."""
    samples: list[float] = []
    end = time.monotonic() + budget_s
    while not samples or time.monotonic() < end:
        samples.append(measure())
    return 1000 * statistics.median(samples)


class Clients:
    def __init__(self, bench: Bench, url: str) -> None:
        self.url = url
        self.python = bench.cleanup.enter_context(Client(url, ""))
        self._ctl = bench.build("crosstalkctl") / "crosstalkctl"
        self._folder = bench.folder

    def curl(self, path: str, *options: str) -> float:
        command = ["curl", "-qsSf", "--noproxy", "*", "-o", "/dev/null", "-w", "%{time_total}"]
        return float(subprocess.check_output([*command, *options, self.url + path], env={}))

    def ctl(self, *arguments: str) -> float:
        run = partial(subprocess.run, stdout=subprocess.DEVNULL, cwd=self._folder, env={})
        whole = seconds_of(lambda: run([self._ctl, "--url", self.url, *arguments], check=True))
        return whole - seconds_of(lambda: run([self._ctl, "--version"], check=True))

    def of_report(self, asked: Mapping[str, str]) -> dict[str, Callable[[], float]]:
        options = [f"--{name}={value}" for name, value in asked.items()]
        return {
            "curl": partial(self.curl, "/report?" + urlencode(asked)),
            "crosstalkctl": partial(self.ctl, "report", "--csv", *options),
            "python": partial(seconds_of, partial(self.report, asked)),
        }

    def report(self, asked: Mapping[str, Any]) -> Decimal:
        return self.python.report(
            *filter(None, asked.get("by", "").split(",")),
            first_day=asked.get("from"),
            last_day=asked.get("to"),
            zone=asked.get("zone"),
            campaigns=[asked["campaign"]] if "campaign" in asked else None,
        ).total.spend


def true_spend(database: Database, start: str, end: str) -> Decimal:
    (row,) = database.execute(
        "SELECT SUM(spend_nanos) AS nanos FROM crosstalk_spend_hourly"
        " WHERE kind = 'campaign' AND starts_at >= %s AND starts_at < %s",
        start,
        end,
    )
    return Decimal(row["nanos"]).scaleb(-9)


def run(bench: Bench) -> list[Result]:
    rig = LoopRig(bench, CAMPAIGNS)
    # MariaDB's own defaults, which the stack turns down.
    rig.database.execute(f"SET GLOBAL innodb_buffer_pool_size = {128 << 20}")
    rig.database.execute(f"SET GLOBAL innodb_log_file_size = {96 << 20}")
    rig.stack.start(CONTROLLER)  # It makes the tables, and reads them once a consumer speaks.
    load(rig.database, bench.sized(quick=range(11, 12), full=range(1, 13)))
    rig.stack.start()
    wait_until(lambda: "total_value" in rig.stack.api("GetValues#"))
    clients = Clients(bench, rig.stack[MANAGER].url)
    check("all spend", clients.report({}), rig.stack.api("GetValues#")["total_value"])

    results = []

    def measure(name: str, limit_ms: float, ways: Mapping[str, Callable[[], float]]) -> None:
        for client, way in ways.items():
            time_ms = median_ms(way, bench.sized(quick=0.3, full=1))
            results.append(Result.against_limit(f"{name} {client}", time_ms, limit_ms, "ms"))

    values = json.dumps({"type": "GetValues#", "campaign": "5000"})
    one_campaign = {
        "curl": partial(clients.curl, "/api", "-d", values),
        "crosstalkctl": partial(clients.ctl, "budget", "5000"),
        "python": partial(seconds_of, partial(clients.python.spend, 5000)),
    }
    measure("one-campaign", 2, one_campaign)

    for zone, start, end in (
        ("UTC", "2025-11-01", "2025-12-01"),
        (ELSEWHERE, "2025-11-01 04:00", "2025-12-01 05:00"),
    ):
        month = {"from": MONTH, "to": MONTH, "zone": zone}
        spend = true_spend(rig.database, start, end)
        own_days = month | {"campaign": "5000", "by": "day"}
        measure(f"month {zone} one campaign by day", 200, clients.of_report(own_days))
        for by in GROUPINGS + bench.sized(quick=[], full=LONG_GROUPINGS):
            asked = month | ({"by": by} if by else {})
            check(f"spend by {by} in {zone}", clients.report(asked), spend)
            measure(f"month {zone} by {by or 'nothing'}", 200, clients.of_report(asked))
    return results
