#include "campaign/markup.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr auto npos = std::string_view::npos;

enum class Dialect { html, vast };

bool is_one_of(char c, std::string_view set) { return set.find(c) != npos; }

// Whether a script is open at the end of `line`.
bool in_script_after(std::string_view line, bool was_in_script) {
  const std::string lowered = lower_case(line);
  const std::size_t opened = lowered.rfind("<script");
  const std::size_t closed = lowered.rfind("</script");
  if (opened == npos) return was_in_script && closed == npos;
  return closed == npos || opened > closed;
}

// What stands for the line end between two lines that are not empty.
std::string_view joint(std::string_view before, std::string_view after, bool in_script,
                       Dialect dialect) {
  const std::string_view code = trim(before);
  if (in_script && !code.empty() && !trim(after).starts_with("</")) {
    const bool may_hold_comment = code.find("//") != npos || code.find("<!--") != npos;
    const bool ends_a_tag = code.ends_with('>') && code.starts_with('<');
    const bool ends_safely = is_one_of(code.back(), ";{,(") && !may_hold_comment;
    if (!ends_safely && !ends_a_tag) return "\n";
  }
  if (is_one_of(before.back(), " \t") || is_one_of(after.front(), " \t")) return "";
  const bool after_tag = before.ends_with('>') || before.ends_with("<![CDATA[");
  const bool before_tag = after.starts_with('<') || after.starts_with("]]>");
  // In HTML, the space between a word and a tag is seen.
  const bool parted = dialect == Dialect::html ? after_tag && before_tag : after_tag || before_tag;
  return parted ? "" : " ";
}

std::string one_line(std::string_view text, Dialect dialect) {
  std::string out;
  out.reserve(text.size());
  std::string_view previous;
  bool in_script = false;
  while (!text.empty()) {
    const auto is_line_end = [](char c) { return c == '\r' || c == '\n'; };
    const std::size_t size = std::ranges::find_if(text, is_line_end) - text.begin();
    const std::string_view line =
        dialect == Dialect::vast ? trim(text.substr(0, size)) : text.substr(0, size);
    text.remove_prefix(std::min(size + 1, text.size()));
    if (line.empty()) continue;
    if (!previous.empty()) {
      in_script = in_script_after(previous, in_script);
      out += joint(previous, line, in_script, dialect);
    }
    out += line;
    previous = line;
  }
  return out;
}

}  // namespace

std::string one_line_html(std::string_view html) { return one_line(html, Dialect::html); }

std::string one_line_vast(std::string_view vast) {
  const std::string joined = one_line(vast, Dialect::vast);
  // An exchange that URL-decodes the document must find "&amp;", not a bare "&".
  constexpr std::string_view ampersand = "%26";
  std::string out;
  std::string_view rest = joined;
  for (std::size_t at = rest.find(ampersand); at != npos; at = rest.find(ampersand)) {
    out += rest.substr(0, at + ampersand.size());
    rest.remove_prefix(at + ampersand.size());
    if (!rest.starts_with("amp;")) out += "amp;";
  }
  out += rest;
  return out;
}

std::string vast_wrapper(std::string_view url, std::string_view version) {
  return fmt::format(R"(<VAST version="{}"><Ad id="1"><Wrapper><AdSystem>Crosstalk</AdSystem>)"
                     "<VASTAdTagURI><![CDATA[{}]]></VASTAdTagURI><Impression></Impression>"
                     "<Creatives></Creatives></Wrapper></Ad></VAST>",
                     version, url);
}

std::string with_price(const std::string& text, Money price) {
  if (text.find("creative_ad_price") == npos) return text;
  const std::string cpm = price.cpm_text();
  return absl::StrReplaceAll(text, {{"{creative_ad_price}", cpm},
                                    {"{creative_ad_price_enc}", cpm},
                                    {"%7Bcreative_ad_price%7D", cpm}});
}

std::optional<std::string_view> guess_mime_type(std::string_view html) {
  struct Clue {
    std::string_view text;
    std::string_view mime_type;
  };
  static constexpr auto clues = std::to_array<Clue>({
      {"<script", "text/javascript"},
      {".jpg", "image/jpg"},
      {".mp4", "video/mp4"},
      {".css", "text/css"},
      {".gif", "image/gif"},
      {".svg", "image/svg+xml"},
      {".xml", "application/xml"},
      {".png", "image/png"},
      {".jpeg", "image/jpg"},
      {".js", "text/javascript"},
      {".ogv", "video/ogg"},
  });
  const std::string lowered = lower_case(html);
  for (const Clue& clue : clues) {
    if (lowered.find(clue.text) != npos) return clue.mime_type;
  }
  return std::nullopt;
}

std::optional<std::string_view> harmful_setting_in(std::string_view text) {
  static constexpr auto names = std::to_array<std::string_view>({
      "$AWSACCESSKEY",
      "$AWSSECRETKEY",
      "$FRAUDKEY",
      "$ADX_EKEY",
      "$ADX_IKEY",
      "$OPENX_EKEY",
      "$OPENX_IKEY",
      "$GOOGLE_EKEY",
      "$GOOGLE_IKEY",
      "$AWSKINESIS_STREAM",
      "$AWSKINESIS_PARTITION",
      "AWSKINESIS_SHARD",
      "AWSKINESIS_RECORDS",
      "AWS_KINESIS_ITERATOR",
  });
  for (const std::string_view name : names) {
    if (text.find(name) != npos) return name;
  }
  return std::nullopt;
}

}  // namespace crosstalk::campaign
