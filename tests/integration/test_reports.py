"""Reports, invoices, corrections and the cost columns, through the manager and crosstalkctl."""

import csv
import io
import itertools
import json
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

import pytest

import openapi
from crosstalk_client import Client, CommandFailed
from support import CONSUMER, CONTROLLER, MANAGER, STORE, pixel, wait_until, win

ADVERTISERS = {"1": "shop.example", "2": "shop.example", "3": "cars.example", "99": ""}


def report(world, **parameters):
    reply = world[MANAGER].request("/report?" + urlencode(parameters))
    assert reply.status == 200, reply.text
    answer = json.loads(reply.text, parse_float=Decimal)
    openapi.validator("#/components/schemas/Report").validate(answer | {"rows": answer["rows"][:3]})
    return answer


def start_without_kafka(world):
    world.start(STORE, CONTROLLER)
    world.start(MANAGER, wait=False)
    wait_until(lambda: "Read " in world[MANAGER].log())


def book(world, *lines):
    entry = {"reference": "history", "kind": "opening_balance", "lines": lines}
    body = json.dumps(entry, default=str)
    reply = world[MANAGER].request("/entries", body)
    assert reply.status == 200, reply.text
    openapi.validator("#/components/schemas/Entry").validate(json.loads(body))
    openapi.validator("#/components/schemas/Booking").validate(reply.json())


def history():
    """A year's lines, dense around the ends of months and the changes of clocks."""
    chance = random.Random(1)
    days = [(1, 31), (2, 28), (3, 9), (3, 30), (3, 31), (6, 15), (10, 26), (11, 2), (12, 31)]
    return [
        {
            "campaign": chance.choice(list(ADVERTISERS)),
            "creative": chance.choice("12"),
            "exchange": chance.choice(["nexage", "smaato"]),
            "hour": datetime(2025, *chance.choice(days), tzinfo=UTC)
            + timedelta(hours=chance.randrange(-30, 48)),
            "amount": Decimal(chance.randrange(1, 10**10)).scaleb(-9),
        }
        for _ in range(1500)
    ]


@pytest.mark.also_on_mysql
def test_every_grouping_in_every_zone_equals_the_sum_of_its_lines(world):
    for domain in ("shop.example", " Shop.Example ", "cars.example"):
        world.add_campaign(ad_domain=domain)
    start_without_kafka(world)
    lines = history()
    book(world, *({**line, "hour": line["hour"].isoformat()} for line in lines))

    groupings = ["advertiser", "campaign,creative", "exchange", "day", "hour", "day,campaign"]
    groupings += ["hour,advertiser,exchange"]
    zones = ["UTC", "America/New_York", "Europe/Berlin", "Pacific/Auckland"]
    ranges = [("2000-01-01", "2999-01-01"), ("2025-03-01", "2025-03-31")]
    ranges += [("2025-01-31", "2025-11-02"), ("2025-10-26", "2025-10-26")]
    filters = [{}, {"advertiser": "SHOP.example"}, {"campaign": "3", "exchange": "Smaato"}]
    filters += [{"creative": "2"}, {"advertiser": "nobody.example"}]
    cases = itertools.product(groupings, zones, ranges)
    for (by, zone, (first, last)), only in zip(cases, itertools.cycle(filters)):
        expected = Counter()
        for line in lines:
            time = line["hour"].astimezone(ZoneInfo(zone))
            labels = line | {"day": str(time.date()), "hour": time.isoformat()}
            labels["advertiser"] = ADVERTISERS[line["campaign"]]
            wanted = all(labels[name] == value.lower() for name, value in only.items())
            if wanted and first <= labels["day"] <= last:
                expected[tuple(labels[name] for name in by.split(","))] += line["amount"]
        found = report(world, by=by, zone=zone, to=last, **only, **{"from": first})
        rows = {tuple(row[name] for name in by.split(",")): row["spend"] for row in found["rows"]}
        assert rows == expected, (by, zone, first, only)
        assert found["total"]["spend"] == expected.total()


def test_totals_agree_with_get_values_straight_after_a_win(world):
    campaign = world.add_campaign(name='=HYPERLINK("x")', ad_domain="shop.example")
    banner = world.add_banner(campaign)
    world.start()
    for count in range(1, 5):
        world.produce_wins([win(campaign, banner, "2.500001", adtype="unknown")])
        spend = count * Decimal("0.002500001")
        wait_until(lambda due=spend: world.api("GetValues#").get("total_value") == due)
        found = report(world, by="creative")
        assert (found["current"], found["total"]["spend"]) == (True, spend)

    world.kafka.produce(world.pixels_topic, [pixel(campaign, banner) for _ in range(3)])
    world.kafka.produce(world.clicks_topic, [pixel(campaign, banner)])
    world.kafka.produce(world.bids_topic, [f'{{"adid":"{campaign}","crid":"{banner}"}}'] * 5)
    figures = ["0.010000004", "4", "3", "1", "2.500001", "0.25", "5", "0.8"]
    wait_until(lambda: world.ctl("report").split()[-8:] == figures)
    _, row = csv.reader(io.StringIO(world.ctl("report", "--by", "creative", "--csv")))
    assert row == [str(campaign), '\'=HYPERLINK("x")', str(banner), "banner", *figures]

    with Client(world[MANAGER].url, "") as client:
        (row,) = client.report(
            "day", "advertiser", first_day="yesterday", campaigns=[campaign]
        ).rows
        assert (type(row.day), row.advertiser, row.clicks) == (date, "shop.example", 1)
        assert (row.bids, row.win_rate) == (5, Decimal("0.8"))
        with pytest.raises(CommandFailed, match="whole hours"):
            client.report(zone="Asia/Kolkata")

    world[CONTROLLER].stop()
    assert not report(world)["current"]
    assert "may be missing" in world.ctl("report", "--csv", status=5)


