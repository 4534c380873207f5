"""Questions about sellers, over HTTP and from the shell, after a crawl of local sites."""

import json
import subprocess

import pytest

from stack.daemon import write_config
from stack.web import Page
from support import BUILD, CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until

SELLER = ("--system", "ssp.example", "--account", "1")
REQUEST = {
    "id": "r",
    "site": {"domain": "site.example", "publisher": {"id": "1"}},
    "source": {
        "schain": {"ver": "1.0", "complete": 1, "nodes": [{"asi": "ssp.example", "sid": "1"}]}
    },
}


@pytest.fixture
def inventory(world, sites):
    """Running, with three domains crawled, of which bare.example has no file."""
    sites.pages["site.example/ads.txt"] = "ssp.example, 1, DIRECT, f0\nOur partners\ncontact=Us"
    sites.pages["other.example/ads.txt"] = "ssp.example, 2, RESELLER"
    world.settings |= sites.settings | {
        "adstxt.exchanges.Nexage": "ssp.example",
        "crawler.expiry_min_ms": 100,
    }
    world.start(INVENTORY, wait=False)
    daemon = world[INVENTORY]
    wait_until(lambda: serves(daemon))
    questions = [{"domain": f"{name}.example"} for name in ("site", "other", "bare")]
    wait_until(lambda: "unknown" not in verdicts(daemon, questions))
    return daemon


def serves(daemon):
    try:
        return daemon.request("/adstxt").status == 200
    except OSError:
        return False


def verdicts(daemon, questions, query="exchange=nexage&account=1"):
    answers = daemon.request(f"/adstxt/check?{query}", json.dumps(questions)).json()
    return [answer["verdict"] for answer in answers]


def test_questions_are_answered_singly_and_in_batches_also_after_a_crash(inventory):
    inventory.kill()
    inventory.start(wait=False)
    wait_until(lambda: serves(inventory))
    single = inventory.request("/adstxt/check?domain=WWW.Site.example&system=ssp.example&account=1")
    assert (single.json()["verdict"], single.json()["relationships"]) == ("authorised", ["DIRECT"])
    assert 0 <= single.json()["age_s"] < 600
    batch = [REQUEST, {"domain": "other.example"}, {"domain": "bare.example"}, {"domain": "x"}]
    assert verdicts(inventory, batch) == [
        "authorised",
        "unauthorised",
        "non-participating",
        "inconclusive",
    ]
    assert inventory.metric("crosstalk_adstxt_answers_total", verdict="authorised") == 2
    assert inventory.metric("crosstalk_adstxt_records") == 2


def test_a_page_in_an_amp_cache_is_judged_by_its_publishers_domain(inventory, sites):
    page = "https://site-example.cache.example/c/s/site.example/story"
    requests = [{"site": {"domain": f"{name}.example", "page": page}} for name in ("site", "other")]
    assert verdicts(inventory, requests) == ["authorised", "unauthorised"]
    assert not any("cache.example" in url for url in sites.urls())


def test_bad_questions_are_refused_with_the_cause(inventory):
    for path, body, cause in [
        ("/adstxt/check", "{", "not JSON"),
        ("/adstxt/check", "[" * 5000 + "]" * 5000, "too deep"),
        ("/adstxt/check", json.dumps([{}] * 10_001), "10000 questions"),
        ("/adstxt/check?acount=1", None, "parameter is unknown"),
        ("/adstxt/check?exchange=other", None, "adstxt.exchanges"),
        ("/adstxt/domain?domain=site.example&file=robots.txt", None, "app-ads.txt as file"),
        ("/adstxt/export?system=ssp.example", None, "an account"),
    ]:
        reply = inventory.request(path, body)
        assert reply.status == 400, path
        assert cause in reply.json()["message"]


def test_the_gate_refuses_only_a_seller_that_is_unauthorised(world, inventory):
    def admits(domain, **members):
        request = {"adGroupId": 101, "domain": domain, **members}
        return inventory.request("/inventory", json.dumps(request)).text.strip() == "true"

    world.start(CONTROLLER, CONSUMER)
    budget = json.dumps({"dailyBudget": 1000, "itemPrice": 0.001})
    assert world[CONTROLLER].request("/budget/101", budget, method="PUT").status == 200
    seller = {"system": "ssp.example", "account": "1"}
    wait_until(lambda: admits("site.example", seller=seller))
    assert not admits("other.example", seller=seller)
    wait_until(lambda: admits("other.example"))
    wait_until(lambda: admits("bare.example", seller=seller))


