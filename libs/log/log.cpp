#include "log/log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <mutex>
#include <nlohmann/json.hpp>

namespace crosstalk::log {
namespace {

constexpr std::size_t file_size_max = std::size_t{100} << 20;
constexpr std::size_t old_files_kept = 4;
constexpr std::size_t message_size_max = 4096;

Format line_format = Format::text;

class Tap : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void set_listener(std::function<void(std::string_view)> listener) {
    const std::scoped_lock lock{mutex_};
    listener_ = std::move(listener);
  }

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (!listener_) return;
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    listener_({line.data(), line.size()});
  }
  void flush_() override {}

  std::function<void(std::string_view)> listener_;
};

const std::shared_ptr<Tap>& the_tap() {
  static const auto sink = std::make_shared<Tap>();
  return sink;
}

spdlog::level::level_enum to_spdlog(Level level) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                              spdlog::level::err};
  return levels.at(static_cast<std::size_t>(level));
}

std::string one_line(const std::string& message) {
  if (line_format == Format::json) {
    return nlohmann::json(message).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
  std::string line;
  for (const unsigned char c : message) {
    line +=
        c < ' ' || c == 0x7f ? fmt::format("\\x{:02x}", c) : std::string(1, static_cast<char>(c));
  }
  return line;
}

}  // namespace

void start(const std::string& program, const Settings& settings) {
  const auto logger =
      settings.file.empty()
          ? spdlog::stderr_logger_mt(program)
          : spdlog::rotating_logger_mt(program, settings.file, file_size_max, old_files_kept);
  logger->sinks().push_back(the_tap());
  line_format = settings.format;
  logger->set_pattern(settings.format == Format::json
                          ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","daemon":"%n","message":%v})"
                          : "%Y-%m-%dT%T.%eZ %-7l %n: %v",
                      spdlog::pattern_time_type::utc);
  logger->set_level(to_spdlog(settings.level));
  logger->flush_on(spdlog::level::debug);
  spdlog::set_default_logger(logger);
}

void tap(std::function<void(std::string_view)> listener) {
  the_tap()->set_listener(std::move(listener));
}

void write(Level level, fmt::string_view format, fmt::format_args arguments) {
  spdlog::logger& logger = *spdlog::default_logger_raw();
  if (!logger.should_log(to_spdlog(level))) return;
  const std::string line = one_line(fmt::vformat(format, arguments).substr(0, message_size_max));
  logger.log(to_spdlog(level), spdlog::string_view_t{line});
}

}  // namespace crosstalk::log
