"""The compose files and the manifests, read by their own tools. Each test needs its tool."""

import json
import os
import re
import shutil
import subprocess

import pytest

from stack.base import ROOT
from stack.daemon import DAEMONS
from support import BUILD

OVERRIDES = [*ROOT.glob("docker-compose.*.yml"), *ROOT.glob("docker/*.yml")]
OWN = {"JDBC": "jdbc:mysql://own/ads?user=u", "BROKERLIST": "own:9092", "PUBSUB": "own"}


def tool(program, *arguments, **variables):
    if not (path := shutil.which(program)):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run(
        [path, *arguments], cwd=ROOT, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "is not set" not in done.stderr
    return done.stdout


def compose(*overrides, **variables):
    files = (f"--file={file}" for file in ("docker-compose.yml", *overrides))
    options = [f"--env-file={os.devnull}", *files]
    if tool("docker-compose", "version", "--short").startswith("1."):
        pytest.skip("docker-compose is too old to write JSON")
    return json.loads(tool("docker-compose", *options, "config", "--format=json", **variables))


def daemons_of(project):
    services = project["services"].values()
    return {
        each["command"][0]: each for each in services if each.get("command", [""])[0] in DAEMONS
    }


@pytest.mark.parametrize("exists", ["", "true"])
def test_swarm_takes_the_file_and_keeps_what_has_a_volume_on_its_node(exists):
    variables = {"STATE_NODE": "node.id == one", "RTB_NET_EXISTS": exists}
    stack = tool("docker", "stack", "config", "-c", "docker-compose.yml", **variables)
    services = re.split(r"^  (?=\S)", stack.partition("\nnetworks:")[0], flags=re.MULTILINE)
    with_state = [text for text in services if re.search(r"target: /(var|mount)/", text)]
    assert len(with_state) == 7
    assert all("node.id == one" in text for text in with_state)
    assert ("external: true" in stack) == bool(exists)


def test_swarm_and_compose_take_every_override():
    tool("docker", "stack", "config", "-c", "docker-compose.yml", *(f"-c{f}" for f in OVERRIDES))
    assert {"market", "bidder", "campaign-manager"} < compose(*OVERRIDES)["services"].keys()


def test_only_the_api_and_the_gate_are_published_and_no_password_is_built_in():
    services = compose()["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert sorted(port["target"] for port in ports) == [8100, 10800]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    for service in services.values():
        assert not any(v for k, v in service["environment"].items() if k.endswith("PASSWORD"))
    assert all(
        "rtb_net" in services[n]["networks"] for n in ("crosstalk", "zerospike", "kafka", "db")
    )


def test_each_daemon_accepts_the_variables_that_it_is_given():
    given = OWN | {"PASSWORD": "p", "REGION": "EU", "CONTROL": "8200"}
    given |= {"GHOST": "g", "AHOST": "a", "ESPORT": "9201"}
    daemons = daemons_of(compose(**given))
    assert daemons.keys() == DAEMONS.keys()
    for program, service in daemons.items():
        assert given.items() <= service["environment"].items()
        assert service["healthcheck"]["test"][-1] == program
        command = [BUILD / "bin" / program, ROOT / "config/config.json", "--check"]
        subprocess.run(command, env=service["environment"] | {"LISTEN": "0.0.0.0"}, check=True)


def test_the_demo_touches_nothing_of_the_users_own():
    demo = compose("docker-compose.demo.yml", RTB_NET_EXISTS="true", GHOST="own", **OWN)
    assert "own" not in json.dumps([each["environment"] for each in demo["services"].values()])
    assert demo["networks"]["rtb_net"]["name"] != "rtb_net"
    for name in ("db", "kafka", "zerospike", "data-logger"):
        (data,) = (v for v in demo["services"][name]["volumes"] if v["target"].startswith("/var/"))
        assert data["source"].startswith("demo-")


@pytest.mark.parametrize("folder", ["base", "minikube"])
def test_the_manifests_render_with_probes_and_resources_for_every_workload(folder):
    documents = tool("kubectl", "kustomize", f"kubernetes/{folder}").split("\n---\n")
    workloads = [
        text for text in documents if re.search("^kind: (Deployment|Stateful)", text, re.M)
    ]
    assert len(workloads) == len(DAEMONS) + 2
    for text in workloads:
        for part in ("livenessProbe:", "readinessProbe:", "limits:", "runAsNonRoot: true"):
            assert part in text
    assert not any("\nkind: Secret\n" in text for text in documents)


def test_the_manifests_and_the_compose_file_pin_the_same_images():
    def pinned(*paths):
        texts = (path.read_text() for path in paths)
        return {image for text in texts for image in re.findall(r"image: (\S+:\d[\d.]*)", text)}

    images = pinned(ROOT / "docker-compose.yml")
    assert len(images) == 2
    assert images == pinned(*ROOT.glob("kubernetes/base/*.yaml"))
