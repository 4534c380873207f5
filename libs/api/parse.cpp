#include "api/parse.hpp"

namespace crosstalk::api {
namespace {

constexpr std::size_t depth_max = 64;

class Builder : public Json::json_sax_t {
 public:
  explicit Builder(Json& root) : root_{root} {}

  bool null() override { return put(nullptr); }
  bool boolean(bool value) override { return put(value); }
  bool number_integer(number_integer_t value) override { return put(value); }
  bool number_unsigned(number_unsigned_t value) override { return put(value); }
  bool number_float(number_float_t /*rounded*/, const string_t& text) override {
    return put(verbatim(text));
  }
  bool string(string_t& value) override { return put(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool key(string_t& name) override {
    name_ = std::move(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) override { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) override { return open(Json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/,
                   const Json::exception& /*why*/) override {
    return false;
  }

 private:
  Json& next() {
    if (open_.empty()) return root_;
    Json& parent = *open_.back();
    return parent.is_array() ? parent.emplace_back() : parent[name_];
  }
  bool put(Json value) {
    next() = std::move(value);
    return true;
  }
  bool open(Json empty) {
    open_.push_back(&(next() = std::move(empty)));
    return open_.size() <= depth_max;
  }
  bool close() {
    open_.pop_back();
    return true;
  }

  Json& root_;
  std::vector<Json*> open_;
  std::string name_;
};

}  // namespace

std::optional<Json> parse(std::string_view text) {
  Json root;
  Builder builder{root};
  if (!Json::sax_parse(text, &builder)) return std::nullopt;
  return std::optional<Json>{std::in_place, std::move(root)};
}

std::string text_of(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_null() ? "" : dump(value);
}

std::string text_of(const Json& object, const std::string& member) {
  const auto found = object.find(member);
  return found == object.end() ? "" : text_of(*found);
}

}  // namespace crosstalk::api
