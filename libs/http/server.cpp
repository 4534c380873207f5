#include "http/server.hpp"

#include <utility>  // Boost 1.74 uses it without including it.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/status.hpp>
#include <optional>
#include <tuple>

#include "http/request_parser.hpp"
#include "http/upgrade.hpp"
#include "log/log.hpp"

namespace crosstalk::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;

constexpr std::size_t body_size_max = std::size_t{1} << 20;
constexpr std::uint32_t header_size_max = 16 << 10;
constexpr std::size_t stream_backlog_max = std::size_t{1} << 20;
constexpr long connections_max = 512;
constexpr auto client_patience = 60s;
constexpr auto closing_patience = 2s;

// An idle connection keeps little.
void release_if_large(std::string& text) {
  if (text.capacity() > header_size_max) std::string{}.swap(text);
}

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, std::shared_ptr<const Handler> handler)
      : socket_{std::move(socket)}, handler_{std::move(handler)} {
    error_code gone;
    std::ignore = socket_.set_option(tcp::no_delay{true}, gone);
    request_.peer = socket_.remote_endpoint(gone).address().to_string();
  }

  void read_request() {
    release_if_large(request_.body);
    parser_.emplace(request_);
    parser_->eager(true);
    parser_->body_limit(body_size_max);
    parser_->header_limit(header_size_max);
    close_after(client_patience);
    read_more();
  }

  void refuse(int status, std::string_view message) { respond(refusal(status, message), false); }

 private:
  void read_more() {
    beast::http::async_read_some(
        socket_, input_, *parser_,
        [self = shared_from_this(), in_header = !parser_->is_header_done()](
            error_code error, std::size_t) { self->on_read(error, in_header); });
  }

  void on_read(error_code error, bool was_in_header) {
    if (error == beast::http::error::body_limit) return refuse(413, "The body is over 1 MiB");
    if (error == beast::http::error::header_limit) return refuse(431, "The header is over 16 KiB");
    if (error == beast::http::error::end_of_stream) return close();
    if (error) return refuse(400, "The request is not valid HTTP");
    if (parser_->is_done()) return dispatch();
    if (was_in_header && parser_->expects_continue()) {
      return send("HTTP/1.1 100 Continue\r\n\r\n", &Connection::read_more);
    }
    read_more();
  }

  void dispatch() {
    close_at_.reset();
    try {
      (*handler_)(request_, [self = shared_from_this(), keep = parser_->keep_alive()](
                                const Response& response) { self->respond(response, keep); });
    } catch (const std::exception& failure) {
      log::error("A request for {} failed: {}", request_.path, failure.what());
      refuse(500, "The request failed; the log has the cause");
    }
  }

  void respond(const Response& response, bool keep_alive) {
    if (response.websocket) return upgrade(std::move(socket_), request_, response);
    const auto reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
    std::string text = std::exchange(output_, {});  // For its memory.
    text.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ");
    text.append(reason.data(), reason.size());
    const auto add = [&text](std::string_view name, std::string_view value) {
      text.append("\r\n").append(name).append(": ").append(value);
    };
    add("Content-Type", response.content_type);
    add("X-Content-Type-Options", "nosniff");
    add("Connection", keep_alive && !response.stream ? "keep-alive" : "close");
    for (const auto& [name, value] : response.headers) add(name, value);
    if (!response.stream) add("Content-Length", std::to_string(response.body.size()));
    text += "\r\n\r\n";
    if (request_.method != "HEAD") text += response.body;

    if (response.stream) return start_stream(response, std::move(text));
    close_after(client_patience);
    send(std::move(text), keep_alive ? &Connection::read_request : &Connection::finish);
  }

  void start_stream(const Response& response, std::string head) {
    send(std::move(head), &Connection::send_backlog);
    discard_input();
    response.stream([weak = weak_from_this()](std::string_view text) {
      const auto self = weak.lock();
      return self && self->append(text);
    });
  }

  bool append(std::string_view text) {
    backlog_ += text;
    if (backlog_.size() > stream_backlog_max) close();
    if (output_.empty()) send_backlog();
    return socket_.is_open();
  }

  void send_backlog() {
    if (!backlog_.empty()) send(std::exchange(backlog_, {}), &Connection::send_backlog);
  }

  void send(std::string text, void (Connection::*then)()) {
    output_ = std::move(text);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), then](error_code error, std::size_t) {
                        self->output_.clear();
                        release_if_large(self->output_);
                        error ? self->close() : (*self.*then)();
                      });
  }

  // Closing with input unread would reset the connection, and the client could lose our answer.
  void finish() {
    error_code gone;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, gone);
    close_after(closing_patience);
    discard_input();
  }

  void discard_input() {
    socket_.async_read_some(input_.prepare(header_size_max),
                            [self = shared_from_this()](error_code error, std::size_t) {
                              error ? self->close() : self->discard_input();
                            });
  }

  // Setting a timer for each request would cost a system call, so one that ends early is set again.
  void close_after(std::chrono::seconds patience) {
    close_at_ = Clock::now() + patience;
    if (!is_timed_ || close_at_ < deadline_.expiry()) watch_deadline();
  }

  void watch_deadline() {
    is_timed_ = true;
    deadline_.expires_at(*close_at_);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      const auto self = weak.lock();
      if (!self || cancelled) return;
      self->is_timed_ = false;
      if (!self->close_at_) return;
      Clock::now() < *self->close_at_ ? self->watch_deadline() : self->close();
    });
  }

  void close() {
    error_code gone;
    std::ignore = socket_.close(gone);
  }

  Socket socket_;
  asio::steady_timer deadline_{socket_.get_executor()};
  std::optional<Clock::time_point> close_at_;  // None while a handler has the request.
  bool is_timed_ = false;
  std::shared_ptr<const Handler> handler_;
  Request request_;
  beast::flat_buffer input_;
  std::optional<RequestParser> parser_;
  std::string output_;
  std::string backlog_;
};

}  // namespace

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, const Address& address, Handler handler)
      : acceptor_{loop.context(), {asio::ip::make_address(address.host), address.port}},
        retry_{loop},
        handler_{std::make_shared<const Handler>(std::move(handler))} {}

  void accept() {
    acceptor_.async_accept([weak = weak_from_this()](error_code error, Socket socket) {
      if (const auto self = weak.lock()) self->on_accept(error, std::move(socket));
    });
  }

 private:
  void on_accept(error_code error, Socket socket) {
    // Out of descriptors, most likely. Trying again at once would spin.
    if (error) return retry_.after(100ms, [this] { accept(); });
    const bool full = handler_.use_count() > connections_max;  // Each connection holds it.
    const auto connection = std::make_shared<Connection>(std::move(socket), handler_);
    full ? connection->refuse(503, "Too many connections") : connection->read_request();
    accept();
  }

  tcp::acceptor::rebind_executor<Executor>::other acceptor_;
  Timer retry_;
  std::shared_ptr<const Handler> handler_;
};

Server::Server(Loop& loop, const Address& address, Handler handler) {
  try {
    listener_ = std::make_shared<Listener>(loop, address, std::move(handler));
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{
        fmt::format("Cannot listen on {}: {}", address.text(), failure.code().message())};
  }
  listener_->accept();
}

Server::~Server() = default;

}  // namespace crosstalk::http
