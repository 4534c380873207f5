#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// JSON written straight to text. A document model would turn prices into doubles, and could not
// share a converted target between campaigns.
namespace crosstalk::campaign {

// Text that is JSON already.
struct Json {
  std::string text;
};

void append_json(std::string& out, const Json& json);
void append_json(std::string& out, std::string_view text);
inline void append_json(std::string& out, const char* text) {
  append_json(out, std::string_view{text});
}
void append_json(std::string& out, bool flag);
void append_json(std::string& out, std::int32_t number);
// Always with a point or an exponent: the bidder casts these to Double.
void append_json(std::string& out, double number);

Json json(const auto& value) {
  Json result;
  append_json(result.text, value);
  return result;
}

Json json_array(const auto& values) {
  std::string out = "[";
  for (const auto& value : values) {
    if (out.size() > 1) out += ',';
    append_json(out, value);
  }
  out += ']';
  return {std::move(out)};
}

class JsonObject {
 public:
  JsonObject& add(std::string_view name, const auto& value) {
    if (!members_.empty()) members_ += ',';
    append_json(members_, name);
    members_ += ':';
    append_json(members_, value);
    return *this;
  }

  // Leaves the member out if `value` is an empty optional.
  JsonObject& add_if(std::string_view name, const auto& value) {
    return value ? add(name, *value) : *this;
  }

  // Without the braces.
  const std::string& members() const { return members_; }

 private:
  std::string members_;
};

void append_json(std::string& out, const JsonObject& object);

}  // namespace crosstalk::campaign
