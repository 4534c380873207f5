#include "kafka/refusals.hpp"

#include <fmt/core.h>
#include <openssl/x509.h>

#include <mutex>
#include <utility>

#include "loop/loop.hpp"

namespace crosstalk::kafka {
namespace {

constexpr Duration refusal_life = 35s;  // librdkafka repeats a lasting failure every 30 s.

thread_local int certificate_error = X509_V_OK;  // Each broker has a thread.

struct Refusal {
  std::mutex mutex;
  std::string text;
  SteadyTime ends_at;
} last_refusal;

}  // namespace

void watch_certificates(rd_kafka_conf_t& conf) {
  rd_kafka_conf_set_ssl_cert_verify_cb(
      &conf, [](rd_kafka_t*, const char*, std::int32_t, int* error, int, const char*, std::size_t,
                char* complaint, std::size_t, void*) {
        *complaint = '\0';
        certificate_error = *error;
        return *error == X509_V_OK ? 1 : 0;
      });
}

std::string note_failure(std::string_view line) {
  const auto mentions = [&line](std::string_view text) { return line.find(text) != line.npos; };
  if (line.starts_with("[thrd:")) line.remove_prefix(line.find("]: ") + 3);
  const int error = std::exchange(certificate_error, X509_V_OK);
  std::string text{line.substr(0, line.rfind(" (after "))};
  if (error != X509_V_OK && mentions("certificate verify failed")) {
    text = fmt::format(
        "{}: its certificate is refused: {}. Check ssl.ca.location, and the names "
        "in kafka.brokers and advertised.listeners",
        line.substr(0, line.find(": ")), X509_verify_cert_error_string(error));
  } else if (!mentions("SASL") && !mentions("SSL")) {
    return text;
  }
  const std::scoped_lock lock{last_refusal.mutex};
  last_refusal.ends_at = read_clocks().steady + refusal_life;
  return last_refusal.text = text;
}

std::string recent_refusal() {
  const std::scoped_lock lock{last_refusal.mutex};
  return read_clocks().steady < last_refusal.ends_at ? last_refusal.text : "";
}

}  // namespace crosstalk::kafka