@pytest.mark.also_on_mysql
def test_an_invoice_agrees_once_its_difference_is_adjusted(world, tmp_path):
    world.add_campaign(name="Shoes")
    world.settings["app.apiAcl"] = "2"
    start_without_kafka(world)
    line = {"campaign": 1, "exchange": "nexage", "hour": "2025-03-14T23:00:00Z", "amount": "12.5"}
    book(world, line, line | {"exchange": "smaato"})
    invoice = tmp_path / "invoice.csv"
    invoice.write_text("Date;Campaign;Cost\n15.03.2025;shoes;10,25\nTotal;;10,25\n")
    place = ["--exchange", "nexage", "--zone", "Europe/Berlin"]

    (row,) = world.ctl_json("reconcile", invoice, *place, status=5)["rows"]
    assert (row["day"], row["campaign"], row["difference"]) == ("2025-03-15", "1", Decimal("-2.25"))
    correction = ["--at", row["day"], "--reference", "March", *place]
    assert world.ctl_json("adjust", 1, row["difference"], *correction)["booked"]
    assert not world.ctl_json("adjust", 1, row["difference"], *correction)["booked"]
    assert "other lines" in world.ctl("adjust", 1, 5, *correction, status=1)
    assert "knows campaign 11" in world.ctl("adjust", 11, 5, *correction, status=1)
    assert world.ctl_json("reconcile", invoice, *place)["total"]["ledger"] == Decimal("10.25")

    protected = {"reference": "b", "kind": "adjustment", "lines": [line | {"campaign": 2}]}
    assert "apiAcl" in world[MANAGER].request("/entries", json.dumps(protected)).text


def test_mended_dead_letters_are_booked_once(world, tmp_path):
    world.start()
    world.produce_wins([win("", 1, 2), win(7, 1, "${AUCTION_PRICE}", cost=""), b"\xff junk"])
    wait_until(lambda: world[CONSUMER].metric("crosstalk_wins_total") == 3)
    wait_until(lambda: len(world.kafka.read(world.dead_letter_topic)) == 3)
    letters = sorted(world.ctl_json("dead-letters")["letters"], key=lambda each: each["offset"])
    file = tmp_path / "letters.json"

    def book_letters(status):
        file.write_text(json.dumps({"letters": letters}))
        return world.ctl_json("dead-letters", "book", file, status=status)

    letters[0]["record"]["adId"] = "7"
    first = book_letters(status=5)
    assert (first["booked"], "needs a price" in first["problems"][0]) == (1, True)
    letters[1]["record"]["price"] = "3"
    letters[2]["discard"] = True
    assert book_letters(status=0) == {"booked": 2, "booked_before": 1, "problems": []}
    assert book_letters(status=0)["booked_before"] == 3
    assert world.api("GetValues#", campaign=7)["total_value"] == Decimal("0.005")
    assert report(world)["total"]["wins"] == 2
    assert "No dead letter" in world.ctl("dead-letters")

    # The list ends although the topic never rests.
    again = world.kafka.read(world.dead_letter_topic)[0].value()
    with ThreadPoolExecutor() as background:
        listing = background.submit(world.ctl, "dead-letters")
        wait_until(lambda: world.kafka.produce(world.dead_letter_topic, [again]) or listing.done())
    assert "No dead letter" in listing.result()


def test_cost_columns_are_written_only_if_asked(world):
    campaign = world.add_campaign()
    banner, video = world.add_banner(campaign), world.add_video(campaign)
    world.start()
    now = datetime.now(UTC)
    line = {"campaign": campaign, "hour": (now - timedelta(days=3)).isoformat()}
    book(
        world,
        line | {"creative": banner, "adtype": "banner", "amount": "1.0000005"},
        line | {"creative": video, "adtype": "video", "amount": "2"},
    )

    def costs():
        columns = (
            "cost, campaigns.daily_cost, banners.total_cost, banner_videos.total_cost AS video"
        )
        (row,) = world.database.execute(f"SELECT {columns} FROM campaigns, banners, banner_videos")
        return list(row.values())

    wait_until(lambda: world.api("GetValues#").get("total_value"))
    world[MANAGER].stop()
    assert not any(costs())
    world.start(MANAGER, settings={"app.write_cost_columns": True})
    wait_until(lambda: costs() == [Decimal("3.000001"), 0, Decimal("1.000001"), 2])
