"""What `crosstalkctl adstxt crawl` makes of real HTTP and HTTPS servers."""

import gzip
import itertools
import json
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest

from crawling import redirect
from stack.web import Page
from support import IS_SANITIZED

URL = "site.example/ads.txt"
OLD, NEW = "old.example, 1, DIRECT\n", "new.example, 2, RESELLER, abc\n"
OLD_ROWS = ["site.example,old.example,1,DIRECT,"]
NEW_ROWS = ["site.example,new.example,2,RESELLER,abc"]
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n"
FILLER = b"#" * 65535 + b"\n"


def raw(*pieces, endless=None, gap_s=0):
    rest = itertools.repeat(endless) if endless else ()
    return Page(raw=lambda: itertools.chain(pieces, rest), gap_s=gap_s)


def zipped(body):
    return Page(gzip.compress(body), headers={"Content-Encoding": "gzip"})


OUTCOMES = {
    "a usable file": (Page(NEW), "fetched", NEW_ROWS),
    "any 2xx": (Page(NEW, status=203), "fetched", NEW_ROWS),
    "a type with parameters": (Page(NEW, type="Text/Plain ; charset=x"), "fetched", NEW_ROWS),
    "compressed": (zipped(NEW.encode()), "fetched", NEW_ROWS),
    "only the placeholder": (Page("placeholder.example.com, placeholder, DIRECT"), "fetched", []),
    "another type": (Page(NEW, type="text/html"), "wrong_content_type", OLD_ROWS),
    "no type": (Page(NEW, type=None), "wrong_content_type", OLD_ROWS),
    "a web page": (Page(f"<html>\n{NEW}</html>"), "unusable", OLD_ROWS),
    "empty": (Page("# nothing\n"), "unusable", OLD_ROWS),
    "cut off": (Page(NEW, headers={"Content-Length": "999"}), "cut_off", OLD_ROWS),
    "cut off in a chunk": (
        raw(HEAD + b"Transfer-Encoding: chunked\r\n\r\nfff\r\n" + NEW.encode()),
        "cut_off",
        OLD_ROWS,
    ),
    "a part": (Page(NEW, status=206), "cut_off", OLD_ROWS),
    "oversized": (Page(NEW.encode() + FILLER * 257), "too_large", OLD_ROWS),
    "endless": (raw(HEAD + b"\r\n" + NEW.encode(), endless=FILLER), "too_large", OLD_ROWS),
    "endless headers": (raw(HEAD, endless=b"A: b\r\n" * 999), "too_large", OLD_ROWS),
    "highly compressed": (zipped(NEW.encode() + FILLER * 300), "too_large", OLD_ROWS),
    "404": (Page(NEW, status=404), "not_found", []),
    "410": (Page(status=410), "not_found", []),
    "401": (Page(status=401), "needs_login", OLD_ROWS),
    "403": (Page(NEW, status=403), "http_error", OLD_ROWS),
    "429": (Page(status=429), "http_error", OLD_ROWS),
    "500": (Page(status=500), "http_error", OLD_ROWS),
    "418": (Page(status=418), "http_error", OLD_ROWS),
    "hangs up": (raw(), "connection_failure", OLD_ROWS),
    "a loop of redirects": (redirect("/ads.txt"), "bad_redirect", OLD_ROWS),
    "a redirect to nowhere": (Page(status=302), "bad_redirect", OLD_ROWS),
    "a redirect to another scheme": (redirect("gopher://site.example/"), "bad_redirect", OLD_ROWS),
}


@pytest.mark.parametrize("case", OUTCOMES)
def test_each_outcome_replaces_keeps_or_drops_the_copy(sites, crawl, case):
    sites.pages[URL] = OLD
    assert crawl().records == OLD_ROWS
    sites.pages[URL], outcome, records = OUTCOMES[case]
    result = crawl()
    assert (result.outcomes, result.records) == ({outcome: 1}, records)


