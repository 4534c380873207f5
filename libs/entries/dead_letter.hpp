#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "entries/entry.hpp"
#include "wins/folder.hpp"

// From a record of the dead-letter topic, through a person's editor, to an entry.
namespace crosstalk::entries {

// The letter with its `reference`, the time when it was `written`, and its `record` as an object
// if it is one. Throws Invalid for what is no letter of a known version.
nlohmann::json letter_to_mend(std::string_view record, WallTime written);

// Counts mended records by the rules for any win.
class Mender {
 public:
  explicit Mender(WallTime now) : now_{now} {}

  // It has no lines if the letter says `"discard": true`, or repeats an earlier one's win. Throws
  // Invalid if the record still cannot be counted.
  Entry entry_of(const nlohmann::json& letter);

 private:
  WallTime now_;
  wins::Prices no_prices_;
  wins::Folder folder_{wins::Event::win, {}, no_prices_};
  std::int64_t offset_ = 0;
};

}  // namespace crosstalk::entries
