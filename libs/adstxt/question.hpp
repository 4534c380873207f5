#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "adstxt/packed.hpp"
#include "adstxt/source.hpp"

// "May this seller sell this?", and what comes back.
namespace crosstalk::adstxt {

struct ChainNode {
  std::string system;
  std::string account;
};

// OpenRTB's SupplyChain, from the publisher's end to the sender.
struct Chain {
  std::vector<ChainNode> nodes;
  bool complete = false;
  bool has_required_members = true;
};

// Names may be URLs, in any case. The views must last until the answer is given.
struct Question {
  std::string_view domain;
  std::string_view page;
  std::string_view bundle;  // With this or a store URL, it is about an app.
  std::string_view store_url;
  std::string_view system;
  std::string_view account;
  std::string_view partner;
  std::string_view country;  // Two letters. It chooses among the file's managers.
  std::optional<Chain> chain;
};

enum class Verdict { authorised, unauthorised, non_participating, inconclusive, unknown };

inline constexpr std::size_t verdict_count = static_cast<std::size_t>(Verdict::unknown) + 1;

enum class Reason {
  listed,
  listed_by_partner,
  not_listed,
  partner_not_declared,
  not_listed_by_partner,
  no_file,
  file_too_old,
  no_developer_site,
  partner_has_no_file,
  no_domain,
  no_seller,
  store_not_trusted,
  no_listing,
  bundle_mismatch,
  not_fetched,
  no_store_url,
};

// From the best to the worst.
enum class Result { passed, cannot_tell, warning, failed };

struct Check {
  Result result = Result::cannot_tell;
  std::optional<std::size_t> node;  // The first that brought this result about, unless it passed.
};

struct ChainChecks {
  bool complete = false;
  bool managed = false;  // One of the sellers is the file's manager.
  Check form;
  Check last_node;
  Check nodes_listed;
  Check sellers_known;
  Check first_seller;
  Check later_sellers;
  Check relationships;
};

struct Answer {
  Verdict verdict = Verdict::unknown;
  Reason reason = Reason::not_fetched;
  Listed listed;
  // What the verdict rests on, or waits for. The name is empty if the question leads to nothing.
  Source source;
  Outcome outcome = Outcome::pending;
  std::optional<Duration> age;  // Of the copy that is held.
  std::optional<ChainChecks> chain;
};

std::string_view name_of(Verdict verdict);
std::string_view name_of(Reason reason);
std::string_view explain(Reason reason);
std::string_view name_of(Result result);

// Adds it as a JSON object. It holds no text of the question but host names.
void append_json(std::string& json, const Answer& answer);

}  // namespace crosstalk::adstxt
