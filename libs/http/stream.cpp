#include "http/stream.hpp"

#include <boost/asio/ssl/stream.hpp>
#include <tuple>

namespace crosstalk::http {

namespace asio = boost::asio;
using boost::system::error_code;

struct Stream::Tls : std::enable_shared_from_this<Tls> {
  Tls(Socket socket, asio::ssl::context& context) : stream{std::move(socket), context} {}

  auto holding(Done done) {
    return [self = shared_from_this(), done = std::move(done)](
               error_code error, std::size_t size = 0) { done(error, size); };
  }

  asio::ssl::stream<Socket> stream;
};

void Stream::accept_tls(ssl_ctx_st& context, Done done) {
  constexpr char handshake_record = 0x16;
  SSL_CTX_up_ref(&context);  // For Asio's wrapper to give back.
  const auto wrapped = std::make_shared<asio::ssl::context>(&context);
  const auto first = std::make_shared<char>();
  socket_.async_receive(
      asio::buffer(first.get(), 1), Socket::message_peek,
      [this, wrapped, first, done = std::move(done)](error_code error, std::size_t) {
        if (error || *first != handshake_record) return done(error, 0);
        tls_ = std::make_shared<Tls>(std::move(socket_), *wrapped);
        tls_->stream.async_handshake(asio::ssl::stream_base::server, tls_->holding(done));
      });
}

void Stream::end_output(Done done) {
  const auto end_tcp = [this, done = std::move(done)](error_code error, std::size_t) {
    std::ignore = socket().shutdown(Socket::shutdown_send, error);
    done(error, 0);
  };
  if (!tls_) return end_tcp({}, 0);
  // Or OpenSSL would wait for the client's own notice.
  SSL_set_shutdown(tls_->stream.native_handle(), SSL_RECEIVED_SHUTDOWN);
  tls_->stream.async_shutdown(tls_->holding(end_tcp));
}

void Stream::close() {
  error_code gone;
  std::ignore = socket().close(gone);
}

Socket& Stream::socket_under_tls() const { return tls_->stream.next_layer(); }

void Stream::read_tls(asio::mutable_buffer buffer, Done done) {
  tls_->stream.async_read_some(buffer, tls_->holding(std::move(done)));
}

void Stream::write_tls(asio::const_buffer buffer, Done done) {
  tls_->stream.async_write_some(buffer, tls_->holding(std::move(done)));
}

}  // namespace crosstalk::http
