"""All the daemons together, under simulated bidders."""

import contextlib
from dataclasses import replace
from decimal import Decimal

import pytest

from market.campaigns import Request
from market.timing import QUICK
from market.wire import Verb
from support import CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

RELOADS = (Verb.ADD, Verb.ADD_LIST, Verb.DELETE)


class Shop:
    """One campaign with a budget of 1, whose banner is running on one bidder at a CPM of 2."""

    def __init__(self, world):
        self.world = world
        self.campaign = world.add_campaign(total_budget=1, name="Ping Pong é")
        self.banner = world.add_banner(self.campaign)
        world.start()
        self.bidder = world.start_bidder()
        self.wait_for_price(2)

    def wait_for_price(self, price, bidder=None):
        expected = [(str(self.banner), price)]
        wait_until(lambda: (bidder or self.bidder).prices().get(str(self.campaign)) == expected)

    def is_bidding(self):
        return self.bidder.offer(Request()) is not None

    def reason(self):
        return self.world.api("GetReason#", campaign=self.campaign)["reason"]

    def edit(self, table, assignment):
        self.world.database.execute(f"UPDATE {table} SET {assignment}")


@pytest.fixture
def shop(world):
    shop = Shop(world)
    yield shop
    assert shop.bidder.dead_listeners == {}


def test_a_campaign_bids_stops_on_its_budget_and_resumes_when_that_is_raised(world, shop):
    # With prediction it would end just short of the budget; see test_prediction.py.
    world[CONTROLLER].stop()
    world.start(CONTROLLER, settings={"budget.prediction": False})
    shop.edit("campaigns", "total_budget = 0.1")
    wait_until(lambda: shop.reason() == "Runnable")
    shop.wait_for_price(2)
    world.api("Update#", campaign=shop.campaign)
    exchange = world.start_exchange()
    shop.wait_for_price(0)
    exchange.stop()
    exchange.deliver()

    spent = exchange.spent(shop.campaign)
    assert spent >= Decimal("0.1")
    wait_until(lambda: world.api("GetValues#", campaign=shop.campaign)["total_value"] == spent)
    assert shop.reason().endswith("exceeds: 0.1.")
    assert world.api("ListCampaigns#")["campaigns"] == []
    node = world.api("GetCampaign#", campaign=shop.campaign)["node"]
    assert (node["name"], node["creatives"][0]["price"]) == ("Ping Pong é", 2)

    shop.edit("campaigns", "total_budget = 1000")
    shop.wait_for_price(2)
    assert world.api("ListCampaigns#")["campaigns"] == [str(shop.campaign)]
    assert len(shop.bidder.commands(*RELOADS)) == 1


def test_a_creative_stops_on_its_own_limit_and_one_with_deals_is_taken_out(world, shop):
    deal = world.add_banner(shop.campaign, deals="d1:9", total_basket_value="0.01")
    capped = world.add_banner(shop.campaign, total_basket_value="0.01")
    wait_until(lambda: len(shop.bidder.prices().get(str(shop.campaign), [])) == 3)
    world.produce_wins([win(shop.campaign, creative, 10) for creative in (deal, capped)])
    expected = {str(shop.campaign): [(str(shop.banner), 2), (str(capped), 0)]}
    wait_until(lambda: shop.bidder.prices() == expected)
    assert shop.reason() == "Runnable"


def test_edits_are_noticed_untold_and_a_bad_row_parks_only_its_campaign(world, shop):
    other = world.add_campaign()
    world.add_banner(other)
    world.database.execute("ALTER TABLE campaigns ADD bcat TEXT, ADD `odd``name` INT")
    rule = world.database.insert(
        "rtb_standards", rtbspecification="request.app.paid", operator="NEARLY", operand="1"
    )
    world.database.insert(
        "campaigns_rtb_standards", campaign_id=shop.campaign, rtb_standard_id=rule
    )
    wait_until(lambda: list(shop.bidder.prices()) == [str(other)])
    assert f"rtb_standards row {rule}" in shop.reason()

    world.database.execute("DELETE FROM campaigns_rtb_standards")
    shop.wait_for_price(2)


