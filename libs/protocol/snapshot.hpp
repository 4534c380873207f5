#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The stream that the store sends to whoever connects to its snapshot port: operations, each
// after its size as six characters.
namespace crosstalk::protocol {

inline constexpr std::size_t snapshot_body_bytes_max = 999'999;

// Escapes the body and appends it. False, with nothing appended, if it is then too large.
[[nodiscard]] bool append_to_snapshot(std::string& stream, std::string_view body);

// The bodies of all whole records at the front of the stream, which is advanced past them. What
// is left at the end of a transfer was cut short. Throws std::runtime_error on a bad size.
std::vector<std::string_view> take_snapshot_bodies(std::string_view& stream);

}  // namespace crosstalk::protocol
