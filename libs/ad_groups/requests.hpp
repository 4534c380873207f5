#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "ad_groups/terms.hpp"

namespace crosstalk::ad_groups {

constexpr std::size_t batch_size_max = 10'000;

// One request to insert an ad.
struct Insertion {
  GroupId group = -1;
  std::string_view domain;
  bool names_seller = false;
  std::string_view seller_system;
  std::string_view seller_account;
};

struct Insertions {
  bool is_batch = false;
  std::span<const Insertion> all;
};

class RequestParser {
 public:
  RequestParser();
  ~RequestParser();

  // One JSON object, or an array of them. The result is valid until the next call. Throws Invalid.
  Insertions parse(std::string_view body);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::ad_groups
