#include "pages.hpp"

#include "api/request.hpp"

namespace crosstalk::manager {
namespace {

// Defines index_html, app_js, app_css and icon_svg.
#include "console_files.inc"

constexpr const char* content_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

http::Route file(std::string_view type, std::string_view text) {
  return {Clearance::none, [=](const http::Request& request, const http::Respond& respond) {
            if (request.method != "GET" && request.method != "HEAD") {
              return respond(http::refusal(405, "This is the console. Commands go to /api"));
            }
            respond({.content_type = type,
                     .body = std::string{text},
                     .headers = {{"Content-Security-Policy", content_policy},
                                 {"Cache-Control", "no-cache"}}});
          }};
}

}  // namespace

void add_console_pages(Host& host) {
  http::Router& routes = host.routes;
  const http::Route page = file("text/html;charset=utf-8", index_html);
  for (const char* path : {"/", "/bidders", "/sellers", "/pipeline", "/reports"}) {
    routes.add(path, page);
  }
  for (const char* path : {"/campaigns", "/ad-groups"}) routes.add_tree(path, page);
  routes.add("/console/app.js", file("text/javascript;charset=utf-8", app_js));
  routes.add("/console/app.css", file("text/css;charset=utf-8", app_css));
  routes.add("/console/icon.svg", file("image/svg+xml", icon_svg));

  // A socket that fails does not tell its page why. This does.
  routes.add("/console/access", {.handler = [](const auto& /*request*/, const auto& respond) {
               respond({.body = "{}", .headers = {{"Cache-Control", "no-store"}}});
             }});
  const auto sign_in = [&host](const http::Request& request, const http::Respond& respond) {
    // A session must not be able to prolong itself.
    if (host.access.of_secret(api::Request::password_in(request.body)) != Clearance::full) {
      return respond(http::refusal(403, "The password is missing or wrong"));
    }
    log::info("{} has signed in to the console", request.peer);
    respond({.body = fmt::format(R"({{"token":"{}"}})",
                                 host.routes.sessions().open(read_clocks().steady))});
  };
  routes.add("/console/sign-in", {.handler = sign_in, .password_in = api::Request::password_in});
  routes.add("/console/sign-out", {.handler = [&routes](const auto& request, const auto& respond) {
               routes.sessions().close(secret_of(request));
               respond({.body = "{}"});
             }});
}

}  // namespace crosstalk::manager
