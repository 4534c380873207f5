"""The installed package under a real systemd, from its first start to its purge.

tools/package --check prepares the root and runs this in a network namespace of its own, so the
default ports are free. Each test goes on from the one before.
"""

import json
import os
import subprocess
import urllib.request
from decimal import Decimal
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from market.bidder import Bidder
from market.exchange import Exchange
from market.link import KafkaEvents, StoreLink
from market.timing import QUICK
from market.wire import Verb
from stack.base import HOST, wait_until
from stack.campaigns import add_banner, add_campaign
from stack.daemon import DAEMONS
from stack.kafka import Kafka
from stack.mariadb import MariaDb
from stack.web import Page, Web

FRESH = Path(os.environ["CROSSTALK_FRESH_ROOT"])
SETTINGS = FRESH / "etc/crosstalk"
STATE = FRESH / "var/lib/crosstalk"
UNITS = [f"crosstalk-{daemon.removeprefix('crosstalk-')}.service" for daemon in DAEMONS]
PASSWORD = "a password with $ and # in it"
PATIENCE_S = 180


class Machine:
    def __init__(self):
        options = ["--quiet", "--register=no", "--keep-unit", "--console=passive", "--boot"]
        self.nspawn = subprocess.Popen(["systemd-nspawn", *options, "-D", FRESH])
        children = psutil.Process(self.nspawn.pid).children
        (self.init,) = wait_until(lambda: [one for one in children() if one.name() == "systemd"])
        wait_until(lambda: self.succeeds("systemctl is-active multi-user.target"), "the boot")

    def _run(self, script):
        command = [
            "nsenter",
            "--all",
            f"--target={self.init.pid}",
            "sh",
            "-ec",
            f"exec 2>&1; {script}",
        ]
        env = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        return subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True)

    def succeeds(self, script):
        return self._run(script).returncode == 0

    def run(self, script):
        done = self._run(script)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def show(self, setting):
        return self.run(f"systemctl show --value -p {setting} {' '.join(UNITS)}").split()

    def shut_down(self):
        print(self.run("journalctl --no-pager --lines=100 --unit='crosstalk*'"))
        self.nspawn.terminate()
        self.nspawn.wait()


@pytest.fixture(scope="module")
def machine():
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    machine = Machine()
    yield machine
    machine.shut_down()


@pytest.fixture(scope="module")
def kafka(machine, tmp_path_factory):
    server = Kafka(tmp_path_factory.mktemp("kafka"), 9092, 9093)
    server.start()
    yield server
    server.kill()


@pytest.fixture(scope="module")
def database(machine, tmp_path_factory):
    server = MariaDb(tmp_path_factory.mktemp("mariadb"), 3306, "secret")
    server.start()
    yield server.create_database("rtb4free")
    server.kill()


@pytest.fixture(scope="module")
def bidder(kafka):
    events = KafkaEvents(kafka.brokers, {"bids": "bids", "wins": "wins"})
    bidder = Bidder("bidder-1", StoreLink(HOST, 6000, 6001, 6002), events, QUICK)
    bidder.start()
    yield bidder
    bidder.crash()


def ask(port, path, body=None):
    """The reply, or {} if there is none yet."""
    headers = {"Authorization": f"Bearer {PASSWORD}"}
    data = body and json.dumps(body).encode()
    request = urllib.request.Request(f"http://{HOST}:{port}{path}", data, headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply, parse_float=Decimal)
    except OSError:
        return {}


def wait_for_ledger(campaign, exchange):
    exchange.stop()
    exchange.deliver()
    question = {"type": "GetValues#", "campaign": campaign}
    spent = exchange.spent(campaign)
    wait_until(lambda: ask(8100, "/api", question).get("total_value") == spent, f"{spent} in all")
    return spent


def test_nothing_runs_until_it_is_configured(machine):
    assert set(machine.show("ActiveState")) == {"inactive"}
    assert machine.run("systemd-analyze verify crosstalk.target " + " ".join(UNITS)) == ""
    assert not machine.succeeds("systemctl start crosstalk-manager")
    machine.run("systemctl stop crosstalk-manager")
    wait_until(lambda: "JDBC" in machine.run("journalctl --unit=crosstalk-manager"))


def test_only_root_reads_the_secrets(machine):
    assert not machine.succeeds("runuser -u crosstalk cat /etc/crosstalk/environment")
    assert not machine.succeeds("runuser -u nobody cat /etc/crosstalk/config.json")


