"""Moving over from RTB4FREE, and Elasticsearch as a source of spend, against a real server."""

import base64
import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import psutil
import pytest

from market.wire import Verb
from search_site import DAY_MS, HOUR_MS, SearchSite, cost_of, now_ms, win_at
from stack.base import HOST
from store_client import StoreClient, operation
from support import CONSUMER, CONTROLLER, MANAGER, STORE, wait_until

LIVE = {"controller.spend_source": "elasticsearch", "elk.poll_ms": 200}


@pytest.fixture
def site(world, search_server):
    return SearchSite(world, search_server)


def status(world, name=CONTROLLER):
    try:
        return world[name].request("/status").text
    except OSError:
        return ""


def running(world):
    return world.api("ListCampaigns#").get("campaigns")


def stored(world):
    [row] = world.database.execute("SELECT SUM(spend_nanos) AS nanos FROM crosstalk_spend_hourly")
    return Decimal(row["nanos"]) / 10**9


def add_campaign(world, **limits):
    campaign = world.add_campaign(**limits)
    return campaign, world.add_banner(campaign)


@contextmanager
def flowing(site, campaign):
    """Wins go to Kafka and then to the index, each of them twice."""
    records, done = [], threading.Event()

    def flow():
        while not done.wait(0.05):
            records.append(record := win_at(now_ms(), campaign, "1.7"))
            site.world.produce_wins([record, record])
            site.index([record, record])

    thread = threading.Thread(target=flow)
    thread.start()
    try:
        yield records
    finally:
        done.set()
        thread.join()


def test_a_move_loses_no_spend_and_counts_none_twice(world, site):
    busy, _ = add_campaign(world, total_budget=1000)
    used_up, _ = add_campaign(world, total_budget=3)
    # Kafka's history begins within an hour, and the index of wins is shorter than the roll-ups.
    edge = site.midnight - 2 * DAY_MS + HOUR_MS // 2
    ancient = [win_at(edge - 40 * DAY_MS, each, 999) for each in (busy, used_up, used_up)]
    expired = [win_at(edge - step * 60_000, busy, "2.1") for step in range(1, 200)]
    expired.append(win_at(edge - 1, used_up, 999))
    retained = [win_at(edge, used_up, 3)]
    retained += [win_at(time, busy, "3.3") for time in range(edge, now_ms(), 600_000)]
    logged = [*retained[:50], retained[49], *retained[50:]]  # One is a repeat.
    site.create()
    site.index(expired + logged)
    before_today = [each for each in logged if json.loads(each)["timestamp"] < site.midnight]
    site.roll_up(ancient + expired + before_today)
    site.retain(logged)

    with flowing(site, busy) as flowed:
        world.start(STORE)
        bidder = world.start_bidder()
        world.start()
        wait_until(lambda: str(busy) in bidder.campaigns and running(world) == [str(busy)])
        assert world.ctl_json("import-spend")["added"] == []
        world[CONTROLLER].restart()

    everything = ancient + expired + retained + flowed
    own = [each for each in everything if json.loads(each)["adId"] == str(busy)]
    wait_until(lambda: site.values(busy) == site.truth(own))
    assert site.values(busy, creative=1) == site.truth(own)
    assert site.values(used_up) == (3, 0, 0)
    assert "has all of it already" in world.ctl("import-spend")
    wait_until(lambda: stored(world) == cost_of(everything))
    # Campaigns are loaded at a price of zero, and bid only once they are given another.
    assert {each.name for each in bidder.commands(Verb.SET_PRICE) if each.price} == {str(busy)}
    assert not any(price for _, price in bidder.prices().get(str(used_up), []))


