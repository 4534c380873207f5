#include "snapshot_fetch.hpp"

// Boost 1.74's Asio forgets to include <utility>.
// clang-format off
#include <utility>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

#include <array>
#include <stdexcept>

namespace crosstalk::manager {

std::string fetch_snapshot(const Address& store) {
  constexpr std::size_t size_max = std::size_t{1} << 30;
  boost::asio::ip::tcp::iostream stream;
  stream.expires_after(std::chrono::seconds{20});
  stream.connect(store.host, std::to_string(store.port));
  std::string bytes;
  for (std::array<char, 1 << 16> chunk{}; stream && bytes.size() < size_max;) {
    bytes.append(chunk.data(), stream.read(chunk.data(), chunk.size()).gcount());
  }
  if (stream.error() == boost::asio::error::eof) return bytes;
  throw std::runtime_error{"The snapshot at " + store.text() + " cannot be read: " +
                           (stream.error() ? stream.error().message() : "it is over 1 GiB")};
}

}  // namespace crosstalk::manager
