"""The console in headless Chromium, against the real daemons."""

import json
import re
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect

from stack.browser import chromium
from stack.daemon import LOGGER
from support import CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until, win

MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, world):
    """Fails the test on an exception, a dialog, a breach of the policy or another host."""
    context = browser.new_context(base_url=f"http://127.0.0.1:{world.ports['app.port']}")
    page = context.new_page()
    faults = []
    ours = re.compile(rf"(blob:)?http://127.0.0.1:{world.ports['app.port']}/")
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: re.search("Policy|Trusted", line.text) and faults.append(line))
    page.on("request", lambda request: ours.match(request.url) or faults.append(request))
    yield page
    context.close()
    assert faults == []


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def stat(page, name):
    return page.get_by_role("group", name=name, exact=True).locator("strong")


def fill_in(page, action, **fields):
    press(page, action)
    dialog = page.get_by_role("dialog")
    for label, text in fields.items():
        dialog.get_by_label(label).fill(text)
    press(dialog, "Save")
    return dialog


def test_a_campaign_spends_stops_and_resumes_with_a_higher_budget(world, page):
    campaign = world.add_campaign(name="Flash sale", total_budget="0.5")
    banner = world.add_banner(campaign, bid_ecpm=3)
    world.start()
    bidder = world.start_bidder()
    page.goto("/campaigns")
    page.get_by_role("link", name="Flash sale").click()
    state, spent = region(page, "State"), stat(page, "Spent today")
    expect(state).to_contain_text("On 1 of 1 bidder")
    expect(spent).to_have_text("0.00")

    exchange = world.start_exchange()
    expect(spent).to_have_text(re.compile(r"^0\.(0[1-9]|[1-5])"))
    expect(state).to_contain_text(re.compile("Landing|Spent"))
    world.produce_wins([win(campaign, banner, 500)])  # Landing takes long over the last cents.
    expect(state).to_contain_text("Its total budget is spent. Raise it to resume.")
    wait_until(lambda: bidder.prices() == {str(campaign): [(str(banner), 0)]})
    owed, shown = exchange.spent(campaign), float(spent.inner_text())

    dialog = fill_in(page, "Budget", Total="1,500")
    expect(dialog).to_contain_text("1,500 could be 1500 or 1.500")
    dialog.get_by_label("Total").fill(" 1,500.50 ")
    press(dialog, "Save")
    expect(dialog).to_contain_text("more than doubles the total budget, from 0.50 to 1,500.50")
    assert world.api("GetBudget#", campaign=campaign)["total_budget"] == 0.5
    press(dialog, "Save anyway")
    expect(page.get_by_role("status")).to_contain_text("Budget saved. Confirmed by 1 bidder.")
    expect(state).to_contain_text("Running")
    wait_until(lambda: float(spent.inner_text()) > shown + 0.05)
    assert exchange.spent(campaign) > owed
    expect(region(page, "Timeline")).to_contain_text("Total budget changed from 0.50 to 1500.50.")

    press(page, "7 days")
    expect(region(page, "Spend by hour")).to_contain_text("Spend in the hour")


