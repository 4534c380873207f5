"""One kept HTTP connection. It uses no proxy, follows no redirect and repeats no request."""

import base64
import http.client
import json
import selectors
import ssl
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

REPLY_SIZE_MAX = 256 << 20

Reply = dict[str, Any]


class CrosstalkError(Exception):
    """The base of this package's errors."""


class Unreachable(CrosstalkError):
    """There was no whole answer. A change may or may not have been made."""


class Denied(CrosstalkError):
    """The password is missing or wrong."""


class CommandFailed(CrosstalkError):
    """The manager refused the command. `reply` is all that it said."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(reply.get("message"))
        self.reply = reply


def _exact(value: object) -> str:
    if isinstance(value, Decimal):
        return format(value, "f")
    raise TypeError(f"a {type(value).__name__} cannot be sent")


class Transport:
    def __init__(self, url: str, password: str, timeout_s: float, ca_file: str | None) -> None:
        url = url.strip()
        parts = urlsplit(url if "://" in url else f"http://{url}")
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise ValueError("the URL must look like http://host:port, without a password")
        self._prefix = parts.path.rstrip("/").removesuffix("/api")
        self.url = f"{parts.scheme}://{parts.netloc}{self._prefix}"
        self._connection = (
            http.client.HTTPSConnection(
                parts.netloc, timeout=timeout_s, context=ssl.create_default_context(cafile=ca_file)
            )
            if parts.scheme == "https"
            else http.client.HTTPConnection(parts.netloc, timeout=timeout_s)
        )
        self._headers = {"Content-Type": "application/json"}
        if password:
            login = base64.b64encode(f":{password}".encode()).decode()
            self._headers["Authorization"] = f"Basic {login}"

    def close(self) -> None:
        self._connection.close()

    def get(self, path: str) -> str:
        status, body = self._exchange("GET", path, None)
        if status != 200:
            raise CrosstalkError(f"{self.url}{path} answered with the status {status}")
        return body

    def command(self, request: Mapping[str, object]) -> Reply:
        body = json.dumps(request, default=_exact).encode()
        return self._reply_in(*self._exchange("POST", "/api", body))

    def read(self, path: str) -> Reply:
        return self._reply_in(*self._exchange("GET", path, None))

    def _reply_in(self, status: int, body: str) -> Reply:
        try:
            reply: Reply = json.loads(body, parse_float=Decimal)
            failed = reply["error"]
        except (ValueError, TypeError, KeyError):
            raise CrosstalkError(
                f"{self.url} does not answer as crosstalk-manager does (status {status})"
            ) from None
        if failed:
            raise CommandFailed(reply)
        return reply

    def _exchange(self, method: str, path: str, body: bytes | None) -> tuple[int, str]:
        try:
            self._drop_if_closed()
            self._connection.request(method, self._prefix + path, body, self._headers)
            response = self._connection.getresponse()
            text = response.read(REPLY_SIZE_MAX).decode(errors="replace")
            if not response.isclosed() and (response.length or response.read(1)):
                raise http.client.HTTPException("the reply is cut short, or over 256 MiB")
        except (OSError, http.client.HTTPException) as failure:
            self.close()
            raise Unreachable(f"{self.url}: {failure}") from failure
        if response.status in (401, 403):
            raise Denied(f"{self.url} refused the password")
        return response.status, text

    def _drop_if_closed(self) -> None:
        """An idle connection is readable only once the server has hung up."""
        if self._connection.sock is None:
            return
        with selectors.DefaultSelector() as selector:
            selector.register(self._connection.sock, selectors.EVENT_READ)
            if selector.select(0):
                self.close()
