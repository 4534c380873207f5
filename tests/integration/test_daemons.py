"""What every daemon shares: arguments, settings, the HTTP port and signals."""

import json
import socket
import subprocess

import pytest

from stack.daemon import DAEMONS
from support import BUILD, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until

JDBC = "jdbc:mysql://127.0.0.1:1/rtb4free?user=ben&password=hunter2"
RTB4FREE_STYLE = {
    "rtbName": "crosstalk",
    "password": "$PASSWORD",
    "region": "$REGION",
    "zeromq": {"commands": "tcp://$PUBSUB:6000&commands", "xfrport": "6002"},
    "elk": {"host": "$GHOST", "port": "$ESPORT"},
    "mysql": {"login": "$JDBC"},
    "app": {"port": "$CONTROL"},
}


def run(program, folder, *arguments, **env):
    command = [BUILD / "bin" / program, *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("program", DAEMONS)
def test_an_rtb4free_configuration_is_enough(program, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(RTB4FREE_STYLE))
    result = run(program, tmp_path, "--check", REGION="US", JDBC=JDBC, BROKERLIST="[a:1,b:2]")
    assert (result.returncode, result.stderr) == (0, "")
    assert run(program, tmp_path, "--version").stdout.startswith(f"{program} ")
    assert "--check" in run(program, tmp_path, "--help").stdout


@pytest.mark.parametrize(
    ("program", "missing"),
    [(STORE, []), (CONSUMER, []), (CONTROLLER, ["JDBC", "REGION"]), (MANAGER, ["JDBC", "REGION"])],
)
def test_check_asks_only_for_what_that_daemon_uses(program, missing, tmp_path):
    result = run(program, tmp_path, "--check")
    assert result.returncode == (1 if missing else 0)
    assert sorted(line.split()[-1].strip(".") for line in result.stderr.splitlines()) == missing


@pytest.mark.parametrize("program", DAEMONS)
def test_an_open_address_without_a_password_is_refused(program, tmp_path):
    result = run(program, tmp_path, "--check", REGION="US", JDBC=JDBC, LISTEN="0.0.0.0")
    assert result.returncode == 1
    assert "Set PASSWORD" in result.stderr


def test_a_missing_file_or_a_busy_port_is_named(world):
    assert "Cannot read none.json: No such file" in run(STORE, world.folder, "none.json").stderr
    store = world.define(STORE)
    with socket.create_server(("127.0.0.1", store.port)):
        result = run(STORE, world.folder, "config.json")
    assert result.returncode == 1
    assert f"Cannot listen on 127.0.0.1:{store.port}: Address already in use" in result.stderr


def test_with_a_password_all_links_work_and_strangers_are_refused(world):
    world.settings.update(password="s3cret", read_token="peek")
    world.start()
    for daemon in world.daemons.values():
        assert daemon.request("/status", headers={}).text == "OK\n"
        assert daemon.request("/metrics", headers={}).status == 401
        metrics = daemon.request("/metrics", headers={"Authorization": "Bearer peek"}).text
        assert {line[:10] for line in metrics.splitlines() if line[0] != "#"} == {"crosstalk_"}

    def ping(headers, **members):
        return world[MANAGER].request("/api", json.dumps({"type": "Ping#", **members}), headers)

    assert ping({}).status == ping({"Authorization": "Bearer peek"}).status == 401
    assert ping({"Origin": "https://evil.example"}, password="s3cret").status == 403
    assert ping({}, username="ben*", password="s3cret").json().keys() == {
        "type",
        "error",
        "timestamp",
    }

    world[MANAGER].stop()
    world.start(MANAGER, settings={"password": "another"}, wait=False)
    wait_until(lambda: world[MANAGER].log().count("Give both daemons the same PASSWORD") == 2)
    assert not world[MANAGER].is_ready()
    for daemon in world.daemons.values():
        assert daemon.stop() == 0
        assert "s3cret" not in daemon.log()
        assert world.database.password not in daemon.log()


def test_bad_http_gets_a_short_answer_and_slow_clients_block_nobody(world):
    world.start(STORE)
    store = world[STORE]
    with socket.create_connection(("127.0.0.1", store.port)) as slow:
        slow.sendall(b"POST /status HTTP/1.1\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n")
        assert slow.recv(100).startswith(b"HTTP/1.1 100 ")
        assert store.request("/status", "x" * 2_000_000).status == 413
        assert store.request("/status", headers={"X": "x" * 20_000}).status == 431
        assert store.request("/nothing").json() == {"error": True, "message": "No such path"}
        slow.sendall(b"123456789nonsense\r\n\r\n")
        answers = slow.makefile("rb").read()
    assert answers.startswith(b"HTTP/1.1 200 ")
    assert b"HTTP/1.1 400 " in answers


def test_the_log_can_be_json_in_a_file(world):
    file = world.folder / "store.jsonl"
    world.start(STORE, settings={"log.format": "json", "log.file": str(file)})
    world[STORE].stop()
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert {"level": "info", "daemon": STORE, "message": "Shutting down"}.items() <= next(
        line for line in lines if "Shutting" in line["message"]
    ).items()
    assert world[STORE].log() == ""
