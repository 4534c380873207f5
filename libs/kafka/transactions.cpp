#include "kafka/transactions.hpp"

#include "kafka/handle.hpp"

namespace crosstalk::kafka {
namespace {

constexpr int abort_patience_ms = 1000;

void check_step(rd_kafka_error_t* outcome, std::string_view action) {
  const Owned<rd_kafka_error_t, rd_kafka_error_destroy> error{outcome};
  if (!error) return;
  throw std::runtime_error{
      fmt::format("Cannot {} a Kafka transaction: {}", action, rd_kafka_error_string(outcome))};
}

}  // namespace

struct Transactions::State {
  void begin() {
    if (!open) check_step(rd_kafka_begin_transaction(handle.get()), "begin");
    open = true;
  }

  Handle handle;
  bool open = false;
};

Transactions::Transactions(const Settings& settings, const std::string& id)
    : state_{std::make_unique<State>()} {
  Properties defaults = writer_defaults();
  defaults["linger.ms"] = "20";  // A commit does not wait for it.
  defaults["retry.backoff.ms"] = "20";
  defaults["queue.buffering.max.kbytes"] = "32768";
  // What a killed writer left open holds up the topic's readers for this long.
  defaults["transaction.timeout.ms"] = "10000";
  Conf conf =
      make_conf(defaults, settings, {{"transactional.id", id}, {"enable.idempotence", "true"}});
  state_->handle = make_handle(RD_KAFKA_PRODUCER, std::move(conf));
  check_step(rd_kafka_init_transactions(state_->handle.get(), change_patience_ms), "prepare for");
}

Transactions::~Transactions() {
  if (!state_->open) return;
  rd_kafka_error_destroy(rd_kafka_abort_transaction(state_->handle.get(), abort_patience_ms));
}

void Transactions::write(const std::string& topic, const Record& record) {
  state_->begin();
  produce_patiently(*state_->handle, topic, record);
}

void Transactions::commit(const Membership& member, const Bookmarks& bookmarks) {
  rd_kafka_t* handle = state_->handle.get();
  state_->begin();
  check_step(rd_kafka_send_offsets_to_transaction(handle, list_of(bookmarks).get(), member.get(),
                                                  change_patience_ms),
             "add offsets to");
  check_step(rd_kafka_commit_transaction(handle, change_patience_ms), "commit");
  state_->open = false;
  rd_kafka_poll(handle, 0);  // Reports of errors queue up otherwise.
}

}  // namespace crosstalk::kafka
