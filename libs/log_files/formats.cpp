#include "log_files/formats.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <stdexcept>

#include "core/text.hpp"

namespace crosstalk::log_files {
namespace {

constexpr std::string_view magic = "crosstalk-log-state";
constexpr int version = 1;

class Scanner {
 public:
  Scanner(std::string_view text, const std::string& source) : rest_{text}, source_{source} {}

  std::string_view rest() const { return rest_; }

  // Each of these two also passes the separator that follows.
  std::string_view bytes(std::size_t size) {
    require(size < rest_.size());
    return std::exchange(rest_, rest_.substr(size + 1)).substr(0, size);
  }
  template <typename Number>
  Number number() {
    const auto value = parse_number<Number>(bytes(rest_.find_first_of(" \n")));
    require(value.has_value());
    return *value;
  }

  void require(bool holds) const {
    if (!holds) throw std::runtime_error{source_ + " is damaged"};
  }

 private:
  std::string_view rest_;
  const std::string& source_;
};

std::uint64_t checksum(std::string_view text) { return XXH3_64bits(text.data(), text.size()); }

}  // namespace

std::string encode(const std::vector<Entry>& entries) {
  std::string body;
  for (const auto& [name, number, bytes] : entries) {
    body += fmt::format("{} {} {} {} ", name.size(), name, number, bytes.size());
    body.append(bytes).append(1, '\n');
  }
  return fmt::format("{} {} {}\n", magic, version, checksum(body)) + body;
}

std::vector<Entry> decode(std::string_view text, const std::string& source) {
  Scanner scanner{text, source};
  scanner.require(scanner.bytes(magic.size()) == magic);
  if (const int found = scanner.number<int>(); found != version) {
    throw std::runtime_error{
        fmt::format("{} has format {}, from a newer data-logger. This one reads format {}", source,
                    found, version)};
  }
  const auto expected = scanner.number<std::uint64_t>();
  scanner.require(checksum(scanner.rest()) == expected);
  std::vector<Entry> entries;
  while (!scanner.rest().empty()) {
    Entry& entry = entries.emplace_back();
    entry.name = scanner.bytes(scanner.number<std::size_t>());
    entry.number = scanner.number<std::int64_t>();
    entry.bytes = scanner.bytes(scanner.number<std::size_t>());
  }
  return entries;
}

std::string encode_positions(const log_lines::Positions& positions) {
  std::vector<Entry> entries;
  for (const auto& [partition, position] : positions) {
    entries.push_back({partition.first, partition.second,
                       fmt::format("{} {} ", position.last.next, note_of(position))});
  }
  return encode(entries);
}

log_lines::Positions decode_positions(std::string_view text, const std::string& source) {
  log_lines::Positions positions;
  for (const auto& [topic, index, bytes] : decode(text, source)) {
    Scanner scanner{bytes, source};
    const auto next = scanner.number<std::int64_t>();
    positions[{topic, index}] = log_lines::position_of(next, scanner.rest());
  }
  return positions;
}

}  // namespace crosstalk::log_files
