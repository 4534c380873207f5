#include "lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "directory/describe.hpp"
#include "directory/settings.hpp"

namespace crosstalk::inventory {
namespace {

using namespace adstxt;

constexpr std::size_t waiting_max = 32;

using Parameters = std::map<std::string, std::string>;

Parameters parameters_of(const http::Request& request) {
  Parameters parameters;
  for (const std::string_view pair : split(request.query, '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    if (name.size() == pair.size()) continue;
    parameters[lower_case(name)] = trim(decode_url(pair.substr(name.size() + 1)));
  }
  return parameters;
}

// Its views point into the parameters.
Question question_of(const Parameters& parameters, const Policy& policy) {
  Question question;
  for (const auto& [name, value] : parameters) {
    if (!set_member(question, name, value, policy.exchanges)) {
      throw BadQuestion{
          "A parameter is unknown. There are domain, page, app, store_url, system, exchange, "
          "account, partner and country."};
    }
  }
  return question;
}

std::string take(Parameters& parameters, const std::string& name) {
  const auto found = parameters.extract(name);
  return found ? lower_case(found.mapped()) : "";
}

}  // namespace

LookupSettings LookupSettings::read(Config& config) {
  return {read_folder(config), read_policy(config)};
}

Lookup::Lookup(Host& host, const LookupSettings& settings)
    : loop_{host.loop},
      policy_{settings.policy},
      directory_{settings.folder},
      questions_{policy_.exchanges},
      gauges_{host.loop} {
  for (std::size_t verdict = 0; verdict < verdict_count; ++verdict) {
    const std::string name{name_of(static_cast<Verdict>(verdict))};
    answers_[verdict] = &host.metrics.counter("adstxt_answers_total", "Questions about sellers",
                                              {{"verdict", name}});
  }
  const auto measure = [&totals = directory_.index().totals(),
                        &files = host.metrics.gauge("adstxt_files", "Files in the index"),
                        &records = host.metrics.gauge("adstxt_records", "Records in the index")] {
    files.Set(static_cast<double>(totals.files));
    records.Set(static_cast<double>(totals.records));
  };
  measure();
  gauges_.every(1s, measure);
  add_route(host, "/adstxt", &Lookup::summarise);
  add_route(host, "/adstxt/check", &Lookup::check);
  add_route(host, "/adstxt/domain", &Lookup::show);
  add_route(host, "/adstxt/export", &Lookup::export_domains);
}

SellerCheck Lookup::seller_check() {
  return [this](std::string_view domain, const std::optional<Seller>& seller) {
    if (!seller) return true;
    const Question question{.domain = domain, .system = seller->system, .account = seller->account};
    return answer(question, read_clocks().wall).verdict != Verdict::unauthorised;
  };
}

Answer Lookup::answer(const Question& question, WallTime now) {
  const Want want = want_ ? Want{std::cref(want_)} : Want{};
  Answer answer = Judge{directory_.index(), policy_, now, want}.answer(question);
  answers_[static_cast<std::size_t>(answer.verdict)]->Increment();
  return answer;
}

void Lookup::add_route(Host& host, const std::string& path,
                       void (Lookup::*handle)(const http::Request&, const http::Respond&)) {
  const auto handler = [this, handle](const http::Request& request, const http::Respond& respond) {
    try {
      (this->*handle)(request, respond);
    } catch (const BadQuestion& bad) {
      respond(http::refusal(400, bad.what()));
    }
  };
  host.routes.add(path, {Clearance::read, handler});
}

void Lookup::summarise(const http::Request&, const http::Respond& respond) {
  const Index::Totals& totals = directory_.index().totals();
  respond({.body = fmt::format(R"({{"files":{},"records":{},"sequence":{}}})", totals.files.load(),
                               totals.records.load(), directory_.sequence())});
}

void Lookup::check(const http::Request& request, const http::Respond& respond) {
  const Parameters parameters = parameters_of(request);
  const auto answerer = [this, now = read_clocks().wall](const Question& question) {
    return answer(question, now);
  };
  const std::string_view json = request.method == "POST" ? std::string_view{request.body} : "{}";
  respond({.body = questions_.answer(json, question_of(parameters, policy_), answerer)});
}

void Lookup::show(const http::Request& request, const http::Respond& respond) {
  Parameters parameters = parameters_of(request);
  const std::string file = take(parameters, "file");
  const Source source{file == name_of(Kind::app_ads_txt) ? Kind::app_ads_txt : Kind::ads_txt,
                      host_of(take(parameters, "domain"))};
  if (source.name.empty() || !parameters.empty() ||
      (!file.empty() && file != name_of(source.kind))) {
    throw BadQuestion{"Give a domain name as domain and, if you like, app-ads.txt as file."};
  }
  respond_later(
      [this, source] {
        const std::optional<Site> site = directory_.site_or_root(source);
        if (!site) return http::refusal(404, "That domain has not been crawled.");
        return http::Response{.body = describe(*site, read_clocks().wall)};
      },
      respond);
}

void Lookup::export_domains(const http::Request& request, const http::Respond& respond) {
  Parameters parameters = parameters_of(request);
  const Listed as = Listed::as(take(parameters, "relationship"));
  const Question seller = question_of(parameters, policy_);
  if (host_of(seller.system).empty() || seller.account.empty() || !as) {
    throw BadQuestion{
        "Give a system or an exchange, an account and, if you like, DIRECT or RESELLER as "
        "relationship."};
  }
  respond_later(
      [this, as, system = std::string{seller.system}, account = std::string{seller.account}] {
        const Judge judge{directory_.index(), policy_, read_clocks().wall};
        const std::vector<std::string> domains = judge.domains_of(system, account, as);
        return http::Response{.body = fmt::format(R"({{"domains":[{1}{0}{1}]}})",
                                                  fmt::join(domains, R"(",")"),
                                                  domains.empty() ? "" : "\"")};
      },
      respond);
}

void Lookup::respond_later(std::function<http::Response()> work, const http::Respond& respond) {
  if (waiting_ == waiting_max) return respond(http::refusal(503, "Too many such requests wait."));
  ++waiting_;
  worker_.post([this, work = std::move(work), respond = respond]() mutable {
    http::Response response = http::refusal(500, "The crawled files cannot be read. See the log.");
    try {
      response = work();
    } catch (const std::exception& failure) {
      log::error("Cannot read the crawled files: {}", failure.what());
    }
    loop_.post([this, respond = std::move(respond), response = std::move(response)]() mutable {
      --waiting_;
      respond(std::move(response));
    });
  });
}

}  // namespace crosstalk::inventory
