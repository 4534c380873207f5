"""The Python client, the OpenAPI description, and the examples in the docs."""

import json
import os
import re
import shutil
import subprocess
import sys
from decimal import Decimal

import pytest
from jsonschema import Draft202012Validator, ValidationError

import openapi
from crosstalk_client import Budget, Client, CommandFailed, Denied, Price, Unreachable
from manual import examples
from stack.base import ROOT
from support import BUILD, MANAGER, wait_until, win

PASSWORD = "open: sesame"


@pytest.fixture
def site(world):
    """The campaigns that tools/run starts with, and a bidder."""
    world.database.execute((ROOT / "config/sample-campaigns.sql").read_text())
    world.settings |= {"password": PASSWORD, "app.dump_file": str(world.folder / "dump.json")}
    world.start()
    bidder = world.start_bidder()
    wait_until(lambda: len(bidder.prices()) == 4)
    return world


def run(site, *command):
    variables = {
        "API_URL": site[MANAGER].url,
        "PASSWORD": PASSWORD,
        "PATH": f"{BUILD / 'bin'}:{os.defpath}",
        "PYTHONPATH": str(ROOT / "clients/python"),
    }
    return subprocess.check_output(command, env=variables, cwd=site.folder, text=True)


def test_the_python_client(site):
    site.produce_wins([win(3, 31, "1.234567")])
    with Client(site[MANAGER].url, PASSWORD, username="tests") as client:
        assert client.problems() == []
        assert wait_until(lambda: client.spend(3, 31).total) == Decimal("0.001234567")
        assert client.campaign(3).spend.total == client.spend().total
        assert [each.state for each in client.campaigns()] == ["running"] * 4 + ["parked"]

        most = Decimal("999999999.999999")
        client.set_budget(2, total=most, hourly=None)
        assert client.budget(2) == Budget(most, Decimal(50), None)
        client.set_price(4, 41, Decimal("1E-6"), adtype="video")
        assert client.price(4, 41) == Price(Decimal("0.000001"), {})
        client.set_weights(3, {31: 70, 32: 30})
        assert client.weights(3) == {"31": 70, "32": 30}

        client.delete(1)
        assert not client.why(1).runnable
        assert client.update(1) == "CAMPAIGN GOING ACTIVE: 1"
        assert client.outcome(client.call("Refresh#", **{"async": True}))["updated"] == list("1234")
        client.stop("bidder-1")
        assert client.why(3, 32).remark == "Every bidder is stopped"
        client.start_all()
        assert [(each.name, each.stopped) for each in client.bidders()] == [("bidder-1", False)]

        with pytest.raises(CommandFailed, match="No such campaign: 99"):
            client.why(99)
        with pytest.raises(CommandFailed, match="has no member biddr"):
            client.call("StopBidder#", biddr="x")
        with pytest.raises(ValueError, match="empty"):
            client.stop("")
        with pytest.raises(Denied), Client(site[MANAGER].url, "wrong") as stranger:
            stranger.refresh()

        site[MANAGER].restart()
        assert client.budget(2).total == most
        site[MANAGER].kill()
        with pytest.raises(Unreachable):
            client.problems()


@pytest.mark.parametrize(
    "source", ["{}/clients/python", "git+file://{}#subdirectory=clients/python"]
)
def test_pip_installs_the_python_client(tmp_path, source):
    checkout, target = tmp_path / "checkout", tmp_path / "target"
    shutil.copytree(ROOT / "clients", checkout / "clients")
    for step in ("init", "add .", "-c user.name=test -c user.email= commit -m test"):
        subprocess.run(["git", *step.split()], cwd=checkout, env={"PATH": os.defpath}, check=True)
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, source.format(checkout)], check=True)

    # -S leaves only the standard library.
    use = [sys.executable, "-S", "-c", "from crosstalk_client import Client"]
    subprocess.run(use, cwd=target, env={}, check=True)
    assert (target / "crosstalk_client/py.typed").exists()


def test_the_description_is_served_and_holds_every_command(site):
    assert site[MANAGER].request("/openapi.json", headers={}).json() == openapi.DESCRIPTION
    for schema in openapi.SCHEMAS.values():
        Draft202012Validator.check_schema(schema)
    sources = "".join(p.read_text() for p in (ROOT / "services/crosstalk-manager").glob("*.cpp"))
    assert set(re.findall(r'add\(\s*"(\w+#)"', sources)) == set(openapi.COMMANDS)

    reply = site.api("GetValues#")
    for wrong in ({"total_value": "0"}, {"novelty": 1}):
        with pytest.raises(ValidationError):
            openapi.check("Reply", reply | wrong)
    for path in set(openapi.DESCRIPTION["paths"]) - {"/api", "/entries", "/log"}:
        if not path.startswith(("/budget", "/inventory")):  # These have a test of their own.
            assert site[MANAGER].request(path).status == 200


def test_the_examples_in_the_docs(site):
    blocks = examples("docs/api.md", "sh")
    definition = blocks[0][0]
    asked = set()
    for script, promised in blocks[1:]:
        output = run(site, "bash", "-ec", definition + script)
        replies = [json.loads(line, parse_float=Decimal) for line in output.splitlines()]
        for reply in replies:
            assert not reply["error"], reply
            openapi.check("Reply", reply)
            asked.add(reply["type"])
        if promised:
            expected = json.loads(promised, parse_float=Decimal)
            assert replies[-1] | {"timestamp": 0} == expected | {"timestamp": 0}
    assert asked == set(openapi.COMMANDS) - {"ReleaseMissing#"}  # Not one to paste and try.

    ((script, _),) = examples("clients/python/README.md", "python")
    assert run(site, sys.executable, "-c", script).endswith("75.5 0.0\n")
    for script, _ in examples("docs/crosstalkctl.md", "sh"):
        assert run(site, "bash", "-ec", script)
