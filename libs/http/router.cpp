#include "http/router.hpp"

#include <absl/strings/escaping.h>

#include <algorithm>

#include "core/text.hpp"
#include "loop/loop.hpp"

namespace crosstalk::http {
namespace {

std::string secret_in(std::string_view authorization) {
  const std::size_t space = authorization.find(' ');
  if (space == std::string_view::npos) return {};
  const std::string_view scheme = authorization.substr(0, space);
  std::string value{trim(authorization.substr(space))};
  if (equal_ignoring_case(scheme, "Bearer")) return value;
  std::string login;
  if (!equal_ignoring_case(scheme, "Basic") || !absl::Base64Unescape(value, &login)) return {};
  return login.substr(login.find(':') + 1);
}

bool from_another_site(const Request& request) {
  return !request.origin.empty() && request.origin != "http://" + request.host &&
         request.origin != "https://" + request.host;
}

// Any site can point a name of its own at our address, and its pages then count as ours.
bool from_a_page_under_any_name(const Request& request) {
  if (request.origin.empty() && !request.user_agent.starts_with("Mozilla/")) return false;
  const std::string_view host = request.host;
  const std::string_view name =
      host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
  return !is_ip_address(name) && !equal_ignoring_case(name, "localhost");
}

}  // namespace

std::string secret_of(const Request& request) {
  // A page cannot give a WebSocket any header but its list of protocols.
  constexpr std::string_view prefix = "bearer.";
  if (const std::size_t at = request.websocket_protocol.find(prefix); at != std::string::npos) {
    return request.websocket_protocol.substr(at + prefix.size());
  }
  return secret_in(request.authorization);
}

const Route* Router::find(std::string_view path) const {
  if (const auto found = routes_.find(path); found != routes_.end()) return &found->second;
  for (const auto& [root, route] : trees_) {
    if (path == root || (path.starts_with(root) && path[root.size()] == '/')) return &route;
  }
  return nullptr;
}

Clearance Router::clearance_of_secret(const Request& request, const Route& route) const {
  const std::string secret = secret_of(request);
  if (sessions_.is_open(secret, read_clocks().steady)) return Clearance::full;
  const Clearance by_header = access_.of_secret(secret);
  if (by_header >= route.needs || !route.password_in) return by_header;
  return access_.of_secret(route.password_in(request.body));
}

void Router::handle(const Request& request, const Respond& respond) const {
  const Route* found = find(request.path);
  if (found == nullptr) return respond(refusal(404, "No such path"));
  const Route& route = *found;
  if (route.needs == Clearance::none) return route.handler(request, respond);

  const auto foreign = [] {
    return refusal(403, "Requests from other sites' web pages are refused");
  };
  if (from_another_site(request)) return respond(foreign());
  const bool trusted = access_.of_address(request.peer) >= route.needs;
  if ((trusted && !from_a_page_under_any_name(request)) ||
      clearance_of_secret(request, route) >= route.needs) {
    return route.handler(request, respond);
  }
  if (access_.password.empty()) return respond(foreign());
  Response challenge = refusal(401, "The password is missing or wrong");
  // Basic would make a browser put its own dialog over the console's sign-in.
  const std::string scheme = request.authorization.starts_with("Bearer") ? "Bearer" : "Basic";
  challenge.headers.emplace_back("WWW-Authenticate", scheme + R"( realm="Crosstalk")");
  respond(std::move(challenge));
}

}  // namespace crosstalk::http
