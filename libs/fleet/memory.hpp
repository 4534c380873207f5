#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace crosstalk::fleet {

// What the manager must still know after a restart: values by section and key. A change counts at
// once and is stored later, so that stopping works while the database is away.
class Memory {
 public:
  // An empty value is no entry.
  struct Entry {
    std::string section;
    std::string key;
    std::string value;

    bool operator==(const Entry&) const = default;
  };
  using Section = std::map<std::string, std::string>;

  // Takes what the database holds, except where a change is still to be stored.
  void load(const std::vector<Entry>& stored);

  const std::string& get(const std::string& section, const std::string& key) const;
  const Section& section(const std::string& name) const;
  std::vector<std::string> section_names() const;

  void set(const std::string& section, const std::string& key, const std::string& value);
  void clear(const std::string& section);

  // Whether the database is known to agree with get().
  bool is_stored(const std::string& section, const std::string& key) const;
  bool has_changes() const { return !changed_.empty() || !storing_.empty(); }

  // Changes to store, or none until the outcome of the last ones has been given.
  std::vector<Entry> take_changes();
  void finish_storing(bool succeeded);

 private:
  using Place = std::pair<std::string, std::string>;

  std::map<std::string, Section> sections_;
  std::set<Place> changed_;
  std::set<Place> storing_;
};

}  // namespace crosstalk::fleet
