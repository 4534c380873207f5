"""The whole stack in one folder, which remembers its ports and passwords."""

import json
import os
import secrets
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from stack import sample_sites
from stack.base import HOST, ROOT, StackError, private_folder, write_private
from stack.daemon import (
    AGGREGATOR,
    CONSUMER,
    CONTROLLER,
    DAEMONS,
    INVENTORY,
    LOGGER,
    MANAGER,
    STORE,
)
from stack.deployment import Deployment, base_settings
from stack.kafka import Kafka
from stack.mariadb import MariaDb
from stack.ports import PortBlock, is_listening
from stack.process import Process

DATABASE = "rtb4free"
SAMPLE_CAMPAIGNS = ROOT / "config/sample-campaigns.sql"
SAMPLE_AD_GROUPS = ROOT / "config/sample-ad-groups.json"
STATE_FILE = "stack.json"
STATE_VERSION = 1
PORT_NAMES = [name for names in DAEMONS.values() for name in names]
PORT_NAMES += ["mariadb", "kafka", "kafka_controller", "sites_http", "sites_https"]


@dataclass
class State:
    ports: dict[str, int]
    database_password: str
    password: str | None
    version: int = STATE_VERSION

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            state = cls(**json.loads(path.read_text()))
        except (ValueError, TypeError) as error:
            raise StackError(f"{path} cannot be read: {error}") from None
        if state.version != STATE_VERSION:
            raise StackError(f"{path} is from another version of tools/run; use a new folder")
        return state


class LocalStack:
    """As a context manager, it starts everything and stops it again."""

    def __init__(
        self, folder: Path, *, api_port: int | None = None, detached: bool = False
    ) -> None:
        self.folder = folder = private_folder(folder)
        self._state = state = self._recall(api_port)
        ports = state.ports
        self.mariadb = MariaDb(folder, ports["mariadb"], state.database_password, detached=detached)
        self.kafka = Kafka(folder, ports["kafka"], ports["kafka_controller"], detached=detached)
        self.database = self.mariadb.database(DATABASE)
        settings = base_settings(folder, ports, self.database.jdbc, self.kafka.brokers)
        settings = {**settings, "uploads.dir": str(folder / "uploads"), "uploads.interval_ms": 1000}
        own_ports = {name: ports[name] for names in DAEMONS.values() for name in names}
        self.deployment = Deployment(
            folder, own_ports, {**settings, "password": state.password}, detached=detached
        )
        for program in DAEMONS:
            self.deployment.define(program)
        self.market = Process("market", folder, detached=detached)
        self.sites = Process("sites", folder, detached=detached)
        self.insertions = Process("insertions", folder, detached=detached)

    def _recall(self, api_port: int | None) -> State:
        path = self.folder / STATE_FILE
        if path.exists():
            state = State.load(path)
            if api_port not in (None, kept := state.ports["app.port"]):
                raise StackError(f"the API of {self.folder} keeps port {kept}; leave out --port")
            # A folder from before a daemon existed has no ports for it.
            if added := [name for name in PORT_NAMES if name not in state.ports]:
                self._block = block = PortBlock()
                state.ports |= {name: block.take() for name in added}
                write_private(path, json.dumps(asdict(state), indent=2) + "\n")
            return state
        self._block = block = PortBlock()
        ports = {name: block.take() for name in PORT_NAMES}
        if api_port:
            ports["app.port"] = api_port
        state = State(ports, secrets.token_hex(16), os.environ.get("PASSWORD") or None)
        write_private(path, json.dumps(asdict(state), indent=2) + "\n")
        return state

    def start_servers(self) -> None:
        self.kafka.start(wait=False)
        self.mariadb.start()
        self.mariadb.create_database(DATABASE)
        self.kafka.wait_ready()

    def start_daemons(self) -> None:
        lines = (f"{name}={value}\n" for name, value in self.environment().items())
        write_private(self.folder / "env", "".join(lines))
        self.deployment.start()

    def add_sample_campaigns(self) -> None:
        """Only to a database that has never had any."""
        if not self.database.execute("SELECT id FROM campaigns UNION SELECT id FROM targets"):
            self.database.execute(f"BEGIN; {SAMPLE_CAMPAIGNS.read_text()} COMMIT")

    def start_sample_sites(self) -> None:
        """Before the daemons, since it gives the crawler its way there."""
        http, https = (self._state.ports[name] for name in ("sites_http", "sites_https"))
        certificate = sample_sites.certificate_in(self.folder)
        if not self.sites.running:
            self.sites.spawn(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    sample_sites.__name__,
                    f"{http}",
                    f"{https}",
                    certificate,
                ],
                [http, https],
                env={"PYTHONPATH": str(ROOT / "tools")},
            )
        self.sites.wait_for(lambda: is_listening(https))
        self.deployment.settings |= {
            "crawler.allowed_networks": HOST,
            "crawler.http_port": http,
            "crawler.https_port": https,
            "crawler.ca_file": str(certificate),
            "crawler.stores": {
                "datastores.read": "file",
                "datastores.write": "file",
                "filestore.inputfilename": str(sample_sites.FOLDER / "domains.csv"),
                "filestore.outputfilename": str(self.folder / "ads-txt-records.csv"),
            },
        }

    def start_market(self, notices: str) -> None:
        if not self.market.running:
            self.market.spawn(
                [sys.executable, "-P", "-m", "market", self.folder / "env", f"--notices={notices}"],
                env={"PYTHONPATH": str(ROOT / "tools")},
            )

    def start_insertions(self) -> None:
        """With the sample accounts, if there are no others."""
        controller = self.deployment[CONTROLLER]
        if controller.request("/budget").json() == []:
            for account in json.loads(SAMPLE_AD_GROUPS.read_text()):
                path = f"/budget/{account['adGroupId']}"
                reply = controller.request(path, json.dumps(account), method="PUT")
                if reply.status != 200:
                    raise StackError(f"a sample ad group was refused: {reply.text}")
        if not self.insertions.running:
            self.insertions.spawn(
                [sys.executable, "-P", "-m", "market.insertions", self.folder / "env"],
                env={"PYTHONPATH": str(ROOT / "tools")},
            )

    def processes(self) -> list[Process]:
        """In stopping order."""
        daemons = reversed(self.deployment.daemons.values())
        return [self.market, self.insertions, *daemons, self.sites, self.kafka, self.mariadb]

    def exited(self) -> list[Process]:
        return [process for process in self.processes() if process.exit_code is not None]

    def stop(self) -> None:
        for process in self.processes():
            process.stop()

    def environment(self) -> dict[str, object]:
        ports, password = self._state.ports, self._state.password
        return {
            "API_URL": self.deployment[MANAGER].url,
            "BUDGET_URL": self.deployment[CONTROLLER].url,
            "CONSUMER_URL": self.deployment[CONSUMER].url,
            "AGGREGATOR_URL": self.deployment[AGGREGATOR].url,
            "LOGGER_URL": self.deployment[LOGGER].url,
            "STORE_URL": self.deployment[STORE].url,
            "INVENTORY_URL": self.deployment[INVENTORY].url,
            "BROKERLIST": self.kafka.brokers,
            "JDBC": self.database.jdbc,
            **{name: ports[name] for name in ("PUBPORT", "SUBPORT", "INITPORT")},
            "LOG_DIR": private_folder(self.folder / "events"),
            "UPLOAD_DIR": private_folder(self.folder / "uploads"),
            **({"PASSWORD": password} if password else {}),
        }

    def __enter__(self) -> Self:
        self.start_servers()
        self.start_daemons()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
