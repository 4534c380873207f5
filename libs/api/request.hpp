#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace crosstalk::api {

// The body is no request at all. The answer has the status 400.
class BadRequest : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The command cannot be done. As in RTB4FREE, the answer has the status 200 and `error` true.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One command, as RTB4FREE's clients really write it. Every value is kept as its text, so quotes
// around a number make no difference and money never passes through a double.
struct Request {
  // An empty optional is null.
  std::map<std::string, std::optional<std::string>, std::less<>> members;

  // Throws BadRequest.
  static Request parse(std::string_view body);
  // Empty if there is none. It is found even in a body that parse() refuses.
  static std::string password_in(std::string_view body);

  bool has(std::string_view name) const { return members.contains(name); }
  // Empty if absent or null.
  std::string text(std::string_view name) const;

  // These throw a Failure that names the member.
  std::string required(std::string_view name) const;
  bool flag(std::string_view name) const;
};

}  // namespace crosstalk::api
