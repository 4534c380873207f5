#include "http_client/client.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/text.hpp"
#include "http_client/curl.hpp"
#include "loop/resolve.hpp"

namespace crosstalk::http_client {
namespace {

constexpr auto json_type = "application/json";
constexpr Duration leader_patience = 1s;

struct Location {
  std::string url;
  std::string host;
  std::string user;
  std::string password;
};

Location locate(std::string_view given) {
  std::string text{trim(given)};
  if (text.find("://") == std::string::npos) text.insert(0, "http://");
  const Owned<CURLU> url{curl_url(), curl_url_cleanup};
  const auto part = [&url](CURLUPart which, unsigned flags = 0) {
    return url_part(url.get(), which, flags);
  };
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK ||
      (part(CURLUPART_SCHEME) != "http" && part(CURLUPART_SCHEME) != "https") ||
      !part(CURLUPART_QUERY).empty() || !part(CURLUPART_FRAGMENT).empty()) {
    // The text is not quoted, since it can hold a password.
    throw std::invalid_argument{"The URL must look like http://host:port or https://host:port"};
  }
  Location location{.host = part(CURLUPART_HOST),
                    .user = part(CURLUPART_USER, CURLU_URLDECODE),
                    .password = part(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  curl_url_set(url.get(), CURLUPART_USER, nullptr, 0);
  curl_url_set(url.get(), CURLUPART_PASSWORD, nullptr, 0);
  location.url = part(CURLUPART_URL);
  while (location.url.ends_with('/')) location.url.pop_back();
  return location;
}

std::string with_host(const std::string& text, const std::string& host) {
  const Owned<CURLU> url{curl_url(), curl_url_cleanup};
  curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0);
  curl_url_set(url.get(), CURLUPART_HOST, host.c_str(), 0);
  return locate(url_part(url.get(), CURLUPART_URL)).url;
}

}  // namespace

struct Client::Transfer {
  Owned<CURL> handle{curl_easy_init(), curl_easy_cleanup};
  Owned<curl_slist> headers{nullptr, curl_slist_free_all};
  Owned<curl_slist> detour{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error{};
  std::string server_name;  // Of a Host header. A certificate must then hold this name.
  std::string named_url;    // The server's URL, with that name if there is one.
  std::string body;
  std::size_t body_size_max = 0;
  Duration timeout{};
  std::vector<std::pair<std::string, std::string>> usual_headers;
  std::function<bool()> goes_on;
  int upload = -1;
  off_t uploaded = 0;

  template <typename Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(handle.get(), option, value);
    if (code != CURLE_OK) throw Error{fmt::format("libcurl: {}", curl_easy_strerror(code))};
  }

  void add_header(const std::string& name, const std::string& value) {
    const std::string line = name + ": " + value;
    if (line.find_first_of(std::string_view{"\r\n\0", 3}) != std::string::npos) {
      throw std::invalid_argument{fmt::format("The header {} holds a line break", name)};
    }
    headers.reset(curl_slist_append(headers.release(), line.c_str()));
  }

  // Undoes what the last request set.
  void begin(const std::string& content_type) {
    set(CURLOPT_HTTPGET, 1L);
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(timeout.count()));
    set(CURLOPT_LOW_SPEED_TIME, 0L);
    headers.reset();
    add_header("Content-Type", content_type);
    for (const auto& [name, value] : usual_headers) add_header(name, value);
  }

  static std::size_t supply(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    const ssize_t count = pread(transfer.upload, bytes, size, transfer.uploaded);
    if (count < 0) return CURL_READFUNC_ABORT;
    transfer.uploaded += count;
    return count;
  }

  static int on_progress(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Transfer*>(self)->goes_on() ? 0 : 1;
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    if (transfer.body.size() + size > transfer.body_size_max) return 0;
    transfer.body.append(bytes, size);
    return size;
  }
};

