"""The console's WebSocket without a browser."""

import base64
import json
import os
import socket
import ssl
from typing import Any

from stack.base import HOST


class ConsoleSocket:
    """Reads nothing until asked, so left alone it is a console that has stalled."""

    def __init__(self, port: int, tls: ssl.SSLContext | None = None, **headers: str) -> None:
        self.socket = socket.create_connection((HOST, port), timeout=30)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname=HOST)
        self._input = self.socket.makefile("rb")
        headers = {
            "Host": f"{HOST}:{port}",
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Version": "13",
            "Sec-WebSocket-Key": base64.b64encode(os.urandom(16)).decode(),
            **headers,
        }
        lines = ["GET /console/socket HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items())]
        self.socket.sendall("\r\n".join([*lines, "", ""]).encode())
        self.status = int(self._input.readline().split()[1])
        while self._input.readline().strip():
            pass

    def follow(self, topic: str) -> None:
        self._send(0x81, topic.encode())

    def receive(self) -> bytes:
        """The next message, or nothing once the manager has closed the socket."""
        while head := self._input.read(2):
            size = head[1]
            if size >= 126:
                size = int.from_bytes(self._input.read(2 if size == 126 else 8))
            message = self._input.read(size)
            if head[0] != 0x89:
                return message
            self._send(0x8A, message)  # The answer to a ping.
        return b""

    def next(self, name: str) -> Any:
        while name not in (frame := json.loads(self.receive())):
            pass
        return frame[name]

    def close(self) -> None:
        self._input.close()
        self.socket.close()

    def _send(self, kind: int, message: bytes) -> None:
        self.socket.sendall(bytes([kind, 0x80 | len(message), 0, 0, 0, 0]) + message)
