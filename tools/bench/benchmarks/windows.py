"""Tumbling-window sums from Kafka to Kafka, beside Kafka Streams.

Both sum the insertions of 1,000 ad groups in 10 s windows, exactly once. Ours is all the CPU time
of spend-aggregator, start-up included. The peer's is its best round in one JVM, which warms up.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from bench.harness import Bench, Peer, Result, check, cpu_seconds, say
from bench.streams_peer import StreamsJob
from stack.base import private_folder, wait_until
from stack.daemon import AGGREGATOR
from stack.kafka import Kafka, Record

TOPIC = "ad-insertion-input"
WINDOW_MS = 10_000
GROUPS = 1000
INSERTIONS_PER_MS = 5
CLOSER = "0"  # The ad group of a last record, which closes the peer's windows.

Sums = Counter[tuple[str, int]]  # Millionths, by ad group and window.


@dataclass
class Traffic:
    """The true sums, complete once generate() has run out."""

    records: int
    sums: Sums = field(default_factory=Counter)

    def generate(self) -> Iterator[Record]:
        chance = random.Random(1)
        prices = {str(100 + group): chance.randrange(1, 200_000) for group in range(GROUPS)}
        texts = {
            group: f'{{"adGroupId":{group},"inFlightSpend":0.{price:06}}}'
            for group, price in prices.items()
        }
        end_ms = time.time_ns() // 1_000_000 - 60_000
        start_ms = end_ms - self.records // INSERTIONS_PER_MS
        for number, group in enumerate(chance.choices(list(prices), k=self.records - 1)):
            time_ms = start_ms + number // INSERTIONS_PER_MS
            self.sums[group, time_ms // WINDOW_MS] += prices[group]
            yield Record(group, texts[group], time_ms)
        yield Record(CLOSER, '{"adGroupId":0,"inFlightSpend":0}', end_ms + 2 * WINDOW_MS)


def check_results(kafka: Kafka, topic: str, traffic: Traffic) -> None:
    results = [
        ((group, message.timestamp()[1] // WINDOW_MS), Decimal(sum_text.decode()) * 1_000_000)
        for message in kafka.read(topic)
        if (group := (message.key() or b"").decode()) != CLOSER and (sum_text := message.value())
    ]
    expected = [(key, Decimal(millionths)) for key, millionths in traffic.sums.items()]
    check(f"{topic} has each true sum once", sorted(results) == sorted(expected), True)


def measure_ours(bench: Bench, kafka: Kafka, traffic: Traffic, name: str) -> float:
    daemons = bench.deployment(name, brokers=kafka.brokers)
    daemons.start(
        AGGREGATOR, settings={"aggregator.group": name, "aggregator.predicted_topic": name}
    )
    aggregator = daemons[AGGREGATOR]
    stored = len({window for _, window in traffic.sums})

    def is_stored() -> bool:
        time.sleep(0.2)
        return aggregator.metric("crosstalk_windows_closed_total", job_name="spend") >= stored

    wait_until(is_stored, "every window's results", timeout_s=300)
    seconds = cpu_seconds(aggregator)
    daemons.stop()
    check_results(kafka, name, traffic)
    return traffic.records / seconds


def run(bench: Bench) -> list[Result]:
    bench.build(AGGREGATOR)
    ports = bench.ports()
    kafka = bench.own(Kafka(private_folder(bench.folder / "servers"), ports.take(), ports.take()))
    kafka.start()
    traffic = Traffic(records=bench.sized(quick=1_000_000, full=10_000_000))
    kafka.create_topic(TOPIC)
    kafka.write(TOPIC, traffic.generate())

    rounds = range(bench.sized(quick=3, full=5))
    ours = [measure_ours(bench, kafka, traffic, f"ours-{number}") for number in rounds]
    outputs = [f"streams-{number}" for number in range(bench.sized(quick=1, full=5))]
    for output in outputs:
        kafka.create_topic(output, 2)
    job = StreamsJob("spend", TOPIC, traffic.records)
    seconds = job.run(kafka, bench.folder, outputs, at_best_pace=bench.quick)
    for output in outputs:
        check_results(kafka, output, traffic)
    theirs = [traffic.records / each for each in seconds]
    for who, rates in (("windows", ours), ("Kafka Streams", theirs)):
        say(f"{who} {', '.join(f'{rate:,.0f}' for rate in rates)} records per CPU second")
    peer = Peer("Kafka Streams", [max(theirs)] * len(ours))
    return [Result.of_rounds("windows", ours, peer, "records per CPU second", goal=4)]
