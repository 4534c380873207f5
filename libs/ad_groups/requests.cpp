#include "ad_groups/requests.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <deque>
#include <vector>

#include "core/text.hpp"

namespace crosstalk::ad_groups {

namespace json = simdjson::dom;

struct RequestParser::State {
  // Accounts are text, but many look like numbers and are sent as such.
  std::string_view text_of(json::element value, std::string_view what) {
    if (value.is_string()) return value.get_string().value_unsafe();
    if (value.is_null()) return {};
    if (!value.is_number()) throw Invalid{fmt::format("{} must be text", what)};
    return numbers.emplace_back(simdjson::to_string(value));
  }

  static GroupId group_of(json::element value) {
    if (GroupId id = 0; value.get(id) == simdjson::SUCCESS && id >= 0) return id;
    return value.is_string() ? group_in(value.get_string().value_unsafe())
                             : group_in(simdjson::to_string(value));
  }

  void read_seller(json::element value, Insertion& insertion) {
    if (value.is_null()) return;
    json::object seller;
    if (value.get(seller) == simdjson::SUCCESS) {
      for (const auto [key, member] : seller) {
        if (equal_ignoring_case(key, "system")) insertion.seller_system = text_of(member, key);
        if (equal_ignoring_case(key, "account")) insertion.seller_account = text_of(member, key);
      }
    }
    // Passing over a seller that cannot be read would admit one that is not authorised.
    if (insertion.seller_system.empty() || insertion.seller_account.empty()) {
      throw Invalid{"seller must be an object with system and account"};
    }
    insertion.names_seller = true;
  }

  void read(json::element value) {
    json::object object;
    if (value.get(object) != simdjson::SUCCESS) throw Invalid{"A request must be a JSON object"};
    Insertion insertion;
    for (const auto [key, member] : object) {
      const auto is = [name = key](std::string_view known) {
        return name.size() == known.size() && (name == known || equal_ignoring_case(name, known));
      };
      if (is("adGroupId")) {
        insertion.group = group_of(member);
      } else if (is("domain")) {
        insertion.domain = text_of(member, key);
      } else if (is("seller")) {
        read_seller(member, insertion);
      }
    }
    if (insertion.group < 0) throw Invalid{"adGroupId is missing"};
    insertions.push_back(insertion);
  }

  json::parser parser;
  std::vector<Insertion> insertions;
  std::deque<std::string> numbers;
};

RequestParser::RequestParser() : state_{std::make_unique<State>()} {}
RequestParser::~RequestParser() = default;

Insertions RequestParser::parse(std::string_view body) {
  State& state = *state_;
  state.insertions.clear();
  state.numbers.clear();
  if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
  json::element root;
  if (state.parser.parse(body.data(), body.size()).get(root) != simdjson::SUCCESS) {
    throw Invalid{R"(The body must be JSON, such as {"adGroupId":101,"domain":"example.com"})"};
  }
  json::array batch;
  if (root.get(batch) != simdjson::SUCCESS) {
    state.read(root);
    return {false, state.insertions};
  }
  if (batch.size() > batch_size_max) {
    throw Invalid{fmt::format("A batch has at most {} requests", batch_size_max)};
  }
  try {
    for (const json::element each : batch) state.read(each);
  } catch (const Invalid& mistake) {
    throw Invalid{fmt::format("At index {}: {}", state.insertions.size(), mistake.what())};
  }
  return {true, state.insertions};
}

}  // namespace crosstalk::ad_groups
