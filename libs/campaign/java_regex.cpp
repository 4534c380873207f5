#include "campaign/java_regex.hpp"

#include <algorithm>
#include <cstdint>
#include <set>
#include <stdexcept>

#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr int depth_max = 100;
constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters_and_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::string_view properties =
    "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Sm Sc Sk So Z Zs Zl Zp C Cc "
    "Cf ASCII Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit "
    "IsAlphabetic IsArabic IsCyrillic IsGreek IsHan IsHangul IsHebrew IsHiragana IsKatakana "
    "IsLatin IsThai";

void require(bool condition, const char* fault) {
  if (!condition) throw std::invalid_argument{fault};
}

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Walks the syntax that Pattern's documentation gives, and throws at the first fault.
class Checker {
 public:
  explicit Checker(std::string_view pattern) : rest_{pattern} {}

  void check() {
    alternatives({});
    require(rest_.empty(), "a ) has no (");
  }

 private:
  struct Scope {
    int depth = 0;
    bool looks_behind = false;  // Java needs an obvious greatest length there.
  };
  // Empty for a set of characters, such as \d.
  using Character = std::optional<std::uint32_t>;

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view take_all(std::string_view set, std::size_t most = std::string_view::npos) {
    const std::string_view head = rest_.substr(0, most);
    const std::string_view taken = head.substr(0, head.find_first_not_of(set));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint32_t code_point() {
    require(!rest_.empty(), "it ends too soon");
    std::uint32_t value = static_cast<unsigned char>(rest_.front());
    const std::size_t size = value < 0x80 ? 1 : 2 + (value >= 0xE0) + (value >= 0xF0);
    if (size > 1) value &= 0xFFU >> (size + 1);
    for (const unsigned char c : rest_.substr(1, size - 1)) value = (value << 6U) | (c & 0x3FU);
    rest_.remove_prefix(std::min(size, rest_.size()));
    return value;
  }

  std::uint32_t hexadecimal(std::size_t size) {
    const std::string text{take_all("0123456789abcdefABCDEF", size)};
    require(text.size() == size, "a \\x needs 2 hexadecimal digits, and a \\u needs 4");
    return std::stoul(text, nullptr, 16);
  }

  void alternatives(Scope scope) {
    require(scope.depth <= depth_max, "it is nested too deeply");
    while (!rest_.empty() && !rest_.starts_with(')')) {
      if (take("|")) continue;
      if (take("(")) {
        if (group(scope)) require(!repeat(scope) || !scope.looks_behind, unbounded);
      } else {
        atom(scope);
        repeat(scope);
      }
    }
  }

  // False for one that only sets flags.
  bool group(Scope scope) {
    ++scope.depth;
    if (take("?<=") || take("?<!")) {
      scope.looks_behind = true;
    } else if (take("?<")) {
      const std::string_view name = take_all(letters_and_digits);
      require(
          !name.empty() && !is_one_of(name[0], digits) && take(">") && names_.insert(name).second,
          "a group's name is malformed or repeated");
    } else if (!take("?=") && !take("?!") && !take("?>") && take("?")) {
      take_all("idmsuU");
      if (take("-")) take_all("idmsuU");
      if (take(")")) return false;
      require(take(":"), "a (? is followed by an unsupported flag");
    }
    alternatives(scope);
    require(take(")"), "a ( is not closed");
    return true;
  }

  void atom(Scope scope) {
    require(!is_one_of(rest_.front(), "*+?{"), "a *, +, ? or { has nothing to repeat");
    if (take("[")) {
      character_class(scope.depth);
    } else if (take("\\Q")) {
      const std::size_t size = std::min(rest_.find("\\E"), rest_.size());
      require(size > 0, "a \\Q quotes nothing");
      rest_.remove_prefix(size);
      take("\\E");
    } else if (take("\\k<")) {
      require(names_.contains(take_all(letters_and_digits)) && take(">"), "a \\k names no group");
      require(!scope.looks_behind, unbounded);
    } else if (rest_.size() > 1 && rest_[0] == '\\' && is_one_of(rest_[1], "bBAGZzR123456789")) {
      require(!scope.looks_behind || !is_one_of(rest_[1], digits), unbounded);
      rest_.remove_prefix(2);
    } else {
      character();
    }
  }

  bool repeat(Scope scope) {
    bool endless = false;
    if (take("{")) {
      const auto least = parse_number<std::uint16_t>(take_all(digits));
      const std::string_view most = take(",") ? take_all(digits) : "65535";
      endless = most.empty();
      require(least && (endless || parse_number<std::uint16_t>(most) >= least) && take("}"),
              "a { starts no count such as {2,5}; write \\{ for the character");
    } else if (take("*") || take("+")) {
      endless = true;
    } else if (!take("?")) {
      return false;
    }
    require(!endless || !scope.looks_behind, unbounded);
    take_all("?+", 1);
    return true;
  }

  void character_class(int depth) {
    require(depth <= depth_max, "it is nested too deeply");
    take("^");
    for (bool first = true; first || !take("]"); first = false) {
      require(!rest_.empty(), "a [ is not closed");
      if (take("&&")) {
        require(!first && !rest_.starts_with('&') && !rest_.starts_with(']'), "a && lacks a side");
      } else if (take("[")) {
        character_class(depth + 1);
      } else if (const Character low = character();
                 low && !rest_.starts_with("-]") && !rest_.starts_with("-[") && take("-")) {
        require(character() >= low, "a range of characters runs backwards");
      }
    }
  }

  Character character() {
    if (!take("\\")) return code_point();
    if (take("x")) return hexadecimal(2);
    if (take("u")) return hexadecimal(4);
    if (take("p") || take("P")) {
      const bool braced = take("{");
      const std::string_view name = take_all(letters_and_digits, braced ? rest_.size() : 1);
      const auto known = split(properties, ' ');
      require(std::ranges::find(known, name) != known.end() && (!braced || take("}")),
              "a \\p names an unsupported property");
      return std::nullopt;
    }
    const std::string_view letter = take_all(letters_and_digits, 1);
    if (letter.empty()) return code_point();
    if (is_one_of(letter[0], "dDsSwWhHV")) return std::nullopt;
    const std::size_t control = std::string_view{"tnrfae"}.find(letter);
    require(control != std::string_view::npos, "a backslash is before an unsupported letter");
    return "\t\n\r\f\a\x1b"[control];
  }

  static constexpr const char* unbounded = "a look-behind has no obvious greatest length";

  std::string_view rest_;
  std::set<std::string_view> names_;
};

}  // namespace

std::optional<std::string> fault_in_java_regex(std::string_view pattern) {
  try {
    Checker{pattern}.check();
    return std::nullopt;
  } catch (const std::invalid_argument& fault) {
    return fault.what();
  }
}

}  // namespace crosstalk::campaign
