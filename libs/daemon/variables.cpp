#include "daemon/variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

namespace crosstalk {
namespace {

constexpr std::string_view name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

const Environment defaults{
    {"ADMINPORT", "8155"},
    {"BROKERLIST", "localhost:9092"},
    {"CONCURRENCY", "3"},
    {"CONTROL", "8100"},
    {"CONTROLLER", "localhost"},
    {"ESPORT", "9200"},
    {"EXTERNAL", "http://localhost:8080"},
    {"FREQGOV", "true"},
    {"INITPORT", "6002"},
    {"LISTEN", "127.0.0.1"},
    {"PIXEL", "localhost"},
    {"PUBPORT", "6000"},
    {"PUBSUB", "localhost"},
    {"REQUESTSTRATEGY", "100"},
    {"STORE_LISTEN", "127.0.0.1"},
    {"SUBPORT", "6001"},
    {"THREADS", "2000"},
    {"VIDEO", "localhost"},
    {"WIN", "localhost"},
};

std::optional<std::string> value_of(std::string_view name, const Environment& environment) {
  for (const Environment* source : {&environment, &defaults}) {
    const auto found = source->find(name);
    if (found == source->end() || found->second.empty()) continue;
    std::string value = found->second;
    // Channels put brackets of their own around it.
    if (name == "BROKERLIST" && value.starts_with('[') && value.ends_with(']')) {
      value = value.substr(1, value.size() - 2);
    }
    return value;
  }
  return std::nullopt;
}

}  // namespace

Environment read_environment() {
  Environment environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    environment.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  environment.emplace("HOSTNAME", host.data());
  return environment;
}

std::optional<std::string> substitute(std::string_view text, const Environment& environment) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] != '$') {
      result += text[at++];
      continue;
    }
    const std::size_t end = std::min(text.find_first_not_of(name_characters, at + 1), text.size());
    const std::string_view reference = text.substr(at, end - at);
    const auto value = value_of(reference.substr(1), environment);
    if (!value && reference == text) return std::nullopt;
    result += value.value_or(std::string{reference});
    at = end;
  }
  return result;
}

}  // namespace crosstalk
