#include "bidder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "core/text.hpp"
#include "protocol/context.hpp"

namespace crosstalk::bench {
namespace {

using protocol::Verb;

std::int64_t ms_from_now(Duration time) {
  return epoch_ms(std::chrono::floor<Duration>(std::chrono::system_clock::now()) + time);
}

}  // namespace

std::int64_t Bidder::Holding::priced_count() const {
  return std::ranges::count_if(prices, [](double price) { return price > 0; });
}

Bidder::Bidder(std::string name, Common& common)
    : name_{std::move(name)}, common_{common}, origin_{std::to_string(std::random_device{}())} {
  if (std::ranges::count(common_.pool, name_) == 0) common_.pool.push_back(name_);
  each_second();
  age_s_ += std::stoll(origin_) % 60;  // Real ones do not start together.
}

void Bidder::obey(const Command& command) {
  ++common_.obeyed[command.verb];
  const auto answer = [&](bool ok, std::string_view members = R"("target":"na")") {
    respond(fmt::format(R"("id":"{}","status":"{}",{})", command.id, ok ? "ok" : "Error", members));
  };
  const auto list = [&](const auto& names) {
    answer(true, fmt::format(R"("msg":"These are running: {0}","target":"{0}")", names));
  };
  switch (command.verb) {
    case Verb::add_campaign:
    case Verb::add_campaigns:
      stopped_ = false;
      return answer(add(command.target));
    case Verb::delete_campaign:
      stopped_ = false;
      return answer(remove(std::string{command.target}));
    case Verb::stop_bidder:
      stopped_ = true;
      return answer(true, R"("name":"StopBidder Response","msg":"stopped")");
    case Verb::start_bidder:
      stopped_ = false;
      return answer(true, R"("name":"StartBidder Response","msg":"running")");
    case Verb::set_price:
      return answer(set_price(command));
    case Verb::list_campaigns:
      return list(ids("", ' '));
    case Verb::list_members:
      return list(fmt::to_string(fmt::join(common_.pool, " ")));
    default:
      return answer(false);
  }
}

void Bidder::each_second() {
  if (age_s_ % 5 == 0) write_pool();
  if (age_s_ % 15 == 0) {
    write("hmset", name_,
          fmt::format(R"({{"stopped":"{}","ncampaigns":"{}","lastupdate":{},"campaigns":[{}]}})",
                      stopped_, held_.size(), ms_from_now(0s), ids("\"", ',')),
          20s);
  }
  if (age_s_ % 60 == 0) {
    respond(fmt::format(R"("cmd":5,"stopped":{},"campaigns":[{}])", stopped_, ids("\"", ',')),
            "Echo");
  }
  ++age_s_;
}

void Bidder::shut_down() {
  respond(R"("cmd":7)", "ShutdownNotice");
  std::erase(common_.pool, name_);
  write_pool();
}

const Bidder::Holding* Bidder::find(const std::string& campaign) const {
  const auto found = held_.find(campaign);
  return found == held_.end() ? nullptr : &found->second;
}

bool Bidder::add(std::string_view ids) {
  for (const std::string_view id : split(ids, ',')) {
    const auto found = common_.list.find(std::string{id});
    if (found == common_.list.end()) return false;
    remove(found->first);
    const Holding& holding = held_[found->first] = {found->second, found->second->prices};
    priced_count_ += holding.priced_count();
  }
  return true;
}

bool Bidder::remove(const std::string& id) {
  const auto removed = held_.extract(id);
  if (removed) priced_count_ -= removed.mapped().priced_count();
  return !removed.empty();
}

bool Bidder::set_price(const Command& command) {
  const auto found = held_.find(std::string{command.name});
  if (found == held_.end()) return false;
  Holding& holding = found->second;
  const std::vector<std::string>& creatives = holding.campaign->creatives;
  const auto creative = std::ranges::find(creatives, command.target);
  if (creative == creatives.end()) return false;
  priced_count_ -= holding.priced_count();
  holding.prices.at(creative - creatives.begin()) = command.price;
  priced_count_ += holding.priced_count();
  return true;
}

std::string Bidder::ids(std::string_view quote, char separator) const {
  std::string text;
  for (const auto& [id, holding] : held_) {
    if (!text.empty()) text += separator;
    text.append(quote).append(id).append(quote);
  }
  return text;
}

void Bidder::respond(std::string_view members, std::string_view java_class) {
  common_.publish(
      "responses",
      fmt::format(R"({{"from":"{}","to":"crosstalk","logtype":"status","timestamp":0,"price":0.0,)"
                  R"({},"serialClass":"com.jacamars.dsp.rtb.commands.{}"}})",
                  name_, members, java_class));
}

void Bidder::write(std::string_view action, std::string_view key, std::string_view json,
                   Duration life) {
  common_.publish(protocol::context_topic,
                  fmt::format(R"({{"payload":{},"origin":"{}","expire":{},"command":"{}",)"
                              R"("key":"{}","serialClass":"java.util.HashMap"}})",
                              json, origin_, ms_from_now(life), action, key));
}

void Bidder::write_pool() {
  const std::string names = fmt::to_string(fmt::join(common_.pool, R"(",")"));
  write("set", protocol::pool_key, names.empty() ? "[]" : R"([")" + names + R"("])", 5min);
}

}  // namespace crosstalk::bench
