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

#include "http/places.hpp"
#include "http/request_parser.hpp"
#include "http/upgrade.hpp"
#include "log/log.hpp"

namespace crosstalk::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = Places::Clock;

constexpr std::size_t body_size_max = std::size_t{1} << 20;
constexpr std::uint32_t header_size_max = 16 << 10;
constexpr std::size_t stream_backlog_max = std::size_t{1} << 20;
// Beast sets no limit on a chunk's header or on trailers, and keeps them here until they end.
constexpr std::size_t input_size_max = 64 << 10;
constexpr std::size_t connections_max = 512;
constexpr long refusals_max = 64;  // Under way at once. Further clients are just hung up on.
constexpr std::size_t small_body_size_max = 64 << 10;
constexpr std::size_t large_bodies_max = 64;
constexpr auto client_patience = 60s;
constexpr auto handshake_patience = 10s;
constexpr auto closing_patience = 2s;

// An idle connection keeps little.
void release_if_large(std::string& text) {
  if (text.capacity() > header_size_max) std::string{}.swap(text);
}

// Each connection holds it.
struct Port {
  Handler handler;
  std::optional<Https> https;
  Places connections{connections_max, Places::Crowding::evicted};
  Places large_bodies{large_bodies_max, Places::Crowding::borne};
};

class Connection final : public Places::Holder, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, std::shared_ptr<Port> port)
      : stream_{std::move(socket)}, port_{std::move(port)} {
    error_code gone;
    std::ignore = stream_.socket().set_option(tcp::no_delay{true}, gone);
    request_.peer = stream_.socket().remote_endpoint(gone).address().to_string();
  }

  ~Connection() { leave_places(); }

  void start() {
    const bool has_place = port_->connections.take(*this, Clock::now());
    if (!has_place && port_.use_count() > long{connections_max} + refusals_max) return;
    const auto begin = [self = shared_from_this(), has_place](error_code error, std::size_t) {
      if (error) return log::debug("No TLS with {}: {}", self->address(), error.message());
      has_place ? self->read_request() : self->refuse(503, "Too many connections");
    };
    if (!port_->https) return begin({}, 0);
    close_after(has_place ? handshake_patience : closing_patience);
    stream_.accept_tls(port_->https->certificate.current(read_clocks().steady), begin);
  }

  const std::string& address() const override { return request_.peer; }
  std::optional<Clock::time_point> awaited_since() const override { return awaited_since_; }
  void evict() override {
    leave_places();
    close();
  }

 private:
  void read_request() {
    if (std::exchange(has_large_body_, false)) port_->large_bodies.leave(*this);
    release_if_large(request_.body);
    parser_.emplace(request_);
    parser_->eager(true);
    parser_->body_limit(body_size_max);
    parser_->header_limit(header_size_max);
    close_after(client_patience);
    read_more();
  }

  void refuse(int status, std::string_view message) { respond(refusal(status, message), false); }

  void read_more() {
    if (request_.body.size() > small_body_size_max && !has_large_body_) return await_room();
    beast::http::async_read_some(
        stream_, input_, *parser_,
        [self = shared_from_this(), in_header = !parser_->is_header_done()](
            error_code error, std::size_t) { self->on_read(error, in_header); });
  }

  // The rest of a large body waits in the client's socket.
  void await_room() {
    if (!stream_.is_open()) return;
    has_large_body_ = port_->large_bodies.take(*this, Clock::now());
    if (has_large_body_) {
      awaited_since_ = Clock::now();
      return read_more();
    }
    const auto pause = std::make_shared<asio::steady_timer>(stream_.get_executor(), 20ms);
    pause->async_wait([self = shared_from_this(), pause](error_code) { self->await_room(); });
  }

  void on_read(error_code error, bool was_in_header) {
    if (error == beast::http::error::body_limit) return refuse(413, "The body is over 1 MiB");
    if (error == beast::http::error::header_limit) return refuse(431, "The header is over 16 KiB");
    if (error == beast::http::error::buffer_overflow) {
      return refuse(431, "A chunk's header or the trailer is over 64 KiB");
    }
    if (error == beast::http::error::end_of_stream || !stream_.is_open()) return close();
    if (error) return refuse(400, "The request is not valid HTTP");
    if (parser_->is_done()) return dispatch();
    if (was_in_header && parser_->expects_continue()) {
      return send("HTTP/1.1 100 Continue\r\n\r\n", &Connection::read_more);
    }
    read_more();
  }

  void dispatch() {
    awaited_since_.reset();
    const bool lacks_tls = port_->https && !stream_.is_tls();
    const Handler& handler = lacks_tls ? port_->https->for_plain : port_->handler;
    try {
      handler(request_, [self = shared_from_this(), keep = parser_->keep_alive()](
                            const Response& response) { self->respond(response, keep); });
    } catch (const std::exception& failure) {
      log::error("A request for {} failed: {}", request_.path, failure.what());
      refuse(500, "The request failed; the log has the cause");
    }
  }

  void respond(const Response& response, bool keep_alive) {
    if (response.websocket) return upgrade(std::move(stream_), request_, response);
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
    return stream_.is_open();
  }

  void send_backlog() {
    if (!backlog_.empty()) send(std::exchange(backlog_, {}), &Connection::send_backlog);
  }

  void send(std::string text, void (Connection::*then)()) {
    output_ = std::move(text);
    asio::async_write(stream_, asio::buffer(output_),
                      [self = shared_from_this(), then](error_code error, std::size_t) {
                        self->output_.clear();
                        release_if_large(self->output_);
                        error ? self->close() : (*self.*then)();
                      });
  }

  // Closing with input unread would reset the connection, and the client could lose our answer.
  void finish() {
    release_if_large(request_.body);
    close_after(closing_patience);
    stream_.end_output(
        [self = shared_from_this()](error_code, std::size_t) { self->discard_input(); });
  }

  void discard_input() {
    input_.clear();
    stream_.socket().async_read_some(input_.prepare(header_size_max),
                                     [self = shared_from_this()](error_code error, std::size_t) {
                                       error ? self->close() : self->discard_input();
                                     });
  }

  // Setting a timer for each request would cost a system call, so one that ends early is set again.
  void close_after(std::chrono::seconds patience) {
    awaited_since_ = Clock::now();
    close_at_ = *awaited_since_ + patience;
    if (!is_timed_ || close_at_ < deadline_.expiry()) watch_deadline();
  }

  void watch_deadline() {
    is_timed_ = true;
    deadline_.expires_at(close_at_);
    deadline_.async_wait([weak = weak_from_this()](error_code cancelled) {
      const auto self = weak.lock();
      if (!self || cancelled) return;
      self->is_timed_ = false;
      if (!self->awaited_since_) return;
      Clock::now() < self->close_at_ ? self->watch_deadline() : self->close();
    });
  }

  void close() { stream_.close(); }

  void leave_places() {
    port_->connections.leave(*this);
    port_->large_bodies.leave(*this);
  }

  Stream stream_;
  asio::steady_timer deadline_{stream_.get_executor()};
  std::optional<Clock::time_point> awaited_since_;  // None while a handler has the request.
  Clock::time_point close_at_;
  bool is_timed_ = false;
  bool has_large_body_ = false;
  std::shared_ptr<Port> port_;
  Request request_;
  beast::flat_buffer input_{input_size_max};
  std::optional<RequestParser> parser_;
  std::string output_;
  std::string backlog_;
};

}  // namespace

