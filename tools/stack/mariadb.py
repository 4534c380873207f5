"""A private MariaDB server, and databases in it."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pymysql
from pymysql.constants import CLIENT
from pymysql.cursors import DictCursor

from stack.base import HOST, ROOT, private_folder, write_private
from stack.process import Process, run_to_end

USER = "crosstalk"
SCHEMA = ROOT / "queries/campaign-manager-schema.sql"
SMALL = ["--innodb-buffer-pool-size=64M", "--innodb-log-file-size=16M"]

Row = dict[str, Any]


@dataclass(frozen=True)
class Database:
    """Each call has a connection of its own, so that calls outlive a restart of the server."""

    port: int
    password: str
    name: str
    host: str = HOST

    @property
    def jdbc(self) -> str:
        login = f"user={USER}&password={self.password}"
        return f"jdbc:mysql://{self.host}:{self.port}/{self.name}?{login}"

    def connect(self) -> "pymysql.Connection[DictCursor]":
        return pymysql.connect(
            host=self.host,
            port=self.port,
            user=USER,
            password=self.password,
            database=self.name,
            autocommit=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            cursorclass=DictCursor,
            init_command="SET time_zone = '+00:00', sql_mode = 'STRICT_TRANS_TABLES'",
            read_timeout=120,
            ssl_disabled=True,
        )

    def execute(self, sql: str, *values: object) -> list[Row]:
        """Runs one statement or several, with %s for each value. Returns the first one's rows."""
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(sql, values or None)
            return list(cursor.fetchall())

    def insert(self, table: str, **row: object) -> int:
        """Returns the new row's id."""
        columns = ", ".join(f"`{column}`" for column in row)
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO `{table}` ({columns}) VALUES %s", [tuple(row.values())])
            return cursor.lastrowid


class MariaDb(Process):
    program = Path("/usr/sbin/mariadbd")

    def __init__(self, folder: Path, port: int, password: str, *, detached: bool = False) -> None:
        super().__init__("mariadb", folder, detached=detached)
        self.port = port
        self._password = password
        self._home = folder / "mariadb"

    def start(self, *, wait: bool = True) -> None:
        if not self.running:
            if not (self._home / "data").exists():
                self._install()
            self.spawn(self._command(), [self.port])
        if wait:
            self.wait_ready()

    def wait_ready(self) -> None:
        self.wait_for(self._accepts_login)

    def database(self, name: str) -> Database:
        return Database(self.port, self._password, name, self.host)

    def create_database(self, name: str) -> Database:
        """A database with the campaign manager's tables. What exists already is kept."""
        system = self.database("mysql")
        system.execute(f"CREATE DATABASE IF NOT EXISTS `{name}` CHARACTER SET utf8mb4")
        database = self.database(name)
        database.execute(SCHEMA.read_text())
        return database

    def _install(self) -> None:
        draft = private_folder(self._home) / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        run_to_end(self._installer(draft), self._home)
        draft.rename(self._home / "data")

    def _installer(self, data: Path) -> list[str]:
        # Relative paths, because the installer splits others at spaces.
        options = [f"--datadir=./{data.name}", "--tmpdir=.", "--skip-test-db"]
        return ["mariadb-install-db", "--no-defaults", *options, "--skip-name-resolve", *SMALL]

    def _command(self) -> Sequence[str]:
        # The installer's own accounts log in only through the socket, which is in a private folder.
        account = f"'{USER}'@'{HOST if self.host == HOST else '%'}'"
        grants = write_private(
            self._home / "grants.sql",
            f"CREATE USER IF NOT EXISTS {account} IDENTIFIED BY '{self._password}';\n"
            f"GRANT ALL ON *.* TO {account} WITH GRANT OPTION;\n",
        )
        return [
            str(self.program),
            "--no-defaults",
            f"--datadir={self._home / 'data'}",
            f"--init-file={grants}",
            f"--bind-address={self.host}",
            f"--port={self.port}",
            "--socket=mariadb.sock",  # Relative, because a socket's path holds only 107 bytes.
            "--tmpdir=.",
            "--skip-name-resolve",
            *SMALL,
            *(["--user=root"] if os.geteuid() == 0 else []),
        ]

    def _accepts_login(self) -> bool:
        try:
            self.database("mysql").execute("SELECT 1")
        except pymysql.OperationalError:
            return False
        return True
