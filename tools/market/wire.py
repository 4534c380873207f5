"""The messages that a bidder reads and writes."""

import json
import time
import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

Json = dict[str, Any]

PACKAGE = "com.jacamars.dsp.rtb"
LENGTH_WIDTH = 6


class Verb(IntEnum):
    ADD = 0
    DELETE = 1
    STOP = 2
    START = 3
    ECHO = 5
    LOG_LEVEL = 6
    SHUTDOWN = 7
    GET_PRICE = 12
    SET_PRICE = 13
    ADD_LIST = 14
    LOAD_SYMBOL = 15
    LIST_CAMPAIGNS = 17
    LIST_MEMBERS = 24
    SET_WEIGHTS = 26
    GET_WEIGHTS = 27
    REMOVE_SYMBOL = 28
    LIST_SYMBOLS = 30


# The classes that a bidder can decode, each with the `cmd` that it has unless told otherwise.
CLASSES = {
    "BasicCommand": -1,
    "AddCampaign": Verb.ADD,
    "AddCampaignsList": Verb.ADD_LIST,
    "ConfigureAwsObject": Verb.LOAD_SYMBOL,
    "DeleteCampaign": Verb.DELETE,
    "DeleteCreative": 9,
    "Echo": Verb.ECHO,
    "GetPrice": Verb.GET_PRICE,
    "GetWeights": Verb.GET_WEIGHTS,
    "ListCampaigns": Verb.LIST_CAMPAIGNS,
    "ListMembers": Verb.LIST_MEMBERS,
    "ListSSP": 19,
    "ListSymbols": Verb.LIST_SYMBOLS,
    "LogLevel": Verb.LOG_LEVEL,
    "NobidReason": 8,
    "RemoveSymbol": Verb.REMOVE_SYMBOL,
    "SetPrice": Verb.SET_PRICE,
    "SetWeights": Verb.SET_WEIGHTS,
    "ShutdownNotice": Verb.SHUTDOWN,
    "StartBidder": Verb.START,
    "StopBidder": Verb.STOP,
}


class Undecodable(Exception):
    """What makes a stock bidder throw while it decodes."""


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def encode(members: Mapping[str, Any], java_class: str) -> str:
    present = {name: value for name, value in members.items() if value is not None}
    return json.dumps(present | {"serialClass": java_class}, separators=(",", ":"))


def encode_response(members: Mapping[str, Any], class_name: str = "BasicCommand") -> str:
    defaults = {
        "cmd": -1,
        "to": "*",
        "id": str(uuid.uuid4()),
        "msg": "undefined",
        "status": "ok",
        "logtype": "status",
        "timestamp": 0,
        "price": 0.0,
        "target": "na",
    }
    return encode({**defaults, **members}, f"{PACKAGE}.commands.{class_name}")


def member(members: Any, name: str, kind: type, default: Any = None) -> Any:
    """A member as Jackson binds it to a field: scalars convert to one another, if they can."""
    if not isinstance(members, dict):
        raise Undecodable(f"expected an object with {name}")
    if (value := members.get(name)) is None:
        return default
    if kind in (list, dict) or isinstance(value, list | dict):
        if not isinstance(value, kind):
            raise Undecodable(f"{name} is not a {kind.__name__}")
        return value
    try:
        return kind(value)
    except ValueError:
        raise Undecodable(f"{name} is not a {kind.__name__}") from None


@dataclass(frozen=True)
class Command:
    verb: int
    sender: str
    to: str
    id: str
    name: str | None
    target: str
    price: float
    class_name: str
    members: Json = field(repr=False)
    received_at: float = field(default_factory=time.monotonic, repr=False)


def decode_command(body: str) -> Command | None:
    """Finds the class by position, as a bidder does. None for a keep-alive."""
    if "rtb.jmq.Ping" in body:
        return None
    if (at := body.find('"serialClass')) < 1:
        raise Undecodable("there is no serialClass")
    package, _, class_name = body[at + 15 : -2].rpartition(".")
    if package != f"{PACKAGE}.commands" or class_name not in CLASSES:
        raise Undecodable(f"unknown class {body[at + 15 : -2]}")
    try:
        members = json.loads(body[: at - 1] + "}")
    except ValueError as error:
        raise Undecodable(str(error)) from None
    member(members, "timestamp", int)
    return Command(
        verb=member(members, "cmd", int, CLASSES[class_name]),
        sender=member(members, "from", str, "na"),
        to=member(members, "to", str, "*"),
        id=member(members, "id", str, str(uuid.uuid4())),
        name=member(members, "name", str, class_name if class_name == "DeleteCampaign" else None),
        target=member(members, "target", str, "na"),
        price=member(members, "price", float, 0.0),
        class_name=class_name,
        members=members,
    )


def decode_operation(body: str) -> Json | None:
    """A store operation on `context`. None for what a bidder drops without harm."""
    if "Ping" in body:
        return None
    try:
        operation = json.loads(body)
    except ValueError:
        return None
    if not isinstance(operation, dict):
        return None
    for name in ("origin", "command", "key"):
        if not isinstance(operation.get(name), str):
            raise Undecodable(f"{name} is not a string")
    if operation["command"] != "del" and not isinstance(operation.get("expire"), int | float):
        raise Undecodable("expire is not a number")
    return operation


def decode_snapshot(stream: bytes) -> Iterator[Json]:
    """Skips a record that is not JSON, and ends at a bad length."""
    at = 0
    while (length := stream[at : at + LENGTH_WIDTH].strip()).isdigit():
        start = at + LENGTH_WIDTH
        at = start + int(length)
        try:
            yield json.loads(stream[start:at].decode("ascii", errors="replace"))
        except ValueError:
            continue
