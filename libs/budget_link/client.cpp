#include "budget_link/client.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/container/node_hash_map.h>

#include <map>

#include "budget/permits.hpp"
#include "budget_link/leader_link.hpp"
#include "budget_link/messages.hpp"
#include "daemon/address_list.hpp"
#include "daemon/daemon.hpp"

namespace crosstalk::budget_link {
namespace {

constexpr Duration answer_patience = 2s;
constexpr std::size_t open_questions_max = 10'000;
constexpr std::size_t told_per_turn = 1000;
// How soon to try again while there is no connection.
constexpr Duration retry_period = 100ms;

}  // namespace

std::uint16_t read_port(Config& config) { return config.port("controller.link_port", "10601"); }

std::vector<Address> read_addresses(Config& config) {
  constexpr std::string_view key = "controller.host";
  if (config.list(key, "$CONTROLLER").empty()) config.reject(key, "names no host.");
  return read_address_list(config, key, "$CONTROLLER", read_port(config));
}

std::string read_http_address(Config& config) {
  const std::uint16_t port = config.port("controller.http_port", "10600");
  std::vector<Address> addresses = read_address_list(config, "controller.http_host", "", port);
  if (addresses.empty()) {
    for (const std::string& host : config.list("controller.host", "$CONTROLLER")) {
      addresses.push_back({Address::parse(host, 1).value_or(Address{}).host, port});
    }
  }
  return text_of(addresses);
}

class Client::Impl {
 public:
  Impl(Host& host, const std::vector<Address>& controllers, OnChange on_change)
      : loop_{host.loop},
        on_change_{std::move(on_change)},
        link_{host, controllers, [this](std::string_view bytes) { receive(bytes); }} {
    heartbeat_.after(0ms, [this] { beat(); });
  }

  void set_terms(std::vector<CampaignTerms> terms) {
    FromManager difference;
    absl::flat_hash_set<std::string> kept;
    for (CampaignTerms& campaign : terms) {
      kept.insert(campaign.id);
      CampaignTerms& held = terms_[campaign.id];
      if (held != campaign) difference.terms.push_back(held = std::move(campaign));
    }
    for (const auto& [campaign, held] : terms_) {
      if (!kept.contains(campaign)) difference.removed.push_back(campaign);
    }
    for (const std::string& campaign : difference.removed) {
      terms_.erase(campaign);
      permits_.remove(campaign);
    }
    if (difference.terms.empty() && difference.removed.empty()) return;
    terms_sent_in_ = conversation_.last_sent() + 1;
    current_ = false;
    send(std::move(difference));
  }

  const budget::Standing& standing(const std::string& campaign) const {
    return permits_.standing(campaign);
  }

  void set_leading(bool leads) { leads_ = leads; }
  bool current() const { return current_; }

  void ask(const std::vector<SpendQuery>& queries, OnAnswer done) {
    if (questions_.size() >= open_questions_max) {
      return loop_.post([done = std::move(done)] { done(std::nullopt); });
    }
    // The last heartbeat before the time is up gives it up.
    const SteadyTime deadline = read_clocks().steady + answer_patience - heartbeat_period;
    questions_.emplace(++last_question_, OpenQuestion{queries, std::move(done), deadline});
    send({.questions = {{last_question_, queries}}});
  }

 private:
  struct OpenQuestion {
    std::vector<SpendQuery> queries;
    OnAnswer done;
    SteadyTime deadline;
  };

  void beat() {
    const SteadyTime now = read_clocks().steady;
    while (!questions_.empty() && questions_.begin()->second.deadline <= now) {
      questions_.extract(questions_.begin()).mapped().done(std::nullopt);
    }
    const bool sent = send(open_questions());
    heartbeat_.after(sent ? heartbeat_period : retry_period, [this] { beat(); });
  }

  FromManager open_questions() const {
    FromManager message;
    for (const auto& [id, open] : questions_) message.questions.push_back({id, open.queries});
    return message;
  }

