#include "protocol/snapshot.hpp"

#include <fmt/format.h>

#include <iterator>
#include <stdexcept>

#include "core/text.hpp"
#include "protocol/context.hpp"

namespace crosstalk::protocol {
namespace {

constexpr std::size_t size_width = 6;

}  // namespace

bool append_to_snapshot(std::string& stream, std::string_view body) {
  const std::string escaped = escape_for_bidders(body);
  if (escaped.size() > snapshot_body_bytes_max) return false;
  fmt::format_to(std::back_inserter(stream), "{:>{}}", escaped.size(), size_width);
  stream += escaped;
  return true;
}

std::vector<std::string_view> take_snapshot_bodies(std::string_view& stream) {
  std::vector<std::string_view> bodies;
  while (stream.size() >= size_width) {
    const auto size = parse_number<std::size_t>(trim(stream.substr(0, size_width)));
    if (!size) throw std::runtime_error{"a snapshot record does not begin with its size"};
    if (stream.size() < size_width + *size) break;
    bodies.push_back(stream.substr(size_width, *size));
    stream.remove_prefix(size_width + *size);
  }
  return bodies;
}

}  // namespace crosstalk::protocol
