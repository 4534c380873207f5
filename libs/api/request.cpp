#include "api/request.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace crosstalk::api {
namespace {

using nlohmann::json;

constexpr std::size_t members_max = 64;
constexpr std::size_t name_size_max = 64;

// A tree of JSON would keep only the last of two members with one name, and round numbers.
class Reader : public json::json_sax_t {
 public:
  explicit Reader(Request& request) : request_{request} {}

  bool null() override { return put(std::nullopt); }
  bool boolean(bool value) override { return put(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return put(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return put(std::to_string(value)); }
  bool number_float(number_float_t /*rounded*/, const string_t& text) override { return put(text); }
  bool string(string_t& value) override { return put(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }

  bool key(string_t& name) override {
    name_ = name.substr(0, name_size_max);
    return true;
  }
  bool start_object(std::size_t /*size*/) override {
    if (std::exchange(in_object_, true)) refuse_nesting();
    return true;
  }
  bool start_array(std::size_t /*size*/) override { refuse_nesting(); }
  bool end_object() override { return true; }
  bool end_array() override { return true; }

  // The library's own message quotes the text, which can be a password.
  bool parse_error(std::size_t at, const std::string& /*token*/,
                   const json::exception& /*why*/) override {
    throw BadRequest{fmt::format("The body is not valid JSON at byte {}", at)};
  }

 private:
  [[noreturn]] void refuse_nesting() const {
    if (!in_object_) throw BadRequest{"The body must be a JSON object"};
    throw BadRequest{fmt::format("The member {} must be a single value", name_)};
  }

  bool put(std::optional<std::string> value) {
    if (!in_object_) refuse_nesting();
    // RTB4FREE's Python client misspells one member, and gives the ad type as a second `type`.
    if (name_ == "biddder") name_ = "bidder";
    if (name_ == "type" && request_.has("type") && request_.members["type"] != value) {
      name_ = "adtype";
      if (value && value->ends_with('#')) std::swap(value, request_.members["type"]);
    }
    const auto [member, added] = request_.members.emplace(name_, value);
    if (!added && member->second != value) {
      throw BadRequest{fmt::format("The member {} is given twice, with different values", name_)};
    }
    if (request_.members.size() > members_max) throw BadRequest{"The body has over 64 members"};
    return true;
  }

  Request& request_;
  std::string name_;
  bool in_object_ = false;
};

}  // namespace

Request Request::parse(std::string_view body) {
  Request request;
  Reader reader{request};
  json::sax_parse(body, &reader);
  if (request.text("adtype").ends_with('#')) throw BadRequest{"The body has two commands"};
  return request;
}

std::string Request::password_in(std::string_view body) {
  Request request;
  Reader reader{request};
  try {
    json::sax_parse(body, &reader);
  } catch (const BadRequest&) {
    return request.text("password");  // So that its sender learns what else is wrong.
  }
  return request.text("password");
}

std::string Request::text(std::string_view name) const {
  const auto found = members.find(name);
  return found == members.end() ? "" : found->second.value_or("");
}

std::string Request::required(std::string_view name) const {
  std::string value{trim(text(name))};
  if (value.empty()) throw Failure{fmt::format("{} needs the member {}", text("type"), name)};
  return value;
}

bool Request::flag(std::string_view name) const {
  const std::string value = lower_case(text(name));
  if (value == "true" || value == "false" || value.empty()) return value == "true";
  throw Failure{fmt::format("The member {} must be true or false", name)};
}

}  // namespace crosstalk::api
