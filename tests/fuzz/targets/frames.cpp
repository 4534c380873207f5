#include "../plain_json.hpp"
#include "../target.hpp"
#include "ad_groups/messages.hpp"
#include "budget_link/messages.hpp"
#include "core/text.hpp"
#include "log_lines/record.hpp"
#include "logger/framing.hpp"
#include "protocol/command.hpp"
#include "protocol/context.hpp"
#include "protocol/lease.hpp"
#include "protocol/snapshot.hpp"
#include "store/command_check.hpp"
#include "store/zmtp.hpp"

namespace crosstalk::fuzz {
namespace {

using store::zmtp::Peer;

struct Conversation {
  std::string answers;
  std::string messages;
  std::size_t used = 0;
  bool subscribed = false;

  bool operator==(const Conversation&) const = default;
};

std::optional<Conversation> converse(Peer peer, std::string_view stream, std::size_t step) {
  return attempt<store::zmtp::Error>([&] {
    store::zmtp::Session session{peer};
    Conversation said;
    for (std::size_t arrived = 0; arrived < stream.size();) {
      arrived = std::min(arrived + step, stream.size());
      std::vector<store::Message> messages;
      said.used +=
          session.read(stream.substr(said.used, arrived - said.used), said.answers, messages);
      require(said.used <= arrived, "only what has arrived is used");
      for (const auto& message : messages) {
        store::zmtp::append_message(said.messages, message.topic, message.body);
      }
    }
    said.subscribed = session.is_subscribed_to("context");
    return said;
  });
}

template <Peer peer>
void check_stream(std::string_view stream) {
  using namespace std::string_literals;
  const auto whole = converse(peer, stream, stream.size());
  require(whole == converse(peer, stream, 1 + (stream.size() / 256)), "TCP may cut anywhere");
  if (!whole || peer != Peer::publisher) return;
  const std::string relayed = "\xff\0\0\0\0\0\0\0\1\x7f\1\1\0\0"s + whole->messages;
  const auto next = converse(peer, relayed, relayed.size());
  require(next && next->messages == whole->messages, "relayed messages read back");
}

void check_operation(std::string_view body) {
  protocol::OperationReader reader;
  const auto operation = reader.read(body);
  if (!operation) return;
  for (const std::string& sent : {protocol::write_operation(*operation, reader.payload()),
                                  protocol::escape_for_bidders(body)}) {
    require(is_ascii(sent) && !has(sent, "Ping"), "a bidder does not drop or garble it");
    protocol::OperationReader other;
    const auto again = other.read(sent);
    require(again && again->origin == operation->origin && again->key == operation->key &&
                again->command == operation->command && again->expire == operation->expire,
            "an operation reads back");
  }
}

void check_snapshot(std::string_view stream) {
  std::string_view rest = stream;
  const auto bodies =
      attempt<std::runtime_error>([&] { return protocol::take_snapshot_bodies(rest); });
  if (!bodies) return;
  std::size_t size = rest.size();
  for (const std::string_view body : *bodies) size += 6 + body.size();
  require(size == stream.size(), "each byte of a snapshot is in a record, or left over");
}

// As a whole command, and then as the text in one of ours.
void check_command(std::string_view input) {
  if (store::check_command(input)) {
    require(input.starts_with('{') && input.ends_with("\"}"), "a command is an object");
  }
  const std::string text{input};
  const std::string body = protocol::encode(
      {.verb = protocol::Verb::stop_bidder, .id = text, .to = text, .name = text, .target = text},
      "crosstalk");
  const auto command = store::check_command(body);
  require(command && !command->may_start_bidding && !has(body, "Ping"), "no text spoils a command");
  require(!is_ascii(text) || command->id == text, "a command's id reads back");
}

void check_response(std::string_view body) {
  const auto response = protocol::decode_response(body);
  const auto reference = response ? PlainJson::parse(body) : std::nullopt;
  if (!reference) return;
  require(response->bidder == (*reference)["from"].text && response->id == (*reference)["id"].text,
          "a response names its bidder and its command");
  for (const std::string& name : response->listed()) require(!name.empty(), "no name is empty");
}

// Of our own links, whose messages have one spelling once they are written again.
template <auto decode>
void check_message(std::string_view bytes) {
  const auto message = decode(bytes);
  if (!message) return;
  const std::string written = encode(*message);
  const auto again = decode(written);
  require(again && encode(*again) == written, "a message reads back");
}

// The frames of a message to the logger, with NULs between.
void check_log_frames(std::string_view input) {
  const std::vector<std::string_view> frames = split(input, '\0');
  for (const auto framing : {logger::Framing::rtbkit, logger::Framing::rtb4free}) {
    std::string line;
    if (!logger::make_line(line, frames, framing)) continue;
    require(!has(line, "\n") && !has(line, "\r"), "a message is one line");
    // A second frame alone may be a bidder's quoted text, or fields that are joined already.
    if (frames.size() == 2 && (framing == logger::Framing::rtbkit || has(input, "serialClass")))
      continue;
    require(std::ranges::equal(split(line, '\t'), frames, {}, log_lines::unescape),
            "every frame reads back from the line");
  }
}

}  // namespace

Target frames_target() {
  return {{'p', check_stream<Peer::publisher>},
          {'s', check_stream<Peer::subscriber>},
          {'o', check_operation},
          {'n', check_snapshot},
          {'c', check_command},
          {'r', check_response},
          {'l', check_message<protocol::decode_lease_request>},
          {'b', check_message<budget_link::decode>},
          {'g', check_message<ad_groups::decode_report>},
          {'G', check_message<ad_groups::decode_reply>},
          {'f', check_log_frames}};
}

}  // namespace crosstalk::fuzz
