#include "simulation/services.hpp"

#include "budget-controller/controller.hpp"
#include "impressions-consumer/consumer.hpp"
#include "simulation/platform/database.hpp"
#include "spend-aggregator/bid_watch.hpp"

namespace crosstalk::sim {
namespace {

constexpr std::uint16_t link_port = 10601;

std::vector<Address> controllers_of(const Premise& premise) {
  std::vector<Address> addresses(premise.controllers);
  for (int index = 0; Address & address : addresses)
    address = {controller_address(index++), link_port};
  return addresses;
}

// The consumer is a Service only together with those of the other topics.
struct Consumer : Service {
  Consumer(Host& host, const consumer::Settings& settings) : of_wins{host, settings} {}
  std::vector<std::string> problems() const override { return of_wins.problems(); }

  consumer::Consumer of_wins;
};

template <typename ServiceType>
StartService start(const auto& settings) {
  return [settings](Host& host) { return std::make_unique<ServiceType>(host, settings); };
}

}  // namespace

std::string controller_address(int index) { return fmt::format("127.0.0.{}", index + 1); }

protocol::StoreChannels store_channels() {
  return {{{store_address, 6000}, "commands"}, {{store_address, 6001}, "responses"}, 6002, 6003};
}

StartService start_controller(const Premise& premise) {
  controller::Settings settings;
  settings.region = "US";
  if (premise.zone_offset != 0h) {
    settings.zone = budget::Zone::named(fmt::format("UTC{:+}", premise.zone_offset / 1h));
  }
  settings.link_port = link_port;
  settings.unstored_rows_max = premise.lacks_room ? 5 : 200'000;
  settings.history = controller::History::none;
  settings.predicts = premise.predicts;
  return start<controller::Controller>(settings);
}

StartService start_consumer(const Premise& premise) {
  return start<Consumer>(
      consumer::Settings{.controllers = controllers_of(premise),
                         .group = "consumers",
                         .topic = "wins",
                         .dead_letter_topic = "dead-letters",
                         .rules = {.repeat_window = chance(0.5) ? 10min : 6000ms}});
}

StartService start_aggregator(const Premise& premise) {
  using aggregator::BidWatch;
  return start<BidWatch>(BidWatch::Settings{.controllers = controllers_of(premise),
                                            .group = "aggregators",
                                            .bids_topic = "bids",
                                            .wins_topic = "wins"});
}

Manager::Manager(Host& host, const manager::Settings& settings)
    : helm{host, settings, [](const std::string&) {}}, poll_{host.loop} {
  poll_.after(between(1ms, 20ms), [this] { read_campaigns(); });
}

void Manager::read_campaigns() {
  poll_.after(2s, [this] { read_campaigns(); });
  const fleet::Campaigns& stored = Database::get().campaigns;
  if (Database::get().is_reachable() && stored != helm.plan().campaigns())
    helm.set_campaigns(stored);
}

StartService start_manager(const Premise& premise) {
  manager::Settings settings;
  settings.site.region = "US";
  settings.store = store_channels();
  settings.controller = controllers_of(premise);
  settings.sender = "crosstalk";
  settings.deadman_key = protocol::default_deadman_key;
  return start<Manager>(settings);
}

}  // namespace crosstalk::sim
