#include "daemon/file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <set>
#include <system_error>

namespace crosstalk {
namespace {

constexpr std::size_t file_size_max_mib = 1024;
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

std::string read_up_to(const std::string& path, std::size_t size_max_mib) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= size_max_mib << 20) return;
    throw std::system_error{
        EFBIG, std::generic_category(),
        "Cannot read " + path + ", which is over " + std::to_string(size_max_mib) + " MiB"};
  };
  const auto fail = [&path] {
    throw std::system_error{errno, std::generic_category(), "Cannot read " + path};
  };
  std::error_code has_no_size;  // As a pipe.
  if (const auto size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    check_size(size);

  // Opening it anew fails for a socket, and for a pipe that another user owns.
  const bool is_stdin = path == "/dev/stdin";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened{
      is_stdin ? nullptr : std::fopen(path.c_str(), "re"), std::fclose};
  std::FILE* file = is_stdin ? stdin : opened.get();
  if (file == nullptr) fail();
  std::string text;
  for (std::array<char, 64 << 10> piece{}; std::feof(file) == 0;) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file);
    if (std::ferror(file) != 0) fail();
    check_size(text.size() + size);
    text.append(piece.data(), size);
  }
  return text;
}

}  // namespace

std::string read_file(const std::string& path) { return read_up_to(path, file_size_max_mib); }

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
  return make_config(path, path.empty() ? "{}" : read_up_to(path, config_size_max_mib));
}

void replace_file(const std::string& path, std::string_view content) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr)
    throw std::system_error{errno, std::generic_category(), "Cannot write " + path};
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  throw std::system_error{cause, std::generic_category(), "Cannot write " + path};
}

}  // namespace crosstalk
