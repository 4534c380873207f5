"""Oracle's MySQL in MariaDB's place: each refuses statements that the other takes."""

import shutil
from collections.abc import Sequence

from stack.base import ROOT, private_folder
from stack.mariadb import MariaDb
from stack.process import run_to_end

PROGRAMS = ROOT / ".deps/mysql/bin"


class MySql(MariaDb):
    program = PROGRAMS / "mysqld"

    def _install(self) -> None:
        draft = private_folder(self._home) / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        options = ["--no-defaults", "--initialize-insecure", f"--datadir={draft}"]
        run_to_end([self.program, *options, "--innodb-redo-log-capacity=16M"], self._home)
        draft.rename(self._home / "data")

    def _command(self) -> Sequence[str]:
        # PyMySQL would need another package for the default way of logging in.
        login = ["--mysql-native-password=ON", "--authentication-policy=mysql_native_password"]
        plain_text = "--tls-version="  # As MariaDB, so that tests can cut a link at a COMMIT.
        return [*super()._command(), *login, plain_text, "--mysqlx=OFF", "--performance-schema=OFF"]
