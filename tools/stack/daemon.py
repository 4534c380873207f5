"""One of Crosstalk's daemons as a process, and a client of its HTTP port."""

import http.client
import json
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stack.base import StackError, write_private
from stack.process import Process

# Flat, with dotted names: {"store.http_port": 6004}.
Settings = Mapping[str, Any]

STORE = "zerospike-store"
CONTROLLER = "budget-controller"
CONSUMER = "impressions-consumer"
INVENTORY = "inventory"
AGGREGATOR = "spend-aggregator"
LOGGER = "data-logger"
MANAGER = "crosstalk-manager"

# Each daemon, in starting order, with the names of the ports it listens on. HTTP is first.
DAEMONS = {
    STORE: ("store.http_port", "store.lease_port", "PUBPORT", "SUBPORT", "INITPORT"),
    CONTROLLER: ("controller.http_port", "controller.link_port"),
    CONSUMER: ("consumer.http_port",),
    INVENTORY: ("inventory.http_port",),
    AGGREGATOR: ("aggregator.http_port",),
    LOGGER: ("logger.http_port",),
    MANAGER: ("app.port",),
}


def write_config(path: Path, settings: Settings) -> Path:
    """Writes the settings as nested JSON, leaving out those that are None."""
    config: dict[str, Any] = {}
    for name, value in settings.items():
        *parents, leaf = name.split(".")
        section = config
        for parent in parents:
            section = section.setdefault(parent, {})
        if value is not None:
            section[leaf] = value
    return write_private(path, json.dumps(config, indent=2) + "\n")


@dataclass(frozen=True)
class Reply:
    status: int
    text: str

    def json(self) -> Any:
        return json.loads(self.text)


@dataclass
class Launch:
    """How a daemon is started."""

    program: Path
    config: Path
    ports: list[int]
    password: str | None = None
    env: Mapping[str, str] | None = None
    tls: ssl.SSLContext | None = None  # Trusts its certificate, if it serves one.


class Daemon(Process):
    def __init__(self, name: str, folder: Path, launch: Launch, *, detached: bool = False) -> None:
        super().__init__(name, folder, detached=detached)
        self.launch = launch

    @property
    def port(self) -> int:
        return self.launch.ports[0]

    @property
    def url(self) -> str:
        return f"{'https' if self.launch.tls else 'http'}://{self.host}:{self.port}"

    def start(self, *, wait: bool = True) -> None:
        launch = self.launch
        if not self.running:
            if not launch.program.exists():
                raise StackError(f"{launch.program} is not built; run tools/build")
            self.spawn([launch.program, launch.config], launch.ports, launch.env)
        if wait:
            self.wait_ready()

    def restart(self) -> None:
        """As after a crash: kill -9, then a start with the same settings and data."""
        self.kill()
        self.start()

    def is_ready(self) -> bool:
        try:
            return self.request("/ready").status == 200
        except (OSError, http.client.HTTPException):
            return False

    def wait_ready(self) -> None:
        self.wait_for(self.is_ready)

    def request(
        self,
        path: str,
        body: str | bytes | None = None,
        headers: Mapping[str, str] | None = None,
        method: str | None = None,
    ) -> Reply:
        """GET, or POST if there is a body. Sends the password unless `headers` is given."""
        if headers is None:
            password = self.launch.password
            headers = {"Authorization": f"Bearer {password}"} if password else {}
        connection = (
            http.client.HTTPSConnection(self.host, self.port, timeout=30, context=self.launch.tls)
            if self.launch.tls
            else http.client.HTTPConnection(self.host, self.port, timeout=30)
        )
        try:
            method = method or ("GET" if body is None else "POST")
            payload = body.encode() if isinstance(body, str) else body
            connection.request(method, path, payload, headers)
            response = connection.getresponse()
            return Reply(response.status, response.read().decode())
        finally:
            connection.close()

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples of `name` that have these labels."""
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        samples = (line.rpartition(" ") for line in self.request("/metrics").text.splitlines())
        return sum(
            float(value)
            for series, _, value in samples
            if series.partition("{")[0] == name and all(pair in series for pair in wanted)
        )
