"""A bidder's own copy of the store."""

import threading
from collections import OrderedDict
from typing import Any, NamedTuple

from market.wire import Json, now_ms

CAPACITY = 2000
READ_CAPACITY = 1900


class Entry(NamedTuple):
    value: Any
    expires_ms: float


class StoreCopy:
    """Holds 2,000 entries and evicts without notice, first those that were never read."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._unread: OrderedDict[str, Entry] = OrderedDict()
        self._read: OrderedDict[str, Entry] = OrderedDict()

    def peek(self, key: str) -> Any:
        """For tests: unlike `get`, it does not shield the entry from eviction."""
        with self._lock:
            entry = self._entry(key)
        return entry.value if entry else None

    def get(self, key: str) -> Any:
        with self._lock:
            entry = self._entry(key)
            self.delete(key)
            if entry:
                self._read[key] = entry
        return entry.value if entry else None

    def put(self, key: str, value: Any, expires_ms: float) -> None:
        with self._lock:
            (self._read if key in self._read else self._unread)[key] = Entry(value, expires_ms)
            if len(self._unread) + len(self._read) > CAPACITY:
                victims = self._read if len(self._read) > READ_CAPACITY else self._unread
                victims.popitem(last=False)

    def delete(self, key: str) -> None:
        with self._lock:
            self._unread.pop(key, None)
            self._read.pop(key, None)

    def apply(self, operation: Json) -> None:
        key = operation["key"]
        with self._lock:
            match operation["command"]:
                case "set" | "hmset":
                    self.put(key, operation.get("payload"), operation["expire"])
                case "del":
                    self.delete(key)
                case "incr" if operation["expire"] != -1:
                    self.put(key, 1, operation["expire"])
                case "incr" if (entry := self._entry(key)) and isinstance(entry.value, int):
                    self.put(key, entry.value + 1, entry.expires_ms)

    def _entry(self, key: str) -> Entry | None:
        entry = self._read.get(key) or self._unread.get(key)
        return entry if entry and entry.expires_ms > now_ms() else None
