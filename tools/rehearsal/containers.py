"""Compose's services as processes in namespaces: what an engine would make of them, or nearly."""

import ipaddress
import itertools
import json
import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from stack.base import StackError, wait_until

Service = dict[str, Any]
NETWORK = ipaddress.IPv4Network("10.0.9.0/24")


def run(*command: object, stdin: str | None = None) -> str:
    done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True)
    if done.returncode:
        raise StackError(f"{command[0]} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


@dataclass
class Image:
    root: Path
    config: dict[str, Any]  # As `docker inspect` gives it.
    prepare: Sequence[str | Path] = ()  # Is given a new container's root, to fill.
    binds: dict[str, Path] = field(default_factory=dict)

    @classmethod
    def from_buildah(cls, name: str, container: str) -> "Image":
        found = json.loads(run("buildah", "inspect", "--type=image", name))
        return cls(Path(run("buildah", "mount", container).strip()), found["Docker"]["config"])


class Network:
    """A bridge, on which a name has an address only while its service runs, as under Docker."""

    def __init__(self, folder: Path) -> None:
        self._addresses = itertools.islice(NETWORK.hosts(), 1, None)
        self._names = {"localhost": "127.0.0.1"}
        self.hosts = folder / "hosts"
        self.hosts.touch()
        self._write()
        run("mount", "--bind", self.hosts, "/etc/hosts")
        Path("/run/netns").mkdir(exist_ok=True)
        run("mount", "-t", "tmpfs", "netns", "/run/netns")
        self._ip(
            "link set lo up",
            "link add bridge0 up type bridge",
            f"address add {NETWORK[1]}/{NETWORK.prefixlen} dev bridge0",
        )

    def join(self, name: str, connected: bool) -> str:
        """Returns a new network namespace, with an address that nothing has had before."""
        address = next(self._addresses)
        space = f"net{address.packed[-1]}"
        self._ip(f"netns add {space}")
        self._ip("link set lo up", within=space)
        if connected:
            self._ip(f"link add {space} up master bridge0 type veth peer eth0 netns {space}")
            own = f"address add {address}/{NETWORK.prefixlen} dev eth0"
            self._ip(own, "link set eth0 up", within=space)
            self._names[name] = str(address)
            self._write()
        return space

    def leave(self, name: str, space: str) -> None:
        self._names.pop(name, None)
        self._write()
        self._ip(f"netns delete {space}")

    def _ip(self, *lines: str, within: str | None = None) -> None:
        run("ip", *(["-netns", within] if within else []), "-batch", "-", stdin="\n".join(lines))

    def _write(self) -> None:
        # In place and at one size, because it is mounted and being read.
        text = "".join(f"{address} {name}\n" for name, address in self._names.items())
        with self.hosts.open("r+") as file:
            file.write(text.ljust(1024, "\n"))


class Container:
    def __init__(
        self, name: str, project: dict[str, Any], image: Image, network: Network, folder: Path
    ) -> None:
        self.name = name
        self.service: Service = project["services"][name]
        self.image = image
        self.command: list[str] = self.service.get("command") or image.config["Cmd"]
        self.log_file = folder / f"{name}.log"
        self._project = project
        self._network = network
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Always anew: only its volumes are kept."""
        self._space = self._network.join(self.name, self.service.get("network_mode") != "none")
        self._root = self._mount_root(self._folder / self._space)
        entrypoint = self.service.get("entrypoint") or self.image.config.get("Entrypoint") or []
        with self.log_file.open("ab") as log:
            self._process = subprocess.Popen(
                [
                    *("nsenter", f"--net=/run/netns/{self._space}"),
                    *("unshare", "--pid", "--uts", "--fork", "--kill-child"),
                    *(f"--root={self._root}", "--mount-proc", "/bin/sh", "-c"),
                    *('echo "$0" >/proc/sys/kernel/hostname && exec "$@"', self._space),
                    *self._as_its_user([*entrypoint, *self.command]),
                ],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def stop(self) -> int:
        assert self._process
        os.kill(self._pid(), signal.SIGTERM)
        status = self._process.wait(120)
        self._process = None
        self._network.leave(self.name, self._space)
        return status

    def exec(self, *command: str, stdin: str = "") -> str:
        enter = ["nsenter", f"--target={self._pid()}", "--all", "--root", "--wd"]
        # Like runc, it lets the user open its own standard input.
        opened = ["sh", "-c", 'chmod a+r /dev/stdin && exec "$@"', "-"]
        return run(*opened, *enter, *self._as_its_user(command), stdin=stdin)

    def passes(self, *command: str) -> bool:
        self._pid()
        try:
            self.exec(*command)
        except StackError:
            return False
        return True

    def is_healthy(self, check: dict[str, Any] | None = None) -> bool:
        check = check or self.service.get("healthcheck", {"test": ["CMD", "true"]})
        kind, *command = check.get("test") or check["Test"]
        return self.passes(*(["sh", "-c"] if kind == "CMD-SHELL" else []), *command)

    def _pid(self) -> int:
        """Of its first process. An engine would restart one that has ended, but none should."""

        def children() -> list[psutil.Process]:
            if not self._process or self._process.poll() is not None:
                raise StackError(f"{self.name} has ended:\n{self.log_file.read_text()[-2000:]}")
            return psutil.Process(self._process.pid).children()

        return wait_until(children, f"{self.name} to start")[0].pid

    def _as_its_user(self, command: Sequence[str]) -> list[str]:
        config, service = self.image.config, self.service
        user, _, group = (service.get("user") or config.get("User") or "root").partition(":")
        accounts = [line.split(":") for line in (self._root / "etc/passwd").read_text().split("\n")]
        group = group or next(account[3] for account in accounts if account[0] == user)
        limits = []
        if service.get("cap_drop") == ["ALL"]:
            kept = "".join(f",+{name.lower()}" for name in service.get("cap_add", []))
            limits = [f"--bounding-set=-all{kept}", "--no-new-privs"]
        variables = (f"{name}={value}" for name, value in service.get("environment", {}).items())
        return [
            *("setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", *limits),
            *("env", "-i", f"--chdir={config.get('WorkingDir') or '/'}", *config["Env"]),
            *(text.replace("$$", "$") for text in [*variables, *command]),
        ]

    def _mount_root(self, layer: Path) -> Path:
        layer.mkdir()
        run("mount", "-t", "tmpfs", "layer", layer)
        root, upper, work = (layer / name for name in ("root", "upper", "work"))
        for folder in (root, upper, work):
            folder.mkdir()
        options = f"lowerdir={self.image.root},upperdir={upper},workdir={work}"
        run("mount", "-t", "overlay", "-o", options, "image", root)
        if self.image.prepare:
            run(*self.image.prepare, root)

        def bind(source: Path, target: str, read_only: bool = False) -> None:
            place = root / target.lstrip("/")
            if source.is_dir():
                place.mkdir(parents=True, exist_ok=True)
            else:
                place.parent.mkdir(parents=True, exist_ok=True)
                place.touch()
            run("mount", "--rbind", "-o", "ro" if read_only else "rw", source, place)

        bind(Path("/dev"), "/dev")
        bind(self._network.hosts, "/etc/hosts", True)
        (root / "proc").mkdir(exist_ok=True)
        for target, source in self.image.binds.items():
            bind(source, target, True)
        for secret in self.service.get("secrets", []):
            file = Path(self._project["secrets"][secret["source"]]["file"])
            bind(file, f"/run/secrets/{secret['source']}", True)
        for mount in self.service.get("volumes", []):
            source = Path(mount["source"])
            if mount["type"] == "volume":
                source = self._volume(mount["source"], root / mount["target"].lstrip("/"))
            bind(source, mount["target"], mount.get("read_only", False))
        return root

    def _volume(self, name: str, in_image: Path) -> Path:
        """A new one takes the owner and mode that its folder has in the image."""
        volume = self._folder / "volumes" / name
        if not volume.exists():
            volume.mkdir(parents=True)
            if in_image.exists():
                shutil.copymode(in_image, volume)
                os.chown(volume, in_image.stat().st_uid, in_image.stat().st_gid)
        return volume
