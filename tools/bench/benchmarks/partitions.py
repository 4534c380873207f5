"""How the rate of wins from Kafka to the ledger changes with partitions and consumers.

Each shape reads the same wins. A win's partition follows its request id, so repeats stay together.
"""

import secrets
import statistics
import time
import zlib

from bench.benchmarks.wins import Traffic
from bench.harness import Bench, Result, check, cpu_seconds, say
from stack.base import private_folder, wait_until
from stack.daemon import CONSUMER, CONTROLLER
from stack.kafka import Kafka, Record
from stack.mariadb import MariaDb
from stack.ports import is_listening

IS_SLOW = True
RECORDS = 3_000_000
ROUNDS = 3
CONSUMERS_BY_PARTITIONS = {1: [1], 4: [1, 2], 16: [1, 2]}
REQUEST_ID = slice(len('{"hash":"'), len('{"hash":"') + 32)
COST_GROWTH_MAX = 1.25


def measure(
    bench: Bench, kafka: Kafka, mariadb: MariaDb, traffic: Traffic, topic: str, consumers: int
) -> tuple[float, float]:
    """Records per CPU second, and per second."""
    name = f"round_{secrets.token_hex(4)}"
    database = mariadb.create_database(name)
    stack = bench.deployment(name, database.jdbc, kafka.brokers)
    stack.settings |= {"consumer.group": name, "consumer.wins_topic": topic}
    ports = bench.ports()
    # Without a controller they read nothing, so the group settles before the clock starts.
    for number in range(consumers):
        copy = stack.define(CONSUMER, {"consumer.http_port": ports.take()}, f"consumer{number}")
        copy.start(wait=False)
    time.sleep(5)
    stack.start(CONTROLLER, wait=False)

    def booked() -> float:
        time.sleep(0.02)
        return stack[CONTROLLER].metric("crosstalk_wins_booked_total")

    stack[CONTROLLER].wait_for(lambda: is_listening(stack[CONTROLLER].port))
    first, start = wait_until(booked, "the first win"), time.monotonic()
    wait_until(lambda: booked() == traffic.wins, "every win", timeout_s=300)
    rate = (traffic.wins - first) / traffic.wins * traffic.records / (time.monotonic() - start)
    seconds = sum(map(cpu_seconds, stack.daemons.values()))
    stack.stop()
    (sums,) = database.execute("SELECT SUM(wins), SUM(spend_nanos) FROM crosstalk_spend_hourly")
    check("wins and spend in the ledger", [*sums.values()], [traffic.wins, traffic.spend_nanos])
    return traffic.records / seconds, rate


def run(bench: Bench) -> list[Result]:
    bench.build(CONSUMER, CONTROLLER)
    ports, folder = bench.ports(), private_folder(bench.folder / "servers")
    kafka = bench.own(Kafka(folder, ports.take(), ports.take()))
    mariadb = bench.own(MariaDb(folder, ports.take(), secrets.token_hex(16)))
    kafka.start()
    mariadb.start()

    rates = {}
    for partitions, counts in CONSUMERS_BY_PARTITIONS.items():
        topic, traffic = f"wins-{partitions}", Traffic(RECORDS)
        kafka.create_topic(topic, partitions)
        records = (
            Record(b"key", win, partition=zlib.crc32(win[REQUEST_ID].encode()) % partitions)
            for win in traffic.generate()
        )
        kafka.write(topic, records)
        for count in counts:
            rounds = [measure(bench, kafka, mariadb, traffic, topic, count) for _ in range(ROUNDS)]
            per_cpu_second, per_second = map(statistics.median, zip(*rounds, strict=True))
            name = f"partitions {partitions}, consumers {count}"
            say(f"{name}: {per_cpu_second:,.0f} per CPU second, {per_second:,.0f} a second")
            rates[name] = per_cpu_second
    single, unit = next(iter(rates.values())), "records per CPU second"
    return [
        Result(name, rate, single, "one of each", unit, goal=1 / COST_GROWTH_MAX)
        for name, rate in rates.items()
    ]
