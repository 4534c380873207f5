#include "directory/directory.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <tuple>

#include "adstxt/host.hpp"
#include "directory/state.hpp"

namespace crosstalk::adstxt {
namespace {

// From a row of `sources`.
Entry entry_in(const Database::Rows& row) {
  const auto text = [&row](int column) { return std::string{row.bytes(column)}; };
  return {.source = {static_cast<Kind>(row.number(1)), text(2)},
          .fetch = {.outcome = static_cast<Outcome>(row.number(3)),
                    .detail = text(4),
                    .tried_at = row.time(5),
                    .failures = static_cast<std::uint32_t>(row.number(6)),
                    .expires_at = row.time(7),
                    .url = text(8),
                    .downgraded = row.number(9) != 0,
                    .confirmed_at = row.time(10),
                    .etag = text(11),
                    .last_modified = text(12),
                    .checksum = static_cast<std::uint64_t>(row.number(13))},
          .has_copy = row.number(15) != 0,
          .sequence = static_cast<std::uint64_t>(row.number(14))};
}

void append(std::vector<Entry>& entries, Database::Rows rows) {
  while (rows.next()) entries.push_back(entry_in(rows));
}

std::int64_t limit_of(std::size_t count) {
  return static_cast<std::int64_t>(std::min<std::size_t>(count, INT64_MAX));
}

// Nothing if the change brings no copy.
std::optional<Copy> pack(const Change& change, Accounts& accounts, Certifications& certifications) {
  const Kind kind = change.source.kind;
  const auto* file = std::get_if<SharedFile>(&change.copy);
  const auto* sellers = std::get_if<SellerList>(&change.copy);
  const auto* app = std::get_if<App>(&change.copy);
  if (!file && !sellers && !app) return std::nullopt;
  if (sellers && kind == Kind::sellers_json) return Copy{sellers->bytes()};
  if (app && kind == Kind::app_listing) return Copy{pack_app(*app)};
  if (file && (kind == Kind::ads_txt || kind == Kind::app_ads_txt)) {
    return pack_file(**file, change.source, accounts, certifications);
  }
  throw std::logic_error{"The copy is not of its source's kind."};
}

void store(Database& database, const Change& change, const std::optional<Copy>& copy,
           std::uint64_t sequence) {
  const auto& [kind, name] = change.source;
  const Fetch& fetch = change.fetch;
  const bool keeps = std::holds_alternative<Keep>(change.copy);
  database.run("put_source", kind, name, fetch.outcome, fetch.detail, fetch.tried_at,
               fetch.failures, fetch.expires_at, fetch.url, fetch.downgraded, fetch.confirmed_at,
               fetch.etag, fetch.last_modified, fetch.checksum, sequence, copy.has_value(), keeps);
  if (copy) {
    database.run("put_copy", kind, name, copy->content, copy->declarations, copy->remainder);
  } else if (!keeps) {
    database.run("remove_copy", kind, name);
  }
}

}  // namespace

Directory::Directory(const std::filesystem::path& folder, Mode mode)
    : state_{std::make_unique<State>(folder, mode)} {}

Directory::~Directory() = default;

std::size_t Directory::add(std::span<const Source> sources) {
  const std::lock_guard turn{state_->turn};
  std::size_t added = 0;
  state_->database.transaction([&] {
    for (const auto& [kind, name] : sources)
      added += state_->database.run("add_source", kind, name);
  });
  return added;
}

void Directory::put(std::vector<Change> changes, const std::map<std::string, std::string>& notes) {
  State& state = *state_;
  const std::lock_guard turn{state.turn};
  const absl::Cleanup settle = [&state] { state.index.settle(); };
  Accounts& accounts = state.index.accounts();
  Database& database = state.database;
  std::vector<std::optional<Copy>> copies;
  std::uint64_t sequence = state.sequence;
  database.transaction([&] {
    for (Change& change : changes) {
      const auto& copy = copies.emplace_back(pack(change, accounts, state.certifications));
      store(database, change, copy, ++sequence);
      if (copy) change.copy = Keep{};  // Frees the original, which may be large.
    }
    for (const AccountNumber number : accounts.fresh()) {
      database.run("put_account", number, accounts.name(number));
    }
    for (auto number = state.certifications_stored; number < state.certifications.size();
         ++number) {
      database.run("put_certification", number, state.certifications.text(number));
    }
    for (const auto& [name, value] : notes) database.run("put_note", name, value);
    database.run("set_progress", sequence);
  });
  state.certifications_stored = state.certifications.size();
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const auto& [source, fetch, effect] = changes[at];
    if (copies[at]) {
      state.install(source, fetch, copies[at]->content, copies[at]->declarations);
    } else if (std::holds_alternative<Keep>(effect)) {
      state.index.keep(source, fetch);
    } else {
      state.index.drop(source, fetch);
    }
  }
  state.sequence = sequence;
}

