#include "polling_controller.hpp"

#include "ad_groups/messages.hpp"
#include "budget_link/beacon.hpp"
#include "budget_link/win_notice.hpp"
#include "daemon/file.hpp"
#include "daemon/leader_route.hpp"
#include "elastic/reply.hpp"

namespace crosstalk::controller {
namespace {

std::unique_ptr<budget::Book> book_of(const elastic::Reading& reading, WallTime now,
                                      const budget::Zone& zone) {
  return std::make_unique<budget::Book>(budget::Snapshot{.figures = reading.figures()}, now,
                                        budget::IdCaps{}, zone);
}

}  // namespace

PollingController::PollingController(Host& host, Settings settings)
    : loop_{host.loop},
      settings_{std::move(settings)},
      failures_{host.metrics.counter("elastic_failures_total", "Failed attempts to read spend.")},
      lag_{host.metrics.gauge("elastic_lag_seconds", "The age of the newest win in the index.")},
      correction_{settings_.polling.lag_max, settings_.zone},
      link_{host.loop,
            {host.listen, settings_.link_port},
            host.access,
            std::bind_front(&PollingController::receive, this)} {
  if (settings_.elk.simulation_file.empty()) index_.emplace(settings_.elk);
  add_leader_route(host.routes, [] { return true; });
  ticker_.every(1s, [this] { each_second(); });
  poll();
}

std::vector<std::string> PollingController::problems() const {
  const Now now = read_clocks();
  if (evidence(now)) return {};
  if (fault_.empty() && stall_.is_stalled(now.wall)) {
    return {
        "Spend is unknown, so no campaign runs: bidders have won, but Elasticsearch has not "
        "shown it within elk.lag_max_ms. Mend what feeds the index."};
  }
  return {fmt::format("Spend is unknown, so no campaign runs: {}.",
                      fault_.empty() ? "reading it takes over elk.stale_after_ms" : fault_)};
}

void PollingController::receive(const std::string& peer, std::string_view bytes) {
  // It writes nothing, so any number can serve, and each agrees with whatever a client has heard.
  if (budget_link::Beacon::decode(bytes)) return link_.send(peer, bytes);
  if (bytes == budget_link::win_notice) return stall_.note_win(read_clocks().wall);
  if (ad_groups::is_gate_message(bytes)) return;  // Without a ledger, there are no ad groups.
  std::optional<budget_link::Message> message = budget_link::decode(bytes);
  if (!message) return link_fault_.failed(budget_link::unreadable_message);
  auto* body = std::get_if<budget_link::FromManager>(&message->body);
  if (body == nullptr) return;
  for (const CampaignTerms& terms : body->terms) {
    if (!seen_) break;
    observed_->note_prices(terms);
    corrected_->note_prices(terms);
  }
  const Now now = read_clocks();
  managers_.receive(peer, message->header, std::move(*body), evidence(now), now);
}

void PollingController::poll() {
  worker_.post([this] {
    const Now asked = read_clocks();
    std::optional<elastic::Observation> seen;
    std::string fault;
    try {
      seen = observe(asked.wall);
    } catch (const std::runtime_error& failure) {
      fault = failure.what();
    }
    loop_.post([this, asked, seen = std::move(seen), fault]() mutable {
      next_poll_.after(settings_.polling.period, [this] { poll(); });
      fault_ = fault;
      if (!seen) {
        failures_.Increment();
        return outage_.failed(fault);
      }
      outage_.recovered();
      seen_ = std::move(seen);
      seen_at_ = asked.steady;
      stall_.note_last_log(seen_->last_log);
      rewrite_books(read_clocks());
    });
  });
}

elastic::Observation PollingController::observe(WallTime now) {
  if (!index_) {
    const std::string& file = settings_.elk.simulation_file;
    try {
      return {elastic::read_simulation(read_file(file), budget::Periods::at(now, settings_.zone)),
              now};
    } catch (const elastic::Unknown& failure) {
      throw elastic::Unknown{fmt::format("{}: {}", file, failure.what())};
    }
  }
  // First, so that the sums hold at least all that was logged until then.
  const WallTime last_log = std::min(index_->last_log(now).value_or(now), now);
  return {index_->read(now), last_log,
          index_->wins(last_log + 1ms - elastic::rate_window, last_log + 1ms)};
}

void PollingController::each_second() {
  const Now now = read_clocks();
  managers_.forget_those_silent_since(now.steady - peer_silence_max);
  if (!seen_) return;
  lag_.Set(std::chrono::duration<double>{now.wall - seen_->last_log}.count());
  // While readings fail or take long, the correction goes on growing.
  if (now.steady > written_at_ + settings_.polling.period) rewrite_books(now);
}

void PollingController::rewrite_books(Now now) {
  written_at_ = now.steady;
  observed_ = book_of(seen_->reading, now.wall, settings_.zone);
  // These figures stand until the next ones, so they include what is spent meanwhile.
  corrected_ = book_of(correction_.apply(*seen_, now.wall + settings_.polling.period), now.wall,
                       settings_.zone);
  if (now.wall - seen_->last_log < elastic::rate_window) {
    for (const auto& [campaign, creatives] : seen_->in_rate_window) {
      for (const auto& [creative, amount] : creatives) {
        observed_->recent().add({{campaign, creative.id, creative.type}, {amount}}, now.wall);
      }
    }
  }
  managers_.for_each_terms([this](const CampaignTerms& terms) {
    observed_->note_prices(terms);
    corrected_->note_prices(terms);
  });
  managers_.judge_all_anew();
  managers_.judge({}, evidence(now), now);
}

// The correction stands in for the time since the reading, so the figures count as current.
std::optional<Evidence> PollingController::evidence(Now now) const {
  if (!seen_ || now.steady > seen_at_ + settings_.polling.stale_after) return std::nullopt;
  if (stall_.is_stalled(now.wall)) return std::nullopt;
  return Evidence{{*corrected_, no_forecasts_, nullptr, now.steady}, *observed_};
}

}  // namespace crosstalk::controller
