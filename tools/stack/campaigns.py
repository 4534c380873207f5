"""Runnable campaigns in a few words. Keyword arguments are columns, and replace the defaults."""

from stack.deployment import REGION
from stack.mariadb import Database

PAST = "2020-01-01 00:00:00"
FUTURE = "2099-01-01 00:00:00"
FLIGHT = {"interval_start": PAST, "interval_end": FUTURE, "created_at": PAST, "updated_at": PAST}


def add_campaign(database: Database, **columns: object) -> int:
    """A campaign that targets everything. It runs once it has a creative."""
    defaults = {
        "name": "A campaign",
        "status": "runnable",
        "regions": REGION,
        "activate_time": PAST,
        "expire_time": FUTURE,
        "ad_domain": "advertiser.example.com",
        "total_budget": 1000,
        "target_id": database.insert("targets", name="Everything"),
    }
    return database.insert("campaigns", **(defaults | columns))


def add_banner(database: Database, campaign_id: int, **columns: object) -> int:
    defaults = {
        "campaign_id": campaign_id,
        "name": "A banner",
        "width": 320,
        "height": 50,
        "bid_ecpm": 2,
        "contenttype": "text/html",
        "iurl": "https://cdn.example.com/banner.png",
        "htmltemplate": "<img src='https://cdn.example.com/banner.png'>",
    }
    return database.insert("banners", **(FLIGHT | defaults | columns))


def add_video(database: Database, campaign_id: int, **columns: object) -> int:
    defaults = {
        "campaign_id": campaign_id,
        "name": "A video",
        "vast_video_width": 640,
        "vast_video_height": 480,
        "bid_ecpm": 8,
        "vast_video_linerarity": 1,
        "vast_video_duration": 15,
        "mime_type": "video/mp4",
        "vast_video_outgoing_file": '<VAST version="2.0"></VAST>',
    }
    return database.insert("banner_videos", **(FLIGHT | defaults | columns))
