#include "campaign_file/read.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "campaign/tables.hpp"
#include "campaign/typed_text.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign_file {
namespace {

constexpr std::size_t mistakes_max = 30;

// Columns of items with commas between them, which a file may give as a list.
const std::set<std::string> list_columns{"bcat",
                                         "carrier",
                                         "connectiontype",
                                         "country",
                                         "deals",
                                         "devicetype",
                                         "exchanges",
                                         "geo_region",
                                         "iab_category",
                                         "iab_category_blklist",
                                         "list_of_domains",
                                         "listofpages",
                                         "make",
                                         "model",
                                         "operand",
                                         "os",
                                         "regions",
                                         "width_height_list"};

const Section* section_named(std::string_view key) {
  const auto* found = std::ranges::find_if(sections, [key](const Section& section) {
    return equal_ignoring_case(key, section.key) || equal_ignoring_case(key, section.table);
  });
  return found == sections.end() ? nullptr : found;
}

std::string text_of(const Node& node, const Column& column) {
  if (node.kind == Node::text || node.kind == Node::number) return node.value;
  if (node.kind != Node::list || !list_columns.contains(lower_case(column.name))) {
    throw std::invalid_argument{"takes one value. Put quotes around one that starts with [ or {"};
  }
  std::vector<std::string_view> items;
  for (const Node& item : node.items) {
    if (!item.items.empty() || item.value.find(',') != std::string::npos) {
      throw std::invalid_argument{"takes a list of single values without commas"};
    }
    items.push_back(item.value);
  }
  return fmt::format("{}", fmt::join(items, ","));
}

class Reader {
 public:
  explicit Reader(const Sheets& sheets) : sheets_{sheets} {}

  Listing read(const Node& file) {
    for (const Section& section : sections) listing_[section.key];
    const std::vector<const Node*> members = members_of(file, "the file");
    for (const Node* member : members) {
      if (equal_ignoring_case(member->key, "version")) check_version(*member);
    }
    for (const Node* member : members) {
      if (const Section* section = section_named(member->key)) {
        for (const Node& node : entries_of(*member)) read_item(*section, node, std::nullopt);
      } else if (!equal_ignoring_case(member->key, "version")) {
        fail(*member, fmt::format("{} is not one of version, targets, rules, campaigns, banners, "
                                  "videos and report_commands",
                                  campaign::excerpt(member->key)));
      }
    }
    throw_mistakes(std::move(mistakes_));
    return std::move(listing_);
  }

 private:
  void fail(const Node& node, std::string_view cause) {
    mistakes_.push_back(fmt::format("line {}: {}.", node.line, cause));
  }

  static void check_version(const Node& version) {
    if (parse_number(trim(version.value)) == format_version) return;
    throw Mistakes{fmt::format("line {}: the file has version {}, and this release reads {}.",
                               version.line, campaign::excerpt(version.value), format_version)};
  }

  std::vector<const Node*> members_of(const Node& node, std::string_view what) {
    std::vector<const Node*> members;
    if (node.kind != Node::map) {
      fail(node, fmt::format("{} must be made of `name: value` pairs", what));
      return members;
    }
    std::set<std::string> seen;
    for (const Node& member : node.items) {
      if (seen.insert(lower_case(member.key)).second) {
        members.push_back(&member);
      } else {
        fail(member, fmt::format("{} is given twice", campaign::excerpt(member.key)));
      }
    }
    return members;
  }

  std::span<const Node> entries_of(const Node& node) {
    if (node.kind == Node::list || node.kind == Node::null) return node.items;
    fail(node, fmt::format("{} must be a list, with \"- \" before each item", node.key));
    return {};
  }

  Cell value_of(const Node& node, const Column& column) {
    try {
      if (node.kind == Node::null) return std::nullopt;
      const std::string text = text_of(node, column);
      if (column.type != Column::text && trim(text).empty()) return std::nullopt;
      return column.canonical(text);
    } catch (const std::invalid_argument& cause) {
      fail(node, fmt::format("{}: {}", column.name, cause.what()));
      return std::nullopt;
    }
  }

  void read_cell(std::string_view table, const Node& member, Listed& listed) {
    const Column* column = sheets_.at(std::string{table}).column(member.key);
    if (column == nullptr) {
      fail(member, fmt::format("{} has no column {}", table, campaign::excerpt(member.key)));
    } else if (campaign::is_bookkeeping(column->name) ||
               (table == attributes_table && is_attribute_key(column->name))) {
      fail(member, fmt::format("{} is not for a file to set", column->name));
    } else if (Cell value = value_of(member, *column)) {
      listed.item.record[column->name] = *std::move(value);
    } else if (!trim(member.value).empty()) {
      listed.nulls.insert(column->name);
    }
  }

  void read_rules(const Node& member, Item& item) {
    const bool is_single = member.kind == Node::text;
    for (const Node& rule : is_single ? std::span{&member, 1} : entries_of(member)) {
      if (const Cell id = value_of(rule, {.name = "rules", .type = Column::integer})) {
        item.rules.push_back(*parse_number(*id));
      }
    }
  }

  void read_attributes(const Node& member, Item& item) {
    for (const Node& node : entries_of(member)) {
      Listed attribute;
      for (const Node* cell : members_of(node, "an exchange attribute")) {
        read_cell(attributes_table, *cell, attribute);
      }
      item.attributes.push_back(std::move(attribute.item.record));
    }
  }

  void read_item(const Section& section, const Node& node, const Cell& campaign) {
    if (node.kind == Node::null) return;
    Listed listed{.line = node.line};
    Record& record = listed.item.record;
    std::vector<const Node*> creatives;
    for (const Node* member : members_of(node, fmt::format("a {}", section.noun))) {
      const Section* inner = section_named(member->key);
      if (inner != nullptr && inner->key == "rules" && !section.rule_links.empty()) {
        read_rules(*member, listed.item);
      } else if (inner != nullptr && inner->is_creative && &section == &campaigns_section) {
        creatives.push_back(member);
      } else if (section.is_creative && equal_ignoring_case(member->key, attributes_table)) {
        read_attributes(*member, listed.item);
      } else {
        read_cell(section.table, *member, listed);
      }
    }
    if (campaign && record.emplace("campaign_id", *campaign).first->second != *campaign) {
      fail(node, fmt::format("campaign_id is not {}, the campaign that it stands in", *campaign));
    }
    const std::int64_t id = id_in(record);
    if (id <= 0) {
      if (node.kind == Node::map) fail(node, fmt::format("a {} needs an id above 0", section.noun));
      return;
    }
    const auto [first, added] = listing_[section.key].emplace(id, std::move(listed));
    if (!added) {
      fail(node, fmt::format("{} {} is on line {} too", section.noun, id, first->second.line));
    }
    for (const Node* member : creatives) {
      for (const Node& creative : entries_of(*member)) {
        read_item(*section_named(member->key), creative, std::to_string(id));
      }
    }
  }

  const Sheets& sheets_;
  Listing listing_;
  std::vector<std::string> mistakes_;
};

}  // namespace

Listing read_listing(const Node& file, const Sheets& sheets) { return Reader{sheets}.read(file); }

void throw_mistakes(std::vector<std::string> mistakes) {
  if (mistakes.empty()) return;
  if (const std::size_t count = mistakes.size(); count > mistakes_max) {
    mistakes.resize(mistakes_max);
    mistakes.push_back(fmt::format("and {} more.", count - mistakes_max));
  }
  throw Mistakes{fmt::format("{}", fmt::join(mistakes, "\n"))};
}

}  // namespace crosstalk::campaign_file
