"""`crosstalkctl campaigns export` and `apply`, on a real MariaDB."""

import json

import pytest

from stack.base import ROOT
from stack.mariadb import SCHEMA
from support import cases, wait_until

EXAMPLE = (ROOT / "config/campaigns.example.yaml").read_text()
TABLES = [line.split()[-2] for line in SCHEMA.read_text().splitlines() if "CREATE TABLE" in line]
AWKWARD = [
    "NO",
    "null",
    "007",
    "",
    " a: b #c ",
    "é😀\x00\x1b\x7f",
    "a\r\n\tb\n\n",
    "a\x85b\u2028 c",
]


def apply(world, text, *options, status=0):
    return world.ctl("campaigns", "apply", "-", *options, stdin=text, status=status)


def rows(world, ignored=()):
    def of(table):
        found = world.database.execute(f"SELECT * FROM {table}")
        own = (*ignored, "id") if ignored and table == "exchange_attributes" else ignored
        return sorted(repr({k: v for k, v in row.items() if k not in own}) for row in found)

    return {table: of(table) for table in TABLES}


def drop_tables(world):
    world.database.execute(f"DROP TABLE {', '.join(TABLES)}")


def assert_round_trip(world, *options):
    bookkeeping = ("created_at", "updated_at")
    before = rows(world, bookkeeping)
    exported = world.ctl("campaigns", "export", *options)
    assert apply(world, exported).endswith("Nothing to change.\n")
    drop_tables(world)
    apply(world, exported, "--force")
    assert rows(world, bookkeeping) == before
    assert world.ctl("campaigns", "export", *options) == exported


def test_the_example_runs_from_an_empty_database(world):
    drop_tables(world)
    assert apply(world, EXAMPLE, "--dry-run").endswith(
        "add banner 1001: Tulips\nWould write 4 rows.\n"
    )
    assert world.database.execute("SHOW TABLES") == []

    apply(world, EXAMPLE)
    before = rows(world)
    assert apply(world, EXAMPLE) == "Nothing to change.\n"
    assert rows(world) == before

    world.start()
    bidder = world.start_bidder()
    wait_until(lambda: bidder.prices() == {"1001": [("1001", 1.25)]})
    apply(world, EXAMPLE.replace("1.25", "1.5"))
    wait_until(lambda: bidder.prices() == {"1001": [("1001", 1.5)]})


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_every_table_and_awkward_text_survive_a_round_trip(world, options):
    insert, dated = world.database.insert, {"created_at": "2020-01-01", "updated_at": "2020-01-01"}
    campaign = world.add_campaign(total_budget="999999999.999999", deleted_at="2021-02-03 04:05:06")
    for text in AWKWARD:
        banner = world.add_banner(campaign, name=text, htmltemplate=text)
    video = world.add_video(campaign, deals="a:1.5")
    world.add_banner(None)
    world.add_video(404)
    insert("targets", geo_latitude=0.1 + 0.2, geo_range=1e21, expire_time="0000-00-00")
    rule = insert("rtb_standards", rtbspecification="a", operator="EXISTS", rtb_required=1)
    insert("campaigns_rtb_standards", campaign_id=campaign, rtb_standard_id=rule)
    insert("banners_rtb_standards", banner_id=banner, rtb_standard_id=rule)
    insert("banner_videos_rtb_standards", banner_video_id=video, rtb_standard_id=rule)
    insert("exchange_attributes", banner_id=banner, exchange="adx", name="n", value="[1, 2]")
    insert("exchange_attributes", banner_video_id=video, exchange="x", name="n", value="v")
    insert("report_commands", name="Daily", campaign_id=campaign, command="x\ny", **dated)
    assert all(rows(world).values())
    assert_round_trip(world, *options)


def test_the_campaign_managers_own_rows_survive_a_round_trip(world):
    world.database.execute(cases("campaigns/rows.sql").read_text(encoding="utf-8"))
    world.database.execute("DELETE FROM exchange_attributes WHERE value = 'orphan'")
    assert_round_trip(world)


@pytest.mark.also_on_mysql
def test_changes_are_shown_and_audited_and_other_rows_are_left(world):
    world.database.execute("ALTER TABLE banners ADD status VARCHAR(9) DEFAULT 'Active'")
    other = world.add_campaign(status="offline")
    apply(world, EXAMPLE)
    world.add_banner(1001, id=5)
    world.database.execute("UPDATE campaigns SET cost = 3; DELETE FROM crosstalk_audit")

    edited = EXAMPLE.replace("daily: 2.50", "daily: null").replace("  rules: [1001]\n", "")
    assert apply(world, edited).splitlines() == [
        "change campaign 1001: Spring sale",
        "    budget_limit_daily: '2.5' -> null",
        "    rules: '[1001]' -> '[]'",
        "change banner 5: A banner",
        "    campaign_id: '1001' -> null",
        "Wrote 2 rows.",
    ]
    first, second = world.database.execute("SELECT * FROM crosstalk_audit ORDER BY id")
    assert (first["command"], second["subject"]) == ("campaigns apply", "banner 5")
    assert json.loads(first["old_value"]) == {"budget_limit_daily": "2.5", "rules": [1001]}
    assert json.loads(first["new_value"]) == {"budget_limit_daily": None, "rules": []}
    assert world.database.execute("SELECT id, cost FROM campaigns ORDER BY id") == [
        {"id": other, "cost": 3},
        {"id": 1001, "cost": 3},
    ]


def test_a_file_that_would_park_a_campaign_or_fails_half_way_changes_nothing(world):
    apply(world, EXAMPLE)
    before = rows(world)
    parking = EXAMPLE.replace("operand: 1", "operand: maybe")
    refusal = apply(world, parking, status=1)
    assert "campaign 1001 would not run: rtb_standards row 1001, operand: 'maybe'" in refusal

    world.database.execute("ALTER TABLE banners ADD CHECK (width < 1000)")
    too_wide = EXAMPLE.replace("Spring", "Autumn").replace("320", "3200")
    assert "CONSTRAINT" in apply(world, too_wide, status=1).upper()
    assert rows(world) == before
    assert len(world.database.execute("SELECT * FROM crosstalk_audit")) == 4

    assert "warning: campaign 1001 would not run" in apply(world, parking, "--force")
    assert rows(world) != before
