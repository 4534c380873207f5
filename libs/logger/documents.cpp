#include "logger/documents.hpp"

#include <cmath>

#include "api/json.hpp"
#include "core/text.hpp"
#include "core/utc.hpp"

namespace crosstalk::logger {
namespace {

using api::Json;

constexpr int depth_max = 100;
constexpr std::int64_t epoch_ms_min = 946'684'800'000;  // 2000, so that seconds are not misread.
constexpr std::int64_t epoch_ms_max = 4'102'444'800'000;

std::string timestamp(WallTime time) { return utc::text(time, utc::iso_milliseconds); }

std::optional<Json> parse_object(std::string_view text) {
  bool too_deep = false;
  const auto watch_depth = [&too_deep](int depth, Json::parse_event_t, Json&) {
    too_deep = too_deep || depth > depth_max;
    return !too_deep;
  };
  Json object = Json::parse(text, watch_depth, /*allow_exceptions=*/false);
  return object.is_object() && !too_deep ? std::optional{std::move(object)} : std::nullopt;
}

WallTime time_in(const Json& object, WallTime fallback) {
  const auto extension = object.find("ext");  // Where a bid request has it.
  for (const Json* holder : {&object, extension == object.end() ? &object : &*extension}) {
    const auto found = holder->find("timestamp");
    if (found == holder->end() || !found->is_number_integer()) continue;
    const auto ms = found->get<std::int64_t>();
    if (ms >= epoch_ms_min && ms < epoch_ms_max) return from_epoch_ms(ms);
  }
  return fallback;
}

// Wins have them as text, which an index cannot sum. And a first price of 2 must not make the
// index take all later ones for whole numbers.
void make_fractions(Json& object) {
  for (const std::string name : {"price", "cost", "lat", "lon"}) {
    const auto found = object.find(name);
    if (found == object.end() || !(found->is_string() || found->is_number())) continue;
    const std::optional<double> number =
        found->is_number() ? found->get<double>()
                           : parse_number<double>(trim(found->get_ref<const std::string&>()));
    if (number && std::abs(*number) < 1e30) {
      *found = *number;
    } else {
      object[name + "_text"] = found->is_string() ? *found : Json(found->dump());
      object.erase(name);
    }
  }
}

Document document_of(Json object, WallTime fallback) {
  const WallTime time = time_in(object, fallback);
  make_fractions(object);
  object["@timestamp"] = timestamp(time);
  return {api::dump(object), time};
}

}  // namespace

std::vector<Document> documents_of(const log_lines::Record& record) {
  const bool stamped = record.origin != nullptr && epoch_ms(record.origin->time) > 0;
  const WallTime time = stamped ? record.origin->time : record.arrived;
  const std::string text = record.payload();
  if (auto object = parse_object(text)) return {document_of(std::move(*object), time)};

  std::vector<Document> documents;
  for (const std::string_view line : split(trim(text), '\n')) {
    auto object = parse_object(line);
    if (!object) {
      Json wrapped{{"channel", log_lines::unescape(record.channel)}, {"message", text}};
      return {document_of(std::move(wrapped), time)};
    }
    documents.push_back(document_of(std::move(*object), time));
  }
  return documents;
}

std::string as_refused(const Document& document, std::string_view why) {
  return api::dump({{"@timestamp", timestamp(document.time)},
                    {"refused_document", document.json},
                    {"refused_because", why}});
}

}  // namespace crosstalk::logger
