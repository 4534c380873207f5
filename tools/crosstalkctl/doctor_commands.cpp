// `doctor`: tries each connection as the daemons would, and changes nothing.
#include <fmt/format.h>

#include <algorithm>

#include "budget_link/client.hpp"
#include "commands.hpp"
#include "core/text.hpp"
#include "daemon/common_settings.hpp"
#include "daemon_client/daemon_client.hpp"
#include "doctor.hpp"
#include "kafka/cluster.hpp"
#include "kafka/versions.hpp"
#include "log/log.hpp"
#include "mysql/login.hpp"
#include "protocol/channel.hpp"
#include "replies.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

struct Site {
  CommonSettings common;
  std::string region;
  kafka::Settings kafka;
  std::string wins_topic;
  protocol::StoreChannels store;
  std::uint16_t store_http_port = 0;
  std::vector<Address> controller_links;
  std::string controller_urls;
  std::uint16_t consumer_http_port = 0;

  static Site read(Config& config) {
    mysql::Login::read(config);
    return {CommonSettings::read(config),
            read_region(config),
            kafka::Settings::read(config),
            kafka::read_topic(config, "consumer.wins_topic", "wins"),
            protocol::StoreChannels::read(config),
            config.port("store.http_port", "6004"),
            budget_link::read_addresses(config),
            budget_link::read_http_address(config),
            config.port("consumer.http_port", "10700")};
  }
};

class Doctor {
 public:
  Doctor(Context& context, Site site) : context_{context}, site_{std::move(site)} {}

  void mysql(Examination& examination) { examine_mysql(context_, examination); }

  void kafka(Examination& examination) {
    bool serves_bidders = false;
    if (!examination.attempt([&] { serves_bidders = kafka::serves_stock_bidders(site_.kafka); },
                             "Start Kafka, or correct kafka.brokers (the variable BROKERLIST) and "
                             "kafka.properties.")) {
      return;
    }
    if (serves_bidders) {
      examination.ok("it speaks to stock bidders");
    } else {
      examination.fail("it is too new for stock bidders, whose wins would never be counted",
                       "Run Kafka 3.9 or earlier, or bidders with a Kafka client of 2.1 or later.");
    }
    examination.attempt(
        [&] {
          const kafka::Survey survey = kafka::Cluster{site_.kafka}.survey(site_.wins_topic);
          examination.ok(fmt::format("partitions of the topic {}: {}", site_.wins_topic,
                                     survey.end_offsets.size()));
        },
        "impressions-consumer creates the topic. Check consumer.wins_topic, and that the brokers' "
        "advertised.listeners can be reached from here.");
  }

  void store(Examination& examination) {
    const protocol::StoreChannels& channels = site_.store;
    const std::string& host = channels.commands.address.host;
    const auto metrics = daemon(examination, {host, site_.store_http_port},
                                "Start zerospike-store, or correct zeromq.commands (the variable "
                                "PUBSUB), store.http_port and its `listen`.");
    if (!metrics) return;
    knock(examination, channels.commands.address, "zeromq.commands", "store.listen");
    knock(examination, channels.responses.address, "zeromq.responses", "store.listen");
    knock(examination, {host, channels.snapshot_port}, "zeromq.xfrport", "store.listen");
    knock(examination, {host, channels.lease_port}, "store.lease_port", "listen");
    if (metrics->find("\ncrosstalk_store_lease_held 1") != std::string::npos) {
      return examination.ok("a manager holds the lease");
    }
    examination.fail("no manager holds the lease, so nothing may bid",
                     "Start crosstalk-manager, with the store's password and store.lease_port.");
  }

  void controller(Examination& examination) {
    bool all_answer = true;
    for (const std::string_view url : split(site_.controller_urls, ',')) {
      all_answer &= daemon(examination, Address::parse(url).value(),
                           "Start budget-controller, or correct controller.host, "
                           "controller.http_port and its `listen`.")
                        .has_value();
    }
    if (!all_answer) return;
    for (const Address& link : site_.controller_links) {
      knock(examination, link, "controller.link_port", "listen");
    }
  }

  // Nothing needs to connect to it, so its host may be unknown.
  void consumer(Examination& examination) {
    const std::string host = context_.config().text("consumer.host", "$CONSUMER_HOST");
    const Address here{host.empty() ? reachable_host(site_.common.listen) : host,
                       site_.consumer_http_port};
    try {
      http_client::knock(here, context_.timeout());
    } catch (const http_client::Error& failure) {
      return examination.warn(failure.what(),
                              "Start impressions-consumer, unless it runs on "
                              "another machine. Without one, campaigns pause.");
    }
    daemon(examination, here, "Check consumer.http_port.");
  }

  void manager(Examination& examination) {
    manager_answers_ = examination.attempt(
        [&] {
          report_health(examination, context_.get("/status"), "it");
          context_.call({{"type", "Ping#"}});
        },
        "Start crosstalk-manager, or correct --url (the variable API_URL) and the password.");
  }