Client::Client(const Settings& settings) : transfer_{std::make_unique<Transfer>()} {
  const auto urls = settings.finds_leader ? split(settings.url, ',')
                                          : std::vector<std::string_view>{settings.url};
  for (const std::string_view url : urls) {
    if (!settings.finds_leader || trim(url).empty()) continue;
    const Location each = locate(url);
    hosts_.emplace_back(each.url, each.host);
  }
  Location location = locate(urls.front());
  url_ = location.url;
  if (!settings.user.empty() || !settings.password.empty()) {
    location.user = settings.user;
    location.password = settings.password;
  }
  Transfer& transfer = *transfer_;
  transfer.body_size_max = settings.body_size_max;
  transfer.timeout = settings.timeout;
  transfer.set(CURLOPT_PROXY, "");
  transfer.set(CURLOPT_FOLLOWLOCATION, 0L);
  transfer.set(CURLOPT_NOSIGNAL, 1L);
  transfer.set(CURLOPT_PATH_AS_IS, 1L);
  transfer.set(CURLOPT_SSL_VERIFYPEER, 1L);
  transfer.set(CURLOPT_SSL_VERIFYHOST, 2L);
  transfer.set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings.connect_timeout.count()));
  transfer.set(CURLOPT_ERRORBUFFER, transfer.error.data());
  transfer.set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
  transfer.set(CURLOPT_WRITEDATA, &transfer);
  if (!settings.ca_file.empty()) {
    transfer.set(CURLOPT_CAINFO, settings.ca_file.c_str());
    transfer.set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (!location.user.empty() || !location.password.empty()) {
    transfer.set(CURLOPT_USERNAME, location.user.c_str());
    transfer.set(CURLOPT_PASSWORD, location.password.c_str());
  }
  if (settings.goes_on) {
    transfer.goes_on = settings.goes_on;
    transfer.set(CURLOPT_NOPROGRESS, 0L);
    transfer.set(CURLOPT_XFERINFOFUNCTION, &Transfer::on_progress);
    transfer.set(CURLOPT_XFERINFODATA, &transfer);
  }
  transfer.usual_headers = settings.headers;
  for (const auto& [name, value] : settings.headers) {
    if (name == "Host") transfer.server_name = value;
  }
  aim_at({url_, ""});
  if (!settings.bearer_token.empty()) {
    transfer.usual_headers.emplace_back("Authorization", "Bearer " + settings.bearer_token);
  }
  if (settings.aws_sigv4.empty()) {
    transfer.usual_headers.emplace_back("Expect", "");  // Takes it away, and a second's wait.
  } else {
    transfer.set(CURLOPT_AWS_SIGV4, settings.aws_sigv4.c_str());
  }
  transfer.begin(json_type);  // Finds a header that cannot be sent.
}

Client::~Client() = default;

void Client::aim_at(const Server& server) {
  std::tie(url_, address_) = server;
  const bool is_ipv6 = address_.find(':') != std::string::npos;
  const std::string& name = transfer_->server_name;
  transfer_->named_url = name.empty() ? url_ : with_host(url_, name);
  std::string host = is_ipv6 ? '[' + address_ + ']' : address_;
  if (host.empty() && !name.empty()) host = locate(url_).host;
  // The name in the URL still goes into the request, and is what a certificate must hold.
  const std::string rule = "::" + host + ':';
  transfer_->detour.reset(curl_slist_append(nullptr, rule.c_str()));
  transfer_->set(CURLOPT_CONNECT_TO, transfer_->detour.get());
}

void Client::aim_at_leader() {
  std::vector<Server> servers;
  for (const auto& [url, host] : hosts_) {
    const std::set<std::string> addresses = resolve(host);
    if (addresses.size() < 2) servers.emplace_back(url, "");
    for (const std::string& address : addresses) {
      if (addresses.size() >= 2) servers.emplace_back(url, address);
    }
  }
  if (servers.empty()) return;
  if (servers.size() == 1) return aim_at(servers.front());

  const auto last_used = std::ranges::find(servers, Server{url_, address_});
  std::ranges::rotate(servers, last_used);
  std::optional<Server> fallback;
  for (const Server& server : servers) {
    aim_at(server);
    transfer_->begin(json_type);
    transfer_->set(CURLOPT_NOBODY, 0L);
    transfer_->set(CURLOPT_TIMEOUT_MS, static_cast<long>(leader_patience.count()));
    try {
      if (perform("GET", "/leader").status == 200) return;
      fallback = fallback.value_or(server);
    } catch (const Error&) {
      continue;
    }
  }
  aim_at(fallback.value_or(servers.front()));
}