def test_actions_reach_the_bidders(world, page):
    campaign = world.add_campaign(budget_limit_daily=100)
    first, second = (str(world.add_banner(campaign)) for _ in range(2))
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    bidder = world.start_bidder()
    page.goto(f"/campaigns/{campaign}")
    status, dialog = page.get_by_role("status"), page.get_by_role("dialog")
    expect(region(page, "State")).to_contain_text("On 1 of 1 bidder")

    press(page.get_by_role("row", name=f"Banner {first}"), "Price")
    page.keyboard.press("Control+A")
    page.keyboard.type("2,75\n")
    expect(status).to_contain_text("Price saved. Confirmed by 1 bidder.")
    assert bidder.prices() == {str(campaign): [(first, 2.75), (second, 2)]}
    page.get_by_text("The JSON that bidders hold").click()
    expect(page.locator("pre")).to_contain_text('"price": 2.75')

    fill_in(page, "Weights", **{f"Creative {first}": "70%", f"Creative {second}": "30"})
    expect(status).to_contain_text("Weights saved. Confirmed by 1 bidder.")
    assert world.api("GetWeights#", campaign=campaign)["weights"] == f"{first}=70,{second}=30"

    press(page, "Pacing")
    dialog.get_by_label("Even").check()
    press(dialog, "Save")
    expect(region(page, "State")).to_contain_text("Paced")
    expect(region(page, "Spend today")).to_contain_text("Planned")

    press(page, "Stop")
    press(dialog, "Stop")
    expect(status).to_contain_text("Stopped. Confirmed by 1 bidder.")
    assert bidder.prices() == {}
    press(page, "Start")
    press(dialog, "Start")
    wait_until(bidder.prices)

    page.get_by_role("navigation").get_by_role("link", name="Bidders").click()
    press(page, "Stop everything")
    page.keyboard.press("Enter")  # The focus starts on Cancel.
    expect(dialog).to_be_hidden()
    assert not world.api("GetStatus#")["refreshList"][0]["stopped_by_operator"]
    press(page, "Stop everything")
    press(dialog, "Stop everything")
    expect(page.get_by_role("row", name="bidder-1")).to_contain_text("Stopped")
    assert bidder.stopped
    press(page, "Start everything")
    press(dialog, "Start everything")
    wait_until(lambda: not bidder.stopped)


def test_stale_figures_are_called_so_until_the_connection_is_back(world, page):
    campaign = world.add_campaign()
    banner = world.add_banner(campaign)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    world.produce_wins([win(campaign, banner, 1000)])
    page.goto("/")
    spent, alert = stat(page, "Spent today"), page.get_by_role("main").get_by_role("alert")
    expect(spent).to_have_text("1.00")
    expect(region(page, "Needs attention")).to_contain_text("No bidder is connected")

    world[MANAGER].kill()
    expect(alert).to_contain_text("these figures are stale")
    expect(spent).to_have_text("1.00")
    world.produce_wins([win(campaign, banner, 1000)])
    world.start(MANAGER)
    expect(spent).to_have_text("2.00")
    expect(alert).to_be_hidden()

    world[CONTROLLER].kill()
    expect(alert).to_contain_text("Spend is stale")
    expect(spent).to_have_text("–")  # noqa: RUF001
    page.goto("/pipeline")
    expect(page.get_by_role("row", name=re.compile(f"^{CONTROLLER}"))).to_contain_text("Away")
    expect(page.get_by_role("row", name=re.compile(f"^{LOGGER}"))).to_contain_text("Not found")


def test_a_password_brings_a_sign_in(world, page):
    password = world.settings["password"] = "sésame, ouvre-toi"
    world.add_campaign(name="Secret launch")
    world.define(MANAGER).start(wait=False)
    wait_until(lambda: "serves HTTP" in world[MANAGER].log())
    page.goto("/campaigns")
    page.get_by_label("Password").fill("a guess")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the password.")
    expect(page.get_by_text("Secret launch")).to_be_hidden()

    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Secret launch")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Secret launch")).to_be_visible()
    [token] = page.evaluate("Object.values(localStorage)")
    assert password not in token

    press(page, "Sign out")
    expect(page.get_by_label("Password")).to_be_visible()
    headers = {"Authorization": f"Bearer {token}"}
    assert world[MANAGER].request("/console/access", headers=headers).status == 401


def test_what_users_wrote_is_shown_as_text(world, page):
    campaign = world.add_campaign(name=MARKUP)
    world.add_banner(campaign, htmltemplate=MARKUP)
    reasons = world.settings["app.reasons_topic"] = f"{world.wins_topic}-reasons"
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    world.start_bidder(MARKUP)
    line = {"campaign": str(campaign), "creative": "Global", "exchange": "adx", "reason": MARKUP}
    line |= {"reasoncount": 3, "timestamp": int(time.time() * 1000)}
    world.kafka.produce(reasons, [json.dumps(line)])
    world.produce_wins([MARKUP])

    def shows_it(where):
        expect(where).to_contain_text(MARKUP)
        assert page.locator("main img").count() == 0

    policy = page.goto("/campaigns").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    shows_it(page.get_by_role("table"))
    page.get_by_role("link", name=MARKUP).click()
    shows_it(page.get_by_role("heading", level=1))
    shows_it(region(page, "Why bidders passed"))
    page.get_by_text("The JSON that bidders hold").click()
    shows_it(page.locator("pre"))
    page.goto("/bidders")
    shows_it(page.get_by_role("table"))
    page.goto("/pipeline")
    shows_it(region(page, "Dead letters"))


