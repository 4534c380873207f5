#include "settings.hpp"

#include "budget_link/client.hpp"
#include "daemon/common_settings.hpp"

namespace crosstalk::controller {

Settings Settings::read(Config& config) {
  const auto count = [&config](std::string_view key, std::size_t fallback) {
    return static_cast<std::size_t>(
        config.integer(key, static_cast<std::int64_t>(fallback), 1, 100'000'000));
  };
  const budget::IdCaps caps;
  return {.region = read_region(config),
          .login = mysql::Login::read(config),
          .link_port = budget_link::read_port(config),
          .id_caps = {count("controller.unknown_creatives_max", caps.unknown_creatives),
                      count("controller.exchanges_max", caps.exchanges)},
          .unstored_rows_max = count("controller.unstored_rows_max", 200'000)};
}

}  // namespace crosstalk::controller
