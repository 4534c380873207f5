#include "directory/state.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <system_error>

#include "queries/queries.hpp"

namespace crosstalk::adstxt {
namespace {

constexpr std::int64_t format_version = 1;

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder) {
  std::error_code error;
  if (std::filesystem::create_directories(folder, error)) {
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  }
  descriptor_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor_ < 0) {
    throw std::system_error{error ? error : std::error_code{errno, std::generic_category()},
                            "Cannot open the folder " + folder.string()};
  }
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  ::close(descriptor_);
  throw std::runtime_error{
      fmt::format("Another inventory or crawl is writing to {}. Give each its own adstxt.folder.",
                  folder.string())};
}

FolderLock::~FolderLock() { ::close(descriptor_); }

Directory::State::State(const std::filesystem::path& folder, Mode mode)
    : lock{mode == Mode::write ? std::make_unique<FolderLock>(folder) : nullptr},
      database{folder / "directory.sqlite", mode == Mode::write} {
  // A reader stays in one transaction, since a writer gives account numbers new meanings.
  if (mode == Mode::read) database.run_script("BEGIN");
  check_version(mode);
  try {
    load();
  } catch (const std::out_of_range&) {
    database.fail("it is damaged. Remove the folder, and all is crawled again.");
  }
  // Only now, since loading would fill a cache with pages that nobody reads again.
  database.run_script(queries::sql("directory", "enlarge_cache"));
}

void Directory::State::check_version(Mode mode) {
  const std::int64_t version = [this] {
    auto row = database.query("version");
    return row.next() ? row.number(0) : 0;
  }();
  if (version > format_version) {
    database.fail(fmt::format("its format is {}, from a newer Crosstalk. This one reads up to {}.",
                              version, format_version));
  }
  if (mode == Mode::read) return;
  database.run_script(queries::sql("directory", "prepare_to_write"));
  if (version == 0) {
    database.transaction([this] { database.run_script(queries::sql("directory", "create")); });
  }
}

void Directory::State::load() {
  for (auto row = database.query("progress"); row.next();) {
    sequence = row.number(0);
    index.accounts().expect(row.number(1));
  }
  for (auto row = database.query("everything"); row.next();) {
    const Source source{static_cast<Kind>(row.number(0)), std::string{row.bytes(1)}};
    const Fetch fetch{.outcome = static_cast<Outcome>(row.number(2)), .confirmed_at = row.time(3)};
    if (row.number(4) != 0) {
      install(source, fetch, row.bytes(5), row.bytes(6));
    } else if (fetch.outcome != Outcome::pending) {
      index.drop(source, fetch);
    }
  }
  for (auto row = database.query("accounts"); row.next();) {
    index.accounts().restore(row.number(0), row.bytes(1));
  }
  if (!index.accounts().finish_restoring()) throw std::out_of_range{"An account has no name."};
  for (auto row = database.query("certifications"); row.next();) {
    certifications.number_of(row.bytes(0));
  }
  certifications_stored = certifications.size();
  index.settle();
}

void Directory::State::install(const Source& source, const Fetch& fetch, std::string_view content,
                               std::string_view declarations) {
  if (source.kind == Kind::app_listing) return index.set_app(source, fetch, unpack_app(content));
  if (source.kind == Kind::sellers_json) {
    return index.set_sellers(source, fetch, SellerList{std::string{content}});
  }
  if (!PackedRecords::is_whole(content)) throw std::out_of_range{"Records are cut off."};
  index.set_file(source, fetch, content, declarations);
}

}  // namespace crosstalk::adstxt
