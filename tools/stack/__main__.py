"""The command line of tools/run."""

import argparse
import sys
from pathlib import Path

from stack.base import StackError
from stack.local import LocalStack


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/run")
    parser.add_argument("--dir", type=Path, required=True)
    for flag in ("--detach", "--empty", "--stop"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    stack = LocalStack(options.dir, detached=True)
    if options.stop:
        stack.stop()
    else:
        stack.start_servers()
        stack.start_daemons()


if __name__ == "__main__":
    try:
        main()
    except StackError as error:
        sys.exit(f"tools/run: {error}")
