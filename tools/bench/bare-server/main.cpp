// bare-server PORT: Beast on one thread of loopback, answering "true" to every request.

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <cstdio>
#include <memory>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Socket = tcp::socket::rebind_executor<asio::io_context::executor_type>::other;
using Acceptor = tcp::acceptor::rebind_executor<asio::io_context::executor_type>::other;

class Session : public std::enable_shared_from_this<Session> {
 public:
  explicit Session(Socket socket) : socket_{std::move(socket)} {
    socket_.set_option(tcp::no_delay{true});
    response_.set(http::field::content_type, "application/json");
    response_.prepare_payload();
  }

  void read() {
    request_ = {};
    http::async_read(socket_, input_, request_,
                     [self = shared_from_this()](error_code error, std::size_t) {
                       if (!error) self->write();
                     });
  }

 private:
  void write() {
    http::async_write(socket_, response_,
                      [self = shared_from_this()](error_code error, std::size_t) {
                        if (!error) self->read();
                      });
  }

  Socket socket_;
  boost::beast::flat_buffer input_;
  http::request<http::string_body> request_;
  http::response<http::string_body> response_{http::status::ok, 11, "true"};
};

void accept(Acceptor& acceptor) {
  acceptor.async_accept([&acceptor](error_code error, Socket socket) {
    if (!error) std::make_shared<Session>(std::move(socket))->read();
    accept(acceptor);
  });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error{"it takes a port"};
    asio::io_context context{1};
    const auto port = static_cast<std::uint16_t>(std::stoi(argv[1]));
    Acceptor acceptor{context, {asio::ip::address_v4::loopback(), port}};
    accept(acceptor);
    context.run();
    return 0;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "bare-server: %s\n", failure.what());
    return 1;
  }
}
