#include "kafka/cluster.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <thread>

#include "kafka/handle.hpp"

namespace crosstalk::kafka {

struct Cluster::State {
  explicit State(Settings its_settings) : settings{std::move(its_settings)} { connect(); }

  void connect() {
    Conf conf = make_conf(writer_defaults(), settings,
                          {{"message.timeout.ms", std::to_string(change_patience_ms)}});
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_dr_msg_cb(conf.get(),
                                [](rd_kafka_t*, const rd_kafka_message_t* message, void* state) {
                                  if (message->err)
                                    static_cast<State*>(state)->delivery_error = message->err;
                                });
    handle = make_handle(RD_KAFKA_PRODUCER, std::move(conf));
  }

  // How many partitions the topic has, or 0 if there is none.
  int partition_count(const std::string& topic) const {
    const Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> asked{
        rd_kafka_topic_new(handle.get(), topic.c_str(), nullptr)};
    const rd_kafka_metadata_t* answer = nullptr;
    check(rd_kafka_metadata(handle.get(), 0, asked.get(), &answer, answer_patience_ms),
          "reach a broker");
    const Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata{answer};
    if (metadata->topic_cnt == 0) return 0;
    const rd_kafka_metadata_topic& found = *metadata->topics;
    if (found.err != RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) check(found.err, "find " + topic);
    return found.partition_cnt;
  }

  // Of each partition, the first offset at or after a time, or a negative one if there is none.
  std::vector<std::int64_t> offsets_for(const std::string& topic, int count,
                                        std::int64_t time_ms) const {
    const PartitionList list = empty_list();
    for (int index = 0; index < count; ++index) add_to(*list, {topic, index}).offset = time_ms;
    const std::string action = "find the offsets of " + topic;
    check(rd_kafka_offsets_for_times(handle.get(), list.get(), answer_patience_ms), action);
    std::vector<std::int64_t> offsets(count);
    for (const rd_kafka_topic_partition_t& entry : entries_of(*list)) {
      check(entry.err, action);
      offsets.at(entry.partition) = entry.offset;
    }
    return offsets;
  }

  const Settings settings;
  rd_kafka_resp_err_t delivery_error = RD_KAFKA_RESP_ERR_NO_ERROR;
  Handle handle;
};

Cluster::Cluster(const Settings& settings) : state_{std::make_unique<State>(settings)} {}

Cluster::~Cluster() = default;

void Cluster::create_topic(const std::string& topic, const Properties& properties, int partitions) {
  // Asking first spares a user the right to create topics.
  if (state_->partition_count(topic) > 0) return;

  std::array<char, 256> unused{};
  const Owned<rd_kafka_NewTopic_t, rd_kafka_NewTopic_destroy> request{
      rd_kafka_NewTopic_new(topic.c_str(), partitions, -1, unused.data(), unused.size())};
  for (const auto& [name, value] : properties) {
    check(rd_kafka_NewTopic_set_config(request.get(), name.c_str(), value.c_str()), "set " + name);
  }
  const Queue answers{rd_kafka_queue_new(state_->handle.get())};
  rd_kafka_NewTopic_t* requests = request.get();
  rd_kafka_CreateTopics(state_->handle.get(), &requests, 1, nullptr, answers.get());

  const std::string action = "create the topic " + topic;
  const Answer answer = await_answer(*answers, action);
  std::size_t count = 0;
  const auto error = rd_kafka_topic_result_error(*rd_kafka_CreateTopics_result_topics(
      rd_kafka_event_CreateTopics_result(answer.get()), &count));
  if (error != RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS) {
    check(error, action);
    log::info("Created the topic {}", topic);
  }
  // Brokers hear of a topic only after its creation is answered.
  for (int look = 0; look < 50 && state_->partition_count(topic) == 0; ++look) {
    std::this_thread::sleep_for(40ms);
  }
}

Survey Cluster::survey(const std::string& topic) {
  rd_kafka_t* handle = state_->handle.get();
  rd_kafka_poll(handle, 0);  // Reports of errors queue up otherwise.
  const int count = state_->partition_count(topic);
  if (count == 0) check(RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART, "find " + topic);

  Survey survey{.end_offsets = state_->offsets_for(topic, count, RD_KAFKA_OFFSET_END)};
  if (std::ranges::min(survey.end_offsets) < 0) {
    check(RD_KAFKA_RESP_ERR__NO_OFFSET, "find the end of " + topic);
  }
  const Owned<void, std::free> id{rd_kafka_clusterid(handle, answer_patience_ms)};
  if (!id) check(RD_KAFKA_RESP_ERR__TIMED_OUT, "learn the cluster's id");
  survey.cluster_id = static_cast<const char*>(id.get());
  return survey;
}

std::vector<std::int64_t> Cluster::offsets_at(const std::string& topic, WallTime time) {
  // The ends come first, so that a record which arrives in between is not skipped.
  std::vector<std::int64_t> offsets = survey(topic).end_offsets;
  const auto found = state_->offsets_for(topic, static_cast<int>(offsets.size()),
                                         std::max<std::int64_t>(0, epoch_ms(time)));
  std::ranges::transform(found, offsets, offsets.begin(),
                         [](std::int64_t at, std::int64_t end) { return at < 0 ? end : at; });
  return offsets;
}

void Cluster::write(const std::string& topic, std::span<const Letter> letters) {
  // An idempotent producer that has lost its sequence is of no further use.
  if (rd_kafka_fatal_error(state_->handle.get(), nullptr, 0)) state_->connect();
  rd_kafka_t* handle = state_->handle.get();
  const std::string action = "write to " + topic;
  state_->delivery_error = RD_KAFKA_RESP_ERR_NO_ERROR;
  for (const Letter& letter : letters) {
    produce_patiently(*handle, topic, {letter.key, letter.value, letter.time, letter.headers});
  }
  check(rd_kafka_flush(handle, change_patience_ms), action);
  check(state_->delivery_error, action);
}

}  // namespace crosstalk::kafka
