#include "campaign/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "campaign/java_regex.hpp"
#include "campaign/request_path.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

enum class Type { text, integer, real };

// A rule, with its operator and path already understood.
struct Rule {
  const Row& row;
  std::string_view op;
  FieldKind field;
  std::string_view operand;  // Trimmed.

  bool negated() const { return op.starts_with("NOT_"); }
  bool field_is_list() const {
    return field == FieldKind::text_list || field == FieldKind::number_list;
  }
  bool field_has_numbers() const {
    return field == FieldKind::number || field == FieldKind::number_list;
  }
  bool ordinal_is(std::string_view letter) const {
    return equal_ignoring_case(row.text("operand_ordinal"), letter);
  }
  std::string_view untrimmed_operand() const { return row.cell("operand").value_or(""); }

  void require_field(FieldKind kind, std::string_view noun) const {
    if (field == FieldKind::unknown || field == kind) return;
    row.reject("rtbspecification", fmt::format("is not {}, which {} needs here", noun, op));
  }
  void refuse_uploaded_list() const {
    const bool is_one = operand.starts_with('$') && row.key(optional_column("operand_list_id"));
    if (is_one) row.reject("operand", "is an uploaded list, which needs MEMBER or NOT_MEMBER");
  }
};

bool all_are(const Items& items, auto parse) {
  return std::ranges::all_of(items, [&](std::string_view item) { return parse(item).has_value(); });
}

Type number_type(const Items& items) {
  return all_are(items, parse_integer) ? Type::integer : Type::real;
}

std::optional<Type> declared_type(const Row& row) {
  const std::string letter = upper_case(row.text("operand_type"));
  if (letter == "S") return Type::text;
  if (letter == "I") return Type::integer;
  if (letter == "D") return Type::real;
  if (!letter.empty()) row.reject("operand_type", "is not S, I or D");
  return std::nullopt;
}

// To the bidder, "1" and 1 differ. So with the wrong type a negated rule excludes nothing, and
// INTERSECTS throws.
Type type_to_match(const Rule& rule, const Items& items) {
  const auto declared = declared_type(rule.row);
  if (!declared) {
    if (rule.field == FieldKind::unknown && rule.negated() && all_are(items, parse_finite)) {
      rule.row.fail("operand_type", "is needed, as the operand could be text (S) or numbers (I)");
    }
    return rule.field_has_numbers() ? number_type(items) : Type::text;
  }
  const bool clashes =
      rule.field != FieldKind::unknown && rule.field_has_numbers() == (declared == Type::text);
  if (clashes && (rule.negated() || rule.op == "INTERSECTS")) {
    rule.row.reject("operand_type", rule.field_has_numbers()
                                        ? "must be I or D: the field has numbers"
                                        : "must be S: the field has text");
  }
  return *declared;
}

std::vector<double> reals_of(const Row& row, const Items& items) {
  std::vector<double> numbers;
  for (const std::string_view item : items) {
    if (const auto number = parse_finite(item)) {
      numbers.push_back(*number);
    } else {
      row.fail("operand", excerpt(item) + " is not a number");
    }
  }
  return numbers;
}

Json scalar(const Row& row, Type type, std::string_view item) {
  const auto only = [](const auto& numbers) { return numbers.empty() ? Json{} : json(numbers[0]); };
  if (type == Type::integer) return only(integers_of(row, "operand", {item}));
  return type == Type::real ? only(reals_of(row, {item})) : json(item);
}

Json list(const Row& row, Type type, const Items& items) {
  if (type == Type::integer) return json_array(without_repeats(integers_of(row, "operand", items)));
  return type == Type::real ? json_array(reals_of(row, items)) : json_array(items);
}

Items items_in(const Rule& rule) {
  const bool numeric =
      rule.field_has_numbers() || declared_type(rule.row).value_or(Type::text) != Type::text;
  Items items = items_of(rule.operand, numeric ? word_separators : phrase_separators);
  if (items.empty()) rule.row.fail("operand", fmt::format("has no value for {}", rule.op));
  return items;
}

Json for_equality(const Rule& rule) {
  rule.refuse_uploaded_list();
  const Items items = rule.ordinal_is("L") ? items_in(rule) : Items{rule.operand};
  if (items.empty()) return {};
  if (items.size() > 1 || (rule.negated() && rule.field_is_list())) {
    rule.row.reject("operator", "compares single values; use INTERSECTS or NOT_INTERSECTS");
  }
  return scalar(rule.row, type_to_match(rule, items), items.front());
}

Json for_set(const Rule& rule) {
  const bool is_membership = rule.op.ends_with("MEMBER");
  if (names_a_list(rule.operand)) {
    if (!is_membership || rule.operand.find(',') != std::string_view::npos) {
      rule.row.reject("operand", "must be one uploaded list alone, with MEMBER or NOT_MEMBER");
    }
    if (rule.negated()) rule.require_field(FieldKind::text, "text");
    return json(rule.operand);
  }
  const Items items = items_in(rule);
  if (items.size() > 1 && rule.ordinal_is("S")) {
    rule.row.fail("operand_ordinal", "is S, but the operand has several items; set it to L");
  }
  const Type type = type_to_match(rule, items);
  // The bidder looks a bare value up in the request's list. Given one for any other field, it
  // compares the request with itself.
  const bool bare = is_membership && rule.field_is_list() && items.size() == 1;
  return bare && !rule.ordinal_is("L") ? scalar(rule.row, type, items.front())
                                       : list(rule.row, type, items);
}

