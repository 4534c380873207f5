#include "http/upgrade.hpp"

#include <boost/asio/post.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <deque>

#include "http/websocket.hpp"

namespace crosstalk::http {

// Beast finds these two by their arguments.
void beast_close_socket(Stream& stream) { stream.close(); }

// Both close frames have passed by now, so nothing can be lost.
template <typename Handler>
void async_teardown(boost::beast::role_type /*role*/, Stream& stream, Handler&& handler) {
  stream.close();
  boost::asio::post(stream.get_executor(),
                    boost::beast::bind_front_handler(std::forward<Handler>(handler),
                                                     boost::system::error_code{}));
}

namespace {

namespace beast = boost::beast;
namespace websocket = beast::websocket;
using boost::system::error_code;

constexpr std::size_t backlog_size_max = std::size_t{8} << 20;
constexpr std::size_t message_size_max = 1024;
constexpr std::chrono::seconds client_patience{60};

class Session : public WebSocket, public std::enable_shared_from_this<Session> {
 public:
  explicit Session(Stream stream) : stream_{std::move(stream)} {}

  void accept(const Request& request, const Response& response) {
    using beast::http::field;
    beast::http::request<beast::http::empty_body> handshake{beast::http::verb::get, "/", 11};
    handshake.set(field::host, request.host);
    handshake.set(field::connection, "upgrade");
    handshake.set(field::upgrade, "websocket");
    handshake.set(field::sec_websocket_key, request.websocket_key);
    handshake.set(field::sec_websocket_version, request.websocket_version);

    stream_.set_option(websocket::stream_base::timeout{client_patience, client_patience, true});
    stream_.set_option(websocket::stream_base::decorator{
        [headers = response.headers](websocket::response_type& answer) {
          for (const auto& [name, value] : headers) answer.set(name, value);
        }});
    stream_.auto_fragment(false);
    stream_.read_message_max(message_size_max);
    stream_.async_accept(handshake, [self = shared_from_this()](error_code error) {
      if (error) return self->close();
      self->read();
      self->write();
    });
  }

  void send(Text text) override {
    if (!is_open()) return;
    backlog_size_ += text->size();
    backlog_.push_back(std::move(text));
    if (backlog_size_ > backlog_size_max) return close();
    if (!is_busy_) write();
  }

  void close() override { stream_.next_layer().close(); }
  bool is_open() const override { return stream_.next_layer().is_open(); }
  std::size_t backlog_size() const override { return backlog_size_; }

 private:
  void read() {
    stream_.async_read(input_, [self = shared_from_this()](error_code error, std::size_t size) {
      if (error || !self->is_open()) return self->close();
      if (self->on_message) {
        self->on_message({static_cast<const char*>(self->input_.data().data()), size});
      }
      self->input_.clear();
      self->read();
    });
  }

  void write() {
    is_busy_ = !backlog_.empty();
    if (!is_busy_) return;
    stream_.async_write(boost::asio::buffer(*backlog_.front()),
                        [self = shared_from_this()](error_code error, std::size_t size) {
                          if (error) return self->close();
                          self->backlog_size_ -= size;
                          self->backlog_.pop_front();
                          self->write();
                        });
  }

  websocket::stream<Stream, /*deflateSupported=*/false> stream_;
  beast::flat_buffer input_;
  std::deque<Text> backlog_;
  std::size_t backlog_size_ = 0;
  bool is_busy_ = true;  // With the handshake, or with a write.
};

}  // namespace

void upgrade(Stream stream, const Request& request, const Response& response) {
  const auto session = std::make_shared<Session>(std::move(stream));
  session->accept(request, response);
  response.websocket(session);
}

}  // namespace crosstalk::http
