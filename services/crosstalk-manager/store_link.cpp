#include "store_link.hpp"

#include <nlohmann/json.hpp>

#include "core/random_id.hpp"
#include "core/text.hpp"
#include "protocol/lease.hpp"

namespace crosstalk::manager {
namespace {

zeromq::Socket::OnMessage bodies_to(std::function<void(std::string_view)> receiver) {
  return [receiver = std::move(receiver)](std::span<zmq::message_t> frames) {
    if (frames.size() == 2) receiver(frames[1].to_string_view());
  };
}

}  // namespace

std::optional<fleet::Status> read_status(const protocol::Operation& operation,
                                         const std::string& json) {
  try {
    const auto map = nlohmann::json::parse(json);
    const auto count = [&map](const char* name) {
      const bool is_text = map.contains(name) && map[name].is_string();
      return static_cast<double>(is_text ? parse_number(map[name].get<std::string>()).value_or(0)
                                         : 0);
    };
    return fleet::Status{.name = std::string{operation.key},
                         .origin = std::string{operation.origin},
                         .stopped = map.contains("stopped") && map["stopped"] == "true",
                         .campaigns = map.at("campaigns"),
                         .json = json,
                         .traffic = {count("request"), count("bid"), count("win")}};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

StoreLink::StoreLink(Host& host, const Settings& settings, Listeners listeners)
    : listeners_{std::move(listeners)},
      origin_{std::string{protocol::holder_prefix} + random_id()},
      sender_{settings.sender},
      deadman_key_{settings.deadman_key},
      commands_topic_{settings.store.commands.topic},
      commands_sent_{host.metrics.counter("bidder_commands_total", "Commands sent to bidders.")},
      publisher_{host.loop, zmq::socket_type::pub},
      responses_{host.loop, zmq::socket_type::sub, bodies_to([this](std::string_view body) {
                   if (const auto response = protocol::decode_response(body))
                     listeners_.on_response(*response);
                 })},
      context_{host.loop, zmq::socket_type::sub,
               bodies_to([this](std::string_view body) { on_operation(body); })} {
  if (settings.observe_only) return;
  // A command that waited for the store to come back would be out of date.
  publisher_.raw().set(zmq::sockopt::immediate, true);
  publisher_.connect(settings.store.commands.address.tcp_url());
  responses_.raw().set(zmq::sockopt::subscribe, settings.store.responses.topic);
  responses_.connect(settings.store.responses.address.tcp_url());
  context_.raw().set(zmq::sockopt::subscribe, protocol::context_topic);
  context_.connect(settings.store.responses.address.tcp_url());
}

std::string StoreLink::next_id() { return fmt::format("{}:{}", origin_, ++ids_given_); }

void StoreLink::send(const protocol::Command& command) {
  publisher_.send({commands_topic_, protocol::encode(command, sender_)});
  commands_sent_.Increment();
  log::debug("Command {} to {}: {} {} {}", static_cast<int>(command.verb), command.to, command.name,
             command.target, command.price.cpm_text());
}

void StoreLink::set(std::string_view key, std::string_view json, Duration life) {
  publisher_.send({protocol::context_topic,
                   protocol::write_set(origin_, key, json, read_clocks().wall + life)});
}

void StoreLink::on_operation(std::string_view body) {
  // Nearly all of them are records of bids, which are not worth parsing.
  const auto mentions = [body](std::string_view text) {
    return body.find(text) != std::string_view::npos;
  };
  if (!mentions(origin_) && !mentions("lastupdate") && !mentions(protocol::pool_key)) return;
  const auto operation = reader_.read(body);
  if (!operation || operation->origin == protocol::store_origin) return;
  if (operation->origin == origin_) {
    if (operation->key == deadman_key_ || operation->key == protocol::campaigns_key)
      last_echo_ = read_clocks().steady;
  } else if (operation->key == protocol::pool_key) {
    listeners_.on_pool(reader_.payload());
  } else if (reader_.payload_is_status_map()) {
    if (const auto status = read_status(*operation, reader_.payload()))
      listeners_.on_status(*status);
  }
}

}  // namespace crosstalk::manager
