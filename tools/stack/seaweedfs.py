"""A private S3-compatible server, on loopback and without telemetry."""

import json
import secrets
import subprocess
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

from stack.base import HOST, ROOT, StackError, private_folder, write_private
from stack.ports import PortBlock
from stack.process import Process

PROGRAM = ROOT / ".deps/seaweedfs/bin/weed"
PORTS = [
    f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


class SeaweedFs(Process):
    """It checks each request's signature."""

    def __init__(self, folder: Path, block: PortBlock) -> None:
        super().__init__("seaweedfs", folder)
        self._ports = {name: block.take() for name in PORTS}
        self.url = f"http://{HOST}:{self._ports['s3.port']}"
        self.access_key = "tester"
        self.secret_key = secrets.token_hex(16)

    def start(self) -> None:
        home = private_folder(self.folder / "seaweedfs")
        key = {"accessKey": self.access_key, "secretKey": self.secret_key}
        users = {"identities": [{"name": "tester", "credentials": [key], "actions": ["Admin"]}]}
        options = {
            **self._ports,
            "dir": home,
            "ip": HOST,
            "ip.bind": HOST,
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 100,
            "s3": "true",
            "s3.port.iceberg": 0,
            "s3.config": write_private(home / "users.json", json.dumps(users)),
            "s3.localSocket": "s3.sock",
            "filer.localSocket": "filer.sock",
        }
        flags = [f"-{name}={value}" for name, value in options.items()]
        # Between a bucket's first volume and any more, a new server waits 15 s.
        one_volume = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}
        self.spawn([PROGRAM, "server", *flags], self._ports.values(), one_volume)
        self.wait_for(self._is_ready)

    def request(self, method: str, path: str, body: bytes = b"", query: str = "") -> bytes:
        command = [
            *("curl", "--silent", "--show-error", "--fail", "--noproxy", "*", "-X", method),
            *("--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{self.access_key}:{self.secret_key}"),
            *("-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"),
            *(["--data-binary", "@-", "-H", "Content-Type: text/plain"] if body else []),
            f"{self.url}/{quote(path)}{query}",
        ]
        done = subprocess.run(command, input=body, capture_output=True, timeout=60)
        if done.returncode:
            raise StackError(f"{method} {path} failed: {done.stderr.decode()}")
        return done.stdout

    def objects(self, bucket: str) -> dict[str, bytes]:
        listing = ElementTree.fromstring(self.request("GET", bucket, query="?list-type=2"))
        keys = [key.text or "" for key in listing.findall(".//{*}Key")]
        return {key: self.request("GET", f"{bucket}/{key}") for key in keys}

    def _is_ready(self) -> bool:
        try:
            return bool(self.request("GET", ""))
        except StackError:
            return False
