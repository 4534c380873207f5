"""The console with 10,000 campaigns that all spend: its first view, scrolling, and 50 at once."""

import itertools
import json
import statistics
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
from playwright.sync_api import Browser

from bench.harness import Bench, Result, check, cpu_seconds, say
from bench.loop_rig import LoopRig
from stack.base import wait_until
from stack.browser import chromium
from stack.console_socket import ConsoleSocket
from stack.daemon import MANAGER

IS_SLOW = True
COUNT = 10_000
CONSOLES = 50
WINS_PER_S = 2_500

# The time from the start of navigation to the frame after the one that has what `selector` finds.
DRAWN = """selector => new Promise(done => {
  const look = () => requestAnimationFrame(
    document.querySelector(selector) ? () => done(performance.now()) : look);
  look();
})"""

# The time between frames, while each moves the table by two rows.
SCROLL = """async frames => {
  const times = [];
  while (times.length <= frames) {
    times.push(await new Promise(requestAnimationFrame));
    scrollBy(0, 116);
  }
  return times.slice(1).map((time, at) => time - times[at]);
}"""


def spend(rig: LoopRig, stop: threading.Event) -> None:
    """Each campaign wins once in 4 s, so every row has changed whenever it is measured."""
    ids = itertools.cycle(range(1, COUNT + 1))
    while not stop.wait(1):
        win = {"price": "1", "pubId": "nexage", "timestamp": time.time_ns() // 1_000_000}
        records = [
            json.dumps(win | {"hash": uuid.uuid4().hex, "adId": str(each), "cridId": str(each)})
            for each in itertools.islice(ids, WINS_PER_S)
        ]
        rig.kafka.produce("wins", records)


def first_view_s(browser: Browser, url: str, selector: str) -> float:
    with closing(browser.new_context(viewport={"width": 1440, "height": 900})) as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        return float(page.evaluate(DRAWN, selector)) / 1000


def slow_frame_ms(browser: Browser, url: str, frames: int) -> float:
    with closing(browser.new_context(viewport={"width": 1440, "height": 900})) as context:
        page = context.new_page()
        page.goto(url)
        page.wait_for_selector(f"table[aria-rowcount='{COUNT + 1}']")
        gaps: list[float] = page.evaluate(SCROLL, frames)
        first = int(page.locator("tbody tr").first.get_attribute("aria-rowindex") or 0)
        check("the table has scrolled", first > frames, True)
        return statistics.quantiles(gaps, n=20)[-1]


def watch(socket: ConsoleSocket, seconds: float) -> bool:
    """Whether it was sent a pulse and figures about each second."""
    pulses = updates = 0
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        message = socket.receive()
        pulses += message.startswith(b'{"pulse"')
        updates += message.startswith(b'{"campaigns"')
    return min(pulses, updates) >= seconds - 2


def cost_of_consoles(rig: LoopRig, seconds: float) -> float:
    manager = rig.stack[MANAGER]
    sockets = [ConsoleSocket(manager.port) for _ in range(CONSOLES)]
    for number, socket in enumerate(sockets):
        pages = ["/", "/campaigns", "/bidders", "/pipeline", f"/campaigns/{number}"]
        socket.follow(pages[number % len(pages)])
    with ThreadPoolExecutor(CONSOLES) as pool:
        list(pool.map(watch, sockets, [2] * CONSOLES))
        before, began = cpu_seconds(manager), time.monotonic()
        served = list(pool.map(watch, sockets, [seconds] * CONSOLES))
        percent = 100 * (cpu_seconds(manager) - before) / (time.monotonic() - began)
    check("consoles that were kept up to date", sum(served), CONSOLES)
    for socket in sockets:
        socket.close()
    return percent


def run(bench: Bench) -> list[Result]:
    bench.install("--console")
    rig = LoopRig(bench, COUNT)
    rig.database.execute("UPDATE campaigns SET total_budget = 1000")
    rig.stack.start()
    manager = rig.stack[MANAGER]
    stop = threading.Event()
    spender = threading.Thread(target=spend, args=(rig, stop))
    spender.start()
    bench.cleanup.callback(spender.join)
    bench.cleanup.callback(stop.set)
    wait_until(lambda: rig.stack.api("GetValues#").get("total_value"), "the first wins")

    percent = cost_of_consoles(rig, bench.sized(quick=4, full=20))
    say(f"The manager holds {psutil.Process(manager.pid).memory_info().rss / 1e6:.0f} MB")
    results = [Result.against_limit("console-cpu", percent, 10, "% of a core for 50")]
    with chromium() as browser:
        for name, path, selector in (
            ("overview", "/", ".states"),
            ("table", "/campaigns", f"table[aria-rowcount='{COUNT + 1}']"),
        ):
            runs = range(bench.sized(quick=1, full=5))
            median = statistics.median(
                first_view_s(browser, manager.url + path, selector) for _ in runs
            )
            results.append(Result.against_limit(f"console-first-{name}", median, 1, "s"))
        slow = slow_frame_ms(browser, f"{manager.url}/campaigns", bench.sized(quick=120, full=600))
    return [
        *results,
        Result.against_limit("console-scroll", slow, 20, "ms a frame, 95th percentile"),
    ]
