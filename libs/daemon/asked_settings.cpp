#include "daemon/asked_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/text.hpp"

namespace crosstalk {
namespace {

// Shorter names are too easily one slip from another word.
constexpr std::size_t slip_size_min = 5;

thread_local AskedSettings* collection = nullptr;

std::string letters_of(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

std::string_view without_unit(std::string_view name) {
  for (const std::string_view unit : {"_ms", "_mb", "_bytes", "_days", "_cpm"}) {
    if (name.ends_with(unit)) return name.substr(0, name.size() - unit.size());
  }
  return name;
}

// One letter more, less or other, or two swapped.
bool is_one_slip_apart(std::string_view a, std::string_view b) {
  while (!a.empty() && b.starts_with(a.front())) a.remove_prefix(1), b.remove_prefix(1);
  while (!a.empty() && b.ends_with(a.back())) a.remove_suffix(1), b.remove_suffix(1);
  return (a.size() <= 1 && b.size() <= 1) || (a.size() == 2 && std::ranges::is_permutation(a, b));
}

bool resembles(std::string_view member, std::string_view name) {
  // JSON has no comments, so people switch a member off with a prefix, as in XsimFile.
  if (!equal_ignoring_case(member.substr(0, 1), name.substr(0, 1))) return false;
  const std::string given = letters_of(member);
  const std::string meant = letters_of(name);
  return given == meant || given == letters_of(without_unit(name)) ||
         (meant.size() >= slip_size_min && is_one_slip_apart(given, meant));
}

bool is_rejected(const Config& config, const std::string& key) {
  return std::ranges::any_of(config.problems(), [&](const std::string& problem) {
    return problem.find(": " + key + ' ') != std::string::npos;
  });
}

}  // namespace

AskedSettings::AskedSettings() : outer_{std::exchange(collection, this)} {}

AskedSettings::~AskedSettings() { collection = outer_; }

void AskedSettings::note(std::string_view key, std::string_view fallback) {
  if (collection == nullptr) return;
  std::string& noted = collection->defaults_[std::string{key}];
  if (noted.empty()) noted = fallback;
}

void AskedSettings::reject_misspellings(Config& config) const {
  std::map<std::string, std::set<std::string>> names_by_prefix;  // "" or, for example, "log.".
  for (const auto& [key, fallback] : defaults_) {
    for (const std::string_view name : split(key, '.')) {
      names_by_prefix[key.substr(0, name.data() - key.data())].emplace(name);
    }
  }
  const AskedSettings apart;  // Looking at a section does not make it a setting.
  for (const auto& [prefix, names] : names_by_prefix) {
    const std::vector<std::string> members = config.names(prefix.substr(0, prefix.size() - 1));
    for (const std::string& name : names) {
      if (std::ranges::count(members, name) > 0) continue;
      for (const std::string& member : members) {
        if (names.contains(member) || !resembles(member, name)) continue;
        if (is_rejected(config, prefix + member)) continue;
        config.reject(prefix + member,
                      fmt::format("is not a setting. Write {}{}, or remove it.", prefix, name));
      }
    }
  }
}

}  // namespace crosstalk
