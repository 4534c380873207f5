#include "daemon/config_file.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "daemon/file.hpp"

namespace crosstalk {
namespace {

constexpr std::size_t config_size_max_mib = 16;

const std::set<std::string, std::less<>> secret_variables{
    "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "JDBC", "PASSWORD", "READ_TOKEN"};

bool uses_variable(std::string_view settings, const std::string& name) {
  return substitute(settings, {{name, "\n"}}) != substitute(settings, {});
}

// Gives NAME, if it is unset, the text of the file NAME_FILE. Other programs' variables, such as
// SSL_CERT_FILE, are left alone: the name is one of our secrets, or `settings` uses it.
Environment with_files(const Environment& given, std::string_view settings) {
  constexpr std::string_view suffix = "_FILE";
  Environment environment = given;
  for (const auto& [variable, path] : given) {
    if (!variable.ends_with(suffix) || path.empty()) continue;
    const std::string name = variable.substr(0, variable.size() - suffix.size());
    if (!secret_variables.contains(name) && !uses_variable(settings, name)) continue;
    std::string& value = environment[name];
    if (!value.empty()) continue;
    value = read_file(path);
    if (value.starts_with("\xEF\xBB\xBF")) value.erase(0, 3);
    value.erase(value.find_last_not_of("\r\n") + 1);
    if (value.empty()) {
      throw std::runtime_error{fmt::format("{} names an empty file: {}", variable, path)};
    }
  }
  return environment;
}

}  // namespace

std::string config_path(const std::string& named) {
  if (!named.empty()) return named;
  if (std::string path = read_environment()["CROSSTALK_CONFIG"]; !path.empty()) return path;
  return std::filesystem::exists("config.json") ? "config.json" : "";
}

Config make_config(const std::string& path, std::string_view json) {
  return Config{path.empty() ? "settings" : path, json, with_files(read_environment(), json)};
}

Config open_config(const std::string& named) {
  const std::string path = config_path(named);
  return make_config(path, path.empty() ? "{}" : read_file(path, config_size_max_mib));
}

}  // namespace crosstalk
