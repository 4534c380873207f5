#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosstalk::fuzz {

// JSON as nlohmann's strict parser reads it, to hold our quick readers and our writers against.
struct PlainJson {
  enum class Kind { null, flag, number, text, list, object };

  // Nothing unless the whole text is JSON that nests 64 deep at most.
  static std::optional<PlainJson> parse(std::string_view json);

  // A null if there is no such member.
  const PlainJson& operator[](std::string_view member) const;
  bool operator==(const PlainJson&) const = default;

  Kind kind = Kind::null;
  std::string name;  // In an object.
  std::string text;  // A string's, or how any other single value is written.
  std::vector<PlainJson> items;
};

}  // namespace crosstalk::fuzz
