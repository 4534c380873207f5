#pragma once

#include <memory>
#include <optional>
#include <string>

#include "commands.hpp"
#include "elastic/index.hpp"
#include "protocol/context.hpp"
#include "zeromq/socket.hpp"

namespace crosstalk::manager {

// Serves GetDifferences#. It only ever reads from the store.
class Observer {
 public:
  Observer(Host& host, const Settings& settings);

  void add_command(ApiRoute& api, const Parts& parts);

 private:
  struct Survey;

  void on_operation(std::string_view body);
  void begin(const Parts& parts, const std::shared_ptr<Call>& call);
  void compare_store(Survey& survey) const;
  void finish(const Parts& parts, const std::shared_ptr<Call>& call,
              const std::shared_ptr<Survey>& survey);

  const bool observes_;
  const Address snapshot_address_;
  bool busy_ = false;
  // The Java's snapshot leaves out a list of 100 kB or more, which is only seen as it is written.
  std::shared_ptr<const std::string> last_list_;
  protocol::OperationReader reader_;
  zeromq::Socket context_;
  std::optional<elastic::Index> index_;  // Only the worker uses it.
  Worker worker_;
};

}  // namespace crosstalk::manager
