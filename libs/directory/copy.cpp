#include "directory/copy.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "adstxt/declarations.hpp"
#include "core/text.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::size_t certification_count_max = 50'000;
constexpr std::size_t certification_size_max = 64;
constexpr std::size_t quoted_line_size_max = 200;

// One of these for each record opens the remainder. From `numbered` on, it is a certification's.
enum Mark : std::size_t { decoded_form, spelt_out, numbered };

// Numbers of seven bits a byte, and texts after their sizes.
struct Writer {
  std::string bytes;

  void number(std::size_t value) {
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    bytes += static_cast<char>(value);
  }
  void text(std::string_view value) {
    number(value.size());
    bytes += value;
  }
};

struct Scanner {
  std::string_view rest;

  std::size_t number() {
    std::size_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<unsigned char>(rest.at(0));
      rest.remove_prefix(1);
      value |= std::size_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    throw std::out_of_range{"A stored number has no end."};
  }
  std::uint32_t line() { return static_cast<std::uint32_t>(number()); }
  std::string_view text() {
    const std::size_t size = number();
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
};

// Unlike in a query, "+" stands for itself.
std::string percent_decoded(std::string_view account) {
  std::string guarded;
  for (const char letter : account) letter == '+' ? guarded += "%2B" : guarded += letter;
  return decode_url(guarded);
}

constexpr std::uint32_t no_record = UINT32_MAX;

constexpr std::size_t lookahead = 8;

// By their upper half, keeping the order of equals. It is several times as quick as comparing.
void sort_by_code(std::vector<std::uint64_t>& codes) {
  std::uint64_t bits = 0;
  for (const std::uint64_t code : codes) bits |= code;
  std::vector<std::uint64_t> sorted(codes.size());
  for (int shift = 32; shift < 64 && bits >> shift != 0; shift += 8) {
    std::array<std::uint32_t, 256> places{};
    for (const std::uint64_t code : codes) ++places[code >> shift & 0xff];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const std::uint64_t code : codes) sorted[places[code >> shift & 0xff]++] = code;
    codes.swap(sorted);
  }
}

// Copies what the records point to into the file, as one block.
void keep_texts(File& file) {
  std::size_t size = 0;
  for (const Record& record : file.records) {
    size += record.system.size() + record.account.size() + record.certification.size();
  }
  char* end = file.kept->emplace_front(size, ' ').data();
  for (Record& record : file.records) {
    for (std::string_view* text : {&record.system, &record.account, &record.certification}) {
      *text = {end, text->copy(end, text->size())};
      end += text->size();
    }
  }
}

// Each code above the place of its record, sorted. A percent-encoded account is there once more
// in its decoded form, with `no_record`, which sorts after a real record of the same code.
std::vector<std::uint64_t> sorted_codes(const std::vector<Record>& records, Accounts& accounts) {
  const std::vector<AccountNumber> numbers = accounts.numbers_of(records);
  std::vector<std::uint64_t> codes;
  codes.reserve(records.size());
  const auto add = [&](AccountNumber number, const Record& record, std::uint32_t origin) {
    codes.push_back(std::uint64_t{code_of(number, record.relationship)} << 32 | origin);
  };
  for (std::uint32_t place = 0; place < records.size(); ++place)
    add(numbers[place], records[place], place);
  for (const Record& record : records) {
    if (record.account.find('%') == std::string_view::npos) continue;
    add(accounts.number_of(record.system, percent_decoded(record.account)), record, no_record);
  }
  sort_by_code(codes);
  return codes;
}

}  // namespace

std::optional<std::size_t> Certifications::number_of(std::string_view text) {
  if (const auto found = numbers_.find(text); found != numbers_.end()) return found->second;
  if (size() >= certification_count_max || text.size() > certification_size_max) {
    return std::nullopt;
  }
  texts_.emplace_back(text);
  return numbers_[texts_.back()] = size() - 1;
}

Copy pack_file(const File& file, const Source& source, Accounts& accounts,
               Certifications& certifications) {
  std::vector<RecordCode> codes;
  codes.reserve(file.records.size());
  Writer remainder;
  for (const std::uint64_t entry : sorted_codes(file.records, accounts)) {
    if (!codes.empty() && codes.back() == entry >> 32) continue;
    codes.push_back(entry >> 32);
    const auto place = static_cast<std::uint32_t>(entry);
    if (place == no_record) {
      remainder.number(decoded_form);
    } else if (const auto number = certifications.number_of(file.records[place].certification)) {
      remainder.number(numbered + *number);
    } else {
      remainder.number(spelt_out);
      remainder.text(file.records[place].certification);
    }
  }
  remainder.number(file.placeholder ? 1 : 0);
  remainder.number(file.variables.size());
  for (const Variable& variable : file.variables) {
    remainder.text(variable.name);
    remainder.text(variable.value);
    remainder.number(variable.line);
  }
  remainder.number(file.problem_count);
  for (const Problem& problem : file.problems) {
    remainder.number(problem.line);
    remainder.number(static_cast<std::size_t>(problem.fault));
    remainder.text(problem.text.substr(0, quoted_line_size_max));
  }
  return {PackedRecords::pack(codes), PackedDeclarations::pack(Declarations::of(file, source)),
          std::move(remainder.bytes)};
}

File unpack_file(std::string_view content, std::string_view remainder, const Accounts& accounts,
                 const Certifications& certifications) {
  File file{.usable = true};
  Scanner scanner{file.keep(std::string{remainder})};
  const PackedRecords codes{content};
  file.records.reserve(codes.size());
  for (std::size_t place = 0; place < codes.size(); ++place) {
    if (place + lookahead < codes.size()) accounts.prefetch(account_in(codes[place + lookahead]));
    const std::size_t mark = scanner.number();
    if (mark == decoded_form) continue;
    const std::string_view name = accounts.name(account_in(codes[place]));
    const std::size_t space = name.find(' ');
    file.records.push_back({
        .system = name.substr(0, space),
        .account = name.substr(space + 1),
        .relationship = relationship_in(codes[place]),
        .certification = mark == spelt_out ? scanner.text() : certifications.text(mark - numbered),
    });
  }
  keep_texts(file);
  file.placeholder = scanner.number() != 0;
  for (std::size_t left = scanner.number(); left > 0; --left) {
    file.variables.push_back({scanner.text(), scanner.text(), scanner.line()});
  }
  file.problem_count = scanner.number();
  while (!scanner.rest.empty()) {
    file.problems.push_back({scanner.line(), static_cast<Fault>(scanner.number()), scanner.text()});
  }
  return file;
}

std::string pack_app(const App& app) {
  Writer writer;
  for (const auto* text : {&app.developer_host, &app.bundle_id, &app.store_id}) writer.text(*text);
  return writer.bytes;
}

App unpack_app(std::string_view content) {
  Scanner scanner{content};
  return {std::string{scanner.text()}, std::string{scanner.text()}, std::string{scanner.text()}};
}

}  // namespace crosstalk::adstxt
