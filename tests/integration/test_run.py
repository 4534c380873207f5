"""tools/run, as a user or a script calls it."""

import json
import os
import signal
import socket
import subprocess
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest

from stack.base import HOST, ROOT
from stack.daemon import DAEMONS
from stack.ports import PortBlock, is_listening
from support import BUILD, CONTROLLER, wait_until

pytestmark = pytest.mark.skipif(BUILD != ROOT / "build", reason="tools/run uses only build/")

RUN = ROOT / "tools/run"
CONTRACT = {"API_URL", "BUDGET_URL", "INVENTORY_URL", "BROKERLIST", "JDBC", "PASSWORD"}
CONTRACT |= {"PUBPORT", "SUBPORT", "INITPORT", "LOG_DIR", "UPLOAD_DIR"}


def run(*arguments, **variables):
    command = [RUN, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def pids(folder):
    return {path.stem: int(path.read_text()) for path in folder.glob("*.pid")}


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def api(url, **members):
    with urllib.request.urlopen(f"{url}/api", json.dumps(members).encode()) as reply:
        return json.load(reply)


def ad_group(url, group):
    with urllib.request.urlopen(f"{url}/budget/{group}") as reply:
        return json.load(reply)


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a stäck, with spaces"
    folder.mkdir(mode=0o700)
    yield folder
    run("--stop", "--dir", folder)


def test_a_detached_stack_restarts_what_died_and_stops_when_told(folder):
    started = run("--detach", "--empty", "--dir", folder, PASSWORD="open sesame")
    assert started.returncode == 0, started.stderr
    addresses = (folder / "env").read_text()
    env = dict(line.split("=", 1) for line in addresses.splitlines())
    assert env.keys() >= CONTRACT
    assert Path(env["LOG_DIR"]).is_dir()
    assert api(env["API_URL"], type="ListCampaigns#", password="open sesame")["campaigns"] == []
    with pytest.raises(urllib.error.HTTPError, match="401"):
        api(env["API_URL"], type="ListCampaigns#")

    before = pids(folder)
    for daemon in DAEMONS:
        process = psutil.Process(before[daemon])
        assert Path(process.exe()).name == daemon
        assert {socket.laddr.ip for socket in process.net_connections()} == {HOST}

    os.kill(before[CONTROLLER], signal.SIGKILL)
    restarted = run("--detach", "--empty", "--dir", folder)
    assert restarted.returncode == 0, restarted.stderr
    after = pids(folder)
    assert [name for name in before if before[name] != after[name]] == [CONTROLLER]
    assert (folder / "env").read_text() == addresses

    assert run("--stop", "--dir", folder).returncode == 0
    assert not any(map(is_alive, after.values()))


def test_the_demo_holds_to_a_budget_and_ctrl_c_stops_it_all(folder):
    block = PortBlock()
    port = block.take()
    output = folder / "output"
    with output.open("w") as file:
        demo = subprocess.Popen([RUN, "--dir", folder, f"--port={port}"], stdout=file, stderr=file)
    try:
        wait_until(
            lambda: demo.poll() is not None or "Flash sale" in output.read_text(), timeout_s=1800
        )
        url = f"http://{HOST}:{port}"
        assert url in output.read_text()

        def spent():
            return api(url, type="GetValues#", campaign="1").get("total_value", 0)

        wait_until(lambda: spent() > 0, timeout_s=120)
        wait_until(lambda: "total" in api(url, type="GetReason#", campaign="1")["reason"])
        assert spent() < 1.5  # It pauses for what is in flight, and not at the billed budget.
        wait_until(lambda: ad_group(url, 104)["actualSpend"] > 0)
        assert (ad_group(url, 104)["id"], ad_group(url, 104)["adGroupName"]) == (5, "Epsilon LTD")
        started = pids(folder)
    finally:
        demo.send_signal(signal.SIGINT)
        block.release()
    assert demo.wait(120) == 0
    assert not any(map(is_alive, started.values()))
    assert not is_listening(port)


def test_a_busy_port_gives_one_line():
    with socket.create_server((HOST, 0)) as taken:
        port = taken.getsockname()[1]
        result = run("--port", port)
    assert result.returncode == 1
    assert result.stderr == (
        f"tools/run: the API needs port {port}, which is in use. Choose another with --port\n"
    )
