#include "recrawler.hpp"

#include <deque>
#include <map>

#include "api/json.hpp"
#include "crawler/pause.hpp"
#include "crawler/progress_json.hpp"
#include "crawler/routine.hpp"

namespace crosstalk::inventory {
namespace {

using adstxt::Outcome;
using api::Json;

constexpr Duration status_period = 500ms;
constexpr Duration restart_delay = 10s;
constexpr std::size_t recent_failures_max = 50;

// What the crawler has done since it started.
class Tally {
 public:
  explicit Tally(Metrics& metrics) : metrics_{metrics} {}

  void add(const crawler::Crawler::Visited& visited) {
    const auto& [source, fetch, pointers] = visited;
    const std::string file{name_of(source.kind)};
    const std::string outcome{name_of(fetch.outcome)};
    ++outcomes_.at(static_cast<std::size_t>(fetch.outcome));
    metrics_
        .counter("crawler_visits_total", "Files visited.", {{"file", file}, {"outcome", outcome}})
        .Increment();
    if (fetch.outcome == Outcome::needs_login && fetch.failures == 1) {
      log::warn("{} wants a login for its {}. Ask the site for access", source.name, file);
    }
    if (fetch.failures == 0 || fetch.outcome == Outcome::not_found) return;
    failures_.push_front({{"name", source.name},
                          {"file", file},
                          {"outcome", outcome},
                          {"detail", fetch.detail},
                          {"tried_at", epoch_ms(fetch.tried_at)},
                          {"retry_at", epoch_ms(fetch.expires_at)}});
    if (failures_.size() > recent_failures_max) failures_.pop_back();
  }

  // Also brings the gauges up to date.
  Json status(crawler::Routine& routine) {
    const std::size_t visiting = routine.crawler().visit_count();
    const crawler::Pass::Progress* pass = routine.progress();
    metrics_.gauge("crawler_visits_under_way", "Files being fetched, or waiting for their turn.")
        .Set(static_cast<double>(visiting));
    if (pass != nullptr) {
      for (const auto& input : pass->inputs) set_failing(input.store, "read", input.error);
      for (const auto& output : pass->outputs) set_failing(output.store, "write", output.error);
    }
    return {{"error", nullptr},
            {"under_way", visiting},
            {"outcomes", crawler::json_of(outcomes_)},
            {"pass", pass == nullptr ? Json{} : crawler::json_of(*pass)},
            {"recent_failures", failures_}};
  }

 private:
  void set_failing(const std::string& store, const std::string& use, const std::string& error) {
    const std::string subject = fmt::format("The crawler's store {} ({})", store, use);
    log::Outage& outage = outages_.try_emplace(subject, subject).first->second;
    error.empty() ? outage.recovered() : outage.failed(error);
    metrics_
        .gauge("crawler_store_failing", "1 if a store's last use failed.",
               {{"store", store}, {"use", use}})
        .Set(error.empty() ? 0 : 1);
  }

  Metrics& metrics_;
  crawler::OutcomeCounts outcomes_{};
  std::deque<Json> failures_;
  std::map<std::string, log::Outage> outages_;
};

}  // namespace

Recrawler::Recrawler(Host& host, crawler::Settings settings, adstxt::Directory& directory)
    : metrics_{host.metrics}, settings_{std::move(settings)}, directory_{directory} {
  host.routes.add("/adstxt/crawler",
                  {.handler = [this](const http::Request&, const http::Respond& respond) {
                    const std::lock_guard lock{mutex_};
                    respond({.body = status_});
                  }});
  thread_ = std::jthread{[this](const std::stop_token& stop) { keep_crawling(stop); }};
}

adstxt::Want Recrawler::want() {
  return [this](const adstxt::Source& source, std::string_view url) { demand_.want(source, url); };
}

// All progress is in the directory, so after a fault it starts again as after a crash.
void Recrawler::keep_crawling(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      crawl(stop);
    } catch (const std::exception& failure) {
      outage_.failed(failure.what());
      publish(api::dump({{"error", failure.what()}}));
      crawler::pause_for(restart_delay, stop);
    }
  }
}

void Recrawler::crawl(const std::stop_token& stop) {
  Loop loop;
  Tally tally{metrics_};
  crawler::Routine routine{loop, directory_, demand_, settings_};
  routine.crawler().on_visited = [&](const crawler::Crawler::Visited& visited) {
    outage_.recovered();
    tally.add(visited);
  };
  const auto report = [&] { publish(api::dump(tally.status(routine))); };
  report();
  Timer status_timer{loop};
  status_timer.every(status_period, report);
  const std::stop_callback on_stop{stop, [&loop] { loop.stop(); }};
  loop.run();
}

void Recrawler::publish(std::string status) {
  const std::lock_guard lock{mutex_};
  status_ = std::move(status);
}

}  // namespace crosstalk::inventory
