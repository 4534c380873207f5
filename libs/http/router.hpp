#pragma once

#include <map>
#include <string>

#include "access/access.hpp"
#include "access/sessions.hpp"
#include "http/message.hpp"

namespace crosstalk::http {

struct Route {
  Clearance needs = Clearance::full;
  Handler handler;
  // For clients that send the password in the body: finds it there.
  std::function<std::string(std::string_view body)> password_in;
};

// The password or token that came in the request's headers.
std::string secret_of(const Request& request);

// Passes each request to the route of its path, if its sender may use that route.
class Router {
 public:
  explicit Router(const Access& access) : access_{access} {}

  void add(std::string path, Route route) { routes_[std::move(path)] = std::move(route); }
  // For the path, and all below it that have no route of their own. Trees must not nest.
  void add_tree(std::string path, Route route) { trees_[std::move(path)] = std::move(route); }
  void handle(const Request& request, const Respond& respond) const;

  // An open session's token counts as the password.
  Sessions& sessions() { return sessions_; }

 private:
  const Route* find(std::string_view path) const;
  Clearance clearance_of_secret(const Request& request, const Route& route) const;

  const Access& access_;
  Sessions sessions_;
  std::map<std::string, Route, std::less<>> routes_;
  std::map<std::string, Route, std::less<>> trees_;
};

}  // namespace crosstalk::http
