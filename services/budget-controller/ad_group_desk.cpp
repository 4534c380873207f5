#include "ad_group_desk.hpp"

#include "ad_group_routes.hpp"
#include "core/text.hpp"
#include "wins/succession.hpp"

namespace crosstalk::controller {
namespace {

constexpr Duration peer_life = 30s;

prometheus::Counter& impressions(Metrics& metrics, const std::string& result) {
  return metrics.counter("ad_group_impressions_total", "Impressions from Kafka.",
                         {{"result", result}});
}

wins::Position position_of(const wins::Partition& partition, const ad_groups::Bank& bank) {
  const auto found = bank.bookmarks().impressions.find(partition);
  return found == bank.bookmarks().impressions.end() ? wins::Position{} : found->second;
}

}  // namespace

AdGroupDesk::AdGroupDesk(Host& host, const Settings& settings, Leadership& leadership,
                         zeromq::LinkServer& link)
    : host_{host},
      settings_{settings},
      leadership_{leadership},
      link_{link},
      charged_{impressions(host.metrics, "charged")},
      unknown_{impressions(host.metrics, "unknown_group")},
      group_count_{host.metrics.gauge("ad_groups", "Accounts of ad groups.")},
      keeper_{host,
              settings,
              leadership,
              {.on_new_bank =
                   [this] {
                     feed_ = {};
                     predicted_.reset();
                     for (const auto& [name, gate] : gates_) {
                       link_.send(gate.peer, encode(ad_groups::Reply{}));
                     }
                   },
               .on_change = [this] { nudge_gates(); }}} {
  add_ad_group_routes(host.routes, leadership, keeper_);
  ticker_.every(1s, [this] { each_second(); });
}

std::optional<std::string> AdGroupDesk::problem() const {
  if (!keeper_.has_open_gap() || keeper_.bank()->groups().empty()) return std::nullopt;
  return "Impressions are missing from the ledger, so gates refuse all. Run crosstalkctl gaps.";
}

void AdGroupDesk::serve_gate(const std::string& peer, std::string_view bytes) {
  const std::optional<ad_groups::Report> report = ad_groups::decode_report(bytes);
  if (!report) return link_fault_.failed(budget_link::unreadable_message);
  const Now now = read_clocks();
  gates_[report->gate] = {peer, now.steady};
  if (keeper_.bank() == nullptr) return keeper_.want_bank();
  if (!leadership_.leads()) return;

  std::optional<ad_groups::Reply> reply = keeper_.bank()->serve(*report, now);
  if (!reply) return;
  if (keeper_.has_open_gap()) reply->renews_lease = false;
  if (!report->leaving) {
    link_.send(peer, encode(*reply));
    return keeper_.note_change();
  }
  // Or a controller that stops next would hold the gate's grants closed after its restart.
  keeper_.flush({}, [this, peer, answer = encode(*reply)](bool) { link_.send(peer, answer); });
}

void AdGroupDesk::serve_consumer(const std::string& peer, const budget_link::Header& header,
                                 const budget_link::FromConsumer& body) {
  const ad_groups::Bank* bank = keeper_.bank();
  if (bank == nullptr) return keeper_.want_bank();
  const Now now = read_clocks();
  budget_link::Conversation& conversation = consumers_.hear(peer, header, now).conversation;

  std::vector<wins::Partition> unplaced = body.unplaced;
  for (const budget_link::Report& report : body.reports) {
    if (report.batch.from == position_of(report.batch.partition, *bank)) {
      take(report, conversation.dated(), now.wall);
    } else {
      unplaced.push_back(report.batch.partition);
    }
  }
  budget_link::ToConsumer reply;
  for (const wins::Partition& each : unplaced) {
    if (const auto position = wins::inherited_position(each, bank->bookmarks().impressions)) {
      keeper_.bank()->move_bookmarks().impressions[each] = *position;
      feed_ = {};
    }
    reply.placements.push_back({each, position_of(each, *bank)});
  }
  link_.send(peer, budget_link::encode({conversation.next_header(now.steady), std::move(reply)}));
  keeper_.note_change();
}

void AdGroupDesk::take(const budget_link::Report& report, std::optional<SteadyTime> sent_at,
                       WallTime now) {
  ad_groups::Bank& bank = *keeper_.bank();
  const wins::Batch& batch = report.batch;
  for (const auto& [key, tally] : batch.lines) {
    const std::optional<ad_groups::GroupId> group = parse_number(key.campaign);
    const bool is_known = group && bank.charge(*group, tally.wins, key.hour, now);
    (is_known ? charged_ : unknown_).Increment(static_cast<double>(tally.wins));
  }
  if (batch.to != batch.from) bank.move_bookmarks().impressions[batch.partition] = batch.to;
  if (!batch.gaps.empty()) {
    // Without a group, no budget can have missed them.
    if (!bank.groups().empty()) keeper_.note_gaps(batch);
    log::error("Records of {} were deleted before they were counted, and are not charged.",
               batch.partition.topic);
  }
  feed_.note(batch.partition, report.partition_count, report.complete_at(sent_at));
}

void AdGroupDesk::each_second() {
  const Now now = read_clocks();
  const SteadyTime long_ago = now.steady - peer_life;
  std::erase_if(gates_, [long_ago](const auto& entry) { return entry.second.heard_at < long_ago; });
  consumers_.forget_those_silent_since(long_ago);

  ad_groups::Bank* bank = keeper_.bank();
  if (bank == nullptr) return;
  bank->advance(now, feed_.complete_at());
  keeper_.note_change();
  group_count_.Set(static_cast<double>(bank->groups().size()));
  if (bank->groups().empty()) return;
  if (!predicted_) predicted_.emplace(host_, settings_, keeper_);
  if (bank->is_current(now.steady)) return feed_fault_.recovered();
  feed_fault_.failed(
      "it is not being counted, so gates refuse all insertions. Check impressions-consumer and "
      "Kafka.");
}

void AdGroupDesk::nudge_gates() {
  for (const std::string& name : keeper_.bank()->take_nudges()) {
    const auto found = gates_.find(name);
    if (found != gates_.end()) link_.send(found->second.peer, encode(ad_groups::Reply{}));
  }
}

}  // namespace crosstalk::controller
