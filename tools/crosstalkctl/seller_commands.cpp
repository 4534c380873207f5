// `adstxt check` and `adstxt export`, which ask about sellers.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <thread>

#include "adstxt/host.hpp"
#include "audit/audit.hpp"
#include "commands.hpp"
#include "core/text.hpp"
#include "daemon/file.hpp"
#include "loop/loop.hpp"
#include "queries/queries.hpp"
#include "seller_source.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

// An empty whitelist switches a target's list off, and its campaign would bid everywhere.
constexpr std::string_view matches_nothing = "nowhere.invalid";
// The column is a MEDIUMTEXT, and MariaDB takes 16 MiB in one statement.
constexpr std::size_t target_list_size_max = 16'000'000;
constexpr std::size_t audited_list_size_max = 65'536;
constexpr std::int64_t watch_period_s_max = 86'400;

SellerSource::Members members_of(const Context& context) {
  SellerSource::Members members;
  for (std::string name : {"domain", "page", "app", "store-url", "system", "exchange", "account",
                           "partner", "country"}) {
    const std::string value{trim(context.text("--" + name))};
    std::ranges::replace(name, '-', '_');
    if (!value.empty()) members.emplace_back(name, value);
  }
  return members;
}

void require_system(const Context& context) {
  if (context.has("--system") == context.has("--exchange")) {
    throw Stop{Exit::usage, "Give either --system or --exchange."};
  }
  if (context.has("--system") && adstxt::host_of(context.text("--system")).empty()) {
    throw Stop{Exit::usage, "--system takes a domain name, as in the first field of ads.txt."};
  }
}

std::string text_of_answer(const Json& answer) {
  if (answer.contains("error")) return "error: " + printable(text_of(answer, "message")) + '\n';
  const std::vector<std::string> relationships = answer.at("relationships");
  std::string text =
      fmt::format("{}{}{}: {}", text_of(answer, "verdict"), relationships.empty() ? "" : " as ",
                  fmt::join(relationships, " and "), text_of(answer, "message"));
  if (answer.contains("domain")) {
    const std::string age = text_of(answer, "age_s");
    text += fmt::format(" ({} of {}: {}{})", text_of(answer, "file"), text_of(answer, "domain"),
                        text_of(answer, "outcome"), age.empty() ? "" : ", " + age + " s old");
  }
  text = printable(text) + '\n';
  const Json chain = answer.value("chain", Json::object());
  for (const auto& [name, check] : chain.items()) {
    const std::string node = text_of(check, "node");
    const std::string result = check.is_object() ? text_of(check, "result") : text_of(check);
    text += printable(fmt::format("  chain {}: {}{}", name, result,
                                  node.empty() ? "" : " at node " + node)) +
            '\n';
  }
  return text;
}

Exit check(Context& context) {
  const bool has_file = context.has("--file");
  if (!has_file) {
    require_system(context);
    const auto given = [&context](const char* option) { return context.has(option); };
    if (!given("--account") ||
        std::ranges::none_of(std::array{"--domain", "--page", "--app", "--store-url"}, given)) {
      throw Stop{Exit::usage, "Give --account with --domain or --app, or give --file."};
    }
  }
  const std::string questions = has_file ? read_input(context.text("--file")) : "{}";
  const Json reply = api::parse(SellerSource::open(context)->check(members_of(context), questions))
                         .value_or(nullptr);
  std::string text;
  Exit status = Exit::ok;
  for (const Json& answer : reply.is_array() ? reply : Json::array({reply})) {
    text += text_of_answer(answer);
    if (text_of(answer, "verdict") != "authorised") status = Exit::attention;
  }
  context.print(reply, text);
  return status;
}

// A list that is rewritten after each recrawl must not fill the audit table.
std::string audited(std::string_view list) {
  if (list.size() <= audited_list_size_max) return api::dump({{"list_of_domains", list}});
  return api::dump({{"domain_count", std::ranges::count(list, ',') + 1}});
}

