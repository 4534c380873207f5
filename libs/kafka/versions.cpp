#include "kafka/versions.hpp"

#include <condition_variable>
#include <mutex>

#include "core/text.hpp"
#include "core/time.hpp"
#include "kafka/handle.hpp"
#include "kafka/refusals.hpp"

namespace crosstalk::kafka {
namespace {

constexpr Duration patience = 3s;
// Produce would not tell: Kafka 4 lists its old versions, although it refuses them.
constexpr int stock_fetch_version = 3;

// librdkafka gives a broker's versions only in its log: "ApiKey Fetch (1) Versions 4..17".
struct Listener {
  std::mutex mutex;
  std::condition_variable heard;
  std::optional<int> oldest_fetch;
  std::string failure = "no broker answered";

  static void hear(const rd_kafka_t* handle, int /*level*/, const char* facility,
                   const char* text) {
    constexpr std::string_view lead = "ApiKey Fetch (1) Versions ";
    auto& listener = *static_cast<Listener*>(rd_kafka_opaque(handle));
    const std::lock_guard lock{listener.mutex};
    std::string_view line = text;
    if (std::string_view{facility} == "FAIL") listener.failure = note_failure(line);
    if (const std::size_t at = line.find(lead); at != std::string_view::npos) {
      line.remove_prefix(at + lead.size());
      listener.oldest_fetch = parse_number<int>(line.substr(0, line.find('.')));
      listener.heard.notify_one();
    }
  }
};

}  // namespace

bool serves_stock_bidders(const Settings& settings) {
  Listener listener;
  Conf conf =
      make_conf({}, settings, {{"debug", "feature"}, {"enable.sparse.connections", "false"}});
  rd_kafka_conf_set_opaque(conf.get(), &listener);
  rd_kafka_conf_set_log_cb(conf.get(), Listener::hear);
  const Handle handle = make_handle(RD_KAFKA_PRODUCER, std::move(conf));
  std::unique_lock lock{listener.mutex};
  if (!listener.heard.wait_for(lock, patience, [&] { return listener.oldest_fetch.has_value(); })) {
    throw std::runtime_error{listener.failure};
  }
  return *listener.oldest_fetch <= stock_fetch_version;
}

}  // namespace crosstalk::kafka
