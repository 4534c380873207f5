#include "logger/section.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "log_lines/pattern.hpp"
#include "log_lines/rotation.hpp"

namespace crosstalk::logger {

std::string Section::key(std::string_view member) {
  return prefix_ + "." + *known_.emplace(member).first;
}

std::string Section::text(std::string_view member, std::string_view fallback) {
  return std::string{trim(config_.text(key(member), fallback))};
}

std::string Section::pattern(std::string_view member, std::string_view fallback) {
  std::string given = text(member, fallback);
  check_pattern(member, given);
  return given;
}

void Section::check_pattern(std::string_view member, const std::string& text) {
  if (text.empty()) return reject(member, "is missing. It is a pattern such as $(0)-%F.");
  try {
    const log_lines::Pattern trial{text};
  } catch (const std::invalid_argument& mistake) {
    reject(member, fmt::format("has \"{}\", but {}.", text, mistake.what()));
  }
}

void Section::check_server(std::string_view member, const http_client::Settings& server) {
  if (server.url.empty())
    return reject(member, "is missing. It is a URL such as https://host:port.");
  try {
    const http_client::Client trial{server};
  } catch (const std::invalid_argument& mistake) {
    reject(member, fmt::format("cannot be used: {}.", mistake.what()));
  }
}

Duration Section::interval(std::string_view member, Duration fallback) {
  const std::string given = text(member);
  return given.empty() ? fallback : read_interval(config_, key(member), given);
}

std::vector<std::string> Section::topics(std::string_view member,
                                         std::vector<std::string> fallback) {
  std::ranges::sort(fallback);
  std::vector<std::string> given = config_.list(key(member), absl::StrJoin(fallback, ","));
  std::ranges::sort(given);
  given.erase(std::unique(given.begin(), given.end()), given.end());
  for (const std::string& topic : given) {
    if (as_topic(topic) != topic) {
      reject(member, fmt::format("has \"{}\", which cannot be a topic's name.", topic));
    }
  }
  return given;
}

void Section::reject(std::string_view member, std::string_view complaint) {
  config_.reject(key(member), complaint);
}

void Section::reject_unknown_members() {
  for (const std::string& member : config_.names(prefix_)) {
    if (known_.contains(member)) continue;
    config_.reject(prefix_ + "." + member,
                   fmt::format("is not a setting here. These are: {}.", fmt::join(known_, ", ")));
  }
}

Duration read_interval(Config& config, std::string_view key, const std::string& text) {
  if (const auto interval = log_lines::parse_interval(text)) return *interval;
  config.reject(key, fmt::format("is \"{}\", but must be none, or a whole number above 0 with one "
                                 "of ms, s, m, h and d, such as 15m.",
                                 text));
  return 1h;
}

std::string as_topic(std::string name) {
  constexpr std::size_t size_max = 249;
  std::ranges::replace_if(
      name, [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
  return name.substr(0, size_max);
}

}  // namespace crosstalk::logger
