#include "crawl/visit.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "crawl/listing.hpp"

namespace crosstalk::crawl {
namespace {

using adstxt::Kind;
using adstxt::Outcome;
using http_client::Failure;
using http_client::Reply;
using http_client::Url;

constexpr Duration listing_lifetime = 7 * 24h;
constexpr std::size_t robots_size_max = std::size_t{512} << 10;
constexpr std::size_t validator_size_max = 256;
constexpr std::string_view retry_after_remark = ", Retry-After ";

Url url_of(bool secure, const std::string& host, const std::string& target) {
  return {(secure ? "https://" : "http://") + host + target, secure, host, target};
}

Url first_url(const adstxt::Entry& known, const Rules& rules) {
  const auto& [kind, name] = known.source;
  if (kind == Kind::app_listing) {
    // A stranger wrote this URL: it chooses no port, and no other host than the one in the name.
    const auto given = Url::parse(known.fetch.url);
    const std::string host = adstxt::host_of(given ? known.fetch.url : name);
    return url_of(true, host,
                  given ? given->target : name.substr(std::min(host.size(), name.size())));
  }
  if (const auto own = rules.sellers_urls.find(name);
      kind == Kind::sellers_json && own != rules.sellers_urls.end()) {
    return Url::parse(own->second).value();
  }
  return url_of(true, name, fmt::format("/{}", name_of(kind)));
}

Outcome outcome_of(Failure failure) {
  switch (failure) {
    case Failure::name:
      return Outcome::dns_failure;
    case Failure::not_public:
      return Outcome::address_refused;
    case Failure::tls:
      return Outcome::tls_failure;
    case Failure::timeout:
      return Outcome::timeout;
    case Failure::cut_off:
      return Outcome::cut_off;
    case Failure::oversized:
      return Outcome::too_large;
    default:
      return Outcome::connection_failure;
  }
}

std::string validator(const std::string& text) {
  return text.size() > validator_size_max ? "" : text;
}

}  // namespace

bool is_asked_to_wait(const adstxt::Fetch& fetch, WallTime now) {
  const std::size_t at = fetch.detail.find(retry_after_remark);
  if (fetch.outcome != Outcome::http_error || at == std::string::npos) return false;
  const auto wait_s = parse_number(fetch.detail.substr(at + retry_after_remark.size()));
  return now < fetch.tried_at + std::chrono::seconds{wait_s.value_or(0)};
}

Visit::Visit(adstxt::Entry known, const Rules& rules, RobotsCache& robots)
    : known_{std::move(known)},
      rules_{rules},
      robots_{robots},
      start_{first_url(known_, rules)},
      attempt_{start_} {}

bool Visit::holds_copy(WallTime now) const {
  return known_.has_copy && now - known_.fetch.confirmed_at <= rules_.last_good_age_max;
}

std::string_view Visit::media_type() const {
  if (is(Kind::app_listing)) return "text/html";
  return is(Kind::sellers_json) ? "application/json" : "text/plain";
}

std::optional<http_client::Fetch> Visit::request(WallTime now) {
  if (is(Kind::app_listing) && !robots_attempt_ && !change_) {
    const Url& page = attempt_.url();
    if (const Robots* robots = robots_.find(page.host, now); robots == nullptr) {
      robots_attempt_.emplace(url_of(page.secure, page.host, "/robots.txt"));
    } else if (!robots->allows(page.target)) {
      give_up({.outcome = Outcome::robots_disallow,
               .detail = "robots.txt forbids it",
               .wait = listing_lifetime},
              now);
    }
  }
  if (change_) return std::nullopt;
  asked_at_ = now;
  const Duration timeout = is(Kind::sellers_json) ? rules_.sellers_timeout : rules_.timeout;
  http_client::Fetch fetch{.url = url().text,
                           .body_size_max = robots_size_max,
                           .timeout = std::clamp<Duration>(timeout - spent_, 1ms, timeout)};
  if (robots_attempt_) return fetch;
  fetch.media_type = media_type();
  fetch.body_size_max = is(Kind::sellers_json) ? rules_.sellers_size_max : rules_.file_size_max;
  if (is_conditional()) {
    fetch.etag = known_.fetch.etag;
    fetch.last_modified = known_.fetch.last_modified;
  }
  if (is(Kind::sellers_json)) {
    sellers_ = std::make_shared<SellersReader>();
    fetch.stream = [sellers = sellers_](std::string_view bytes) { return sellers->read(bytes); };
  }
  return fetch;
}

void Visit::take(Reply& reply, WallTime now) {
  spent_ += now - asked_at_;
  if (robots_attempt_) return take_robots(reply, now);
  if (attempt_.follow(reply)) return;
  Ending ending = ending_of(reply, now);
  if (would_weaken_copy(ending, now)) return give_up(*over_https_, now);
  if (ending.outcome == Outcome::not_modified) return succeed({}, ending, reply, now);
  if (ending.outcome == Outcome::fetched) {
    if (auto change = read_copy(reply)) return succeed(*std::move(change), ending, reply, now);
    ending = {Outcome::unusable, "the body is no usable file", ending.secure, true};
  }
  fail(std::move(ending), now);
}

// RFC 9309: without a robots.txt all is allowed, and while it cannot be had, nothing.
void Visit::take_robots(const Reply& reply, WallTime now) {
  if (robots_attempt_->follow(reply)) return;
  robots_attempt_.reset();
  if (reply.failure != Failure::none || reply.status >= 500 || reply.status == 429) {
    return fail(ending_of(reply, now), now);
  }
  robots_.add(attempt_.url().host, reply.body, now);
}

Visit::Ending Visit::ending_of(const Reply& reply, WallTime now) const {
  const auto ending = [&](Outcome outcome, std::string detail, std::optional<Duration> wait = {}) {
    return Ending{outcome, std::move(detail), attempt_.url().secure,
                  reply.status != 0 || attempt_.is_redirected(), wait};
  };
  const std::string status = fmt::format("HTTP {}", reply.status);
  const Duration lifetime =
      is(Kind::app_listing) ? listing_lifetime : rules_.expiry.lifetime(reply, now);
  if (!attempt_.objection().empty())
    return ending(Outcome::bad_redirect, std::string{attempt_.objection()});
  if (reply.failure != Failure::none) return ending(outcome_of(reply.failure), reply.cause);
  if (reply.status == 304 && is_conditional())
    return ending(Outcome::not_modified, status, lifetime);
  if (reply.status == 404 || reply.status == 410)
    return ending(Outcome::not_found, status, lifetime);
  if (reply.status == 401) return ending(Outcome::needs_login, status);
  if (reply.status == 206) return ending(Outcome::cut_off, status);
  if (const auto wait = retry_after(reply, now)) {
    return ending(Outcome::http_error,
                  fmt::format("{}{}{}", status, retry_after_remark, *wait / 1s),
                  std::max(*wait, rules_.expiry.backoff(known_.fetch.failures + 1)));
  }
  if (reply.status / 100 != 2) return ending(Outcome::http_error, status);
  if (reply.media_type == media_type()) return ending(Outcome::fetched, status, lifetime);
  return ending(Outcome::wrong_content_type, fmt::format("the content type is \"{:.60}\", not {}",
                                                         reply.media_type, media_type()));
}

std::optional<adstxt::Change> Visit::read_copy(Reply& reply) {
  adstxt::Change change;
  if (is(Kind::sellers_json)) {
    auto sellers = sellers_->finish();
    if (!sellers) return std::nullopt;
    change.fetch.checksum = XXH3_64bits(sellers->bytes().data(), sellers->bytes().size());
    if (!known_.has_copy || change.fetch.checksum != known_.fetch.checksum)
      change.copy = *std::move(sellers);
    return change;
  }
  change.fetch.checksum = XXH3_64bits(reply.body.data(), reply.body.size());
  if (known_.has_copy && change.fetch.checksum == known_.fetch.checksum) return change;
  if (is(Kind::app_listing)) {
    auto app = read_listing(reply.body);
    if (!app) return std::nullopt;
    change.copy = *std::move(app);
    return change;
  }
  adstxt::File file = adstxt::parse_and_keep(std::move(reply.body));
  if (!file.usable) return std::nullopt;
  change.copy = std::make_shared<const adstxt::File>(std::move(file));
  return change;
}

// While HTTPS is failing, nothing that comes over plain HTTP replaces or drops its copy.
bool Visit::would_weaken_copy(const Ending& ending, WallTime now) const {
  return over_https_ && over_https_->outcome != Outcome::not_found && !ending.secure &&
         holds_copy(now) && known_.fetch.url.starts_with("https:");
}

void Visit::succeed(adstxt::Change change, const Ending& ending, const Reply& reply, WallTime now) {
  const bool is_same = ending.outcome == Outcome::not_modified;
  const adstxt::Fetch& before = known_.fetch;
  change.source = known_.source;
  change.fetch = {.outcome = ending.outcome,
                  .detail = ending.detail,
                  .tried_at = now,
                  .expires_at = now + *ending.wait,
                  .url = attempt_.url().text,
                  .downgraded = attempt_.is_downgraded(),
                  .confirmed_at = now,
                  .etag = is_same ? before.etag : validator(reply.etag),
                  .last_modified = is_same ? before.last_modified : validator(reply.last_modified),
                  .checksum = is_same ? before.checksum : change.fetch.checksum};
  // The store's own URL is what the next visit starts from.
  if (is(Kind::app_listing) && attempt_.is_redirected()) change.fetch.url = start_.text;
  change_ = std::move(change);
}

void Visit::fail(Ending ending, WallTime now) {
  if (!over_https_) {
    const bool host_is_out_of_reach =
        !attempt_.is_redirected() &&
        (ending.outcome == Outcome::dns_failure || ending.outcome == Outcome::address_refused);
    const bool is_busy =
        ending.detail.find(retry_after_remark) != std::string::npos || ending.detail == "HTTP 429";
    const bool is_users_url =
        is(Kind::sellers_json) && rules_.sellers_urls.contains(known_.source.name);
    if (host_is_out_of_reach || is_busy || is_users_url) return give_up(ending, now);
    over_https_ = std::move(ending);
    attempt_ = Attempt{url_of(false, start_.host, start_.target)};
    spent_ = {};
    return;
  }
  // The scheme that brought the copy decides about it. Else the more telling ending counts.
  const bool copy_is_plain =
      holds_copy(now) && known_.fetch.url.starts_with("http:") && !known_.fetch.downgraded;
  const bool tells_more =
      ending.outcome == Outcome::not_found || (ending.answered && !over_https_->answered);
  give_up(copy_is_plain || tells_more ? ending : *over_https_, now);
}

void Visit::give_up(const Ending& ending, WallTime now) {
  adstxt::Change& change = change_.emplace(adstxt::Change{known_.source, known_.fetch});
  adstxt::Fetch& fetch = change.fetch;
  const bool is_gone = ending.outcome == Outcome::not_found && !is(Kind::sellers_json);
  if (known_.has_copy && (is_gone || !holds_copy(now))) {
    change.copy = adstxt::Drop{};
    fetch = {.failures = fetch.failures};
  }
  if (is(Kind::app_listing) && fetch.url.empty()) fetch.url = start_.text;
  fetch.outcome = ending.outcome;
  fetch.detail = ending.detail;
  fetch.tried_at = now;
  fetch.expires_at = now + ending.wait.value_or(rules_.expiry.backoff(fetch.failures + 1));
  ++fetch.failures;
}

}  // namespace crosstalk::crawl