class Server::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(Loop& loop, const Address& address, Port port)
      : acceptor_{loop.context(), {asio::ip::make_address(address.host), address.port}},
        retry_{loop},
        port_{std::make_shared<Port>(std::move(port))} {}

  void accept() {
    acceptor_.async_accept([weak = weak_from_this()](error_code error, Socket socket) {
      if (const auto self = weak.lock()) self->on_accept(error, std::move(socket));
    });
  }

 private:
  void on_accept(error_code error, Socket socket) {
    // Out of descriptors, most likely. Trying again at once would spin.
    if (error) return retry_.after(100ms, [this] { accept(); });
    std::make_shared<Connection>(std::move(socket), port_)->start();
    accept();
  }

  tcp::acceptor::rebind_executor<Executor>::other acceptor_;
  Timer retry_;
  std::shared_ptr<Port> port_;
};

Server::Server(Loop& loop, const Address& address, Handler handler, std::optional<Https> https) {
  try {
    listener_ =
        std::make_shared<Listener>(loop, address, Port{std::move(handler), std::move(https)});
  } catch (const boost::system::system_error& failure) {
    throw std::runtime_error{
        fmt::format("Cannot listen on {}: {}", address.text(), failure.code().message())};
  }
  listener_->accept();
}

Server::~Server() = default;

}  // namespace crosstalk::http
