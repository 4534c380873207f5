"""Pacing, the forecast, the highest bid and releases, as operators reach them."""

import json
import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crosstalk_client import Client, Forecast, Pacing
from market.wire import Verb
from stack.base import HOST
from support import AGGREGATOR, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

FAILED, USAGE = 1, 2


@pytest.fixture
def site(world):
    world.add_banner(world.add_campaign(id=7, budget_limit_daily=5), id=9)
    return world


def audited(site, command):
    rows = site.database.execute("SELECT * FROM crosstalk_audit ORDER BY id")
    return [
        (row["subject"], json.loads(row["old_value"]), json.loads(row["new_value"]))
        for row in rows
        if row["command"] == command
    ]


def test_pacing_is_stored_for_all_regions_and_outlives_edits(site):
    site.add_campaign(id=8, regions="EU")
    site.add_banner(site.add_campaign(id=6, activate_time=None))
    site.settings["app.apiAcl"] = [5]
    site.start()
    assert site.ctl("pacing", 7) == "fast: It spends as fast as it can.\n"
    even = "It spreads the daily limit of 5.0 over the day, evenly."
    assert site.ctl("pacing", 7, "Even") == f"even: {even}\n"
    assert "nothing to pace" in site.api("SetPacing#", campaign=6, pacing="traffic")["effect"]
    assert site.ctl("pacing", 8, "traffic") == "traffic\n"

    site.ctl("pacing", 7, "slow", status=USAGE)
    for members, cause in [
        ({"campaign": 7, "pacing": "slow"}, "must be fast, even or traffic"),
        ({"campaign": 7}, "needs the member pacing"),
        ({"campaign": 7, "creative": 9, "pacing": "fast"}, "whole campaign"),
        ({"campaign": 99, "pacing": "fast"}, "No campaign defined"),
        ({"campaign": 5, "pacing": "fast"}, "not authorized"),
    ]:
        assert cause in site.api("SetPacing#", **members)["message"]
    changes = audited(site, "SetPacing#")
    assert (len(changes), changes[0]) == (3, ("campaign 7", {"pacing": "fast"}, {"pacing": "even"}))

    site.database.execute("UPDATE campaigns SET name = 'Edited', regions = 'US,EU'")
    site[MANAGER].restart()
    with Client(site[MANAGER].url) as client:
        assert client.pacing(7) == Pacing("even", even)
        assert [each.pacing for each in client.campaigns()] == ["traffic", "even", "traffic"]
        assert client.set_pacing(7, "fast").mode == client.why(7).pacing == "fast"
        site.database.execute("UPDATE crosstalk_pacing SET pacing = 'even'")  # As another region.
        wait_until(lambda: client.campaign(7).pacing == "even")


def test_a_campaign_file_carries_pacing(site):
    def apply(text, status=0):
        return site.ctl("campaigns", "apply", "-", stdin=text, status=status)

    without = site.ctl("campaigns", "export")
    paced = without.replace("- id: 7\n", "- id: 7\n  pacing: EVEN\n")
    assert "is not fast, even or traffic" in apply(paced.replace("EVEN", "slow"), FAILED)
    assert "pacing: null -> 'even'" in apply(paced)
    assert apply(paced) == apply(without) == "Nothing to change.\n"
    assert "pacing: even" in site.ctl("campaigns", "export")

    site.database.execute("DELETE FROM campaigns")
    apply(without)
    assert site.ctl("campaigns", "export") == without


def test_no_price_above_the_highest_bid_reaches_a_bidder(site):
    site.settings["budget.bid_max_cpm"] = 2.5
    site.start()
    bidder = site.start_bidder()
    assert not site.api("SetPrice#", campaign=7, creative=9, price="2.5")["error"]
    wait_until(lambda: bidder.prices() == {"7": [("9", 2.5)]})
    assert "above the highest allowed bid" in site.ctl("price", 7, 9, "2.500001", status=FAILED)
    slip = site.ctl("campaigns", "export").replace("bid_ecpm: 2.5", "bid_ecpm: 250")
    assert "budget.bid_max_cpm" in site.ctl("campaigns", "apply", "-", stdin=slip, status=FAILED)

    site.database.execute("UPDATE banners SET bid_ecpm = 250")
    wait_until(lambda: bidder.prices() == {})
    assert "banners row 9, bid_ecpm" in site.api("GetReason#", campaign=7)["reason"]
    assert max(command.price for command in bidder.commands(Verb.SET_PRICE)) == 2.5


def test_the_forecast_is_shown_and_a_reason_does_not_need_it(site):
    site.start()
    site.produce_wins([win(7, 9, "2")])
    with Client(site[MANAGER].url) as client:
        assert wait_until(lambda: client.forecast(7).billed) == Decimal("0.002")
        for forecast in (client.why(7).forecast, client.campaign(7).forecast):
            assert isinstance(forecast, Forecast)
            assert (forecast.billed, forecast.missing, forecast.planned) == (
                Decimal("0.002"),
                0,
                None,
            )
        assert "\nBilled     0.002\nIn flight  " in site.ctl("budget", 7)

        site[CONTROLLER].freeze()
        assert client.why(7).forecast is None
        site[CONTROLLER].thaw()


def test_a_release_is_passed_to_the_controller_and_audited(site):
    asked = []

    class Controller(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(
                (self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            )
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"error":false,"released":1.25}')

    with HTTPServer((HOST, 0), Controller) as controller:
        threading.Thread(target=controller.serve_forever, daemon=True).start()
        site.start(STORE, CONTROLLER, CONSUMER, AGGREGATOR)
        site.start(MANAGER, settings={"controller.http_port": controller.server_port})
        assert "No such campaign" in site.ctl("release", 99, status=FAILED)
        assert site.ctl("release", 7) == "Released 1.25.\n"
        controller.shutdown()
    assert asked == [("/missing/release", {"campaign": "7"})]
    assert "has not answered" in site.ctl("release", 7, status=FAILED)
    assert [new for _, _, new in audited(site, "ReleaseMissing#")] == [
        {"released": 1.25},
        {"released": None},
    ]
