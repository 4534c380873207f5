"""The command line of tools/run, whose opening comment is the help."""

import argparse
import contextlib
import fcntl
import http.client
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pymysql
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from market.notices import PROFILES
from stack import spend_table
from stack.base import ROOT, StackError, private_folder
from stack.daemon import MANAGER
from stack.local import STATE_FILE, LocalStack
from stack.ports import require_free

DEMO_PORT = 8100
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
REFRESH_S = 0.5
REPRINT_S = 5  # When the output is not a terminal.


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/run", usage="see tools/run --help")
    parser.add_argument("--dir", type=lambda text: Path(text).expanduser())
    parser.add_argument("--port", type=int)
    parser.add_argument("--notices", type=str.lower, choices=PROFILES, default="server")
    parser.add_argument("--empty", action="store_true")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--detach", action="store_true")
    mode.add_argument("--stop", action="store_true")
    options = parser.parse_args()
    if (options.detach or options.stop) and not options.dir:
        parser.error("--detach and --stop need --dir DIR")
    if options.port is not None and not 1024 <= options.port <= 65535:
        parser.error("--port must be from 1024 to 65535")
    return options


def say(message: str) -> None:
    print(f"==> {message}", file=sys.stderr)


def build() -> None:
    if subprocess.call([ROOT / "tools/build", "programs"]):
        raise StackError("the build failed; the cause is above")


@contextlib.contextmanager
def only_command_in(folder: Path) -> Iterator[None]:
    with (private_folder(folder) / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def start(stack: LocalStack, options: argparse.Namespace) -> None:
    say(f"Starting MariaDB and Kafka in {stack.folder}")
    stack.start_servers()
    if not options.empty:
        stack.add_sample_campaigns()
        stack.start_sample_sites()
    say("Starting the daemons")
    stack.start_daemons()
    if not options.empty:
        say("Starting the simulated exchange and bidders")
        stack.start_market(options.notices)
        stack.start_insertions()
    print(f"Console: {stack.deployment[MANAGER].url}/", flush=True)
    print(f"API: {stack.deployment[MANAGER].url}/api", flush=True)
    print(f"Logs, and the other addresses (env): {stack.folder}", flush=True)


def view(stack: LocalStack) -> RenderableType:
    table: RenderableType
    try:
        table = spend_table.draw(list(spend_table.read_lines(stack.database, stack.deployment)))
    except (OSError, StackError, http.client.HTTPException, pymysql.Error) as error:
        table = Text(f"Spend cannot be read: {error}", "red")
    dead = [Text(f"{one.name} has exited; see {one.log_file}", "red") for one in stack.exited()]
    return Group(table, *dead)


def watch(stack: LocalStack) -> None:
    """Returns if the stack is stopped from elsewhere."""
    print("Ctrl-C stops it all.", flush=True)
    console = Console()
    with Live(console=console, auto_refresh=False, transient=not console.is_terminal) as live:
        while any(process.running for process in stack.processes()):
            if console.is_terminal:
                live.update(view(stack), refresh=True)
            else:
                console.print(view(stack))
            time.sleep(REFRESH_S if console.is_terminal else REPRINT_S)


def run_in_foreground(options: argparse.Namespace) -> None:
    port = options.port
    if not (options.dir and (options.dir / STATE_FILE).exists()):
        port = port or DEMO_PORT
        require_free(port, "the API", "Choose another with --port")
    build()
    folder = options.dir or Path(tempfile.mkdtemp(prefix="crosstalk-"))
    with only_command_in(folder):
        stack = LocalStack(folder, api_port=port)
        if any(process.running for process in stack.processes()):
            raise StackError(f"a stack is running in {folder}; end it with --stop --dir")
    try:
        with contextlib.suppress(KeyboardInterrupt):
            with only_command_in(folder):
                start(stack, options)
            watch(stack)
    finally:
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        with contextlib.suppress(OSError):  # The terminal may be gone.
            say("Stopping")
        stack.stop()
    if not options.dir:  # After a failure it stays, for its logs.
        shutil.rmtree(folder)


def run_detached(options: argparse.Namespace) -> None:
    build()
    with only_command_in(options.dir):
        stack = LocalStack(options.dir, api_port=options.port, detached=True)
        was_down = [process for process in stack.processes() if not process.running]
        try:
            start(stack, options)
        except BaseException:
            for process in was_down:
                process.stop()
            raise


def stop(folder: Path) -> None:
    if not folder.is_dir():
        raise StackError(f"there is no folder {folder}")
    if not (folder / STATE_FILE).exists():
        say(f"No stack has run in {folder}")
        return
    with only_command_in(folder):
        LocalStack(folder).stop()


def main() -> None:
    options = parse_options()
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    try:
        if options.stop:
            stop(options.dir)
        elif options.detach:
            run_detached(options)
        else:
            run_in_foreground(options)
    except (StackError, OSError) as error:
        sys.exit(f"tools/run: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


if __name__ == "__main__":
    main()
