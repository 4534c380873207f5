#pragma once

#include <cstddef>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace crosstalk::adstxt {

enum class Relationship : std::uint8_t { direct, reseller };

constexpr std::string_view name_of(Relationship relationship) {
  return relationship == Relationship::direct ? "DIRECT" : "RESELLER";
}

struct Record {
  std::string_view system;  // In lower case.
  std::string_view account;
  Relationship relationship = Relationship::direct;
  std::uint32_t line = 0;
  std::string_view certification;
  std::string_view extension;  // After the ";", uninterpreted.
};

struct Variable {
  std::string_view name;   // In upper case.
  std::string_view value;  // In lower case if it is a domain.
  std::uint32_t line = 0;
};

// These numbers are stored: add only at the end.
enum class Fault : std::uint8_t {
  // The whole file is lost.
  markup,
  damaged_utf16,
  // The line is skipped.
  too_few_fields,
  bad_system,
  bad_account,
  bad_relationship,
  // The line stands.
  odd_account,
  odd_certification,
  extra_fields,
  repeat,
};

constexpr bool loses_line(Fault fault) { return fault < Fault::odd_account; }
std::string_view name_of(Fault fault);
// A sentence for the publisher.
std::string_view explain(Fault fault);

struct Problem {
  std::uint32_t line = 0;
  Fault fault = Fault::markup;
  std::string_view text;  // The line, without its comment.
};

// What an ads.txt or app-ads.txt says. Its views point into the parsed text, or into `kept`.
struct File {
  std::vector<Record> records;  // Distinct and valid, without the placeholder.
  std::vector<Variable> variables;
  std::vector<Problem> problems;  // The first ones.
  std::size_t problem_count = 0;
  bool placeholder = false;
  // False for markup, and without a record, the placeholder or a known variable.
  bool usable = false;
  std::unique_ptr<std::forward_list<std::string>> kept;

  // A view that lasts as long as this file, wherever that is moved.
  std::string_view keep(std::string text);
};

struct ParseOptions {
  std::size_t problems_max = 100;
  bool report_repeats = false;  // After all other problems.
};

// `text` must outlive the result.
File parse(std::string_view text, const ParseOptions& options = {});
// The result keeps `text`.
File parse_and_keep(std::string text, const ParseOptions& options = {});

}  // namespace crosstalk::adstxt
