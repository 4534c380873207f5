"""What a bidder holds, and the ways in which it changes."""

import threading
import time
import uuid
from collections import Counter, deque
from collections.abc import Callable
from typing import Any

from market.campaigns import Campaign
from market.link import Store
from market.store_copy import StoreCopy
from market.timing import Timing
from market.wire import Json, encode, encode_response, now_ms

CAMPAIGN_LIST = "users-database"
POOL = "bidderspool"
POOL_LIFE_S = 300
HISTORY = 100_000


class BidderState:
    """Like a stock bidder, it is changed by many threads, and nothing orders them."""

    def __init__(self, name: str, store: Store, timing: Timing, deadman_key: str | None) -> None:
        self.name = name
        self.origin = str(uuid.uuid4())
        self.timing = timing
        self.deadman_key = deadman_key
        self.copy = StoreCopy()
        self.stopped = False
        self.log_level = 4
        self.counts: Counter[str] = Counter()
        # Commands see `campaigns` change at once. Bids come from `compiled`, which follows later.
        self.campaigns: dict[str, Campaign] = {}
        self.compiled: list[Campaign] = []
        # When each halt for a recompile began and ended, on the monotonic clock.
        self.halts: deque[tuple[float, float]] = deque(maxlen=HISTORY)
        self._store = store
        self._compiler = threading.Lock()
        self._closed = threading.Event()

    @property
    def closed(self) -> bool:
        return self._closed.is_set()

    def sleep(self, seconds: float) -> None:
        self._closed.wait(seconds)

    def in_background(self, work: Callable[[], None]) -> None:
        threading.Thread(target=work, daemon=True).start()

    def write(self, command: str, key: str, payload: Any = None, life_s: int = 0) -> None:
        expire = now_ms() + life_s * 1000 if life_s else None
        operation = {"payload": payload, "origin": self.origin, "expire": expire}
        operation |= {"command": command, "key": key}
        self.copy.apply(operation)
        self._store.publish("context", encode(operation, "java.util.HashMap"))

    def respond(self, members: Json, class_name: str = "BasicCommand") -> None:
        self._store.publish("responses", encode_response(members | {"from": self.name}, class_name))

    def echo(self, members: Json) -> None:
        counts = {name: self.counts[name] for name in ("request", "bid", "nobid", "win")}
        status = {"campaigns": list(self.campaigns), "stopped": self.stopped, "percentage": 100}
        status |= {"cmd": 5, "timestamp": now_ms(), "loglevel": self.log_level, "exchanges": []}
        self.respond(status | counts | members, "Echo")

    def join_pool(self, name: str) -> None:
        pool = self.copy.get(POOL) or []
        if name not in pool:
            self.write("set", POOL, [*pool, name], POOL_LIFE_S)
        self.write("set", name, name, 60)

    def leave_pool(self, name: str) -> None:
        self.write("del", name)
        others = [other for other in self.copy.get(POOL) or [] if other != name]
        self.write("set", POOL, others, POOL_LIFE_S)

    def has_deadman_key(self) -> bool:
        if self.deadman_key is None:
            return True
        if self.copy.get(self.deadman_key) is None:
            self.sleep(self.timing.deadman_second_look_s)
        return isinstance(self.copy.get(self.deadman_key), str)

    def recompile(self) -> bool:
        """Ends with the bidder running, whoever stopped it. False if a rule does not compile."""
        self.sleep(self.timing.recompile_delay_s)
        with self._compiler:
            if not self.stopped:
                self.stopped = True
                began = time.monotonic()
                self.sleep(self.timing.halt_s)
                self.halts.append((began, time.monotonic()))
            campaigns = list(self.campaigns.values())
            if compiles := all(campaign.compiles for campaign in campaigns):
                self.compiled = campaigns
            self.stopped = False
        return compiles

    def unload(self, campaign_id: str) -> bool:
        if was_loaded := self.campaigns.pop(campaign_id, None) is not None:
            self.recompile()
        return was_loaded
