#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "log_files/turns.hpp"

namespace crosstalk::log_files {

// A file that takes no more records.
struct ClosedFile {
  std::string name;  // Within the folder.
  Path label;
};

// Knows which of a folder's files an output made, and which of those are still open. Each has a
// label on disk, a symbolic link that holds its name, so their number costs no memory.
class Shelf {
 public:
  Shelf(Path folder, const Path& home) : folder_{std::move(folder)}, closed_{home / "closed"} {}

  // The file that takes the records for `name`, in the period that ends then.
  std::optional<std::string> open_file(const Turn& turn, const std::string& name,
                                       WallTime period_end) const;
  // Makes `draft` that file, under the first name that is free, and closes the one before it.
  // Adds what it changed to `touched`.
  void add(const Turn& turn, const Path& draft, const std::string& name, WallTime period_end,
           std::set<Path>& touched) const;
  void close_periods(const Turn& turn, WallTime ended_by) const;

  // These need no turn, and any thread may call them. Oldest first, while `visit` gives true.
  void each_closed(WallTime closed_by, const std::function<bool(const ClosedFile&)>& visit) const;
  std::optional<Descriptor> open(const ClosedFile& file) const;
  // Of loggers that try at once, one does it. Folders left empty go too.
  void remove(const ClosedFile& file) const;
  // Leaves it to the user.
  static void forget(const ClosedFile& file);

 private:
  Path next_closed() const;
  std::string free_name(const std::string& name) const;

  Path folder_;
  Path closed_;
};

}  // namespace crosstalk::log_files
