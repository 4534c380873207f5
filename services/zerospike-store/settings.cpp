#include "settings.hpp"

#include "daemon/common_settings.hpp"

namespace crosstalk::store {

Settings Settings::read(Config& config) {
  Settings settings{.listen = read_listen_address(config, "store.listen", "127.0.0.1"),
                    .channels = protocol::StoreChannels::read(config),
                    .file = config.text("store.file", "zerospike-store.db")};
  RelaySettings& relay = settings.relay;
  relay.commands_topic = settings.channels.commands.topic;
  relay.responses_topic = settings.channels.responses.topic;
  relay.deadman_key = config.text("app.deadmanswitch", relay.deadman_key);
  relay.data_bytes_max = config.integer("store.data_max_mb", 4096, 1, 1 << 20) << 20;
  return settings;
}

}  // namespace crosstalk::store
