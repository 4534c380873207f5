"""The crawler's stores, set up as for the ioneoss crawler, in real PostgreSQL and MariaDB."""

import os
import subprocess
import tempfile
import time
import uuid
from collections import Counter
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from commit_cutter import CommitCutter
from crawling import redirect
from stack import mariadb, postgres
from stack.base import HOST, wait_until
from stack.web import Page

# CRAWL_DOMAINS=100000 makes it the full-size run.
DOMAIN_COUNT = int(os.environ.get("CRAWL_DOMAINS", "2000"))


COLUMNS = "source_domain, adserving_domain, publisher_acc_id, acc_type, cert_auth_id"
TEXT_COLUMNS = ", ".join(f"{name} VARCHAR(200)" for name in COLUMNS.split(", "))
TABLES = f"""CREATE TABLE adstxt_urls (url VARCHAR(500), day INT);
    CREATE TABLE adstxt_results (insert_date TIMESTAMP, {TEXT_COLUMNS})"""
INSERT = (
    f"INSERT INTO adstxt_results(insert_date, {COLUMNS}) VALUES (:insertDate, :sourceDomain, \\\n"
    "    :adServingDomain, :publisherAccId, :accType, :certAuthId)"
)
FILES = "filestore.inputfilename=list.csv\nfilestore.outputfilename = output.csv\n"


class Store:
    def __init__(self, name, url, user, password, execute):
        self.name, self.url, self.execute = name, url, execute
        self._login = f"jdbc.{name}.username={user}\njdbc.{name}.password={password}\n"
        execute(TABLES)

    def properties(self, **changes):
        keys = {"url": self.url, "sqlquery": "SELECT url FROM adstxt_urls", "appenddate": "false"}
        keys |= {"insertquery": INSERT, **changes}
        return self._login + "".join(f"jdbc.{self.name}.{k}={v}\n" for k, v in keys.items())

    def records(self):
        return sorted(
            ",".join(row) for row in self.execute(f"SELECT {COLUMNS} FROM adstxt_results")
        )

    def dates(self):
        return sorted(row[0] for row in self.execute("SELECT insert_date FROM adstxt_results"))


@pytest.fixture(scope="module")
def postgres_server(server_ports):
    with tempfile.TemporaryDirectory(prefix="crosstalk-postgres-") as folder:
        server = postgres.Postgres(Path(folder), server_ports.take())
        server.start()
        yield server
        server.stop()


@pytest.fixture
def pg(postgres_server):
    name = f"test_{uuid.uuid4().hex[:12]}"
    postgres_server.execute(f"CREATE DATABASE {name}")
    url = f"jdbc:postgresql://{HOST}:{postgres_server.port}/{name}"
    login = postgres.USER, postgres_server.password
    return Store("postgres", url, *login, lambda sql: postgres_server.execute(sql, name))


@pytest.fixture
def my(world):
    def execute(sql):
        return [tuple(map(str, row.values())) for row in world.database.execute(sql)]

    url = world.database.jdbc.partition("?")[0]
    return Store("mysql", url, mariadb.USER, world.database.password, execute)


@pytest.fixture(params=["pg", "my"])
def store(request):
    return request.getfixturevalue(request.param)


def test_all_stores_are_read_and_written_at_once(sites, crawl, pg, my):
    sites.otherwise = "x.example, it's\\, DIRECT, $1\ny.example, 2, RESELLER"
    (crawl.folder / "list.csv").write_text("1,WWW.A.example\n")
    pg.execute("INSERT INTO adstxt_urls VALUES ('https://b.example/page'), (NULL), ('')")
    my.execute("INSERT INTO adstxt_urls (url) VALUES ('c.example'), ('b.example')")
    text = FILES + pg.properties() + my.properties() + "parallec.http.parallelism=500\n"
    text += "datastores.read=file,postgres,mysql\ndatastores.write=POSTGRES, mysql,file,console\n"
    output, _ = crawl.run("--config", crawl.properties(text))

    hosts = ["b.example", "c.example", "www.a.example"]
    rows = [
        f"{host},{row}"
        for host in hosts
        for row in ("x.example,it's\\,DIRECT,$1", "y.example,2,RESELLER,")
    ]
    assert pg.records() == my.records() == rows
    assert output.splitlines() == crawl.lines()
    assert sorted(line.partition(",")[2] for line in crawl.lines()) == rows
    dates = [
        datetime.strptime(line.partition(",")[0], "%Y-%m-%d %H:%M:%S") for line in crawl.lines()
    ]
    assert pg.dates() == my.dates() == sorted(map(str, dates))