def test_the_daemons_start_confined_and_on_loopback(machine, database, kafka):
    with (SETTINGS / "environment").open("a") as file:
        login = database.jdbc.replace(HOST, "localhost")
        file.write(f"REGION='US'\nJDBC='{login}'\nPASSWORD='{PASSWORD}'\n")
    config = json.loads((SETTINGS / "config.json").read_text())
    config["crawler"] = {"connect_to": HOST, "allowed_networks": HOST}
    (SETTINGS / "config.json").write_text(json.dumps(config))
    machine.run("systemctl enable --now crosstalk.target")
    healthy = "set -a; . /etc/crosstalk/environment; crosstalkctl status"
    wait_until(lambda: machine.succeeds(healthy), "a healthy manager", PATIENCE_S)

    daemons = [one for one in machine.init.children() if Path(one.exe()).name in DAEMONS]
    assert len(daemons) == len(DAEMONS)
    for daemon in daemons:
        assert daemon.uids().effective == int(machine.run("id -u crosstalk"))
        assert {each.laddr.ip for each in daemon.net_connections() if not each.raddr} == {HOST}
    for unit, pid in zip(UNITS, machine.show("MainPID"), strict=True):
        machine.run(f"systemd-analyze security --threshold=20 {unit}")
        writable = (
            f"nsenter -m -t {pid} find /var/lib/crosstalk /etc/crosstalk -maxdepth 1 -writable"
        )
        assert len(machine.run(writable).split()) == (2 if "consumer" in unit else 1)


def test_a_campaign_lands_on_its_budget(machine, database, bidder):
    campaign = add_campaign(database, total_budget=1)
    add_banner(database, campaign)
    exchange = Exchange([bidder])
    exchange.start(100)
    wait_until(lambda: exchange.spent(campaign) > 0.9, "the spend", PATIENCE_S)
    wait_until(lambda: bidder.prices()[str(campaign)][0][1] == 0, "the pause")
    assert wait_for_ledger(campaign, exchange) <= Decimal("1.02")
    wait_until(lambda: list(STATE.glob(f"data-logger/*/{campaign}/wins-*.log.gz")))
    database.execute("UPDATE campaigns SET status = 'offline'")
    wait_until(lambda: not bidder.prices())


def test_parquet_files_are_counted(machine):
    table = pa.table({"device_settings": [{"user_agent": "Mozilla"}] * 3})
    for hour in (11, 12):
        name = f"clicks_processed_dk_20220527{hour}00_1-1_0.parquet"
        pq.write_table(table, FRESH / name)
        machine.run(f"install -m 644 /{name} /var/lib/crosstalk/upload/")
    monitor = STATE / "data-logger/output.txt"
    wait_until(
        lambda: monitor.exists() and "clicks-3" in monitor.read_text(), "a count", PATIENCE_S
    )


def test_the_crawler_fetches(machine):
    web = Web(lambda _: Page("seller.example, 1, DIRECT"))
    web.listen(80)
    question = "/adstxt/check?domain=site.example&system=seller.example&account=1"
    wait_until(lambda: ask(10800, question).get("verdict") == "authorised")
    web.close()


def test_an_upgrade_under_load_keeps_spend_campaigns_and_settings(machine, database, bidder):
    campaign = add_campaign(database)
    add_banner(database, campaign)
    exchange = Exchange([bidder])
    exchange.start(100)
    wait_until(lambda: exchange.spent(campaign) > 0.1, "the spend", PATIENCE_S)
    reloads = bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE)
    settings = {file: file.read_text() for file in SETTINGS.iterdir()}
    assert set(machine.show("NRestarts")) == {"0"}
    before = machine.show("MainPID")

    machine.run("dpkg --install /crosstalk.deb")

    assert set(machine.show("MainPID")).isdisjoint([*before, "0"])
    assert {file: file.read_text() for file in SETTINGS.iterdir()} == settings
    spent = exchange.spent(campaign)
    wait_until(lambda: exchange.spent(campaign) > spent + Decimal("0.5"), "more spend", PATIENCE_S)
    wait_for_ledger(campaign, exchange)
    assert bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE) == reloads


def test_a_killed_daemon_comes_back(machine):
    machine.run("systemctl kill --signal=KILL crosstalk-budget-controller")
    wait_until(lambda: "1" in machine.show("NRestarts") and "0" not in machine.show("MainPID"))


def test_removal_keeps_the_settings_and_a_purge_keeps_the_data(machine):
    machine.run("dpkg --remove crosstalk")
    assert set(machine.show("MainPID")) == {"0"}
    assert "REGION='US'\nJDBC" in (SETTINGS / "environment").read_text()
    data = set(STATE.rglob("*"))
    assert STATE / "zerospike-store/zerospike-store.db" in data

    machine.run("dpkg --purge crosstalk")
    assert set(STATE.rglob("*")) == data
    assert not list(FRESH.glob("etc/**/crosstalk*"))
