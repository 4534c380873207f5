"""Leaders that are killed, frozen and cut off, beside their standbys."""

import json
import subprocess
from decimal import Decimal

import pytest

from market.campaigns import Request
from relay import Relay
from stack.base import HOST
from stack.standby import define_standby_controller, define_standby_manager, leads
from support import AGGREGATOR, CONSUMER, CONTROLLER, INVENTORY, MANAGER, STORE, wait_until, win


def number(world, query):
    (value,) = world.database.execute(query)[0].values()
    return int(value or 0)


def stored_spend(world):
    nanos = number(world, "SELECT SUM(spend_nanos) FROM crosstalk_spend_total")
    return Decimal(nanos) / 10**9


def epoch(world, role="controller"):
    return number(world, f"SELECT MAX(epoch) FROM crosstalk_leaders WHERE role = '{role}'")


def spend(world, amount, total):
    """Wins for that amount, which the manager must then show as part of `total`."""
    world.produce_wins([win(1, 1, 1000) for _ in range(amount)])
    wait_until(lambda: world.api("GetValues#", campaign=1).get("total_value") == total)


def start_bidding(world, *programs, **campaign):
    world.add_banner(world.add_campaign(id=1, total_budget=10, **campaign), id=1)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER, *programs)
    bidder = world.start_bidder()
    wait_until(lambda: bidder.offer(Request()))
    return bidder


def start_standby(standby):
    standby.start(wait=False)
    wait_until(lambda: "standing by" in standby.log())


def is_paused(bidder):
    return bidder.prices() == {"1": [("1", 0)]}


def test_controllers_take_over_from_one_that_is_killed_or_frozen(world):
    second = define_standby_controller(world, world.spare_port)
    bidder = start_bidding(world, AGGREGATOR, INVENTORY)
    first = world[CONTROLLER]
    start_standby(second)
    second.wait_ready()
    assert (leads(first), leads(second)) == (True, False)
    assert "standby" in second.request("/budget").text

    def gate_admits():
        return world[INVENTORY].request("/inventory", '{"adGroupId":7,"domain":"a.com"}').json()

    account = json.dumps({"dailyBudget": 1000, "itemPrice": 0.2})
    assert world[MANAGER].request("/budget/7", account, method="PUT").status == 200
    spend(world, 1, total=1)
    first.kill()
    spend(world, 2, total=3)
    start_standby(first)
    assert (leads(first), leads(second), epoch(world)) == (False, True, 2)

    second.freeze()
    spend(world, 3, total=6)
    wait_until(lambda: gate_admits() is True)
    wait_until(lambda: first.metric("crosstalk_bids_age_seconds") < 10)
    assert world[MANAGER].request("/budget/7").status == 200
    second.thaw()
    assert second.request("/budget/7", account, method="PUT").status == 503
    wait_until(lambda: "has taken over" in second.log())

    spend(world, 4, total=10)
    wait_until(lambda: is_paused(bidder) and stored_spend(world) == 10)
    assert epoch(world) == 3


def test_a_leader_cut_off_from_mysql_is_replaced_and_told_so_by_its_clients(world):
    second = define_standby_controller(world, world.spare_port)
    with Relay(world.mariadb.port) as route:
        login = world.database.jdbc.replace(f":{world.mariadb.port}/", f":{route.port}/")
        world.start(CONTROLLER, settings={"mysql.login": login})
        bidder = start_bidding(world)
        start_standby(second)
        spend(world, 1, total=1)
        route.is_cut = True
        spend(world, 2, total=3)
        wait_until(lambda: leads(second) and not leads(world[CONTROLLER]))
        route.is_cut = False
        world[CONTROLLER].wait_ready()

        # Without MySQL nobody can take over, and the leader still stops what has spent its budget.
        wait_until(lambda: stored_spend(world) == 3 and bidder.offer(Request()))
        world.mariadb.kill()
        spend(world, 7, total=10)
        wait_until(lambda: is_paused(bidder))
        world.mariadb.start()
        wait_until(lambda: stored_spend(world) == 10)


@pytest.mark.also_on_mysql
def test_no_write_of_an_earlier_epoch_is_stored(world):
    """The leader is kept from learning of its successor, whose first step is all that is done."""
    world.add_banner(world.add_campaign(id=1, total_budget=10, regions="US,EU"), id=1)
    world.start(STORE, CONTROLLER, CONSUMER, MANAGER)
    controller = world[CONTROLLER]
    account = json.dumps({"dailyBudget": 1000, "itemPrice": 0.2})
    assert controller.request("/budget/7", account, method="PUT").status == 200
    spend(world, 1, total=1)
    wait_until(lambda: stored_spend(world) == 1)

    def tables():
        names = ["spend_total", "positions", "slices", "forecasts", "ad_groups"]
        return [world.database.execute(f"SELECT * FROM crosstalk_{name}") for name in names]

    seat = "LEFT(CONCAT('crosstalk_', SHA2(CONCAT(DATABASE(), '/US/controller'), 256)), 64)"
    controller.freeze()
    world.produce_wins([win(1, 1, 1000) for _ in range(5)])
    with world.database.connect() as successor, successor.cursor() as cursor:
        cursor.execute(f"SELECT GET_LOCK({seat}, 60)")
        cursor.execute("UPDATE crosstalk_leaders SET epoch = epoch + 1 WHERE role = 'controller'")
        before = tables()
        controller.thaw()
        assert controller.request("/budget/actual/7", "", method="PUT").status == 503
        wait_until(lambda: world.api("GetReason#", campaign=1)["reason"] != "Runnable")
        assert controller.stop() == 0
        assert tables() == before


