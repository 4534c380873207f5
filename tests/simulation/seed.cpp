#include "simulation/seed.hpp"

#include "simulation/bidder.hpp"
#include "simulation/exchange.hpp"
#include "simulation/faults.hpp"
#include "simulation/platform/database.hpp"
#include "simulation/platform/kafka.hpp"
#include "simulation/platform/network.hpp"
#include "simulation/services.hpp"

namespace crosstalk::sim {
namespace {

constexpr Duration watch_period = 50ms;
// A bidder that is forgotten or thought wrongly of is heard again within 15 s.
constexpr Duration convergence_max = 60s;
constexpr std::int64_t steps_max = 500'000;

class World {
 public:
  World() {
    platform().start = premise_.start;
    kafka_.topic("wins").resize(premise_.partitions);
    site_.stores.emplace_back("store", store_address, start_store());
    const StartService controller = start_controller(premise_);
    for (int index = 0; index < premise_.controllers; ++index) {
      site_.controllers.emplace_back(fmt::format("controller{}", index + 1),
                                     controller_address(index), controller);
    }
    add(site_.managers, "manager", premise_.managers, start_manager(premise_));
    add(site_.consumers, "consumer", premise_.consumers, start_consumer(premise_));
    add(site_.aggregators, "aggregator", premise_.has_aggregator ? 1 : 0,
        start_aggregator(premise_));
    for (int index = 0; index < premise_.bidders; ++index) {
      const Bidder::Listener listener{[this] { watchman_.check(); },
                                      [this, index] { watchman_.pardon(index); }};
      add(site_.bidders, "bidder", 1, [listener](Host& host) {
        return std::make_unique<Bidder>(host, store_channels(), listener);
      });
    }
  }

  void run() {
    describe();
    for (Daemon* daemon : site_.daemons()) daemon->start();
    exchange_.run_until(premise_.faults_last);
    faults_.strike_until(premise_.faults_last);
    watch();
    while (!has_converged_) {
      platform().step();
      if (platform().steps() > steps_max) throw Violation{"convergence: the daemons never rest"};
      if (database_.take_ledger_change()) truth_.check_ledger();
    }
    count_landings();
  }

 private:
  static void add(Site::Group& group, std::string_view name, int count, const StartService& start) {
    for (; count > 0; --count)
      group.emplace_back(fmt::format("{}{}", name, group.size() + 1), "", start);
  }

  void describe() const {
    const WallTime midnight = premise_.start_of(budget::Span::day, premise_.start) + 24h;
    trace("midnight is in {} ms, and prediction is {}", (midnight - premise_.start).count(),
          premise_.predicts ? "on" : "off");
    for (const auto& [campaign, creative, span, amount] : premise_.limits) {
      trace("campaign {} {} may spend {} CPM {}", campaign, creative, amount.cpm_text(),
            std::array{"in all", "a day", "an hour"}.at(static_cast<std::size_t>(span)));
    }
    if (midnight < premise_.start + premise_.faults_last) reached("midnights");
  }

  void watch() {
    platform().after(watch_period, [this] { watch(); });
    if (!database_.unknown_statement.empty()) {
      throw Violation{fmt::format("model: add {} to tests/simulation/platform/statements.cpp",
                                  database_.unknown_statement)};
    }
    watchman_.check();
    if (!faults_.are_over() || !exchange_.is_settled()) {
      calm_since_ = now();
      return;
    }
    const std::optional<std::string> difference =
        truth_.ledger_is_complete() ? user_.find_difference() : "the ledger lacks some spend";
    has_converged_ = !difference;
    if (difference && now() > calm_since_ + convergence_max) {
      throw Violation{fmt::format("convergence: {} s after the last fault, {}",
                                  convergence_max / 1s, *difference)};
    }
  }

  void count_landings() const {
    for (const Limit& limit : premise_.limits) {
      const Money spent = truth_.spent(limit, platform().true_wall());
      if (premise_.predicts && spent + spent > limit.amount && spent <= limit.amount) {
        reached("predicted landings within the limit");
      }
    }
    platform().reach["steps"] = platform().steps();
    platform().reach["simulated seconds"] = now() / 1s;
  }

  Network network_;
  Kafka kafka_;
  Database database_;
  Premise premise_ = Premise::draw();
  Site site_;
  Truth truth_{premise_};
  Watchman watchman_{premise_, site_, truth_};
  Exchange exchange_{premise_, site_, truth_, watchman_};
  Operator user_{premise_, site_, truth_, watchman_};
  Faults faults_{site_, watchman_, user_};
  Instant calm_since_{};
  bool has_converged_ = false;
};

}  // namespace

const fleet::FakeBidder* Site::bidder(std::size_t index) const {
  return bidders[index].is_awake() ? &bidders[index].as<Bidder>().state : nullptr;
}

std::vector<Daemon*> Site::daemons() {
  std::vector<Daemon*> all;
  for (Group* group : {&stores, &controllers, &managers, &consumers, &aggregators, &bidders}) {
    for (Daemon& daemon : *group) all.push_back(&daemon);
  }
  return all;
}

Outcome run(std::uint64_t seed, bool keeps_trace) {
  Platform platform{seed, keeps_trace};
  std::string failure;
  {
    World world;  // It owns the machine that a crash is put down to.
    try {
      world.run();
    } catch (const Violation& violation) {
      failure = violation.what();
    } catch (const std::exception& cause) {
      failure = fmt::format("crash: {} threw: {}", platform.current().machine.name, cause.what());
    }
  }
  if (!failure.empty()) failure += fmt::format(", at {} ms", now().count());
  return {failure, std::move(platform.trace), std::move(platform.reach)};
}

std::string describe_failure(std::uint64_t seed, const Outcome& outcome) {
  return fmt::format("Seed {0} fails the check of {1}. To replay it: build/tests/run_seeds {0}",
                     seed, outcome.failure);
}

}  // namespace crosstalk::sim