def test_new_and_restarted_bidders_are_brought_up_past_a_slow_list(world, shop):
    shop.wait_for_price(2, world.start_bidder("east:b.1", replace(QUICK, list_lag_s=0.3)))
    shop.bidder.crash()
    shop.wait_for_price(2, world.start_bidder())


def test_a_pause_that_was_lost_is_sent_again(world, shop):
    shop.bidder.deaf_to.add("commands")
    world.produce_wins([win(shop.campaign, shop.banner, 1000)])
    wait_until(lambda: shop.reason() != "Runnable")
    wait_until(lambda: world[MANAGER].metric("crosstalk_bidder_differences") == 1)
    shop.bidder.deaf_to.clear()
    shop.wait_for_price(0)


def test_bidders_stop_without_a_manager_and_its_return_sends_no_add(world, shop):
    receipts = "SELECT * FROM crosstalk_manager_memory WHERE section LIKE 'bidder %'"
    wait_until(lambda: len(world.database.execute(receipts)) == 2)
    world[MANAGER].kill()
    wait_until(lambda: shop.bidder.stopped)
    world[MANAGER].start()
    wait_until(shop.is_bidding)
    assert len(shop.bidder.commands(*RELOADS)) == 1

    assert world[MANAGER].stop() == 0
    wait_until(lambda: shop.bidder.stopped)


def test_a_second_manager_stands_by_and_takes_over(world, shop):
    standby = world.define(MANAGER, {"app.port": world.spare_port()}, name="standby")
    standby.start(wait=False)
    wait_until(lambda: "standing by" in standby.log())
    assert standby.metric("crosstalk_bidder_commands_total") == 0

    world[MANAGER].freeze()
    standby.wait_ready()
    world[MANAGER].thaw()
    wait_until(lambda: "standby" in world[MANAGER].request("/status").text)
    world.produce_wins([win(shop.campaign, shop.banner, 1000)])
    shop.wait_for_price(0)


def test_campaigns_pause_without_a_controller_and_resume_with_it(world, shop):
    world[CONTROLLER].kill()
    shop.wait_for_price(0)
    assert shop.reason().startswith("Spend is unknown")
    assert world.api("GetValues#")["error"]
    world[CONTROLLER].start()
    shop.wait_for_price(2)


def test_bidding_goes_on_after_the_store_restarts(world, shop):
    world[STORE].restart()
    shop.edit("banners", "bid_ecpm = 3")
    shop.wait_for_price(3)
    wait_until(shop.is_bidding)
    assert len(shop.bidder.commands(*RELOADS)) == 1


def test_while_mysql_is_away_campaigns_stay_and_budgets_still_stop_them(world, shop):
    world.mariadb.kill()
    wait_until(lambda: not world[MANAGER].is_ready())
    assert shop.is_bidding()
    assert "MySQL" in world.api("Update#", campaign=shop.campaign)["message"]
    world[STORE].restart()
    world.produce_wins([win(shop.campaign, shop.banner, 1000)])
    shop.wait_for_price(0)

    world.mariadb.start()
    shop.edit("campaigns", "total_budget = 5")
    shop.wait_for_price(2)


def test_a_manager_that_cannot_reach_the_lease_is_not_relayed(world):
    world.add_banner(world.add_campaign())
    world.start(STORE, CONTROLLER, CONSUMER)
    world.start(MANAGER, settings={"store.lease_port": world.spare_port()}, wait=False)
    bidder = world.start_bidder()
    withheld = "crosstalk_store_messages_withheld_total"
    wait_until(lambda: world[STORE].metric(withheld, reason="not_lease_holder") > 2)
    assert bidder.commands() == []
    assert "store.lease_port" in world[MANAGER].request("/status").text


def test_no_daemon_needs_another_in_order_to_start(world):
    campaign = world.add_campaign()
    world.add_banner(campaign)
    for program in (MANAGER, CONSUMER):
        world.start(program, wait=False)

    def campaign_is_served():
        with contextlib.suppress(OSError):
            return "node" in world.api("GetCampaign#", campaign=campaign)

    wait_until(campaign_is_served)
    assert world[MANAGER].request("/ready").status == 503
    world.start()
    assert world.api("GetReason#", campaign=campaign)["reason"] == "Runnable"
