#include "logger/logger.hpp"

#include <fmt/core.h>

#include "core/text.hpp"
#include "log_files/read_lines.hpp"
#include "logger/lane.hpp"

namespace crosstalk::logger {

Logger::Logger(const Settings& settings, Metrics& metrics) {
  for (const Route& route : settings.routes) {
    lanes_.push_back(std::make_unique<Lane>(settings, route, metrics));
  }
  if (settings.publishers.empty()) return;
  subscriber_ = std::make_unique<Subscriber>(settings.publishers, settings.lookup_interval,
                                             [this](const Record& record) { offer(record); });
}

Logger::~Logger() { stop(); }

bool Logger::offer(const Record& record, Duration patience) {
  bool taken = true;
  for (const auto& lane : lanes_) taken = lane->offer(record, patience) && taken;
  return taken;
}

bool Logger::log(std::string_view channel, const std::vector<std::string_view>& fields) {
  std::string line;
  log_lines::append_escaped(line, channel);
  for (const std::string_view field : fields) log_lines::append_escaped(line += '\t', field);
  return offer(Record::of_line(line, read_clocks().wall));
}

std::int64_t Logger::replay(const std::filesystem::path& file) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::int64_t count = 0;
  std::string line;
  log_files::read_lines(file, [&](std::string_view given) {
    if (count == 0 && given.starts_with(byte_order_mark)) given.remove_prefix(3);
    if (given.ends_with('\r')) given.remove_suffix(1);
    if (given.empty()) return;
    line.clear();
    log_lines::append_joined(line, given);
    if (!offer(Record::of_line(line, read_clocks().wall), 1min)) {
      throw std::runtime_error{
          fmt::format("An output took no more after {} records of {}", count, file.string())};
    }
    ++count;
  });
  return count;
}

bool Logger::stop() {
  if (subscriber_) subscriber_->stop();
  for (const auto& lane : lanes_) lane->begin_stop();
  bool complete = true;
  for (const auto& lane : lanes_) complete = lane->end_stop() && complete;
  return complete;
}

std::vector<OutputState> Logger::outputs() const {
  std::vector<OutputState> states;
  states.reserve(lanes_.size());
  for (const auto& lane : lanes_) states.push_back(lane->state());
  return states;
}

std::vector<PublisherState> Logger::publishers() const {
  return subscriber_ ? subscriber_->publishers() : std::vector<PublisherState>{};
}

}  // namespace crosstalk::logger
