#pragma once

#include <simdjson.h>

#include <string_view>
#include <vector>

#include "core/text.hpp"

// For paths that read a small JSON object for each event. Include it in sources only.
namespace crosstalk::quick_json {

namespace json = simdjson::ondemand;

// A string's text or a number's digits, so that no amount passes through a double.
inline std::string_view text_of(json::value& value) {
  const std::string_view token = value.raw_json_token();
  if (!token.starts_with('"')) {
    return value.type().value_unsafe() == json::json_type::number ? trim(token) : "";
  }
  // Nearly every string needs neither unescaping nor trimming.
  const std::string_view inside{token.data() + 1, token.size() - 2};
  const bool is_plain = token.back() == '"' && token[1] > ' ' && token[inside.size()] > ' ' &&
                        inside.find('\\') == std::string_view::npos;
  std::string_view unescaped;
  return !is_plain && value.get(unescaped) == simdjson::SUCCESS ? trim(unescaped) : inside;
}

class ObjectReader {
 public:
  // Visits each json::field, and tells whether the record is one JSON object. Texts are valid until
  // the next call.
  template <typename Visit>
  bool read(std::string_view record, const Visit& visit) {
    const std::size_t padded_size = record.size() + simdjson::SIMDJSON_PADDING;
    if (padded_.size() < padded_size) padded_.resize(padded_size);
    record.copy(padded_.data(), record.size());

    json::document document;
    json::object object;
    if (parser_.iterate(padded_.data(), record.size(), padded_size).get(document) ||
        document.get_object().get(object)) {
      return false;
    }
    for (auto member : object) {
      json::field field;
      if (std::move(member).get(field)) return false;
      visit(field);
    }
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS;  // Nothing follows.
  }

 private:
  json::parser parser_;
  std::vector<char> padded_;  // simdjson reads a little past the end.
};

}  // namespace crosstalk::quick_json
