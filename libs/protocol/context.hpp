#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

// Store operations, as they travel on the `context` topic.
namespace crosstalk::protocol {

inline constexpr std::string_view context_topic = "context";

inline constexpr std::string_view campaigns_key = "users-database";
inline constexpr std::string_view pool_key = "bidderspool";
inline constexpr std::string_view default_deadman_key = "accountingsystem";

// The origin of the store's own operations. They repeat an earlier value to repair a client's
// copy, so a status map that bears it is no news of that bidder.
inline constexpr std::string_view store_origin = "zerospike-store";

enum class Action { set, hmset, del, incr };

struct Operation {
  std::string_view origin;
  Action command = Action::set;
  std::string_view key;
  // Always there for set and hmset. An incr with one starts a counter, and without one adds to it.
  std::optional<WallTime> expire;
};

// Reads only what a stock bidder can apply without losing its store listener.
class OperationReader {
 public:
  OperationReader();
  ~OperationReader();

  // The views in the result last until the next call. A keep-alive gives nothing.
  std::optional<Operation> read(std::string_view body);

  // These describe the payload of the last operation read, and cost nothing unless called.
  std::string payload() const;  // JSON text; empty if there is none.
  bool payload_is_status_map() const;
  bool payload_is_list_of_names() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

// The payload is valid JSON text, or empty for none. All of these return escaped bodies.
std::string write_operation(const Operation& operation, std::string_view payload);
std::string write_set(std::string_view origin, std::string_view key, std::string_view payload,
                      WallTime expire);
std::string write_del(std::string_view origin, std::string_view key);

// The same JSON value in ASCII and without the letters "Ping". A bidder drops a body that holds
// them, and reads a snapshot in whatever character set its JVM has.
std::string escape_for_bidders(std::string_view json);

bool is_keep_alive(std::string_view body);

}  // namespace crosstalk::protocol
