"""What every part of the stack uses."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

ROOT = Path(__file__).resolve().parents[2]
HOST = "127.0.0.1"

T = TypeVar("T")


class StackError(Exception):
    """A failure whose message is all that the user needs to see."""


def wait_until(
    condition: Callable[[], T | None], what: str = "a condition", timeout_s: float = 30
) -> T:
    """Polls `condition` and returns its first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise StackError(f"waited {timeout_s:g} s in vain for {what}")
        time.sleep(0.02)
    return value


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def write_private(path: Path, text: str) -> Path:
    """Replaces `path`, all at once, with a file that only its owner can read."""
    draft = path.with_name(path.name + ".new")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    return draft.replace(path)
