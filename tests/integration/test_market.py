"""The simulated bidder does what a stock one was seen to do, so that other tests can trust it."""

import json
import random
import statistics
import uuid
from dataclasses import replace
from decimal import Decimal

import pytest

from market.bidder import Bidder
from market.campaigns import Request
from market.exchange import Exchange
from market.notices import PROFILES, Profile
from market.timing import STOCK
from market.wire import Verb, encode, now_ms
from support import cases, wait_until

AT_ONCE = STOCK.scale_work(0)
NAME = "bidder1.example.com"
DEADMAN = "accountingsystem"


class Wires:
    """Stands in for the store and for Kafka, and plays the manager."""

    def __init__(self, timing=AT_ONCE, snapshot=None, **options):
        self._snapshot = snapshot
        self.sent = {topic: [] for topic in ("context", "responses", "freqgov", "bids", "wins")}
        self.deliver = {}
        self.bidder = Bidder(NAME, self, self, timing, **options)
        self.bidder.start()

    def snapshot(self):
        body = self.operation("set", DEADMAN, "alive")
        return f"{len(body):6}{body}".encode() if self._snapshot is None else self._snapshot

    def publish(self, topic, body):
        self.sent[topic].append(body if topic == "freqgov" else json.loads(body))

    write = publish

    def listen(self, topic, handler):
        self.deliver[topic] = handler

    def close(self):
        pass

    def operation(self, command, key, payload=None):
        members = {"origin": "manager", "command": command, "key": key, "payload": payload}
        return encode(members | {"expire": now_ms() + 600_000}, "java.util.HashMap")

    def put(self, key, payload):
        self.deliver["context"](self.operation("set", key, payload))

    def send(self, verb, **members):
        members = {"cmd": verb, "from": "crosstalk", "id": str(uuid.uuid4())} | members
        class_name = "SetPrice" if verb == Verb.SET_PRICE else "BasicCommand"
        self.deliver["commands"](encode(members, f"com.jacamars.dsp.rtb.commands.{class_name}"))
        return members["id"]

    def replies(self, command_id):
        return [reply for reply in self.sent["responses"] if reply["id"] == command_id]

    def ask(self, verb, **members):
        command_id = self.send(verb, **members)
        return wait_until(lambda: self.replies(command_id))[0]

    def load(self, *creatives):
        self.put("users-database", [campaign("1", *creatives)])
        assert self.ask(Verb.ADD, target="1")["status"] == "ok"


@pytest.fixture
def connect():
    made = []
    yield lambda *arguments, **options: made.append(Wires(*arguments, **options)) or made[-1]
    for wires in made:
        wires.bidder.crash()


@pytest.fixture
def wires(connect):
    return connect()


def banner(impid="7", **members):
    return {"impid": impid, "w": 320, "h": 50, "price": 2.5, "status": "Active"} | members


def campaign(ad_id, *creatives, **members):
    return {"adId": ad_id, "creatives": list(creatives or [banner()])} | members


def captured(name):
    return [json.loads(line) for line in cases(f"wire/{name}.jsonl").read_text().splitlines()]


def types(record):
    return {name: type(value) for name, value in record.items()}


def test_captured_commands_get_the_captured_replies(wires):
    wires.put("users-database", json.loads(captured("context")[2]["body"])["payload"])
    for case in captured("commands"):
        wires.put(DEADMAN, {} if "without the deadman key" in case["case"] else "alive")
        wires.deliver["commands"](case["command"])
        command_id = json.loads(case["command"])["id"]
        if not case["responses"]:
            assert not wires.replies(command_id), case["case"]
            continue
        [ours] = wait_until(lambda id=command_id: wires.replies(id), case["case"])
        theirs = json.loads(case["responses"][0])
        for name in ("name", "cmd", "from", "to", "status", "price", "serialClass", "campaigns"):
            assert ours.get(name) == theirs.get(name), case["case"]
        for name in ("target",) if "Exception" in theirs["msg"] else ("target", "msg"):
            assert sorted(ours[name].split()) == sorted(theirs[name].split()), case["case"]
    assert not wires.bidder.dead_listeners


def test_captured_traffic_ends_no_listener(wires):
    for case in captured("context") + captured("not-json"):
        wires.deliver.get(case["topic"], len)(case["body"])
    assert not wires.bidder.dead_listeners


def test_captured_snapshots_are_read(connect, monkeypatch):
    monkeypatch.setattr("market.store_copy.now_ms", lambda: 0)
    for case in captured("init-transfer"):
        copy = connect(snapshot=case["stream"].encode()).bidder.copy
        assert [key for key in case["keys"] if copy.peek(key) is None] == []
    assert copy.peek("c") == 2


