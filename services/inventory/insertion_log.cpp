#include "insertion_log.hpp"

#include <array>

#include "kafka/cluster.hpp"

namespace crosstalk::inventory {
namespace {

// Records wait for the brokers for as long as it takes, so that an outage loses none.
constexpr kafka::Writer::Limits limits{
    .records_max = 200'000, .bytes_max = 64 << 20, .linger = 20ms, .patience = 0ms};
constexpr Duration delivery_time_max = 5s;
constexpr Duration rest_after_failure = 5s;

// It lets the controller tell these from the insertions that it has yet to count.
constexpr std::array headers{kafka::Header{"crosstalk-gate", "1"}};

}  // namespace

InsertionLog::InsertionLog(Host& host, kafka::Settings settings, std::string topic)
    : loop_{host.loop},
      settings_{std::move(settings)},
      topic_{std::move(topic)},
      fault_{"The topic " + topic_} {}

void InsertionLog::open() {
  if (writer_) return;
  writer_.emplace(loop_, settings_, limits);
  worker_.emplace();
  create_topic();
}

void InsertionLog::create_topic() {
  worker_->post([this] {
    try {
      kafka::Cluster{settings_}.create_topic(topic_, {}, 1);
      fault_.recovered();
    } catch (const std::runtime_error& failure) {
      fault_.failed(failure.what());
      loop_.post([this] { retry_.after(2s, [this] { create_topic(); }); });
    }
  });
}

bool InsertionLog::has_room(std::size_t count, SteadyTime now) const {
  if (!writer_) return true;
  return writer_->undelivered() + count <= limits.records_max && now >= closed_until_ &&
         now < probe_sent_at_.value_or(now) + delivery_time_max;
}

void InsertionLog::add(ad_groups::GroupId group, Money reserved, Now now) {
  Texts& texts = texts_[group];
  if (texts.reserved != reserved) {
    texts = {reserved, std::to_string(group),
             fmt::format(R"({{"adGroupId":{},"inFlightSpend":{}}})", group, reserved.text())};
  }
  kafka::Writer::Delivered delivered;
  if (!probe_sent_at_) {
    probe_sent_at_ = now.steady;
    delivered = [this](std::string_view failure) {
      probe_sent_at_.reset();
      if (!failure.empty()) closed_until_ = read_clocks().steady + rest_after_failure;
    };
  }
  if (!writer_.value().write(topic_, {texts.key, texts.value, now.wall, headers},
                             std::move(delivered))) {
    throw std::logic_error{"an insertion was admitted without room for its record"};
  }
}

void InsertionLog::flush(const Task& done) { writer_ ? writer_->flush(done) : done(); }

}  // namespace crosstalk::inventory
