#include "settings.hpp"

#include "daemon/common_settings.hpp"
#include "protocol/channel.hpp"

namespace crosstalk::store {

Settings Settings::read(Config& config) {
  // Apart from the common `listen`, because these three ports cannot ask for the password.
  const std::string listen = read_listen_address(config, "store.listen", "$STORE_LISTEN");
  const auto channels = protocol::StoreChannels::read(config);
  const auto data_max_mb = config.integer("store.data_max_mb", 4096, 1, 1 << 20);
  const auto buffers_max_mb = config.integer("store.buffers_max_mb", 1024, 16, 1 << 20);
  return {
      .publish_address = {listen, channels.commands.address.port},
      .subscribe_address = {listen, channels.responses.address.port},
      .snapshot_address = {listen, channels.snapshot_port},
      .lease_port = channels.lease_port,
      .buffer_bytes_max = static_cast<std::size_t>(buffers_max_mb) << 20,
      .file = config.text("store.file", "zerospike-store.db"),
      .relay = {.commands_topic = channels.commands.topic,
                .responses_topic = channels.responses.topic,
                .deadman_key = config.text("app.deadmanswitch", protocol::default_deadman_key),
                .data_bytes_max = static_cast<std::size_t>(data_max_mb) << 20},
  };
}

}  // namespace crosstalk::store
