"""Web sites on loopback, for the crawler. One server answers for any number of hosts."""

import asyncio
import contextlib
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from stack.base import HOST
from stack.process import run_to_end


@dataclass(frozen=True)
class Request:
    scheme: str
    host: str
    target: str
    headers: Mapping[str, str]  # Names are in lower case.
    at: float = field(default_factory=time.monotonic)

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.host}{self.target}"


@dataclass(frozen=True)
class Page:
    body: str | bytes = b""
    status: int = 200
    type: str | None = "text/plain"
    headers: Mapping[str, str] = field(default_factory=dict)
    delay_s: float = 0
    raw: Callable[[], Iterable[bytes]] | None = None  # Sent in place of all the rest.
    gap_s: float = 0  # After each piece of `raw`.

    def pieces(self) -> Iterable[bytes]:
        if self.raw:
            return self.raw()
        body = self.body.encode() if isinstance(self.body, str) else self.body
        headers = {"Content-Type": self.type, "Content-Length": len(body), **self.headers}
        lines = "".join(f"{name}: {text}\r\n" for name, text in headers.items() if text is not None)
        return [f"HTTP/1.1 {self.status} Status\r\n{lines}\r\n".encode() + body]


def make_certificate(folder: Path, hosts: Iterable[str]) -> Path:
    """One that is its own authority. Its key is beside it, with the suffix .key."""
    path = folder / "web.pem"
    if path.exists():  # A server may be running with it.
        return path
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    names = "subjectAltName=" + ",".join(f"DNS:{host}" for host in hosts)
    subject = ["-subj", "/CN=Local sites", "-addext", names]
    files: list[str | Path] = ["-out", path, "-keyout", path.with_suffix(".key")]
    run_to_end(["openssl", "req", "-x509", "-days", "3650", *key, *subject, *files], folder)
    return path


class Web:
    """Calls `answer` for each request, on a thread of its own."""

    def __init__(self, answer: Callable[[Request], Page]) -> None:
        self._answer = answer
        self._servers: list[asyncio.Server] = []
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def listen(self, port: int, certificate: Path | None = None, address: str = HOST) -> None:
        tls = None
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate, certificate.with_suffix(".key"))
        serve = partial(self._serve, "https" if tls else "http")
        opening = asyncio.start_server(serve, address, port, ssl=tls, backlog=4096)
        self._servers.append(asyncio.run_coroutine_threadsafe(opening, self._loop).result())

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._hang_up(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _hang_up(self) -> None:
        for server in self._servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _serve(
        self, scheme: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        ended = (OSError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ended):
            if await reader.readexactly(4) != b"GET ":
                return
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            parts = (line.partition(": ") for line in lines)
            headers = {name.lower(): value for name, _, value in parts}
            page = self._answer(Request(scheme, headers["host"], first.split()[0], headers))
            await asyncio.sleep(page.delay_s)
            for piece in page.pieces():
                writer.write(piece)
                await writer.drain()
                await asyncio.sleep(page.gap_s)
