"""Expiring writes of bid records, beside Redis.

The store checks each write, relays it to a subscriber and persists it. Redis only persists it: one
pipelined connection, its log synced each second, and no snapshots or log rewrites, which this
load does not call for.
"""

import shutil
import subprocess
import time
from pathlib import Path

from bench.harness import Bench, Peer, Result, check, cpu_seconds, say
from bench.store_rig import SYNC_WAIT_S, Load, StoreRig, warm_memory
from stack.base import HOST, ROOT, private_folder
from stack.ports import is_listening
from stack.process import Process

WRITES = 1_000_000


class Redis(Process):
    def __init__(self, folder: Path, port: int) -> None:
        super().__init__("redis", private_folder(folder))
        self._port = port
        self.client = ["redis-cli", "-h", HOST, "-p", str(port)]

    def start(self) -> None:
        options = {
            "bind": HOST,
            "port": str(self._port),
            "save": "",
            "appendonly": "yes",
            "appendfsync": "everysec",
            "auto-aof-rewrite-percentage": "0",
        }
        arguments = [word for name, value in options.items() for word in (f"--{name}", value)]
        self.spawn([ROOT / ".deps/redis-server", *arguments], [self._port])
        self.wait_for(lambda: is_listening(self._port) and self.ask("PING") == "PONG")

    def ask(self, *words: str) -> str:
        return subprocess.check_output([*self.client, *words], text=True).strip()


def measure_store(bench: Bench, load: Load) -> float:
    rig = StoreRig(bench, load, "store")
    rate = rig.write(WRITES)
    rig.crash_and_check()
    rig.daemon.kill()
    shutil.rmtree(rig.daemon.folder)
    return rate


def measure_redis(bench: Bench, load: Load) -> float:
    redis = bench.own(Redis(bench.folder / "redis", bench.ports().take()))
    redis.start()
    warm_memory()
    before = cpu_seconds(redis)
    with subprocess.Popen(load.command(0, WRITES), stdout=subprocess.PIPE) as commands:
        subprocess.check_output([*redis.client, "--pipe"], stdin=commands.stdout)
    time.sleep(SYNC_WAIT_S)
    rate = WRITES / (cpu_seconds(redis) - before)

    redis.kill()
    redis.start()
    key, body = load.record(WRITES - 1)
    check("keys in Redis after kill -9", int(redis.ask("DBSIZE")), WRITES)
    check("the last write in Redis after kill -9", redis.ask("GET", key), body)
    redis.kill()
    shutil.rmtree(redis.folder)
    return rate


def run(bench: Bench) -> list[Result]:
    bench.install("redis-server")
    load = Load(bench)
    ours, theirs = [], []
    for _ in range(bench.sized(quick=3, full=7)):
        ours.append(measure_store(bench, load))
        theirs.append(measure_redis(bench, load))
        say(f"store {ours[-1]:,.0f}, Redis {theirs[-1]:,.0f} writes per CPU second")
    return [Result.of_rounds("store", ours, Peer("Redis", theirs), "writes per CPU second", 3)]
