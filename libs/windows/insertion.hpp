#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "windows/tumbler.hpp"

namespace crosstalk::windows {

// Reads records such as {"adGroupId":101,"inFlightSpend":0.1}, as nanos by ad group.
class InsertionParser {
 public:
  InsertionParser();
  ~InsertionParser();

  // Nothing without a whole ad group and an amount of 0 or more. Valid while the record is, until
  // the next call.
  std::optional<Fact> parse(std::string_view record);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::windows