def test_what_it_writes_has_the_captured_shape(wires):
    wires.load()
    wires.bidder.notify_win(wires.bidder.bid(Request()), "1.75")
    for channel in ("bids", "wins"):
        theirs = json.loads(captured(f"kafka-{channel}")[0]["value"])
        assert types(wires.sent[channel][0]) == types(theirs)
    context = {case["case"]: json.loads(case["body"]) for case in captured("context")}
    status, bid_record = (one for one in wires.sent["context"] if one["command"] == "hmset")
    assert types(status["payload"]) == types(
        context["presence as a status map, at start-up"]["payload"]
    )
    assert bid_record["payload"] == context["bid record without a frequency cap"]["payload"]
    assert types(wires.sent["context"][-1]) == types(context["bid record removed by a win"])


@pytest.mark.parametrize(
    ("topic", "body"),
    [
        ("commands", '{"cmd":17}'),
        ("commands", '{"cmd":17,"serialClass": "com.jacamars.dsp.rtb.commands.BasicCommand"}'),
        ("commands", '{"cmd":17,"serialClass":"com.jacamars.dsp.rtb.commands.BasicCommand"}\n'),
        ("commands", '{"cmd":"x","serialClass":"com.jacamars.dsp.rtb.commands.BasicCommand"}'),
        ("context", '{"command":"set","key":"a","payload":1,"expire":1}'),
        ("context", '{"origin":"m","command":"set","key":"a","payload":1,"expire":"1"}'),
    ],
)
def test_one_bad_message_ends_its_listener_and_no_other(wires, topic, body):
    wires.deliver[topic](body)
    wires.put("key", "value")
    answered = bool(wires.replies(wires.send(Verb.LIST_CAMPAIGNS)))
    stored = wires.bidder.copy.peek("key") == "value"
    assert (answered, stored) == (topic != "commands", topic != "context")


def test_a_write_that_holds_ping_is_dropped_unless_escaped(wires):
    body = wires.operation("set", "key", "Ping Pong")
    wires.deliver["context"](body)
    assert wires.bidder.copy.peek("key") is None
    wires.deliver["context"](body.replace("Ping", r"\u0050ing"))
    assert wires.bidder.copy.peek("key") == "Ping Pong"


def test_the_copy_evicts_what_was_never_read(wires):
    wires.load()
    wires.put("unread", "value")
    bids = [wires.bidder.bid(Request()) for _ in range(2000)]
    assert wires.bidder.copy.peek("unread") is None
    assert wires.bidder.copy.peek("users-database")
    for bid in (bids[0], bids[-1], bids[-1]):
        wires.bidder.notify_win(bid, "1")
    assert [win["cost"] for win in wires.sent["wins"]] == ["", "2.5", ""]


def test_an_id_is_ignored_until_21_others_have_come(wires):
    for others, replies in ((0, 1), (20, 1), (1, 2)):
        for _ in range(others):
            wires.send(Verb.LIST_CAMPAIGNS, to="another")
        wires.send(Verb.LIST_CAMPAIGNS, id="same", to=r"bidder1\.example\.com")
        assert len(wires.replies("same")) == replies


def test_an_add_that_overtakes_its_list_loads_the_old_version(wires):
    wires.put("users-database", [campaign("1", banner(price=1))])
    wires.bidder.timing = replace(AT_ONCE, list_lag_s=600)
    wires.bidder.in_background(lambda: wires.put("users-database", [campaign("1")]))
    assert wires.ask(Verb.ADD, target="1")["status"] == "ok"
    assert wires.bidder.prices() == {"1": [("7", 1)]}


def test_one_wrongly_typed_campaign_fails_a_list_add_that_still_says_ok(wires):
    wires.put("users-database", [campaign("1"), campaign("2", banner(price="dear"))])
    assert wires.ask(Verb.ADD_LIST, target="1")["status"] == "ok"
    assert not wires.bidder.campaigns


def test_adding_a_loaded_campaign_halts_bidding_twice(wires):
    wires.load()
    wires.load()
    assert len(wires.bidder.halts) == 3


def test_a_campaign_being_replaced_bids_on_and_cannot_be_paused(wires):
    wires.put("users-database", [campaign("1"), campaign("2", banner(w=1))])
    wires.ask(Verb.ADD_LIST, target="1,2")
    wires.bidder.timing = replace(AT_ONCE, recompile_delay_s=600)
    wires.send(Verb.ADD, target="1")
    wait_until(lambda: "1" not in wires.bidder.campaigns)
    assert wires.ask(Verb.SET_PRICE, name="1", target="7", price=0)["status"] == "Error"
    assert wires.bidder.offer(Request()).price == 2.5


def test_a_list_add_halts_at_once_and_then_bids_between_its_campaigns(wires):
    wires.put("users-database", [campaign(ad_id) for ad_id in "1234"])
    wires.ask(Verb.ADD_LIST, target="1,2,3,4")
    assert len(wires.bidder.halts) == 4
    wires.bidder.timing = replace(AT_ONCE, recompile_delay_s=600)
    wires.send(Verb.ADD_LIST, target="1")
    wait_until(lambda: wires.bidder.stopped)


