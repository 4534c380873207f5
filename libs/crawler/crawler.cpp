#include "crawler/crawler.hpp"

#include <set>
#include <utility>

#include "adstxt/host.hpp"
#include "daemon/open_files.hpp"

namespace crosstalk::crawler {
namespace {

using adstxt::Kind;
using crawl::Pointer;

constexpr std::size_t visits_per_fetch_max = 20;  // Most of them wait for a busy domain.
constexpr std::size_t sellers_lanes = 8;
constexpr Duration store_delay = 50ms;
constexpr std::size_t unstored_bytes_max = std::size_t{1} << 20;  // These are still in the cache.

// A sellers.json can take much memory, so all of them share a few turns.
std::string turn_for(const crawl::Visit& visit) {
  std::string domain = crawl::domain_of(visit.url());
  if (visit.known().source.kind != Kind::sellers_json) return domain;
  return "sellers/" + std::to_string(std::hash<std::string>{}(domain) % sellers_lanes);
}

std::string product_in(const std::string& user_agent) {
  return user_agent.substr(0, user_agent.find_first_of("/ "));
}

}  // namespace

Crawler::Crawler(Loop& loop, adstxt::Directory& directory, const Settings& settings)
    : directory_{directory},
      settings_{settings},
      jobs_max_{settings.parallelism * visits_per_fetch_max},
      turns_{settings.host_pause},
      robots_{product_in(settings.network.user_agent)},
      turn_timer_{loop},
      store_timer_{loop},
      fetcher_{loop, settings.network} {
  allow_many_files();  // For 500 sockets and their name look-ups.
}

adstxt::Entry Crawler::recall(const adstxt::Source& source) const {
  return directory_.entry(source).value_or(adstxt::Entry{source});
}

bool Crawler::has_room() const {
  return fetching_ + turns_.ready_count() < settings_.parallelism && jobs_.size() < jobs_max_;
}

void Crawler::visit(adstxt::Entry known, Done done) {
  const auto [place, is_new] = ids_.try_emplace(known.source, ++next_id_);
  const Id id = place->second;
  if (is_new) {
    Job& job = jobs_.emplace(id, Job{{std::move(known), settings_.rules, robots_}}).first->second;
    turns_.ask(job.turn = turn_for(job.visit), id);
    wake();
  }
  jobs_.at(id).callbacks.push_back(std::move(done));
}

void Crawler::wake() {
  if (!std::exchange(is_woken_, true)) turn_timer_.after(0ms, [this] { grant_turns(); });
}

void Crawler::grant_turns() {
  is_woken_ = true;
  on_room();
  const SteadyTime now = read_clocks().steady;
  while (fetching_ < settings_.parallelism) {
    const auto id = turns_.grant(now);
    if (!id) break;
    ++fetching_;
    step(*id);
  }
  is_woken_ = false;
  const auto next = turns_.end_of_next_pause();
  if (next && fetching_ < settings_.parallelism)
    turn_timer_.after(*next - now, [this] { grant_turns(); });
}

// The job has its turn, and keeps it for as long as it stays with that domain.
void Crawler::step(Id id) {
  Job& job = jobs_.at(id);
  const WallTime now = read_clocks().wall;
  if (std::string turn = job.visit.change() ? job.turn : turn_for(job.visit); turn != job.turn) {
    end_turn(job);
    return turns_.ask(job.turn = std::move(turn), id);
  }
  auto fetch = job.visit.request(now);
  if (!fetch) {
    end_turn(job);
    return store_soon(id);
  }
  if (auto excuse = respites_.excuse(job.visit.url(), now)) {
    job.visit.take(*excuse, now);
    return step(id);
  }
  fetcher_.start(*std::move(fetch), [this, id, &job](http_client::Reply& reply) {
    const WallTime then = read_clocks().wall;
    respites_.note(job.visit.url(), reply, then);
    unstored_bytes_ += reply.body.size();
    job.visit.take(reply, then);
    step(id);
  });
}

void Crawler::end_turn(Job& job) {
  --fetching_;
  turns_.release(std::move(job.turn), read_clocks().steady);
  wake();
}

void Crawler::store_soon(Id id) {
  unstored_.push_back(id);
  const bool was_streamed = jobs_.at(id).visit.known().source.kind == Kind::sellers_json;
  if (was_streamed || unstored_bytes_ > unstored_bytes_max) return store();
  if (unstored_.size() == 1) store_timer_.after(store_delay, [this] { store(); });
}

void Crawler::store() {
  store_timer_.cancel();
  unstored_bytes_ = 0;
  const std::vector<Id> ids = std::exchange(unstored_, {});
  std::vector<adstxt::Change> changes;
  std::vector<std::pair<Visited, bool>> results;  // With whether the pointers are still to be read.
  for (const Id id : ids) {
    const adstxt::Change& change = changes.emplace_back(*std::move(jobs_.at(id).visit.change()));
    const auto* file = std::get_if<adstxt::SharedFile>(&change.copy);
    results.emplace_back(Visited{change.source, change.fetch}, file == nullptr);
    if (file != nullptr) results.back().first.pointers = pointers_of(**file, change.source);
  }
  directory_.put(std::move(changes));
  for (auto& [visited, lacks_pointers] : results) {
    if (lacks_pointers) visited.pointers = pointers_of(visited.source);
    const auto job = jobs_.extract(ids_.extract(visited.source).mapped());
    on_visited(visited);
    for (const Done& done : job.mapped().callbacks) done(visited);
  }
  wake();
}

std::vector<Pointer> Crawler::pointers_of(const adstxt::File& file,
                                          const adstxt::Source& source) const {
  std::vector<Pointer> pointers = crawl::pointers_in(file, source);
  if (!settings_.follows_systems) return pointers;
  std::set<std::string_view> systems;
  for (const adstxt::Record& record : file.records) systems.insert(record.system);
  for (const std::string_view system : systems) {
    pointers.push_back({Pointer::Role::system, {Kind::sellers_json, std::string{system}}});
  }
  return pointers;
}

std::vector<Pointer> Crawler::pointers_of(const adstxt::Source& source) const {
  if (source.kind == Kind::sellers_json) return {};
  if (source.kind == Kind::app_listing) {
    const auto app = directory_.app(source.name);
    if (!app || app->developer_host.empty()) return {};
    return {{Pointer::Role::developer, {Kind::app_ads_txt, app->developer_host}}};
  }
  const auto site = directory_.unsorted_site(source);
  if (site && site->has_copy) return pointers_of(site->file, source);
  const std::string root{adstxt::root_of(source.name)};
  if (source.kind != Kind::app_ads_txt || root == source.name) return {};
  return {{Pointer::Role::developer, {Kind::app_ads_txt, root}}};
}

}  // namespace crosstalk::crawler