Json for_order(const Rule& rule) {
  rule.require_field(FieldKind::number, "a number");
  const Type declared = declared_type(rule.row).value_or(Type::text);
  const Type type = declared == Type::text ? number_type({rule.operand}) : declared;
  return scalar(rule.row, type, rule.operand);
}

Json for_bounds(const Rule& rule) {
  rule.require_field(FieldKind::number, "a number");
  const auto bounds = reals_of(rule.row, items_of(rule.operand, word_separators));
  if (bounds.size() != 2 || bounds[0] > bounds[1]) {
    rule.row.reject("operand", "is not a low and a high bound, such as 0.5,3");
  }
  return json_array(bounds);
}

Json for_substring(const Rule& rule) {
  rule.refuse_uploaded_list();
  rule.require_field(FieldKind::text, "text");
  if (rule.ordinal_is("L")) return json_array(items_in(rule));
  if (rule.operand.empty()) rule.row.fail("operand", "is empty, and so part of any text");
  return json(rule.untrimmed_operand());
}

Json for_regex(const Rule& rule) {
  rule.refuse_uploaded_list();
  rule.require_field(FieldKind::text, "text");
  const std::string_view pattern = rule.untrimmed_operand();
  if (pattern.empty()) rule.row.fail("operand", "has no regular expression");
  if (const auto fault = fault_in_java_regex(pattern)) {
    rule.row.reject("operand", "is not a regular expression that the bidder can use: " + *fault);
  }
  return json(pattern);
}

// ZIP codes are refused: one that a bidder's table lacks makes every later add fail there.
Json for_area(const Rule& rule) {
  rule.require_field(FieldKind::unknown, "a geo object");
  const Items items = items_of(rule.operand, word_separators);
  std::vector<Json> circles;
  if (items.size() >= 4 && items.size() % 2 == 0 && upper_case(items[0]).starts_with("LAT")) {
    const auto numbers = reals_of(rule.row, {items.begin() + 1, items.end()});
    for (std::size_t at = 0; at + 2 < numbers.size(); at += 2) {
      if (auto area = circle(numbers[at], numbers[at + 1], numbers.back())) {
        circles.push_back(std::move(*area));
      }
    }
  }
  if (circles.empty() || (circles.size() * 2) + 2 != items.size()) {
    rule.row.reject("operand", "is not LATLON,latitude,longitude,metres");
    return {};
  }
  // From text, the bidder would also pair each longitude with the next point's latitude.
  if (circles.size() > 1) return json_array(circles);
  return json(fmt::format("LATLON,{},{},{}", items[1], items[2], items[3]));
}

Json for_existence(const Rule& rule) { return json(rule.operand); }

struct Operator {
  std::string_view name;
  Json (*value_of)(const Rule&);
};

constexpr auto operators = std::to_array<Operator>({
    {"EQUALS", for_equality},    {"NOT_EQUALS", for_equality},
    {"MEMBER", for_set},         {"NOT_MEMBER", for_set},
    {"INTERSECTS", for_set},     {"NOT_INTERSECTS", for_set},
    {"INRANGE", for_area},       {"NOT_INRANGE", for_area},
    {"LESS_THAN", for_order},    {"LESS_THAN_EQUALS", for_order},
    {"GREATER_THAN", for_order}, {"GREATER_THAN_EQUALS", for_order},
    {"DOMAIN", for_bounds},      {"NOT_DOMAIN", for_bounds},
    {"STRINGIN", for_substring}, {"NOT_STRINGIN", for_substring},
    {"EXISTS", for_existence},   {"NOT_EXISTS", for_existence},
    {"REGEX", for_regex},        {"NOT_REGEX", for_regex},
});

}  // namespace

Presence presence_of(const Row& rule) {
  return rule.flag("rtb_required") ? Presence::required : Presence::optional;
}

Node read_comparison(const Row& rule) {
  std::string name = upper_case(rule.text("operator"));
  std::ranges::replace(name, ' ', '_');
  const auto* const op = std::ranges::find(operators, name, &Operator::name);
  if (op == operators.end()) rule.reject("operator", "is not an operator such as EQUALS or MEMBER");
  const auto path = request_path(rule, "rtbspecification", rule.text("rtbspecification"));
  if (op == operators.end() || !path) return {};

  return {.name = fmt::format("id={}", rule.id()),
          .path = *path,
          .op = op->name,
          .value = op->value_of({rule, op->name, kind_of_field(*path), rule.text("operand")}),
          .presence = presence_of(rule)};
}

}  // namespace crosstalk::campaign
