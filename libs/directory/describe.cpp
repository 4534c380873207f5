#include "directory/describe.hpp"

#include "adstxt/declarations.hpp"
#include "api/json.hpp"
#include "core/utc.hpp"

namespace crosstalk::adstxt {
namespace {

using api::Json;

// Written item by item: as a tree, a large file would take fifty times its size.
template <typename Item>
Json array_of(const std::vector<Item>& items, Json (*json_of)(const Item&)) {
  std::string text = "[";
  for (const Item& item : items)
    text.append(text.size() > 1 ? "," : "") += api::dump(json_of(item));
  return api::verbatim(text + ']');
}

Json of_record(const Record& record) {
  Json json{{"system", record.system},
            {"account", record.account},
            {"relationship", name_of(record.relationship)},
            {"certification", record.certification}};
  if (record.line != 0) json["line"] = record.line;
  if (!record.extension.empty()) json["extension"] = record.extension;
  return json;
}

Json of_variable(const Variable& variable) {
  return {{"name", variable.name}, {"value", variable.value}, {"line", variable.line}};
}

Json of_problem(const Problem& problem) {
  return {{"line", problem.line},
          {"problem", name_of(problem.fault)},
          {"skipped", loses_line(problem.fault)},
          {"message", explain(problem.fault)},
          {"text", problem.text}};
}

Json or_null(const std::string& text) { return text.empty() ? Json{} : Json(text); }

Json of_manager(const Manager& manager) {
  return {{"country", or_null(manager.country)}, {"domain", or_null(manager.domain)}};
}

Json of_time(WallTime time) {
  if (time == WallTime{}) return {};
  return utc::text(time, utc::iso_seconds);
}

Json of_file(const File& file, const Source& source) {
  const Declarations declarations = Declarations::of(file, source);
  return {{"usable", file.usable},
          {"placeholder", file.placeholder},
          {"records", array_of(file.records, of_record)},
          {"variables", array_of(file.variables, of_variable)},
          {"subdomains", declarations.subdomains},
          {"partners", declarations.partners},
          {"owner", or_null(declarations.owner)},
          {"managers", array_of(declarations.managers, of_manager)},
          {"warnings", array_of(file.problems, of_problem)},
          {"warning_count", file.problem_count}};
}

}  // namespace

std::string describe(const File& file, const Source& source) {
  return api::dump(of_file(file, source));
}

std::string describe(const Site& site, WallTime now) {
  const Fetch& fetch = site.fetch;
  Json json = of_file(site.file, site.source);
  json.update({{"domain", site.source.name},
               {"file", name_of(site.source.kind)},
               {"outcome", name_of(fetch.outcome)},
               {"detail", fetch.detail},
               {"failures", fetch.failures},
               {"tried_at", of_time(fetch.tried_at)},
               {"expires_at", of_time(fetch.expires_at)},
               {"url", or_null(fetch.url)},
               {"downgraded", fetch.downgraded},
               {"age_s", site.has_copy ? Json((now - fetch.confirmed_at) / 1s) : Json{}}});
  return api::dump(json);
}

}  // namespace crosstalk::adstxt
