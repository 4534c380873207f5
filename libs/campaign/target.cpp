#include "campaign/target.hpp"

#include <algorithm>
#include <array>

#include "campaign/node.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign {
namespace {

std::vector<std::string> in_upper_case(const Items& items) {
  std::vector<std::string> result(items.size());
  std::ranges::transform(items, result.begin(), upper_case);
  return result;
}

// The campaign manager saves "a, b" as "a,,b". The Java keeps that empty item, which matches no
// request, and so do we, so that the two can be compared.
Items domains_of(std::string_view list) {
  Items domains;
  for (const std::string_view part : split(without_brackets(list), ',')) {
    const Items words = items_of(part, word_separators);
    if (words.empty() && !domains.empty()) domains.emplace_back();
    domains.insert(domains.end(), words.begin(), words.end());
  }
  while (!domains.empty() && domains.back().empty()) domains.pop_back();
  return domains;
}

void add_domains(const Row& row, Nodes& nodes) {
  const std::string_view list = row.text("list_of_domains");
  if (list.empty()) return;
  const std::string mode = lower_case(row.text("domain_targetting"));
  // A blank mode is one of the form's choices, and has always switched a typed list off.
  if (mode.empty() && !names_a_list(list)) return;
  const bool allows = mode == "whitelist";
  if (!allows && mode != "blacklist") {
    row.reject("domain_targetting", "must be whitelist or blacklist for " + excerpt(list));
    return;
  }

  const std::string lowered = lower_case(list);
  const Items domains = domains_of(lowered);
  if (domains.empty()) {
    if (allows) row.reject("list_of_domains", "has no items; clear it to allow all");
    return;
  }
  const bool named = names_a_list(list) && list.find(',') == std::string_view::npos;
  if (!named && std::ranges::any_of(domains, names_a_list)) {
    row.reject("list_of_domains", "has an uploaded list among its items; that must stand alone");
  }
  nodes.push_back({mode, "domain", allows ? "MEMBER" : "NOT_MEMBER",
                   named ? json(list) : json_array(domains),
                   allows ? Presence::required : Presence::optional});
}

void add_pages(const Row& row, Nodes& nodes) {
  constexpr Column column = optional_column("listofpages");
  if (row.text(column) == "X") return;
  const Items pages = allowed_items(row, column, phrase_separators);
  if (pages.empty()) return;
  Node node{"pagetest", "site.page", "STRINGIN", json_array(pages)};
  const std::string flags = upper_case(row.text(optional_column("pagetransparency")));
  for (const std::string_view flag : items_of(flags, word_separators)) {
    if (flag == "N") node.op = "NOT_STRINGIN";
    if (flag == "NOTREQUIRED") node.presence = Presence::optional;
  }
  nodes.push_back(std::move(node));
}

void add_device_types(const Row& row, Nodes& nodes) {
  auto types = integers_of(row, "devicetype", allowed_items(row, "devicetype", word_separators));
  std::erase(types, 0);  // The form's "any".
  if (types.empty()) return;
  nodes.push_back({"devicetypes", "device.devicetype", "INTERSECTS", json_array(types)});
}

void add_names(const Row& row, Column column, std::string_view path, Nodes& nodes) {
  const Items names = allowed_items(row, column, ",;\t\r\n");
  if (!names.empty())
    nodes.push_back({std::string{column.name}, path, "MEMBER", json_array(names)});
}

void add_countries(const Row& row, Nodes& nodes) {
  auto countries = in_upper_case(allowed_items(row, "country", word_separators));
  if (countries.empty()) return;
  std::ranges::replace(countries, "US", "USA");
  nodes.push_back({"country", "device.geo.country", "MEMBER", json_array(countries)});
}

// `test` is applied to the categories of a site and to those of an app.
void add_categories(const Items& categories, Node test, Nodes& nodes) {
  if (categories.empty()) return;
  test.value = categories_json(categories);
  std::array children{test, test};
  children[0].path = "site.cat";
  children[1].path = "app.cat";
  nodes.push_back(any_of(children, Presence::optional));
}

void add_radius(const Row& row, Nodes& nodes) {
  const auto metres = row.real("geo_range");
  if (metres.value_or(0) == 0) return;
  const auto latitude = row.real("geo_latitude");
  const auto longitude = row.real("geo_longitude");
  if (!latitude || !longitude) {
    row.fail(latitude ? "geo_longitude" : "geo_latitude", "is needed when geo_range is set");
  } else if (const auto area = circle(*latitude, *longitude, *metres)) {
    nodes.push_back(
        {"LATLON", "device.geo", "INRANGE", json_array(std::array{*area}), Presence::optional});
  } else {
    row.reject("geo_range",
               "must be above 0, with geo_latitude within 90 degrees of 0 and "
               "geo_longitude within 180");
  }
}

void add_connection_types(const Row& row, Nodes& nodes) {
  constexpr Column column = optional_column("connectiontype");
  const auto types = integers_of(row, column, allowed_items(row, column, word_separators));
  if (types.empty()) return;
  nodes.push_back(
      {"connectiontypes", "device.connectiontype", "MEMBER", json_array(without_repeats(types))});
}

Nodes nodes_of(const Row& row) {
  Nodes nodes;
  add_domains(row, nodes);
  add_pages(row, nodes);
  add_device_types(row, nodes);
  add_names(row, "carrier", "device.carrier", nodes);
  add_names(row, "os", "device.os", nodes);
  add_countries(row, nodes);
  add_categories(allowed_items(row, "IAB_category", word_separators),
                 {.name = "matching-categories", .op = "INTERSECTS"}, nodes);
  add_categories(
      items_of(row.text("IAB_category_blklist"), word_separators),
      {.name = "nonmatching-categories", .op = "NOT_INTERSECTS", .presence = Presence::optional},
      nodes);
  add_names(row, "make", "device.make", nodes);
  add_names(row, "model", "device.model", nodes);
  add_radius(row, nodes);
  add_connection_types(row, nodes);
  return nodes;
}

}  // namespace

const Target* Targets::of(const Row& owner) {
  const auto id = owner.key("target_id");
  if (!id) return nullptr;
  const auto rows = by_id_.rows(*id);
  if (rows.empty()) {
    owner.fail("target_id", "targets has no row " + std::to_string(*id));
    return nullptr;
  }
  const auto [entry, is_new] = converted_.try_emplace(*id);
  Target& target = entry->second;
  if (is_new) {
    const Row row{source_, rows.front(), target.problems};
    target.nodes = shared(nodes_of(row));
    target.flight = row.flight("activate_time", "expire_time");
  }
  add_problems(owner.problems(), target.problems);
  return &target;
}

}  // namespace crosstalk::campaign
