"""The table that tools/run shows: spend against each budget, and why a campaign is not bidding."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from rich import box
from rich.table import Column, Table
from rich.text import Text

from stack.daemon import CONTROLLER
from stack.deployment import Deployment
from stack.mariadb import Database

MAX_CAMPAIGNS = 20
PERIODS = ("total", "daily", "hourly")

CAMPAIGNS = """
    SELECT id, name, total_budget AS total, budget_limit_daily AS daily,
           budget_limit_hourly AS hourly
    FROM campaigns ORDER BY id LIMIT %s"""
# To a creative, 0 means no limit.
CREATIVES = """
    SELECT id, name, NULLIF(total_basket_value, 0) AS total,
           NULLIF(daily_budget, 0) AS daily, NULLIF(hourly_budget, 0) AS hourly
    FROM {table} WHERE campaign_id = %s"""


class Line(NamedTuple):
    """The limit of a campaign or creative that is nearest to being reached."""

    name: str
    period: str
    spent: Decimal
    budget: Decimal
    state: str

    @property
    def used(self) -> Decimal:
        return self.spent / self.budget if self.budget else Decimal(1)


def read_lines(database: Database, deployment: Deployment) -> Iterator[Line]:
    def nearest(name: str, limits: dict[str, Decimal | None], **ids: str) -> Line | None:
        values = deployment.api("GetValues#", **ids)
        lines = [
            Line(name, period, Decimal(values.get(f"{period}_value", 0)), budget, "")
            for period in PERIODS
            if (budget := limits[period]) is not None
        ]
        return max(lines, key=lambda line: (line.used, -line.budget), default=None)

    for campaign in database.execute(CAMPAIGNS, MAX_CAMPAIGNS):
        ids = {"campaign": str(campaign["id"])}
        reason = deployment.api("GetReason#", **ids)
        limits = campaign | {"total": campaign["total"] or Decimal()}  # None never runs.
        if line := nearest(f"{campaign['id']} {campaign['name']}", limits, **ids):
            yield line._replace(state=reason.get("reason") or reason.get("message", ""))
        for adtype, table in (("banner", "banners"), ("video", "banner_videos")):
            query = CREATIVES.format(table=table)
            for creative in database.execute(query, campaign["id"]):
                name = f"  {creative['id']} {creative['name']}"
                line = nearest(name, creative, **ids, creative=str(creative["id"]), adtype=adtype)
                if line:
                    yield line._replace(state="Limit reached" if line.used >= 1 else "")

    reply = deployment[CONTROLLER].request("/budget")
    accounts = json.loads(reply.text, parse_float=Decimal) if reply.status == 200 else []
    for account in accounts[:MAX_CAMPAIGNS]:
        name = f"Ad group {account['adGroupId']} {account['adGroupName']}"
        state = f"{account['inFlightSpend']:.2f} in flight"
        yield Line(name, "daily", account["actualSpend"], account["dailyBudget"], state)


def draw(lines: list[Line]) -> Table:
    figures = (Column(name, justify="right", no_wrap=True) for name in ("Spent", "Budget", "Used"))
    table = Table(Column("Campaign", no_wrap=True), "Limit", *figures, "State", box=box.SIMPLE_HEAD)
    for line in lines:
        state = line.state.strip()
        table.add_row(
            Text(line.name),
            line.period,
            f"{line.spent:.4f}",
            f"{line.budget:.2f}",
            f"{line.used:.1%}",
            Text(state, "green" if state.startswith("Runnable") else "yellow"),
        )
    return table
