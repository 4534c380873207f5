#pragma once

#include <functional>
#include <memory>
#include <string>

#include "api/json.hpp"
#include "api/request.hpp"
#include "audit/audit.hpp"

namespace crosstalk::manager {

// One API command under way. Share it with whatever will finish it, on the host's loop.
class Call {
 public:
  using Answer = std::function<void(const api::Json&)>;

  Call(api::Request request, std::string peer, Answer answer);

  const api::Request request;
  const std::string peer;
  api::Json reply;  // Begins as the echo of the request.

  // The record of a change that this call makes.
  audit::Entry audit_entry(std::string subject, const api::Json& before,
                           const api::Json& after) const;

  void succeed();
  void fail(const std::string& message);

 private:
  void finish(bool error);

  Answer answer_;
};

using CallPtr = std::shared_ptr<Call>;

}  // namespace crosstalk::manager
