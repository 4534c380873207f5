"""The whole stack over real servers, with as many campaigns as a benchmark needs."""

import secrets
from collections.abc import Callable

from bench.harness import Bench
from market.bidder import Bidder
from market.link import KafkaEvents, StoreLink
from market.timing import STOCK
from stack.base import HOST, private_folder, wait_until
from stack.campaigns import FUTURE, PAST
from stack.daemon import DAEMONS
from stack.kafka import Kafka
from stack.mariadb import MariaDb

# MariaDB makes up the table seq_1_to_N.
CAMPAIGNS = """
INSERT INTO targets (id, name, list_of_domains, domain_targetting, country, devicetype)
  SELECT seq, 'A target', CONCAT('a', seq, '.example,b.example,c.example'), 'blacklist',
    'USA,CAN', '1,4,5' FROM seq_1_to_{count};
INSERT INTO campaigns (id, name, status, regions, activate_time, expire_time, ad_domain,
    total_budget, exchanges, target_id)
  SELECT seq, CONCAT('Campaign ', seq), 'runnable', 'US,EU', '{past}', '{future}',
    'shop.example', 1, 'nexage,adx', seq FROM seq_1_to_{count};
INSERT INTO banners (id, campaign_id, interval_start, width, height, bid_ecpm, contenttype, iurl,
    htmltemplate, created_at, updated_at)
  SELECT seq, 1 + (seq - 1) % {count}, '{past}', 300, 250, 2, 'html',
    CONCAT('https://cdn.example/', seq, '.png'),
    CONCAT('<a href="{{redirect_url}}/ad_id={{ad_id}}?url=https://shop.example/">',
      '<img src="https://cdn.example/', seq, '.png"></a><img src="{{pixel_url}}/{{bid_id}}">'),
    '{past}', '{past}' FROM seq_1_to_{banners};
INSERT INTO rtb_standards (id, rtbspecification, operator, operand, operand_type, operand_ordinal)
  SELECT seq, 'request.app.bundle', 'NOT_MEMBER', CONCAT('com.game', seq, ',com.other'), 'S', 'L'
  FROM seq_1_to_100;
INSERT INTO campaigns_rtb_standards SELECT seq, 1 + seq % 100 FROM seq_1_to_{count}
"""


class LoopRig:
    """Campaigns 1 to `count` have a budget of 1, a target, a rule and two banners each."""

    def __init__(self, bench: Bench, count: int) -> None:
        bench.build(*DAEMONS)
        self._bench = bench
        ports, folder = bench.ports(), private_folder(bench.folder / "servers")
        self.kafka = bench.own(Kafka(folder, ports.take(), ports.take()))
        self.mariadb = bench.own(MariaDb(folder, ports.take(), secrets.token_hex(16)))
        self.kafka.start(wait=False)
        self.mariadb.start()
        self.database = self.mariadb.create_database("bench")
        if count:
            self.database.execute(
                CAMPAIGNS.format(count=count, banners=2 * count, past=PAST, future=FUTURE)
            )
        self.kafka.wait_ready()
        self.stack = bench.deployment("stack", self.database.jdbc, self.kafka.brokers)

    def wait(self, condition: Callable[[], object], what: str) -> None:
        wait_until(condition, what)

    def wait_for_permits(self, count: int) -> None:
        self.wait(lambda: len(self.stack.api("ListCampaigns#")["campaigns"]) == count, "permits")

    def start_bidder(self, name: str = "bidder-1", events: KafkaEvents | None = None) -> Bidder:
        """One that reports as often as a stock bidder, but obeys without delay."""
        ports = (self.stack.ports[name] for name in ("PUBPORT", "SUBPORT", "INITPORT"))
        bidder = Bidder(name, StoreLink(HOST, *ports), events, timing=STOCK.scale_work(0))
        self._bench.cleanup.callback(bidder.crash)
        bidder.start()
        return bidder
