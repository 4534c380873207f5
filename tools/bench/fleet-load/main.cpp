// Many bidders on one pair of connections to a store: fleet-load PUBLISH_URL SUBSCRIBE_URL
//
// Each line of standard input is answered with one line of JSON.
//
//   start NAME, stop NAME, crash NAME   a bidder comes, goes, or goes without a word
//   campaign ID                         how many bidders hold it under each name, and its
//                                       creatives that have a price
//   count                               all creatives that have a price, and the commands obeyed

#include <fmt/format.h>
#include <simdjson.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <iostream>
#include <zmq.hpp>

#include "bidder.hpp"
#include "protocol/context.hpp"

namespace crosstalk::bench {
namespace {

using protocol::Verb;
using simdjson::dom::element;

constexpr int messages_per_turn = 4096;

std::string text_of(element value) { return std::string{value.get_string().value()}; }

class Fleet {
 public:
  Fleet(const std::string& publish_url, const std::string& subscribe_url) {
    for (zmq::socket_t* socket : {&publisher_, &subscriber_}) {
      socket->set(zmq::sockopt::sndhwm, 0);
      socket->set(zmq::sockopt::rcvhwm, 0);
      socket->set(zmq::sockopt::linger, 0);
    }
    subscriber_.set(zmq::sockopt::subscribe, "commands");
    subscriber_.set(zmq::sockopt::subscribe, protocol::context_topic);
    subscriber_.connect(subscribe_url);
    publisher_.connect(publish_url);
    std::ignore = publisher_.recv(body_);  // The store's subscription.
    common_.publish = [this](std::string_view topic, std::string_view body) {
      publisher_.send(zmq::buffer(topic), zmq::send_flags::sndmore);
      publisher_.send(zmq::buffer(body), zmq::send_flags::none);
    };
  }

  void run() {
    std::array<zmq::pollitem_t, 2> sources{
        {{subscriber_, 0, ZMQ_POLLIN, 0}, {nullptr, STDIN_FILENO, ZMQ_POLLIN, 0}}};
    for (auto tick_at = std::chrono::steady_clock::now();;) {
      zmq::poll(sources, 100ms);
      for (int count = 0; count < messages_per_turn && receive(); ++count) {
        topic_.to_string_view() == protocol::context_topic ? on_operation() : on_command();
      }
      if (std::string verb, name; sources[1].revents != 0) {
        if (!(std::cin >> verb) || (verb != "count" && !(std::cin >> name))) return;
        std::cout << answer(verb, name) << '\n' << std::flush;
      }
      for (; tick_at + 1s <= std::chrono::steady_clock::now(); tick_at += 1s) {
        for (auto& [name, bidder] : bidders_) bidder.each_second();
      }
    }
  }

 private:
  bool receive() {
    return subscriber_.recv(topic_, zmq::recv_flags::dontwait) && subscriber_.recv(body_);
  }

  element parse() { return parser_.parse(body_.data<char>(), body_.size()); }

  void on_operation() {
    const auto is_about = [this](std::string_view key) {
      return body_.to_string_view().find(key) != std::string_view::npos;
    };
    if (is_about(protocol::pool_key)) {
      common_.pool.clear();
      for (const element name : parse()["payload"]) common_.pool.push_back(text_of(name));
    } else if (is_about(protocol::campaigns_key)) {
      common_.list.clear();
      for (const element json : parse()["payload"]) {
        Campaign campaign{text_of(json["name"])};
        for (const element creative : json["creatives"]) {
          campaign.creatives.push_back(text_of(creative["impid"]));
          campaign.prices.push_back(creative["price"].get_double());
        }
        common_.list[text_of(json["adId"])] = std::make_shared<Campaign>(std::move(campaign));
      }
    }
  }

  // Names are letters and digits, so that a pattern for one is the name itself.
  void on_command() {
    const element json = parse();
    const Command command{static_cast<Verb>(json["cmd"].get_int64().value()), json["id"],
                          json["name"], json["target"], json["price"]};
    const std::string to = text_of(json["to"]);
    if (to == "*") {
      for (auto& [name, bidder] : bidders_) bidder.obey(command);
    } else if (const auto found = bidders_.find(to); found != bidders_.end()) {
      found->second.obey(command);
    }
  }

  std::string answer(const std::string& verb, const std::string& name) {
    if (verb == "campaign") return describe(name);
    if (verb == "start") bidders_.try_emplace(name, name, common_);
    if (verb == "stop") bidders_.at(name).shut_down();
    if (verb == "stop" || verb == "crash") bidders_.erase(name);
    std::int64_t priced = 0;
    for (const auto& [each, bidder] : bidders_) priced += bidder.priced_count();
    auto& obeyed = common_.obeyed;
    return fmt::format(
        R"({{"priced":{},"reloads":{},"prices":{}}})", priced,
        obeyed[Verb::add_campaign] + obeyed[Verb::add_campaigns] + obeyed[Verb::delete_campaign],
        obeyed[Verb::set_price]);
  }

  std::string describe(const std::string& campaign) const {
    std::map<std::string, int> holders;
    std::int64_t priced = 0;
    for (const auto& [name, bidder] : bidders_) {
      if (const Bidder::Holding* holding = bidder.find(campaign)) {
        ++holders[holding->campaign->name];
        priced += holding->priced_count();
      }
    }
    std::vector<std::string> members;
    members.reserve(holders.size());
    for (const auto& [name, count] : holders) {
      members.push_back(fmt::format("{}:{}", protocol::json_string(name), count));
    }
    return fmt::format(R"({{"priced":{},"holders":{{{}}}}})", priced, fmt::join(members, ","));
  }

  zmq::context_t context_;
  zmq::socket_t publisher_{context_, zmq::socket_type::xpub};
  zmq::socket_t subscriber_{context_, zmq::socket_type::sub};
  zmq::message_t topic_;
  zmq::message_t body_;
  simdjson::dom::parser parser_;
  Common common_;
  std::map<std::string, Bidder> bidders_;
};

}  // namespace
}  // namespace crosstalk::bench

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw std::runtime_error{"it takes two arguments"};
    crosstalk::bench::Fleet{argv[1], argv[2]}.run();
    return 0;
  } catch (const std::exception& failure) {
    fmt::print(stderr, "fleet-load: {}\n", failure.what());
    return 1;
  }
}
