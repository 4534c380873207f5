#include "daemon/config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "daemon/asked_settings.hpp"

namespace crosstalk {

using nlohmann::json;

namespace {

// Where a dotted key belongs, made if need be. Null if something other than an object is in the
// way.
json* place_for(json& root, std::string_view key) {
  json* place = &root;
  for (const std::string_view name : split(key, '.')) {
    if (!place->is_object() && !place->is_null()) return nullptr;
    place = &(*place)[std::string{name}];
  }
  return place;
}

}  // namespace

Config::Config(std::string file, std::string_view json_text, Environment environment)
    : file_{std::move(file)}, environment_{std::move(environment)} {
  try {
    root_ = std::make_unique<json>(json::parse(json_text, nullptr, true, /*ignore_comments=*/true));
  } catch (const json::parse_error& failure) {
    // The library's own message quotes the text, which can be a password.
    const std::string_view read = json_text.substr(0, failure.byte - 1);
    throw std::runtime_error{fmt::format("{}: not valid JSON at line {}, column {}.", file_,
                                         std::ranges::count(read, '\n') + 1,
                                         read.size() - read.rfind('\n'))};
  }
  if (!root_->is_object()) throw std::runtime_error{file_ + ": must hold one JSON object."};
  // The manual names settings by dotted keys, so people write them that way too.
  const json written = *root_;
  for (const auto& [key, value] : written.items()) {
    json* place = key.find('.') == std::string::npos ? nullptr : place_for(*root_, key);
    if (place == nullptr) continue;
    if (!place->is_null() && *place != value) reject(key, "is given twice, with different values.");
    *place = value;
  }
}

Config::~Config() = default;

const json* Config::find(std::string_view key) {
  const json* value = root_.get();
  if (key.empty()) return value;
  for (const std::string_view name : split(key, '.')) {
    if (!value->is_object()) {
      reject(key.substr(0, name.data() - key.data() - 1), "must be an object.");
      return nullptr;
    }
    const auto member = value->find(name);
    if (member == value->end() || member->is_null()) return nullptr;
    value = &*member;
  }
  return value;
}

std::string Config::scalar(std::string_view key, const json& value) {
  if (value.is_string()) return substitute(value.get<std::string>(), environment_).value_or("");
  if (value.is_primitive()) return value.dump();
  reject(key, fmt::format("must be a single value, not an {}.", value.type_name()));
  return {};
}

std::string Config::text(std::string_view key, std::string_view fallback) {
  AskedSettings::note(key, fallback);
  const json* value = find(key);
  std::string given = value == nullptr ? "" : scalar(key, *value);
  return given.empty() ? substitute(fallback, environment_).value_or("") : given;
}

std::string Config::required(std::string_view key, std::string_view fallback,
                             std::string_view meaning) {
  std::string value = text(key, fallback);
  if (value.empty()) {
    const json* written = find(key);
    const std::string source = written != nullptr && written->is_string()
                                   ? written->get<std::string>()
                                   : std::string{fallback};
    reject(key,
           fmt::format("is missing. It is {}. Set it{}.", meaning,
                       source.starts_with('$') ? ", or the variable " + source.substr(1) : ""));
  }
  return value;
}

std::string Config::limit(std::string_view key) {
  const json* written = find(key);
  const bool names_a_variable =
      written != nullptr && written->is_string() && written->get<std::string>().starts_with('$');
  return std::string{trim(names_a_variable ? required(key, "", "a limit on spending") : text(key))};
}

std::int64_t Config::whole_number(std::string_view key, std::string_view fallback,
                                  std::int64_t least, std::int64_t most) {
  const std::string given = text(key, fallback);
  const auto number = parse_number(trim(given));
  if (number && *number >= least && *number <= most) return *number;
  reject(key,
         fmt::format("is \"{}\", but must be a whole number from {} to {}.", given, least, most));
  return least;
}

std::int64_t Config::integer(std::string_view key, std::int64_t fallback, std::int64_t least,
                             std::int64_t most) {
  return whole_number(key, std::to_string(fallback), least, most);
}

Duration Config::milliseconds(std::string_view key, Duration fallback, Duration least,
                              Duration most) {
  return Duration{integer(key, fallback.count(), least.count(), most.count())};
}

std::uint16_t Config::port(std::string_view key, std::string_view fallback) {
  return static_cast<std::uint16_t>(whole_number(key, fallback, 1, 65535));
}

bool Config::flag(std::string_view key, bool fallback) {
  return fallback ? choice(key, {"true", "false"}) == 0 : choice(key, {"false", "true"}) == 1;
}

std::size_t Config::choice(std::string_view key, const std::vector<std::string_view>& choices) {
  const std::string given = text(key, choices.front());
  const auto found = std::ranges::find(choices, lower_case(trim(given)));
  if (found != choices.end()) return found - choices.begin();
  reject(key, fmt::format("is \"{}\", but must be one of: {}.", given, fmt::join(choices, ", ")));
  return 0;
}

std::vector<std::string> Config::list(std::string_view key, std::string_view fallback) {
  AskedSettings::note(key, fallback);
  std::string joined;
  if (const json* value = find(key); value != nullptr && value->is_array()) {
    for (const json& item : *value) joined += scalar(key, item) + ',';
  } else {
    joined = text(key, fallback);
  }
  std::vector<std::string> items;
  for (const std::string_view item : split(joined, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

std::map<std::string, std::string> Config::properties(std::string_view key) {
  std::map<std::string, std::string> members;
  for (const std::string& name : names(key)) {
    members[name] = scalar(fmt::format("{}.{}", key, name), find(key)->at(name));
  }
  return members;
}

std::vector<std::string> Config::names(std::string_view key) {
  AskedSettings::note(key, "");
  std::vector<std::string> found;
  const json* object = find(key);
  if (object == nullptr) return found;
  if (!object->is_object()) {
    reject(key, "must be an object.");
    return found;
  }
  for (const auto& member : object->items()) found.push_back(member.key());
  return found;
}

void Config::reject(std::string_view key, std::string_view complaint) {
  std::string problem = fmt::format("{}: {} {}", file_, key, complaint);
  if (std::ranges::find(problems_, problem) == problems_.end()) {
    problems_.push_back(std::move(problem));
  }
}

}  // namespace crosstalk