def test_a_domain_is_shown_with_its_records_warnings_and_outcome(inventory):
    site = inventory.request("/adstxt/domain?domain=www.site.example").json()
    assert (site["domain"], site["outcome"]) == ("site.example", "fetched")
    assert site["records"] == [
        {"system": "ssp.example", "account": "1", "relationship": "DIRECT", "certification": "f0"}
    ]
    assert [(each["line"], each["text"]) for each in site["warnings"]] == [(2, "Our partners")]
    assert inventory.request("/adstxt/domain?domain=bare.example").json()["outcome"] == "not_found"
    assert inventory.request("/adstxt/domain?domain=never.example").status == 404


@pytest.mark.usefixtures("inventory")
def test_check_asks_the_daemon_or_reads_its_folder(world):
    for source in ([], ["--folder", world.settings["adstxt.folder"]]):
        output = world.ctl("adstxt", "check", *source, "--domain", "site.example", *SELLER)
        assert output.startswith("authorised as DIRECT: The file lists this seller. (ads.txt of")
        refusal = world.ctl(
            "adstxt", "check", *source, "--domain", "other.example", *SELLER, status=5
        )
        assert refusal.startswith("unauthorised")
        options = ["--exchange", "nexage", "--file", "-"]
        assert "chain last_node: passed" in world.ctl(
            "adstxt", "check", *source, *options, stdin=json.dumps(REQUEST)
        )
        assert world.ctl("adstxt", "export", *source, *SELLER) == "site.example\nwww.site.example\n"
    assert "--system" in world.ctl("adstxt", "check", "--domain", "site.example", status=2)


def test_a_target_follows_recrawls_and_is_never_left_open(world, sites, inventory, tmp_path):
    def publish(account):
        text = f"ssp.example, {account}, DIRECT"
        sites.pages["new.example/ads.txt"] = Page(text, headers={"Cache-Control": "max-age=1"})

    def whitelists():
        rules = [
            rule for held in list(bidder.campaigns.values()) for rule in held.json["attributes"]
        ]
        return [rule["value"] for rule in rules if rule["bidRequestValues"] == ["domain"]]

    publish(3)
    wait_until(lambda: verdicts(inventory, [{"domain": "new.example"}]) == ["unauthorised"])
    world.database.execute("INSERT INTO targets (id) VALUES (4)")
    world.add_banner(world.add_campaign(target_id=4))
    world.start(STORE)
    world.start(CONTROLLER, MANAGER, wait=False)  # With no consumer, they are never ready.
    bidder = world.start_bidder()
    config = write_config(tmp_path / "watch.json", world.settings)
    listed = tmp_path / "list.txt"
    options = ["--exchange", "nexage", "--account", "3", "--target", "4", "--output", listed]
    command = [BUILD / "bin/crosstalkctl", "--config", config, "adstxt", "export", *options]
    with subprocess.Popen([*command, "--watch", "1"], env={}) as watch:
        try:
            wait_until(lambda: whitelists() == [["new.example", "www.new.example"]])
            publish(9)
            wait_until(lambda: whitelists() == [["nowhere.invalid"]])
            assert listed.read_text() == "nowhere.invalid\n"
        finally:
            watch.kill()
    assert len(world.database.execute("SELECT * FROM crosstalk_audit")) == 2


@pytest.mark.usefixtures("inventory")
def test_an_export_replaces_no_blacklist(world):
    world.database.execute(
        "INSERT INTO targets (id, list_of_domains, domain_targetting)"
        " VALUES (4, 'bad.example', 'blacklist')"
    )
    assert "not a whitelist" in world.ctl("adstxt", "export", *SELLER, "--target", 4, status=1)
    assert "no target 5" in world.ctl("adstxt", "export", *SELLER, "--target", 5, status=1)
