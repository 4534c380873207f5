#include "notebook/knowledge.hpp"

#include <nlohmann/json.hpp>

// One flat list of numbers. This is a stored format: a change needs a step in queries/notebook.sql.
namespace crosstalk::notebook {
namespace {

using namespace budget;

// Each type's members are listed once, for writing and for reading.
void members(auto& io, Activity& v) { io(v.bids, v.live, v.wins, v.spend); }
void members(auto& io, Timeline::Stretch& v) { io(v.start, v.end, v.activity); }
void members(auto& io, LossWatch& v) {
  io(v.expected_wins, v.seen_wins, v.is_alarmed, v.missing.total, v.missing.daily, v.missing.hourly,
     v.missing_at_most, v.day, v.hour);
}
void members(auto& io, Knowledge& v) {
  io(v.timeline.stretches, v.delays.before, v.delays.within, v.halvings, v.rate.fast.bids,
     v.rate.fast.seconds, v.rate.slow.bids, v.rate.slow.seconds, v.loss, v.by_hour, v.highest_price,
     v.priced_at, v.first_bid_at, v.last_bid_at, v.active_at, v.alarmed_at, v.learnt_to,
     v.seconds_with_wins, v.stop_latency, v.stop_latency_at);
}

// Passes each number of a value to `number`, which may change it.
template <typename Number>
struct Walk {
  Number number;

  void operator()(auto&... values) { (visit(values), ...); }

  void visit(Money& value) {
    std::int64_t count = value.nanos();
    number(count);
    value = Money::from_nanos(count);
  }
  void visit(Duration& value) {
    std::int64_t count = value.count();
    number(count);
    value = Duration{count};
  }
  void visit(WallTime& value) {
    Duration since = value.time_since_epoch();
    visit(since);
    value = WallTime{since};
  }
  template <typename T>
  void visit(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      number(value);
    } else if constexpr (std::ranges::range<T>) {
      if constexpr (requires { value.resize(0); }) {
        auto size = static_cast<std::uint16_t>(value.size());
        number(size);
        value.resize(size);
      }
      for (auto& item : value) visit(item);
    } else {
      members(*this, value);
    }
  }
};

void for_each_number(Knowledge& knowledge, auto number) {
  Walk<decltype(number)>{number}(knowledge);
}

}  // namespace

std::string encode(const Knowledge& knowledge) {
  nlohmann::json numbers = nlohmann::json::array();
  Knowledge copy = knowledge;
  for_each_number(copy, [&numbers](auto& number) { numbers.push_back(number); });
  std::string bytes;
  nlohmann::json::to_cbor(numbers, bytes);
  return bytes;
}

std::optional<Knowledge> decode(std::string_view bytes) try {
  const nlohmann::json numbers = nlohmann::json::from_cbor(bytes);
  Knowledge knowledge;
  std::size_t next = 0;
  for_each_number(knowledge, [&](auto& number) { numbers.at(next++).get_to(number); });
  return next == numbers.size() ? std::optional{std::move(knowledge)} : std::nullopt;
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace crosstalk::notebook
