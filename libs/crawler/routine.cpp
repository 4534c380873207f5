#include "crawler/routine.hpp"

#include <algorithm>

#include "log/log.hpp"

namespace crosstalk::crawler {
namespace {

using Role = crawl::Pointer::Role;

constexpr Duration demand_period = 100ms;
constexpr Duration sweep_period = 500ms;
constexpr Duration wait_for_lists = 30s;
constexpr std::size_t sweep_page = 100;
// Bid traffic names endless domains that have no file. One that still matters is asked for again.
constexpr std::uint32_t failures_until_forgotten = 8;

void report(const Pass::Progress& progress) {
  for (const Pass::Input& input : progress.inputs) {
    if (input.skipped == 0) continue;
    log::warn("{} rows of {} name no domain, first row {}", input.skipped, input.store,
              input.first_skipped[0].line);
  }
  if (progress.total > 0) log::info("Crawled {} files", progress.total);
  for (const auto& [store, delivered, error, has_ended] : progress.outputs) {
    if (delivered.refused == 0) continue;
    log::warn("{} refused {} domains, first {}", store, delivered.refused, delivered.first_refusal);
  }
}

}  // namespace

Routine::Routine(Loop& loop, adstxt::Directory& directory, Demand& demand, const Settings& settings)
    : loop_{loop},
      directory_{directory},
      demand_{demand},
      settings_{settings},
      crawler_{loop, directory, settings},
      pass_timer_{loop},
      demand_timer_{loop},
      sweep_timer_{loop} {
  crawler_.on_room = [this] {
    visit_expired();
    if (pass_) pass_->feed();
  };
  demand_timer_.every(demand_period, [this] { serve_demand(); });
  sweep_timer_.every(sweep_period, [this] {
    is_sweeping_ = true;
    visit_expired();
  });
  if (!settings.read_stores.empty()) start_pass();
}

void Routine::start_pass() {
  pass_.emplace(loop_, directory_, crawler_, settings_,
                Pass::Options{.only_if_due = true, .store_patience = settings_.pass_interval / 2},
                [this] { plan_next_pass(); });
}

void Routine::plan_next_pass() {
  const Pass::Progress& progress = pass_->progress();
  report(progress);
  const bool lacks_a_list = std::ranges::any_of(
      progress.inputs, [](const Pass::Input& input) { return !input.error.empty(); });
  const Duration wait =
      lacks_a_list || progress.started_at == WallTime{}
          ? std::min({wait_for_lists, settings_.rules.expiry.backoff(1), settings_.pass_interval})
          : progress.started_at + settings_.pass_interval - read_clocks().wall;
  pass_timer_.after(std::max<Duration>(wait, 1s), [this] { start_pass(); });
}

void Routine::serve_demand() {
  for (const auto& [source, url] : demand_.take(read_clocks().steady)) {
    adstxt::Entry known = crawler_.recall(source);
    if (known.fetch.outcome != adstxt::Outcome::pending || crawler_.is_full()) continue;
    known.fetch.url = url;
    crawler_.visit(std::move(known), [this](const Crawler::Visited& visited) { follow(visited); });
  }
}

void Routine::visit_expired() {
  while (is_sweeping_ && crawler_.has_room()) {
    std::vector<adstxt::Entry> due =
        directory_.due(read_clocks().wall, sweep_page, swept_ ? &*swept_ : nullptr);
    is_sweeping_ = due.size() == sweep_page;
    swept_ = is_sweeping_ ? std::optional{due.back()} : std::nullopt;
    std::vector<adstxt::Source> hopeless;
    for (adstxt::Entry& known : due) {
      if (crawler_.is_visiting(known.source)) continue;
      if (!known.has_copy && known.fetch.failures >= failures_until_forgotten) {
        hopeless.push_back(known.source);
      } else {
        crawler_.visit(std::move(known),
                       [this](const Crawler::Visited& visited) { follow(visited); });
      }
    }
    if (!hopeless.empty()) directory_.remove(hopeless);
  }
}

// Partners and systems are left to the lookups that name them, or one file could lead on for ever.
void Routine::follow(const Crawler::Visited& visited) {
  for (const auto& [role, source] : visited.pointers) {
    if (role != Role::subdomain && role != Role::developer) continue;
    if (crawler_.recall(source).fetch.outcome != adstxt::Outcome::pending) continue;
    if (!demand_.want(source, {})) return;
  }
}

}  // namespace crosstalk::crawler
