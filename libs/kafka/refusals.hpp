#pragma once

#include <librdkafka/rdkafka.h>

#include <string>
#include <string_view>

// librdkafka tells why TLS or a login failed only in its log, and there it blames the authority
// for any fault of a certificate. For this library's own sources.
namespace crosstalk::kafka {

// Lets note_failure() know what was wrong with a certificate. It changes no verdict.
void watch_certificates(rd_kafka_conf_t& conf);

// Takes a FAIL line of the log, on the thread that logs it, and gives the broker and the cause.
std::string note_failure(std::string_view line);

// The last of those that was about TLS or a login, in any client. Empty if it is long past.
std::string recent_refusal();

}  // namespace crosstalk::kafka
