"""The schedule and the verdict of tools/chaos. A run itself takes minutes, and is no test."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

import pytest

from faults.report import print_report
from faults.schedule import FAULTS_PER_STACK_MAX, KINDS, STORE_LOST, Kind, plan
from faults.verdict import Account, Outcome, Strike, failures
from stack.daemon import DAEMONS, STORE

STRIKE = Strike(Kind("kill", "kafka"), at_risk=1, length_s=5, recovery_s=9, idle_s=3)
ACCOUNT = Account("campaign 2", Decimal(4), Decimal("4.04"), Decimal("4.04"))
GOOD = Outcome([STRIKE], [ACCOUNT], records=2)


def faults_of(trials):
    return [fault for trial in trials for fault in trial.faults]


def test_a_seed_gives_the_same_faults_and_another_gives_others():
    assert plan(7, 200) == plan(7, 200) != plan(8, 200)


def test_every_process_suffers_each_kind_of_fault_equally_often():
    counts = Counter(fault.kind for fault in faults_of(plan(1, 200)))
    assert counts.pop(STORE_LOST) == 1
    assert counts.total() == 200
    assert max(counts.values()) - min(counts[kind] for kind in KINDS) <= 1
    for target in (*DAEMONS, "kafka", "mariadb"):
        assert all(Kind(verb, target) in counts for verb in ("kill", "freeze", "cut"))


def test_all_faults_but_the_stores_would_overspend_if_nothing_were_done():
    for trial in plan(1, 500):
        assert len(trial.faults) <= FAULTS_PER_STACK_MAX
        for fault in trial.faults:
            assert fault.kind.target == STORE or fault.length_s > trial.gone_in_s / 100


def test_kinds_can_be_chosen_and_budgets_sized():
    [trial] = plan(1, 4, only=["Kill Kafka", "fill kafka"], gone_in_s=20)
    assert Counter(str(fault.kind) for fault in trial.faults) == {"kill kafka": 2, "fill kafka": 2}
    assert trial.gone_in_s == 20
    assert plan(1, 4, only=["flood"]) == []


def test_exactly_one_percent_over_passes_and_is_reported(capsys):
    assert failures([GOOD]) == []
    print_report([GOOD, replace(GOOD, strikes=[replace(STRIKE, over=0.0042)])])
    [row] = [line for line in capsys.readouterr().out.splitlines() if "kill kafka" in line]
    assert [cell.strip() for cell in row.split("|")[2:6]] == ["2", "2", "0", "0.42%"]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"accounts": [replace(ACCOUNT, booked=Decimal("4.040000001"))]}, "the ledger has"),
        ({"accounts": [replace(ACCOUNT, budget=Decimal("3.999"))]}, "1.03% over"),
        ({"strikes": [replace(STRIKE, at_risk=0)]}, "kill kafka proves nothing"),
        ({"strikes": [replace(STRIKE, kind=STORE_LOST, length_s=78)]}, "bid for 78.0 s"),
        ({"records": 0}, "no record"),
        ({"troubles": ["inventory exited"]}, "inventory exited"),
    ],
)
def test_each_broken_promise_fails_the_run(changes, complaint):
    [failure] = failures([replace(GOOD, **changes)])
    assert complaint in failure


def test_a_lost_record_does_not_hide_a_repeated_one():
    outcome = replace(GOOD)
    outcome.compare_logs([b"a", b"a", b"b"], [b"a", b"b", b"b"])
    assert failures([outcome]) == ["stack 1: the logs lack 1 records, and repeat 1"]


def test_losing_the_store_excuses_overspend_but_not_the_ledger():
    loss = Outcome([replace(STRIKE, kind=STORE_LOST, length_s=74)], records=2)
    over = replace(ACCOUNT, budget=Decimal(1))
    assert failures([replace(loss, accounts=[over])]) == []
    assert failures([replace(loss, accounts=[replace(over, booked=Decimal(1))])])