  bool send(FromManager body) {
    const Header header = conversation_.next_header(read_clocks().steady);
    if (header.whole) {
      body = open_questions();
      for (const auto& [campaign, terms] : terms_) body.terms.push_back(terms);
    }
    body.leads = leads_;
    return link_.send(encode({header, std::move(body)}));
  }

  void receive(std::string_view bytes) {
    std::optional<Message> message = decode(bytes);
    auto* body = message ? std::get_if<ToManager>(&message->body) : nullptr;
    if (body == nullptr) return fault_.failed(unreadable_message);
    fault_.recovered();

    const SteadyTime now = read_clocks().steady;
    const bool in_step = conversation_.accept(message->header, now);
    const std::optional<SteadyTime> judged_at = conversation_.dated();
    if (in_step) {
      for (budget::Permit& permit : body->permits) {
        if (terms_.contains(permit.campaign))
          permits_.grant(std::move(permit), judged_at.value_or(now));
      }
    }
    // Permits are renewed only while both ends hold the same terms and the same permits.
    const bool renews = in_step && message->header.in_step && body->feed_age && judged_at;
    if (renews) permits_.renew(*judged_at, *judged_at - *body->feed_age, body->renewal_lasts);
    judged_ = renews ? conversation_.answered() : 0;
    if (conversation_.whole_is_due()) send({});
    review();

    for (const Answer& answer : body->answers) {
      if (auto open = questions_.extract(answer.id)) open.mapped().done(answer.outlays);
    }
  }

  void review() {
    const SteadyTime now = read_clocks().steady;
    for (std::string& campaign : permits_.review(now)) {
      if (untold_.insert(campaign).second) untold_order_.push_back(std::move(campaign));
    }
    // When all change at once, telling of them in one turn would let the permits run out again.
    // The latest go first, so that one budget's end does not wait for the rest.
    std::vector<std::string> changed;
    for (; !untold_.empty() && changed.size() < told_per_turn; untold_order_.pop_back()) {
      untold_.erase(untold_order_.back());
      changed.push_back(std::move(untold_order_.back()));
    }
    if (const auto next = untold_.empty() ? permits_.next_review() : now)
      expiry_.after(*next - now, [this] { review(); });
    const bool current = judged_ >= terms_sent_in_ && !permits_.controller_is_silent() &&
                         (current_ || untold_.empty());
    if (std::exchange(current_, current) != current || !changed.empty()) on_change_(changed);
  }

  Loop& loop_;
  OnChange on_change_;
  Conversation conversation_{read_clocks()};
  absl::node_hash_map<std::string, CampaignTerms> terms_;
  budget::Permits permits_;
  absl::flat_hash_set<std::string> untold_;  // Campaigns whose standing has changed.
  std::vector<std::string> untold_order_;
  std::int64_t terms_sent_in_ = 1;  // Message numbers.
  std::int64_t judged_ = 0;
  bool current_ = false;
  bool leads_ = false;
  std::map<std::int64_t, OpenQuestion> questions_;
  std::int64_t last_question_ = 0;
  log::Outage fault_{"The link to budget-controller"};
  Timer heartbeat_{loop_};
  Timer expiry_{loop_};
  LeaderLink link_;
};

Client::Client(Host& host, const std::vector<Address>& controllers, OnChange on_change)
    : impl_{std::make_unique<Impl>(host, controllers, std::move(on_change))} {}

Client::~Client() = default;

void Client::set_terms(std::vector<CampaignTerms> terms) { impl_->set_terms(std::move(terms)); }

const budget::Standing& Client::standing(const std::string& campaign) const {
  return impl_->standing(campaign);
}

void Client::set_leading(bool leads) { impl_->set_leading(leads); }

bool Client::current() const { return impl_->current(); }

void Client::ask(const std::vector<SpendQuery>& queries, OnAnswer done) {
  impl_->ask(queries, std::move(done));
}

}  // namespace crosstalk::budget_link
