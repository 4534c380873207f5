#include "zeromq/link.hpp"

#include "zeromq/socket.hpp"

// A client sends [password, message]. A server sends [message], or ["refused", ""].
namespace crosstalk::zeromq {
namespace {

std::unique_ptr<Socket> open(Loop& loop, zmq::socket_type type, Socket::OnMessage on_message) {
  auto socket = std::make_unique<Socket>(loop, type, std::move(on_message));
  socket->raw().set(zmq::sockopt::sndhwm, 1000);
  socket->raw().set(zmq::sockopt::rcvhwm, 1000);
  socket->raw().set(zmq::sockopt::heartbeat_ivl, 1000);
  socket->raw().set(zmq::sockopt::heartbeat_timeout, 5000);
  return socket;
}

bool admits(const Access& access, zmq::message_t& password) {
  const char* address = zmq_msg_gets(password.handle(), "Peer-Address");
  return access.of_secret(password.to_string_view()) == Clearance::full ||
         access.of_address(address == nullptr ? "" : address) == Clearance::full;
}

}  // namespace

LinkServer::LinkServer(Loop& loop, const Address& address, const Access& access,
                       OnMessage on_message) {
  socket_ = open(loop, zmq::socket_type::router,
                 [this, access, deliver = std::move(on_message)](std::span<zmq::message_t> frames) {
                   if (frames.size() == 3 && admits(access, frames[1])) {
                     deliver(frames[0].to_string(), frames[2].to_string_view());
                   } else {
                     socket_->send({frames[0].to_string_view(), "refused", ""});
                   }
                 });
  socket_->bind(address);
}

LinkServer::~LinkServer() = default;

void LinkServer::send(const std::string& peer, std::string_view message) {
  socket_->send({peer, message});
}

LinkClient::LinkClient(Loop& loop, const std::string& url, const Access& access,
                       OnMessage on_message)
    : password_{access.password}, refusal_{"The link to " + url} {
  socket_ = open(loop, zmq::socket_type::dealer,
                 [this, deliver = std::move(on_message)](std::span<zmq::message_t> frames) {
                   if (frames.size() != 1) {
                     return refusal_.failed("refused. Give both daemons the same PASSWORD.");
                   }
                   refusal_.recovered();
                   deliver(frames[0].to_string_view());
                 });
  socket_->raw().set(zmq::sockopt::immediate, true);
  socket_->connect(url);
}

LinkClient::~LinkClient() = default;

bool LinkClient::send(std::string_view message) { return socket_->send({password_, message}); }

}  // namespace crosstalk::zeromq
