"""Check and reserve: in batches beside Redis with a Lua script, and singly beside a bare server.

Ours is the CPU time of inventory, budget-controller and impressions-consumer together, until Kafka
and the controller have every insertion. Redis checks and reserves on one pipelined connection, with
its log synced each second, and publishes nothing. The bare server only answers.
"""

import json
import random
import secrets
import statistics
import subprocess
import time
from collections import Counter
from decimal import Decimal
from typing import Any

from confluent_kafka import Consumer, TopicPartition

from bench.benchmarks.store import Redis
from bench.harness import Bench, Peer, Result, check, cpu_seconds, say
from stack.base import private_folder, wait_until
from stack.daemon import CONSUMER, CONTROLLER, INVENTORY
from stack.kafka import Kafka
from stack.mariadb import MariaDb
from stack.ports import is_listening
from stack.process import Process

GROUPS = range(100, 200)
BATCH_SIZE = 1000
CONNECTIONS = 32
BUDGET = 10_000_000
RESERVE = Decimal("0.1")
SHARE_OF_BARE = 0.7

# One key holds what is left of a budget, in millionths, so that an admission is a single call.
SCRIPT = """
if redis.call('DECRBY', KEYS[1], ARGV[1]) >= 0 then return 1 end
redis.call('INCRBY', KEYS[1], ARGV[1])
return 0"""

PICKS = random.Random(1).choices(GROUPS, k=BATCH_SIZE)
SINGLES = [json.dumps({"adGroupId": group, "domain": "news.example.com"}) for group in PICKS]
BATCH = f"[{','.join(SINGLES)}]"


class Rig:
    def __init__(self, bench: Bench) -> None:
        self.programs = bench.build(CONTROLLER, CONSUMER, INVENTORY, "gate-load", "bare-server")
        ports = bench.ports()
        servers = private_folder(bench.folder / "servers")
        self._kafka = bench.own(Kafka(servers, ports.take(), ports.take()))
        mariadb = bench.own(MariaDb(servers, ports.take(), secrets.token_hex(16)))
        self._kafka.start(wait=False)
        mariadb.start()
        self._kafka.wait_ready()
        self._kafka.create_topic("ad-insertion-input")
        self._stack = bench.deployment(
            "gate", mariadb.create_database("bench").jdbc, self._kafka.brokers
        )
        self._stack.settings["ad_groups.in_flight_ms"] = 3_600_000
        self._stack.start(CONTROLLER, CONSUMER, INVENTORY)
        account = json.dumps({"dailyBudget": BUDGET, "itemPrice": 0.2})
        for group in GROUPS:
            reply = self._stack[CONTROLLER].request(f"/budget/{group}", account, method="PUT")
            check("the answer to a PUT", reply.status, 200)
        wait_until(lambda: sum(grant["left"] > 0 for grant in self._grants()) == len(GROUPS))
        self._reader = Consumer({"bootstrap.servers": self._kafka.brokers, "group.id": "bench"})
        bench.cleanup.callback(self._reader.close)
        self._admitted = 0

    def post(self, port: int, bodies: list[str], connections: int, count: int, rate: float) -> Any:
        command = list(map(str, (self.programs / "gate-load", port, connections, count, rate)))
        return json.loads(subprocess.check_output(command, input="\n".join(bodies), text=True))

    def admit(self, count: int, *, batched: bool, rate: float = 0) -> Any:
        """The load's own figures, and `per_cpu_second`."""
        before = self._cpu_seconds()
        shape = ([BATCH], 1, count // BATCH_SIZE) if batched else (SINGLES, CONNECTIONS, count)
        figures = self.post(self._stack[INVENTORY].port, *shape, rate)
        check("insertions admitted", figures["admitted"], count)
        self._admitted += count
        wait_until(lambda: self._published() == self._admitted, "Kafka to have every insertion")
        wait_until(lambda: self._in_flight() == self._admitted * RESERVE, "every reservation")
        return figures | {"per_cpu_second": count / (self._cpu_seconds() - before)}

    def _cpu_seconds(self) -> float:
        return sum(map(cpu_seconds, self._stack.daemons.values()))

    def _grants(self) -> Any:
        return self._stack[INVENTORY].request("/inventory/grants").json()["grants"]

    def _published(self) -> int:
        ends = self._reader.get_watermark_offsets(TopicPartition("ad-insertion-input", 0), 30)
        return int(ends[1])

    def _in_flight(self) -> Decimal:
        text = self._stack[CONTROLLER].request("/budget").text
        return Decimal(sum(each["inFlightSpend"] for each in json.loads(text, parse_float=Decimal)))


def measure_redis(redis: Redis, count: int) -> float:
    budget, reserve = BUDGET * 10**6, int(RESERVE * 10**6)
    redis.ask("MSET", *(str(word) for group in GROUPS for word in (group, budget)))
    digest = redis.ask("SCRIPT", "LOAD", SCRIPT)
    calls = (("EVALSHA", digest, "1", str(group), str(reserve)) for group in PICKS)
    batch = "".join("*5\r\n" + "".join(f"${len(w)}\r\n{w}\r\n" for w in call) for call in calls)
    before = cpu_seconds(redis)
    batches = count // BATCH_SIZE
    subprocess.check_output([*redis.client, "--pipe"], input=batch.encode() * batches)
    time.sleep(0.1)
    rate = count / (cpu_seconds(redis) - before)
    picked = Counter(PICKS)
    left = list(map(int, redis.ask("MGET", *map(str, GROUPS)).split()))
    check("what Redis has left", left, [budget - picked[g] * batches * reserve for g in GROUPS])
    return rate


def run(bench: Bench) -> list[Result]:
    bench.install("redis-server")
    rig = Rig(bench)
    ports = bench.ports()
    redis = bench.own(Redis(bench.folder / "redis", ports.take()))
    redis.start()
    bare, bare_port = bench.own(Process("bare-server", bench.folder)), ports.take()
    bare.spawn([rig.programs / "bare-server", str(bare_port)], [bare_port])
    bare.wait_for(lambda: is_listening(bare_port))

    batched, singles = bench.sized(quick=(200_000, 50_000), full=(1_000_000, 300_000))
    rig.admit(BATCH_SIZE, batched=True)  # Connects the producer.
    rounds = []
    for _ in range(bench.sized(quick=3, full=5)):
        before = cpu_seconds(bare)
        answered = rig.post(bare_port, SINGLES, CONNECTIONS, singles, 0)
        check("the bare server's answers", answered["admitted"], singles)
        bare_rate = singles / (cpu_seconds(bare) - before)
        rate = singles / answered["seconds"] * SHARE_OF_BARE / 2
        figures = (
            rig.admit(batched, batched=True)["per_cpu_second"],
            measure_redis(redis, batched),
            rig.admit(singles, batched=False)["per_cpu_second"],
            bare_rate,
            rate,
            rig.admit(singles // 2, batched=False, rate=rate)["p99_ms"],
        )
        say(
            "batches {:,.0f}, Redis {:,.0f}; singly {:,.0f}, bare {:,.0f}; "
            "at {:,.0f} a second, p99 {:.2f} ms".format(*figures)
        )
        rounds.append(figures)
    ours, theirs, singly, bare_rates, _, p99 = zip(*rounds, strict=True)
    unit = "admissions per CPU second"
    return [
        Result.of_rounds("admission", ours, Peer("Redis with a Lua script", theirs), unit, 2),
        Result.of_rounds(
            "admission-single", singly, Peer("bare Beast", bare_rates), unit, SHARE_OF_BARE
        ),
        Result.against_limit("admission-p99", statistics.median(p99), 1, "ms"),
    ]
