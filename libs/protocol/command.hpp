#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/money.hpp"

// What a manager says to bidders on `commands`, and what they say on `responses`.
namespace crosstalk::protocol {

enum class Verb {
  add_campaign = 0,
  delete_campaign = 1,
  stop_bidder = 2,
  start_bidder = 3,
  get_price = 12,
  set_price = 13,
  add_campaigns = 14,
  load_list = 15,
  list_campaigns = 17,
  list_members = 24,
  set_weights = 26,
  get_weights = 27,
  list_lists = 30,
};

struct Command {
  Verb verb = Verb::list_campaigns;
  std::string id;  // Bidders ignore an id that they have seen lately.
  std::string to;  // One bidder's exact name, or empty for all.
  std::string name;
  std::string target;
  Money price;  // Per impression.
};

// A JSON string without the two words that bidders look for in a body's raw text.
std::string json_string(std::string_view text);

// Bidders obey most commands only if `from` begins with "crosstalk".
std::string encode(const Command& command, std::string_view from);

struct Response {
  enum class Kind { other, stopped, started, echo, shutdown };

  Kind kind = Kind::other;  // What it shows of the bidder, whoever asked.
  std::string bidder;
  std::string id;
  bool ok = true;
  std::string message;
  std::string target;
  std::optional<Money> price;  // Per impression.

  // The names in the `target` of an answer to list_campaigns, list_members or list_lists.
  std::vector<std::string> listed() const;
};

// Nothing for a keep-alive, or anything else that is not a bidder's message.
std::optional<Response> decode_response(std::string_view body);

}  // namespace crosstalk::protocol
