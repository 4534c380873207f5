"""Each command of /api: its result and its errors."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from market.wire import Verb
from support import CONTROLLER, MANAGER, wait_until, win


@pytest.fixture
def api(world):
    """Campaign 7: banner 9 with two deals, video 9 and banner 12. Campaign 8 is offline."""
    world.add_campaign(id=7, total_budget=8, budget_limit_daily=5, name="Shoes")
    world.add_banner(7, id=9, deals="a:b:3, c:4.5")
    world.add_video(7, id=9)
    world.add_banner(7, id=12)
    world.add_banner(world.add_campaign(id=8, status="offline"), id=13)
    world.settings["app.reasons_topic"] = f"{world.wins_topic}-reasons"
    world.start()
    return Api(world)


class Api:
    def __init__(self, world):
        self.world = world

    def __call__(self, command, /, **members):
        reply = self.world.api(command, **members)
        assert not reply["error"], reply
        return reply

    def error(self, command, /, **members):
        reply = self.world.api(command, **members)
        assert reply["error"], reply
        return reply["message"]

    def post(self, body):
        return self.world[MANAGER].request("/api?", body)

    def collect(self, reply):
        def finished():
            result = self.world.api("Future#", asyncid=reply["asyncid"])
            return not result.get("pending") and result

        return wait_until(finished)

    def bidder(self, name="bidder-1"):
        bidder = self.world.start_bidder(name)
        wait_until(lambda: ("12", 2) in bidder.prices().get("7", []))
        return bidder

    def audit(self):
        columns = "caller, command, subject, old_value, new_value"
        rows = self.world.database.execute(f"SELECT {columns} FROM crosstalk_audit ORDER BY id")
        return [tuple(row.values()) for row in rows]


def test_the_envelope_and_bad_requests(api):
    reply = api.post('{"username":"b", "password":"p", "campaign" : 7,"type" : "Ping#"}').json()
    assert abs(reply.pop("timestamp") - time.time() * 1000) < 60_000
    assert reply == {"type": "Ping#", "campaign": "7", "error": False}

    unknown = api.post('{"type":"ListCampagns#"}').json()
    assert (unknown["type"], unknown["command"]) == ("Unknown#", "ListCampagns#")
    assert unknown["message"] == "Unkown command: ListCampagns#"
    assert (api.post("").status, api.post("").json()["message"]) == (200, "empty command")
    for body, cause in [
        ('{"password":"hunter2" x', "not valid JSON at byte 23"),
        ("{}", "must name a command"),
        ('{"type":"Ping"}', "must name a command"),
        ('{"type":"StopBidder#","biddr":"x"}', "StopBidder# has no member biddr"),
        ("[" * 100_000, "must be a JSON object"),
    ]:
        refusal = api.post(body)
        assert refusal.status == 400
        assert cause in refusal.json()["message"]
        assert len(refusal.text) < 200
    assert api.post(" " * 2_000_000).status == 413
    assert api("Ping#", username="x" * 10_000)["type"] == "Ping#"


def test_reading_campaigns(api):
    assert api("ListCampaigns#")["campaigns"] == ["7"]
    node = api("GetCampaign#", campaign="7")["node"]
    assert [(each["impid"], each["price"]) for each in node["creatives"]] == [
        ("9", 2),
        ("12", 2),
        ("9", 8),
    ]
    assert api("GetJson#", campaign=7)["json"] == node
    assert api("GetCampaign#", campaign=8)["node"]["adId"] == "8"
    assert api.error("GetCampaign#", campaign=99) == "No such campaign"
    assert api.error("GetJson#", campaign=99) == "No such campaign: 99"
    assert api.error("GetJson#") == "GetJson# needs the member campaign"


def test_what_the_campaign_manager_sends(api, world):
    def rails(command, /, **members):
        body = {"username": "ben*", "password": "x", "type": command, **members}
        reply = world[MANAGER].request("/api", json.dumps(body, separators=(",", ":"))).json()
        assert not reply["error"], reply
        return reply

    later = {"async": True}
    world.database.execute("UPDATE campaigns SET status = 'runnable' WHERE id = 8")
    assert rails("Update#", campaign="8", **later)["message"] == "CAMPAIGN GOING ACTIVE: 8"
    assert rails("Delete#", campaign="8", **later)["async"] is True
    assert rails("Refresh#")["updated"] == ["7"]
    command = "load S3 set good_sites lists/sites.txt"
    assert rails("ConfigureAws#", command=command)["command"] == command

    world.database.execute("UPDATE campaigns SET regions = 'EU' WHERE id = 7")
    assert api.error("Update#", campaign=7) == "No such campaign: 7"
    assert api.error("AddCampaign#", campaign=7) == "Campaign is unknown: 7"
    assert api.error("Delete#", campaign=7) == "No such campaign: 7"
    world.database.execute("UPDATE campaigns SET status = 'offline' WHERE id = 8")
    updated = api("AddCampaign#", campaign=8)["updated"]
    assert updated == "CAMPAIGN GOING INACTIVE: 8, reason: Marked not runnable."


def test_a_delete_outlives_reloads_and_restarts_until_an_update(api, world):
    bidder = api.bidder()
    api("Delete#", campaign=7)
    world[MANAGER].restart()
    assert api("Refresh#")["updated"] == []
    wait_until(lambda: bidder.prices() == {})
    assert api("GetReason#", campaign=7)["reason"].startswith("Marked not runnable.")
    assert api("Update#", campaign=7)["message"] == "CAMPAIGN GOING ACTIVE: 7"
    wait_until(lambda: "7" in bidder.prices())
    assert [entry[4] for entry in api.audit()] == ['{"deleted":true}', '{"deleted":false}']


def test_a_refresh_interrupts_nothing_and_async_results_are_kept(api):
    bidders = [api.bidder("a"), api.bidder("b")]
    halts = [bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE) for bidder in bidders]
    for command in ("Refresh#", "GetStatus#"):
        started = api(command, **{"async": "true"})
        result = api.collect(started)
        assert [each["bidder"] for each in result["refreshList"]] == ["a", "b"]
        assert (result["type"], result["error"]) == ("Future#", False)
        assert api("Future#", asyncid=started["asyncid"])["message"] == "Nothing found"
    assert [bidder.commands(Verb.ADD, Verb.ADD_LIST, Verb.DELETE) for bidder in bidders] == halts
    assert api.error("Future#") == "Future# needs the member asyncid"


def test_reasons_have_their_figures_and_the_bidders_own(api, world):
    assert api("GetReason#")["reasons"] == ["7: Runnable", "8: Marked not runnable."]
    assert api("GetReason#", campaign=99)["reason"] == "Unknown campaign"
    assert api.error("GetReason#", campaign=7, creative=5) == "No such creative 5"

    api("SetBudget#", campaign=7, creative=12, hourly=1)
    world.produce_wins([win(7, 12, 1000)])
    wait_until(lambda: api("GetValues#", campaign=7)["total_value"] == 1)
    reason = api("GetReason#", campaign=7, creative=12)["reason"]
    assert reason == "Creative hourly cost: 1.0 exceeded: 1.0."
    assert api("GetReason#", campaign=7)["reason"] == "Runnable"
    api("SetBudget#", campaign=7, daily=0.5)
    assert api("GetReason#", campaign=7)["reason"] == "Campaign daily cost: 1.0 exceeded: 0.5."

    line = {"campaign": "7", "creative": "9", "exchange": "adx", "reason": "Too small"}
    line |= {"reasoncount": 3, "timestamp": int(time.time() * 1000)}
    record = f"{json.dumps(line)}\nnot JSON\n{json.dumps(line)}\n"
    world.kafka.produce(world.settings["app.reasons_topic"], [record])
    [no_bid] = wait_until(lambda: api("GetReason#", campaign=7)["nobids"])
    assert (no_bid["creative"], no_bid["reason"], no_bid["count"]) == ("9", "Too small", 6)
    assert api("GetReason#", campaign=7, creative=12)["nobids"] == []


def test_budgets_change_only_as_named_and_are_audited(api, world):
    def budget(**subject):
        reply = api("GetBudget#", campaign=7, **subject)
        return {name: reply[name] for name in reply if "budget" in name}

    first = budget()
    assert first == {"total_budget": 8, "budget_limit_daily": 5, "budget_limit_hourly": None}
    api("SetBudget#", campaign=7, total=8, daily=5, hourly=None)
    api.post(json.dumps({"type": "SetBudget#", "campaign": 7, **first}, default=str))
    assert (budget(), api.audit()) == (first, [])

    assert api("SetBudget#", campaign="7", hourly="0.000001", username="ben")["hourly"] > 0
    assert budget() == {**first, "budget_limit_hourly": Decimal("0.000001")}
    [(caller, command, subject, old, new)] = api.audit()
    assert (caller, command, subject) == ("ben@127.0.0.1", "SetBudget#", "campaign 7")
    assert ('"budget_limit_hourly":null' in old) and ('"budget_limit_hourly":0.000001' in new)

    api("SetBudget#", campaign=7, creative=9, adtype="video", total=2)
    assert budget(creative=9)["total_budget"] is None
    assert budget(creative=9, adtype="video")["total_budget"] == 2

    assert "needs the member total" in api.error("SetBudget#", campaign=7)
    assert "without a total" in api.error("SetBudget#", campaign=7, total=None)
    for bad in (-1, "", "1,5", 1e9, "0.0000001"):
        assert "daily" in api.error("SetBudget#", campaign=7, daily=bad)
    assert api.error("SetBudget#", campaign=99, total=1) == "No campaign defined: 99"
    assert api.error("GetBudget#", campaign="7 OR 1") == "No campaign defined: 7 OR 1"
    assert api.error("GetBudget#", campaign=7, creative=13) == "No campaign/creative defined: 7/13"

    world[MANAGER].stop()
    world.start(MANAGER, settings={"app.apiAcl": ["7"]})
    assert "not authorized" in api.error("SetBudget#", campaign="07", total=1)
    assert "not authorized" in api.error("SetPrice#", campaign=7, creative=9, price=1)


def test_prices_reach_mysql_and_the_bidders(api):
    bidder = api.bidder()
    reply = api.post('{ "campaign": "7", "creative": "12", "price": 0.060, "type": "SetPrice#"}')
    assert reply.json()["price"] == 0.06
    assert api("GetCampaign#", campaign=7)["node"]["creatives"][1]["price"] == Decimal("0.06")
    wait_until(lambda: ("12", 0.06) in bidder.prices()["7"])

    api("SetPrice#", campaign=7, creative=9, deal="a:b", price="7")
    reply = api("GetPrice#", campaign=7, creative=9)
    assert reply["price"] == 2
    assert reply["deals"] == [{"id": "a:b", "price": 7}, {"id": "c", "price": Decimal("4.5")}]
    assert api("GetPrice#", campaign=7, creative=9, adtype="video")["price"] == 8

    assert api.error("SetPrice#", campaign=7, creative=9) == "SetPrice# needs the member price"
    assert api.error("SetPrice#", campaign=7, creative=9, deal="x", price=1) == "No such deal: x"
    for command, members in (("GetPrice#", {}), ("SetPrice#", {"price": 1})):
        message = api.error(command, campaign=7, creative=13, **members)
        assert message == "No campaign/creative defined for 7/13"
    assert [entry[2] for entry in api.audit()] == ["banner 12", "banner 9"]


def test_spend_its_rate_and_the_overview(api, world):
    world.produce_wins([win(7, 12, "1.000001"), win(7, 9, 500, adtype="video"), win(8, 13, 250)])
    wait_until(lambda: api("GetValues#")["total_value"] == Decimal("0.751000001"))
    assert api("GetValues#", campaign=7, creative=12)["daily_value"] == Decimal("0.001000001")
    assert api("GetValues#", campaign=7, creative=9, adtype="banner")["total_value"] == 0
    assert api("GetValues#", campaign=99)["total_value"] == 0
    assert "banner or video" in api.error("GetValues#", campaign=7, adtype="audio")

    rate = api.post('{"type":"GetSpendRate#","campaign":"7","creative":"9","type":"video"}').json()
    assert (rate["totalSpend"], rate["minuteSpendAverage"], rate["std"]) == (0.5, 0.5, 0)
    assert api.error("GetSpendRate#", campaign=7, creative=5) == "No such creative 5"

    shoes, offline = api("GetOverview#")["campaigns"]
    assert (shoes["name"], shoes["state"], shoes["total_budget"]) == ("Shoes", "running", 8)
    assert (offline["state"], offline["total_value"]) == ("parked", Decimal("0.25"))

    world[CONTROLLER].kill()
    assert "unknown" in api.error("GetValues#")
    assert "total_value" not in api("GetOverview#", campaign=7)["campaigns"][0]


def test_stops_name_one_bidder_literally_and_outlive_restarts(api, world):
    dotted, other = api.bidder("east.1"), api.bidder("east-1")
    reply = api.post('{"type":"StopBidder#","biddder":"east.1"}').json()
    assert reply["refreshList"] == [{"bidder": "east.1", "stopped": True, "message": "stopped"}]
    assert (dotted.stopped, other.stopped) == (True, False)
    assert api.error("StopBidder#", bidder="east.*") == "No such bidder: east.*"
    assert api.error("StartBidder#", bidder="west") == "No such bidder: west"
    assert api.error("GetStatus#", bidder="west") == "Missing info for: west"

    world[MANAGER].restart()
    wait_until(lambda: [each["stopped"] for each in api("GetStatus#")["refreshList"]] == [0, 1])
    assert api("GetStatus#", bidder="east-1")["refreshList"][0]["campaigns"] == ["7"]
    wait_until(lambda: all("qps" in each for each in api("GetBiddersStatus#")["entries"]))
    assert dotted.stopped

    assert len(api("StartBidder#", bidder="*")["refreshList"]) == 2
    assert not dotted.stopped

    other.deaf_to.add("commands")
    assert api.error("StopBidder#").startswith("Timed out")
    other.deaf_to.clear()
    wait_until(lambda: other.stopped)


def test_a_stop_works_while_mysql_is_away_and_is_stored_afterwards(api, world):
    bidder = api.bidder()
    world.mariadb.kill()
    assert "MySQL is away" in api("StopBidder#")["message"]
    assert bidder.stopped
    assert "MySQL" in api.error("GetBudget#", campaign=7)
    assert "MySQL" in api.error("Refresh#")
    world.mariadb.start()
    assert wait_until(api.audit)[0][1:3] == ("StopBidder#", "all bidders")


def test_weights_and_lists_reach_later_bidders(api, world):
    first = api.bidder("a")
    result = api.collect(api("SetWeights#", campaign=7, weights="9=70, 12=30"))
    assert result["message"] == "Campaign weights set to: 12=30,9=70"
    api("ConfigureAws#", command="load S3 set sites old.txt")
    api("ConfigureAws#", command="load S3 set $sites new.txt")
    wait_until(lambda: any("new" in each.target for each in first.commands(Verb.LOAD_SYMBOL)))

    world[MANAGER].restart()
    second = api.bidder("b")
    wait_until(lambda: second.commands(Verb.SET_WEIGHTS))
    assert second.commands(Verb.LOAD_SYMBOL)[0].target == "load S3 set $sites new.txt"
    reply = api("GetWeights#", campaign=7)
    assert reply["weights"] == "12=30,9=70"
    results = api.collect(reply)["results"]
    assert [each["message"].startswith("Weights for 7") for each in results] == [True, True]

    for weights, cause in [
        ("9=x", "whole number"),
        ("9=1,9=2", "once"),
        ("5=1", "No such creative 5"),
        ("9=0", "above 0"),
    ]:
        assert cause in api.error("SetWeights#", campaign=7, weights=weights)
    assert "needs the member weights" in api.error("SetWeights#", campaign=7)
    assert api.error("GetWeights#", campaign=99) == "No such campaign: 99"
    assert "load S3 TYPE NAME KEY" in api.error("ConfigureAws#", command="lode S3 set a b")


def test_a_dump_is_one_file_without_secrets_and_the_log_can_be_followed(api, world):
    for _ in range(2):
        message = api("Dump#")["message"]
    [file] = world.folder.glob("crosstalk-dump*")
    assert message == f"Dumped {file}"
    assert json.loads(file.read_text())["campaigns"][0]["wanted_prices"] == [2, 2, 8]
    assert world.database.password not in file.read_text()
    file.unlink()
    file.mkdir()
    assert "Cannot write" in api.error("Dump#")

    with socket.create_connection(("127.0.0.1", world[MANAGER].port), timeout=30) as stream:
        stream.sendall(b"GET /log HTTP/1.1\r\n\r\n")
        lines = stream.makefile()
        assert any("text/plain" in line for line in lines)
        assert any("is following the log" in line for line in lines)
        api("Refresh#")
        assert any("Read 2 campaigns" in line for line in lines)


def test_a_command_that_waits_for_a_lock_holds_up_nothing_else(api, world):
    bidder = api.bidder()
    with world.database.connect() as holder, ThreadPoolExecutor() as pool:
        holder.begin()
        holder.cursor().execute("SELECT * FROM campaigns WHERE id = 8 FOR UPDATE")
        waiting = pool.submit(api, "SetBudget#", campaign=8, total=3)
        wait_until(
            lambda: (
                world.database.execute("SHOW STATUS LIKE 'Innodb_row_lock_current_waits'")[0][
                    "Value"
                ]
                != "0"
            )
        )
        assert api("GetBudget#", campaign=8)["total_budget"] == 1000
        api("SetBudget#", campaign=7, total=0)
        wait_until(lambda: ("12", 2) not in bidder.prices().get("7", []))
        assert not waiting.done()
        holder.rollback()
        assert waiting.result()["total"] == 3
