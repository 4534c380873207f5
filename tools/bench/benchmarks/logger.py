"""From Kafka to gzip files by campaign and strategy, beside rsyslog.

Both read the same topic of RTBkit's MATCHEDWIN lines, take two fields by position for the path,
and write the same lines. Only ours syncs the files, and stores its positions with them.
"""

import gzip
import os
import random
import signal
import statistics
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from bench.harness import Bench, Peer, Result, check, cpu_seconds, say
from stack.base import ROOT, private_folder, wait_until
from stack.daemon import LOGGER
from stack.kafka import Kafka
from stack.process import Process

TOPIC = "MATCHEDWIN"
CAMPAIGNS = 20
STRATEGIES_EACH = 3
RSYSLOG = ROOT / ".deps/rsyslog"

# Large batches and buffers, every file kept open, no parsing, and no flush after each batch. It
# keeps one gzip stream for each file, which gives it the smallest files.
RSYSLOG_SETTINGS = """\
global(workDirectory="{folder}" maxMessageSize="64k" parser.escapeControlCharactersOnReceive="off")
module(load="imkafka")
template(name="path" type="string"
         string="{folder}/out/%rawmsg:F,9:17%/%rawmsg:F,9:5%/{topic}.log.gz")
template(name="line" type="string" string="{topic}\\t%rawmsg%\\n")
ruleset(name="files" queue.type="FixedArray" queue.size="100000" queue.dequeueBatchSize="4096"
        queue.timeoutEnqueue="600000" queue.timeoutShutdown="600000") {{
  action(type="omfile" dynaFile="path" template="line" dynaFileCacheSize="1000"
         zipLevel="6" ioBufferSize="256k" flushOnTXEnd="off")
}}
input(type="imkafka" topic="{topic}" broker="{brokers}" consumergroup="{group}" ruleset="files"
      confParam=["auto.offset.reset=earliest", "auto.commit.interval.ms=500"])
"""

REQUEST = (
    '{{"id":"{auction}","timestamp":{time:.3f},"url":"https://site{site}.example.com/article/'
    '{page}","exchange":"{exchange}","language":"en","ipAddress":"198.51.{ip}","userAgent":'
    '"Mozilla/5.0 (Linux; Android 1{android}) AppleWebKit/537.36 Chrome/1{chrome}.0 Mobile",'
    '"imp":[{{"id":"1","formats":["320x50"]}}],"userIds":{{"xchg":"{user}"}}}}'
)
FIELDS = (
    "2026-Mar-01 12:{minute:02}:{second:08.5f}\t{auction}\t0\tbidder-{bidder}\t"
    "strategy-{strategy}\t{price}USD/1M\t6500USD/1M\t1.0\t" + REQUEST + "\t"
    '{{"bids":[{{"spotIndex":0,"creative":{creative},"price":"6500USD/1M","priority":1.0}}]}}\t'
    'null\t{creative}\tbanner-{creative}\tcampaign-{campaign}\t{{"xchg":"{user}"}}\tnull\t'
    "campaign-{campaign}\t1\tcampaign-{campaign}:strategy-{strategy}\tdatacratic\t"
    "{price}USD/1M\t{{}}"
)


class Traffic:
    """`sums` has each file's line count and the sum of its lines' checksums, once generated."""

    def __init__(self, records: int) -> None:
        self.records = records
        self.sums: Counter[tuple[str, str]] = Counter()

    def generate(self) -> Iterator[str]:
        chance = random.Random(1)
        below = chance.randrange
        for number in range(self.records):
            campaign, strategy = below(CAMPAIGNS), below(STRATEGIES_EACH)
            fields = FIELDS.format(
                minute=number // 600_000,
                second=number / 10_000 % 60,
                time=1772366400 + number / 10_000,
                auction=f"{chance.getrandbits(128):032x}",
                user=f"{chance.getrandbits(64):016x}",
                bidder=below(8),
                campaign=campaign,
                strategy=strategy,
                creative=campaign * 10 + below(3),
                price=below(6500),
                site=below(2000),
                page=below(100_000),
                exchange=chance.choice(("nexage", "smaato", "openx", "bidswitch")),
                ip=f"{below(256)}.{below(256)}",
                android=below(5),
                chrome=10 + below(20),
            )
            folder = f"campaign-{campaign}/strategy-{strategy}"
            self.sums[folder, "lines"] += 1
            self.sums[folder, "checksums"] += zlib.crc32(f"{TOPIC}\t{fields}\n".encode())
            yield fields

    def check_files(self, who: str, folder: Path) -> int:
        """Returns their size."""
        paths = list(folder.glob("*/*/*.gz"))
        found: Counter[tuple[str, str]] = Counter()
        for path in paths:
            lines = gzip.decompress(path.read_bytes()).splitlines(keepends=True)
            name = str(path.parent.relative_to(folder))
            found[name, "lines"] += len(lines)
            found[name, "checksums"] += sum(map(zlib.crc32, lines))
        check(f"the lines in the files of {who}", found, self.sums)
        return sum(path.stat().st_size for path in paths)