void write_target(Context& context, const std::vector<std::string>& domains) {
  const std::int64_t id = parse_number(trim(context.text("--target"))).value_or(0);
  const std::string list = fmt::format("{}", fmt::join(domains, ","));
  if (id <= 0) throw Stop{Exit::usage, "--target takes the id of a target."};
  if (list.size() > target_list_size_max) {
    throw Stop{Exit::failed, "A target holds 16 MB of domains. Use --output, and upload the list."};
  }
  const std::string region = context.region();
  mysql::Connection& database = context.database();
  audit::migrate(database);
  database.transaction([&] {
    const Table row = database.query(queries::sql("target-domains", "read"), {id});
    if (row.row_count() == 0) throw Stop{Exit::failed, fmt::format("There is no target {}.", id)};
    const std::string_view old = row.at(0, 0).value_or("");
    const std::string mode = lower_case(trim(row.at(0, 1).value_or("")));
    if (!trim(old).empty() && mode != "whitelist") {
      throw Stop{Exit::failed, fmt::format("Target {} has a list that is not a whitelist, which "
                                           "would be lost. Clear it, or use another target.",
                                           id)};
    }
    if (old == list) return;
    database.execute(queries::sql("target-domains", "write"), {list, id});
    const audit::Entry entry{read_clocks().wall,           caller(),     "adstxt export",
                             fmt::format("target {}", id), audited(old), audited(list)};
    audit::write(database, region, {&entry, 1});
  });
}

void deliver(Context& context, const std::vector<std::string>& domains) {
  std::vector<std::string> items = domains;
  if (items.empty()) {
    fmt::print(stderr, "No domain authorises this seller, so the list holds only {}.\n",
               matches_nothing);
    items.emplace_back(matches_nothing);
  }
  const std::string lines = fmt::format("{}\n", fmt::join(items, "\n"));
  if (context.has("--output")) replace_file(context.text("--output"), lines);
  if (context.has("--target")) write_target(context, items);
  const bool is_stored = context.has("--output") || context.has("--target");
  context.print({{"domains", domains}},
                is_stored ? fmt::format("Domains written: {}.\n", domains.size()) : lines);
  std::fflush(stdout);
}

Exit export_domains(Context& context) {
  require_system(context);
  const std::int64_t period_s = parse_number(trim(context.text("--watch"))).value_or(0);
  if (context.has("--watch") &&
      (period_s < 1 || period_s > watch_period_s_max || context.has("--folder"))) {
    throw Stop{Exit::usage, "--watch takes seconds, from 1 to 86400, and cannot go with --folder."};
  }
  const auto source = SellerSource::open(context);
  const auto ask = [&] {
    return source->domains(members_of(context), context.text("--relationship"));
  };
  std::vector<std::string> delivered = ask();
  deliver(context, delivered);
  while (context.has("--watch")) {
    std::this_thread::sleep_for(std::chrono::seconds{period_s});
    try {
      std::vector<std::string> domains = ask();
      if (domains != delivered) deliver(context, domains);
      delivered = std::move(domains);
    } catch (const std::runtime_error& failure) {
      fmt::print(stderr, "crosstalkctl: {} The last list stands.\n", printable(failure.what()));
    }
  }
  return Exit::ok;
}

}  // namespace

Commands seller_commands() {
  const Option system{"--system", "The seller's exchange, as in the first field of ads.txt"};
  const Option exchange{"--exchange", "In place of --system: a name in adstxt.exchanges"};
  const Option folder{"--folder", "Read a crawl's folder in place of asking inventory",
                      Option::file};
  const std::string account = "The seller's id in that system";
  return {
      {"adstxt check",
       "Ask whether a seller may sell a site's or an app's inventory",
       {{"--domain", "The site"},
        {"--page", "The page's URL"},
        {"--app", "The app's bundle or store id"},
        {"--store-url", "The app's listing"},
        system,
        exchange,
        {"--account", account},
        {"--partner", "The inventory partner's domain"},
        {"--country", "Two letters, to choose among a file's managers"},
        {"--file", "An OpenRTB request or an array of them, or - for standard input", Option::file},
        folder},
       check},
      {"adstxt export",
       "List the domains that authorise a seller, for a campaign's target",
       {system,
        exchange,
        {"--account", account, Option::value, true},
        {"--relationship", "Only where it is this", Option::value, false, {"direct", "reseller"}},
        {"--output", "Replace this file with the list", Option::file},
        {"--target", "Make the list the whitelist of the target with this id"},
        {"--watch", "Ask again every so many seconds, and write what a recrawl changes"},
        folder},
       export_domains},
  };
}

}  // namespace crosstalk::ctl
