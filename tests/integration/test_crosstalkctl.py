"""crosstalkctl against the running stack, and against servers that misbehave."""

import json
import ssl
import struct
import subprocess
import threading
from contextlib import contextmanager
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import StreamRequestHandler, ThreadingTCPServer

import pytest

from stack.base import HOST
from support import BUILD, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

FAILED, USAGE, UNREACHABLE, DENIED, ATTENTION = 1, 2, 3, 4, 5


@pytest.fixture
def site(world):
    world.settings["password"] = "open: sesame"
    world.add_campaign(id=7, total_budget=8, budget_limit_daily=5, name="靴 \x1b[2J\nsale")
    world.add_banner(7, id=9, deals="gold:3")
    world.add_video(7, id=9)
    world.add_banner(7, id=12)
    world.add_banner(world.add_campaign(id=8, status="offline", name="Hats"), id=13)
    return world


@contextmanager
def serving(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    try:
        yield f"{HOST}:{server.server_address[1]}"
    finally:
        server.shutdown()
        server.server_close()


def test_status_campaigns_and_why(site):
    site.start()
    assert "No bidder is connected" in site.ctl("why", 7, status=ATTENTION)
    site.start_bidder()
    site.produce_wins([win(7, 12, "1.234567")])
    wait_until(lambda: site.ctl_json("status")["spend"]["total_value"] > 0)
    wait_until(lambda: "1 running\nCampaigns" in site.ctl("status"))

    assert site.ctl("status").splitlines() == [
        "Manager    OK",
        "Bidders    1 running",
        "Campaigns  1 running, 1 parked",
        "Spend      0.001234567 this hour, 0.001234567 today, 0.001234567 in all",
    ]
    assert site.ctl("campaigns").splitlines() == [
        "ID  NAME                STATE          TODAY  DAILY LIMIT        SPENT  BUDGET  REASON",
        " 7  靴 \\x1b[2J\\x0asale  running  0.001234567          5.0  0.001234567     8.0",
        " 8  Hats                parked   0.0                 none  0.0          1000.0  "
        "Marked not runnable.",
    ]
    (running,) = site.ctl_json("campaigns", "--state", "Running")["campaigns"]
    assert (running["name"], running["total_value"]) == ("靴 \x1b[2J\nsale", Decimal("0.001234567"))

    assert site.ctl("why", 7).startswith("Runnable\n\nBilled     0.001234567\nIn flight  ")
    assert site.ctl_json("why", 8, status=ATTENTION)["reason"] == "Marked not runnable."
    assert "No such campaign" in site.ctl("why", 99, status=FAILED)
    assert "No such creative 5" in site.ctl("why", 7, "--creative", 5, status=FAILED)

    site[CONTROLLER].kill()
    wait_until(lambda: not site[MANAGER].is_ready())
    degraded = site.ctl("status", status=ATTENTION)
    assert "budget-controller is giving no permissions" in degraded
    assert "Spend      unknown" in degraded


def test_budgets_and_prices(site):
    site.start()
    assert site.ctl("budget", 7, "--hourly", "0.000001", "--daily", "None").splitlines()[:4] == [
        "PERIOD     LIMIT  SPENT      LEFT",
        "total   8.0         0.0  8.0",
        "daily       none    0.0         -",
        "hourly  0.000001    0.0  0.000001",
    ]
    video = ("--creative", 9, "--adtype", "video")
    most = "999999999.999999"
    assert site.ctl_json("budget", 7, *video, "--total", most)["total_budget"] == Decimal(most)
    assert site.ctl_json("budget", 7, "--creative", 9)["total_budget"] is None

    assert "must be a number" in site.ctl("budget", 7, "--total", "1,000", status=FAILED)
    assert "--creative: is empty" in site.ctl(
        "budget", 7, "--creative", "", "--total", 1, status=USAGE
    )
    assert site.ctl_json("budget", 99, status=FAILED)["message"] == "No campaign defined: 99"
    assert site.ctl_json("budget", 7)["total_budget"] == 8

    site.ctl("price", 7, 9, "4.25", "--deal", "gold")
    assert site.ctl("price", 7, 9, "1.5").splitlines() == [
        "FOR            CPM",
        "open auction  1.5",
        "deal gold     4.25",
    ]
    assert site.ctl_json("price", 7, 9, "--adtype", "video")["price"] == 8


def test_bidders_weights_stops_and_starts(site):
    site.start()
    first, second = site.start_bidder("one"), site.start_bidder("two")
    wait_until(lambda: first.prices() and second.prices())

    assert site.ctl("weights", 7) == "No weights are set.\n"
    assert site.ctl_json("weights", 7, "9=30", "12=70")["weights"] == {"9": 30, "12": 70}
    assert site.ctl("weights", 7).split() == ["CREATIVE", "WEIGHT", "12", "70", "9", "30"]
    assert "No such creative 5" in site.ctl("weights", 7, "5=1", status=FAILED)
    assert site.ctl("weights", 7, "--clear") == "No weights are set.\n"

    for vague in [(), ("",), ("one", "--all")]:
        site.ctl("stop", *vague, status=USAGE)
    assert "No such bidder: on" in site.ctl("stop", "on", status=FAILED)
    site.ctl("stop", "one")
    assert first.stopped
    assert "stopped by order" in site.ctl("bidders").splitlines()[1]
    listed = site.ctl_json("bidders")["bidders"]
    assert [(b["bidder"], b["stopped_by_operator"]) for b in listed] == [
        ("one", True),
        ("two", False),
    ]
    site.ctl("stop", "--all")
    assert second.stopped
    site.ctl("start", "--all")
    assert not first.stopped
    assert not second.stopped


def test_where_the_address_and_the_password_come_from(site):
    site.start(STORE, MANAGER, wait=False)
    url = site[MANAGER].url
    site[MANAGER].wait_for(lambda: "serves HTTP" in site[MANAGER].log())
    password = site.settings.pop("password")
    site.settings["app.port"] = site.spare_port()

    site.ctl("price", 7, 9, status=UNREACHABLE)
    assert "Set PASSWORD" in site.ctl("price", 7, 9, "--url", url, status=DENIED)
    unused_proxy = {"http_proxy": f"http://{HOST}:{site.spare_port()}"}
    site.ctl("price", 7, 9, env={"API_URL": url + "/api", "PASSWORD": password, **unused_proxy})
    assert "hunter2" not in site.ctl("status", "--url", f"ftp://a:hunter2@{HOST}", status=USAGE)


def test_a_server_that_redirects_stalls_or_is_not_trusted(world, tmp_path):
    paths, release = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            if self.path.startswith("/slow"):
                release.wait()
                return
            self.send_response(302)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", "0")
            self.end_headers()

    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = f"req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:{HOST}"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server = ThreadingHTTPServer((HOST, 0), Handler)
    server.socket = tls.wrap_socket(server.socket, server_side=True)

    with serving(server) as address:
        url = f"https://{address}"
        assert "certificate" in world.ctl("status", "--url", url, status=UNREACHABLE)
        trusting = ("status", "--ca-file", certificate, "--timeout", 1, "--url")
        assert "status 302" in world.ctl(*trusting, url, status=FAILED)
        assert "timed out" in world.ctl(*trusting, url + "/slow", status=UNREACHABLE)
        release.set()
    assert paths == ["/status", "/slow/status"]


def problems(world, status=ATTENTION):
    findings = world.ctl_json("doctor", status=status)["findings"]
    assert all(finding["fix"] for finding in findings if finding["result"] != "ok")
    return [f"{f['part']}: {f['detail']}" for f in findings if f["result"] != "ok"]


def test_doctor_passes_a_healthy_site_and_names_what_breaks(site):
    site.start()
    assert problems(site, status=0) == ["bidders: none is connected"]
    site.start_bidder()
    wait_until(lambda: not problems(site, status=0))

    site[MANAGER].stop()
    site[CONSUMER].stop()
    site.settings["consumer.wins_topic"] = "misspelt"
    site.database.execute("UPDATE campaigns SET target_id = NULL WHERE id = 7")
    found = problems(site)
    parts = ["mysql", "kafka", "store", "consumer", "manager"]
    assert [each.partition(":")[0] for each in found] == parts
    assert "campaign 7 is runnable, but cannot run" in found[0]
    assert "no manager holds the lease" in found[2]

    site.settings |= {"region": None, "zeromq.xfrport": "x"}
    assert [each.split()[2] for each in problems(site)] == ["region", "zeromq.xfrport"]


class Kafka4(StreamRequestHandler):
    """Answers ApiVersions with the ranges of Kafka 4.0, and nothing else."""

    def handle(self):
        request = self.rfile.read(int.from_bytes(self.rfile.read(4)))
        ranges = [(0, 0, 12), (1, 4, 17), (3, 0, 13), (18, 0, 4)]
        body = b"".join(struct.pack(">hhhx", *each) for each in ranges)
        reply = request[4:8] + struct.pack(">hb", 0, len(ranges) + 1) + body + bytes(5)
        self.wfile.write(len(reply).to_bytes(4) + reply)
        self.rfile.read()


def test_doctor_finds_missing_rights_and_a_kafka_that_is_too_new(world):
    database, user = world.database, world.database.name
    database.execute(f"""
        CREATE TABLE crosstalk_versions (component TEXT);
        CREATE USER {user}@'{HOST}' IDENTIFIED BY 'hunter2';
        GRANT SELECT, INSERT ON {user}.* TO {user}@'{HOST}';
        GRANT UPDATE ON {user}.banners TO {user}@'{HOST}'""")
    tables = database.execute("SHOW TABLES")
    login = f"jdbc:mysql://{HOST}:{database.port}/{user}?user={user}&password=hunter2"
    with serving(ThreadingTCPServer((HOST, 0), Kafka4)) as broker:
        world.settings |= {"mysql.login": login, "kafka.brokers": broker}
        found = problems(world)
    assert found[:4] == [
        "mysql: no right to CREATE on crosstalk_versions",
        "mysql: no right to DELETE on crosstalk_versions",
        "mysql: no right to UPDATE on campaigns, banner_videos, crosstalk_versions",
        "kafka: it is too new for stock bidders, whose wins would never be counted",
    ]
    assert "hunter2" not in json.dumps(found)
    assert database.execute("SHOW TABLES") == tables


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sto", "stop"),
        ("--json campaigns ap", "apply"),
        ("campaigns apply x.yaml --d", "--dry-run"),
        ("campaigns apply ''", ""),  # Leaves file names to the shell.
        ("price 7 9 --adtype ''", "banner video"),
    ],
)
def test_completion(typed, offered):
    script = f"""source <("$0" completion bash)
        COMP_WORDS=(crosstalkctl {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _crosstalkctl; echo "${{COMPREPLY[*]}}" """
    output = subprocess.check_output(["bash", "-c", script, BUILD / "bin/crosstalkctl"], text=True)
    assert output.strip() == offered
