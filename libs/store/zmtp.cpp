#include "store/zmtp.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/text.hpp"

namespace crosstalk::store::zmtp {
namespace {

using namespace std::string_view_literals;

constexpr char more_flag = 1;
constexpr char long_flag = 2;
constexpr char command_flag = 4;

constexpr std::string_view signature_and_version = "\xff\0\0\0\0\0\0\0\x01\x7f\x03"sv;
constexpr std::size_t greeting_rest_size = 53;
constexpr std::string_view minor_version_and_mechanism = "\0NULL\0"sv;
constexpr std::string_view ready_command = "\5READY";
constexpr std::string_view ping_command = "\4PING";
constexpr std::string_view pong_command = "\4PONG";
constexpr std::string_view socket_type_property = "Socket-Type";
constexpr char subscribe = 1;
constexpr char unsubscribe = 0;

// ZMTP 2.0 gives the socket type as a number.
constexpr char old_pub = 1;
constexpr char old_sub = 2;

struct Frame {
  char flags;
  std::string_view body;
};

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return value;
}

// Advances `input` only if all of the frame is there.
std::optional<Frame> take_frame(std::string_view& input, std::size_t body_size_max) {
  if (input.empty()) return std::nullopt;
  const char flags = input.front();
  const std::size_t header_size = (flags & long_flag) ? 9 : 2;
  if (input.size() < header_size) return std::nullopt;
  const std::uint64_t size = big_endian(input.substr(1, header_size - 1));
  if (size > body_size_max) throw Error{"it sent a message that is too large"};
  if (input.size() - header_size < size) return std::nullopt;
  const Frame frame{flags, input.substr(header_size, size)};
  input.remove_prefix(header_size + size);
  return frame;
}

void append_frame(std::string& output, char flags, std::string_view body) {
  const bool is_long = body.size() > 255;
  output += static_cast<char>(is_long ? flags | long_flag : flags);
  for (int shift = is_long ? 56 : 0; shift >= 0; shift -= 8) {
    output += static_cast<char>(body.size() >> shift);
  }
  output += body;
}

// A field that follows its own size, which is `width` bytes long.
std::string_view take_field(std::string_view& input, std::size_t width) {
  const std::uint64_t size = big_endian(input.substr(0, width));
  if (input.size() < width + size) throw Error{"its handshake is malformed"};
  const std::string_view field = input.substr(width, size);
  input.remove_prefix(width + size);
  return field;
}

std::string ready_as(std::string_view socket_type) {
  std::string body{ready_command};
  body.append(1, socket_type_property.size()).append(socket_type_property);
  return body.append(3, '\0').append(1, static_cast<char>(socket_type.size())).append(socket_type);
}

}  // namespace

void append_message(std::string& output, std::string_view topic, std::string_view body) {
  append_frame(output, more_flag, topic);
  append_frame(output, 0, body);
}

std::string_view Session::greeting() { return signature_and_version; }

std::size_t Session::read(std::string_view input, std::string& output,
                          std::vector<Message>& messages) {
  const auto step = [&](std::string_view rest) {
    switch (stage_) {
      case Stage::version:
        return read_version(rest, output);
      case Stage::old_greeting:
        return read_old_greeting(rest, output);
      case Stage::greeting:
        return read_greeting(rest);
      case Stage::ready:
        return read_ready(rest, output);
      default:
        return read_message(rest, output, messages);
    }
  };
  std::size_t used = 0;
  while (const std::size_t size = step(input.substr(used))) used += size;
  return used;
}

bool Session::is_subscribed_to(std::string_view topic) const {
  return std::ranges::any_of(subscriptions_,
                             [&](const std::string& prefix) { return topic.starts_with(prefix); });
}

std::size_t Session::read_version(std::string_view input, std::string& output) {
  if (!input.empty() && input.front() != '\xff') throw Error{"it does not speak ZeroMQ"};
  if (input.size() < signature_and_version.size()) return 0;
  const auto version = static_cast<unsigned char>(input[10]);
  if (!(input[9] & 1) || version == 0) throw Error{"its ZeroMQ is older than version 3"};
  if (version < 3) {
    output += peer_ == Peer::publisher ? old_sub : old_pub;
    append_frame(output, 0, "");  // Our identity.
    stage_ = Stage::old_greeting;
  } else {
    output += minor_version_and_mechanism;
    output.append(greeting_rest_size - minor_version_and_mechanism.size(), '\0');

    stage_ = Stage::greeting;
  }
  return signature_and_version.size();
}

