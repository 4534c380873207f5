"""Holds requests and replies to the manager's OpenAPI description."""

import json
from functools import cache

from jsonschema import Draft202012Validator

from stack.base import ROOT

DESCRIPTION = json.loads((ROOT / "services/crosstalk-manager/openapi.json").read_text())
SCHEMAS = DESCRIPTION["components"]["schemas"]
COMMANDS = SCHEMAS["Request"]["discriminator"]["mapping"]


@cache
def validator(reference):
    return Draft202012Validator({"$ref": reference, "components": DESCRIPTION["components"]})


def check(kind, message):
    """`kind` is Request or Reply."""
    described = SCHEMAS[kind]["discriminator"]["mapping"]
    assert message["type"] in described, f"openapi.json lacks the command {message['type']}"
    validator(described[message["type"]]).validate(message)


def check_exchange(request, reply):
    if reply["error"]:
        validator("#/components/schemas/Failure").validate(reply)
    else:
        check("Request", request)
        check("Reply", reply)
