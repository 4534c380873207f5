#include "adstxt/request.hpp"

#include <fmt/core.h>
#include <simdjson.h>

#include <array>
#include <forward_list>

#include "core/text.hpp"

namespace crosstalk::adstxt {
namespace {

using simdjson::dom::element;
using Found = simdjson::simdjson_result<element>;

constexpr auto members = std::to_array<std::pair<std::string_view, std::string_view Question::*>>({
    {"domain", &Question::domain},
    {"page", &Question::page},
    {"app", &Question::bundle},
    {"store_url", &Question::store_url},
    {"system", &Question::system},
    {"account", &Question::account},
    {"partner", &Question::partner},
    {"country", &Question::country},
});

bool is_absent(const Found& value) { return value.error() != simdjson::SUCCESS || value.is_null(); }

// Reads one question, whose views last as long as this does.
class Reading {
 public:
  Reading(element item, const Question& common, const Exchanges& exchanges) {
    if (!item.is_object()) throw BadQuestion{"A question must be a JSON object."};
    const bool is_bid_request = item["site"].is_object() || item["app"].is_object() ||
                                item["dooh"].is_object() || item["imp"].is_array();
    const Found request = is_bid_request ? Found{element{item}} : item["request"];
    if (!is_absent(request)) read_bid_request(request);
    for (const auto& [name, member] : members) {
      if (!(common.*member).empty()) question_.*member = common.*member;
    }
    // What a bid request says of itself never replaces what its receiver knows.
    if (is_bid_request) return;
    for (const auto [name, value] : simdjson::dom::object{item}) {
      if (name == "request") continue;
      const std::string_view text = text_of(Found{element{value}});
      if (!text.empty()) set_member(question_, name, text, exchanges);
    }
  }

  const Question& question() const { return question_; }

 private:
  void read_bid_request(const Found& request) {
    if (!request.is_object()) throw BadQuestion{"The request must be a JSON object."};
    const bool is_app = request["app"].is_object();
    if (is_app && request["site"].is_object()) {
      throw BadQuestion{"A bid request must not have both a site and an app."};
    }
    const Found place = request[is_app ? "app" : "site"];
    (is_app ? question_.bundle : question_.domain) = text_of(place[is_app ? "bundle" : "domain"]);
    (is_app ? question_.store_url : question_.page) = text_of(place[is_app ? "storeurl" : "page"]);
    question_.account = text_of(place["publisher"]["id"]);
    question_.partner = text_of(place["inventorypartnerdomain"]);
    if (question_.partner.empty()) {
      question_.partner = text_of(place["ext"]["inventorypartnerdomain"]);
    }
    const Found source = request["source"];
    for (const Found& chain :
         {source["schain"], source["ext"]["schain"], request["ext"]["schain"]}) {
      if (!is_absent(chain)) return read_chain(chain);
    }
  }

  void read_chain(const Found& given) {
    Chain& chain = question_.chain.emplace();
    const std::string_view complete = text_of(given["complete"]);
    chain.complete = complete == "1";
    chain.has_required_members =
        !text_of(given["ver"]).empty() && (chain.complete || complete == "0");
    simdjson::dom::array nodes;
    if (given["nodes"].get(nodes) != simdjson::SUCCESS) return;
    if (nodes.size() > Questions::chain_size_max) {
      throw BadQuestion{
          fmt::format("A supply chain may have {} nodes at most.", Questions::chain_size_max)};
    }
    for (const element node : nodes) {
      chain.nodes.push_back({std::string{text_of(node["asi"])}, std::string{text_of(node["sid"])}});
    }
  }

  // Ids are often sent as numbers. Empty for what is neither text nor a number.
  std::string_view text_of(const Found& value) {
    if (std::string_view text; value.get(text) == simdjson::SUCCESS) return trim(text);
    if (bool flag = false; value.get(flag) == simdjson::SUCCESS) return flag ? "1" : "0";
    if (!value.is_number()) return {};
    return digits_.emplace_front(simdjson::minify(value.value_unsafe()));
  }

  Question question_;
  std::forward_list<std::string> digits_;
};

}  // namespace

bool set_member(Question& question, std::string_view name, std::string_view value,
                const Exchanges& exchanges) {
  if (name == "exchange") {
    const auto found = exchanges.find(lower_case(value));
    if (found == exchanges.end()) throw BadQuestion{"That exchange is not in adstxt.exchanges."};
    question.system = found->second;
    return true;
  }
  const auto found = std::ranges::find(members, name, [](const auto& each) { return each.first; });
  if (found != members.end()) question.*found->second = value;
  return found != members.end();
}

struct Questions::Parser : simdjson::dom::parser {};

Questions::Questions(Exchanges exchanges)
    : exchanges_{std::move(exchanges)}, parser_{std::make_unique<Parser>()} {}

Questions::~Questions() = default;

std::string Questions::answer(std::string_view json, const Question& common,
                              const Answerer& answerer) {
  if (json.starts_with("\ufeff")) json.remove_prefix(3);
  element root;
  if (const auto error = parser_->parse(json.data(), json.size()).get(root)) {
    throw BadQuestion{fmt::format("The body is not JSON. {}", simdjson::error_message(error))};
  }
  std::string answers;
  const auto add = [&](element item) {
    append_json(answers, answerer(Reading{item, common, exchanges_}.question()));
  };
  simdjson::dom::array batch;
  if (root.get(batch) != simdjson::SUCCESS) return add(root), answers;
  if (batch.size() > batch_size_max) {
    throw BadQuestion{fmt::format("A batch may have {} questions at most.", batch_size_max)};
  }
  answers = "[";
  for (const element item : batch) {
    if (answers.size() > 1) answers += ',';
    try {
      add(item);
    } catch (const BadQuestion& bad) {
      answers += fmt::format(R"({{"error":true,"message":"{}"}})", bad.what());
    }
  }
  answers += ']';
  return answers;
}

}  // namespace crosstalk::adstxt