def test_an_empty_ledger_waits_for_the_index_and_takes_late_wins(world, site):
    campaign, _ = add_campaign(world, total_budget=1000)
    world.start(wait=False)
    wait_until(lambda: "no such index" in status(world))
    assert "set elk.history to none" in status(world)
    wait_until(lambda: "campaigns" in world.api("GetOverview#"))
    assert running(world) == []
    assert site.values(campaign) is None

    world[CONTROLLER].stop()
    times = (site.midnight - 1, site.midnight, site.hour)
    history = [win_at(time, campaign, 500) for time in times]
    site.create(site.wins)
    site.index(history)
    world.start(CONTROLLER, settings={"elk.total_index": "none"})
    wait_until(lambda: site.values(campaign) == site.truth(history))

    # In the hour where Kafka's history begins: one win that both have, and one indexed late.
    shared, late = win_at(now_ms(), campaign, 7), win_at(site.hour, campaign, 11)
    world.produce_wins([shared])
    site.index([shared, late])
    world.ctl("import-spend")
    assert site.values(campaign) == site.truth([*history, shared, late])

    world[CONTROLLER].stop()
    world.start(CONTROLLER, settings={"elk.port": world.spare_port()})
    wait_until(lambda: running(world) == [str(campaign)])


def test_two_regions_import_their_common_history_once(world, site):
    campaign, _ = add_campaign(world, total_budget=1000)
    here = [win_at(site.midnight - 30 * DAY_MS, campaign, 100), win_at(site.hour, campaign, 1)]
    there = [win_at(site.midnight - hours * HOUR_MS, campaign, hours) for hours in (50, 30, 10)]
    site.create()
    site.create(other_index := f"eu-{site.wins}")
    site.index(here)
    site.index(there, other_index)
    site.roll_up(here[:1] + there)
    site.retain(there[1:], other_topic := f"eu-{world.wins_topic}")
    world.start()
    wait_until(lambda: site.values(campaign) == site.truth(here + there))

    europe = {"region": "EU", "elk.wins_index": other_index}
    europe |= {"consumer.wins_topic": other_topic, "consumer.group": other_topic}
    for port in ("controller.http_port", "controller.link_port", "consumer.http_port"):
        europe[port] = world.spare_port()
    world.define(CONSUMER, europe, name="eu-consumer").start(wait=False)
    world.define(CONTROLLER, europe, name="eu-controller").start()
    assert stored(world) == cost_of(here + there)
    assert world.ctl_json("import-spend")["added"] == []


def test_a_file_is_imported_once_beside_what_kafka_has(world, tmp_path):
    campaign, banner = add_campaign(world, total_budget=1200)
    world.produce_wins([win_at(now_ms() - DAY_MS, campaign, 500, banner)])
    world.start(settings={"elk.history": "manual"}, wait=False)
    wait_until(lambda: "elk.history is manual" in status(world))
    others = "".join(f"{each};1;0,5;\n" for each in range(1000, 8000))  # Too many for one request.
    file = tmp_path / "spend.csv"
    file.write_text(f"Campaign;Creative;Total;Today\n{campaign};{banner};1.200,00;20\n{others}")

    planned = world.ctl_json("import-spend", file, "--dry-run")["added"]
    assert (planned[0]["total"], planned[0]["daily"]) == (Decimal("1199.5"), 20)
    assert len(planned) == 7001
    assert "No campaign runs" in status(world)
    assert world.ctl_json("import-spend", file)["added"] == planned
    assert world.ctl_json("import-spend", file)["added"] == []
    values = {"campaign": campaign, "creative": banner}
    wait_until(lambda: world.api("GetValues#", **values).get("total_value") == 1200)
    assert running(world) == []
    assert "no elk.host" in world.ctl("import-spend", status=1)
    assert "--as-of" in world.ctl("import-spend", file, "--as-of", "yesterday", status=2)


def test_the_index_is_a_live_source_that_fails_closed(world, site):
    campaign, _ = add_campaign(world, total_budget=1000)
    stalled, _ = add_campaign(world, total_budget=2)
    site.create()
    old = [win_at(site.midnight - 1, campaign, 800)]
    site.roll_up(old)
    newest = now_ms() - 120_000
    many = [win_at(newest - 70_000, campaign, "0.1", creative) for creative in range(4500)]
    unpriced = [win_at(newest - 70_000, campaign, price, 0) for price in ("${PRICE}", -1, "1e9")]
    site.index([*old, *many, *unpriced, win_at(newest, stalled, 900)])
    world.start(STORE, CONTROLLER, MANAGER, settings=LIVE | {"elk.stale_after_ms": 4000})

    wait_until(lambda: site.values(campaign) == site.truth(old + many + many[:1] * len(unpriced)))
    # 0.9 in the index's last minute, which was two minutes ago, makes 2.7.
    assert site.values(stalled)[0] == Decimal("0.9")
    wait_until(lambda: running(world) == [str(campaign)])

    site.server.request("POST", f"/{site.wins}/_close")
    wait_until(lambda: running(world) == [])
    assert site.values(campaign) is None
    assert "Spend is unknown" in status(world)
    site.server.request("POST", f"/{site.wins}/_open")
    wait_until(lambda: running(world) == [str(campaign)])


