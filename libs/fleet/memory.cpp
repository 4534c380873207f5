#include "fleet/memory.hpp"

namespace crosstalk::fleet {

void Memory::load(const std::vector<Entry>& stored) {
  std::map<std::string, Section> loaded;
  for (const auto& [name, key, value] : stored) {
    if (is_stored(name, key)) loaded[name][key] = value;
  }
  for (const auto& [name, entries] : sections_) {
    for (const auto& [key, value] : entries) {
      if (!is_stored(name, key)) loaded[name][key] = value;
    }
  }
  sections_ = std::move(loaded);
}

const std::string& Memory::get(const std::string& section_name, const std::string& key) const {
  static const std::string none;
  const Section& entries = section(section_name);
  const auto found = entries.find(key);
  return found == entries.end() ? none : found->second;
}

const Memory::Section& Memory::section(const std::string& name) const {
  static const Section none;
  const auto found = sections_.find(name);
  return found == sections_.end() ? none : found->second;
}

std::vector<std::string> Memory::section_names() const {
  std::vector<std::string> names;
  names.reserve(sections_.size());
  for (const auto& [name, entries] : sections_) names.push_back(name);
  return names;
}

void Memory::set(const std::string& section, const std::string& key, const std::string& value) {
  if (get(section, key) == value) return;
  changed_.emplace(section, key);
  Section& entries = sections_[section];
  entries[key] = value;
  if (value.empty()) entries.erase(key);
  if (entries.empty()) sections_.erase(section);
}

void Memory::clear(const std::string& section_name) {
  for (const auto& [key, value] : section(section_name)) changed_.emplace(section_name, key);
  sections_.erase(section_name);
}

bool Memory::is_stored(const std::string& section, const std::string& key) const {
  const Place place{section, key};
  return !changed_.contains(place) && !storing_.contains(place);
}

std::vector<Memory::Entry> Memory::take_changes() {
  std::vector<Entry> changes;
  if (!storing_.empty()) return changes;
  std::swap(changed_, storing_);
  changes.reserve(storing_.size());
  for (const auto& [name, key] : storing_) changes.push_back({name, key, get(name, key)});
  return changes;
}

void Memory::finish_storing(bool succeeded) {
  if (!succeeded) changed_.merge(storing_);
  storing_.clear();
}

}  // namespace crosstalk::fleet
