"""A typed client of the Crosstalk API. Money is Decimal, and never passes through a float."""

from crosstalk_client.client import Client
from crosstalk_client.results import (
    Bidder,
    Budget,
    Campaign,
    CreativeReason,
    Forecast,
    NoBid,
    Pacing,
    Price,
    Reason,
    Report,
    ReportRow,
    Spend,
)
from crosstalk_client.transport import CommandFailed, CrosstalkError, Denied, Unreachable

__all__ = [
    "Bidder",
    "Budget",
    "Campaign",
    "Client",
    "CommandFailed",
    "CreativeReason",
    "CrosstalkError",
    "Denied",
    "Forecast",
    "NoBid",
    "Pacing",
    "Price",
    "Reason",
    "Report",
    "ReportRow",
    "Spend",
    "Unreachable",
]
