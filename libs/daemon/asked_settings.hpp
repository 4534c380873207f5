#pragma once

#include <map>
#include <string>
#include <string_view>

#include "daemon/config.hpp"

namespace crosstalk {

// While it lives, it collects the keys that any Config is asked for on its thread. A daemon has no
// other list of its settings.
class AskedSettings {
 public:
  AskedSettings();
  ~AskedSettings();
  AskedSettings(const AskedSettings&) = delete;
  AskedSettings& operator=(const AskedSettings&) = delete;

  // For Config. Does nothing unless a collection is under way.
  static void note(std::string_view key, std::string_view fallback);

  // Each key with its fallback, whose variables are not replaced.
  const std::map<std::string, std::string>& defaults() const { return defaults_; }

  // Unknown members are other programs' business, unless one is nearly the name of a setting that
  // the file lacks: a cap or a password would then silently not be in force.
  void reject_misspellings(Config& config) const;

 private:
  AskedSettings* outer_;
  std::map<std::string, std::string> defaults_;
};

}  // namespace crosstalk
