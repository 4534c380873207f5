#include "observer.hpp"

#include "call.hpp"
#include "differences/differences.hpp"
#include "protocol/snapshot.hpp"
#include "snapshot_fetch.hpp"

namespace crosstalk::manager {

struct Observer::Survey {
  fleet::Campaigns campaigns;
  differences::Campaigns ours;
  std::shared_ptr<const std::string> list;
  std::optional<elastic::Reading> indexed;
  differences::Differences found;
  std::vector<std::string> unchecked;

  void add(differences::Differences more) { std::ranges::move(more, std::back_inserter(found)); }

  // What cannot be compared is said, so that no differences never means that nobody looked.
  void attempt(const Task& comparison) {
    try {
      comparison();
    } catch (const std::exception& failure) {
      unchecked.emplace_back(failure.what());
    }
  }
};

Observer::Observer(Host& host, const Settings& settings)
    : observes_{settings.observe_only},
      snapshot_address_{settings.store.commands.address.host, settings.store.snapshot_port},
      context_{host.loop, zmq::socket_type::sub, [this](std::span<zmq::message_t> frames) {
                 if (frames.size() == 2) on_operation(frames[1].to_string_view());
               }} {
  if (settings.elk.names_a_server()) index_.emplace(settings.elk);
  if (!observes_) return;
  log::info("Observing only: no bidder is commanded, and no key is written");
  context_.raw().set(zmq::sockopt::subscribe, protocol::context_topic);
  context_.connect(settings.store.responses.address.tcp_url());
}

void Observer::add_command(ApiRoute& api, const Parts& parts) {
  api.add("GetDifferences#", {}, std::bind_front(&Observer::begin, this, parts));
}

void Observer::on_operation(std::string_view body) {
  if (body.find(protocol::campaigns_key) == std::string_view::npos) return;
  const auto operation = reader_.read(body);
  if (operation && operation->key == protocol::campaigns_key &&
      operation->command == protocol::Action::set) {
    last_list_ = std::make_shared<const std::string>(reader_.payload());
  }
}

void Observer::begin(const Parts& parts, const CallPtr& call) {
  if (busy_) throw api::Failure{"Another comparison is under way"};
  const auto survey = std::make_shared<Survey>(Survey{parts.campaigns(), {}, last_list_});
  for (const auto& campaign : survey->campaigns) {
    survey->ours[campaign->id].reason =
        parts.is_active(campaign->id) ? "" : obstacles_to(parts.situation(*campaign)).text();
  }
  busy_ = true;
  worker_.post([this, parts, call, survey] {
    if (observes_) survey->attempt([&] { compare_store(*survey); });
    survey->attempt([&] {
      if (!index_) throw std::runtime_error{"Spend is not compared, since elk.host is not set"};
      survey->indexed = index_->read(read_clocks().wall);
    });
    parts.loop.post([this, parts, call, survey] { finish(parts, call, survey); });
  });
}

void Observer::compare_store(Survey& survey) const {
  const std::string snapshot = fetch_snapshot(snapshot_address_);
  std::string_view rest = snapshot;
  protocol::OperationReader reader;
  bool saw_bidder = false;
  for (const std::string_view body : protocol::take_snapshot_bodies(rest)) {
    const auto operation = reader.read(body);
    if (!operation) continue;
    if (operation->key == protocol::campaigns_key) {
      survey.list = std::make_shared<const std::string>(reader.payload());
    } else if (reader.payload_is_status_map()) {
      const auto status = read_status(*operation, reader.payload());
      if (!status) continue;
      saw_bidder = true;
      std::set<std::string> bids_on{status->campaigns.begin(), status->campaigns.end()};
      if (status->stopped) bids_on.clear();
      survey.add(differences::from_bidder(survey.ours, status->name, bids_on));
    }
  }
  if (!rest.empty()) survey.unchecked.emplace_back("The store's snapshot was cut short");
  if (!saw_bidder) survey.unchecked.emplace_back("The store knows of no bidder");
  if (!survey.list) {
    throw std::runtime_error{
        "users-database is not in the snapshot, and has not been written since this manager "
        "started"};
  }
  for (const auto& campaign : survey.campaigns) {
    if (!campaign->has_target) continue;
    survey.ours[campaign->id].json = to_json(*campaign, configured_prices(*campaign));
  }
  survey.add(differences::from_list(survey.ours, *survey.list));
}

void Observer::finish(const Parts& parts, const CallPtr& call,
                      const std::shared_ptr<Survey>& survey) {
  busy_ = false;
  std::vector<budget::SpendQuery> queries;
  queries.reserve(survey->campaigns.size());
  for (const auto& campaign : survey->campaigns) queries.push_back({.campaign = campaign->id});
  parts.budgets.ask(queries, [parts, call, survey](const auto& outlays) {
    if (!outlays) survey->unchecked.emplace_back("budget-controller does not know the spend");
    for (std::size_t index = 0; outlays && survey->indexed && index < outlays->size(); ++index) {
      const std::string& id = survey->campaigns[index]->id;
      survey->add(
          differences::from_index(id, outlays->at(index).spend, survey->indexed->spend(id)));
    }
    call->reply["unchecked"] = survey->unchecked;
    parts.succeed_with_list(call, "differences", survey->found.size(), [survey](std::size_t index) {
      const auto& [campaign, source, subject, ours, theirs] = survey->found[index];
      return api::Json{{"campaign", campaign},
                       {"source", source},
                       {"subject", subject},
                       {"ours", ours},
                       {"theirs", theirs}};
    });
  });
}

}  // namespace crosstalk::manager
