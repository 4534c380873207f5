#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "adstxt/source.hpp"
#include "http_client/reply.hpp"
#include "http_client/url.hpp"

namespace crosstalk::crawl {

// The root domain of a URL's host, or the host itself if it has none.
std::string domain_of(const http_client::Url& url);

// One URL and the redirects from it: any number within its root domain, and one that leaves it.
class Attempt {
 public:
  explicit Attempt(http_client::Url url) : url_{std::move(url)}, domain_{domain_of(url_)} {}

  const http_client::Url& url() const { return url_; }
  bool is_redirected() const { return hops_ > 0; }
  bool is_downgraded() const { return downgraded_; }

  // Whether the reply is a redirect that may be followed. If so, url() moves on.
  bool follow(const http_client::Reply& reply);
  // Why follow() refused a redirect. Empty if it did not.
  std::string_view objection() const { return objection_; }

 private:
  http_client::Url url_;
  std::string domain_;
  int hops_ = 0;
  bool has_left_ = false;
  bool downgraded_ = false;
  std::string_view objection_;
};

}  // namespace crosstalk::crawl
