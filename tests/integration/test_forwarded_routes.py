"""The routes that the manager forwards, held to its OpenAPI description."""

import json

from jsonschema import Draft202012Validator

import openapi
from support import CONSUMER, CONTROLLER, INVENTORY, MANAGER, wait_until

INSERTION = {"adGroupId": 101, "domain": "eggs.com"}
BODIES = {
    "putAccount": {"dailyBudget": 5, "itemPrice": 0.2},
    "reserveAmount": 0.5,
    "admit": INSERTION,
    "admitBatch": [INSERTION, {"adGroupId": 9}],
}


def check(part, value):
    schema = part["content"]["application/json"]["schema"]
    Draft202012Validator(schema | {"components": openapi.DESCRIPTION["components"]}).validate(value)


def test_each_answers_as_described(world):
    world.start(CONTROLLER, CONSUMER, INVENTORY)
    world.start(MANAGER, wait=False)
    manager = world[MANAGER]
    wait_until(lambda: "serves HTTP" in manager.log())
    assert manager.request("/budget/101", json.dumps(BODIES["putAccount"]), None, "PUT").text
    wait_until(lambda: manager.request("/inventory", json.dumps(INSERTION)).text == "true")

    tried = set()
    for path, described in openapi.DESCRIPTION["paths"].items():
        for method in {"get", "put", "post"} & set(described):
            if not path.startswith(("/budget", "/inventory")):
                continue
            operation = described[method]
            tried.add(operation["operationId"])
            if body := BODIES.get(operation["operationId"]):
                check(operation["requestBody"], body)
            text = json.dumps(body) if body else None
            reply = manager.request(path.format(adGroupId=101), text, method=method.upper())
            assert reply.status == 200, (path, reply.text)
            if reply.text or "content" in operation["responses"]["200"]:
                check(operation["responses"]["200"], reply.json())
    assert tried > set(BODIES)
