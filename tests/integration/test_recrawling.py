"""The crawler inside `inventory`."""

import json
import time

from stack.daemon import INVENTORY
from stack.ports import is_listening
from stack.web import Page
from support import wait_until

URL = "site.example/ads.txt"


def verdict(world, **question):
    question = {"system": "x.example", "account": "1", **question}
    return world[INVENTORY].request("/adstxt/check", json.dumps(question)).json()["verdict"]


def wait_for_verdict(world, expected, **question):
    wait_until(lambda: verdict(world, **question) == expected, expected)


def status(world):
    return world[INVENTORY].request("/adstxt/crawler").json()


def start(world, sites, **settings):
    own = {f"crawler.{name}": value for name, value in settings.items()}
    world.start(INVENTORY, settings=sites.settings | own, wait=False)
    wait_until(lambda: is_listening(world[INVENTORY].port))


def test_the_tests_own_settings_reach_no_server(world):
    world.start(INVENTORY, wait=False)
    wait_until(lambda: is_listening(world[INVENTORY].port))
    assert verdict(world, domain="site.example") == "unknown"
    failure = wait_until(lambda: status(world).get("recent_failures"))[0]
    assert failure["detail"] == "127.0.0.1 is not a public address"


def test_an_unknown_domain_is_fetched_and_kept_fresh_across_a_crash(world, sites):
    sites.pages[URL] = Page("x.example, 1, DIRECT", headers={"Cache-Control": "max-age=1"})
    start(world, sites, expiry_min_ms=100, first_retry_ms=100)
    assert verdict(world, domain="www.site.example") == "unknown"
    wait_for_verdict(world, "authorised", domain="www.site.example")

    sites.pages[URL] = Page(status=401)
    wait_until(
        lambda: world[INVENTORY].metric("crosstalk_crawler_visits_total", outcome="needs_login")
    )
    assert "site.example wants a login" in world[INVENTORY].log()
    world[INVENTORY].kill()
    start(world, sites, expiry_min_ms=100, first_retry_ms=100)
    assert verdict(world, domain="site.example") == "authorised"

    sites.pages[URL] = "x.example, 2, DIRECT"
    wait_for_verdict(world, "unauthorised", domain="site.example")


def test_a_request_leads_to_its_subdomain_partner_and_sellers(world, sites):
    sellers = {"sellers": [{"seller_id": 1, "seller_type": "BOTH", "domain": "other.example"}]}
    sites.pages = {
        URL: "subdomain=tv.site.example",
        f"tv.{URL}": "inventorypartnerdomain=other.example",
        "other.example/ads.txt": "x.example, 1, DIRECT",
        "x.example/sellers.json": Page(json.dumps(sellers), type="application/json"),
    }
    start(world, sites)
    site = {"domain": "site.example", "page": "https://tv.site.example/a", "publisher": {"id": "1"}}
    chain = {"ver": "1.0", "complete": 1, "nodes": [{"asi": "x.example", "sid": "1", "hp": 1}]}
    request = {
        "site": site | {"inventorypartnerdomain": "other.example"},
        "source": {"schain": chain},
    }

    def passes():
        answer = (
            world[INVENTORY].request("/adstxt/check?system=x.example", json.dumps(request)).json()
        )
        return answer["verdict"] == "authorised" and answer["chain"]["first_seller"] == {
            "result": "passed"
        }

    wait_until(passes)


def test_an_app_in_traffic_leads_to_its_developers_file(world, sites):
    tags = {"developer_url": "https://games.site.example", "bundle_id": "com.example.game"}
    html = "".join(f'<meta name="appstore:{name}" content="{text}">' for name, text in tags.items())
    sites.pages = {
        "other.example/app/7": Page(html, type="text/html"),
        "site.example/app-ads.txt": "x.example, 1, DIRECT",
    }
    world.settings["adstxt.app_stores"] = "other.example"
    start(world, sites)
    wait_for_verdict(
        world, "authorised", app="com.example.game", store_url="https://other.example/app/7"
    )


def test_a_flood_of_unknown_domains_is_fetched_at_the_set_rate(world, sites):
    start(world, sites, on_demand_per_second=5)

    def flood():
        for number in range(50):
            verdict(world, domain=f"site{number}.example")
        return len(sites.requests) >= 15

    began = time.monotonic()
    wait_until(flood)
    assert len(sites.requests) <= 5 * (time.monotonic() - began + 2)
    assert len(set(sites.urls())) == len(sites.requests)


def test_listed_domains_go_to_the_stores_and_a_crash_repeats_no_fetch(world, sites):
    listed, output = world.folder / "list.csv", world.folder / "output.csv"
    listed.write_text("site.example\nother.example\n")
    sites.pages = {URL: "x.example, 1, DIRECT", "other.example/ads.txt": Page(delay_s=60)}
    stores = {"datastores.read": "file", "filestore.inputfilename": str(listed)}
    stores |= {"datastores.write": "file", "filestore.outputfilename": str(output)}
    start(world, sites, stores=stores)
    wait_until(lambda: (status(world).get("pass") or {}).get("done") == 1)
    world[INVENTORY].kill()

    sites.pages["other.example/ads.txt"] = "x.example, 2, DIRECT"
    start(world, sites, stores=stores)
    wait_until(output.exists)
    rows = [line.partition(",")[2] for line in output.read_text().splitlines()]
    assert rows == ["other.example,x.example,2,DIRECT,", "site.example,x.example,1,DIRECT,"]
    assert sites.urls().count(f"https://{URL}") == 1

    assert world[INVENTORY].stop() == 0
    start(world, sites, stores=stores, pass_interval_ms=1000)
    sites.pages[URL] = "x.example, 3, DIRECT"
    wait_until(lambda: ",3,DIRECT" in output.read_text())


def test_a_store_that_is_away_gets_its_records_when_it_is_back(world, sites):
    sites.pages[URL] = "x.example, 1, DIRECT"
    (world.folder / "list.csv").write_text("site.example")
    stores = {"datastores.read": "file", "filestore.inputfilename": "list.csv"}
    stores |= {"datastores.write": "db", "jdbc.db.url": world.database.jdbc}
    stores["jdbc.db.insertquery"] = "INSERT INTO late VALUES (:sourceDomain)"
    start(world, sites, stores=stores)
    wait_until(lambda: world[INVENTORY].metric("crosstalk_crawler_store_failing", store="db"))
    world.database.execute("CREATE TABLE late (domain TEXT)")
    wait_until(lambda: status(world)["pass"]["phase"] == "ended")
    assert world.database.execute("SELECT * FROM late") == [{"domain": "site.example"}]


def test_a_list_that_is_away_is_crawled_when_it_is_back(world, sites):
    sites.otherwise = "x.example, 1, DIRECT"
    (world.folder / "list.csv").write_text("site.example")
    stores = {"datastores.read": "file,db", "filestore.inputfilename": "list.csv"}
    stores |= {"jdbc.db.url": world.database.jdbc, "jdbc.db.sqlquery": "SELECT domain FROM late"}
    start(world, sites, stores=stores, first_retry_ms=100)
    wait_until(lambda: world[INVENTORY].metric("crosstalk_crawler_store_failing", store="db"))
    world.database.execute("CREATE TABLE late AS SELECT 'other.example' AS domain")
    wait_until(lambda: "https://other.example/ads.txt" in sites.urls())
