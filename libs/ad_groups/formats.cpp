// The stored formats, and the messages.

#include "ad_groups/formats.hpp"

#include <nlohmann/json.hpp>

namespace crosstalk::ad_groups {
namespace {

using Json = nlohmann::json;

constexpr int link_version = 1;

// A value is an array of its members, which are listed once, for writing and for reading.
// clang-format off
auto members(Usage& v) { return std::tie(v.group, v.used, v.insertions, v.refused); }
auto members(Report& v) { return std::tie(v.gate, v.number, v.whole, v.leaving, v.usage); }
auto members(Grant& v) { return std::tie(v.group, v.ceiling, v.reserve); }
auto members(Reply& v) { return std::tie(v.kind, v.number, v.renews_lease, v.grants); }

auto members(Terms& v) {
  return std::tie(v.group, v.number, v.name, v.daily_budget, v.price, v.impression_rate,
                  v.action_rate);
}
auto members(InFlight::Cohort& v) {
  return std::tie(v.began_at, v.expires_at, v.insertions, v.reserved);
}
auto members(InFlight& v) {
  return std::tie(v.cohorts, v.learnt_rate, v.expired_insertions, v.impressions,
                  v.last_impression_at);
}
auto members(Holding& v) { return std::tie(v.used, v.insertions, v.ceiling); }
auto members(Group& v) { return std::tie(v.terms, v.in_flight, v.holdings); }
auto members(wins::Partition& v) { return std::tie(v.cluster, v.topic, v.index, v.event); }
auto members(wins::Position& v) {
  return std::tie(v.next_offset, v.last_record, v.latest_time, v.window.offset, v.window.clock,
                  v.window.doubts, v.counted_since);
}
auto members(Bookmarks& v) { return std::tie(v.impressions, v.windows); }
template <typename Key, typename Value>
auto members(std::pair<const Key, Value>& v) { return std::tie(v.first, v.second); }
// clang-format on

template <typename T>
Json write(const T& value) {
  if constexpr (std::is_same_v<T, Money>) {
    return value.nanos();
  } else if constexpr (std::is_same_v<T, WallTime>) {
    return epoch_ms(value);
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    return value ? Json(*value) : Json{};
  } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else {
    Json array = Json::array();
    const auto add = [&array](const auto&... parts) { (array.push_back(write(parts)), ...); };
    if constexpr (std::ranges::range<T>) {
      std::ranges::for_each(value, add);
    } else {
      std::apply(add, members(const_cast<T&>(value)));
    }
    return array;
  }
}

// The library would cast 1e30 to an integer, which is undefined. It refuses a null.
const Json& whole(const Json& json) {
  static const Json null;
  return json.is_number_float() ? null : json;
}

template <typename T>
void read(const Json& json, T& value) {
  if constexpr (std::is_same_v<T, Money>) {
    value = Money::from_nanos(whole(json).get<std::int64_t>());
  } else if constexpr (std::is_same_v<T, WallTime>) {
    value = from_epoch_ms(whole(json).get<std::int64_t>());
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    if (!json.is_null()) value = json.get<double>();
  } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
    (std::is_floating_point_v<T> ? json : whole(json)).get_to(value);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const Json& entry : json) {
      typename T::key_type key;
      read(entry.at(0), key);
      read(entry.at(1), value[key]);
    }
  } else if constexpr (std::ranges::range<T>) {
    for (const Json& element : json) read(element, value.emplace_back());
  } else {
    std::size_t index = 0;
    std::apply([&](auto&... parts) { (read(json.at(index++), parts), ...); }, members(value));
  }
}

template <typename T>
T stored(std::string_view text) try {
  T value;
  read(Json::parse(text), value);
  return value;
} catch (const Json::exception& damage) {
  throw std::runtime_error{std::string{"An ad group's row is damaged: "} + damage.what()};
}

template <typename Message>
std::optional<Message> decode(std::string_view bytes) try {
  const Json json = Json::parse(bytes);
  if (json.at(0) != link_version) return std::nullopt;
  Message message;
  read(json.at(1), message);
  return message;
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace

std::string to_text(const Group& group) { return write(group).dump(); }
std::string to_text(const Bookmarks& bookmarks) { return write(bookmarks).dump(); }

Group group_from(std::string_view text) {
  auto group = stored<Group>(text);
  for (auto& [gate, holding] : group.holdings) {
    holding = Holding::at(holding.used, holding.insertions, holding.ceiling);
  }
  return group;
}

Bookmarks bookmarks_from(std::string_view text) { return stored<Bookmarks>(text); }

std::string encode(const Report& report) {
  return Json::array({link_version, write(report)}).dump();
}
std::string encode(const Reply& reply) { return Json::array({link_version, write(reply)}).dump(); }
std::optional<Report> decode_report(std::string_view bytes) { return decode<Report>(bytes); }
std::optional<Reply> decode_reply(std::string_view bytes) { return decode<Reply>(bytes); }

}  // namespace crosstalk::ad_groups