std::size_t Session::read_old_greeting(std::string_view input, std::string& output) {
  if (input.empty()) return 0;
  std::string_view rest = input.substr(1);
  if (!take_frame(rest, 255)) return 0;  // Its identity.
  constexpr char old_xpub = 9;
  constexpr char old_xsub = 10;
  const char type = input.front();
  const bool publishes = type == old_pub || type == old_xpub;
  const bool subscribes = type == old_sub || type == old_xsub;
  establish(publishes ? "PUB" : subscribes ? "SUB" : "", output);
  return input.size() - rest.size();
}

std::size_t Session::read_greeting(std::string_view input) {
  if (input.size() < greeting_rest_size) return 0;
  if (!input.substr(1).starts_with(minor_version_and_mechanism.substr(1))) {
    throw Error{"it asks for a security mechanism, and this port has none"};
  }
  stage_ = Stage::ready;
  return greeting_rest_size;
}

std::size_t Session::read_ready(std::string_view input, std::string& output) {
  std::string_view rest = input;
  const auto frame = take_frame(rest, 64 << 10);
  if (!frame) return 0;
  if (!(frame->flags & command_flag) || !frame->body.starts_with(ready_command)) {
    throw Error{"its handshake is malformed"};
  }
  std::string_view socket_type;
  for (auto properties = frame->body.substr(ready_command.size()); !properties.empty();) {
    const std::string_view name = take_field(properties, 1);
    const std::string_view value = take_field(properties, 4);
    if (equal_ignoring_case(name, socket_type_property)) socket_type = value;
  }
  // Only now: a peer of the wrong type that saw ours first would hang up before we could log it.
  append_frame(output, command_flag, ready_as(peer_ == Peer::publisher ? "SUB" : "PUB"));
  establish(socket_type.substr(socket_type.starts_with('X') ? 1 : 0), output);
  return input.size() - rest.size();
}

void Session::establish(std::string_view socket_type, std::string& output) {
  if (peer_ == Peer::publisher) {
    if (socket_type != "PUB") throw Error{"it is no publisher. Are its two ports swapped?"};
    // To everything, always: what is stored must not depend on who else is listening.
    append_frame(output, 0, {&subscribe, 1});
  } else if (socket_type != "SUB") {
    throw Error{"it is no subscriber. Are its two ports swapped?"};
  }
  stage_ = Stage::messages;
}

std::size_t Session::read_message(std::string_view input, std::string& output,
                                  std::vector<Message>& messages) {
  std::size_t room = peer_ == Peer::publisher ? message_bytes_max : subscription_bytes_max;
  std::string_view rest = input;
  std::string_view ping;
  Message message{.frame_count = 0};
  bool more = false;
  for (std::size_t count = 0; count == 0 || more; ++count) {
    if (count == frames_max) throw Error{"it sent a message of too many frames"};
    const auto frame = take_frame(rest, room);
    if (!frame) return 0;
    room -= frame->body.size();
    if (!(frame->flags & command_flag)) {
      if (message.frame_count < 2)
        (message.frame_count == 0 ? message.topic : message.body) = frame->body;
      ++message.frame_count;
      more = frame->flags & more_flag;
    } else if (frame->body.starts_with(ping_command)) {  // libzmq sends them between frames too.
      ping = frame->body;
    }
  }

  if (!ping.empty()) {
    // The answer repeats up to 16 bytes that follow the name and a two-byte time limit.
    const auto context = ping.substr(std::min(ping.size(), ping_command.size() + 2), 16);
    append_frame(output, command_flag, std::string{pong_command}.append(context));
  }
  if (message.frame_count > 0) {
    peer_ == Peer::publisher ? messages.push_back(message) : change_subscription(message.topic);
  }
  return input.size() - rest.size();
}

// A SUB socket counts its own repeats, and cancels a prefix only when the last of them goes.
void Session::change_subscription(std::string_view request) {
  if (!request.starts_with(subscribe) && !request.starts_with(unsubscribe)) return;
  const std::string_view prefix = request.substr(1);
  std::erase(subscriptions_, prefix);
  if (request.starts_with(unsubscribe)) return;
  if (subscriptions_.size() == subscriptions_max) throw Error{"it has too many subscriptions"};
  subscriptions_.emplace_back(prefix);
}

}  // namespace crosstalk::store::zmtp
