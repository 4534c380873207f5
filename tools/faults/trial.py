"""Puts one stack through its faults. It is the first process of namespaces of its own."""

import contextlib
import gzip
import http.client
import pickle
import sys
import time
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path

import pymysql

from faults import ad_server
from faults.load import LEFT_AT_FIRST_S, Load
from faults.schedule import STORE_LOST, Fault, Trial
from faults.site import Site
from faults.verdict import DEADMAN_BOUND_S, LANDED_WITHIN_S, Account, Outcome, Strike
from market.timing import STOCK
from stack.base import StackError, wait_until
from stack.daemon import CONTROLLER, LOGGER

TRIAL_FILE = "trial.pickle"
OUTCOME_FILE = "outcome.pickle"

RECOVERY_TIMEOUT_S = 120
AIM_TIMEOUT_S = 12
SETTLED_AFTER_S = 40  # Without any spend. A creative with deals rests for 30 s.
SETTLING_TIMEOUT_S = 150
# The key outlives the store by 13 to 15 s, so this is about the worst moment to lose the store.
BEFORE_DEADMAN_LOOK_S = 12
LOGGED_TOPICS = ("bids", "wins")


class Run:
    def __init__(self, trial: Trial, folder: Path, build: Path, outcome: Outcome) -> None:
        self._trial = trial
        self._name = folder.name
        self._outcome = outcome
        self._site = site = Site(folder, build)
        site.start()
        self._wait(site.unready)
        self._load = Load(site, trial.seed, trial.gone_in_s)
        self._ad_server = ad_server.AdServer(site)
        self._load.start()
        self._started_at = time.monotonic()
        self._ad_server.start()
        self._recover()

    def run(self) -> None:
        self._load.add_campaign()
        before = None
        for fault in self._trial.faults:
            self._load.add_campaign()
            self._ad_server.add_group()
            victims = self._site.victims(fault.kind)
            at_risk = self._aim(fault)
            before = self._close_strike(before)
            idle_before_s, struck_at = self._load.idle_s, time.monotonic()
            self._say(f"{fault.kind}, with {at_risk} at risk")
            with self._site.suffering(fault.kind, victims):
                if fault.kind == STORE_LOST:
                    self._await(self._bidders_have_stopped, 2 * DEADMAN_BOUND_S)
                else:
                    self._site.endure(fault.kind, fault.length_s)
                healed_at = time.monotonic()
            self._recover()
            times_s = healed_at - struck_at, time.monotonic() - healed_at
            idle_s = self._load.idle_s - idle_before_s
            self._outcome.strikes.append(Strike(fault.kind, at_risk, *times_s, idle_s))
        self._settle()
        self._close_strike(before)
        self._audit()

    def _aim(self, fault: Fault) -> int:
        """Waits until a campaign that bids is near its budget. Gives how many are at risk."""

        def at_risk(lead_s: float) -> int:
            bidding = set.union(*self._load.bidding())
            lefts = [left for campaign, left in self._load.left_s().items() if campaign in bidding]
            is_time = any(left < lead_s for left in lefts)
            return sum(left < fault.length_s for left in lefts) if is_time else 0

        if fault.kind == STORE_LOST:
            strike_at = self._started_at + STOCK.deadman_period_s - BEFORE_DEADMAN_LOOK_S
            time.sleep(max(0, strike_at - LEFT_AT_FIRST_S / 2 - time.monotonic()))
            self._load.add_campaign()
            time.sleep(max(0, strike_at - time.monotonic()))
        elif count := self._await(lambda: at_risk(fault.lead_s), AIM_TIMEOUT_S):
            return count
        else:
            self._load.add_campaign()
        return self._await(lambda: at_risk(fault.length_s), 2 * LEFT_AT_FIRST_S)

    def _close_strike(self, before: dict[str, float] | None) -> dict[str, float]:
        """Puts what was spent since the last fault began down to that fault."""
        left_s = self._load.left_s()
        if before is not None:
            strike = self._outcome.strikes[-1]
            for campaign, left in left_s.items():
                if left < (earlier := before.get(campaign, LEFT_AT_FIRST_S)):
                    strike.landed += left < LANDED_WITHIN_S <= earlier
                    strike.over_s = max(strike.over_s, -left)
                    if left < 0:
                        self._say(f"  campaign {campaign} went from {earlier:.2f} to {left:.2f} s")
            strike.over = strike.over_s / self._trial.gone_in_s
            self._say(f"  recovered in {strike.recovery_s:.1f} s, {strike.over:.2%} over")
        return left_s

    def _bidders_have_stopped(self) -> bool:
        return all(bidder.stopped for bidder in self._load.bidders)

    def _recover(self) -> None:
        wins = self._load.wins_written

        def obstacle() -> str | None:
            if not all(self._load.bystander.id in bidding for bidding in self._load.bidding()):
                return "bidding"
            spent = {campaign for campaign, left in self._load.left_s().items() if left < 0}
            if any(spent & bidding for bidding in self._load.bidding()):
                return "the pauses"
            return self._site.unready() or self._backlog(wins)

        self._wait(obstacle)

    def _backlog(self, wins: int) -> str | None:
        query = "SELECT next_offset FROM crosstalk_positions WHERE topic = 'wins'"
        if sum(row["next_offset"] for row in self._site.database.execute(query)) < wins:
            return "the ledger"
        outputs = self._site.leader(LOGGER).request("/outputs").json()
        partitions = [partition for output in outputs for partition in output["partitions"]]
        logged = sum(one["stored_offset"] for one in partitions if one["topic"] == "wins")
        return "the logs" if logged < wins else None

    def _settle(self) -> None:
        """Lets the last campaigns land, and then stops the traffic."""
        end = time.monotonic() + SETTLING_TIMEOUT_S
        left_s, changed_at = self._load.left_s(), time.monotonic()
        while time.monotonic() < min(end, changed_at + SETTLED_AFTER_S):
            if max(left_s.values()) <= 0:
                break
            time.sleep(1)
            if left_s != (left_s := self._load.left_s()):
                changed_at = time.monotonic()
        self._ad_server.stop()
        self._load.stop()

    def _audit(self) -> None:
        outcome, left_s = self._outcome, self._load.left_s()
        for campaign in self._load.campaigns[1:]:
            sort = "campaigns with deals" if campaign.request.deal else "campaigns"
            outcome.unspent_s.setdefault(sort, []).append(max(left_s[campaign.id], 0))
        outcome.missing = self._site.leader(CONTROLLER).metric("crosstalk_missing_spend")
        written = [
            topic.encode() + b"\t" + (message.value() or b"")
            for topic in LOGGED_TOPICS
            for message in self._site.kafka.read(topic)
        ]
        self._wait(lambda: self._backlog(self._load.wins_written))
        time.sleep(3)  # For the other topics, and for anything that is counted or logged twice.
        self._site.leader(LOGGER).stop()
        outcome.accounts = self._accounts()
        files = self._site.disks[LOGGER].folder.glob("20*/**/*.log.gz")
        logged = (
            line for file in files for line in gzip.decompress(file.read_bytes()).splitlines()
        )
        outcome.compare_logs(written, logged)

    def _accounts(self) -> list[Account]:
        rows = self._site.database.execute(
            "SELECT kind, campaign, SUM(spend_nanos) AS nanos FROM crosstalk_spend_total "
            "GROUP BY kind, campaign"
        )
        booked = {f"{row['kind']} {row['campaign'].decode()}": row["nanos"] for row in rows}
        spent = self._load.spent()
        truth = {f"campaign {one.id}": (one.budget, spent[one.id]) for one in self._load.campaigns}
        for group, amount in self._ad_server.spent().items():
            truth[f"ad_group {group}"] = ad_server.BUDGET, amount
        nothing = Decimal()
        return [
            Account(name, *truth.get(name, (nothing, nothing)), booked.get(name, nothing) / 10**9)
            for name in truth | booked
        ]

    def _wait(self, obstacle: Callable[[], str | None]) -> None:
        end = time.monotonic() + RECOVERY_TIMEOUT_S
        last = None
        while True:
            for member in self._site.members:
                if not member.running:
                    raise member.failure(f"exited by itself with status {member.exit_code}")
            try:
                if (found := obstacle()) is None:
                    return self._say(f"  last waited for {last}") if last else None
            except (OSError, http.client.HTTPException, pymysql.OperationalError) as error:
                found = f"an answer ({error})"
            if time.monotonic() > end:
                raise StackError(f"waited {RECOVERY_TIMEOUT_S} s in vain for {found}")
            last = found
            time.sleep(0.1)

    @staticmethod
    def _await(condition: Callable[[], int], timeout_s: float) -> int:
        with contextlib.suppress(StackError):
            return wait_until(condition, timeout_s=timeout_s)
        return 0

    def _say(self, news: str) -> None:
        now = time.time()
        clock = f"{time.strftime('%T', time.gmtime(now))}.{int(now % 1 * 10)}"
        print(f"{clock} {self._name}: {news}", file=sys.stderr)


def main() -> None:
    folder, build = map(Path, sys.argv[1:])
    outcome = Outcome()
    try:
        Run(pickle.loads((folder / TRIAL_FILE).read_bytes()), folder, build, outcome).run()
    except StackError as error:
        outcome.troubles.append(str(error))
    (folder / OUTCOME_FILE).write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    main()
