"""Runs streams-peer/StreamsPeer.java, which does our stream jobs on real Kafka Streams."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from stack.kafka import LIBS, Kafka

SOURCE = Path(__file__).parent / "streams-peer/StreamsPeer.java"
JAVA = [
    "java",
    "-XX:+UseSerialGC",  # The collector that spends the least CPU.
    "-Djava.net.preferIPv4Stack=true",
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
    f"--class-path={LIBS}/*",
]
# Touched at the start, so that no round pays for fresh memory.
LARGE_HEAP = ["-Xms1500m", "-Xmx1500m", "-Xmn600m", "-XX:+AlwaysPreTouch"]


@dataclass(frozen=True)
class StreamsJob:
    name: str  # spend, counts or wins.
    topic: str
    records: int
    window_ms: int = 10_000
    grace_ms: int = 0

    def run(
        self, kafka: Kafka, folder: Path, outputs: list[str], *, at_best_pace: bool = False
    ) -> list[float]:
        """The CPU seconds of a round for each output topic. The JVM warms up as they go.

        `at_best_pace` stands in for a warm JVM when there is time for one round only: it scales up
        the round's best eighth, and leaves out compiling and collecting.
        """
        job = [self.name, self.topic, self.records, self.window_ms, self.grace_ms]
        heap = LARGE_HEAP if self.records > 100_000 else []
        command = [*JAVA, *heap, SOURCE, kafka.brokers, *job, *outputs]
        printed = subprocess.check_output([*map(str, command)], cwd=folder, text=True, timeout=900)
        rounds = map(str.split, printed.splitlines())
        return [float(best if at_best_pace else whole) for whole, best in rounds]
