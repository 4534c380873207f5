#include "simulation/bidder.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>

#include "simulation/platform/platform.hpp"

namespace crosstalk::sim {
namespace {

using protocol::Response;
using protocol::Verb;

constexpr std::size_t remembered_ids = 21;
constexpr Duration status_period = 15s;
constexpr Duration deadman_period = 60s;

std::string_view name_of(Verb verb) {
  static const std::map<Verb, std::string_view> names{
      {Verb::add_campaign, "add"}, {Verb::add_campaigns, "add"},  {Verb::delete_campaign, "delete"},
      {Verb::stop_bidder, "stop"}, {Verb::start_bidder, "start"}, {Verb::set_price, "set price"}};
  return names.contains(verb) ? names.at(verb) : "question";
}

protocol::Command decode_command(std::string_view body) {
  static simdjson::dom::parser parser;
  const simdjson::dom::element members = parser.parse(body.data(), body.size());
  const auto text = [&](const char* name) { return std::string{std::string_view{members[name]}}; };
  return {static_cast<Verb>(std::int64_t{members["cmd"]}),
          text("id"),
          text("to"),
          text("name"),
          text("target"),
          Money::parse_cpm(simdjson::minify(members["price"].value())).value()};
}

}  // namespace

Bidder::Bidder(Host& host, const protocol::StoreChannels& store, Listener listener)
    : listener_{std::move(listener)},
      publisher_{host.loop, zmq::socket_type::pub},
      subscriber_{host.loop, zmq::socket_type::sub, [this](std::span<zmq::message_t> frames) {
                    const std::string_view topic = frames[0].to_string_view();
                    if (topic == "commands") on_command(frames[1].to_string_view());
                    if (topic == protocol::context_topic) on_operation(frames[1].to_string_view());
                  }} {
  state.name = platform().current().machine.name;
  state.origin = fmt::format("{}-{}", state.name, now().count());
  state.later = std::bind_front(&Bidder::later, this);
  state.respond = std::bind_front(&Bidder::respond, this);
  publisher_.connect(store.commands.address.tcp_url());
  subscriber_.connect(store.responses.address.tcp_url());
  later(now() == 0ms ? between(1ms, 100ms) : 600ms, [this] { report(); });
  later(between(5s, deadman_period), [this] { look_at_deadman_key(); });
}

void Bidder::later(Duration delay, const Task& task) const {
  platform().at(now() + delay, platform().current(), [this, task] {
    task();
    listener_.on_change();
  });
}

void Bidder::on_command(std::string_view body) {
  const protocol::Command command = decode_command(body);
  if (command.to != "*" && command.to != state.name) return;
  if (std::ranges::count(recent_ids_, command.id) > 0) return;
  recent_ids_.push_back(command.id);
  if (recent_ids_.size() > remembered_ids) recent_ids_.pop_front();

  // Each SetPrice has a thread of its own, so two can land in either order.
  later(command.verb == Verb::set_price ? between(0ms, 20ms) : 0ms, [this, command] {
    trace("obeys {} {} {} {} (#{})", name_of(command.verb), command.name, command.target,
          command.verb == Verb::set_price ? command.price.cpm_text() : "", command.id);
    state.has_deadman_key = has_deadman_key();
    state.obey(command);
  });
}

void Bidder::on_operation(std::string_view body) {
  const protocol::Operation operation = reader_.read(body).value();
  if (operation.key == protocol::default_deadman_key) {
    deadman_expires_ = operation.expire.value_or(WallTime{});
  } else if (operation.command == protocol::Action::set) {
    state.keys[std::string{operation.key}] = reader_.payload();
  }
}

void Bidder::respond(const Response& response) {
  const std::string_view meaning = response.kind == Response::Kind::stopped
                                       ? R"("name":"StopBidder Response",)"
                                   : response.kind == Response::Kind::started
                                       ? R"("name":"StartBidder Response","msg":"running",)"
                                       : "";
  publisher_.send(
      {"responses",
       fmt::format(R"({{{}"from":"{}","id":"{}","status":"{}","target":"{}","price":{}}})", meaning,
                   response.bidder, response.id, response.ok ? "ok" : "Error", response.target,
                   response.price.value_or(Money{}).cpm_text())});
}

void Bidder::report() {
  std::vector<std::string> ids = state.status().campaigns;
  std::ranges::transform(ids, ids.begin(), protocol::json_string);
  const WallTime time = read_clocks().wall;
  const std::string status = fmt::format(R"({{"lastupdate":{},"stopped":"{}","campaigns":[{}]}})",
                                         epoch_ms(time), state.stopped, fmt::join(ids, ","));
  publisher_.send({protocol::context_topic,
                   protocol::write_operation(
                       {state.origin, protocol::Action::hmset, state.name, time + 20s}, status)});
  later(status_period, [this] { report(); });
}

void Bidder::look_at_deadman_key() {
  const bool lacked = std::exchange(lacked_deadman_key_, !has_deadman_key());
  if (lacked_deadman_key_ && !lacked) {
    trace("stops, as the deadman key is gone");
    reached("stops by the deadman key");
    state.announce(true);
  } else if (lacked && !lacked_deadman_key_ && state.stopped) {
    trace("starts, as the deadman key is back");
    listener_.on_deadman_return();
    state.announce(false);
  }
  later(deadman_period, [this] { look_at_deadman_key(); });
}

}  // namespace crosstalk::sim