def test_a_stop_that_lands_in_a_halt_is_undone(wires):
    wires.bidder.timing = replace(AT_ONCE, halt_s=600)
    wires.put("users-database", [campaign("1")])
    wires.send(Verb.ADD, target="1")
    wait_until(lambda: wires.bidder.stopped)
    assert wires.ask(99)["stopped"]
    wires.ask(Verb.STOP)
    wires.bidder.crash()  # Cuts the halt short.
    wait_until(lambda: not wires.bidder.stopped)


def test_an_add_restarts_a_stopped_bidder(wires):
    wires.ask(Verb.STOP)
    assert wires.bidder.stopped
    wires.load()
    assert wires.bidder.offer(Request())


def test_a_delete_without_a_name_unloads_everything(wires):
    wires.load()
    wires.ask(Verb.DELETE, target="other")
    wait_until(lambda: not wires.bidder.campaigns)


def test_price_zero_pauses_all_who_share_the_id_but_not_their_deals(wires):
    wires.load(banner(deals=[{"id": "d", "price": 4}]), banner(videoDuration=15))
    assert wires.bidder.offer(Request(adtype="video"))
    assert not wires.bidder.offer(Request(deal="another"))
    wires.ask(Verb.SET_PRICE, name="1", target="7", price=0)
    assert not wires.bidder.offer(Request())
    assert not wires.bidder.offer(Request(adtype="video"))
    assert wires.bidder.offer(Request(deal="d")).price == 4


def test_weights_share_out_the_bids_until_the_next_add(wires):
    wires.load(banner("7"), banner("8"))
    wires.ask(Verb.SET_WEIGHTS, name="1", target="7=90,8=10")
    assert 850 < [wires.bidder.offer(Request()).creative for _ in range(1000)].count("7") < 950
    wires.load(banner("7"), banner("8"))
    assert not wires.bidder.campaigns["1"].weights


def test_a_paused_creative_keeps_its_weight_and_that_share_gets_no_bid(wires):
    wires.load(banner("7", price=0), banner("8"))
    wires.ask(Verb.SET_WEIGHTS, name="1", target="7=90,8=10")
    assert 850 < [wires.bidder.offer(Request()) for _ in range(1000)].count(None) < 950


def test_the_deadman_key_stops_it_and_its_return_undoes_an_operators_stop(connect):
    wires = connect(replace(AT_ONCE, deadman_period_s=0.01), snapshot=b"")
    assert wires.bidder.stopped
    wires.ask(Verb.STOP)
    wires.put(DEADMAN, "alive")
    wait_until(lambda: not wires.bidder.stopped)


def test_the_true_sum_counts_late_and_repeated_notices_once(wires):
    wires.load()
    exchange = Exchange([wires.bidder], profile=Profile(1, 30, repeated=0.2, never_billed=0.1))
    for _ in range(300):
        exchange.auction(now=0)
    exchange.deliver(now=1)
    early = len(wires.sent["wins"])
    exchange.deliver()
    prices = {win["hash"]: Decimal(win["price"]) for win in wires.sent["wins"]}
    assert 0 < early < len(prices) < len(wires.sent["wins"])
    assert exchange.spent("1") == sum(prices.values()) / 1000


def test_the_win_rate_can_change_and_notices_can_be_lost(wires):
    wires.load()
    exchange = Exchange([wires.bidder])
    for now, (exchange.win_share, exchange.lost_share) in enumerate([(0.5, 0), (1, 1)]):
        for _ in range(1500):
            exchange.auction(now)
    exchange.deliver()
    noticed = sum(Decimal(win["price"]) for win in wires.sent["wins"]) / 1000
    first, second = exchange.spent_between(0, 1), exchange.spent_between(1, 2, campaign=1)
    assert (first, first + second) == (noticed, exchange.spent())
    assert float(second / first) == pytest.approx(2, rel=0.15)
    assert exchange.spent_between(0, 2, campaign=2) == 0


def test_late_notices_come_within_twenty_seconds():
    chance = random.Random(1)
    delays = [delay for _ in range(50_000) for delay in PROFILES["late"].delays(chance)]
    assert statistics.median(delays) == pytest.approx(2, rel=0.05)
    assert max(delays) == 20
    assert len(delays) - 50_000 == pytest.approx(250, rel=0.25)


def test_delays_follow_their_profile():
    chance = random.Random(1)
    notices = [PROFILES["web"].delays(chance) for _ in range(50_000)]
    percentiles = statistics.quantiles([one[0] for one in notices if one], n=100)
    assert (percentiles[49], percentiles[98]) == pytest.approx((1, 30), rel=0.1)
    assert notices.count([]) == pytest.approx(2500, rel=0.1)
