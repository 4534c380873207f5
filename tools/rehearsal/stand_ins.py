"""Kafka's and MySQL's images, imitated: the real servers on this machine's own files."""

from pathlib import Path

from rehearsal.containers import Image
from stack.base import ROOT
from stack.kafka import LIBS

FOLDER = Path(__file__).parent / "stand-ins"
PATH = "PATH=/opt/server/bin:/usr/local/bin:/usr/sbin:/usr/bin"

IMAGES = {
    "apache/kafka": Image(
        Path("/"),
        {"User": "appuser", "Env": [PATH], "Cmd": ["/etc/kafka/docker/run"]},
        [FOLDER / "prepare"],
        {"/opt/kafka/libs": LIBS, "/etc/kafka/docker/run": FOLDER / "kafka"},
    ),
    "mysql": Image(
        Path("/"),
        {"Env": [PATH], "Entrypoint": ["docker-entrypoint.sh"], "Cmd": ["mysqld"]},
        [FOLDER / "prepare"],
        {
            "/opt/server": ROOT / ".deps/rehearsal",
            "/usr/local/bin/docker-entrypoint.sh": FOLDER / "mysql",
        },
    ),
}