@pytest.mark.parametrize(
    "page", [Page(NEW, delay_s=60), raw(HEAD + b"\r\n", endless=b"#", gap_s=0.05)]
)
def test_a_silent_or_dripping_server_times_out(sites, crawl, page):
    sites.pages[URL] = OLD
    crawl()
    sites.pages[URL] = page
    result = crawl(timeout_ms=400)
    assert (result.outcomes, result.records) == ({"timeout": 1}, OLD_ROWS)


def test_an_untrusted_certificate_keeps_the_copy_and_plain_http_does_not_replace_it(sites, crawl):
    sites.pages[URL] = OLD
    crawl()
    sites.pages[URL] = NEW
    result = crawl(ca_file=None)
    assert (result.outcomes, result.records) == ({"tls_failure": 1}, OLD_ROWS)


def test_a_name_that_cannot_be_found_keeps_the_copy(sites, crawl):
    # With no network, no name service and no socket to a cache of names, nobody is asked.
    (switch := crawl.folder / "nsswitch.conf").write_text("hosts: files\n")
    script = 'mount --bind "$0" /etc/nsswitch.conf && mount -t tmpfs none /run && exec "$@"'
    alone = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", script, switch]
    if subprocess.run([*alone, "true"]).returncode != 0:
        pytest.skip("this system allows no private network or mount")
    sites.pages[URL] = OLD
    crawl()
    options = ["--json", "--config", crawl.config(connect_to=None), "--output", "again.csv"]
    command = [*alone, *crawl.command("site.example", *options)]
    summary = json.loads(subprocess.check_output(command, cwd=crawl.folder))
    assert summary["outcomes"] == {"dns_failure": 1}
    assert (crawl.folder / "again.csv").read_text().splitlines() == crawl.lines() != []


def test_a_last_good_copy_lasts_for_30_days(sites, crawl):
    sites.pages[URL] = OLD
    crawl()
    sites.pages[URL] = Page(status=500)
    for days, records in ((29, OLD_ROWS), (2, [])):
        with closing(sqlite3.connect(crawl.folder / "adstxt/directory.sqlite")) as kept, kept:
            kept.execute("UPDATE sources SET confirmed_at = confirmed_at - ?", [days * 86_400_000])
        assert crawl().records == records


def test_a_304_keeps_the_copy(sites, crawl):
    validators = {"ETag": '"v1"', "Last-Modified": "Tue, 15 Aug 2017 15:08:16 GMT"}
    sites.pages[URL] = Page(OLD, headers=validators)
    crawl()
    sites.pages[URL] = Page(status=304)
    for _ in range(2):
        result = crawl()
        assert (result.outcomes, result.records) == ({"not_modified": 1}, OLD_ROWS)
        sent = sites.requests[-1].headers
        assert [sent["if-none-match"], sent["if-modified-since"]] == list(validators.values())


def test_retry_after_holds_even_for_a_new_crawl(sites, crawl):
    sites.pages[URL] = OLD
    crawl()
    sites.pages[URL] = Page(status=503, headers={"Retry-After": "3600"})
    assert crawl().records == crawl().records == OLD_ROWS
    assert sites.urls() == [f"https://{URL}"] * 2


def test_https_comes_first_and_http_stands_in(sites, crawl):
    sites.pages = {f"https://{URL}": NEW, f"http://{URL}": OLD}
    assert crawl().records == NEW_ROWS
    assert sites.urls() == [f"https://{URL}"]
    sites.pages[f"https://{URL}"] = Page(status=503)
    assert crawl().records == NEW_ROWS
    sites.pages[f"https://{URL}"] = Page(status=404)
    assert crawl().records == OLD_ROWS
    sites.pages[f"http://{URL}"] = Page(status=500)
    assert crawl().records == OLD_ROWS


def test_a_site_that_reaches_https_only_by_a_redirect_stays_fresh(sites, crawl):
    sites.pages = {f"https://{URL}": raw(), f"http://{URL}": redirect(f"https://www.{URL}")}
    for text, records in ((OLD, OLD_ROWS), (NEW, NEW_ROWS)):
        sites.pages[f"https://www.{URL}"] = text
        assert crawl().records == records