def writing_to(crawl, domains, *stores, **changes):
    (crawl.folder / "list.csv").write_text("\n".join(domains))
    names = ",".join(store.name for store in stores)
    own = "".join(store.properties(**changes) for store in stores)
    return f"{FILES}{own}datastores.read=file\ndatastores.write=file,{names}\n"


def test_a_new_crawl_adds_rows_under_its_date_and_replaces_the_file(sites, crawl, store):
    sites.otherwise = "x.example, 1, DIRECT"
    text = writing_to(crawl, ["a.example", "down.example"], store)
    crawl.with_properties(text)
    second = int(time.time())
    wait_until(lambda: int(time.time()) > second)
    sites.otherwise = "x.example, 2, DIRECT"
    sites.pages["down.example/ads.txt"] = Page(status=500)
    kept, new = "down.example,x.example,1,DIRECT,", "a.example,x.example,2,DIRECT,"
    assert crawl.with_properties(text).records == [new, kept]
    assert store.records() == ["a.example,x.example,1,DIRECT,", new, kept]
    assert store.dates()[1] < store.dates()[2]


def test_appenddate_appends_yesterdays_number(sites, crawl, store):
    def yesterday():
        return 6211 + (datetime.now(UTC).date() - date(2017, 1, 1)).days - 1

    first = yesterday()
    rows = ", ".join(f"('day{day}.example', {day})" for day in range(first - 2, first + 3))
    store.execute(f"INSERT INTO adstxt_urls VALUES {rows}")
    query = "SELECT url FROM adstxt_urls WHERE day = "
    crawl.with_properties(
        store.properties(sqlquery=query, appenddate="true") + f"datastores.read={store.name}"
    )
    assert sites.urls() in ([f"http://day{day}.example/ads.txt"] for day in (first, yesterday()))


def test_a_domain_that_does_not_fit_is_left_out_whole(sites, crawl, store):
    many = "".join(f"a.example, {number}, DIRECT\n" for number in range(600))
    sites.otherwise = b"x.example, 1, DIRECT, a note \xff\x00" + b"n" * 300
    sites.pages["b.example/ads.txt"] = f"{many}z.example, {'9' * 201}, DIRECT"
    result = crawl.with_properties(
        writing_to(crawl, ["a.example", "b.example", "c.example"], store), status=5
    )
    assert f"{store.name} refused the records of 1 domains, first b.example" in result.errors
    assert store.records() == ["a.example,x.example,1,DIRECT,", "c.example,x.example,1,DIRECT,"]
    assert len(result.records) == 603


def test_other_tables_take_other_statements(sites, crawl, pg):
    sites.otherwise = "x.example, 1, DIRECT\nx.example, 1, RESELLER\nx.example, 2, DIRECT"
    pg.execute("CREATE TABLE seen (seller TEXT PRIMARY KEY, times INT, day DATE)")
    insert = (
        "INSERT INTO seen VALUES (:publisherAccId || ':at', 1, :insertDate::date) "
        "ON CONFLICT (seller) DO UPDATE SET times = seen.times + 1;"
    )
    crawl.with_properties(writing_to(crawl, ["a.example"], pg, insertquery=insert))
    assert pg.execute("SELECT seller, times FROM seen ORDER BY 1") == [("1:at", "2"), ("2:at", "1")]


def test_a_failing_store_costs_the_others_nothing(sites, crawl, pg, my):
    sites.otherwise = "x.example, 1, DIRECT"
    text = writing_to(crawl, ["a.example"], pg, my) + "datastores.read=postgres,file\n"
    result = crawl.with_properties(text + "jdbc.postgres.password=not-the-one", status=1)
    assert "Cannot read domains from postgres" in result.errors
    assert "Cannot write records to postgres" in result.errors
    assert "not-the-one" not in result.errors
    assert my.records() == result.records == ["a.example,x.example,1,DIRECT,"]


def test_a_store_that_missed_a_pass_gets_the_copies_of_sites_that_are_now_down(sites, crawl, store):
    sites.otherwise = "x.example, 1, DIRECT"
    text = writing_to(crawl, ["a.example"], store)
    crawl.with_properties(text + f"jdbc.{store.name}.password=not-the-one", status=1)
    sites.otherwise = Page(status=500)
    for _ in range(2):
        crawl.with_properties(text)
        assert store.records() == ["a.example,x.example,1,DIRECT,"]


def test_a_list_that_cannot_be_read_takes_no_domain_out_of_the_output(sites, crawl, pg):
    sites.otherwise = "x.example, 1, DIRECT"
    pg.execute("INSERT INTO adstxt_urls VALUES ('b.example')")
    text = writing_to(crawl, ["a.example"], pg) + "datastores.read=postgres,file\n"
    crawl.with_properties(text)
    sites.otherwise = "x.example, 2, DIRECT"
    result = crawl.with_properties(text + "jdbc.postgres.password=not-the-one", status=1)
    assert result.records == ["a.example,x.example,2,DIRECT,", "b.example,x.example,2,DIRECT,"]


