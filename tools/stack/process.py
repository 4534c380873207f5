"""A server process with a log and a pid file, which a later command can find again."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from stack.base import HOST, StackError, wait_until
from stack.ports import require_free

# The rest is withheld, so that a JDBC or BROKERLIST meant for a real system is never used.
INHERITED = ("PATH", "HOME", "TZ", "ASAN_OPTIONS", "UBSAN_OPTIONS")
START_TIMEOUT_S = 180
STOP_TIMEOUT_S = 30

# For servers that refuse root. A change of user clears the signal, so it is set again.
AS_NOBODY = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "--pdeathsig=KILL"]

# A child's "parent death" is that of the thread that started it, so one thread starts them all.
_parent_thread = ThreadPoolExecutor(1)


def _environment() -> dict[str, str]:
    inherited = {name: os.environ[name] for name in INHERITED if name in os.environ}
    return inherited | {"LANG": "C.UTF-8"}  # Or Java refuses a folder whose name is not ASCII.


class Process:
    """Writes FOLDER/NAME.log and FOLDER/NAME.pid. Unless detached, it dies with this program."""

    def __init__(self, name: str, folder: Path, *, detached: bool = False) -> None:
        self.name = name
        self.folder = folder
        self.log_file = folder / f"{name}.log"
        # Both are changed, before the start, for a process in a network namespace of its own.
        self.host = HOST
        self.wrapper: Sequence[str] = ()
        self._pid_file = folder / f"{name}.pid"
        self._detached = detached
        self._child: subprocess.Popen[bytes] | None = None

    def spawn(
        self,
        command: Sequence[str | Path],
        ports: Iterable[int] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        """Starts `command`, one of whose arguments must name a file within the folder."""
        for port in ports:
            require_free(port, self.name, f"To see by what: ss -ltnp 'sport = {port}'")
        command = [*self.wrapper, *command]
        if not self._detached:
            command = ["setpriv", "--pdeathsig", "KILL", *command]
        with self.log_file.open("ab") as log:
            self._child = _parent_thread.submit(
                lambda: subprocess.Popen(
                    command,
                    cwd=self.folder,
                    env={**_environment(), **(env or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            ).result()
        self._pid_file.write_text(f"{self._child.pid}\n")

    @property
    def pid(self) -> int | None:
        """None if it is dead or a zombie, or if its id now belongs to another program."""
        if self._child:
            return self._child.pid if self._child.poll() is None else None
        try:
            found = psutil.Process(int(self._pid_file.read_text()))
            ours = any(f"{self.folder}/" in argument for argument in found.cmdline())
        except (FileNotFoundError, ValueError, psutil.Error):
            return None
        return found.pid if ours else None

    @property
    def running(self) -> bool:
        return self.pid is not None

    @property
    def exit_code(self) -> int | None:
        """Negative for a signal. None while it runs, or if another command started it."""
        return self._child.poll() if self._child else None

    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""

    def failure(self, what: str) -> StackError:
        last_lines = "\n".join(self.log().splitlines()[-15:])
        return StackError(f"{self.name} {what}. {self.log_file} ends:\n{last_lines}")

    def wait_for(self, is_ready: Callable[[], bool]) -> None:
        try:
            wait_until(lambda: not self.running or is_ready(), timeout_s=START_TIMEOUT_S)
        except StackError:
            raise self.failure(f"was not ready after {START_TIMEOUT_S} s") from None
        if not self.running:
            raise self.failure(f"exited with status {self.exit_code}")

    def send(self, number: signal.Signals) -> None:
        if pid := self.pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)

    def freeze(self) -> None:
        self.send(signal.SIGSTOP)

    def thaw(self) -> None:
        self.send(signal.SIGCONT)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self._wait_for_exit()

    def stop(self) -> int | None:
        """Sends SIGTERM, and SIGKILL if that is not obeyed. Returns the exit code."""
        self.send(signal.SIGTERM)
        self.thaw()
        try:
            self._wait_for_exit()
        except StackError:
            self.kill()
        return self.exit_code

    def _wait_for_exit(self) -> None:
        wait_until(lambda: not self.running, f"{self.name} to exit", STOP_TIMEOUT_S)
        self._pid_file.unlink(missing_ok=True)


def run_to_end(command: Sequence[str | Path], folder: Path) -> None:
    """Runs a short preparatory command, whose output matters only if it fails."""
    result = subprocess.run(command, cwd=folder, env=_environment(), capture_output=True, text=True)
    if result.returncode:
        raise StackError(f"{command[0]} failed in {folder}:\n{result.stdout}{result.stderr}")