def test_redirects_go_to_www_and_then_once_to_a_manager(sites, crawl):
    sites.pages = {
        URL: redirect(f"https://www.{URL}"),
        f"www.{URL}": redirect("/a/b", 302),
        "www.site.example/a/b": redirect("c?x=%41", 303),
        "www.site.example/a/c?x=%41": redirect("//other.example/for/site", 307),
        "other.example/for/site": NEW,
    }
    assert crawl().records == NEW_ROWS
    sites.pages["other.example/for/site"] = redirect("/moved")
    sites.pages["other.example/moved"] = OLD
    result = crawl()
    assert (result.outcomes, result.records) == ({"bad_redirect": 1}, NEW_ROWS)


def test_a_308_down_to_http_is_followed(sites, crawl):
    sites.pages = {f"https://{URL}": redirect("http://site.example/x", 308), "site.example/x": NEW}
    assert crawl().records == NEW_ROWS
    assert sites.urls() == [f"https://{URL}", "http://site.example/x"]


@pytest.mark.parametrize(("hops", "outcome"), [(10, "fetched"), (11, "bad_redirect")])
def test_ten_redirects_are_the_most(sites, crawl, hops, outcome):
    sites.pages = {f"site.example/{hop}": redirect(f"/{hop + 1}") for hop in range(1, hops)}
    sites.pages |= {URL: redirect("/1"), f"site.example/{hops}": NEW}
    assert crawl().outcomes == {outcome: 1}


def test_an_address_that_is_not_public_is_refused_on_every_hop(sites, crawl):
    assert crawl(allowed_networks=None).outcomes == {"address_refused": 1}
    assert sites.requests == []

    # libcurl itself takes NAME.localhost to loopback, and asks no name server.
    second = f"127.0.0.2:{sites.http_port}"
    sites.web.listen(sites.http_port, address="127.0.0.2")
    sites.pages = {"site.localhost/ads.txt": redirect(f"http://{second}/x"), f"{second}/x": NEW}
    assert crawl("site.localhost", connect_to=None).outcomes == {"address_refused": 1}
    assert sites.urls() == ["http://site.localhost/ads.txt"]
    allowed = crawl("site.localhost", connect_to=None, allowed_networks="127.0.0.0/30")
    assert allowed.outcomes == {"fetched": 1}


def test_subdomains_and_partners_are_followed_one_step(sites, crawl):
    def file(account, *variables):
        return "\n".join([f"x.example, {account}, DIRECT", *variables])

    declared = [f"subdomain={name}.site.example" for name in ("own", "bare")]
    sites.pages = {
        URL: file(1, *declared, "subdomain=far.example", "inventorypartnerdomain=other.example"),
        f"own.{URL}": file(2, "subdomain=deep.own.site.example"),
        f"secret.{URL}": file(3),
        "other.example/ads.txt": file(4, "inventorypartnerdomain=far.example"),
    }
    listed = [f"{name}.site.example" for name in ("www", "secret", "bare", "deep.own")]
    assert crawl(*listed).records == [
        "bare.site.example,x.example,1,DIRECT,",
        "deep.own.site.example,x.example,2,DIRECT,",
        "other.example,x.example,4,DIRECT,",
        "own.site.example,x.example,2,DIRECT,",
        "secret.site.example,x.example,1,DIRECT,",
        "www.site.example,x.example,1,DIRECT,",
    ]
    asked = {request.host for request in sites.requests}
    assert asked == {"site.example", "own.site.example", "bare.site.example", "other.example"}


def listing(developer):
    tags = f"""<meta content='{developer}' name="appstore:developer_url">
        <META name="appstore:bundle_id" content="com.example.game"/>"""
    return Page(f"<html><head>{tags}</head></html>", type="text/html; charset=utf-8")


