#include "notebook/knowledge.hpp"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/walker.hpp"

// One flat list of numbers. This is a stored format: a change needs a step in queries/notebook.sql.
namespace crosstalk::notebook {
namespace {

using namespace budget;
using Json = nlohmann::json;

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

template <typename T>
concept Number = std::is_arithmetic_v<T>;

struct Writer {
  static constexpr bool reads = false;

  void leaf(Number auto value) { numbers.push_back(value); }

  Json numbers = Json::array();
};

struct Damaged {};

class Reader {
 public:
  static constexpr bool reads = true;

  explicit Reader(std::string_view bytes) : numbers_(Json::from_cbor(bytes)) {}

  // The library would cast 1e30 to an integer, which is undefined.
  template <Number T>
  void leaf(T& value) {
    const Json& number = numbers_.at(next_++);
    if constexpr (std::is_same_v<T, bool>) {
      number.get_to(value);
    } else if constexpr (std::is_floating_point_v<T>) {
      if (!std::isfinite(number.get_to(value))) throw Damaged{};
    } else {
      const bool fits = number.is_number_unsigned()
                            ? std::in_range<std::int64_t>(number.get<std::uint64_t>())
                            : number.is_number_integer();
      if (!fits || !narrow_into(value, number.get<std::int64_t>())) throw Damaged{};
    }
  }

  bool at_end() const { return next_ == numbers_.size(); }

 private:
  Json numbers_;
  std::size_t next_ = 0;
};

}  // namespace

std::string encode(const Knowledge& knowledge) {
  Walker<Writer> writer;
  writer(const_cast<Knowledge&>(knowledge));
  std::string bytes;
  Json::to_cbor(writer.numbers, bytes);
  return bytes;
}

std::optional<Knowledge> decode(std::string_view bytes) try {
  Walker<Reader> reader{bytes};
  Knowledge knowledge;
  reader(knowledge);
  return reader.at_end() ? std::optional{std::move(knowledge)} : std::nullopt;
} catch (const Json::exception&) {
  return std::nullopt;
} catch (const Damaged&) {
  return std::nullopt;
}

}  // namespace crosstalk::notebook
