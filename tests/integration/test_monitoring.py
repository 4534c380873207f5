"""The console's socket, the webhook, the alert rules and the dashboard."""

import json
import queue
import re
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from stack.base import HOST, ROOT
from stack.console_socket import ConsoleSocket
from support import CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

RULES = ROOT / "config/prometheus-alerts.yml"
DASHBOARD = ROOT / "config/grafana-dashboard.json"


def promtool(*arguments):
    command = [ROOT / ".deps/prometheus/usr/bin/promtool", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def start_alone(world, **settings):
    world.start(MANAGER, settings=settings, wait=False)
    wait_until(lambda: "serves HTTP" in world[MANAGER].log())
    return world[MANAGER]


def handshake(manager, **headers):
    with closing(ConsoleSocket(manager.port, **headers)) as socket:
        return socket.status


def test_the_alerts_fire_on_their_faults():
    promtool("check", "rules", RULES)
    promtool("test", "rules", ROOT / "tests/integration/alerts_test.yml")


def test_the_dashboard_and_the_alerts_name_real_metrics(world, tmp_path):
    panels = json.loads(DASHBOARD.read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [
        {"record": "panel", "expr": each.replace("$__rate_interval", "1m")} for each in queries
    ]
    (file := tmp_path / "panels.yml").write_text(
        json.dumps({"groups": [{"name": "panels", "rules": rules}]})
    )
    promtool("check", "rules", "--lint=none", file)

    named = set(re.findall(r"crosstalk_\w+", RULES.read_text() + " ".join(queries)))
    assert len(named) > 10
    world.start()

    def unknown():
        text = "".join(daemon.request("/metrics").text for daemon in world.daemons.values())
        return named - set(re.findall(r"^crosstalk_\w+", text, re.MULTILINE))

    try:
        wait_until(lambda: not unknown(), timeout_s=15)
    finally:
        assert unknown() == set()


def test_other_sites_cannot_open_the_socket(world):
    manager = start_alone(world)
    assert handshake(manager, Origin=manager.url) == 101
    assert handshake(manager, Origin="https://other.example") == 403
    assert handshake(manager, Origin=f"http://{HOST}:1") == 403
    assert handshake(manager, Origin="http://other.example", Host="other.example") == 403
    assert manager.request("/console/socket").status == 400


def test_a_session_opens_the_socket_until_it_is_ended(world):
    manager = start_alone(world, password="secret", read_token="reader")
    assert handshake(manager) == 401
    assert handshake(manager, Authorization="Bearer reader") == 401
    assert manager.request("/console/held?campaign=1", headers={}).status == 401
    assert manager.request("/adstxt", headers={}).status == 401

    token = manager.request("/console/sign-in", '{"password": "secret"}', {}).json()["token"]
    bearer = {"Authorization": f"Bearer {token}"}
    assert manager.request("/console/sign-in", "{}", bearer).status == 403
    foreign = bearer | {"Origin": "https://other.example"}
    assert manager.request("/api", '{"type": "StopBidder#"}', foreign).status == 403
    assert handshake(manager, **foreign) == 403

    with closing(ConsoleSocket(manager.port, **bearer)) as socket:
        assert socket.next("pulse")["region"] == "US"
        manager.request("/console/sign-out", "", bearer)
        wait_until(lambda: not socket.receive())
    assert token not in manager.log()


def test_a_stalled_console_is_dropped_and_holds_up_no_stop(world):
    world.database.execute(
        "INSERT INTO campaigns (id, name, status, regions)"
        " SELECT 100 + seq, REPEAT(CHAR(1), 250), 'offline', 'US' FROM seq_1_to_3000"
    )
    campaign = world.add_campaign(id=1, total_budget=1)
    banner = world.add_banner(campaign)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    bidder = world.start_bidder()
    wait_until(lambda: bidder.prices() == {"1": [(str(banner), 2)]})
    manager = world[MANAGER]
    with closing(ConsoleSocket(manager.port)), closing(ConsoleSocket(manager.port)) as reading:
        while reading.next("complete") != "campaigns":  # Each has been sent about 5 MB.
            pass
        world.produce_wins([win(campaign, banner, 1000)])
        wait_until(lambda: bidder.prices() == {"1": [(str(banner), 0)]})
        wait_until(lambda: manager.metric("crosstalk_consoles") == 2)  # It is set each second.

        def is_dropped():
            world.database.execute("UPDATE campaigns SET total_budget = RAND() WHERE id > 1")
            world.api("Refresh#")
            reading.next("pulse")
            return manager.metric("crosstalk_consoles") == 1

        wait_until(is_dropped)
        assert reading.next("pulse")


@pytest.fixture
def webhook():
    """Takes notices, apart from the first, which it answers with 503."""
    notices = queue.Queue()
    statuses = iter([503])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(status := next(statuses, 204))
            self.end_headers()
            if status == 204:
                notices.put(notice | {"path": self.path})

    with HTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://{HOST}:{server.server_port}", notices
        server.shutdown()


def test_the_webhook_hears_once_of_a_start_and_once_of_its_end(world, webhook):
    url, notices = webhook
    campaign = world.add_campaign(total_budget=1)
    banner = world.add_banner(campaign)
    world.start(STORE, CONTROLLER, CONSUMER)
    world.produce_wins([win(campaign, banner, 1000), win(campaign, banner, 500)])
    world.start(MANAGER, settings={"console.webhook_url": f"{url}/hook?key=hidden"})

    def next_overspend():
        while not (notice := notices.get(timeout=30))["key"].startswith("overspent"):
            pass
        return notice

    started = next_overspend()
    assert (started["event"], started["path"]) == ("started", "/hook?key=hidden")
    text = f"Campaign {campaign} has spent 1.50 against its total budget of 1.00."
    assert started["message"] == text
    assert world[MANAGER].metric("crosstalk_campaigns_overspent") == 1
    world.api("SetBudget#", campaign=campaign, total=2)
    with closing(ConsoleSocket(world[MANAGER].port)):  # With one open, it looks each second.
        ended = next_overspend()
    assert (ended["event"], ended["key"]) == ("ended", started["key"])
    assert "status 503" in world[MANAGER].log()
    assert "hidden" not in world[MANAGER].log()