def test_a_commit_whose_answer_is_lost_is_not_repeated(world, sites, crawl, my):
    sites.otherwise = "x.example, 1, DIRECT"
    with CommitCutter(world.mariadb.port, "adstxt_results") as cutter:
        url = my.url.replace(f":{world.mariadb.port}/", f":{cutter.port}/")
        crawl.with_properties(writing_to(crawl, ["a.example"], my, url=url))
        assert cutter.has_cut
    assert my.records() == ["a.example,x.example,1,DIRECT,"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "datastores.write=sql\njdbc.sql.url=jdbc:sqlserver://h;password=hush",
            "is for jdbc:sqlserver,",
        ),
        ("datastores.write=mongo", 'there is no store "mongo"'),
        (
            "datastores.write=p\njdbc.p.url=jdbc:postgresql:d\njdbc.p.insertquery=(:id)",
            "the mark :id",
        ),
        ("datastores.write=file", "filestore.outputfilename is missing"),
        ("parallec.http.parallelism=many", 'parallec.http.parallelism is "many"'),
    ],
)
def test_mistakes_are_named_before_anything_is_fetched(sites, crawl, text, message):
    _, errors = crawl.run("a.example", "--config", crawl.properties(text), status=2)
    assert message in errors
    assert "hush" not in errors
    assert sites.requests == []


def many_sites(request):
    """Of each hundred, seven are broken, two are slow, and five redirect. A few never answer."""
    number = int(request.host.removeprefix("www.").removeprefix("site").partition(".")[0])
    own = f"x.example, {number}, DIRECT"
    file = f"{own}, c\nY.example, 7, reseller # all\n{own}"
    kind = number % 100
    if kind in range(9, 14) and not request.host.startswith("www."):
        return redirect(f"http://www.{request.host}/ads.txt")
    broken = [
        Page(file, status=404),
        Page(file, status=500),
        Page(file, type="text/html"),
        Page(file, headers={"Content-Length": "9999"}),
        Page(raw=lambda: []),
        redirect("/ads.txt"),
        Page(file, delay_s=600) if number % 5000 == 4906 else Page("<html>"),
    ]
    return broken[kind] if kind < 7 else Page(file, delay_s=1 if kind < 9 else 0)


def test_a_large_crawl_is_right_however_often_it_is_killed(sites, crawl, pg, my):
    hosts = [f"site{number}.example" for number in range(DOMAIN_COUNT)]
    sites.otherwise = many_sites
    text = writing_to(crawl, hosts, pg, my) + f"crawler.https_port={sites.ports.take()}\n"

    def kill_when(condition):
        with subprocess.Popen(
            crawl.command("--config", crawl.properties(text)), cwd=crawl.folder
        ) as process:
            try:
                wait_until(lambda: process.poll() is not None or condition(), timeout_s=3600)
                assert process.poll() is None
            finally:
                process.kill()

    kill_when(lambda: len(sites.requests) > DOMAIN_COUNT * 0.7)
    assert not crawl.output.exists()
    # Holding up one domain's insert makes sure that the second kill comes amid the writing.
    pg.execute(f"""CREATE FUNCTION hold() RETURNS trigger
        AS 'BEGIN PERFORM pg_sleep(600); END' LANGUAGE plpgsql;
        CREATE TRIGGER hold BEFORE INSERT ON adstxt_results FOR EACH ROW
        WHEN (NEW.source_domain = '{max(hosts)}') EXECUTE FUNCTION hold()""")
    held = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
    kill_when(lambda: crawl.output.exists() and pg.execute(f"SELECT 1 {held}"))
    pg.execute(f"SELECT pg_terminate_backend(pid) {held}; DROP TRIGGER hold ON adstxt_results")
    assert pg.execute("SELECT 1 FROM adstxt_results LIMIT 1")
    result = crawl.with_properties(text)

    good = [(number, host) for number, host in enumerate(hosts) if number % 100 >= 7]
    rows = [(f"{host},x.example,{n},DIRECT,c", f"{host},y.example,7,RESELLER,") for n, host in good]
    assert result.records == sorted(row for pair in rows for row in pair)
    assert pg.records() == my.records() == result.records
    assert result.outcomes["fetched"] == len(good)
    assert result.summary["done_earlier"] == DOMAIN_COUNT
    asked = Counter(request.host for request in sites.requests)
    assert sum(asked[host] > 1 for _, host in good) <= 1500  # Those under way at the kill.
