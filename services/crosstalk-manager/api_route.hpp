#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "daemon/daemon.hpp"
#include "futures.hpp"

namespace crosstalk::manager {

// POST /api: the envelope, and which command gets a request.
class ApiRoute {
 public:
  // Runs on the host's loop. It finishes the call now or later, or throws api::Failure.
  using Handler = std::function<void(const std::shared_ptr<Call>&)>;

  // Says whether it has taken the request, for another manager to answer.
  using PassOn = std::function<bool(const http::Request&, const http::Respond&)>;

  ApiRoute(Host& host, bool only_reads, PassOn pass_on);

  // `members` are those that it takes beyond the ones that every command accepts.
  void add(std::string type, std::vector<std::string> members, Handler handler);

  // Puts an `asyncid` in the reply of `call`, which is still to be finished, and gives a second
  // call whose reply Future# will hand over.
  std::shared_ptr<Call> defer(Call& call) { return futures_.defer(call); }
  // That second call, with the first one finished, if the request says `async`. Otherwise `call`.
  std::shared_ptr<Call> defer_if_asked(const std::shared_ptr<Call>& call);

 private:
  struct Command {
    std::vector<std::string> members;
    Handler handler;
  };

  void handle(const http::Request& http, const http::Respond& respond);
  void dispatch(const std::shared_ptr<Call>& call);

  Metrics& metrics_;
  const bool only_reads_;
  PassOn pass_on_;
  Futures futures_;
  std::map<std::string, Command> commands_;
};

}  // namespace crosstalk::manager
