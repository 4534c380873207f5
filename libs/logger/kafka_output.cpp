#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "kafka/cluster.hpp"
#include "log_lines/pattern.hpp"
#include "logger/section.hpp"

namespace crosstalk::logger {
namespace {

constexpr std::size_t topics_max = 1000;
constexpr std::size_t record_overhead = 200;

struct KafkaSettings {
  kafka::Settings cluster;
  std::string topic;
  std::vector<std::string> topics_read;  // From the same cluster.
  std::size_t record_size_max = 0;
};

class ToKafka : public Output {
 public:
  ToKafka(const KafkaSettings& settings, Tally& tally)
      : settings_{settings}, tally_{tally}, pattern_{settings.topic}, cluster_{settings.cluster} {}

  void write(const Record& record) override {
    std::string name;
    pattern_.append_to(name, record, record.arrived);
    name = as_topic(std::move(name));
    kafka::Letter letter{std::string{record.channel}, record.payload()};
    if (record.origin != nullptr) {
      if (record.origin->key) letter.key = *record.origin->key;
      if (epoch_ms(record.origin->time) > 0) letter.time = record.origin->time;
    }
    const std::size_t size = letter.key.size() + letter.value.size() + record_overhead;
    if (record.origin != nullptr && std::ranges::count(settings_.topics_read, name) > 0) {
      tally_.dropped("circular", "they would go to " + name + ", which the output reads");
    } else if (size > settings_.record_size_max) {
      tally_.dropped("too_large", "they exceed the property message.max.bytes");
    } else if (topics_.size() >= topics_max && !topics_.contains(name)) {
      tally_.dropped("too_many_topics", "the pattern has made 1,000 topics");
    } else {
      topics_[name].letters.push_back(std::move(letter));
      size_ += size;
    }
  }

  bool full() const override { return size_ >= 4 << 20; }

  void flush() override {
    for (auto& [name, topic] : topics_) {
      if (topic.letters.empty()) continue;
      if (!std::exchange(topic.works, false)) cluster_.create_topic(name);
      cluster_.write(name, topic.letters);
      topic = {.works = true};
    }
    size_ = 0;
  }

 private:
  struct Topic {
    std::vector<kafka::Letter> letters;
    bool works = false;
  };

  KafkaSettings settings_;
  Tally& tally_;
  log_lines::Pattern pattern_;
  kafka::Cluster cluster_;
  std::map<std::string, Topic> topics_;
  std::size_t size_ = 0;
};

}  // namespace

MakeOutput read_kafka_output(Section& section) {
  KafkaSettings settings{section.surroundings().kafka, section.pattern("topic", "")};
  kafka::Properties& properties = settings.cluster.properties;
  const std::string brokers = section.text("brokers");
  if (brokers.empty() || brokers == properties["bootstrap.servers"]) {
    settings.topics_read = section.topics("topics", section.surroundings().topics);
  } else {
    properties = {{"bootstrap.servers", brokers}};  // Another cluster must not get our login.
  }
  for (const auto& [name, value] : section.config().properties(section.key("properties"))) {
    properties[name] = value;
  }
  const std::string& size_max =
      properties.try_emplace("message.max.bytes", "1000000").first->second;
  settings.record_size_max = parse_number<std::size_t>(size_max).value_or(0);
  return [settings](Loop&, Tally& tally) { return std::make_unique<ToKafka>(settings, tally); };
}

}  // namespace crosstalk::logger
