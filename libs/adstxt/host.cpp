#include "adstxt/host.hpp"

#include <absl/strings/ascii.h>
#include <idn2.h>
#include <libpsl.h>

#include <algorithm>

#include "core/text.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t label_size_max = 63;
constexpr std::size_t name_size_max = 253;
constexpr auto npos = std::string_view::npos;

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isdigit);
}

// Hosts on the web hold underscores, which RFC 1123 does not allow.
bool is_name(std::string_view name, bool underscores) {
  if (name.size() > name_size_max) return false;
  const auto is_label = [](std::string_view label) {
    return !label.empty() && label.size() <= label_size_max && label.front() != '-' &&
           label.back() != '-';
  };
  std::size_t start = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char letter = name[at];
    if (letter == '.') {
      if (!is_label(name.substr(start, at - start))) return false;
      start = at + 1;
    } else if (!absl::ascii_isalnum(letter) && letter != '-' && !(underscores && letter == '_')) {
      return false;
    }
  }
  return start > 0 && is_label(name.substr(start)) && !is_number(name.substr(start));
}

struct Url {
  std::string_view authority;
  std::string_view rest;  // Path and query.
};

Url split_url(std::string_view url) {
  const auto end_of_authority = [&url] {
    // Browsers end it at a backslash too.
    const auto ends = [](char c) { return c == '/' || c == '?' || c == '#' || c == '\\'; };
    return static_cast<std::size_t>(std::ranges::find_if(url, ends) - url.begin());
  };
  url = trim(url);
  std::size_t end = end_of_authority();
  if (url.substr(end).starts_with("//") && (end == 0 || url[end - 1] == ':')) {
    url.remove_prefix(end + 2);
    end = end_of_authority();
  }
  const std::string_view rest = url.substr(end);
  return {url.substr(0, end), rest.substr(0, rest.find('#'))};
}

std::string punycode(const std::string& name) {
  char* converted = nullptr;
  if (name.find('\0') != npos ||
      idn2_to_ascii_8z(name.c_str(), &converted, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL) !=
          IDN2_OK) {
    return {};
  }
  std::string ascii = converted;
  idn2_free(converted);
  return ascii;
}

// The text between `mark` and the next of `ends`.
std::string_view after(std::string_view text, std::string_view mark, std::string_view ends) {
  const std::size_t at = text.rfind(mark);
  if (at == npos) return {};
  text.remove_prefix(at + mark.size());
  return text.substr(0, text.find_first_of(ends));
}

}  // namespace

bool is_domain(std::string_view name) { return is_name(name, false); }

std::string host_of(std::string_view url_or_host) {
  std::string_view name = split_url(url_or_host).authority;
  name.remove_prefix(name.rfind('@') + 1);
  std::string host = lower_case(name.substr(0, name.find(':')));
  if (!std::ranges::all_of(host, absl::ascii_isascii)) host = punycode(host);
  if (host.ends_with('.')) host.pop_back();
  if (!is_name(host, true)) host.clear();
  return host;
}

std::string_view root_of(const std::string& host) {
  const char* root = psl_registrable_domain(psl_builtin(), host.c_str());
  return root == nullptr ? std::string_view{} : root;
}

bool is_within(std::string_view host, std::string_view domain) {
  return !domain.empty() && host.ends_with(domain) &&
         (host.size() == domain.size() || host[host.size() - domain.size() - 1] == '.');
}

std::string developer_host_of(std::string_view developer_url) {
  const std::string host = host_of(developer_url);
  const std::string_view root = root_of(host);
  if (root.empty() || root.size() == host.size()) return std::string{root};
  const std::string cut = host.substr(host.rfind('.', host.size() - root.size() - 2) + 1);
  return cut.starts_with("www.") || cut.starts_with("m.") ? std::string{root} : cut;
}

std::string listing_name_of(std::string_view store_url) {
  const std::string host = host_of(store_url);
  if (host.empty()) return {};
  const std::string_view rest = split_url(store_url).rest;
  const std::string_view path = rest.substr(0, rest.find('?'));
  if (host == "play.google.com" && path == "/store/apps/details") {
    std::string query = '&' + std::string{after(rest, "?", "")};
    // With two ids, nothing here can tell which one the store would show.
    const std::string_view id = after(query, "&id=", "&");
    if (!id.empty() && query.find("&id=") == query.rfind("&id=")) {
      return host + std::string{path} + "?id=" + std::string{id};
    }
  } else if (host == "apps.apple.com" || host == "itunes.apple.com") {
    const std::string_view id = after(path, "/id", "/");
    if (is_number(id) && path.find("/app/") != npos)
      return "apps.apple.com/app/id" + std::string{id};
  }
  return host + (rest.starts_with('/') ? "" : "/") + std::string{rest};
}

}  // namespace crosstalk::adstxt
