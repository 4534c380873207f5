#include "crawl/politeness.hpp"

#include "crawl/expiry.hpp"

namespace crosstalk::crawl {
namespace {

constexpr int timeouts_tolerated = 2;
constexpr Duration respite_after_timeouts = 5min;
constexpr std::size_t respites_max = 50'000;

// Many a host lets HTTPS time out and answers over HTTP.
std::string key_of(const http_client::Url& url) {
  return (url.secure ? "https:" : "http:") + url.host;
}

}  // namespace

void Turns::ask(const std::string& domain, Visitor visitor) {
  const auto [waiting, is_free] = waiting_.try_emplace(domain);
  is_free ? ready_.push_back(visitor) : waiting->second.push_back(visitor);
}

std::optional<Turns::Visitor> Turns::grant(SteadyTime now) {
  for (; !pausing_.empty() && pausing_.front().first <= now; pausing_.pop_front()) {
    const auto waiting = waiting_.find(pausing_.front().second);
    if (waiting->second.empty()) {
      waiting_.erase(waiting);
    } else {
      ready_.push_front(waiting->second.front());  // A domain with a queue takes the longest.
      waiting->second.pop_front();
    }
  }
  if (ready_.empty()) return std::nullopt;
  const Visitor visitor = ready_.front();
  ready_.pop_front();
  return visitor;
}

void Turns::release(std::string domain, SteadyTime now) {
  pausing_.emplace_back(now + pause_, std::move(domain));
}

std::optional<SteadyTime> Turns::end_of_next_pause() const {
  return pausing_.empty() ? std::nullopt : std::optional{pausing_.front().first};
}

void Respites::note(const http_client::Url& url, const http_client::Reply& reply, WallTime now) {
  if (hosts_.size() >= respites_max) hosts_.clear();  // A host that is much asked is soon back.
  if (const auto wait = retry_after(reply, now)) {
    hosts_[key_of(url)] = {.until = now + *wait, .status = reply.status};
  } else if (reply.failure != http_client::Failure::timeout) {
    hosts_.erase(key_of(url));
  } else if (Respite& respite = hosts_[key_of(url)]; ++respite.timeouts > timeouts_tolerated) {
    respite.until = now + respite_after_timeouts;
    respite.status = 0;
  }
}

std::optional<http_client::Reply> Respites::excuse(const http_client::Url& url,
                                                   WallTime now) const {
  const auto found = hosts_.find(key_of(url));
  if (found == hosts_.end() || found->second.until <= now) return std::nullopt;
  if (found->second.status == 0) {
    return {{.failure = http_client::Failure::timeout, .cause = url.host + " keeps timing out"}};
  }
  const auto left = std::chrono::ceil<std::chrono::seconds>(found->second.until - now);
  return {{.status = found->second.status, .retry_after = std::to_string(left.count())}};
}

}  // namespace crosstalk::crawl
