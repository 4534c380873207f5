#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "mysql/connection.hpp"

// Keeps a leader that has been replaced from writing. Calls block, and throw mysql::Error.
namespace crosstalk::election {

// The tables no longer continue from what this process holds. It must forget that, and read them
// again if it leads. Nothing of the failed call was stored.
class Superseded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Creates or upgrades the table of leaders. Throws mysql::NewerFormat.
void prepare(mysql::Connection& connection);

struct Fence {
  std::string region;
  std::string role;
  std::int64_t epoch = 0;  // 0 until the role has had a leader.

  std::int64_t stored_epoch(mysql::Connection& connection) const;
  // Takes an epoch above the stored one and above `floor`, once writes under way have ended.
  void raise(mysql::Connection& connection, std::int64_t floor = 0);
  // Commits `work` within this epoch, or throws Superseded.
  void transaction(mysql::Connection& connection, const std::function<void()>& work) const;
};

}  // namespace crosstalk::election
