#include "console.hpp"

#include <cmath>

#include "api/json.hpp"
#include "core/text.hpp"
#include "pages.hpp"

namespace crosstalk::manager {
namespace {

using api::Json;
using console::Concern;
using console::Severity;

constexpr std::int64_t ticks_per_unwatched_survey = console::History::step / 1s;
constexpr std::size_t overspent_named_max = 10;
constexpr std::string_view campaign_page = "/campaigns/";
constexpr std::string_view group_page = "/ad-groups/";

// Empty unless the topic is below that page.
std::string id_in(const std::string& topic, std::string_view page) {
  return topic.starts_with(page) ? topic.substr(page.size()) : "";
}

void add_overspent(std::vector<Concern>& concerns, const console::Board& board,
                   std::string_view noun, std::string_view page) {
  for (const auto& [id, excess] : board.overspent(overspent_named_max)) {
    const std::string path = std::string{page} + id;
    concerns.push_back(
        {"overspent " + path, Severity::critical, fmt::format("{} {} {}", noun, id, excess), path});
  }
  if (board.overspent_count() <= overspent_named_max) return;
  const std::string list{page.substr(0, page.size() - 1)};
  concerns.push_back(
      {"overspent " + list, Severity::critical,
       fmt::format("{} {}s in all are over budget.", board.overspent_count(), lower_case(noun)),
       list});
}

}  // namespace

Console::Console(Host& host, const Settings& settings, const Parts& parts, const Service& manager)
    : parts_{parts},
      manager_{manager},
      metrics_{host.metrics},
      region_{settings.site.region},
      only_observes_{settings.observe_only},
      viewers_{host, std::bind_front(&Console::greet, this),
               std::bind_front(&Console::on_topic, this)},
      campaigns_{parts, viewers_},
      groups_{host, settings, viewers_},
      bidders_{parts},
      pipeline_{host, settings},
      timer_{host.loop} {
  if (!settings.console.webhook_server.empty()) webhook_.emplace(host, settings);
  add_console_pages(host);
  host.routes.add("/console/held", {.handler = std::bind_front(&Console::serve_held, this)});
  timer_.every(1s, [this] { tick(); });
}

void Console::tick() {
  const Now now = read_clocks();
  viewers_.review(now.steady);
  const bool is_watched = !viewers_.empty();
  if (ticks_++ % ticks_per_unwatched_survey != 0 && !is_watched) return;

  const std::set<std::string> topics = viewers_.topics();
  bidders_.survey(now.steady);
  if (is_watched || parts_.budgets.current()) groups_.survey(now.steady);
  if (is_watched || webhook_) {
    pipeline_.survey(now.steady, topics.contains("/pipeline"));
  } else {
    pipeline_.forget();
  }
  std::vector<std::string> focus;
  for (const std::string& topic : topics) {
    if (std::string id = id_in(topic, campaign_page); parts_.plan.find(id) != nullptr) {
      focus.push_back(std::move(id));
    }
  }
  // While the controller keeps a survey waiting, consoles still hear that the manager lives.
  if (!campaigns_.survey(is_watched, std::move(focus), [this] { send_pulse(); })) send_pulse();
}

void Console::send_pulse() {
  attend(read_clocks().wall);
  if (viewers_.empty()) return;
  viewers_.send_all("pulse", pulse());
  for (const std::string& topic : viewers_.topics()) {
    describe(topic,
             [this, topic](const std::string& json) { viewers_.send_followers(topic, json); });
  }
}

void Console::attend(WallTime now) {
  const auto set = [this](const char* name, const char* help, std::size_t count) {
    metrics_.gauge(name, help).Set(static_cast<double>(count));
  };
  set("campaigns_overspent", "Campaigns that have spent today, and are over 1% past a limit.",
      campaigns_.board().overspent_count());
  set("ad_groups_overspent", "Ad groups that are over 1% past today's budget.",
      groups_.board().overspent_count());
  set("bidders_drifting", "Bidders that have left a change unconfirmed for 30 s.",
      bidders_.drifting_count());
  const auto amount = [&platform = campaigns_.platform()](auto part) {
    return platform ? static_cast<double>(part(*platform).nanos()) / 1e9 : std::nan("");
  };
  metrics_.gauge("spend_today", "What all campaigns have spent in this budget day.")
      .Set(amount([](const budget::Outlay& all) { return all.spend.daily; }));
  metrics_.gauge("spend_in_flight", "The expected cost of bids whose notices are still to come.")
      .Set(amount([](const budget::Outlay& all) { return all.forecast.in_flight; }));

  // A standby leaves the webhook to the leader, and starts afresh when it takes over.
  if (std::exchange(was_standby_, parts_.steering.is_standby()) && !was_standby_) attention_ = {};
  for (const console::Notice& notice : attention_.update(find_concerns(), now)) {
    if (webhook_ && !was_standby_) webhook_->send(notice);
  }
}

std::vector<Concern> Console::find_concerns() {
  std::vector<Concern> concerns;
  for (const std::string& problem : manager_.problems()) {
    concerns.push_back({"manager " + problem, Severity::critical, problem, "/pipeline"});
  }
  add_overspent(concerns, campaigns_.board(), "Campaign", campaign_page);
  add_overspent(concerns, groups_.board(), "Ad group", group_page);
  if (const std::size_t count = campaigns_.unreadable_count(); count > 0) {
    concerns.push_back(
        {"unreadable", Severity::warning,
         fmt::format("{} parked by a row that cannot be read.",
                     count == 1 ? "A campaign is" : fmt::format("{} campaigns are", count)),
         "/campaigns?state=parked"});
  }
  if (const auto& all = campaigns_.platform(); all && all->forecast.missing > Money{}) {
    concerns.push_back({"missing", Severity::warning,
                        "Win notices seem to be lost, and their estimated cost counts as spent.",
                        "/campaigns?sort=missing"});
  }
  bidders_.add_concerns(concerns);
  pipeline_.add_concerns(concerns);
  return concerns;
}

std::string Console::pulse() const {
  Json concerns = Json::array();
  for (const Concern& each : attention_.present()) {
    concerns.push_back({{"key", each.key},
                        {"severity", name_of(each.severity)},
                        {"text", each.text},
                        {"page", each.page},
                        {"since", epoch_ms(each.since)}});
  }
  const auto& platform = campaigns_.platform();
  const auto feed_age = pipeline_.feed_age_s();
  return api::dump({{"time", epoch_ms(read_clocks().wall)},
                    {"region", region_},
                    {"observes", only_observes_},
                    {"spend", platform ? api::verbatim(console::figures_json(*platform)) : Json{}},
                    {"feedAgeS", feed_age ? Json(*feed_age) : Json{}},
                    {"groupsFailure", groups_.failure()},
                    {"bidders", bidders_.summary()},
                    {"attention", std::move(concerns)}});
}

void Console::greet(const Viewers::Socket& socket) {
  socket->send(Viewers::frame("pulse", pulse()));
  if (viewers_.size() == 1) pipeline_.survey(read_clocks().steady, false);
  campaigns_.board().introduce(socket);
  groups_.board().introduce(socket);
}

void Console::on_topic(const Viewers::Socket& socket, const std::string& topic) {
  const auto send_history = [&](const std::string& points) {
    socket->send(Viewers::frame("history",
                                api::dump({{"topic", topic}, {"points", api::verbatim(points)}})));
  };
  if (topic == "/") send_history(campaigns_.platform_history().json());
  if (const std::string id = id_in(topic, campaign_page); !id.empty()) {
    send_history(campaigns_.board().history_of(id));
  }
  if (const std::string id = id_in(topic, group_page); !id.empty()) {
    send_history(groups_.board().history_of(id));
  }
  describe(topic,
           [socket](const std::string& json) { socket->send(Viewers::frame("detail", json)); });
}

void Console::describe(const std::string& topic, std::function<void(const std::string&)> done) {
  if (const std::string id = id_in(topic, campaign_page); !id.empty()) {
    return campaigns_.describe(id, std::move(done));
  }
  Json detail{{"topic", topic}, {"time", epoch_ms(read_clocks().wall)}};
  if (const std::string id = id_in(topic, group_page); !id.empty()) {
    detail["timeline"] = api::verbatim(groups_.board().timeline_of(id));
  } else if (topic == "/bidders") {
    detail["list"] = bidders_.list();
  } else if (topic == "/pipeline") {
    detail.update(pipeline_.describe());
    detail["problems"] = manager_.problems();
  } else {
    return;
  }
  done(api::dump(detail));
}

// Unlike GetCampaign#, this has the prices of the moment.
void Console::serve_held(const http::Request& request, const http::Respond& respond) const {
  constexpr std::string_view parameter = "campaign=";
  const fleet::WantedPtr wanted =
      request.query.starts_with(parameter)
          ? parts_.plan.wanted(decode_url(request.query.substr(parameter.size())))
          : nullptr;
  respond({.body = wanted ? to_json(*wanted->campaign, wanted->prices) : "null"});
}

}  // namespace crosstalk::manager
