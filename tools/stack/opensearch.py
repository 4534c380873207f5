"""A private OpenSearch server, without security, on loopback."""

import http.client
import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from stack.base import HOST, ROOT, StackError, private_folder
from stack.process import AS_NOBODY, Process

HOME = ROOT / ".deps/opensearch/libexec/opensearch"

# Chosen for a quick start and a small footprint.
JAVA = [
    "java",
    "-Xmx384m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Djava.security.manager=allow",
    "-Dlog4j2.disable.jmx=true",
    "-Dopensearch.distribution.type=tar",
]

SETTINGS = """\
discovery.type: single-node
network.host: {host}
http.port: {port}
transport.port: {transport_port}
cluster.routing.allocation.disk.threshold_enabled: false
indices.breaker.total.use_real_memory: false
"""

LOGGING = """\
appender.console.type = Console
appender.console.name = console
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
"""


class OpenSearch(Process):
    """For root, `folder` must be a place that the user nobody can reach."""

    def __init__(self, folder: Path, port: int, transport_port: int) -> None:
        super().__init__("opensearch", folder)
        self.port = port
        self._transport_port = transport_port

    def start(self) -> None:
        # A copy, since the server writes in its home, and another user cannot read our cache.
        home = shutil.copytree(HOME, self.folder / "home")
        (home / "plugins").mkdir(exist_ok=True)
        (home / "config/log4j2.properties").write_text(LOGGING)
        (home / "config/opensearch.yml").write_text(
            SETTINGS.format(host=HOST, port=self.port, transport_port=self._transport_port)
        )
        command = [
            *JAVA,
            f"-Dopensearch.path.home={home}",
            f"-Dopensearch.path.conf={home}/config",
            f"-Djava.io.tmpdir={private_folder(home / 'tmp')}",
            f"--class-path={home}/lib/*",
            "org.opensearch.bootstrap.OpenSearch",
        ]
        if os.geteuid() == 0:
            for path in (self.folder, *self.folder.rglob("*")):
                shutil.chown(path, "nobody")
            command = [*AS_NOBODY, *command]
        self.spawn(command, [self.port, self._transport_port])
        self.wait_for(self._is_ready)

    def request(self, method: str, path: str, body: object = None) -> Any:
        """A body that is not text is sent as JSON."""
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection = http.client.HTTPConnection(HOST, self.port, timeout=60)
        try:
            connection.request(method, path, text, {"Content-Type": "application/json"})
            response = connection.getresponse()
            reply = json.load(response)
        finally:
            connection.close()
        if response.status >= http.client.BAD_REQUEST or reply.get("errors"):
            raise StackError(f"{method} {path} failed: {str(reply)[:1000]}")
        return reply

    def add(self, index: str, documents: Iterable[object]) -> None:
        """Returns when searches find them."""
        lines = "".join(f'{{"index":{{}}}}\n{json.dumps(each)}\n' for each in documents)
        self.request("POST", f"/{index}/_bulk?refresh=true", lines)

    def _is_ready(self) -> bool:
        try:
            return bool(self.request("GET", "/_cluster/health")["status"] != "red")
        except (OSError, http.client.HTTPException, StackError):
            return False
