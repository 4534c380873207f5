"""A simulated stock bidder."""

import random
from collections.abc import Callable

from market import records
from market.campaigns import Bid, Request, choose_bid
from market.commands import CommandListener
from market.link import Events, Store
from market.state import CAMPAIGN_LIST, POOL, POOL_LIFE_S, BidderState
from market.timing import STOCK, Timing
from market.wire import (
    Command,
    Undecodable,
    Verb,
    decode_command,
    decode_operation,
    decode_snapshot,
    now_ms,
)

STATUS_LIFE_S = 20
BID_RECORD_LIFE_S = 300
NO_BIDS_LOG_LEVEL = -6
UNSIMULATED_GAUGES = ("clicks", "pixels", "errors", "fraud", "adspend", "qps", "avgx", "cpu")


class Bidder(BidderState):
    """Runs on its own threads from `start` until `shut_down` or `crash`.

    A test can read `campaigns`, `prices()`, `stopped`, `commands()`, `halts`, `copy.peek()` and
    `dead_listeners`, and can put a topic in `deaf_to` to lose its messages.
    """

    def __init__(
        self,
        name: str,
        store: Store,
        events: Events | None = None,
        timing: Timing = STOCK,
        deadman_key: str | None = "accountingsystem",
    ) -> None:
        super().__init__(name, store, timing, deadman_key)
        self.dead_listeners: dict[str, str] = {}  # Topic, and what ended its listener.
        self.deaf_to: set[str] = set()
        self._events = events
        self._chance = random.Random(name)
        self._listener = CommandListener(self, self._chance)
        self._deadman_thrown = False
        self._lost_pool = False

    def start(self) -> None:
        self._listen("context", self._on_operation)
        for record in decode_snapshot(self._store.snapshot()):
            self.copy.put(record["key"], record.get("payload"), record["expire"])
        self._listen("commands", self._on_command)
        self.join_pool(self.name)
        self.echo({})
        self._every(self.timing.status_period_s, self._write_status)
        self._every(self.timing.pool_period_s, self._prune_pool)
        self._every(self.timing.echo_period_s, lambda: self.echo({"name": "Echo"}))
        self._every(self.timing.deadman_period_s, self._look_at_deadman_key)

    def shut_down(self) -> None:
        """As on SIGTERM."""
        notice = {"name": "ShutDownNotice", "msg": "Shutdown notice from this bidder"}
        self.respond({"cmd": Verb.SHUTDOWN, **notice}, "ShutdownNotice")
        self.leave_pool(self.name)
        self.crash()

    def crash(self) -> None:
        """Goes without a word. A restart is a new Bidder of the same name."""
        if not self.closed:
            self._closed.set()
            self._store.close()
            if self._events:
                self._events.close()

    def prices(self) -> dict[str, list[tuple[str, float]]]:
        """By campaign, each creative's id and present price."""
        return {
            campaign.id: [(creative.id, creative.price) for creative in campaign.creatives]
            for campaign in list(self.campaigns.values())
        }

    def commands(self, *verbs: int) -> list[Command]:
        """Those that it has acted on, oldest first: all, or those with one of `verbs`."""
        return [one for one in list(self._listener.obeyed) if not verbs or one.verb in verbs]

    def offer(self, request: Request) -> Bid | None:
        """What it would bid, leaving no trace."""
        if self.stopped or self.closed or self.log_level == NO_BIDS_LOG_LEVEL:
            return None
        # While any campaign is loaded, one that was just unloaded bids on until the recompile.
        return choose_bid(self.compiled, request, self._chance) if self.campaigns else None

    def bid(self, request: Request) -> Bid | None:
        bid = self.offer(request)
        self.counts.update(["request", "bid" if bid else "nobid"])
        if bid:
            record = {"adtype": request.adtype, "PRICE": str(bid.price)}
            self.write("hmset", request.id, record, BID_RECORD_LIFE_S)
            wrapper = ',"serialClass":"java.lang.String"}'
            self._store.publish("freqgov", f'""{bid.campaign}:{request.id}{wrapper}{wrapper}')
            self._log("bids", records.bid_record(self.name, bid))
        return bid

    def notify_win(self, bid: Bid, price: str) -> None:
        """Logs a win each time, with the price as the exchange wrote it."""
        record = self.copy.get(bid.request.id)
        cost = record.get("PRICE", "") if isinstance(record, dict) else ""
        self.write("del", bid.request.id)
        self.counts["win"] += 1
        # The kind comes from the creative's id alone, which a banner and a video can share.
        campaign = self.campaigns.get(bid.campaign)
        creatives = campaign.creatives if campaign else []
        adtype = next((one.adtype for one in creatives if one.id == bid.creative), "unknown")
        self._log("wins", records.win_record(self.name, bid, price, cost, adtype))

    def _log(self, channel: str, record: str) -> None:
        if self._events:
            self._events.write(channel, record)

    def _listen(self, topic: str, handler: Callable[[str], None]) -> None:
        def guarded(body: str) -> None:
            if topic not in self.dead_listeners and topic not in self.deaf_to:
                try:
                    handler(body)
                except Undecodable as error:
                    self.dead_listeners[topic] = f"{error}: {body[:200]}"

        self._store.listen(topic, guarded)

    def _on_operation(self, body: str) -> None:
        operation = decode_operation(body)
        if operation and operation["origin"] != self.origin:
            if operation["key"] == CAMPAIGN_LIST:
                self.sleep(self.timing.list_lag_s)
            self.copy.apply(operation)

    def _on_command(self, body: str) -> None:
        if command := decode_command(body):
            self._listener.receive(command)

    def _every(self, period_s: float, work: Callable[[], None]) -> None:
        def repeat() -> None:
            while not self._closed.wait(period_s):
                work()

        work()
        self.in_background(repeat)

    def _write_status(self) -> None:
        self._lost_pool |= self.copy.get(POOL) is None
        if self._lost_pool:
            return
        campaigns = list(self.campaigns)
        status = {
            **dict.fromkeys(UNSIMULATED_GAUGES, "0"),
            **{name: str(self.counts[name]) for name in ("request", "bid", "nobid", "win")},
            "total": str(self.counts["request"] + self.counts["win"]),
            "stopped": str(self.stopped).lower(),
            "ncampaigns": str(len(campaigns)),
            "ecampaigns": str(len(campaigns)),
            "loglevel": str(self.log_level),
            "nobidreason": "false",
            "cores": "1",
            "threads": "1",
            "diskpctfree": "100",
            "ipaddress": "127.0.0.1",
            "time": str(now_ms()),
            "lastupdate": now_ms(),
            "campaigns": campaigns,
            "exchanges": [],
        }
        self.write("hmset", self.name, status, STATUS_LIFE_S)

    def _prune_pool(self) -> None:
        if isinstance(pool := self.copy.get(POOL), list):
            present = [name for name in pool if self.copy.get(name) is not None]
            self.write("set", POOL, present, POOL_LIFE_S)

    def _look_at_deadman_key(self) -> None:
        was_thrown, self._deadman_thrown = self._deadman_thrown, not self.has_deadman_key()
        if self._deadman_thrown and not was_thrown:
            self._listener.stop({"to": self.name})
        elif was_thrown and not self._deadman_thrown and self.stopped:
            self._listener.start({"to": self.name})
