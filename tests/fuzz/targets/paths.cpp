#include <absl/strings/ascii.h>

#include "../target.hpp"
#include "core/text.hpp"
#include "crawl/robots.hpp"
#include "log_lines/pattern.hpp"
#include "log_lines/rotation.hpp"

namespace crosstalk::fuzz {
namespace {

using log_lines::Pattern;
using log_lines::Record;

std::string name_of(Pattern& pattern, std::string_view line, WallTime time) {
  std::string name;
  pattern.append_to(name, Record::of_line(line, time), time);
  return name;
}

void require_safe(std::string_view path) {
  require(path.size() <= 1024, "a path fits S3");
  require(path.find('\0') == path.npos, "a path has no NUL");
  for (const std::string_view name : split(path, '/')) {
    require(!name.empty() && !name.starts_with('.'),
            "a path stays in its folder, and is not hidden");
    require(name.size() <= 255, "a name fits a file system");
  }
}

// A pattern, and then a log line.
void check_pattern(std::string_view input) {
  const std::string_view text = take(input);
  auto pattern = attempt<std::invalid_argument>([&] { return Pattern{text}; });
  if (!pattern) return;

  const std::string name = name_of(*pattern, input, today);
  require_safe(name);
  require_safe(log_lines::with_counter(name, UINT64_MAX));
  require(std::ranges::count(name, '/') == std::ranges::count(name_of(*pattern, "", today), '/'),
          "a value adds no folder");

  const std::string later = name_of(*pattern, input, today + 100 * 24h + 3h + 5min + 7s);
  require_safe(later);
  require(pattern->has_time_codes() || later == name, "only a time code depends on the time");
  require(name_of(*pattern, input, today) == name, "earlier records leave no trace");
}

// By a table of which start of the pattern matches which start of the path.
bool plainly_matches(std::string_view pattern, std::string_view path) {
  const bool to_the_end = pattern.ends_with('$');
  if (to_the_end) pattern.remove_suffix(1);
  std::vector<char> matched(path.size() + 1);
  matched[0] = 1;
  for (const char wanted : pattern) {
    std::vector<char> next(path.size() + 1);
    next[0] = static_cast<char>(wanted == '*' && matched[0]);
    for (std::size_t size = 1; size <= path.size(); ++size) {
      next[size] = static_cast<char>(wanted == '*' ? matched[size] || next[size - 1]
                                                   : matched[size - 1] && path[size - 1] == wanted);
    }
    matched = std::move(next);
  }
  return to_the_end ? matched.back() != 0 : std::ranges::count(matched, 1) > 0;
}

// One rule of a robots.txt, and then a path.
void check_robots_rule(std::string_view input) {
  const std::string pattern = '/' + std::string{take(input).substr(0, 64)};
  const std::string path = '/' + std::string{input.substr(0, 64)};
  const auto is_plain = [](char c) { return absl::ascii_isgraph(c) && c != '%' && c != '#'; };
  if (!std::ranges::all_of(pattern + path, is_plain)) return;
  const crawl::Robots robots{"User-agent: *\nDisallow: " + pattern, "crosstalk"};
  require(robots.allows(path) != plainly_matches(pattern, path), "a rule bars what it matches");
}

// A path, and then a whole robots.txt.
void check_robots(std::string_view input) {
  const std::string_view path = take(input);
  const std::string with_another =
      std::string{input} + "\nAllow: /x\nUser-agent: other\nDisallow: /";
  const std::string without = std::string{input} + "\nAllow: /x";
  require(crawl::Robots{with_another, "crosstalk"}.allows(path) ==
              crawl::Robots{without, "crosstalk"}.allows(path),
          "another crawler's rules change nothing");
}

}  // namespace

Target paths_target() {
  return {{'p', check_pattern}, {'r', check_robots_rule}, {'R', check_robots}};
}

}  // namespace crosstalk::fuzz
