#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>
#include <string_view>

// Any thread may log. A message is always one line, whatever text it quotes.
namespace crosstalk::log {

enum class Level { debug, info, warn, error };
enum class Format { text, json };

struct Settings {
  Level level = Level::info;
  Format format = Format::text;
  std::string file;  // Empty: standard error.
};

// Call before other threads start. Throws if the file cannot be opened.
void start(const std::string& program, const Settings& settings);

// Also hands each line, as it is written, to `listener`, on whichever thread logs it. An empty
// listener ends that.
void tap(std::function<void(std::string_view line)> listener);

void write(Level level, fmt::string_view format, fmt::format_args arguments);

template <typename... Args>
void debug(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::debug, format, fmt::make_format_args(arguments...));
}
template <typename... Args>
void info(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::info, format, fmt::make_format_args(arguments...));
}
template <typename... Args>
void warn(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::warn, format, fmt::make_format_args(arguments...));
}
template <typename... Args>
void error(fmt::format_string<Args...> format, Args&&... arguments) {
  write(Level::error, format, fmt::make_format_args(arguments...));
}

// Logs a lasting fault when it begins, changes and ends, not at every retry. For one thread.
class Outage {
 public:
  explicit Outage(std::string subject) : subject_{std::move(subject)} {}

  void failed(std::string_view cause);
  void recovered();
  bool ongoing() const { return !cause_.empty(); }

 private:
  std::string subject_;
  std::string cause_;
};

}  // namespace crosstalk::log
