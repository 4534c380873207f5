"""The whole stack, each process on a host of its own, and what a fault does to it."""

import contextlib
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

from faults.machines import Disk, Network
from faults.schedule import BIDDERS, KAFKA, MARIADB, Kind
from stack.daemon import CONTROLLER, DAEMONS, LOGGER, MANAGER, STORE, Daemon
from stack.deployment import Deployment, base_settings, choose_ports
from stack.kafka import Kafka
from stack.mariadb import MariaDb
from stack.ports import PortBlock
from stack.process import Process
from stack.standby import leads

WITH_STANDBY = (MANAGER, CONTROLLER)
REFILL_PERIOD_S = 0.2  # A process can free some space itself.

Member = Daemon | Kafka | MariaDb
Placed = TypeVar("Placed", bound=Process)


class Site:
    def __init__(self, folder: Path, build: Path) -> None:
        self._network = Network(folder / "hosts")
        self._network.add_host(BIDDERS, is_caller=True)
        self.disks = {
            STORE: Disk(folder / "store", 64),
            LOGGER: Disk(folder / "events", 128),
            KAFKA: Disk(folder / "kafka", 512),
            MARIADB: Disk(folder / "mariadb", 192),
        }
        block = PortBlock()
        self.kafka = self._place(Kafka(folder, block.take(), block.take()))
        self.mariadb = self._place(MariaDb(folder, block.take(), secrets.token_hex(16)))
        self.database = self.mariadb.database("chaos")
        self.ports = choose_ports(block)
        self._deployment = deployment = Deployment(folder, self.ports, {}, build=build)
        self._copies: dict[str, list[Member]] = {KAFKA: [self.kafka], MARIADB: [self.mariadb]}
        names = {name: name for name in DAEMONS} | {f"{name}-2": name for name in WITH_STANDBY}
        for name, program in names.items():
            daemon = self._place(deployment.define(program, name=name))
            self._copies.setdefault(program, []).append(daemon)

        self.store_host = store = deployment[STORE].host
        deployment.settings = {
            **base_settings(folder, self.ports, self.database.jdbc, self.kafka.brokers),
            "listen": "0.0.0.0",
            "password": secrets.token_hex(16),
            "store.listen": store,
            "store.file": str(self.disks[STORE].folder / "store.db"),
            "zeromq.commands": f"tcp://{store}:{self.ports['PUBPORT']}&commands",
            "zeromq.responses": f"tcp://{store}:{self.ports['SUBPORT']}&responses",
            "controller.host": ",".join(copy.host for copy in self._copies[CONTROLLER]),
        }
        for name, program in names.items():
            deployment.define(program, name=name)

    @property
    def members(self) -> list[Member]:
        return [member for copies in self._copies.values() for member in copies]

    def start(self) -> None:
        self.kafka.start(wait=False)
        self.mariadb.start()
        self.mariadb.create_database(self.database.name)
        self.kafka.wait_ready()
        for member in self.members:
            member.start(wait=False)

    def leader(self, program: str) -> Daemon:
        """Or the only copy. Raises OSError if any copy does not answer."""
        return (self._leaders(program) or self._daemons(program))[0]

    def _daemons(self, program: str) -> list[Daemon]:
        return [copy for copy in self._copies[program] if isinstance(copy, Daemon)]

    def _leaders(self, program: str) -> list[Daemon]:
        return [copy for copy in self._daemons(program) if program in WITH_STANDBY and leads(copy)]

    def unready(self) -> str | None:
        """What the first daemon that is not ready says."""
        for program in DAEMONS:
            leader = self.leader(program)
            # One that was cut off takes itself for the leader until it hears of the other.
            if program in WITH_STANDBY and len(self._leaders(program)) != 1:
                return f"exactly one leading {program}"
            if (reply := leader.request("/ready")).status != 200:
                return f"{leader.name}: {' '.join(reply.text.split())}"
        return None

    def victims(self, kind: Kind) -> list[Member]:
        if kind.target in WITH_STANDBY and not kind.all_copies:
            return [self.leader(kind.target)]
        return self._copies.get(kind.target, [])

    @contextlib.contextmanager
    def suffering(self, kind: Kind, victims: list[Member]) -> Iterator[None]:
        names = [victim.name for victim in victims] or [kind.target]
        match kind.verb:
            case "kill" | "lose":
                for victim in victims:
                    victim.kill()
                yield
            case "freeze":
                victims[0].freeze()
                yield
                victims[0].thaw()
            case "cut":
                others = self._hosts_of(kind.peer) if kind.peer else list(self._network.addresses)
                self._network.set_cut(names, others, is_cut=True)
                yield
                self._network.set_cut(names, others, is_cut=False)
            case "fill":
                self.disks[kind.target].fill()
                yield
                self.disks[kind.target].free()
        # Kafka and MariaDB may halt on a full disk, but no daemon may.
        if kind.verb in ("kill", "lose") or (kind.verb == "fill" and kind.target not in DAEMONS):
            for victim in victims:
                victim.start(wait=False)

    def endure(self, kind: Kind, length_s: float) -> None:
        end = time.monotonic() + length_s
        while (left_s := end - time.monotonic()) > 0:
            time.sleep(min(left_s, REFILL_PERIOD_S))
            if kind.verb == "fill":
                self.disks[kind.target].fill()

    def _hosts_of(self, program: str) -> list[str]:
        return [copy.name for copy in self._copies.get(program, [])] or [program]

    def _place(self, process: Placed) -> Placed:
        process.wrapper = self._network.add_host(process.name)
        process.host = self._network.addresses[process.name]
        return process
