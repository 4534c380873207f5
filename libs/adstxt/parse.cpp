#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "adstxt/blanks.hpp"
#include "adstxt/file.hpp"
#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "core/utf16.hpp"

namespace crosstalk::adstxt {
namespace {

// Removes and gives the text before the first `separator`, and drops that.
std::string_view cut(std::string_view& text, char separator) {
  const std::string_view before = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(before.size() + 1, text.size()));
  return trim_blanks(before);
}

bool is_account(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, absl::ascii_isgraph);
}

// Such as <148395> or 7.73E+20.
bool looks_damaged(std::string_view account) {
  return account.find_first_of("<>[]{}\"") != std::string_view::npos ||
         lower_case(account).find("e+") != std::string_view::npos;
}

class Parser {
 public:
  Parser(File& file, const ParseOptions& options) : file_{file}, options_{options} {}

  void read(std::string_view text) {
    if (has_utf16_mark(text)) {
      auto converted = utf8_of_utf16(text);
      if (!converted) return report(Fault::damaged_utf16, {});
      text = file_.keep(*std::move(converted));
    }
    while (!text.empty()) {
      ++line_;
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      std::string_view line = text.substr(0, end);
      if (!read_line(cut(line, '#'))) return;
      text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    }
    file_.usable |= file_.placeholder || !file_.records.empty();
  }

 private:
  bool read_line(std::string_view line) {
    if (line.empty()) return true;
    if (!std::exchange(begun_, true) && line.front() == '<') {
      report(Fault::markup, line);
      return false;
    }
    if (!read_variable(line)) read_record(line);
    return true;
  }

  bool read_variable(std::string_view line) {
    if (line.find('=') == std::string_view::npos) return false;
    std::string name{cut(line, '=')};
    const auto fits = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
    if (name.empty() || !std::ranges::all_of(name, fits)) return false;
    absl::AsciiStrToUpper(&name);
    const bool is_domain = name == "SUBDOMAIN" || name == "INVENTORYPARTNERDOMAIN" ||
                           name == "OWNERDOMAIN" || name == "MANAGERDOMAIN";
    file_.usable |= is_domain || name == "CONTACT";
    const std::string_view value = trim_blanks(line);
    file_.variables.push_back({file_.keep(name), is_domain ? folded(value) : value, line_});
    return true;
  }

  void read_record(std::string_view line) {
    std::string_view extension = line;
    std::string_view fields = cut(extension, ';');
    if (std::ranges::count(fields, ',') < 2) return report(Fault::too_few_fields, line);
    const std::string_view system = cut(fields, ',');
    const std::string_view account = cut(fields, ',');
    const std::string_view relationship = cut(fields, ',');
    const std::string_view certification = cut(fields, ',');
    const bool direct = equal_ignoring_case(relationship, "direct");
    if (!is_domain(system)) return report(Fault::bad_system, line);
    if (!is_account(account)) return report(Fault::bad_account, line);
    if (!direct && !equal_ignoring_case(relationship, "reseller")) {
      return report(Fault::bad_relationship, line);
    }
    if (looks_damaged(account)) report(Fault::odd_account, line);
    if (!std::ranges::all_of(certification, absl::ascii_isalnum)) {
      report(Fault::odd_certification, line);
    }
    if (!trim_blanks(fields).empty()) report(Fault::extra_fields, line);
    add({folded(system), account, direct ? Relationship::direct : Relationship::reseller, line_,
         certification, trim_blanks(extension)});
  }

  void add(const Record& record) {
    if (record.system == "placeholder.example.com" &&
        equal_ignoring_case(record.account, "placeholder")) {
      file_.placeholder = true;
    } else if (!options_.merge_repeats ||
               seen_.try_emplace({record.system, record.account, record.relationship}).second) {
      file_.records.push_back(record);
    }
  }

  std::string_view folded(std::string_view text) {
    return std::ranges::any_of(text, absl::ascii_isupper) ? file_.keep(lower_case(text)) : text;
  }

  void report(Fault fault, std::string_view line) {
    if (++file_.problem_count <= options_.problems_max) {
      file_.problems.push_back({line_, fault, line});
    }
  }

  File& file_;
  ParseOptions options_;
  std::uint32_t line_ = 0;
  bool begun_ = false;
  absl::flat_hash_map<std::tuple<std::string_view, std::string_view, Relationship>, int> seen_;
};

}  // namespace

File parse(std::string_view text, const ParseOptions& options) {
  File file;
  Parser{file, options}.read(text);
  return file;
}

File parse_and_keep(std::string text, const ParseOptions& options) {
  File file;
  Parser{file, options}.read(file.keep(std::move(text)));
  return file;
}

}  // namespace crosstalk::adstxt
