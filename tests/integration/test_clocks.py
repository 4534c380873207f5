"""A controller whose clock was a day ahead, and is set right."""

import json
import time
from decimal import Decimal

from support import BUILD, CONSUMER, CONTROLLER, MANAGER, STORE, wait_until, win

DAY_S = 24 * 3600


def test_the_spend_of_a_day_is_back_when_the_clock_returns_to_it(world):
    # A past noon, so that no midnight comes and no consumer takes the win for one of the future.
    noon = (int(time.time()) // DAY_S - 2) * DAY_S + DAY_S // 2

    def set_clock(to):
        draft = world.folder / "clock-shift.new"
        draft.write_text(str(to - int(time.time()) + 60))
        draft.replace(world.folder / "clock-shift")

    def campaign_spend():
        values = world.api("GetValues#", campaign="1")
        return [
            Decimal(str(values.get(f"{span}_value", -1))) for span in ("total", "daily", "hourly")
        ]

    def group_spend():
        return controller.request("/budget/poll/7").json().get("actual")

    world.add_banner(world.add_campaign(id=1), id=1)
    controller = world.define(CONTROLLER)
    controller.launch.env = {
        "LD_PRELOAD": str(BUILD / "tests/libshifted_clock.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    set_clock(noon)
    controller.start()
    world.start(STORE, CONSUMER, MANAGER)
    world.produce_wins([win(1, 1, 1000, timestamp=noon * 1000)])
    account = json.dumps({"dailyBudget": 1, "itemPrice": 0.25})
    assert controller.request("/budget/7", account, method="PUT").status == 200
    assert controller.request("/budget/actual/7", method="PUT").status == 200
    wait_until(lambda: campaign_spend() == [1, 1, 1] and group_spend() == 0.25)

    set_clock(noon + DAY_S)
    controller.restart()
    wait_until(lambda: campaign_spend() == [1, 0, 0] and group_spend() == 0)

    set_clock(noon)
    wait_until(lambda: campaign_spend() == [1, 1, 1], "the campaign's day")
    wait_until(lambda: group_spend() == 0.25, "the ad group's day")
