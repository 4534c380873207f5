#include "simulation/exchange.hpp"

#include "fakes/bidder.hpp"
#include "simulation/platform/kafka.hpp"

namespace crosstalk::sim {

void Exchange::run_until(Instant end) {
  ends_at_ = end;
  platform().after(between(1ms, 2 * premise_.auction_period), [this] {
    if (now() > ends_at_) return;
    hold_auction();
    run_until(ends_at_);
  });
}

void Exchange::hold_auction() {
  const fleet::FakeBidder* bidder = site_.bidder(between(0, premise_.bidders - 1));
  if (bidder == nullptr || bidder->stopped) return;
  std::vector<Win> offers;
  for (const auto& [id, campaign] : bidder->campaigns) {
    for (const fleet::FakeBidder::Creative& creative : campaign.creatives) {
      if (!creative.bids()) continue;
      const Money bid = creative.has_deals ? Money::parse_cpm("3").value() : creative.price;
      offers.push_back({std::to_string(++auctions_), id, creative.id, bid});
    }
  }
  if (offers.empty()) return;

  Win win = any_of(offers);
  win.price = Money::from_nanos(between(win.bid.nanos() / 2, win.bid.nanos()));
  if (premise_.has_aggregator) {
    write({}, [win] {
      Kafka::get().append("bids", 0,
                          fmt::format(R"({{"adid":"{}","crid":"{}","oidStr":"{}"}})", win.campaign,
                                      win.creative, win.request));
    });
  }
  if (chance(0.8)) write(spread(5ms, premise_.notice_delay_max), [this, win] { notify(win); });
}

void Exchange::notify(Win win) {
  const bool has_price = chance(0.98);
  if (!has_price) win.price = win.bid;
  const WallTime time = platform().true_wall();
  const std::string record = fmt::format(
      R"({{"hash":"{}","adId":"{}","cridId":"{}","adtype":"banner","pubId":"x","price":"{}",)"
      R"("cost":"{}","timestamp":{}}})",
      win.request, win.campaign, win.creative, has_price ? win.price.cpm_text() : "${PRICE}",
      win.bid.cpm_text(), epoch_ms(time));
  Kafka& kafka = Kafka::get();
  const auto partition = static_cast<std::int32_t>(between(0, std::ssize(kafka.topic("wins")) - 1));

  trace("campaign {} wins at {}: wins/{}/{}", win.campaign, win.price.cpm_text(), partition,
        kafka.topic("wins")[partition].size());
  reached("wins");
  kafka.append("wins", partition, record);
  truth_.note_record(partition, Truth::Charge{{win.campaign, win.creative,
                                               premise_.start_of(budget::Span::hour, time)},
                                              win.price});
  watchman_.check();

  if (chance(0.1)) {
    write(spread(1ms, 2s), [this, partition, record, time] {
      if (platform().true_wall() > time + 2s) return;  // It could have left the repeat window.
      reached("wins repeated");
      Kafka::get().append("wins", partition, record);
      truth_.note_record(partition, std::nullopt);
    });
  }
  if (chance(0.02)) {
    reached("dead letters");
    kafka.append("wins", partition, "{\"adId\":");
    truth_.note_record(partition, std::nullopt, true);
  }
}

void Exchange::write(Duration delay, const Task& task) {
  ++unwritten_;
  platform().after(delay, [this, task] {
    --unwritten_;
    now() < Kafka::get().down_until ? write(Kafka::get().down_until - now(), task) : task();
  });
}

}  // namespace crosstalk::sim
