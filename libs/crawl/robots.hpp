#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::crawl {

// The rules of a robots.txt for one crawler, by RFC 9309.
class Robots {
 public:
  // `product` is the crawler's name, without a version.
  Robots(std::string_view text, std::string_view product);

  // `target` is a path with its query.
  bool allows(std::string_view target) const;

 private:
  struct Rule {
    std::string pattern;
    bool allows = false;
  };

  std::vector<Rule> rules_;
};

// The robots.txt of the few stores in use, each for a day.
class RobotsCache {
 public:
  explicit RobotsCache(std::string product) : product_{std::move(product)} {}

  void add(const std::string& host, std::string_view text, WallTime now);
  const Robots* find(const std::string& host, WallTime now) const;

 private:
  std::string product_;
  std::map<std::string, std::pair<WallTime, Robots>> hosts_;
};

}  // namespace crosstalk::crawl
