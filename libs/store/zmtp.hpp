#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "store/message.hpp"

// ZeroMQ's wire protocol for publishing and subscribing, with no security mechanism: ZMTP 3.0
// (rfc.zeromq.org/spec/23), and 2.0 (spec/15) for JeroMQ before 0.4.
//
// The relay speaks it directly because libzmq hands each frame from one thread to another and
// back, which alone costs more than all the rest of the store's work.
namespace crosstalk::store::zmtp {

inline constexpr std::size_t message_bytes_max = std::size_t{64} << 20;
inline constexpr std::size_t frames_max = 64;
inline constexpr std::size_t subscriptions_max = 1024;
inline constexpr std::size_t subscription_bytes_max = 1024;

// The connection cannot go on.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class Peer { publisher, subscriber };

void append_message(std::string& output, std::string_view topic, std::string_view body);

// Our end of one connection.
class Session {
 public:
  // What to send first.
  static std::string_view greeting();

  explicit Session(Peer expected) : peer_{expected} {}

  // Handles all that is complete at the front of `input`, and returns its size. Appends what must
  // be sent back to `output`, and a publisher's messages, which point into `input`, to `messages`.
  // Throws Error.
  std::size_t read(std::string_view input, std::string& output, std::vector<Message>& messages);

  bool established() const { return stage_ == Stage::messages; }
  bool is_subscribed_to(std::string_view topic) const;

 private:
  enum class Stage { version, old_greeting, greeting, ready, messages };

  // Each returns the bytes used, or 0 if it needs more.
  std::size_t read_version(std::string_view input, std::string& output);
  std::size_t read_old_greeting(std::string_view input, std::string& output);
  std::size_t read_greeting(std::string_view input);
  std::size_t read_ready(std::string_view input, std::string& output);
  std::size_t read_message(std::string_view input, std::string& output,
                           std::vector<Message>& messages);

  void establish(std::string_view socket_type, std::string& output);
  void change_subscription(std::string_view request);

  Peer peer_;
  Stage stage_ = Stage::version;

  std::vector<std::string> subscriptions_;
};

}  // namespace crosstalk::store::zmtp
