#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "log_lines/record.hpp"

namespace crosstalk::logger {

struct Document {
  std::string json;  // On one line.
  WallTime time;
};

// What a search index gets for a record: its JSON object, or each of several on their own lines,
// with @timestamp added and prices as numbers. Anything else is wrapped as text.
std::vector<Document> documents_of(const log_lines::Record& record);

// In place of one that the index has refused. It keeps that one as text.
std::string as_refused(const Document& document, std::string_view why);

}  // namespace crosstalk::logger
