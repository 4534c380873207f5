"""Wins from Kafka to the ledger, beside Kafka Streams and a bare librdkafka read loop.

Ours is the CPU time of impressions-consumer and budget-controller together, until MySQL holds the
last offset: parsing, dropping repeats, summing and storing. Kafka Streams does the same into a
changelog, on fewer records; its figure is its best round in one JVM, which warms up.
The bare loop only fetches. No figure includes the servers.
"""

import random
import secrets
import struct
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Bench, Peer, Result, check, cpu_seconds, say
from bench.streams_peer import StreamsJob
from stack.base import private_folder, wait_until
from stack.daemon import CONSUMER, CONTROLLER
from stack.kafka import Kafka
from stack.mariadb import MariaDb

TOPIC = "wins"
CAMPAIGNS = 100
CREATIVES_EACH = 3
EXCHANGES = ("nexage", "smaato", "openx", "bidswitch")
REPEAT_SHARE = 0.02
WINS_PER_MS = 2  # Fills the repeat window to its cap.

# As a stock bidder writes it: about 800 bytes.
RECORD = (
    '{{"hash":"{request}","cost":"6.5","lat":"42.3601","lon":"-71.0589","adId":"{campaign}",'
    '"pubId":"{exchange}","forward":"http:://bidder1.example.com:8080/rtb/win/news.example.com/SITE/'
    '{exchange}/{price}/42.3601/-71.0589/{campaign}/{creative}/{request}","price":"{price}",'
    '"cridId":"{creative}","adm":"<a href=\\"https://bidder1.example.com:8080/redirect?exchange='
    '{exchange}&ad_id={campaign}&creative_id={creative}&url=https://advertiser.example.com/\\">'
    '<img src=\\"https://cdn.example.com/{creative}.png\\" width=\\"320\\" height=\\"50\\"></a>",'
    '"image":"https://cdn.example.com/{creative}.png","adtype":"banner","domain":"news.example.com",'
    '"bidtype":"SITE","timestamp":{timestamp},"origin":"bidder1.example.com","type":"wins",'
    '"serialClass":"com.jacamars.dsp.rtb.pojo.WinObject"}}'
)


@dataclass
class Traffic:
    """The true sums, complete once generate() has run out."""

    records: int
    size: int = 0
    wins: int = 0
    spend_nanos: int = 0

    def generate(self) -> Iterator[str]:
        chance = random.Random(1)
        start_ms = time.time_ns() // 1_000_000 - self.records // WINS_PER_MS
        record = ""
        for number in range(self.records):
            if not record or chance.random() >= REPEAT_SHARE:
                creative = chance.randrange(CAMPAIGNS * CREATIVES_EACH)
                nanos = chance.randrange(1, 6_500_000)
                record = RECORD.format(
                    request=f"{chance.getrandbits(128):032x}",
                    campaign=100 + creative // CREATIVES_EACH,
                    creative=1000 + creative,
                    exchange=chance.choice(EXCHANGES),
                    price=f"{nanos // 1_000_000}.{nanos % 1_000_000:06}",
                    timestamp=start_ms + number // WINS_PER_MS,
                )
                self.wins += 1
                self.spend_nanos += nanos
            self.size += len(record)
            yield record


def measure_ours(bench: Bench, kafka: Kafka, mariadb: MariaDb, traffic: Traffic) -> float:
    name = f"round_{secrets.token_hex(4)}"
    database = mariadb.create_database(name)
    daemons = bench.deployment(name, database.jdbc, kafka.brokers)
    daemons.start(CONTROLLER)
    before = cpu_seconds(daemons[CONTROLLER])
    daemons.start(CONSUMER, settings={"consumer.group": name})

    def is_stored() -> bool:
        time.sleep(0.2)  # Each look costs the server a login.
        rows = database.execute("SELECT next_offset FROM crosstalk_positions WHERE event = 'win'")
        return rows == [{"next_offset": traffic.records}]

    wait_until(is_stored, "the ledger to hold every win", timeout_s=300)
    seconds = cpu_seconds(daemons[CONSUMER]) + cpu_seconds(daemons[CONTROLLER]) - before
    daemons.stop()

    (sums,) = database.execute("SELECT SUM(wins), SUM(spend_nanos) FROM crosstalk_spend_hourly")
    check("wins and spend in the ledger", [*sums.values()], [traffic.wins, traffic.spend_nanos])
    return traffic.records / seconds


def measure_bare(program: Path, kafka: Kafka, traffic: Traffic) -> float:
    command: list[str | Path] = [program, kafka.brokers, TOPIC, str(traffic.records)]
    records, size, seconds = subprocess.check_output(command, text=True, timeout=300).split()
    check("records and bytes read", [int(records), int(size)], [traffic.records, traffic.size])
    return traffic.records / float(seconds)


def measure_streams(bench: Bench, kafka: Kafka) -> float:
    traffic = Traffic(records=bench.sized(quick=300_000, full=3_000_000))
    kafka.create_topic("fewer-wins")
    kafka.produce("fewer-wins", traffic.generate())
    names = [f"streams-{number}" for number in range(bench.sized(quick=1, full=4))]
    job = StreamsJob("wins", "fewer-wins", traffic.records)
    seconds = job.run(kafka, bench.folder, names, at_best_pace=bench.quick)
    for name, spent in zip(names, seconds, strict=True):
        rows = {row.key(): row.value() or b"" for row in kafka.read(f"{name}-sums-changelog")}
        sums = zip(*(struct.unpack(">qq", row) for row in rows.values()), strict=True)
        check("its wins and spend", [*map(sum, sums)], [traffic.wins, traffic.spend_nanos])
        say(f"Kafka Streams {traffic.records / spent:,.0f} records per CPU second")
    return traffic.records / min(seconds)


def run(bench: Bench) -> list[Result]:
    bare_reader = bench.build(CONSUMER, CONTROLLER, "bare-reader") / "bare-reader"
    ports = bench.ports()
    folder = private_folder(bench.folder / "servers")
    kafka = bench.own(Kafka(folder, ports.take(), ports.take()))
    mariadb = bench.own(MariaDb(folder, ports.take(), secrets.token_hex(16)))
    kafka.start(wait=False)
    mariadb.start()
    kafka.wait_ready()

    traffic = Traffic(records=bench.sized(quick=600_000, full=6_000_000))
    kafka.create_topic(TOPIC)
    kafka.produce(TOPIC, traffic.generate())

    ours, bare = [], []
    for _ in range(bench.sized(quick=3, full=7)):
        ours.append(measure_ours(bench, kafka, mariadb, traffic))
        bare.append(measure_bare(bare_reader, kafka, traffic))
        say(f"wins {ours[-1]:,.0f}, bare librdkafka {bare[-1]:,.0f} records per CPU second")
    streams = Peer("Kafka Streams", [measure_streams(bench, kafka)] * len(ours))
    unit = "records per CPU second"
    return [
        Result.of_rounds("wins", ours, streams, unit, goal=4),
        Result.of_rounds("wins-bare", ours, Peer("librdkafka read loop", bare), unit, goal=0.6),
    ]
