#include "futures.hpp"

#include "call.hpp"
#include "core/random_id.hpp"
#include "loop/loop.hpp"

namespace crosstalk::manager {
namespace {

constexpr Duration reply_life = 10min;
constexpr long under_way_max = 1000;
constexpr std::size_t replies_max = 1000;
constexpr std::size_t reply_bytes_max = std::size_t{64} << 20;

}  // namespace

CallPtr Futures::defer(Call& call) {
  const std::string id = random_id();
  const SteadyTime now = read_clocks().steady;
  ids_by_age_.emplace_back(now, id);
  replies_[id];
  expire(now);
  call.reply["asyncid"] = id;
  return std::make_shared<Call>(call.request, call.peer,
                                [this, id, counted = under_way_](const api::Json& reply) {
                                  if (replies_.contains(id))
                                    reply_bytes_ += replies_[id].emplace(api::dump(reply)).size();
                                });
}

bool Futures::is_full() const { return under_way_.use_count() > under_way_max; }

void Futures::collect(Call& call) {
  expire(read_clocks().steady);
  const auto found = replies_.find(call.request.required("asyncid"));
  if (found == replies_.end() || !found->second) {
    call.reply.update({{"message", "Nothing found"}, {"pending", found != replies_.end()}});
    return call.succeed();
  }
  api::Json reply = api::Json::parse(take(found->first));
  // RTB4FREE's client reads `message` whatever the outcome.
  const std::string message = reply.value("message", reply["type"].get<std::string>() + " is done");
  reply.update({{"type", "Future#"}, {"asyncid", call.reply["asyncid"]}});
  call.reply = std::move(reply);
  call.reply["message"] = message;
  call.reply["error"] == true ? call.fail(message) : call.succeed();
}

std::string Futures::take(const std::string& id) {
  auto entry = replies_.extract(id);
  std::string reply = entry ? std::move(entry.mapped()).value_or("") : "";
  reply_bytes_ -= reply.size();
  return reply;
}

void Futures::expire(SteadyTime now) {
  while (!ids_by_age_.empty() &&
         (ids_by_age_.size() > replies_max || reply_bytes_ > reply_bytes_max ||
          ids_by_age_.front().first + reply_life < now)) {
    take(ids_by_age_.front().second);
    ids_by_age_.pop_front();
  }
}

}  // namespace crosstalk::manager