def test_a_copy_that_nobody_talks_to_never_leads(world):
    ports = {f"controller.{name}_port": world.spare_port() for name in ("link", "http")}
    stray = world.define(CONTROLLER, ports, "stray")
    stray.start()
    world.start(CONTROLLER, CONSUMER)
    world.produce_wins([win(1, 1, 1000)])
    wait_until(lambda: stored_spend(world) == 1)
    world[CONTROLLER].restart()
    world.produce_wins([win(1, 1, 1000)])
    wait_until(lambda: stored_spend(world) == 2)
    assert (leads(stray), epoch(world)) == (False, 2)


def test_the_leader_is_found_behind_one_name(world):
    """Clients get an /etc/hosts of their own, where the name has both controllers' addresses."""
    hosts = world.folder / "hosts"
    hosts.write_text("127.0.0.1 controllers\n127.0.0.2 controllers\n")
    script = f'mount --bind {hosts} /etc/hosts && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    if subprocess.run([*wrapper, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no mount namespace")
    world.settings["controller.host"] = "controllers"
    second = world.define(CONTROLLER, {"listen": "127.0.0.2"}, "second")
    second.host = "127.0.0.2"
    for program in (CONSUMER, MANAGER):
        world.define(program).wrapper = [*wrapper, "env", "RESOLV_MULTI=on"]
    second.start()
    world.start(CONSUMER)
    wait_until(lambda: leads(second))
    start_bidding(world)
    spend(world, 1, total=1)
    assert world[MANAGER].request("/budget").status == 200
    second.kill()
    spend(world, 1, total=2)
    assert world[MANAGER].request("/budget").status == 200


def test_a_manager_that_wakes_commands_nobody_and_stores_nothing(world):
    bidder = start_bidding(world)
    first, second = world[MANAGER], define_standby_manager(world, world.spare_port)
    start_standby(second)
    both = f"{HOST}:{first.port},{HOST}:{second.port}"

    # The first holds a start that it could not store, when the second takes over with a stop.
    world.ctl("--url", both, "stop", "--all")
    world.mariadb.kill()
    wait_until(lambda: not first.is_ready())
    assert "MySQL is away" in world.api("StartBidder#")["message"]
    wait_until(lambda: not bidder.stopped)
    first.freeze()
    world.mariadb.start()
    wait_until(lambda: leads(second) and second.is_ready() and bidder.stopped)
    assert epoch(world, "manager") == 2

    memory = "SELECT * FROM crosstalk_manager_memory WHERE section NOT LIKE 'bidder%'"
    before = world.database.execute(memory)
    first.thaw()
    wait_until(lambda: "are dropped" in first.log() and "standing by" in first.log())
    assert "standby" in world.api("StartBidder#")["message"]
    assert world.database.execute(memory) == before
    assert bidder.stopped
    world.ctl("--url", both, "start", "--all")
    wait_until(lambda: bidder.offer(Request()))


def test_a_standby_that_knows_the_managers_passes_commands_on(world):
    bidder = start_bidding(world)
    port = world.spare_port()
    managers = [f"{HOST}:{port}", f"{HOST}:{world[MANAGER].port}"]
    standby = world.define(MANAGER, {"app.port": port, "app.managers": managers}, "standby")
    standby.start()
    assert not leads(standby)
    assert standby.request("/api", '{"type":"StopBidder#"}').json()["refreshList"]
    wait_until(lambda: bidder.stopped)
    assert world[MANAGER].metric("crosstalk_api_commands_total", type="StopBidder#") == 1


def test_a_bidder_that_missed_commands_while_the_store_was_down_is_brought_back(world):
    bidder = start_bidding(world)
    world[STORE].kill()
    world.add_banner(world.add_campaign(id=2), id=2)
    spend(world, 10, total=10)
    wait_until(lambda: world.api("ListCampaigns#")["campaigns"] == ["2"])
    assert bidder.prices() == {"1": [("1", 2)]}
    world[STORE].start()
    wait_until(lambda: bidder.prices() == {"1": [("1", 0)], "2": [("2", 2)]})
    wait_until(lambda: bidder.offer(Request()))
