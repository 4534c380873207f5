"""A relay to MariaDB that hangs up once, just before the answer to a commit of an insert."""

import select
import socket
import socketserver
import threading

from stack.base import HOST


class CommitCutter(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, mariadb_port, table="crosstalk_spend"):
        super().__init__((HOST, 0), None)
        self.port = self.server_address[1]
        self._mariadb_port = mariadb_port
        self._insert = f"INSERT INTO {table}".encode()
        self.has_cut = False
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, client, _):
        has_inserted = False
        with socket.create_connection((HOST, self._mariadb_port)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                (server if source is client else client).sendall(data)
                has_inserted |= self._insert in data
                if has_inserted and data.endswith(b"COMMIT") and not self.has_cut:
                    self.has_cut = True
                    server.recv(1 << 16)
                    return
