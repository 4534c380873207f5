"""Spend that is booked through the controller's /entries, rather than counted from Kafka."""

import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from commit_cutter import CommitCutter
from market.campaigns import Request
from support import CONTROLLER, wait_until

SUMS = ["hourly", "daily", "monthly", "total", "by_exchange"]


def line(campaign=7, amount="1.5", **members):
    hour = datetime.now(UTC).isoformat()
    return {"campaign": campaign, "amount": amount, "hour": hour, **members}


def enter(world, reference, *lines, daemon=CONTROLLER, **members):
    entry = {"reference": reference, "kind": "adjustment", "lines": lines, **members}
    return world[daemon].request("/entries", json.dumps(entry))


def sums(world, columns="SUM(spend_nanos)"):
    """The same in every table."""
    tables = (f"SELECT {columns} FROM crosstalk_spend_{table}" for table in SUMS)
    (only,) = {tuple(world.database.execute(sql)[0].values()) for sql in tables}
    return only


def test_an_entry_is_booked_once_with_its_sums_and_its_audit(world):
    world.start(CONTROLLER)
    lines = [line(wins=3, pixels=2, clicks=1), line(8, -0.25, hour="2024-02-29T23:59:00-05:00")]
    assert enter(world, "a", *lines, note="Invoice 12", caller="ben").json()["booked"]
    world[CONTROLLER].restart()
    assert enter(world, "a", *reversed(lines)).json() == {"error": False, "booked": False}
    assert enter(world, "a", lines[0]).status == 409

    columns = "SUM(spend_nanos), SUM(adjusted_nanos), SUM(wins), SUM(pixels), SUM(clicks)"
    assert sums(world, columns) == (1_250_000_000, 1_250_000_000, 3, 2, 1)
    (audit,) = world.database.execute("SELECT * FROM crosstalk_audit")
    assert (audit["caller"], audit["subject"]) == ("ben@127.0.0.1", "entry a")
    assert json.loads(audit["new_value"])["lines"][1]["hour"] == "2024-03-01T04:00:00Z"


def test_a_bad_entry_is_refused_whole(world):
    world.start(CONTROLLER, settings={"password": "long-enough-secret", "trusted_networks": []})
    tomorrow = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    for bad, cause in [
        (line(amount="1,5"), "Line 2: The amount must be a number"),
        (line(amount=None), "Line 2: The member amount is missing"),
        (line(hour=tomorrow), "in the future"),
        (line(campaign="7" * 65), "over 64 bytes"),
        (line(adtype="audio"), "adtype must be"),
        (line(amuont=1), "amuont is unknown"),
        (line(amount="-4000000000"), "at most 4 billion"),
    ]:
        reply = enter(world, "a", line(), bad)
        assert (reply.status, cause in reply.text) == (400, True), reply.text
    assert world[CONTROLLER].request("/entries", "{}", headers={}).status == 401
    assert sums(world) == (None,)


def test_entries_count_against_budgets_at_once_in_every_region(world):
    campaign = world.add_campaign(total_budget=5)
    world.add_banner(campaign)
    world.start()
    bidder = world.start_bidder()
    wait_until(lambda: bidder.offer(Request()))

    def total():
        return world.api("GetValues#", campaign=campaign).get("total_value")

    enter(world, "a", line(campaign, 5))
    assert total() == 5
    wait_until(lambda: not bidder.offer(Request()))

    ports = {f"controller.{port}_port": world.spare_port() for port in ("http", "link")}
    world.define(CONTROLLER, {"region": "EU", **ports}, name="eu").start()
    assert not enter(world, "a", daemon="eu").json().get("booked")
    enter(world, "b", line(campaign, "-0.5"), daemon="eu")
    wait_until(lambda: bidder.offer(Request()))
    world[CONTROLLER].restart()
    wait_until(lambda: total() == Decimal("4.5"))


def test_an_entry_whose_commit_went_unanswered_counts_once(world):
    with CommitCutter(world.mariadb.port) as cutter:
        login = world.database.jdbc.replace(f":{world.mariadb.port}/", f":{cutter.port}/")
        world.settings["mysql.login"] = login
        world.start()
        entry = line()
        assert enter(world, "a", entry).status == 503
        wait_until(lambda: enter(world, "a", entry).status == 200)
        wait_until(lambda: "total_value" in world.api("GetValues#"))
        assert world.api("GetValues#")["total_value"] == Decimal("1.5")
    assert sums(world) == (1_500_000_000,)