def test_spending_stops_while_the_index_lacks_wins_that_bidders_count(world, site):
    campaign, _ = add_campaign(world, total_budget=1000)
    site.create()
    site.index([win_at(now_ms() - 300_000, campaign, 1)])
    world.start(STORE, CONTROLLER, MANAGER, settings=LIVE | {"elk.lag_max_ms": 60_000})
    bidder = world.start_bidder()
    wait_until(lambda: running(world) == [str(campaign)])  # So far, the site is only quiet.

    def win_and_see_a_stop():
        bidder.counts["win"] += 1
        return running(world) == []

    wait_until(win_and_see_a_stop)
    assert "bidders have won" in status(world)
    site.index([win_at(now_ms(), campaign, 1)])
    wait_until(lambda: running(world) == [str(campaign)])


def tree_query(size, time_range, amount, levels, histogram=None):
    """A query with RTB4FREE's aggregation names."""
    aggregations = {}
    for name, field in reversed(levels.items()):
        terms = {"field": field, "size": size}
        aggregations = {name: {"terms": terms, "aggs": amount | aggregations}}
    if histogram:
        aggregations = {"dailyagg": {"date_histogram": histogram, "aggs": aggregations}}
    text = json.dumps({"size": 0, "query": {"range": time_range}, "aggs": aggregations})
    return text.replace('"_NOW_"', "_NOW_").replace('"_NOWMINUS_"', "_NOWMINUS_")


def test_a_sites_own_queries_work_until_they_cut_a_reply_short(world, site, tmp_path):
    campaign, _ = add_campaign(world, total_budget=1000)
    queries = {
        "daily": tree_query(
            2,
            {"@timestamp": {"gte": "_NOWMINUS_", "lte": "_NOW_", "format": "epoch_millis"}},
            {"priceagg": {"sum": {"field": "price"}}},
            {"campaignidagg": "adId.keyword", "adtypeagg": "adtype.keyword"}
            | {"creativeagg": "cridId.keyword"},
            {"field": "@timestamp", "interval": "_INTERVAL_", "min_doc_count": 1},
        ),
        "total": tree_query(
            2,
            {"timestamp": {"lte": "_NOW_"}},
            {"costagg": {"sum": {"field": "cost"}}},
            {"campaignidagg": "campaignId", "adtypeagg": "adtype.keyword"}
            | {"creativeidagg": "creativeid"},
        ),
    }
    for name, query in queries.items():
        (tmp_path / f"{name}.json").write_text(query)
        world.settings[f"elk.{name}_query"] = str(tmp_path / f"{name}.json")
    site.create(price_type="float")
    old, first_of_today = (
        win_at(site.midnight - 1, campaign, 64),
        win_at(site.midnight, campaign, 8),
    )
    site.roll_up([old, first_of_today])
    site.index([first_of_today])
    world.start(STORE, CONTROLLER, MANAGER, settings=LIVE | {"elk.stale_after_ms": 3000})
    wait_until(lambda: site.values(campaign) == site.truth([old, first_of_today]))

    site.index(win_at(site.midnight, campaign, 1, creative) for creative in (2, 3))
    wait_until(lambda: "Raise the size of creativeagg" in status(world))


