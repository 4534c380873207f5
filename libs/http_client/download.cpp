#include "http_client/download.hpp"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/text.hpp"
#include "http_client/public_address.hpp"

namespace crosstalk::http_client {
namespace {

constexpr std::size_t header_size_max = std::size_t{128} << 10;
constexpr std::size_t small_body_size = std::size_t{256} << 10;
constexpr std::size_t bytes_held_max = std::size_t{64} << 20;

constexpr std::array<std::pair<std::string_view, std::string Reply::*>, 8> kept_headers{{
    {"location", &Reply::location},
    {"etag", &Reply::etag},
    {"last-modified", &Reply::last_modified},
    {"cache-control", &Reply::cache_control},
    {"expires", &Reply::expires},
    {"date", &Reply::date},
    {"age", &Reply::age},
    {"retry-after", &Reply::retry_after},
}};

void append(Owned<curl_slist>& list, const std::string& item) {
  list.reset(curl_slist_append(list.release(), item.c_str()));
}

// A validator came from a stranger, and must stay one header.
bool can_be_sent(std::string_view value) {
  return !value.empty() && std::ranges::none_of(value, [](unsigned char c) { return c < ' '; });
}

}  // namespace

template <typename Value>
void Download::set(CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(handle(), option, value); code != CURLE_OK) {
    throw std::runtime_error{fmt::format("libcurl: {}", curl_easy_strerror(code))};
  }
}

Download::Download(const FetcherSettings& settings, std::size_t& bytes_held)
    : settings_{settings}, bytes_held_{bytes_held} {
  set(CURLOPT_PROXY, "");  // A proxy would connect wherever a name leads, past the guard.
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_FOLLOWLOCATION, 0L);
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_QUICK_EXIT, 1L);  // Or a time-out waits for a name's look-up, and all wait with it.
  set(CURLOPT_SSL_VERIFYPEER, 1L);
  set(CURLOPT_SSL_VERIFYHOST, 2L);
  // With a folder of authorities, libcurl reads their file again for every connection.
  set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  if (!settings.ca_file.empty()) set(CURLOPT_CAINFO, settings.ca_file.c_str());
  // A host is asked once, so whatever is kept for a second request only costs time.
  set(CURLOPT_FORBID_REUSE, 1L);
  set(CURLOPT_FRESH_CONNECT, 1L);
  set(CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  set(CURLOPT_SSL_SESSIONID_CACHE, 0L);
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_BUFFERSIZE, 32L << 10);
  set(CURLOPT_ACCEPT_ENCODING, "gzip");
  set(CURLOPT_USERAGENT, settings.user_agent.c_str());
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings.connect_timeout.count()));
  set(CURLOPT_ERRORBUFFER, error_.data());

  // "HOST:PORT:TO-HOST:TO-PORT", where an empty part means any, or the same.
  const std::string& to = settings.connect_to;
  const std::string host = to.find(':') == std::string::npos ? to : "[" + to + "]";
  append(routes_, fmt::format(":80:{}:{}", host, settings.http_port));
  append(routes_, fmt::format(":443:{}:{}", host, settings.https_port));
  if (!to.empty()) append(routes_, fmt::format("::{}:", host));
  set(CURLOPT_CONNECT_TO, routes_.get());

  for (const CURLoption data : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_OPENSOCKETDATA}) {
    set(data, this);
  }
  set(
      CURLOPT_HEADERFUNCTION, +[](char* bytes, std::size_t, std::size_t size, void* self) {
        return static_cast<Download*>(self)->take_header({bytes, size}) ? size : 0;
      });
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t, std::size_t size, void* self) {
        auto& download = *static_cast<Download*>(self);
        download.stop_ = download.take_body({bytes, size});
        return download.stop_ == Stop::none ? size : 0;
      });
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* self, curlsocktype, curl_sockaddr* peer) {
        return static_cast<Download*>(self)->open_socket(*peer);
      });
}

void Download::prepare(Fetch fetch, bool has_room) {
  fetch_ = std::move(fetch);
  has_room_ = has_room;
  stop_ = Stop::none;
  header_size_ = body_size_ = 0;
  has_socket_ = false;
  refused_address_.clear();
  error_.front() = '\0';
  headers_.reset();
  if (can_be_sent(fetch_.etag)) append(headers_, "If-None-Match: " + fetch_.etag);
  if (can_be_sent(fetch_.last_modified)) {
    append(headers_, "If-Modified-Since: " + fetch_.last_modified);
  }
  set(CURLOPT_HTTPHEADER, headers_.get());
  set(CURLOPT_URL, fetch_.url.c_str());
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(fetch_.timeout.count()));
}

