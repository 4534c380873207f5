#pragma once

#include <cstdint>
#include <string>

#include "budget/book.hpp"
#include "mysql/login.hpp"

namespace crosstalk::controller {

struct Settings {
  std::string region;
  mysql::Login login;
  std::uint16_t link_port = 0;
  budget::IdCaps id_caps;
  std::size_t unstored_rows_max = 0;

  static Settings read(Config& config);
};

}  // namespace crosstalk::controller
