#include "api/json.hpp"

namespace crosstalk::api {
namespace {

void append(std::string& text, const Json& value) {
  if (value.is_binary()) {
    text.append(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_primitive() || value.empty()) {
    text += value.dump(-1, ' ', false, Json::error_handler_t::replace);
  } else {
    char lead = value.is_object() ? '{' : '[';
    for (auto item = value.begin(); item != value.end(); ++item) {
      text += std::exchange(lead, ',');
      if (value.is_object()) {
        append(text, item.key());
        text += ':';
      }
      append(text, *item);
    }
    text += value.is_object() ? '}' : ']';
  }
}

}  // namespace

Json verbatim(std::string_view json) {
  return Json::binary(std::vector<std::uint8_t>{json.begin(), json.end()});
}

std::string dump(const Json& value) {
  std::string text;
  append(text, value);
  return text;
}

}  // namespace crosstalk::api
