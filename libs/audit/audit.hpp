#pragma once

#include <span>
#include <string>

#include "core/time.hpp"
#include "mysql/connection.hpp"

// The table crosstalk_audit: who changed what, and when.
namespace crosstalk::audit {

struct Entry {
  WallTime time;
  std::string caller;     // Such as "ben@10.0.0.7". The name is only what the caller claims.
  std::string command;    // Such as "SetBudget#".
  std::string subject;    // Such as "campaign 7".
  std::string old_value;  // Both are JSON.
  std::string new_value;
};

// Creates or upgrades the table. Not within a transaction, which it would commit.
void migrate(mysql::Connection& connection);

// Call it in the transaction that makes the changes.
void write(mysql::Connection& connection, const std::string& region,
           std::span<const Entry> entries);

}  // namespace crosstalk::audit
