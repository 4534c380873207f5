#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "mysql/connection.hpp"

namespace crosstalk::mysql {

// Trying again cannot help.
class NewerFormat : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Brings a component's tables to the last version. Step n takes them to version n + 1. Its
// statements end with a semicolon at the end of a line, and must be safe to run twice, because
// MySQL cannot roll back a change of schema.
void migrate(Connection& connection, const std::string& component,
             const std::vector<std::string_view>& steps);

}  // namespace crosstalk::mysql
