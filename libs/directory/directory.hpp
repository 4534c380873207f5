#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "adstxt/file.hpp"
#include "adstxt/sellers.hpp"
#include "adstxt/source.hpp"

namespace crosstalk::adstxt {

class Index;

// What a fetch does to the copy that is held.
struct Keep {};
struct Drop {};
using SharedFile = std::shared_ptr<const File>;  // From parse_and_keep(), and usable.

struct Change {
  Source source;
  Fetch fetch;  // Replaces the stored one whole.
  std::variant<Keep, Drop, SharedFile, SellerList, App> copy;
};

// A source as last known, without its copy.
struct Entry {
  Source source;
  Fetch fetch;
  bool has_copy = false;
  std::uint64_t sequence = 0;  // Of its last put(), rising through all sources. 0 before one.
};

// One host's ads.txt or app-ads.txt as last known.
struct Site : Entry {
  // Empty without a copy. Records are sorted, and have no line numbers or extensions.
  File file;
};

// Everything that was crawled: kept in a folder, and indexed in memory for lookups.
//
// Any thread may call any member. All but index() use the disk, take turns, and throw
// std::runtime_error with the cause. A change is stored whole or not at all, and once its call has
// returned it survives kill -9. Lookups never wait for any of them.
class Directory {
 public:
  enum class Mode {
    write,  // Makes a missing folder. Refused while another process writes to it.
    read,   // As it was when opened, even beside a process that writes.
  };

  // Loads the index, which takes seconds at 100 million records. Refuses a newer format.
  explicit Directory(const std::filesystem::path& folder, Mode mode = Mode::write);
  ~Directory();

  // Enters those that are not there yet as pending and due at once. Gives their number.
  std::size_t add(std::span<const Source> sources);
  // Stores all of them, and the notes, in one transaction: hand over many at a time.
  void put(std::vector<Change> changes, const std::map<std::string, std::string>& notes = {});
  void remove(std::span<const Source> sources);

  std::optional<Entry> entry(const Source& source) const;
  std::optional<Site> site(const Source& source) const;
  // The same in a fraction of the time, with its records in no set order.
  std::optional<Site> unsorted_site(const Source& source) const;
  // The same, but the root's if the host is not there itself, as with "www.".
  std::optional<Site> site_or_root(const Source& source) const;
  std::optional<App> app(const std::string& listing_name) const;
  // What put() last stored under that name, such as a pass's start or a store's position.
  std::optional<std::string> note(const std::string& name) const;

  // Those that have expired by `now`, the longest due first. To page on, pass the last one.
  std::vector<Entry> due(WallTime now, std::size_t count_max, const Entry* after = nullptr) const;
  std::optional<WallTime> next_expiry() const;
  // Those last put after that sequence number, in its order.
  std::vector<Entry> changed_after(std::uint64_t sequence, std::size_t count_max) const;
  // The number of the latest put(). It does not use the disk.
  std::uint64_t sequence() const;

  const Index& index() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::adstxt
