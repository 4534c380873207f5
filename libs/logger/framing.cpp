#include "logger/framing.hpp"

#include <nlohmann/json.hpp>

#include "log_lines/record.hpp"
#include "protocol/context.hpp"

namespace crosstalk::logger {
namespace {

// A bidder sends text as a JSON string whose closing quote has been replaced by this.
constexpr std::string_view text_ending = R"(,"serialClass":"java.lang.String"})";

std::optional<std::string> text_in(std::string_view body) {
  if (!body.starts_with('"') || !body.ends_with(text_ending)) return std::nullopt;
  body.remove_suffix(text_ending.size());
  const auto text = nlohmann::json::parse(std::string{body} + '"', nullptr, false);
  return text.is_string() ? std::optional{text.get<std::string>()} : std::nullopt;
}

}  // namespace

bool make_line(std::string& line, std::span<const std::string_view> frames, Framing framing) {
  const bool is_pair = frames.size() == 2;
  if (is_pair && frames[1].starts_with("{,") && protocol::is_keep_alive(frames[1])) return false;
  line.clear();
  log_lines::append_escaped(line, frames.front());
  for (const std::string_view field : frames.subspan(1)) {
    line += '\t';
    if (const auto text = is_pair ? text_in(field) : std::nullopt) {
      log_lines::append_escaped(line, *text);
    } else if (is_pair && framing == Framing::rtbkit) {
      log_lines::append_joined(line, field);
    } else {
      log_lines::append_escaped(line, field);
    }
  }
  return true;
}

}  // namespace crosstalk::logger