// This sees the address that is really used, so no answer of a name server can get around it.
curl_socket_t Download::open_socket(const curl_sockaddr& peer) {
  std::array<char, NI_MAXHOST> text{};
  getnameinfo(&peer.addr, peer.addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
  const std::string_view address{text.data()};
  const auto contains = [address](const Network& network) { return network.contains(address); };
  if (std::ranges::none_of(settings_.allowed, contains) && !is_public_address(address)) {
    refused_address_ = address;
    return CURL_SOCKET_BAD;
  }
  has_socket_ = true;
  return socket(peer.family, peer.socktype | SOCK_CLOEXEC, peer.protocol);
}

bool Download::take_header(std::string_view line) {
  header_size_ += line.size();
  if (header_size_ > header_size_max) {
    stop_ = Stop::oversized;
    return false;
  }
  if (body_size_ > 0) return true;             // A trailer.
  if (line.starts_with("HTTP/")) reply_ = {};  // What came before was a 1xx reply.
  const std::size_t colon = line.find(':');
  if (colon == std::string_view::npos) return true;
  const std::string_view name = line.substr(0, colon);
  const std::string_view value = trim(line.substr(colon + 1));
  if (equal_ignoring_case(name, "content-type")) {
    reply_.media_type = lower_case(trim(value.substr(0, value.find_first_of(";,"))));
  }
  for (const auto& [kept, member] : kept_headers) {
    if (!equal_ignoring_case(name, kept)) continue;
    std::string& text = reply_.*member;
    if (member == &Reply::cache_control && !text.empty()) {
      (text += ',') += value;
    } else {
      text = value;
    }
  }
  return true;
}

Download::Stop Download::take_body(std::string_view bytes) {
  if (body_size_ == 0) {
    long status = 0;
    curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
    const bool type_fits = fetch_.media_type.empty() || fetch_.media_type == reply_.media_type;
    if (status / 100 != 2 || !type_fits) return Stop::unwanted;
    curl_off_t announced = 0;
    curl_easy_getinfo(handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
    if (std::cmp_greater(announced, fetch_.body_size_max)) return Stop::oversized;
    if (!fetch_.stream) reply_.body.reserve(std::clamp<curl_off_t>(announced, 0, small_body_size));
  }
  body_size_ += bytes.size();
  if (body_size_ > fetch_.body_size_max) return Stop::oversized;
  if (fetch_.stream) return fetch_.stream(bytes) ? Stop::none : Stop::unwanted;
  if (!has_room_ && body_size_ > small_body_size && bytes_held_ > bytes_held_max) {
    return Stop::crowded_out;
  }
  reply_.body += bytes;
  bytes_held_ += bytes.size();
  return Stop::none;
}

Failure Download::failure_of(CURLcode code) const {
  if (stop_ == Stop::oversized) return Failure::oversized;
  if (code == CURLE_OK || stop_ == Stop::unwanted) return Failure::none;
  if (!has_socket_ && !refused_address_.empty()) return Failure::not_public;
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return Failure::name;
    case CURLE_OPERATION_TIMEDOUT:
      return Failure::timeout;
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return Failure::tls;
    default:
      return reply_.status == 0 ? Failure::connection : Failure::cut_off;
  }
}

Reply Download::finish(CURLcode code) {
  bytes_held_ -= reply_.body.size();
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  reply_.status = static_cast<int>(status);
  reply_.failure = failure_of(code);
  if (reply_.failure == Failure::oversized) {
    reply_.cause =
        fmt::format("the reply is over {} bytes",
                    header_size_ > header_size_max ? header_size_max : fetch_.body_size_max);
  } else if (reply_.failure == Failure::not_public) {
    reply_.cause = refused_address_ + " is not a public address";
  } else if (reply_.failure != Failure::none) {
    reply_.cause = error_.front() != '\0' ? error_.data() : curl_easy_strerror(code);
  }
  return std::exchange(reply_, {});
}

}  // namespace crosstalk::http_client
