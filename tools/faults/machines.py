"""Hosts and small disks. Nothing is undone: they end with the namespaces that the caller is in."""

import contextlib
import errno
import itertools
from collections.abc import Iterable
from pathlib import Path

from stack.base import private_folder
from stack.process import run_to_end

NETWORK = "10.77"


class Network:
    """Each host is a network namespace with a link to one router, and no way out."""

    def __init__(self, folder: Path) -> None:
        self._folder = private_folder(folder)
        self._router = self._new_namespace("router")
        self._run(self._router, "sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        self.addresses: dict[str, str] = {}

    def add_host(self, name: str, *, is_caller: bool = False) -> list[str]:
        """Gives the words that run a command there."""
        host = [] if is_caller else self._new_namespace(name)
        subnet, port = f"{NETWORK}.{len(self.addresses)}", f"port{len(self.addresses)}"
        self.addresses[name] = f"{subnet}.2"
        self._ip(
            host,
            f"link add name eth0 type veth peer name {port} netns ./router",
            f"address add {subnet}.2/24 dev eth0",
            "link set dev eth0 up",
            "link set dev lo up",
            f"route add {NETWORK}.0.0/16 via {subnet}.1",
        )
        self._ip(self._router, f"address add {subnet}.1/24 dev {port}", f"link set dev {port} up")
        return host

    def set_cut(self, names: Iterable[str], others: Iterable[str], *, is_cut: bool) -> None:
        """The router drops their packets without a word, so connections hang."""
        rules = [
            f"rule {'add' if is_cut else 'delete'} from {sender} to {receiver} blackhole"
            for pair in itertools.product(names, others)
            for sender, receiver in itertools.permutations(map(self.addresses.get, set(pair)), 2)
        ]
        self._ip(self._router, *rules)

    def _new_namespace(self, name: str) -> list[str]:
        (handle := self._folder / name).touch()
        self._run([], "unshare", f"--net={handle}", "true")
        return ["nsenter", f"--net={handle}"]

    def _ip(self, host: list[str], *commands: str) -> None:
        (batch := self._folder / "commands").write_text("\n".join(commands) + "\n")
        self._run(host, "ip", "-batch", str(batch))

    def _run(self, host: list[str], *command: str) -> None:
        run_to_end([*host, *command], self._folder)


class Disk:
    def __init__(self, folder: Path, size_mb: int) -> None:
        self.folder = private_folder(folder)
        self._filler = self.folder / "filler"
        options = f"size={size_mb}m,mode=0700"
        run_to_end(["mount", "-t", "tmpfs", "-o", options, "disk", self.folder], folder.parent)

    def fill(self) -> None:
        with self._filler.open("ab", buffering=0) as filler:
            try:
                while True:
                    filler.write(bytes(1 << 20))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def free(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            self._filler.unlink()
