#include "crawler/delivery.hpp"

#include <deque>
#include <vector>

#include "adstxt/declarations.hpp"
#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "loop/loop.hpp"

namespace crosstalk::crawler {
namespace {

using crawl::Rows;

constexpr std::size_t records_per_batch = 2000;

// The file that speaks for a host.
std::optional<adstxt::Site> site_for(const std::string& host, const Harvest::Origin& origin,
                                     const adstxt::Directory& directory) {
  auto site = directory.unsorted_site(origin.source);
  const std::string root{adstxt::root_of(host)};
  if (!site || !origin.is_listed || host == root) return site;
  if (origin.source.kind == adstxt::Kind::app_ads_txt) {
    return site->has_copy ? std::move(site) : directory.unsorted_site({origin.source.kind, root});
  }
  std::string longest;
  for (const std::string& declared :
       adstxt::Declarations::of(site->file, origin.source).subdomains) {
    if (adstxt::is_within(host, declared) && declared.size() > longest.size()) longest = declared;
  }
  auto own =
      longest.empty() ? std::nullopt : directory.unsorted_site({origin.source.kind, longest});
  return own && own->has_copy ? std::move(own) : std::move(site);
}

// Before each write to a store that accumulates, the directory notes where the write begins and
// ends. Whoever finds that note asks the store whether the write happened.
class Bookmark {
 public:
  Bookmark(const Harvest& harvest, const StoreSpec& spec, adstxt::Directory& directory)
      : directory_{directory},
        key_{"store " + spec.name},
        completion_key_{"completed " + spec.name},
        pass_{std::to_string(epoch_ms(harvest.started_at))} {}

  void expect(std::span<const Rows> domains) {
    const Rows& first = domains.front();
    save(std::string{domains.back().source} + ' ' + std::string{first.source} + ' ' +
         std::to_string(epoch_ms(first.fetched_at)));
  }
  void pass_beyond(std::string_view host) { save(std::string{host}); }

  // When the store last had a whole pass.
  WallTime completed_at() const {
    return from_epoch_ms(parse_number(directory_.note(completion_key_).value_or("")).value_or(0));
  }
  void complete() {
    directory_.put({}, {{completion_key_, std::to_string(epoch_ms(read_clocks().wall))}});
  }

  // The first host that the store still needs.
  auto resume(const Harvest& harvest, Store& store) const {
    const std::string note = directory_.note(key_).value_or("");
    const auto words = split(note, ' ');
    if (words[0] != pass_) return harvest.hosts.begin();
    const bool is_written =
        words.size() == 2 ||
        store.holds({words.at(2), from_epoch_ms(parse_number(words.at(3)).value())});
    return is_written ? harvest.hosts.upper_bound(std::string{words[1]})
                      : harvest.hosts.lower_bound(std::string{words[2]});
  }

 private:
  void save(const std::string& place) { directory_.put({}, {{key_, pass_ + ' ' + place}}); }

  adstxt::Directory& directory_;
  std::string key_;
  std::string completion_key_;
  std::string pass_;
};

void write(std::span<const Rows> domains, Store& store, Bookmark& bookmark, Delivered& delivered) {
  if (domains.empty()) return;
  try {
    if (store.accumulates()) bookmark.expect(domains);
    store.write(domains);
    delivered.domains += domains.size();
    for (const Rows& rows : domains) delivered.records += rows.records.size();
  } catch (const Refused& refusal) {
    if (domains.size() > 1) {
      for (const Rows& rows : domains) write({&rows, 1}, store, bookmark, delivered);
    } else if (++delivered.refused == 1) {
      delivered.first_refusal = std::string{domains[0].source} + ": " + refusal.what();
    }
  }
  if (store.accumulates()) bookmark.pass_beyond(domains.back().source);
}

}  // namespace

void deliver(const Harvest& harvest, const StoreSpec& spec, adstxt::Directory& directory,
             Delivered& delivered, const std::stop_token& stop) {
  const std::unique_ptr<Store> store = spec.make();
  Bookmark bookmark{harvest, spec, directory};
  if (!store->accumulates()) delivered = {};
  auto next = store->accumulates() ? bookmark.resume(harvest, *store) : harvest.hosts.begin();
  const WallTime completed_at = bookmark.completed_at();
  // A last good copy has its rows in the store already, unless the store missed that pass.
  const auto has_already = [&](const Rows& rows) {
    return store->accumulates() && rows.fetched_at < harvest.started_at &&
           (rows.fetched_at <= completed_at || store->holds(rows));
  };
  while (next != harvest.hosts.end()) {
    if (stop.stop_requested()) return;
    std::deque<adstxt::File> files;
    std::vector<Rows> batch;
    for (std::size_t size = 0; size < records_per_batch && next != harvest.hosts.end(); ++next) {
      auto site = site_for(next->first, next->second, directory);
      if (!site || site->file.records.empty()) continue;
      if (has_already({next->first, site->fetch.confirmed_at})) continue;
      const adstxt::File& file = files.emplace_back(std::move(site->file));
      batch.push_back({next->first, site->fetch.confirmed_at, file.records});
      size += file.records.size();
    }
    write(batch, *store, bookmark, delivered);
  }
  store->finish();
  if (store->accumulates()) bookmark.complete();
}

}  // namespace crosstalk::crawler
