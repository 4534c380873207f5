#include "topic_reader.hpp"

#include <algorithm>
#include <map>

#include "api/parse.hpp"
#include "core/text.hpp"
#include "entries/dead_letter.hpp"
#include "kafka/no_such_topic.hpp"
#include "kafka/scan.hpp"
#include "queries/queries.hpp"

namespace crosstalk::manager {
namespace {

using api::Json;
using api::text_of;

constexpr Duration patience = 3s;
constexpr Duration quiet_period = 30s;
constexpr Duration busy_period = 3s;
constexpr std::int64_t tail_size = 1000;
constexpr std::size_t items_max = 100;
constexpr std::size_t text_size_max = 300;

// The latest first.
std::string listing(std::vector<Json> items) {
  const std::size_t count = items.size();
  std::ranges::sort(items, std::greater{}, [](const Json& each) { return each["time"]; });
  items.resize(std::min(count, items_max));
  return api::dump({{"count", count}, {"items", items}, {"failure", ""}});
}

}  // namespace

TopicReader::TopicReader(Loop& loop, const Settings& settings)
    : kafka_{settings.kafka},
      names_{settings.console},
      database_{settings.database},
      errand_{loop} {}

void TopicReader::survey_letters(SteadyTime now, double written) {
  survey(letters_, &TopicReader::read_letters, now, written);
}

void TopicReader::survey_counts(SteadyTime now, double written) {
  survey(counts_, &TopicReader::read_counts, now, written);
}

void TopicReader::survey(Topic& topic, Reading (TopicReader::*read)(), SteadyTime now,
                         double written) {
  const Duration early = written == topic.written ? 0s : quiet_period - busy_period;
  if (errand_.is_under_way() || now < topic.due_at - early) return;
  topic.written = written;
  topic.due_at = now + quiet_period;
  errand_.run(
      [this, read]() -> Reading {
        try {
          return (this->*read)();
        } catch (const kafka::NoSuchTopic&) {
          return {.json = listing({})};
        } catch (const std::exception& failure) {
          return {.json = api::dump(
                      {{"count", 0}, {"items", Json::array()}, {"failure", failure.what()}}),
                  .has_failed = true};
        }
      },
      [&topic](Reading reading) {
        // Not being able to look is not the end of the letters.
        if (reading.has_failed) reading.count = topic.reading.count;
        topic.reading = std::move(reading);
      });
}

TopicReader::Reading TopicReader::read_letters() {
  std::map<std::string, Json> by_reference;
  const auto take = [&](const kafka::Event& event) {
    const Json letter = entries::letter_to_mend(event.value, event.time);
    by_reference[text_of(letter, "reference")] = {
        {"time", epoch_ms(event.time)},
        {"place", text_of(letter, "partition") + " / " + text_of(letter, "offset")},
        {"reason", text_of(letter, "reason")},
        {"record", text_of(letter, "record").substr(0, text_size_max)}};
    return true;
  };
  kafka::scan(kafka_, names_.dead_letter_topic, patience, take, tail_size);
  if (!by_reference.empty()) {
    const Table booked = database_.query(queries::sql("reports", "booked_dead_letters"));
    for (std::size_t row = 0; row < booked.row_count(); ++row) {
      by_reference.erase(std::string{booked.at(row, 0).value_or("")});
    }
  }
  std::vector<Json> letters;
  letters.reserve(by_reference.size());
  for (auto& [reference, letter] : by_reference) letters.push_back(std::move(letter));
  return {by_reference.size(), listing(std::move(letters))};
}

TopicReader::Reading TopicReader::read_counts() {
  std::vector<Json> counts;
  const auto take = [&](const kafka::Event& event) {
    const auto start = parse_number(event.header("window-start-ms").value_or(""));
    const std::size_t dash = event.value.rfind('-');
    if (!start || dash == std::string_view::npos) return true;
    counts.push_back({{"time", *start},
                      {"userAgent", event.key().value_or("").substr(0, text_size_max)},
                      {"kind", event.value.substr(0, std::min(dash, text_size_max))},
                      {"count", parse_number(event.value.substr(dash + 1)).value_or(0)}});
    return true;
  };
  kafka::scan(kafka_, names_.counts_topic, patience, take, items_max);
  return {.json = listing(std::move(counts))};
}

}  // namespace crosstalk::manager