def await_slowly(condition: Callable[[], bool], what: str) -> None:
    def looked() -> bool:
        time.sleep(0.2)
        return condition()

    wait_until(looked, what, timeout_s=600)


def measure_ours(bench: Bench, kafka: Kafka, traffic: Traffic, name: str) -> tuple[float, int]:
    daemons = bench.deployment(name, brokers=kafka.brokers)
    settings = {
        "logger.topics": [TOPIC],
        "logger.topic_values": "fields",
        "logger.monitor.enabled": False,
        "logger.outputs.files": {"type": "file", "path": "$(17)/$(5)/$(0).log.gz"},
    }
    daemons.start(LOGGER, settings=settings)

    def is_stored() -> bool:
        (output,) = daemons[LOGGER].request("/outputs").json()
        return [each["stored_offset"] for each in output["partitions"]] == [traffic.records]

    await_slowly(is_stored, "data-logger to store every record")
    seconds = cpu_seconds(daemons[LOGGER])
    daemons.stop()
    return traffic.records / seconds, traffic.check_files(LOGGER, daemons.folder / "events")


def measure_rsyslog(bench: Bench, kafka: Kafka, traffic: Traffic, name: str) -> tuple[float, int]:
    folder = private_folder(bench.folder / name)
    settings = folder / "rsyslog.conf"
    settings.write_text(
        RSYSLOG_SETTINGS.format(folder=folder, topic=TOPIC, brokers=kafka.brokers, group=name)
    )
    (modules,) = RSYSLOG.glob("usr/lib/*/rsyslog")
    rsyslog = bench.own(Process("rsyslog", folder))
    rsyslog.spawn([RSYSLOG / "usr/sbin/rsyslogd", "-n", "-iNONE", "-M", modules, "-f", settings])
    await_slowly(lambda: kafka.committed(name, TOPIC) == traffic.records, "rsyslog to read it all")

    # It writes what it has queued as it ends, so its time is read from what is left of it then.
    process = psutil.Process(rsyslog.pid)
    rsyslog.send(signal.SIGTERM)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = sum(process.cpu_times()[:2])
    return traffic.records / seconds, traffic.check_files("rsyslog", folder / "out")


def run(bench: Bench) -> list[Result]:
    bench.install("rsyslog")
    bench.build(LOGGER)
    ports = bench.ports()
    kafka = bench.own(Kafka(private_folder(bench.folder / "servers"), ports.take(), ports.take()))
    kafka.start()
    traffic = Traffic(records=bench.sized(quick=300_000, full=2_000_000))
    kafka.create_topic(TOPIC)
    kafka.produce(TOPIC, traffic.generate())
    os.sync()  # Or our syncs would pay for the broker's writes.

    ours, peer = [], []
    for number in range(3):
        ours.append(measure_ours(bench, kafka, traffic, f"ours-{number}"))
        peer.append(measure_rsyslog(bench, kafka, traffic, f"rsyslog-{number}"))
        say(f"logger {ours[-1][0]:,.0f}, rsyslog {peer[-1][0]:,.0f} records per CPU second")
    our_rates, our_sizes = zip(*ours, strict=True)
    peer_rates, peer_sizes = zip(*peer, strict=True)
    our_size, peer_size = statistics.median(our_sizes), statistics.median(peer_sizes)
    return [
        Result.of_rounds(
            "logger", our_rates, Peer("rsyslog", peer_rates), "records per CPU second", 3
        ),
        Result("logger-size", our_size, peer_size, "rsyslog", "bytes", 1.05, lower_is_better=True),
    ]
