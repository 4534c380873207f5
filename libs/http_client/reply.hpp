#pragma once

#include <string>

namespace crosstalk::http_client {

// Why there is no whole reply.
enum class Failure { none, name, not_public, connection, tls, timeout, cut_off, oversized };

// What one GET brought. A header that was not sent is empty.
struct Reply {
  Failure failure = Failure::none;
  std::string cause;  // Of the failure, for people.
  int status = 0;
  std::string media_type;  // In lower case, without parameters.
  std::string location;
  std::string etag;
  std::string last_modified;
  std::string cache_control;
  std::string expires;
  std::string date;
  std::string age;
  std::string retry_after;
  std::string body;  // Decoded.
};

}  // namespace crosstalk::http_client
