#include "budget_link/messages.hpp"

#include <array>
#include <type_traits>

#include "core/walker.hpp"

// A message is its members in order: numbers in zigzag base 128, and a count before each list.
namespace crosstalk::budget_link {
namespace {

constexpr std::int64_t link_version = 2;

// clang-format off
void members(auto& io, Limits& v) { io(v.total, v.daily, v.hourly); }
void members(auto& io, CreativeTerms& v) { io(v.id, v.kind, v.highest_price, v.limits, v.has_deals); }
void members(auto& io, Schedule& v) { io(v.start, v.end, v.hours); }
void members(auto& io, CampaignTerms& v) {
  io(v.id, v.limits, v.creatives, v.pacing, v.schedule, v.is_shared);
}
void members(auto& io, wins::LineKey& v) { io(v.campaign, v.creative, v.type, v.exchange, v.hour); }
void members(auto& io, wins::Tally& v) {
  io(v.spend, v.wins, v.estimated_spend, v.estimated_wins, v.pixels, v.clicks, v.bids);
}
void members(auto& io, wins::Line& v) { io(v.key, v.tally); }
void members(auto& io, wins::Partition& v) { io(v.cluster, v.topic, v.index, v.event); }
void members(auto& io, wins::WindowStart& v) { io(v.offset, v.clock, v.doubts); }
void members(auto& io, wins::Position& v) {
  io(v.next_offset, v.last_record, v.latest_time, v.window, v.counted_since);
}
void members(auto& io, wins::Gap& v) { io(v.cause, v.stopped_at, v.resumed_at); }
void members(auto& io, wins::Batch& v) { io(v.partition, v.from, v.to, v.lines, v.gaps); }
void members(auto& io, wins::CreativePrice& v) { io(v.campaign, v.creative, v.type, v.highest); }
void members(auto& io, budget::Verdict& v) { io(v.reason, v.spent, v.limit); }
void members(auto& io, budget::CreativeVerdict& v) { io(v.id, v.kind, v.verdict); }
void members(auto& io, budget::Standing& v) { io(v.campaign, v.stopped_creatives); }
void members(auto& io, budget::Permit& v) { io(v.campaign, v.standing, v.runway, v.lasts); }
void members(auto& io, budget::Spend& v) { io(v.total, v.daily, v.hourly); }
void members(auto& io, budget::SpendQuery& v) { io(v.campaign, v.creative, v.kind); }
void members(auto& io, Question& v) { io(v.id, v.queries); }
void members(auto& io, budget::Rate& v) { io(v.per_minute, v.deviation); }
void members(auto& io, budget::Forecast& v) {
  io(v.in_flight, v.margin, v.missing, v.ends_at, v.planned);
}
void members(auto& io, budget::Outlay& v) { io(v.spend, v.rate, v.forecast); }
void members(auto& io, Answer& v) { io(v.id, v.outlays); }
void members(auto& io, Report& v) { io(v.batch, v.partition_count, v.end_offset, v.complete_age); }
void members(auto& io, Placement& v) { io(v.partition, v.position); }
void members(auto& io, FromManager& v) { io(v.terms, v.removed, v.questions, v.leads); }
void members(auto& io, ToManager& v) { io(v.permits, v.feed_age, v.answers, v.renewal_lasts); }
void members(auto& io, FromConsumer& v) { io(v.unplaced, v.reports, v.event); }
void members(auto& io, ToConsumer& v) { io(v.prices, v.placements); }
void members(auto& io, flight::Cohort& v) { io(v.age, v.bids); }
void members(auto& io, flight::Passage& v) { io(v.bucket, v.noticed_before, v.noticed_within); }
void members(auto& io, flight::Sighting& v) { io(v.campaign, v.creative, v.cohorts, v.passages); }
void members(auto& io, Reach& v) { io(v.partition, v.from, v.to, v.complete_age); }
void members(auto& io, FromAggregator& v) { io(v.partition_count, v.reaches, v.sightings); }
void members(auto& io, Offset& v) { io(v.partition, v.next); }
void members(auto& io, ToAggregator& v) { io(v.offsets); }
void members(auto& io, Header& v) {
  io(v.number, v.whole, v.sent_at, v.heard, v.in_step, v.sent_by_your_clock);
}

constexpr auto last_of(CreativeKind) { return CreativeKind::video; }
constexpr auto last_of(wins::Event) { return wins::Event::impression; }
constexpr auto last_of(wins::AdType) { return wins::AdType::unknown; }
constexpr auto last_of(wins::Gap::Cause) { return wins::Gap::Cause::rewritten; }
constexpr auto last_of(budget::Reason) { return budget::Reason::ahead_of_plan; }
constexpr auto last_of(Pacing) { return Pacing::traffic; }
// clang-format on

template <typename T>
concept Scalar = std::is_scalar_v<T>;

class Writer {
 public:
  static constexpr bool reads = false;

  void leaf(Scalar auto value) {
    const auto number = static_cast<std::int64_t>(value);
    auto rest =
        (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
    for (; rest >= 0x80; rest >>= 7) bytes_ += static_cast<char>(rest | 0x80);
    bytes_ += static_cast<char>(rest);
  }
  void leaf(const std::string& value) {
    leaf(value.size());
    bytes_ += value;
  }
  void leaf(const HoursOfTheWeek& value) { leaf(value.to_string()); }

  std::string take() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

struct Damaged {};

class Reader {
 public:
  static constexpr bool reads = true;

  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  template <Scalar T>
  void leaf(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(up_to(static_cast<std::size_t>(last_of(value))));
    } else if (!narrow_into(value, number())) {
      throw Damaged{};
    }
  }
  void leaf(std::string& value) {
    const auto size = static_cast<std::size_t>(number());
    if (size > rest_.size()) throw Damaged{};
    value = rest_.substr(0, size);
    rest_.remove_prefix(size);
  }
  void leaf(HoursOfTheWeek& value) {
    std::string bits;
    leaf(bits);
    if (bits.find_first_not_of("01") != std::string::npos) throw Damaged{};
    value = HoursOfTheWeek{bits};
  }

  std::int64_t number() {
    std::uint64_t bits = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      bits |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1) ^ (0 - (bits & 1)));
    }
    throw Damaged{};
  }

  std::size_t up_to(std::size_t most) {
    const auto value = static_cast<std::size_t>(number());
    if (value > most) throw Damaged{};
    return value;
  }

  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view rest_;
};

}  // namespace

std::string encode(const Message& message) {
  auto& [header, body] = const_cast<Message&>(message);
  Walker<Writer> writer;
  writer.leaf(link_version);
  writer(header);
  writer.leaf(body.index());
  std::visit(writer, body);
  return writer.take();
}

std::optional<Message> decode(std::string_view bytes) try {
  using Body = decltype(Message::body);
  static const std::array<Body, std::variant_size_v<Body>> blanks{
      FromManager{}, ToManager{}, FromConsumer{}, ToConsumer{}, FromAggregator{}, ToAggregator{}};
  Walker<Reader> reader{bytes};
  if (reader.number() != link_version) return std::nullopt;
  Message message;
  reader(message.header);
  message.body = blanks.at(reader.up_to(blanks.size() - 1));
  std::visit(reader, message.body);
  if (!reader.at_end()) return std::nullopt;
  return message;
} catch (const Damaged&) {
  return std::nullopt;
}

}  // namespace crosstalk::budget_link
