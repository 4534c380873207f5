#include "seller_source.hpp"

#include "adstxt/judge.hpp"
#include "adstxt/request.hpp"
#include "daemon/common_settings.hpp"
#include "daemon_client/daemon_client.hpp"
#include "directory/directory.hpp"
#include "directory/settings.hpp"
#include "loop/loop.hpp"

namespace crosstalk::ctl {
namespace {

using namespace adstxt;

class Daemon : public SellerSource {
 public:
  explicit Daemon(const http_client::Settings& settings) : client_{settings} {}

  std::string check(const Members& common, std::string_view questions) override {
    return body_of(client_.post("/adstxt/check?" + query_of(common), questions), client_.url());
  }

  std::vector<std::string> domains(const Members& seller,
                                   const std::string& relationship) override {
    const std::string target =
        "/adstxt/export?" + query_of(seller) + "relationship=" + relationship;
    const auto reply = api::parse(body_of(client_.get(target), client_.url()));
    if (reply && reply->contains("domains")) return reply->at("domains");
    throw Stop{Exit::failed, client_.url() + " does not answer as inventory does."};
  }

 private:
  static std::string query_of(const Members& members) {
    std::string query;
    for (const auto& [name, value] : members)
      query += name + '=' + http_client::escape(value) + '&';
    return query;
  }

  http_client::Client client_;
};

class Folder : public SellerSource {
 public:
  Folder(const std::string& folder, Policy policy)
      : policy_{std::move(policy)}, directory_{folder, Directory::Mode::read} {}

  std::string check(const Members& common, std::string_view questions) override {
    const auto answer = [this](const Question& question) { return judge().answer(question); };
    return Questions{policy_.exchanges}.answer(questions, question_of(common), answer);
  }

  std::vector<std::string> domains(const Members& seller,
                                   const std::string& relationship) override {
    const Question question = question_of(seller);
    return judge().domains_of(question.system, question.account, Listed::as(relationship));
  }

 private:
  Judge judge() const { return {directory_.index(), policy_, read_clocks().wall}; }

  Question question_of(const Members& members) const {
    Question question;
    for (const auto& [name, value] : members) set_member(question, name, value, policy_.exchanges);
    return question;
  }

  Policy policy_;
  Directory directory_;
};

std::string url_of_inventory(Context& context) {
  if (context.has("--url")) return context.text("--url");
  Config& config = context.config();
  std::string url = config.text("inventory_url", "$INVENTORY_URL");
  if (!url.empty()) return url;
  return Address{reachable_host(read_listen_address(config, "listen", "$LISTEN")),
                 config.port("inventory.http_port", "10800")}
      .text();
}

}  // namespace

std::unique_ptr<SellerSource> SellerSource::open(Context& context) {
  if (context.has("--folder")) {
    Policy policy = read_policy(context.config());
    context.check_config();
    return std::make_unique<Folder>(context.text("--folder"), std::move(policy));
  }
  const auto settings = for_daemon(TlsSettings::read(context.config()),
                                   {.url = url_of_inventory(context),
                                    .timeout = context.timeout(),
                                    .ca_file = context.text("--ca-file"),
                                    .password = context.config().text("password", "$PASSWORD")});
  context.check_config();
  try {
    return std::make_unique<Daemon>(settings);
  } catch (const std::invalid_argument& mistake) {
    throw Stop{Exit::usage, mistake.what()};
  }
}

}  // namespace crosstalk::ctl