void Directory::remove(std::span<const Source> sources) {
  const std::lock_guard turn{state_->turn};
  Database& database = state_->database;
  database.transaction([&] {
    for (const auto& [kind, name] : sources) {
      database.run("remove_copy", kind, name);
      database.run("remove_source", kind, name);
    }
    database.run("set_progress", state_->sequence + 1);
  });
  for (const Source& source : sources) state_->index.remove(source);
  state_->index.settle();
  ++state_->sequence;
}

std::optional<Entry> Directory::entry(const Source& source) const {
  const std::lock_guard turn{state_->turn};
  auto row = state_->database.query("entry", source.kind, source.name);
  return row.next() ? std::optional{entry_in(row)} : std::nullopt;
}

std::optional<Site> Directory::site(const Source& source) const {
  auto site = unsorted_site(source);
  if (!site) return site;
  std::ranges::sort(site->file.records, {}, [](const Record& record) {
    return std::tie(record.system, record.account, record.relationship);
  });
  return site;
}

std::optional<Site> Directory::unsorted_site(const Source& source) const {
  const std::lock_guard turn{state_->turn};
  auto row = state_->database.query("entry", source.kind, source.name);
  if (!row.next()) return std::nullopt;
  Site site{entry_in(row)};
  if (source.kind != Kind::ads_txt && source.kind != Kind::app_ads_txt) return site;
  if (auto copy = state_->database.query("copy", source.kind, source.name); copy.next()) {
    site.file =
        unpack_file(copy.bytes(0), copy.bytes(1), state_->index.accounts(), state_->certifications);
  }
  return site;
}

std::optional<Site> Directory::site_or_root(const Source& source) const {
  if (auto own = site(source)) return own;
  return site({source.kind, std::string{root_of(source.name)}});
}

std::optional<App> Directory::app(const std::string& listing_name) const {
  const Index::Reader reader{index()};
  const HeldApp* held = reader.app(listing_name);
  return held != nullptr && held->has_copy ? std::optional{held->app} : std::nullopt;
}

std::optional<std::string> Directory::note(const std::string& name) const {
  const std::lock_guard turn{state_->turn};
  auto row = state_->database.query("note", name);
  return row.next() ? std::optional<std::string>{row.bytes(0)} : std::nullopt;
}

std::vector<Entry> Directory::due(WallTime now, std::size_t count_max, const Entry* after) const {
  const std::lock_guard turn{state_->turn};
  Database& database = state_->database;
  std::vector<Entry> entries;
  const WallTime since = after == nullptr ? WallTime::min() : after->fetch.expires_at;
  if (after != nullptr && since <= now) {
    auto row = database.query("id", after->source.kind, after->source.name);
    const std::int64_t id = row.next() ? row.number(0) : 0;
    append(entries, database.query("due_with", since, id, limit_of(count_max)));
  }
  append(entries, database.query("due_between", since, now, limit_of(count_max - entries.size())));
  return entries;
}

std::optional<WallTime> Directory::next_expiry() const {
  const std::lock_guard turn{state_->turn};
  auto row = state_->database.query("next_expiry");
  return row.next() ? std::optional{row.time(0)} : std::nullopt;
}

std::vector<Entry> Directory::changed_after(std::uint64_t sequence, std::size_t count_max) const {
  const std::lock_guard turn{state_->turn};
  std::vector<Entry> entries;
  append(entries, state_->database.query("changed_after", sequence, limit_of(count_max)));
  return entries;
}

std::uint64_t Directory::sequence() const { return state_->sequence; }

const Index& Directory::index() const { return state_->index; }

}  // namespace crosstalk::adstxt
