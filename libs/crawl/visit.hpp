#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "crawl/attempt.hpp"
#include "crawl/expiry.hpp"
#include "crawl/robots.hpp"
#include "crawl/sellers_reader.hpp"
#include "directory/directory.hpp"
#include "http_client/fetcher.hpp"

namespace crosstalk::crawl {

struct Rules {
  Expiry expiry;
  Duration last_good_age_max = 30 * 24h;
  Duration timeout = 30s;  // For one scheme, with its redirects.
  std::size_t file_size_max = std::size_t{16} << 20;
  Duration sellers_timeout = 5min;
  std::size_t sellers_size_max = std::size_t{512} << 20;
  std::map<std::string, std::string> sellers_urls;  // By system.
};

// Whether the server's Retry-After forbids even a fetch that the user asks for.
bool is_asked_to_wait(const adstxt::Fetch& fetch, WallTime now);

// Brings one source up to date: says what to fetch next, and what the replies come to.
class Visit {
 public:
  // The last two outlive this.
  Visit(adstxt::Entry known, const Rules& rules, RobotsCache& robots);

  const adstxt::Entry& known() const { return known_; }
  // Of the next request.
  const http_client::Url& url() const {
    return (robots_attempt_ ? *robots_attempt_ : attempt_).url();
  }

  // The next request, whose reply goes to take(). Nothing once the visit is over.
  std::optional<http_client::Fetch> request(WallTime now);
  void take(http_client::Reply& reply, WallTime now);

  // Once it is over.
  std::optional<adstxt::Change>& change() { return change_; }

 private:
  // How one scheme ended.
  struct Ending {
    adstxt::Outcome outcome = adstxt::Outcome::pending;
    std::string detail;
    bool secure = false;
    bool answered = false;
    std::optional<Duration> wait;  // Until the next visit, if the server says.
  };

  bool is(adstxt::Kind kind) const { return known_.source.kind == kind; }
  bool holds_copy(WallTime now) const;
  bool is_conditional() const { return known_.has_copy && attempt_.url().text == known_.fetch.url; }
  std::string_view media_type() const;
  void take_robots(const http_client::Reply& reply, WallTime now);
  Ending ending_of(const http_client::Reply& reply, WallTime now) const;
  std::optional<adstxt::Change> read_copy(http_client::Reply& reply);
  bool would_weaken_copy(const Ending& ending, WallTime now) const;
  void succeed(adstxt::Change change, const Ending& ending, const http_client::Reply& reply,
               WallTime now);
  void fail(Ending ending, WallTime now);
  void give_up(const Ending& ending, WallTime now);

  adstxt::Entry known_;
  const Rules& rules_;
  RobotsCache& robots_;
  http_client::Url start_;
  Attempt attempt_;
  std::optional<Attempt> robots_attempt_;
  std::optional<Ending> over_https_;  // Once HTTP is being tried.
  Duration spent_{};                  // On this scheme.
  WallTime asked_at_;
  std::shared_ptr<SellersReader> sellers_;
  std::optional<adstxt::Change> change_;
};

}  // namespace crosstalk::crawl
