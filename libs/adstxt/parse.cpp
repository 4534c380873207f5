#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "adstxt/blanks.hpp"
#include "adstxt/file.hpp"
#include "adstxt/host.hpp"
#include "adstxt/repeats.hpp"
#include "adstxt/tidy_line.hpp"
#include "core/text.hpp"
#include "core/utf16.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t usual_line_size = 32;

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
  const std::size_t plus = account.find('+');
  return account.find_first_of("<>[]{}\"") != std::string_view::npos ||
         (plus != std::string_view::npos && parse_number<double>(account).has_value());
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
    file_.records.reserve(text.size() / usual_line_size);
    while (!text.empty()) {
      ++line_;
      TidyLine scan{text};
      Record record{.line = line_};
      const bool is_tidy = scan.read(record);
      const bool has_comment = text.substr(scan.size_read()).starts_with('#');
      if (!is_tidy || has_comment) scan.skip_to_line_end();
      std::string_view line = text.substr(0, scan.size_read());
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
      if (is_tidy) {
        begun_ = true;
        add(record);
      } else if (!read_line(cut(line, '#'))) {
        return;
      }
    }
    finish();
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
    } else {
      file_.records.push_back(record);
    }
  }

  void finish() {
    std::vector<Record> repeats;
    merge_repeats(file_.records, options_.report_repeats ? &repeats : nullptr);
    for (const Record& repeat : repeats) {
      line_ = repeat.line;
      report(Fault::repeat, file_.keep(fmt::format("{}, {}, {}", repeat.system, repeat.account,
                                                   name_of(repeat.relationship))));
    }
    file_.usable |= file_.placeholder || !file_.records.empty();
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
