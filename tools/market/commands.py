"""How a bidder obeys, ignores and answers commands."""

import contextlib
import itertools
import random
import re
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from market.campaigns import Campaign, find_campaign
from market.state import CAMPAIGN_LIST, HISTORY, POOL, BidderState
from market.wire import Command, Json, Undecodable, Verb

REMEMBERED_IDS = 21
LIST_ADD_THREADS = 2
LIST_RESPONSE = 23
SYMBOLS_RESPONSE = 31

# Each of these runs on a new thread, and gives no reply if it throws.
UNORDERED = {
    Verb.ADD,
    Verb.ADD_LIST,
    Verb.DELETE,
    Verb.GET_PRICE,
    Verb.SET_PRICE,
    Verb.LOAD_SYMBOL,
    Verb.REMOVE_SYMBOL,
}
FOR_CROSSTALK_ONLY = UNORDERED | {Verb.STOP, Verb.START}


def _spaced(names: list[str]) -> str:
    return "".join(f"{name} " for name in names)


class CommandListener:
    def __init__(self, bidder: BidderState, chance: random.Random) -> None:
        self.obeyed: deque[Command] = deque(maxlen=HISTORY)
        self._bidder = bidder
        self._chance = chance
        self._recent_ids: deque[str] = deque(maxlen=REMEMBERED_IDS)
        self._handlers: dict[int, Callable[[Command], None]] = {
            Verb.ADD: self._add,
            Verb.ADD_LIST: self._add_list,
            Verb.DELETE: self._delete,
            Verb.STOP: lambda command: self.stop(_address(command)),
            Verb.START: lambda command: self.start(_address(command)),
            Verb.ECHO: lambda command: bidder.join_pool(command.sender),
            Verb.LOG_LEVEL: self._set_log_level,
            Verb.SHUTDOWN: self._note_shutdown,
            Verb.GET_PRICE: self._get_price,
            Verb.SET_PRICE: self._set_price,
            Verb.LIST_CAMPAIGNS: self._list_campaigns,
            Verb.LIST_MEMBERS: self._list_members,
            Verb.SET_WEIGHTS: self._set_weights,
            Verb.GET_WEIGHTS: self._get_weights,
            Verb.LOAD_SYMBOL: self._load_symbol,
            Verb.REMOVE_SYMBOL: self._remove_symbol,
            Verb.LIST_SYMBOLS: self._list_symbols,
        }

    def receive(self, command: Command) -> None:
        if command.id in self._recent_ids:
            return
        self._recent_ids.append(command.id)
        if command.sender == self._bidder.name or not self._is_addressed(command):
            return
        if command.verb in FOR_CROSSTALK_ONLY and not command.sender.startswith("crosstalk"):
            return
        self.obeyed.append(command)
        handler = self._handlers.get(command.verb, self._refuse)
        if command.verb in UNORDERED:
            self._bidder.in_background(lambda: _quietly(handler, command))
            return
        try:
            handler(command)
        except ValueError as error:
            failure = {"to": command.sender, "status": "error", "msg": str(error)}
            self._bidder.respond(command.members | failure, command.class_name)

    def stop(self, address: Json) -> None:
        self._bidder.stopped = True
        self._bidder.respond(address | {"name": "StopBidder Response", "msg": "stopped"})

    def start(self, address: Json) -> None:
        message = "Error, the deadmanswitch is not present"
        if self._bidder.has_deadman_key():
            self._bidder.stopped, message = False, "running"
        self._bidder.respond(address | {"name": "StartBidder Response", "msg": message})

    def _is_addressed(self, command: Command) -> bool:
        try:
            return command.to in ("*", "") or bool(re.fullmatch(command.to, self._bidder.name))
        except re.error as error:
            failure = {"status": "error", "msg": str(error), "campaigns": [], "stopped": False}
            self._bidder.echo(_address(command) | failure)
            return False

    def _reply(self, command: Command, **members: object) -> None:
        self._bidder.respond(_address(command) | members)

    def _find(self, campaign_id: str) -> Campaign | None:
        return find_campaign(self._bidder.copy.get(CAMPAIGN_LIST), campaign_id)

    def _add(self, command: Command) -> None:
        bidder = self._bidder
        if "," in command.target:
            self._add_list(command)
            return
        if (campaign := self._find(command.target)) is None:
            bidder.sleep(bidder.timing.missing_campaign_wait_s)
            campaign = self._find(command.target)
        if campaign is None:
            message = f"Campaign load failed, could not find {command.target}"
            self._reply(command, status="Error", msg=message)
            return
        bidder.unload(campaign.id)
        bidder.campaigns[campaign.id] = campaign
        if bidder.recompile():
            message = f"Campaign {campaign.json.get('owner', 'null')}/{campaign.id} loaded ok"
            self._reply(command, name="AddCampaign Response", msg=message)

    def _add_list(self, command: Command) -> None:
        bidder = self._bidder
        ids = command.target.rstrip(",").split(",")
        bidder.stopped = True
        with ThreadPoolExecutor(LIST_ADD_THREADS) as pool:
            pool.map(self._load_listed, ids)
        if bidder.recompile():
            self._reply(command, msg=f"Campaign {_spaced(ids)}loaded ok")

    def _load_listed(self, campaign_id: str) -> None:
        with contextlib.suppress(Undecodable):
            if campaign := self._find(campaign_id):
                self._bidder.campaigns[campaign.id] = campaign
                self._bidder.recompile()

    def _delete(self, command: Command) -> None:
        outcome = {"status": "error", "msg": f"error, no such campaign {command.target}"}
        if self._bidder.unload(command.target):
            outcome = {"msg": f"Campaign deleted: {command.target}"}
        self._reply(command, name="DeleteCampaign Response", **outcome)
        if command.name is None:
            self._bidder.campaigns.clear()
            self._bidder.compiled = []

    def _set_price(self, command: Command) -> None:
        if command.class_name != "SetPrice":
            return
        self._bidder.sleep(self._chance.uniform(0, self._bidder.timing.set_price_s))
        outcome = {"status": "Error", "msg": f"Can't find campaign: {command.name}"}
        if campaign := self._bidder.campaigns.get(command.name or ""):
            outcome["msg"] = f"Can't find creative: {command.target}"
            for creative in campaign.creatives:
                if creative.id == command.target:
                    creative.price = command.price
                    outcome = {"msg": f"Price {command.target} set to {command.price}"}
        self._reply(command, name="SetPrice Response", **outcome)

    def _get_price(self, command: Command) -> None:
        campaign_id, _, creative_id = command.target.partition("/")
        message, price = f"Can't find campaign: {campaign_id}", 0.0
        if campaign := self._bidder.campaigns.get(campaign_id):
            message = f"Can't find creative: {creative_id}"  # Even when it can.
            price = next((one.price for one in campaign.creatives if one.id == creative_id), 0.0)
        self._reply(command, name="GetPrice Response", status="Error", msg=message, price=price)

    def _list_campaigns(self, command: Command) -> None:
        names = list(self._bidder.campaigns)
        self._list(command, "ListCampaignsResponse", "campagigns", names)  # As upstream spells it.

    def _list_members(self, command: Command) -> None:
        if isinstance(pool := self._bidder.copy.get(POOL), list):
            self._list(command, "ListMembersResponse", "members", pool)

    def _list(self, command: Command, class_name: str, noun: str, names: list[str]) -> None:
        members = {"cmd": LIST_RESPONSE, "id": command.id, "to": command.to}
        message = f"The following {noun} are running: {_spaced(names)}"
        self._bidder.respond(members | {"msg": message, "target": _spaced(names)}, class_name)

    def _set_weights(self, command: Command) -> None:
        outcome = {"status": "error", "msg": f"error, no such campaign {command.name}"}
        if campaign := self._bidder.campaigns.get(command.name or ""):
            pairs = (item.split("=") for item in command.target.split(","))
            weights = {creative.strip(): int(weight) for creative, weight in pairs}
            campaign.weights = {creative: n for creative, n in weights.items() if n > 0}
            outcome = {"msg": "ok", "target": f"Campaign weights set to: {command.target}"}
        self._reply(command, name="SetWeights Response", **outcome)

    def _get_weights(self, command: Command) -> None:
        if (campaign := self._bidder.campaigns.get(command.name or "")) is None:
            outcome = {"status": "error", "msg": f"No such campaign: {command.name}"}
        elif campaign.weights:
            totals = zip(
                campaign.weights, itertools.accumulate(campaign.weights.values()), strict=True
            )
            text = ",".join(f"{creative}:{total:.1f}" for creative, total in totals)
            outcome = {"msg": "OK", "target": f"Weights for {campaign.id} set to: {text}"}
        else:
            outcome = {"msg": "OK", "target": f"No weights assigned for {campaign.id}"}
        self._reply(command, name="GetWeights Response", **outcome)

    def _set_log_level(self, command: Command) -> None:
        before, self._bidder.log_level = self._bidder.log_level, int(command.target)
        message = f"Log level changed from {before} to {command.target}"
        self._bidder.echo(_address(command) | {"name": "SetLogLevel Response", "msg": message})

    def _note_shutdown(self, command: Command) -> None:
        self._bidder.leave_pool(command.sender)
        if command.sender.startswith("crosstalk") and self._bidder.deadman_key:
            self._bidder.write("del", self._bidder.deadman_key)

    def _load_symbol(self, command: Command) -> None:
        self._reply(command, status="Error", msg="A simulated bidder has no S3")

    def _remove_symbol(self, command: Command) -> None:
        message = f"AWS Remove failed: No such symbol: {command.target}"
        self._reply(command, status="Error", msg=message)

    def _list_symbols(self, command: Command) -> None:
        members = {"cmd": SYMBOLS_RESPONSE, "msg": "The following symbols are defined: "}
        self._bidder.respond(_address(command) | members | {"target": ""}, "ListSymbolsResponse")

    def _refuse(self, command: Command) -> None:
        refusal = {"name": "Unhandled Response", "status": "error", "msg": "error, unhandled event"}
        self._bidder.echo(_address(command) | refusal)


def _address(command: Command) -> Json:
    return {"to": command.sender, "id": command.id}


def _quietly(handler: Callable[[Command], None], command: Command) -> None:
    with contextlib.suppress(Undecodable):
        handler(command)
