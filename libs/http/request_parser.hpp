#pragma once

#include <boost/beast/http/basic_parser.hpp>

#include "http/message.hpp"

namespace crosstalk::http {

// Reads one request into `request`, whose strings keep their memory from the last one. Beast's own
// message would allocate each field. Only the server includes this.
class RequestParser : public boost::beast::http::basic_parser<true> {
 public:
  explicit RequestParser(Request& request) : request_{request} {
    for (std::string* part : {&request.method, &request.body, &request.host, &request.origin,
                              &request.user_agent, &request.authorization, &request.websocket_key,
                              &request.websocket_version, &request.websocket_protocol}) {
      part->clear();
    }
  }

  bool expects_continue() const { return expects_continue_; }

 private:
  using Text = boost::beast::string_view;
  using Error = boost::system::error_code;
  using Field = boost::beast::http::field;

  void on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int /*version*/,
                       Error& /*error*/) override {
    const std::string_view whole{target.data(), target.size()};
    const std::size_t mark = whole.find('?');
    request_.method.assign(method.data(), method.size());
    request_.path = whole.substr(0, mark);
    request_.query = mark == std::string_view::npos ? "" : whole.substr(mark + 1);
  }

  void on_field_impl(Field field, Text /*name*/, Text value, Error& /*error*/) override {
    const auto keep_first = [value](std::string& part) {
      if (part.empty()) part.assign(value.data(), value.size());
    };
    if (field == Field::host) keep_first(request_.host);
    if (field == Field::origin) keep_first(request_.origin);
    if (field == Field::user_agent) keep_first(request_.user_agent);
    if (field == Field::authorization) keep_first(request_.authorization);
    if (field == Field::sec_websocket_key) keep_first(request_.websocket_key);
    if (field == Field::sec_websocket_version) keep_first(request_.websocket_version);
    if (field == Field::sec_websocket_protocol) keep_first(request_.websocket_protocol);
    if (field == Field::expect) expects_continue_ = boost::beast::iequals(value, "100-continue");
  }

  std::size_t on_body_impl(Text part, Error& /*error*/) override {
    request_.body.append(part.data(), part.size());
    return part.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*rest*/, Text part, Error& error) override {
    return on_body_impl(part, error);
  }

  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, Error& /*error*/) override {
  }
  void on_header_impl(Error& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/,
                         Error& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/,
                            Error& /*error*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  Request& request_;
  bool expects_continue_ = false;
};

}  // namespace crosstalk::http