def test_an_app_leads_from_its_listing_to_its_developers_file(sites, crawl):
    sites.pages = {
        "other.example/robots.txt": "User-agent: *\nDisallow: /closed\n",
        "other.example/app?id=1": listing("https://a.games.site.example/about"),
        "other.example/app?id=2": listing("https://tools.site.example"),
        "other.example/closed": listing("https://never.example"),
        "games.site.example/app-ads.txt": OLD + "subdomain=x.site.example",
        "site.example/app-ads.txt": NEW + "subdomain=x.site.example",
    }
    apps = [f"https://other.example/{page}" for page in ("app?id=1", "app?id=2", "closed")]
    for _ in range(2):
        result = crawl("--app", *apps)
        assert result.records == ["games." + OLD_ROWS[0], "tools." + NEW_ROWS[0]]
        assert result.outcomes == {"fetched": 4, "not_found": 1, "robots_disallow": 1}
    assert [sites.urls().count(app) for app in apps] == [1, 1, 0]  # At most weekly.


def peak_memory_mb(command, folder):
    """Through a small parent, since a child's peak starts at its parent's size."""
    script = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    output = subprocess.check_output(["python3", "-c", script, *command], cwd=folder, text=True)
    summary, kilobytes = output.splitlines()
    return json.loads(summary), int(kilobytes) / 1024


not_sanitized = pytest.mark.skipif(IS_SANITIZED, reason="sanitized")


@not_sanitized
def test_sellers_json_is_streamed_from_the_url_given_for_it(sites, crawl):
    seller = b'{"seller_id": 7, "seller_type": "BOTH", "comment": "%s"},' % (b"x" * 50_000)
    head = b'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n{"sellers": ['
    large = raw(head, *[seller] * 3000, b'{"seller_id": "8"}]}')
    sites.pages = {URL: OLD, "other.example/big.json": large}
    config = crawl.config(sellers_urls={"old.example": "http://other.example/big.json"})
    command = crawl.command("site.example", "--sellers", "--json", "--config", config)
    summary, peak_mb = peak_memory_mb(command, crawl.folder)
    assert summary["outcomes"] == {"fetched": 2}
    assert peak_mb < 100  # Of a file of 150 MB.


@not_sanitized
def test_many_large_bodies_at_once_take_bounded_memory(sites, crawl):
    large = gzip.compress(NEW.encode() + FILLER * 200)
    head = HEAD + b"Content-Encoding: gzip\r\n\r\n"
    sites.otherwise = raw(head + large[:-20], large[-20:], gap_s=0.2)
    domains = [f"site{number}.co.uk" for number in range(30)]
    summary, peak_mb = peak_memory_mb(
        crawl.command(*domains, "--json", "--config", crawl.config()), crawl.folder
    )
    assert summary["outcomes"] == {"fetched": 30}
    assert peak_mb < 280  # Of 390 MB.


def test_a_shared_host_gets_one_request_at_a_time_and_rests_when_it_asks(sites, crawl):
    domains = [f"site{number}.co.uk" for number in range(6)]
    sites.otherwise = redirect("https://other.example/all")
    sites.pages["other.example/all"] = Page(NEW, delay_s=0.05)
    assert crawl(*domains, host_pause_ms=50).outcomes == {"fetched": 6}
    times = [request.at for request in sites.requests if request.host == "other.example"]
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 0.09

    sites.pages["other.example/all"] = Page(status=429, headers={"Retry-After": "60"})
    assert crawl(*domains).outcomes == {"http_error": 6}
    assert sites.urls().count("https://other.example/all") == 7


def test_500_fetches_run_at_once(sites, crawl):
    def when_all_have_come():
        while len(sites.requests) < 500:
            yield b""
        yield from Page(NEW).pieces()

    sites.otherwise = Page(raw=when_all_have_come, gap_s=0.3)
    domains = [f"site{number}.example" for number in range(500)]
    assert crawl(*domains, https_port=sites.ports.take()).outcomes == {"fetched": 500}


