#pragma once

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <functional>
#include <memory>

struct ssl_ctx_st;

// Only the server includes this.
namespace crosstalk::http {

// The default executor is polymorphic, and is copied at each step of each operation.
using Executor = boost::asio::io_context::executor_type;
using Socket = boost::asio::ip::tcp::socket::rebind_executor<Executor>::other;

// A connection, plain or under TLS, as one type, so that Beast is compiled once. Plain operations
// go straight to the socket. TLS takes its handlers as std::function, and is compiled once too.
class Stream {
 public:
  using executor_type = Executor;
  using Done = std::function<void(boost::system::error_code, std::size_t)>;

  explicit Stream(Socket socket) : socket_{std::move(socket)} {}

  // Waits for the client's first byte, and shakes hands if that begins TLS.
  void accept_tls(ssl_ctx_st& context, Done done);
  bool is_tls() const { return tls_ != nullptr; }
  // Tells the client that nothing more will come.
  void end_output(Done done);
  void close();

  // What is read from it has not been decrypted.
  Socket& socket() { return tls_ ? socket_under_tls() : socket_; }
  bool is_open() const { return (tls_ ? socket_under_tls() : socket_).is_open(); }
  Executor get_executor() { return socket_.get_executor(); }

  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_read_some(buffers, std::forward<Handler>(handler));
    read_tls(first_of<boost::asio::mutable_buffer>(buffers),
             copyable(std::forward<Handler>(handler)));
  }

  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) return socket_.async_write_some(buffers, std::forward<Handler>(handler));
    write_tls(first_of<boost::asio::const_buffer>(buffers),
              copyable(std::forward<Handler>(handler)));
  }

 private:
  struct Tls;

  template <typename Buffer, typename Buffers>
  static Buffer first_of(const Buffers& buffers) {
    const auto end = boost::asio::buffer_sequence_end(buffers);
    for (auto each = boost::asio::buffer_sequence_begin(buffers); each != end; ++each) {
      if (const Buffer buffer{*each}; buffer.size() > 0) return buffer;
    }
    return {};
  }

  template <typename Handler>
  static Done copyable(Handler handler) {
    return [shared = std::make_shared<Handler>(std::move(handler))](
               boost::system::error_code error, std::size_t size) { (*shared)(error, size); };
  }

  Socket& socket_under_tls() const;
  void read_tls(boost::asio::mutable_buffer buffer, Done done);
  void write_tls(boost::asio::const_buffer buffer, Done done);

  Socket socket_;
  std::shared_ptr<Tls> tls_;  // Takes the socket over. Each operation under way holds it.
};

}  // namespace crosstalk::http
