"""An RTB4FREE site's indices, in the session's real search server."""

import json
import time
from decimal import Decimal

from confluent_kafka import Producer

from stack.base import HOST
from support import win

HOUR_MS = 3_600_000
DAY_MS = 24 * HOUR_MS


def now_ms():
    return time.time_ns() // 1_000_000


def win_at(time_ms, campaign, price, creative=1, **members):
    return win(campaign, creative, price, timestamp=time_ms, **members)


def cost_of(records):
    return sum(Decimal(json.loads(record)["price"]) for record in records) / 1000


class SearchSite:
    def __init__(self, world, server):
        self.world, self.server = world, server
        self.wins = f"wins-{world.wins_topic}"
        self.roll_ups = f"bidagg-{world.wins_topic}"
        world.settings |= {
            "elk.host": HOST,
            "elk.port": server.port,
            "elk.wins_index": f"{self.wins}*",
            "elk.total_index": f"{self.roll_ups}*",
        }
        # What a test calls this hour must stay so until it ends.
        if (left_ms := -now_ms() % HOUR_MS) < 60_000:
            time.sleep(left_ms / 1000 + 1)
        self.hour = now_ms() // HOUR_MS * HOUR_MS
        self.midnight = self.hour // DAY_MS * DAY_MS

    def create(self, index=None, price_type="double"):
        """With no name, both indices."""
        money = {"type": price_type, "ignore_malformed": True}
        for name in [index] if index else [self.wins, self.roll_ups]:
            fields = {"cost" if name == self.roll_ups else "price": money}
            fields["@timestamp"] = {"type": "date"}
            body = {"settings": {"number_of_replicas": 0}, "mappings": {"properties": fields}}
            self.server.request("PUT", f"/{name}", body)

    def index(self, records, index=None):
        """As Logstash does."""
        wins = map(json.loads, records)
        self.server.add(index or self.wins, ({**w, "@timestamp": w["timestamp"]} for w in wins))

    def roll_up(self, records):
        """As go_rtb_agg does, but with one row for each win."""
        rows = [
            {
                "timestamp": each["timestamp"],
                "campaignId": int(each["adId"]),
                "creativeId": int(each["cridId"]),
                "adtype": each["adtype"],
                "cost": float(each["price"]),
            }
            for each in map(json.loads, records)
        ]
        self.server.add(self.roll_ups, rows)

    def retain(self, records, topic=None):
        """Puts them in Kafka as if each had been written at its own time."""
        producer = Producer({"bootstrap.servers": self.world.kafka.brokers})
        for record in records:
            written = json.loads(record)["timestamp"]
            producer.produce(topic or self.world.wins_topic, record, timestamp=written)
        assert producer.flush(60) == 0

    def values(self, campaign, **members):
        """Total, daily and hourly spend, or None while they are unknown."""
        reply = self.world.api("GetValues#", campaign=campaign, **members)
        periods = ("total", "daily", "hourly")
        return None if reply["error"] else tuple(reply[f"{each}_value"] for each in periods)

    def truth(self, records):
        return tuple(
            cost_of(each for each in records if json.loads(each)["timestamp"] >= start)
            for start in (0, self.midnight, self.hour)
        )
