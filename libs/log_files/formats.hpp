#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "log_lines/position.hpp"

// What the journal stores. Each file starts with a version. Reading throws std::runtime_error for
// one that is damaged or newer, and `source` names it there.
namespace crosstalk::log_files {

struct Entry {
  std::string name;
  std::int64_t number = 0;
  std::string bytes;

  bool operator==(const Entry&) const = default;
};

std::string encode(const std::vector<Entry>& entries);
std::vector<Entry> decode(std::string_view text, const std::string& source);

std::string encode_positions(const log_lines::Positions& positions);
log_lines::Positions decode_positions(std::string_view text, const std::string& source);

}  // namespace crosstalk::log_files
