"""Oracle's MySQL in MariaDB's place: each refuses statements that the other takes."""

from collections.abc import Sequence
from pathlib import Path

from stack.base import ROOT
from stack.mariadb import MariaDb

PROGRAMS = ROOT / ".deps/mysql/bin"


class MySql(MariaDb):
    program = PROGRAMS / "mysqld"

    def _installer(self, data: Path) -> list[str]:
        options = ["--no-defaults", "--initialize-insecure", f"--datadir={data}"]
        return [str(self.program), *options, "--innodb-redo-log-capacity=16M"]

    def _command(self) -> Sequence[str]:
        # PyMySQL would need another package for the default way of logging in.
        login = ["--mysql-native-password=ON", "--authentication-policy=mysql_native_password"]
        plain_text = "--tls-version="  # As MariaDB, so that tests can cut a link at a COMMIT.
        return [*super()._command(), *login, plain_text, "--mysqlx=OFF", "--performance-schema=OFF"]
