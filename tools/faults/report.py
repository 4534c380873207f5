"""The figures of a run, for people."""

import statistics
from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from faults.schedule import KINDS, STORE_LOST
from faults.verdict import DEADMAN_BOUND_S, Outcome, by_kind, ledger_error

HEADINGS = ("Times", "At risk", "Landed", "Worst over", "In seconds", "Recovery, s", "Idle, s")


def print_report(outcomes: Sequence[Outcome]) -> None:
    kinds = by_kind(outcomes)
    table = Table("Fault", box=box.MARKDOWN)
    for heading in HEADINGS:
        table.add_column(heading, justify="right")
    for kind in filter(kinds.get, [*KINDS, STORE_LOST]):
        strikes = kinds[kind]
        table.add_row(
            str(kind),
            str(len(strikes)),
            str(sum(strike.at_risk for strike in strikes)),
            str(sum(strike.landed for strike in strikes)),
            f"{max(strike.over for strike in strikes):.2%}",
            f"{max(strike.over_s for strike in strikes):.1f}",
            f"{max(strike.recovery_s for strike in strikes):.1f}",
            f"{max(strike.idle_s for strike in strikes):.1f}",
        )
    Console(width=130).print(table)

    accounts = sum(len(outcome.accounts) for outcome in outcomes)
    print(f"Ledger error: {ledger_error(outcomes).normalize():f}, in {accounts} accounts")
    print(
        f"Kafka records: {sum(outcome.records for outcome in outcomes)}; "
        f"lost from the logs {sum(outcome.lost for outcome in outcomes)}, "
        f"repeated {sum(outcome.repeated for outcome in outcomes)}"
    )
    for sort in sorted({sort for outcome in outcomes for sort in outcome.unspent_s}):
        unspent = [seconds for outcome in outcomes for seconds in outcome.unspent_s.get(sort, [])]
        print(
            f"Left unspent by {len(unspent)} {sort}, in seconds of spending: "
            f"median {statistics.median(unspent):.2f}, worst {max(unspent):.2f}"
        )
    print(f"Held back for notices that seemed lost: {sum(one.missing for one in outcomes):.2f}")
    for loss in kinds.get(STORE_LOST, []):
        print(
            f"Without the store, the deadman key stopped the bidders after {loss.length_s:.1f} s; "
            f"the bound is {DEADMAN_BOUND_S} s"
        )