Response Client::send(const std::string& method, std::string_view target, std::string_view json) {
  aim_at_leader();
  Transfer& transfer = *transfer_;
  transfer.begin(json_type);
  transfer.set(CURLOPT_NOBODY, method == "HEAD" ? 1L : 0L);
  if (!json.empty() || method == "POST") {
    transfer.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(json.size()));
    transfer.set(CURLOPT_COPYPOSTFIELDS, std::string{json}.c_str());
  }
  return perform(method, target);
}

Response Client::put(std::string_view target, const Upload& upload) {
  Transfer& transfer = *transfer_;
  transfer.begin("application/octet-stream");
  for (const auto& [name, value] : upload.headers) transfer.add_header(name, value);
  transfer.upload = upload.descriptor;
  transfer.uploaded = 0;
  transfer.set(CURLOPT_UPLOAD, 1L);
  transfer.set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(upload.size));
  transfer.set(CURLOPT_READFUNCTION, &Transfer::supply);
  transfer.set(CURLOPT_READDATA, &transfer);
  transfer.set(CURLOPT_TIMEOUT_MS, 0L);
  transfer.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  transfer.set(CURLOPT_LOW_SPEED_TIME, 60L);
  return perform("PUT", target);
}

Response Client::perform(const std::string& method, std::string_view target) {
  Transfer& transfer = *transfer_;
  transfer.body.clear();
  transfer.error.front() = '\0';
  transfer.set(CURLOPT_URL, (transfer.named_url + std::string{target}).c_str());
  transfer.set(CURLOPT_CUSTOMREQUEST, method.c_str());
  transfer.set(CURLOPT_HTTPHEADER, transfer.headers.get());
  const CURLcode code = curl_easy_perform(transfer.handle.get());
  if (code == CURLE_WRITE_ERROR) {
    throw Error{fmt::format("{}: the reply is over {} bytes", url_, transfer.body_size_max)};
  }
  if (code != CURLE_OK) {
    const bool detailed = transfer.error.front() != '\0';
    throw Error{
        fmt::format("{}: {}", url_, detailed ? transfer.error.data() : curl_easy_strerror(code))};
  }
  long status = 0;
  curl_easy_getinfo(transfer.handle.get(), CURLINFO_RESPONSE_CODE, &status);
  return {static_cast<int>(status), std::move(transfer.body)};
}

std::string Client::header(const std::string& name) const {
  curl_header* found = nullptr;
  const CURLHcode code =
      curl_easy_header(transfer_->handle.get(), name.c_str(), 0, CURLH_HEADER, -1, &found);
  return code == CURLHE_OK ? found->value : "";
}

void knock(const Address& address, Duration timeout) {
  const Owned<CURL> handle{curl_easy_init(), curl_easy_cleanup};
  curl_easy_setopt(handle.get(), CURLOPT_URL, ("http://" + address.text()).c_str());
  curl_easy_setopt(handle.get(), CURLOPT_PROXY, "");
  curl_easy_setopt(handle.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(handle.get(), CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(timeout.count()));
  if (const CURLcode code = curl_easy_perform(handle.get()); code != CURLE_OK) {
    throw Error{fmt::format("{}: {}", address.text(), curl_easy_strerror(code))};
  }
}

std::string escape(std::string_view text) {
  const std::string copy{text};  // A length of 0 makes libcurl look for the end.
  return take(curl_easy_escape(nullptr, copy.c_str(), static_cast<int>(copy.size())));
}

}  // namespace crosstalk::http_client
