#include "crawler/store.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <vector>

#include "core/text.hpp"

namespace crosstalk::crawler {
namespace {

std::map<std::string, StoreKind::Make>& kinds() {
  static std::map<std::string, StoreKind::Make> all;
  return all;
}

std::vector<std::string> kind_names(bool of_databases) {
  std::vector<std::string> names;
  for (const auto& [kind, make] : kinds()) {
    if (kind.starts_with("jdbc:") == of_databases) names.push_back(kind);
  }
  return names;
}

}  // namespace

StoreKind::StoreKind(const std::string& kind, Make make) { kinds()[kind] = std::move(make); }

std::string StoreSpec::get(const std::string& key) const {
  for (const auto& [written, value] : properties) {
    if (!equal_ignoring_case(written, key)) continue;
    // A final space counts in a password, and in a query to which the date is appended.
    return key.ends_with(".password") || key.ends_with(".sqlquery") ? value
                                                                    : std::string{trim(value)};
  }
  return {};
}

std::string StoreSpec::require(const std::string& key) const {
  std::string value = get(key);
  if (value.empty()) throw std::invalid_argument{key + " is missing."};
  return value;
}

std::unique_ptr<Store> StoreSpec::make() const {
  if (kinds().contains(name)) return kinds()[name](*this);
  const std::string url = get(jdbc_key("url"));
  if (url.empty()) {
    throw std::invalid_argument{fmt::format("there is no store \"{}\". Name one of {}, or set {}.",
                                            name, fmt::join(kind_names(false), ", "),
                                            jdbc_key("url"))};
  }
  // No more of the URL is quoted, since it can hold a password.
  const std::string kind =
      url.substr(0, url.find_first_of(":/?;@", std::string_view{"jdbc:"}.size()));
  if (kinds().contains(kind)) return kinds()[kind](*this);
  throw std::invalid_argument{fmt::format("{} is for {}, which is not supported. These are: {}.",
                                          jdbc_key("url"), kind,
                                          fmt::join(kind_names(true), ", "))};
}

}  // namespace crosstalk::crawler
