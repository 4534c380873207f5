#pragma once

#include <functional>
#include <map>
#include <string>

#include "fleet/wire.hpp"

namespace crosstalk::fleet {

// The commands to one bidder that await its answer.
class Requests {
 public:
  // Called once: with the answer, or with null when patience has run out.
  using OnAnswer = std::function<void(const protocol::Response*)>;

  Requests(Wire& wire, std::string bidder) : wire_{wire}, bidder_{std::move(bidder)} {}

  // `on_late_answer` runs if the bidder obeys after all, up to a minute past the deadline.
  void ask(protocol::Command command, SteadyTime deadline, OnAnswer on_answer,
           std::function<void()> on_late_answer = {});
  // Sends without waiting for an answer.
  void tell(protocol::Verb verb);

  // Whether it answers a request that is still awaited.
  bool on_response(const protocol::Response& response);
  // Whether any request has just gone unanswered.
  bool expire(SteadyTime now);

 private:
  struct Request {
    SteadyTime deadline;
    OnAnswer on_answer;
    std::function<void()> on_late_answer;
  };

  Wire& wire_;
  std::string bidder_;
  std::map<std::string, Request> awaited_;
  std::map<std::string, Request> overdue_;
};

}  // namespace crosstalk::fleet
