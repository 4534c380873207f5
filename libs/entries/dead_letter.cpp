#include "entries/dead_letter.hpp"

#define XXH_INLINE_ALL
#include <absl/time/time.h>
#include <fmt/core.h>
#include <xxhash.h>

#include "api/parse.hpp"
#include "core/utc.hpp"

namespace crosstalk::entries {

using api::Json;
using api::text_of;

Json letter_to_mend(std::string_view record, WallTime written) {
  Json letter = api::parse(record).value_or(nullptr);
  if (text_of(letter, "version") != "1") {
    throw Invalid{
        "The topic holds a record that is no dead letter of version 1. A newer Crosstalk may read "
        "it"};
  }
  // A topic that is made anew uses its offsets again, so the content is part of the name.
  const std::string content = text_of(letter, "record") + text_of(letter, "record_base64");
  letter["reference"] =
      fmt::format("{}/{}/{}/{}/{:08x}", text_of(letter, "cluster"), text_of(letter, "topic"),
                  text_of(letter, "partition"), text_of(letter, "offset"),
                  XXH32(content.data(), content.size(), 0));
  letter["written"] = utc::text(written, absl::RFC3339_sec);
  if (auto win = api::parse(content); win && win->is_object()) letter["record"] = *std::move(win);
  return letter;
}

Entry Mender::entry_of(const Json& letter) {
  const std::optional<WallTime> written = utc::parse(text_of(letter, "written"));
  if (text_of(letter, "reference").empty() || !written) {
    throw Invalid{"The members reference and written must stay as they were listed"};
  }
  Entry entry{text_of(letter, "reference"), Kind::dead_letter, text_of(letter, "note")};
  if (text_of(letter, "discard") == "true") return entry;

  const std::string value = text_of(letter, "record");
  const wins::Record record{offset_++, *written, value};
  const wins::Notice notice = folder_.read({&record, 1}, now_).front();
  if (notice.outcome == wins::Outcome::malformed) throw Invalid{"The record is not a JSON object"};
  if (notice.outcome == wins::Outcome::no_campaign) throw Invalid{"The record needs an adId"};
  // An estimate would hide a mistake in the price that was typed.
  if (notice.outcome == wins::Outcome::no_price || notice.outcome == wins::Outcome::estimated) {
    throw Invalid{"The record needs a price, as a CPM from 0 to 1000"};
  }
  folder_.add(record, notice);
  entry.lines = folder_.take_lines();
  return entry;
}

}  // namespace crosstalk::entries
