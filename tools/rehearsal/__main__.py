"""The command line of tools/rehearse, whose opening comment is the help."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from rehearsal import stand_ins
from rehearsal.containers import Container, Image, Network, run
from rehearsal.scenes import HOST_USER, Scenes
from stack.base import ROOT, StackError

HEEDED = ("PATH", "REGION", "PASSWORD", "CONTROL")
# Everything in these ends with the first process, and none of it shows on the host.
OWN_NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/rehearse", usage="see tools/rehearse --help")
    parser.add_argument("overrides", nargs="*", type=Path)
    parser.add_argument("--base")
    parser.add_argument("--no-build", action="store_true")
    parser.add_argument("--demo", action="store_true")
    parser.add_argument("--seed", type=int, default=random.randrange(1_000_000))
    parser.add_argument("--inside", type=Path)  # The second half, in the namespaces.
    return parser.parse_args()


def read_project(options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    """As from a folder that a user has made, away from the checkout."""
    for name in ("upload", "uploaded", "output"):
        (folder / "mount" / name).mkdir(parents=True)
        os.chown(folder / "mount" / name, HOST_USER, HOST_USER)
    files = [ROOT / "docker-compose.yml", *options.overrides]
    if options.demo:
        files.append(ROOT / "docker-compose.demo.yml")
        for name in ("config", "queries"):
            (folder / name).symlink_to(ROOT / name)
    variables = [f"{name}={os.environ[name]}" for name in HEEDED if name in os.environ]
    project: dict[str, Any] = json.loads(
        run(
            *("env", "-i", *variables, "docker-compose", f"--project-directory={folder}"),
            *(f"--file={file}" for file in files),
            *("--project-name=crosstalk", "config", "--format=json"),
        )
    )
    return project


def build(service: dict[str, Any], base: str | None) -> None:
    command = ["buildah", "build", "--isolation=chroot", "--layers", "--format=docker"]
    command += [f"--build-arg=BASE={base}"] if base else []
    command += [f"--file={service['build']['dockerfile']}", f"--tag={service['image']}", "."]
    if subprocess.call(command, cwd=ROOT):
        raise StackError("the build failed; the cause is above")


def prepare_and_enter(options: argparse.Namespace) -> None:
    folder = Path(tempfile.mkdtemp(prefix="crosstalk-rehearsal-"))
    print(f"Seed {options.seed}. The logs are in {folder}", flush=True)
    project = read_project(options, folder)
    built = [service for service in project["services"].values() if "build" in service]
    for service in [] if options.no_build else built:
        build(service, options.base)
    unpacked = {}
    try:
        for name in (service["image"] for service in built):
            unpacked[name] = run("buildah", "from", "--pull=never", f"localhost/{name}").strip()
            image = Image.from_buildah(f"localhost/{name}", unpacked[name])
            size = int(run("du", "--summarize", "--bytes", image.root).split()[0])
            print(f"{name} holds {size / 1e6:.0f} MB", flush=True)
            project.setdefault("images", {})[name] = [str(image.root), image.config]
        (folder / "project.json").write_text(json.dumps(project))
        again = [sys.executable, "-P", "-m", "rehearsal", *sys.argv[1:], f"--seed={options.seed}"]
        if subprocess.call([*OWN_NAMESPACES, *again, f"--inside={folder}"]):
            raise StackError(f"it failed, and {folder} is kept")
    finally:
        for container in unpacked.values():
            run("buildah", "rm", container)
    shutil.rmtree(folder)


def play(options: argparse.Namespace, folder: Path) -> None:
    project = json.loads((folder / "project.json").read_text())
    images = {name: Image(Path(root), config) for name, (root, config) in project["images"].items()}
    network = Network(folder)
    services = {}
    for name, service in project["services"].items():
        image = images.get(service["image"]) or stand_ins.IMAGES[service["image"].split(":")[0]]
        services[name] = Container(name, project, image, network, folder)
    scenes = Scenes(services, folder, random.Random(options.seed))
    scenes.start()
    if options.demo:
        scenes.demo()
    else:
        scenes.gate()
        scenes.hourly_counts()
        scenes.money_loop()
    scenes.logs()


def main() -> None:
    options = parse_options()
    try:
        if options.inside:
            play(options, options.inside)
        else:
            prepare_and_enter(options)
    except StackError as error:
        sys.exit(f"tools/rehearse: {error}")


if __name__ == "__main__":
    main()
