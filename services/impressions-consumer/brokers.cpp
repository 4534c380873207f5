#include "brokers.hpp"

#include <absl/strings/escaping.h>

#include <nlohmann/json.hpp>

namespace crosstalk::consumer {
namespace {

// With its escapes, a letter must fit Kafka's usual limit of 1 MB.
constexpr std::size_t text_size_max = 128 << 10;
constexpr std::size_t bytes_size_max = 640 << 10;

constexpr int impressions_partitions = 2;  // What its publishers expect.

constexpr Duration landmark_period = 1s;

const kafka::Properties kept_for_ever{{"retention.ms", "-1"}};

kafka::Letter letter_of(const wins::Partition& origin, const wins::DeadLetter& dead) {
  const std::string key = fmt::format("{}/{}/{}", origin.topic, origin.index, dead.offset);
  nlohmann::ordered_json letter{{"version", 1},
                                {"reason", wins::name_of(dead.reason)},
                                {"cluster", origin.cluster},
                                {"topic", origin.topic},
                                {"partition", origin.index},
                                {"offset", dead.offset},
                                {"size", dead.record.size()}};
  if (dead.record.size() <= text_size_max) {
    try {
      letter["record"] = dead.record;
      return {key, letter.dump()};
    } catch (const nlohmann::json::type_error&) {  // It is not UTF-8.
      letter.erase("record");
    }
  }
  letter["record_base64"] = absl::Base64Escape(dead.record.substr(0, bytes_size_max));
  return {key, letter.dump()};
}

}  // namespace

Brokers::Brokers(Loop& loop, const Settings& settings)
    : loop_{loop}, settings_{settings}, cluster_{settings.kafka} {}

void Brokers::survey(std::function<void(std::optional<kafka::Survey>, const Rewrites&)> done) {
  worker_.post([this, done = std::move(done)] {
    std::optional<kafka::Survey> survey;
    Rewrites rewrites;
    try {
      if (!topic_exists_) {
        cluster_.create_topic(
            settings_.topic, {},
            settings_.event == wins::Event::impression ? impressions_partitions : -1);
        topic_exists_ = true;
        if (settings_.event == wins::Event::win) {
          cluster_.create_topic(settings_.dead_letter_topic, kept_for_ever);
          dead_letter_topic_exists_ = true;
        }
      }
      kafka::Survey found = cluster_.survey(settings_.topic);
      if (settings_.is_spend()) rewrites = find_rewrites(found);
      survey = std::move(found);
      survey_fault_.recovered();
    } catch (const std::runtime_error& failure) {
      survey_fault_.failed(failure.what());
    }
    loop_.post([done, survey, rewrites] { done(survey, rewrites); });
  });
}

// A topic that is made anew and outgrows the old one between two fetches gives a reader no error.
// But in one and the same log, the first offset at or after a given time can only rise.
Rewrites Brokers::find_rewrites(const kafka::Survey& survey) {
  const Now now = read_clocks();
  const auto& [then, topic, offsets] = landmark_;
  if (survey.end_offsets == topic.end_offsets || now.steady < then.steady + landmark_period) {
    return {};
  }
  // Taken before the old one is checked, or a rewrite between the two would show in neither.
  std::vector<std::int64_t> next_offsets = cluster_.offsets_at(settings_.topic, now.wall);
  Rewrites rewrites{then.steady};
  if (survey.cluster_id == topic.cluster_id) {
    const std::vector<std::int64_t> found = cluster_.offsets_at(settings_.topic, then.wall);
    for (std::size_t index = 0; index < std::min(found.size(), offsets.size()); ++index) {
      if (found[index] < offsets[index]) {
        rewrites.partitions.push_back(static_cast<std::int32_t>(index));
      }
    }
  }
  landmark_ = {now, survey, std::move(next_offsets)};
  return rewrites;
}

void Brokers::write(std::vector<DeadLetters> dead, std::function<void(bool)> done) {
  worker_.post([this, dead = std::move(dead), done = std::move(done)] {
    std::vector<kafka::Letter> letters;
    for (const auto& [origin, of_partition] : dead) {
      for (const wins::DeadLetter& letter : of_partition) {
        letters.push_back(letter_of(origin, letter));
      }
    }
    try {
      if (!dead_letter_topic_exists_) {
        cluster_.create_topic(settings_.dead_letter_topic, kept_for_ever);
      }
      cluster_.write(settings_.dead_letter_topic, letters);
      write_fault_.recovered();
    } catch (const std::runtime_error& failure) {
      write_fault_.failed(failure.what());
    }
    dead_letter_topic_exists_ = !write_fault_.ongoing();
    loop_.post([done, written = !write_fault_.ongoing()] { done(written); });
  });
}

}  // namespace crosstalk::consumer