MESS = {
    "repeats": ("a.example,1,DIRECT\nA.example,1,direct", ["a.example,1,DIRECT,"]),
    "comments": ("a.example,1,DIRECT#x, y, z", ["a.example,1,DIRECT,"]),
    "empty-fourth": ("a.example, 1, DIRECT, ", ["a.example,1,DIRECT,"]),
    "capitals": ("A.Example, Ab, reseller", ["a.example,Ab,RESELLER,"]),
    "no-break": ("a.example,\xa01\xa0,DIRECT", ["a.example,1,DIRECT,"]),
    "marks": (
        "\ufeffa.example,1,DIRECT\r\n\ufeffb.example,1,DIRECT",
        ["a.example,1,DIRECT,", "b.example,1,DIRECT,"],
    ),
    "prose": ("Our partners\n-----\na.example,1,DIRECT", ["a.example,1,DIRECT,"]),
    "no-dot": ("appnexus,1,DIRECT", []),
    "relationships": (
        "a.example,1,DIRECT abc\na.example,1,DIRECT/RESELLER\na.example,DIRECT,1",
        [],
    ),
    "accounts": ("a.example,,DIRECT\na.example,INSERT PUBLISHER ID,DIRECT", []),
    "damage": (
        "a.example,<1>,DIRECT\na.example,7.7E+20,DIRECT",
        ["a.example,7.7E+20,DIRECT,", "a.example,<1>,DIRECT,"],
    ),
    "glued": ("a.example,1,DIRECT,f0b.example,2,DIRECT", ["a.example,1,DIRECT,f0b.example"]),
    "managers": ("managerdomain=a.example\nmanagerdomain=b.example", []),
    "html-in-names": ("bodydiv.html.example,1,DIRECT", ["bodydiv.html.example,1,DIRECT,"]),
    "lone-cr": (
        "a.example,1,DIRECT\rb.example,1,DIRECT",
        ["a.example,1,DIRECT,", "b.example,1,DIRECT,"],
    ),
    "stray-bytes": ("a.example,\xe91,DIRECT\nb.example,1,DIRECT # \xe9", ["b.example,1,DIRECT,"]),
    "commented-variable": ("# inventorypartnerdomain=other.example", []),
    "formulas": (
        'a.example,=1+1,DIRECT,"x\na.example,-7,DIRECT',
        ['a.example,"\'=1+1",DIRECT,"""x"', "a.example,-7,DIRECT,"],
    ),
}


def test_messy_files_give_their_records(sites, crawl):
    sites.pages = {
        f"{name}.co.uk/ads.txt": f"{text}\ncontact=x" for name, (text, _) in MESS.items()
    }
    result = crawl(*(f"{name}.co.uk" for name in MESS))
    assert result.outcomes == {"fetched": len(MESS)}
    assert result.records == sorted(
        f"{name}.co.uk,{row}" for name, (_, rows) in MESS.items() for row in rows
    )


def test_people_get_lines_on_the_output_and_a_summary_beside_them(sites, crawl):
    sites.pages = {URL: NEW, "other.example/ads.txt": Page(status=401)}
    options = ["--connect-to", "127.0.0.1", "--allow", "127.0.0.1", "--ca-file", sites.certificate]
    options += ["--http-port", sites.http_port, "--https-port", sites.https_port]
    listed = "Top sites\nRank;Domain\n\n1;HTTPS://WWW.Site.Example/news\n2;other.example\n3;n/a\n"
    before = int(time.time())
    output, errors = crawl.run("--input", "-", *options, stdin=listed.encode("utf-16"))
    date, _, record = output.partition(",")
    assert record == f"www.{NEW_ROWS[0]}\n"
    assert (
        before
        <= datetime.strptime(date, "%Y-%m-%d %H:%M:%S").replace(tzinfo=UTC).timestamp()
        <= time.time()
    )
    assert re.search(r"needs_login +1 +other.example: HTTP 401", errors)
    assert "Row 6 of console names no domain: 3;n/a" in errors


def test_an_empty_list_leaves_the_last_output(sites, crawl):
    sites.pages[URL] = OLD
    crawl()
    (crawl.folder / "list.csv").write_text("domain\n")
    result = crawl("--input", "list.csv", status=1)
    assert "no domain to crawl" in result.errors
    assert result.records == OLD_ROWS


def test_a_look_at_one_domain_leaves_the_stores_of_unnamed_settings_alone(sites, crawl):
    sites.pages[URL] = NEW
    stores = {"datastores.write": "file", "filestore.outputfilename": str(crawl.output)}
    crawl.config(stores=stores).rename(crawl.folder / "config.json")
    assert NEW_ROWS[0] in crawl.run("site.example")[0]
    assert not crawl.output.exists()