def test_tls_and_credentials_reach_the_server(world, site, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
    outputs = ["-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), f"subjectAltName=IP:{HOST}", *outputs], check=True)

    class Guard(BaseHTTPRequestHandler):
        def do_POST(self):
            query = self.rfile.read(int(self.headers["Content-Length"])).decode()
            known = self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:s3').decode()}"
            self.send_response(200 if known else 401)
            self.end_headers()
            if known:
                self.wfile.write(json.dumps(site.server.request("POST", self.path, query)).encode())

    site.create()
    with HTTPServer((HOST, world.spare_port()), Guard) as proxy:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        proxy.socket = tls.wrap_socket(proxy.socket, server_side=True)
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        settings = LIVE | {"elk.host": f"https://{HOST}:{proxy.server_port}", "elk.user": "me"}
        for more, expected in (
            ({"elk.password": "wrong"}, "certificate"),
            ({"elk.ca_file": str(certificate)}, "access was refused"),
            ({"elk.password": "s3"}, "OK"),
        ):
            settings |= more
            world.start(CONTROLLER, settings=settings, wait=False)
            wait_until(lambda: expected in status(world), expected)  # noqa: B023
            world[CONTROLLER].stop()
        proxy.shutdown()
    assert "wrong" not in world[CONTROLLER].log()


def test_a_simulation_file_replaces_the_index(world, tmp_path):
    campaign, banner = add_campaign(world, total_budget=10)
    file = tmp_path / "debug.sim"
    creative = {"id": str(banner), "adtype": "banner", "total_price": 2.5, "delta": {"std": "NaN"}}
    figures = {"id": str(campaign), "total_price": 9.5, "daily_price": 3, "creatives": [creative]}
    file.write_text(json.dumps([figures]))
    world.start(STORE, CONTROLLER, MANAGER, settings={"elk.simFile": str(file), "elk.poll_ms": 100})
    wait_until(lambda: running(world) == [str(campaign)])
    assert world.api("GetValues#", campaign=campaign)["total_value"] == Decimal("9.5")
    assert world.api("GetValues#", campaign=campaign, creative=banner)["total_value"] == 2.5

    file.write_text(json.dumps([figures | {"total_price": 10}]))
    wait_until(lambda: running(world) == [])


def test_an_observer_reports_differences_and_touches_nothing(world, site):
    same, repriced, used_up = (add_campaign(world, total_budget=1)[0] for _ in range(3))
    site.create()
    site.retain([win_at(site.midnight - HOUR_MS, used_up, 1000)])
    site.index([win_at(site.midnight - HOUR_MS, used_up, 1000), win_at(site.hour, same, 5)])
    world.start(STORE)
    java = StoreClient(world.ports)
    world.start(CONTROLLER, CONSUMER, MANAGER, settings={"app.observe_only": True})
    wait_until(lambda: running(world) == [str(same), str(repriced)])
    assert len(world.api("GetDifferences#")["unchecked"]) == 2

    for command in ("StopBidder#", "Delete#", "SetBudget#", "Refresh#"):
        assert "only observes" in world.api(command, campaign=same)["message"]
    assert "only observes" in world[MANAGER].request("/entries", "{}").text
    listed = [world.api("GetCampaign#", campaign=each)["node"] for each in (same, repriced)]
    listed[1]["creatives"][0]["price"] = 9.25
    listed = json.loads(json.dumps(listed, default=float))
    holds = {"campaigns": [str(each) for each in (same, used_up)], "lastupdate": now_ms()}
    java.send("context", operation("set", "users-database", listed, origin="java"))
    java.send("context", operation("hmset", "bidder-1", holds))
    wait_until(lambda: not world.api("GetDifferences#")["unchecked"])

    found = world.ctl_json("differences", status=5)["differences"]
    assert {(int(each["campaign"]), each["source"], each["theirs"]) for each in found} == {
        (repriced, "users-database", "9.25"),
        (repriced, "bidder bidder-1", "does not run"),
        (used_up, "bidder bidder-1", "runs"),
        (same, "Elasticsearch", "0.005"),
    }
    connections = psutil.Process(world[MANAGER].pid).net_connections()
    reached = {each.raddr.port for each in connections if each.raddr}
    assert world.ports["SUBPORT"] in reached
    assert not reached & {world.ports["PUBPORT"], world.ports["store.lease_port"]}
    assert world[MANAGER].stop() == 0
    assert not (world.folder / "store.db.lease").exists()
    java.close()
