"""Runs bidders and an exchange against a running stack, until SIGTERM or Ctrl-C."""

import argparse
import os
import signal
import socket
from pathlib import Path

from market.bidder import Bidder
from market.campaigns import Request
from market.exchange import Exchange
from market.link import KafkaEvents, StoreLink
from market.notices import PROFILES

ENDING_SIGNALS = {signal.SIGINT, signal.SIGTERM}
DEFAULTS = {
    "PUBSUB": "127.0.0.1",
    "PUBPORT": "6000",
    "SUBPORT": "6001",
    "INITPORT": "6002",
    "BROKERLIST": "localhost:9092",
}

INVENTORY = [
    Request(320, 50),
    Request(300, 250),
    Request(728, 90),
    Request(160, 600),
    Request(640, 480, "video"),
]


def answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=5).close()
    except OSError:
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m market", description=__doc__)
    parser.add_argument(
        "env", type=Path, nargs="?", help="a stack's DIR/env, or else PUBSUB and BROKERLIST"
    )
    parser.add_argument("--bidders", type=int, default=2)
    parser.add_argument("--rate", type=float, default=400, help="requests per second")
    parser.add_argument("--notices", choices=PROFILES, default="server")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    env = DEFAULTS | (
        dict(line.split("=", 1) for line in options.env.read_text().splitlines())
        if options.env
        else dict(os.environ)
    )
    ports = [int(env[name]) for name in ("PUBPORT", "SUBPORT", "INITPORT")]

    signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)
    while not answers(env["PUBSUB"], ports[2]):
        if signal.sigtimedwait(ENDING_SIGNALS, 1):
            return
    bidders = [
        Bidder(
            f"bidder-{number}",
            StoreLink(env["PUBSUB"], *ports),
            KafkaEvents(env["BROKERLIST"], {"bids": "bids", "wins": "wins"}),
        )
        for number in range(1, options.bidders + 1)
    ]
    for bidder in bidders:
        bidder.start()
    exchange = Exchange(
        bidders, INVENTORY, PROFILES[options.notices], options.seed, keeps_history=False
    )
    exchange.start(options.rate)

    signal.sigwait(ENDING_SIGNALS)
    exchange.stop()
    for bidder in bidders:
        bidder.shut_down()
    print(f"The exchange billed {exchange.spent()} in all")


if __name__ == "__main__":
    main()
