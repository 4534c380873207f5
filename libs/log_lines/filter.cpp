#include "log_lines/filter.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <stdexcept>

namespace crosstalk::log_lines {
namespace {

std::shared_ptr<const RE2> compile(const std::string& text) {
  if (text.empty()) return nullptr;
  RE2::Options options{RE2::Latin1};  // Or a dot would not match bytes that are not UTF-8.
  options.set_log_errors(false);
  auto expression = std::make_shared<const RE2>(text, options);
  if (expression->ok()) return expression;
  throw std::invalid_argument{
      fmt::format("\"{}\" is not a regular expression ({})", text, expression->error())};
}

}  // namespace

Filter::Filter(const std::string& allow, const std::string& deny)
    : allow_{compile(allow)}, deny_{compile(deny)} {}

bool Filter::admits(std::string_view channel) const {
  const re2::StringPiece name{channel.data(), channel.size()};
  return (!allow_ || RE2::FullMatch(name, *allow_)) && (!deny_ || !RE2::FullMatch(name, *deny_));
}

}  // namespace crosstalk::log_lines