def test_a_long_table_is_searched_sorted_and_scrolled_on_a_phone(world, page):
    world.database.execute(
        "INSERT INTO campaigns (id, name, status, regions, total_budget)"
        " SELECT seq, CONCAT('Brand ', 2000 - seq), 'offline', 'US', 5 FROM seq_1_to_600"
    )
    world.start(MANAGER, wait=False)
    wait_until(lambda: "serves HTTP" in world[MANAGER].log())
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto("/campaigns")
    names = page.locator("tbody a")
    expect(names.first).to_have_text("Brand 1999")
    assert names.count() < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.keyboard.press("End")
    expect(page.get_by_text("Brand 1400")).to_be_in_viewport()

    press(page, "Name")
    page.keyboard.press("Home")
    expect(names.first).to_have_text("Brand 1400")
    page.keyboard.type("/ BRAND  #7")
    expect(names).to_have_text(["Brand 1993"])
    page.get_by_label("Search").fill("1417 brand")
    page.reload()
    expect(names).to_have_text(["Brand 1417"])


def test_ad_groups_sellers_counts_and_reports(world, sites, page, tmp_path):
    sites.pages["site.example/ads.txt"] = "ssp.example, 1, DIRECT\nOur partners"
    (uploads := tmp_path / "uploads").mkdir()
    for hour, rows in ((10, 3), (13, 2)):
        table = pa.table({"device_settings": [{"user_agent": "A phone"}] * rows})
        pq.write_table(table, uploads / f"clicks_processed_dk_20220527{hour}00_1-1_0.parquet")
    world.settings |= sites.settings | {"uploads.dir": str(uploads), "uploads.interval_ms": 200}
    campaign = world.add_campaign(name="Shoes")
    banner = world.add_banner(campaign)
    world.start()
    world.produce_wins([win(campaign, banner, 250)])
    account = {"adGroupName": "Beta LTD", "dailyBudget": 5, "itemPrice": 0.2}
    assert world[MANAGER].request("/budget/101", json.dumps(account), method="PUT").status == 200
    world[MANAGER].request("/budget/actual/101", "", method="PUT")

    page.goto("/ad-groups")
    page.get_by_role("link", name="Beta LTD").click()
    expect(stat(page, "Spent today")).to_have_text("0.20")
    press(fill_in(page, "Budget and price", **{"Daily budget": "0.2"}), "Save anyway")
    expect(region(page, "State")).to_contain_text("Today's budget is spent")

    page.goto("/sellers")
    page.get_by_label("Exchange").fill("ssp.example")
    request = {"id": "r", "site": {"domain": "site.example", "publisher": {"id": "1"}}}
    page.locator("textarea").fill(json.dumps(request))
    press(page, "Check")
    wait_until(lambda: world[INVENTORY].request("/adstxt/domain?domain=site.example").status == 200)
    press(page, "Check")
    expect(region(page, "Check a bid request")).to_contain_text("Authorised")
    page.get_by_role("link", name="site.example/ads.txt").click()
    expect(region(page, "Look up a domain")).to_contain_text(
        re.compile("Our partners.*ssp.example")
    )

    page.goto("/pipeline")
    expect(stat(page, "Counted")).to_have_text("2")
    rows = region(page, "Hourly counts").locator("tbody tr")
    expect(rows).to_have_text([re.compile(r"so farClicks2$"), re.compile(r"\d Clicks3$")])

    page.goto("/reports")
    expect(page.get_by_role("row", name="Shoes")).to_contain_text("0.25")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert f'"{campaign}","Shoes",0.25,1,' in download.value.path().read_text()
