"""A private PostgreSQL server on loopback."""

import os
import secrets
import shutil
import signal
import subprocess
from pathlib import Path

from stack.base import HOST, ROOT, write_private
from stack.process import AS_NOBODY, Process, run_to_end

HOME = ROOT / ".deps/postgres"
USER = "crosstalk"


class Postgres(Process):
    """For root, `folder` must be a place that the user nobody can reach."""

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__("postgres", folder)
        self.port = port
        self.password = secrets.token_hex(16)
        # A copy, since another user cannot read our cache.
        self._bin = next(shutil.copytree(HOME, folder / "home").glob("usr/lib/postgresql/*/bin"))
        self._as_user = AS_NOBODY if os.geteuid() == 0 else []
        password_file = write_private(folder / "password", self.password)
        for path in (folder, password_file) if self._as_user else ():
            shutil.chown(path, "nobody")
        login = [f"--username={USER}", f"--pwfile={password_file}", "--auth=scram-sha-256"]
        run_to_end([*self._as_user, self._bin / "initdb", "--no-sync", *login, "data"], folder)

    def start(self) -> None:
        settings = ["fsync=off", "jit=off", "unix_socket_directories=", f"listen_addresses={HOST}"]
        options = [f"--{setting}" for setting in (*settings, f"port={self.port}")]
        self.spawn([*self._as_user, self._bin / "postgres", "-D", "data", *options], [self.port])
        self.wait_for(lambda: self._psql("SELECT 1", "postgres").returncode == 0)

    def stop(self) -> int | None:
        self.send(signal.SIGINT)  # On SIGTERM alone it waits for its clients.
        return super().stop()

    def execute(self, sql: str, database: str = "postgres") -> list[tuple[str, ...]]:
        done = self._psql(sql, database)
        if done.returncode:
            raise self.failure(f"refused a statement: {done.stderr}")
        return [tuple(line.split("\t")) for line in done.stdout.splitlines()]

    def _psql(self, sql: str, database: str) -> subprocess.CompletedProcess[str]:
        login = {"PGHOST": HOST, "PGPORT": str(self.port), "PGPASSWORD": self.password}
        command: list[str | Path] = [self._bin / "psql", "-XAtq", "-F\t", "-c", sql, database, USER]
        return subprocess.run(command, env=login, capture_output=True, text=True)
