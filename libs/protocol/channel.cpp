#include "protocol/channel.hpp"

#include <fmt/core.h>

#include "daemon/config.hpp"

namespace crosstalk::protocol {
namespace {

Channel read_channel(Config& config, std::string_view key, std::string_view fallback) {
  const std::string text = config.text(key, fallback);
  const auto channel = Channel::parse(text);
  if (!channel) {
    config.reject(key,
                  fmt::format("is \"{}\", but must have the form tcp://host:port&topic.", text));
  }
  return channel.value_or(Channel{});
}

}  // namespace

std::optional<Channel> Channel::parse(std::string_view text) {
  constexpr std::string_view scheme = "tcp://";
  const std::size_t mark = text.find('&');
  if (!text.starts_with(scheme) || mark >= text.size() - 1) return std::nullopt;
  const auto address = Address::parse(text.substr(scheme.size(), mark - scheme.size()));
  if (!address) return std::nullopt;
  return Channel{*address, std::string{text.substr(mark + 1)}};
}

StoreChannels StoreChannels::read(Config& config) {
  return {
      .commands = read_channel(config, "zeromq.commands", "tcp://$PUBSUB:$PUBPORT&commands"),
      .responses = read_channel(config, "zeromq.responses", "tcp://$PUBSUB:$SUBPORT&responses"),
      .snapshot_port = config.port("zeromq.xfrport", "$INITPORT"),
      .lease_port = config.port("store.lease_port", "6003"),
  };
}

}  // namespace crosstalk::protocol
