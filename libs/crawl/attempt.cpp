#include "crawl/attempt.hpp"

#include <algorithm>
#include <array>

#include "adstxt/host.hpp"

namespace crosstalk::crawl {
namespace {

constexpr int hops_max = 10;
constexpr std::size_t location_size_max = 4096;
constexpr std::array redirects{301, 302, 303, 307, 308};

}  // namespace

std::string domain_of(const http_client::Url& url) {
  const std::string host = adstxt::host_of(url.host);
  const std::string_view root = adstxt::root_of(host);
  return root.empty() ? url.host : std::string{root};
}

bool Attempt::follow(const http_client::Reply& reply) {
  if (std::ranges::count(redirects, reply.status) == 0) return false;
  const bool has_location = !reply.location.empty() && reply.location.size() <= location_size_max;
  auto target = has_location ? http_client::Url::parse(reply.location, url_.text) : std::nullopt;
  if (!target) objection_ = "a redirect names no http or https URL";
  if (hops_ == hops_max) objection_ = "more than 10 redirects";
  if (has_left_) objection_ = "a further redirect after one that left the domain";
  if (!objection_.empty()) return false;
  ++hops_;
  has_left_ = domain_of(*target) != domain_;
  downgraded_ |= url_.secure && !target->secure;
  url_ = *std::move(target);
  return true;
}

}  // namespace crosstalk::crawl
