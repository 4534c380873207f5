"""Rows in MariaDB, through the manager, against what the Java Crosstalk made of the same rows."""

import json

import pytest

from support import cases, wait_until


def canonical(campaign):
    """As text, since 1 and 1.0 differ to a bidder. The order of nodes has no meaning."""
    for owner in (campaign, *campaign["creatives"]):
        owner["attributes"].sort(key=lambda node: json.dumps(node, sort_keys=True, default=float))
    return json.dumps(campaign, sort_keys=True, indent=1, default=float)


def node(owner, name):
    (found,) = (each for each in owner["attributes"] if each["name"] == name)
    return found


def correct_or_rules(java):
    """Each child becomes what its rule is when it stands alone in another campaign."""
    alone = {
        each["name"]: each
        for campaign in (java["111"], java["112"])
        for owner in (campaign, *campaign["creatives"])
        for each in owner["attributes"]
    }
    for owner, rules in ((java["113"], (1, 13, 14, 19)), (java["113"]["creatives"][0], (15, 17))):
        children = [{**alone[f"id={rule}"], "notPresentOk": False} for rule in rules]
        node(owner, "ortest")["value"] = children


def correct_bounds(campaign):
    for rule in campaign["attributes"]:
        rule["value"] = [float(bound) for bound in rule["value"]]


def correct_lost_settings(campaign):
    names = [node(campaign, name) for name in ("carrier", "country", "make", "model")]
    for each in (*names, *node(campaign, "ortest")["value"]):
        each["value"] = [item.strip() for item in each["value"]]
    campaign["attributes"].append(
        {
            "name": "LATLON",
            "op": "INRANGE",
            "value": [{"lat": 51.4779, "lon": 0.0, "range": 10000.0}],
            "notPresentOk": True,
            "bidRequestValues": ["device", "geo"],
        }
    )
    banner, video = campaign["creatives"]
    banner["dimensions"][0].update(leftY=480, rightY=600)
    video["videoProtocol"] = 3
    campaign["forensiq"] = True
    campaign["frequencyCap"] = {
        "capSpecification": ["device.ifa"],
        "capFrequency": 3,
        "capTimeout": 3600,
        "capTimeUnit": "minutes",
    }


@pytest.fixture
def manager(world):
    world.database.execute(cases("campaigns/rows.sql").read_text(encoding="utf-8"))
    world.start()
    wait_until(lambda: "node" in world.api("GetCampaign#", campaign="116"))
    return world


def test_campaigns_equal_the_javas_but_for_its_faults(manager):
    expected = json.loads(cases("campaigns/expected.json").read_text(encoding="utf-8"))
    java = {campaign["adId"]: campaign for campaign in expected}
    correct_or_rules(java)
    correct_bounds(java["114"])
    correct_lost_settings(java["116"])
    del java["115"]

    assert len(java) == 15
    for campaign, right in java.items():
        assert canonical(manager.api("GetCampaign#", campaign=campaign)["node"]) == canonical(right)
        assert " row " not in manager.api("GetReason#", campaign=campaign)["reason"]


def test_unreadable_rules_park_their_campaign_until_they_are_unlinked(manager):
    def reason():
        return manager.api("GetReason#", campaign="115")["reason"]

    assert "rtb_standards row 25, operator" in reason()
    assert "rtb_standards row 26, operand" in reason()
    assert "row 27" not in reason()

    manager.database.execute(
        "DELETE FROM campaigns_rtb_standards WHERE rtb_standard_id IN (25, 26)"
    )
    wait_until(lambda: "rtb_standards" not in reason())
    assert node(manager.api("GetCampaign#", campaign="115")["node"], "id=27")["value"] == "Chess"
