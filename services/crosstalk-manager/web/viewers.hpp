#pragma once

#include <list>
#include <set>

#include "daemon/daemon.hpp"
#include "http/websocket.hpp"

namespace crosstalk::manager {

// The open consoles. Each follows one topic, which it names in a message: its page's path.
// Callbacks run on the host's loop.
class Viewers {
 public:
  using Socket = std::shared_ptr<http::WebSocket>;
  using OnArrival = std::function<void(const Socket&)>;
  using OnTopic = std::function<void(const Socket&, const std::string& topic)>;

  Viewers(Host& host, OnArrival on_arrival, OnTopic on_topic);

  // Forgets those that have gone, and sends away those whose session has ended.
  void review(SteadyTime now);

  bool empty() const { return viewers_.empty(); }
  std::size_t size() const { return viewers_.size(); }
  std::set<std::string> topics() const;
  // Sends {"NAME": json}.
  void send_all(std::string_view name, const std::string& json);
  void send_followers(const std::string& topic, const std::string& json);

  static http::WebSocket::Text frame(std::string_view name, const std::string& json);

 private:
  struct Viewer {
    Socket socket;
    std::string session;  // Empty if it was let in without one.
    std::string topic;
    int messages_left = 0;  // Until the next review.
  };

  void admit(const http::Request& request, const http::Respond& respond);
  void follow(Viewer& viewer, std::string_view topic);

  Sessions& sessions_;
  prometheus::Gauge& count_;
  OnArrival on_arrival_;
  OnTopic on_topic_;
  std::list<Viewer> viewers_;
};

}  // namespace crosstalk::manager
