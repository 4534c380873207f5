#include "kafka/writer.hpp"

#include <unordered_map>
#include <utility>

#include "kafka/doorbell.hpp"
#include "kafka/handle.hpp"

namespace crosstalk::kafka {

struct Writer::State {
  State(Loop& its_loop, Settings its_settings, const Limits& its_limits)
      : loop{its_loop}, settings{std::move(its_settings)}, limits{its_limits} {
    connect();
  }

  void connect() {
    doorbell.reset();
    Properties defaults = writer_defaults();
    defaults["linger.ms"] = std::to_string(limits.linger.count());
    defaults["message.timeout.ms"] = std::to_string(limits.patience.count());
    Conf conf =
        make_conf(defaults, settings,
                  {{"queue.buffering.max.messages", std::to_string(limits.records_max)},
                   {"queue.buffering.max.kbytes", std::to_string((limits.bytes_max + 1023) / 1024)},
                   {"delivery.report.only.error", "false"}});
    rd_kafka_conf_set_opaque(conf.get(), this);
    rd_kafka_conf_set_dr_msg_cb(conf.get(),
                                [](rd_kafka_t*, const rd_kafka_message_t* message, void* state) {
                                  static_cast<State*>(state)->results.emplace_back(
                                      static_cast<Delivered*>(message->_private), message->err);
                                });
    handle = make_handle(RD_KAFKA_PRODUCER, std::move(conf));
    doorbell.emplace(loop, Queue{rd_kafka_queue_get_main(handle.get())}, [this] { report(); });
  }

  // Callbacks run outside librdkafka, so that they may write, and throw.
  void report() {
    while (rd_kafka_poll(handle.get(), 0) > 0) {
    }
    for (const auto& [key, error] : std::exchange(results, {})) {
      --undelivered;
      const std::string_view failure = error ? rd_kafka_err2str(error) : "";
      error ? fault.failed(failure) : fault.recovered();
      if (key != nullptr) (*callbacks.extract(key).mapped())(failure);
    }
    if (undelivered > 0) return;
    for (const Task& done : std::exchange(flushes, {})) done();
    // An idempotent producer that has lost its sequence is of no further use.
    if (rd_kafka_fatal_error(handle.get(), nullptr, 0)) {
      next_connect.after(100ms, [this] { undelivered == 0 ? connect() : report(); });
    }
  }

  void report_soon() {
    next_report.after(0ms, [this] { report(); });
  }

  Loop& loop;
  const Settings settings;
  const Limits limits;
  log::Outage fault{"Writing to Kafka"};
  std::size_t undelivered = 0;
  std::unordered_map<Delivered*, std::unique_ptr<Delivered>> callbacks;
  std::vector<std::pair<Delivered*, rd_kafka_resp_err_t>> results;
  std::vector<Task> flushes;
  Timer next_report{loop};
  Timer next_connect{loop};
  Handle handle;
  std::optional<Doorbell> doorbell;
};

Writer::Writer(Loop& loop, const Settings& settings, const Limits& limits)
    : state_{std::make_unique<State>(loop, settings, limits)} {}

Writer::~Writer() = default;

bool Writer::write(const std::string& topic, const Record& record, Delivered delivered) {
  State& state = *state_;
  if (state.undelivered >= state.limits.records_max) return false;
  auto callback = delivered ? std::make_unique<Delivered>(std::move(delivered)) : nullptr;
  Delivered* key = callback.get();
  const rd_kafka_resp_err_t error = produce(*state.handle, topic, record, key);
  if (error == RD_KAFKA_RESP_ERR__QUEUE_FULL) return false;
  ++state.undelivered;
  if (callback) state.callbacks.emplace(key, std::move(callback));
  if (error) {
    state.results.emplace_back(key, error);
    state.report_soon();
  }
  return true;
}

std::size_t Writer::undelivered() const { return state_->undelivered; }

void Writer::flush(Task done) {
  state_->flushes.push_back(std::move(done));
  state_->report_soon();
}

bool Writer::failing() const { return state_->fault.ongoing(); }

}  // namespace crosstalk::kafka
