#include "campaign/content.hpp"

#include <fmt/core.h>

#include <array>

#include "campaign/markup.hpp"
#include "campaign/size.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

constexpr auto npos = std::string_view::npos;

// `own_macro` stands for this very text, so the bidder would expand it without end.
void refuse_harmful_macros(const Row& row, Column column, std::string_view text,
                           std::string_view own_macro) {
  if (const auto name = harmful_setting_in(text)) {
    row.fail(column, fmt::format("contains {}, which makes a bidder leak a secret or hang", *name));
  }
  if (text.find(own_macro) != npos) {
    row.fail(column, fmt::format("contains {{{}}}, which stands for this text itself", own_macro));
  }
}

// OpenRTB's numbers for a VAST version, served inline and as a wrapper.
struct Protocol {
  std::int32_t direct;
  std::int32_t wrapped;
  std::string_view version;
};

// VAST 1 has another syntax and no player left, so its wrapper is written as VAST 2.
constexpr auto protocols = std::to_array<Protocol>(
    {{2, 5, "2.0"}, {3, 6, "3.0"}, {7, 8, "4.0"}, {11, 12, "4.1"}, {13, 14, "4.2"}});

std::int32_t protocol_of(const Row& row) {
  const std::int32_t added = row.count(optional_column("vast_video_protocol")).value_or(0);
  const std::int32_t chosen = added > 0 ? added : row.count("vast_video_type").value_or(0);
  return chosen > 0 ? chosen : protocols.front().direct;
}

const Protocol& wrapper_for(std::int32_t number) {
  for (const Protocol& protocol : protocols) {
    if (number == protocol.direct || number == protocol.wrapped) return protocol;
  }
  return protocols.front();
}

bool is_web_address(std::string_view text) {
  const std::string scheme = lower_case(text.substr(0, 8));
  return (scheme.starts_with("http://") || scheme == "https://") &&
         text.find_first_of(" \t\r\n<>") == npos;
}

}  // namespace

void add_banner_content(const Row& row, JsonObject& creative, Nodes& nodes) {
  const std::string markup = one_line_html(row.cell("htmltemplate").value_or(""));
  const Table::Cell image = row.cell("iurl");
  if (trim(markup).empty() && trim(image.value_or("")).empty()) {
    row.fail("htmltemplate", "is empty and so is iurl, so there is nothing to show");
  }
  refuse_harmful_macros(row, "htmltemplate", markup, "creative_forward_url");
  refuse_harmful_macros(row, "iurl", image.value_or(""), "creative_image_url");
  const bool overrides = equal_ignoring_case(row.text("contenttype"), "override");
  creative.add("forwardurl", markup).add_if("imageurl", image).add("adm_override", overrides);
  add_size(row, "width", "height", creative);

  if (const auto type = overrides ? std::nullopt : guess_mime_type(markup)) {
    nodes.push_back(
        {"contenttype", "imp.0.banner.mimes", "MEMBER", json(*type), Presence::optional});
  }
  constexpr Column position = optional_column("position");
  const auto positions = integers_of(row, position, allowed_items(row, position, word_separators));
  if (!positions.empty()) {
    nodes.push_back({"position", "imp.0.banner.pos", "INTERSECTS",
                     json_array(without_repeats(positions)), Presence::optional});
  }
}

void add_video_content(const Row& row, JsonObject& creative) {
  constexpr Column column = "vast_video_outgoing_file";
  constexpr std::string_view byte_order_mark = "\ufeff";
  std::string_view text = row.text(column);
  if (text.starts_with(byte_order_mark)) text = trim(text.substr(byte_order_mark.size()));

  std::int32_t protocol = protocol_of(row);
  std::string vast;
  if (text.starts_with('<')) {
    vast = one_line_vast(text);
  } else if (is_web_address(text)) {
    const Protocol& wrapper = wrapper_for(protocol);
    vast = vast_wrapper(text, wrapper.version);
    protocol = wrapper.wrapped;
  } else {
    row.reject(column, "is neither VAST nor an http(s) address; a local file is never read");
  }

  const std::string_view mime_type = row.text("mime_type");
  creative.add("adm", json_array(std::array{std::move(vast)}))
      .add("adm_override", false)
      .add("videoProtocol", protocol)
      .add("videoDuration", row.count("vast_video_duration").value_or(0))
      .add("videoLinearity", row.count("vast_video_linerarity").value_or(0));
  if (row.cell("mime_type")) creative.add("videoMimeType", mime_type);
  add_size(row, "vast_video_width", "vast_video_height", creative);
}

}  // namespace crosstalk::campaign
