#pragma once

#include <cstdint>
#include <optional>

#include "core/time.hpp"
#include "http_client/reply.hpp"

namespace crosstalk::crawl {

struct Expiry {
  Duration least = 1h;
  Duration most = 7 * 24h;
  Duration first_retry = 5min;

  // How long a reply holds: by max-age, else by Expires, else as long as is allowed.
  Duration lifetime(const http_client::Reply& reply, WallTime now) const;

  // The wait after so many failures in a row.
  Duration backoff(std::uint32_t failures) const;
};

// The wait that a server in trouble asks for.
std::optional<Duration> retry_after(const http_client::Reply& reply, WallTime now);

}  // namespace crosstalk::crawl
