"""A set of daemons that share one folder, one config.json and one set of ports."""

import json
import ssl
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from stack.base import HOST, ROOT, StackError
from stack.daemon import DAEMONS, INVENTORY, MANAGER, Daemon, Launch, Settings, write_config
from stack.ports import PortBlock

REGION = "US"


def choose_ports(block: PortBlock) -> dict[str, int]:
    return {name: block.take() for names in DAEMONS.values() for name in names}


def base_settings(folder: Path, ports: Mapping[str, int], jdbc: str, brokers: str) -> Settings:
    return {
        "region": REGION,
        "mysql.login": jdbc,
        "kafka.brokers": brokers,
        "zeromq.commands": f"tcp://{HOST}:{ports['PUBPORT']}&commands",
        "zeromq.responses": f"tcp://{HOST}:{ports['SUBPORT']}&responses",
        "zeromq.xfrport": str(ports["INITPORT"]),
        "store.file": str(folder / "store.db"),
        "adstxt.folder": str(folder / "adstxt"),
        "logger.directory": str(folder / "events"),
        "controller.host": HOST,
        # No name is looked up, and until this address is allowed too, nothing is connected to.
        "crawler.connect_to": HOST,
        **{name: port for name, port in ports.items() if "." in name},
    }


class Deployment:
    """Changes to `settings` apply to the daemons started after them."""

    def __init__(
        self,
        folder: Path,
        ports: Mapping[str, int],
        settings: Settings,
        *,
        build: Path = ROOT / "build",
        detached: bool = False,
    ) -> None:
        self.folder = folder
        self.ports = ports
        self.settings = dict(settings)
        self.build = build
        self.daemons: dict[str, Daemon] = {}
        self._detached = detached

    def __getitem__(self, name: str) -> Daemon:
        return self.daemons[name]

    def define(
        self, program: str, settings: Settings | None = None, name: str | None = None
    ) -> Daemon:
        """A daemon, not yet started. A second copy needs a `name`, and ports in its `settings`."""
        name = name or program
        if program == INVENTORY and name != program:
            settings = {"adstxt.folder": str(self.folder / f"{name}-adstxt"), **(settings or {})}
        merged = {**self.settings, **(settings or {})}
        launch = Launch(
            program=self.build / "bin" / program,
            config=write_config(
                self.folder / (f"{name}.json" if settings else "config.json"), merged
            ),
            ports=[int(merged.get(port) or self.ports[port]) for port in DAEMONS[program]],
            password=merged.get("password"),
        )
        if merged.get("tls.certificate_file"):
            launch.tls = ssl.create_default_context(cafile=merged.get("tls.ca_file"))
        if name not in self.daemons:
            self.daemons[name] = Daemon(name, self.folder, launch, detached=self._detached)
        self.daemons[name].launch = launch
        return self.daemons[name]

    def start(self, *programs: str, settings: Settings | None = None, wait: bool = True) -> None:
        """Starts those of the named daemons that are not running; with no names, of all."""
        daemons = [self.define(program, settings) for program in programs or DAEMONS]
        for daemon in daemons:
            daemon.start(wait=False)
        for daemon in daemons if wait else []:
            daemon.wait_ready()

    def stop(self) -> None:
        for daemon in reversed(self.daemons.values()):
            daemon.stop()

    def api(self, command: str, /, **members: object) -> dict[str, Any]:
        """Posts to the manager, as in api("GetValues#", campaign="7"). Fractions are Decimal."""
        reply = self[MANAGER].request("/api", json.dumps({"type": command, **members}))
        if reply.status != 200:
            raise StackError(f"{command} was answered with {reply.status}: {reply.text}")
        answer: dict[str, Any] = json.loads(reply.text, parse_float=Decimal)
        return answer
