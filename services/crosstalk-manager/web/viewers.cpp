#include "viewers.hpp"

namespace crosstalk::manager {
namespace {

constexpr std::size_t viewers_max = 200;
constexpr int messages_per_review_max = 50;

}  // namespace

Viewers::Viewers(Host& host, OnArrival on_arrival, OnTopic on_topic)
    : sessions_{host.routes.sessions()},
      count_{host.metrics.gauge("consoles", "Open consoles.")},
      on_arrival_{std::move(on_arrival)},
      on_topic_{std::move(on_topic)} {
  host.routes.add("/console/socket", {.handler = std::bind_front(&Viewers::admit, this)});
}

void Viewers::admit(const http::Request& request, const http::Respond& respond) {
  if (request.websocket_key.empty()) return respond(http::refusal(400, "This is a WebSocket"));
  if (viewers_.size() >= viewers_max)
    return respond(http::refusal(503, "Too many consoles are open"));
  std::string session = secret_of(request);
  if (!sessions_.is_open(session, read_clocks().steady)) session.clear();
  http::Response response{.websocket = [this, session](const Socket& socket) {
    Viewer& viewer = viewers_.emplace_back(Viewer{socket, session, "", messages_per_review_max});
    // A viewer goes only once its socket has closed, and a closed socket gives no message.
    socket->on_message = [this, &viewer](std::string_view topic) { follow(viewer, topic); };
    on_arrival_(socket);
  }};
  if (request.websocket_protocol.starts_with("crosstalk")) {
    response.headers = {{"Sec-WebSocket-Protocol", "crosstalk"}};
  }
  respond(std::move(response));
}

void Viewers::follow(Viewer& viewer, std::string_view topic) {
  if (--viewer.messages_left < 0) return viewer.socket->close();
  viewer.topic = topic;
  on_topic_(viewer.socket, viewer.topic);
}

void Viewers::review(SteadyTime now) {
  for (Viewer& viewer : viewers_) {
    viewer.messages_left = messages_per_review_max;
    if (!viewer.session.empty() && !sessions_.is_open(viewer.session, now)) viewer.socket->close();
  }
  std::erase_if(viewers_, [](const Viewer& viewer) { return !viewer.socket->is_open(); });
  count_.Set(static_cast<double>(viewers_.size()));
}

std::set<std::string> Viewers::topics() const {
  std::set<std::string> topics;
  for (const Viewer& viewer : viewers_) topics.insert(viewer.topic);
  return topics;
}

void Viewers::send_all(std::string_view name, const std::string& json) {
  const auto text = frame(name, json);
  for (const Viewer& viewer : viewers_) viewer.socket->send(text);
}

void Viewers::send_followers(const std::string& topic, const std::string& json) {
  const auto text = frame("detail", json);
  for (const Viewer& viewer : viewers_) {
    if (viewer.topic == topic) viewer.socket->send(text);
  }
}

http::WebSocket::Text Viewers::frame(std::string_view name, const std::string& json) {
  return std::make_shared<const std::string>(fmt::format(R"({{"{}":{}}})", name, json));
}

}  // namespace crosstalk::manager
