#include "webhook.hpp"

#include <absl/strings/str_replace.h>

#include "api/json.hpp"

namespace crosstalk::manager {
namespace {

constexpr std::size_t waiting_max = 1000;
constexpr Duration patience = 10s;

bool is_worth_retrying(int status) {
  return status == 0 || status == 408 || status == 429 || status >= 500;
}

}  // namespace

Webhook::Webhook(Host& host, const Settings& settings)
    : metrics_{host.metrics},
      region_{settings.site.region},
      target_{settings.console.webhook_target},
      timer_{host.loop},
      client_{
          {.url = settings.console.webhook_server, .timeout = patience, .body_size_max = 1 << 20}},
      errand_{host.loop} {}

void Webhook::send(const console::Notice& notice) {
  if (waiting_.size() == waiting_max) return count("dropped");
  const console::Concern& concern = notice.concern;
  const std::string line = fmt::format("Crosstalk {}: {}{}", region_,
                                       notice.has_ended ? "Resolved: " : "", concern.text);
  waiting_.push_back(api::dump(
      {{"event", notice.has_ended ? "ended" : "started"},
       {"key", concern.key},
       {"severity", name_of(concern.severity)},
       {"message", concern.text},
       {"page", concern.page},
       {"region", region_},
       {"since", epoch_ms(concern.since)},
       {"timestamp", epoch_ms(read_clocks().wall)},
       // What Slack shows. It takes these three characters for markup.
       {"text", absl::StrReplaceAll(line, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})}}));
  if (waiting_.size() == 1) send_next();
}

void Webhook::send_next() {
  if (waiting_.empty()) return;
  errand_.run(
      [this, body = waiting_.front()]() -> std::pair<int, std::string> {
        try {
          const int status = client_.post(target_, body).status;
          return {status, fmt::format("it answers with the status {}", status)};
        } catch (const std::exception& failure) {
          return {0, failure.what()};
        }
      },
      [this](const std::pair<int, std::string>& outcome) {
        const auto& [status, cause] = outcome;
        const bool is_taken = status / 100 == 2;
        is_taken ? outage_.recovered() : outage_.failed(cause);
        if (is_worth_retrying(status)) return timer_.after(retry_.next(), [this] { send_next(); });
        count(is_taken ? "sent" : "refused");
        retry_.reset();
        waiting_.pop_front();
        send_next();
      });
}

void Webhook::count(const char* outcome) {
  metrics_.counter("webhook_notices_total", "Notices for the webhook.", {{"outcome", outcome}})
      .Increment();
}

}  // namespace crosstalk::manager
