"""What docs/deployment.md promises of the daemons: restarts, a restore, and life in a container."""

import json
import os
import subprocess
from decimal import Decimal

import pytest

from market.wire import Verb
from stack import backup, mysql
from stack.base import HOST
from stack.daemon import DAEMONS
from stack.mariadb import USER
from support import BUILD, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win


def spent(world, campaign):
    return world.api("GetValues#", campaign=campaign).get("total_value")


def test_restarting_each_daemon_under_load_loses_no_spend_and_reloads_no_campaign(world):
    campaign = world.add_campaign()
    world.add_banner(campaign)
    world.start()
    bidder = world.start_bidder()
    exchange = world.start_exchange(200)

    def wait_for_more_wins():
        before = exchange.spent(campaign)
        wait_until(lambda: exchange.spent(campaign) > before + Decimal("0.02"), timeout_s=90)

    wait_for_more_wins()
    for program in DAEMONS:
        assert world[program].stop() == 0
        world[program].start()
        wait_for_more_wins()

    exchange.stop()
    wait_until(lambda: spent(world, campaign) == exchange.spent(campaign))
    assert len(bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE)) == 1
    assert bidder.dead_listeners == {}


@pytest.mark.also_on_mysql
def test_a_restore_counts_later_wins_once_and_takes_bidders_back_to_the_backup(world):
    def db(command, stdin=b""):
        program, *arguments = (world.database.name if x == "rtb4free" else x for x in command)
        login = ["--no-defaults", f"--host={HOST}", f"--port={world.database.port}", f"-u{USER}"]
        mariadbs = program.replace("mysql", "mariadb").replace("dump", "-dump")
        is_mysql = isinstance(world.mariadb, mysql.MySql)
        return subprocess.check_output(
            [mysql.PROGRAMS / program if is_mysql else mariadbs, *login, *arguments],
            input=stdin,
            env={"PATH": os.environ["PATH"], "MYSQL_PWD": world.database.password},
        )

    def banners():
        return [banner for banner, _ in bidder.prices().get(str(campaign), [])]

    def remembered(condition):
        return world.database.execute(f"SELECT * FROM crosstalk_manager_memory WHERE {condition}")

    def forecasts():
        return world.database.execute("SELECT campaign FROM crosstalk_forecasts ORDER BY 1")

    campaign = world.add_campaign()
    banner = world.add_banner(campaign)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    bidder = world.start_bidder()
    early, late = ([win(campaign, banner, 10) for _ in range(count)] for count in (3, 4))
    world.produce_wins(early)
    wait_until(lambda: world.database.execute("SELECT * FROM crosstalk_spend_total"))
    wait_until(lambda: bidder.prices() == {str(campaign): [(str(banner), 2)]})
    wait_until(lambda: len(remembered("section LIKE 'bidder %'")) >= 2)
    wait_until(lambda: world.database.execute("SHOW TABLES LIKE 'crosstalk_forecasts'"))
    for name, missing in (("losing", 5), ("usual", 0)):
        world.database.execute(
            "INSERT INTO crosstalk_forecasts"
            f" VALUES ('US', '{name}', '1', 1000 * UNIX_TIMESTAMP() - 1, {missing}, '')"
        )
    saved = db(backup.DUMP)

    world.produce_wins([*late, early[0]])
    later_banner = world.add_banner(campaign)
    wait_until(lambda: spent(world, campaign) == Decimal("0.07"))
    wait_until(lambda: str(later_banner) in banners())

    for program in (MANAGER, CONTROLLER):
        world[program].stop()
    # A restore shows in the time of its tables, which has whole seconds.
    wait_until(lambda: remembered("entry = 'since' AND content < UNIX_TIMESTAMP()"))
    db(backup.LOAD, saved)
    (restored,) = world.database.execute("SELECT SUM(wins) AS wins FROM crosstalk_spend_total")
    assert restored["wins"] <= 3
    world.start(CONTROLLER, MANAGER)
    assert wait_until(lambda: spent(world, campaign)) == Decimal("0.07")
    wait_until(lambda: banners() == [str(banner)])
    assert {"campaign": b"losing"} in forecasts() and {"campaign": b"usual"} not in forecasts()


@pytest.mark.parametrize("is_empty", [True, False])
def test_only_an_empty_database_gets_the_campaign_tables(world, is_empty):
    def tables():
        found = (next(iter(row.values())) for row in world.database.execute("SHOW TABLES"))
        return {name for name in found if not name.startswith("crosstalk_")}

    stock = tables()
    # One of them stays, as after a start that was cut short.
    world.database.execute(f"DROP TABLE {', '.join(stock - {'report_commands'})}")
    if not is_empty:
        world.database.execute("CREATE TABLE invoices (id INT)")
    world.start(MANAGER, wait=False)
    if is_empty:
        wait_until(lambda: tables() == stock)
    else:
        wait_until(lambda: "campaigns' doesn't exist" in world[MANAGER].log())
        assert tables() == {"report_commands", "invoices"}


def test_a_daemon_that_waits_for_another_is_healthy_but_not_ready(world):
    assert "connect" in world.ctl("health", MANAGER, status=1)
    world.start(STORE)
    assert world.ctl("health", STORE, "--ready") == "OK\n"
    world.start(MANAGER, wait=False)
    wait_until(lambda: "serves HTTP" in world[MANAGER].log())
    assert world.ctl("health", MANAGER).startswith("DEGRADED\n")
    world.ctl("health", MANAGER, "--ready", status=1)


@pytest.mark.parametrize("saved", ["pa ss$JDBC", "pa ss$JDBC\n", "\ufeffpa ss$JDBC\r\n\r\n"])
def test_the_password_can_come_from_a_file(world, saved):
    (file := world.folder / "password").write_bytes(saved.encode())
    store = world.define(STORE)
    store.launch.env = {"PASSWORD": "", "PASSWORD_FILE": str(file), "SSL_CERT_FILE": "absent"}
    store.start()
    assert store.request("/metrics").status == 401
    assert store.request("/metrics", headers={"Authorization": "Bearer pa ss$JDBC"}).status == 200


def test_a_secrets_file_that_is_empty_or_absent_stops_the_start(tmp_path):
    def check(**env):
        command = [BUILD / "bin" / STORE, "--check"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    (tmp_path / "empty").write_text("\n")
    (tmp_path / "own.json").write_text(json.dumps({"read_token": "$TOKEN"}))
    assert "PASSWORD_FILE names an empty file" in check(PASSWORD_FILE="empty").stderr
    assert "Cannot read absent" in check(CROSSTALK_CONFIG="own.json", TOKEN_FILE="absent").stderr
    assert check(PASSWORD="given", PASSWORD_FILE="absent", TOKEN_FILE="absent").returncode == 0
