#include "windows/checkpoint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "core/text.hpp"

namespace crosstalk::windows {
namespace {

constexpr std::string_view lead = "crosstalk-windows ";
constexpr std::int64_t version = 1;
constexpr std::size_t fixed_fields = 4;

}  // namespace

std::int64_t Checkpoint::replay_from() const {
  std::int64_t oldest = position;
  for (const auto& [start, offset] : first_offsets) oldest = std::min(oldest, offset);
  return oldest;
}

std::string Checkpoint::text() const {
  std::string text =
      fmt::format("{}{} {} {} {}", lead, version, size.count(), position, epoch_ms(stream_time));
  for (const auto& [start, offset] : first_offsets) {
    text += fmt::format(" {} {}", epoch_ms(start), offset);
  }
  return text;
}

std::optional<Checkpoint> Checkpoint::parse(std::string_view text) {
  if (!text.starts_with(lead)) return std::nullopt;
  std::vector<std::int64_t> fields;
  bool all_numbers = true;
  for (const std::string_view word : split(text.substr(lead.size()), ' ')) {
    const auto number = parse_number(word);
    all_numbers &= number.has_value();
    fields.push_back(number.value_or(0));
  }
  if (fields[0] > version) {
    throw std::runtime_error{"The group's checkpoint is from a newer Crosstalk. Run that version."};
  }
  if (!all_numbers || fields.size() < fixed_fields || fields.size() % 2 != 0) {
    throw std::runtime_error{"The group's checkpoint is damaged. Reset the group's offsets."};
  }
  Checkpoint checkpoint{Duration{fields[1]}, fields[2], from_epoch_ms(fields[3])};
  for (std::size_t at = fixed_fields; at < fields.size(); at += 2) {
    checkpoint.first_offsets[from_epoch_ms(fields[at])] = fields[at + 1];
  }
  return checkpoint;
}

}  // namespace crosstalk::windows
