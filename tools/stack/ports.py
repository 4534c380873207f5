"""Loopback ports that stay free between choosing them and listening on them."""

import random
import socket
from pathlib import Path

from stack.base import HOST, StackError, wait_until

BLOCK_SIZE = 32
LOWEST_PORT = 11008  # Above the daemons' default ports.


def is_free(port: int) -> bool:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((HOST, port))
        except OSError:
            return False
    return True


def require_free(port: int, user: str, advice: str) -> None:
    try:  # A process that was just killed takes a moment to let go.
        wait_until(lambda: is_free(port), timeout_s=2)
    except StackError:
        raise StackError(f"{user} needs port {port}, which is in use. {advice}") from None


def is_listening(port: int, host: str = HOST) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((host, port)) == 0


def _blocks() -> list[range]:
    """The blocks outside the range from which the kernel picks outgoing connections' ports."""
    low, high = map(int, Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split())
    blocks = (range(first, first + BLOCK_SIZE) for first in range(LOWEST_PORT, 65536, BLOCK_SIZE))
    return [block for block in blocks if block[-1] < low or block[0] > high]


class PortBlock:
    """Consecutive free ports that no other stack on this machine will choose.

    The claim is an abstract Unix socket, so it holds against all users and ends with the process.
    After that, any listener in the block keeps other stacks out of the whole of it.
    """

    def __init__(self) -> None:
        self._claim = socket.socket(socket.AF_UNIX)
        blocks = _blocks()
        random.SystemRandom().shuffle(blocks)
        for block in blocks:
            if all(map(is_free, block)) and self._try_claim(block):
                self._unused = list(block)
                return
        raise StackError(
            f"no {BLOCK_SIZE} consecutive ports above {LOWEST_PORT} are free outside "
            "net.ipv4.ip_local_port_range; narrow that range"
        )

    def _try_claim(self, block: range) -> bool:
        try:
            self._claim.bind(f"\0crosstalk-ports-{block[0]}")
        except OSError:
            return False
        return True

    def take(self) -> int:
        if not self._unused:
            raise StackError(f"a block has only {BLOCK_SIZE} ports; make another PortBlock")
        return self._unused.pop(0)

    def release(self) -> None:
        self._claim.close()
