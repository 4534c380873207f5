"""What a bidder writes to Kafka about a bid and about a win."""

import json

from market.campaigns import Bid
from market.wire import PACKAGE, encode, now_ms

LATITUDE, LONGITUDE = 42.0, -71.0


def _win_url(bidder: str, bid: Bid, price: str) -> str:
    request = bid.request
    return (
        f"http://{bidder}:8080/rtb/win/{request.domain}/SITE/{request.exchange}/{price}"
        f"/{LATITUDE}/{LONGITUDE}/{bid.campaign}/{bid.creative}/{request.id}"
    )


def bid_record(bidder: str, bid: Bid) -> str:
    request = bid.request
    nurl = _win_url(bidder, bid, "${AUCTION_PRICE}")
    image = f"https://cdn.example.com/{bid.creative}.png"
    markup = f"<img src='{image}'>"
    offer = {"impid": "1", "id": request.id, "price": bid.price, "nurl": nurl, "adm": markup}
    offer |= {"adid": bid.campaign, "cid": bid.campaign, "crid": bid.creative}
    response = {"seatbid": [{"seat": "seat-1", "bid": [offer]}], "id": request.id, "cur": "USD"}
    members = {
        "width": request.width,
        "height": request.height,
        "lat": LATITUDE,
        "lon": LONGITUDE,
        "forwardUrl": markup,
        "imageUrl": image,
        "impid": "1",
        "adid": bid.campaign,
        "seat": request.exchange,
        "crid": bid.creative,
        "domain": request.domain,
        "xtime": 1,
        "oidStr": request.id,
        "exchange": request.exchange,
        "cost": bid.price,
        "dealId": request.deal,
        "timestamp": now_ms(),
        "origin": bidder,
        "adtype": request.adtype,
        "logtype": "bids",
        "responseBuffer": json.dumps(response, separators=(",", ":")),
        "nurl": nurl,
        "noBid": False,
    }
    return encode(members, f"{PACKAGE}.pojo.BidResponse")


def win_record(bidder: str, bid: Bid, price: str, cost: str, adtype: str, age_ms: int = 0) -> str:
    members = {
        "hash": bid.request.id,
        "cost": cost,
        "lat": str(LATITUDE),
        "lon": str(LONGITUDE),
        "adId": bid.campaign,
        "pubId": bid.request.exchange,
        "forward": _win_url(bidder, bid, price),
        "price": price,
        "cridId": bid.creative,
        "adm": "",
        "adtype": adtype,
        "domain": bid.request.domain,
        "bidtype": "SITE",
        "timestamp": now_ms() - age_ms,
        "origin": bidder,
        "type": "wins",
    }
    return encode(members, f"{PACKAGE}.pojo.WinObject")
