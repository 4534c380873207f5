#include "http_client/url.hpp"

#include "http_client/curl.hpp"

namespace crosstalk::http_client {

std::optional<Url> Url::parse(std::string_view text, const std::string& base) {
  const Owned<CURLU> url{curl_url(), curl_url_cleanup};
  const auto set = [&url](const std::string& value) {
    constexpr unsigned flags = CURLU_DISALLOW_USER | CURLU_ALLOW_SPACE | CURLU_URLENCODE;
    return curl_url_set(url.get(), CURLUPART_URL, value.c_str(), flags) == CURLUE_OK;
  };
  if ((!base.empty() && !set(base)) || !set(std::string{text})) return std::nullopt;
  const std::string scheme = url_part(url.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return std::nullopt;
  const std::string query = url_part(url.get(), CURLUPART_QUERY);
  return Url{.text = url_part(url.get(), CURLUPART_URL),
             .secure = scheme == "https",
             .host = url_part(url.get(), CURLUPART_HOST),
             .target = url_part(url.get(), CURLUPART_PATH) + (query.empty() ? "" : "?" + query)};
}

std::optional<WallTime> parse_date(const std::string& text) {
  const std::time_t seconds = curl_getdate(text.c_str(), nullptr);
  if (seconds < 0) return std::nullopt;
  return WallTime{std::chrono::seconds{seconds}};
}

}  // namespace crosstalk::http_client
