#include "crawl/expiry.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "http_client/url.hpp"

namespace crosstalk::crawl {
namespace {

using http_client::Reply;

constexpr Duration retry_after_max = 7 * 24h;

std::optional<Duration> seconds_in(std::string_view text) {
  if (text.size() > 1 && text.front() == '"') text = text.substr(1, text.size() - 2);
  if (text.empty() || text.find_first_not_of("0123456789") != text.npos) return std::nullopt;
  return std::chrono::seconds{parse_number<std::uint32_t>(text).value_or(UINT32_MAX)};
}

// By the server's own clock, if it shows it.
std::optional<Duration> time_until(const std::string& date, const Reply& reply, WallTime now) {
  const auto then = http_client::parse_date(date);
  if (!then) return std::nullopt;
  return *then - http_client::parse_date(reply.date).value_or(now);
}

std::optional<Duration> stated_lifetime(const Reply& reply, WallTime now) {
  std::optional<Duration> max_age;
  const std::string directives = lower_case(reply.cache_control);
  for (std::string_view directive : split(directives, ',')) {
    directive = trim(directive);
    if (directive == "no-cache" || directive == "no-store") return 0s;
    if (directive.starts_with("max-age=")) max_age = seconds_in(directive.substr(8)).value_or(0s);
  }
  if (max_age || reply.expires.empty()) return max_age;
  return time_until(reply.expires, reply, now).value_or(0s);  // Such as "0": already expired.
}

}  // namespace

Duration Expiry::lifetime(const Reply& reply, WallTime now) const {
  const auto stated = stated_lifetime(reply, now);
  return stated ? std::clamp(*stated - seconds_in(reply.age).value_or(0s), least, most) : most;
}

Duration Expiry::backoff(std::uint32_t failures) const {
  Duration wait = first_retry;
  for (; failures > 1 && wait < most; --failures) wait *= 4;
  return std::min(wait, most);
}

std::optional<Duration> retry_after(const Reply& reply, WallTime now) {
  if (reply.status < 400 || reply.retry_after.empty()) return std::nullopt;
  auto wait = seconds_in(reply.retry_after);
  if (!wait) wait = time_until(reply.retry_after, reply, now);
  if (!wait || *wait <= 0s) return std::nullopt;
  return std::min(*wait, retry_after_max);
}

}  // namespace crosstalk::crawl