  void bidders(Examination& examination) {
    if (!manager_answers_) return;
    const Json list = context_.call({{"type", "GetStatus#"}}).at("refreshList");
    if (list.empty()) {
      examination.warn("none is connected",
                       "Give each bidder the store's host in PUBSUB, and set store.listen to an "
                       "address that they reach.");
    }
    for (const Json& bidder : list) {
      const std::string name = text_of(bidder, "bidder");
      if (bidder.at("stopped_by_operator") == true) {
        examination.warn(name + " is stopped by order", "`crosstalkctl start` lifts the order.");
      } else if (bidder.at("stopped") == true || unconfirmed(bidder) > 0) {
        examination.warn(name + " is not yet as it should be",
                         "If that lasts, read its log and the manager's.");
      } else {
        examination.ok(fmt::format("{} is running, with campaigns loaded: {}", name,
                                   bidder.at("campaigns").size()));
      }
    }
  }

 private:
  static void report_health(Examination& examination, const std::string& health,
                            const std::string& name) {
    const std::vector<std::string> problems = problems_in(health);
    if (problems.empty()) examination.ok(name + " is ready");
    for (const std::string& problem : problems) {
      examination.fail(problem, "Mend what is listed above it. Its log gives the cause.");
    }
  }

  // Its metrics, if it answers and takes our password.
  std::optional<std::string> daemon(Examination& examination, const Address& address,
                                    const std::string& remedy) {
    http_client::Client client{for_daemon(TlsSettings::read(context_.config()),
                                          {.url = address.text(),
                                           .timeout = context_.timeout(),
                                           .ca_file = context_.text("--ca-file"),
                                           .password = site_.common.access.password})};
    const auto get = [&client](const char* path) {
      return body_of(client.get(path), client.url());
    };
    std::optional<std::string> metrics;
    if (examination.attempt([&] { report_health(examination, get("/status"), address.text()); },
                            remedy)) {
      examination.attempt([&] { metrics = get("/metrics"); },
                          "Give every daemon the same password.");
    }
    return metrics;
  }

  void knock(Examination& examination, const Address& address, std::string_view setting,
             std::string_view listen_setting) {
    examination.attempt([&] { http_client::knock(address, context_.timeout()); },
                        fmt::format("Check {}, the daemon's {}, and any firewall between.", setting,
                                    listen_setting));
  }

  Context& context_;
  Site site_;
  bool manager_answers_ = false;
};

std::vector<Finding> examine(Context& context) {
  std::vector<Finding> findings;
  Examination settings{"settings", findings};
  std::optional<Site> site;
  const std::string remedy = "Correct it, or name the daemons' own file with --config.";
  if (!settings.attempt([&] { site = Site::read(context.config()); }, remedy)) return findings;
  for (const std::string& problem : context.config().problems()) settings.fail(problem, remedy);
  if (!findings.empty()) return findings;  // Any address could be a wrong one.
  settings.ok("region " + site->region);

  Doctor doctor{context, *std::move(site)};
  for (const auto& [part, check] : {std::pair{"mysql", &Doctor::mysql},
                                    {"kafka", &Doctor::kafka},
                                    {"store", &Doctor::store},
                                    {"controller", &Doctor::controller},
                                    {"consumer", &Doctor::consumer},
                                    {"manager", &Doctor::manager},
                                    {"bidders", &Doctor::bidders}}) {
    Examination examination{part, findings};
    examination.attempt(std::bind_front(check, std::ref(doctor), std::ref(examination)),
                        "Mend what is listed above it.");
  }
  return findings;
}

Exit doctor(Context& context) {
  context.set_default_timeout(5s);
  context.timeout();                                   // A mistake in it is no finding.
  log::start("doctor", {.level = log::Level::error});  // Kafka's warnings are findings here.
  const std::vector<Finding> findings = examine(context);

  Json list = Json::array();
  TextTable table{{"PART", "RESULT", "DETAIL"}};
  for (const auto& [part, grade, text, remedy] : findings) {
    const char* result = std::array{"ok", "warning", "problem"}.at(grade);
    list.push_back({{"part", part}, {"result", result}, {"detail", text}});
    table.add({part, result, text});
    if (remedy.empty()) continue;
    list.back()["fix"] = remedy;
    table.add({"", "", "Fix: " + remedy});
  }
  const bool well = std::ranges::count(findings, Finding::problem, &Finding::grade) == 0;
  context.print({{"ok", well}, {"findings", list}}, table.text());
  return well ? Exit::ok : Exit::attention;
}

}  // namespace

bool Examination::attempt(const std::function<void()>& step, const std::string& remedy) {
  try {
    step();
    return true;
  } catch (const std::exception& failure) {
    fail(failure.what(), remedy);
    return false;
  }
}

Commands doctor_commands() {
  return {{"doctor", "Check each connection, and say what to fix", {}, doctor}};
}

}  // namespace crosstalk::ctl
