#include "crawler/pass.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <sstream>

#include "adstxt/host.hpp"
#include "core/backoff.hpp"
#include "crawler/pause.hpp"

namespace crosstalk::crawler {
namespace {

using Role = crawl::Pointer::Role;

constexpr const char* note_name = "pass";
constexpr std::size_t skipped_rows_shown = 5;
constexpr int items_per_feed_max = 1000;  // So that passing over finished ones stalls no fetch.

std::string list_note_of(const std::string& store) { return "list " + store; }

// With a `keeper`, the list is noted there for the day on which the store fails.
Pass::Input read_into(std::vector<std::string>& hosts, const StoreSpec& spec,
                      adstxt::Directory* keeper) {
  try {
    crawl::DomainList list = spec.make()->read();
    if (keeper != nullptr) {
      keeper->put({}, {{list_note_of(spec.name), fmt::to_string(fmt::join(list.hosts, " "))}});
    }
    const std::size_t skipped = list.skipped.size();
    list.skipped.resize(std::min(skipped, skipped_rows_shown));
    std::ranges::move(list.hosts, std::back_inserter(hosts));
    return {spec.name, list.hosts.size(), skipped, std::move(list.skipped)};
  } catch (const std::exception& failure) {
    return {.store = spec.name, .error = failure.what()};
  }
}

// Or the pass would replace the output file with one that lacks a failing store's domains.
void add_last_lists(std::vector<std::string>& hosts, std::vector<Pass::Input>& inputs,
                    const adstxt::Directory& directory) {
  for (Pass::Input& input : inputs) {
    if (input.error.empty()) continue;
    std::istringstream list{directory.note(list_note_of(input.store)).value_or("")};
    for (std::string host; list >> host; ++input.domains) hosts.push_back(host);
  }
}

}  // namespace

Pass::Pass(Loop& loop, adstxt::Directory& directory, Crawler& crawler, const Settings& settings,
           Options options, Task on_end)
    : loop_{loop},
      directory_{directory},
      crawler_{crawler},
      settings_{settings},
      options_{std::move(options)},
      on_end_{std::move(on_end)},
      resume_timer_{loop} {
  threads_.emplace_back([this, hosts = options_.hosts]() mutable {
    std::vector<Input> inputs;
    inputs.reserve(settings_.read_stores.size());
    adstxt::Directory* keeper = settings_.read_stores.size() > 1 ? &directory_ : nullptr;
    for (const StoreSpec& spec : settings_.read_stores) {
      inputs.push_back(read_into(hosts, spec, keeper));
    }
    loop_.post([this, inputs = std::move(inputs), hosts = std::move(hosts)]() mutable {
      progress_.inputs = std::move(inputs);
      begin(std::move(hosts));
    });
  });
}

void Pass::begin(std::vector<std::string> hosts) {
  if (hosts.empty() && options_.app_urls.empty()) return end();
  add_last_lists(hosts, progress_.inputs, directory_);
  std::uint64_t checksum = 0;  // The same in any order, since a query promises none.
  for (const auto* names : {&hosts, &options_.app_urls}) {
    for (const std::string& name : *names) {
      checksum +=
          XXH3_64bits_withSeed(name.data(), name.size(), static_cast<int>(settings_.listed_kind));
    }
  }
  if (!open(checksum)) return end();
  for (std::string& host : hosts) {
    const adstxt::Source source = crawl::first_source(settings_.listed_kind, host);
    enter({source});
    harvest_.hosts.try_emplace(std::move(host), Harvest::Origin{source, true});
  }
  for (const std::string& url : options_.app_urls) {
    enter({{adstxt::Kind::app_listing, adstxt::listing_name_of(url)}, true, url});
  }
  progress_.phase = Phase::fetching;
  feed();
}

// Takes up the last pass or starts one. False if none is due.
bool Pass::open(std::uint64_t list_checksum) {
  std::int64_t started_ms = 0;
  bool is_finished = false;
  std::istringstream{directory_.note(note_name).value_or("")} >> started_ms >> first_sequence_ >>
      list_checksum_ >> is_finished;
  const WallTime now = read_clocks().wall;
  progress_.started_at = harvest_.started_at = from_epoch_ms(started_ms);
  const bool is_current = list_checksum_ == list_checksum && harvest_.started_at <= now &&
                          now - harvest_.started_at < settings_.pass_interval;
  if (is_current && is_finished && options_.only_if_due) return false;
  if (is_current && !is_finished && !options_.starts_over) return true;
  progress_.started_at = harvest_.started_at = now;
  first_sequence_ = directory_.sequence();
  list_checksum_ = list_checksum;
  save(false);
  return true;
}

void Pass::save(bool is_finished) {
  directory_.put({}, {{note_name, fmt::format("{} {} {} {:d}", epoch_ms(harvest_.started_at),
                                              first_sequence_, list_checksum_, is_finished)}});
}

void Pass::enter(Item item) {
  if (!entered_.insert(item.source).second) return;
  ++progress_.total;
  queue_.push_back(std::move(item));
}

void Pass::feed() {
  const WallTime now = read_clocks().wall;
  for (int fed = 0; !queue_.empty() && crawler_.has_room(); ++fed) {
    if (fed == items_per_feed_max) return resume_timer_.after(0ms, [this] { feed(); });
    const Item item = std::move(queue_.front());
    queue_.pop_front();
    adstxt::Entry known = crawler_.recall(item.source);
    const bool is_done = known.sequence > first_sequence_;
    const bool is_recent_app =
        !item.app_url.empty() && known.has_copy && now < known.fetch.expires_at;
    if (is_done || is_recent_app || crawl::is_asked_to_wait(known.fetch, now)) {
      progress_.done_earlier += is_done ? 1 : 0;
      count(item, known.fetch.outcome, crawler_.pointers_of(item.source));
      continue;
    }
    if (known.fetch.url.empty()) known.fetch.url = item.app_url;
    crawler_.visit(std::move(known), [this, item](const Crawler::Visited& visited) {
      count(item, visited.fetch.outcome, visited.pointers);
    });
  }
}

void Pass::count(const Item& item, adstxt::Outcome outcome,
                 const std::vector<crawl::Pointer>& pointers) {
  ++progress_.outcomes.at(static_cast<std::size_t>(outcome));
  for (const auto& [role, source] : pointers) {
    if (!item.leads_on && role != Role::system) continue;
    enter({source, role != Role::partner});
    // A row does not say which kind of file it is from, so one crawl writes only one kind.
    const bool stands_in = role == Role::developer && item.source.kind == source.kind;
    if (source.kind == settings_.listed_kind && !stands_in) {
      harvest_.hosts.try_emplace(source.name, Harvest::Origin{source, role == Role::developer});
    }
  }
  if (++progress_.done == progress_.total) write();
}

void Pass::write() {
  progress_.phase = Phase::writing;
  entered_.clear();
  for (const StoreSpec& spec : settings_.write_stores) progress_.outputs.push_back({spec.name});
  for (std::size_t place = 0; place < progress_.outputs.size(); ++place) {
    threads_.emplace_back([this, place](const std::stop_token& stop) { write_to(place, stop); });
  }
  if (progress_.outputs.empty()) end();
}

// On a thread for this store alone, so that none waits for another.
void Pass::write_to(std::size_t place, const std::stop_token& stop) {
  const StoreSpec& spec = settings_.write_stores[place];
  const SteadyTime deadline = read_clocks().steady + options_.store_patience;
  Output output{spec.name};
  for (Backoff backoff{250ms, 30s}; !output.has_ended;) {
    output.error.clear();
    try {
      deliver(harvest_, spec, directory_, output.delivered, stop);
    } catch (const std::exception& failure) {
      output.error = failure.what();
    }
    if (stop.stop_requested()) return;
    const Duration wait = backoff.next();
    output.has_ended = output.error.empty() || read_clocks().steady + wait > deadline;
    loop_.post([this, place, output] {
      progress_.outputs[place] = output;
      if (std::ranges::all_of(progress_.outputs, &Output::has_ended)) end();
    });
    if (!output.has_ended) pause_for(wait, stop);
  }
}

void Pass::end() {
  if (progress_.phase == Phase::writing) save(true);
  progress_.phase = Phase::ended;
  harvest_.hosts.clear();
  on_end_();
}

}  // namespace crosstalk::crawler
