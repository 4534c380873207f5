#include "protocol/lease.hpp"

#include <nlohmann/json.hpp>

namespace crosstalk::protocol {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(LeaseRequest, holder, deadman_key, release,
                                                preparing)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LeaseAnswer, granted, fresh, handed_over)

namespace {

using nlohmann::json;

constexpr std::size_t message_size_max = 64 << 10;

template <typename Message>
std::optional<Message> decode(std::string_view text) {
  if (text.size() > message_size_max) return std::nullopt;
  try {
    return json::parse(text).get<Message>();
  } catch (const json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string encode(const LeaseRequest& request) { return json(request).dump(); }
std::string encode(const LeaseAnswer& answer) { return json(answer).dump(); }

std::optional<LeaseRequest> decode_lease_request(std::string_view message) {
  return decode<LeaseRequest>(message);
}

std::optional<LeaseAnswer> decode_lease_answer(std::string_view message) {
  return decode<LeaseAnswer>(message);
}

}  // namespace crosstalk::protocol
