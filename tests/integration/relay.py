"""A TCP relay, which stands for one machine's route to a server."""

import contextlib
import select
import socket
import socketserver
import threading

from stack.base import HOST


class Relay(socketserver.ThreadingTCPServer):
    """While `is_cut`, it hangs up on everybody."""

    daemon_threads = True

    def __init__(self, server_port):
        super().__init__((HOST, 0), None)
        self.port = self.server_address[1]
        self.is_cut = False
        self._server_port = server_port
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.is_cut = True
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        with (
            contextlib.suppress(OSError),
            socket.create_connection((HOST, self._server_port)) as server,
        ):
            while not self.is_cut:
                for source in select.select([client, server], [], [], 0.05)[0]:
                    if self.is_cut or not (data := source.recv(1 << 16)):
                        return
                    (server if source is client else client).sendall(data)
