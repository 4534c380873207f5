"""Usage: tidy.py BUILD [FOLDER...]

Runs clang-tidy on a finished build's sources, or on those in the folders, skipping those already
found clean.

A clean result is remembered under a hash of all that decides it: the source, the project headers
that it includes, its flags, .clang-tidy and the version of clang-tidy.
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
CLEAN = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crosstalk/clang-tidy"


def project_inputs(build: Path) -> dict[Path, list[Path]]:
    """Each compiled source with the project's files that the compiler read for it."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    inputs = {}
    for record in listing.strip().split("\n\n"):
        names = (line.strip() for line in record.splitlines()[1:])
        paths = [Path(os.path.normpath(build / name)) for name in names]
        if paths:
            inputs[paths[0]] = [path for path in paths if path.is_relative_to(ROOT)]
    return inputs


def fingerprint(settings: bytes, command: str, inputs: list[Path]) -> str:
    digest = hashlib.sha256(settings + command.replace(str(ROOT), "").encode())
    for path in inputs:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def unchecked_sources(build: Path, folders: list[Path]) -> dict[Path, Path]:
    """Each source not known to be clean, with the file that would record it as clean."""
    settings = subprocess.check_output([CLANG_TIDY, "--version"]).splitlines()[0]
    settings += (ROOT / ".clang-tidy").read_bytes()
    inputs = project_inputs(build)
    marks = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if not source.is_relative_to(build) and any(map(source.is_relative_to, folders)):
            marks[source] = CLEAN / fingerprint(settings, entry["command"], inputs[source])
    return {source: mark for source, mark in marks.items() if not mark.exists()}


def main(build: Path, folders: list[Path]) -> int:
    CLEAN.mkdir(parents=True, exist_ok=True)
    marks = unchecked_sources(build, folders)

    def is_clean(source: Path) -> bool:
        result = subprocess.run(
            [CLANG_TIDY, "--quiet", "-p", build, source], capture_output=True, text=True
        )
        findings = result.stdout + result.stderr if result.returncode else ""
        print(f"{source.relative_to(ROOT)}\n{findings}", end="", flush=True)
        if result.returncode == 0:
            marks[source].touch()
        return result.returncode == 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(is_clean, marks))) else 1


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[1:]]
    sys.exit(main(paths[0], paths[1:] or [ROOT]))
