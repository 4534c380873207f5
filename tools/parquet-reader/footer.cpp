#include "footer.hpp"

#include <vector>

#include "core/text.hpp"
#include "thrift.hpp"

namespace crosstalk::uploads {
namespace {

using Type = ThriftCursor::Type;

// The ids of parquet.thrift.
constexpr int file_schema = 2;
constexpr int file_row_groups = 4;
constexpr int file_column_orders = 7;
constexpr int row_group_columns = 1;
constexpr int element_type = 1;
constexpr int element_name = 4;
constexpr int element_children = 5;

constexpr std::string_view encoded_one = "\x02";

char list_header_for(std::size_t records) { return static_cast<char>(records << 4 | Type::record); }

// One node of the schema, which is a tree written depth first.
struct Element {
  explicit Element(ThriftCursor& cursor) {
    const char* start = cursor.position();
    cursor.for_each_field([&](int id, Type type) {
      const char* value = cursor.position();
      has_type |= id == element_type;
      if (id == element_name && type == Type::binary) {
        name = cursor.text();
      } else if (id == element_children && type == Type::i32) {
        children = cursor.integer();
        children_bytes = {value, cursor.position()};
      } else {
        cursor.skip(type);
      }
    });
    bytes = {start, cursor.position()};
  }

  std::string with_one_child() const {
    const auto at = static_cast<std::size_t>(children_bytes.data() - bytes.data());
    return std::string{bytes}.replace(at, children_bytes.size(), encoded_one);
  }

  std::string_view bytes;
  std::string_view name;
  bool has_type = false;
  std::int64_t children = 0;
  std::string_view children_bytes;
};

// Copies a footer, but for the lists that have an entry for each column.
class Narrower {
 public:
  Narrower(std::string_view footer, std::string_view column)
      : cursor_{footer}, copied_to_{footer.data()}, column_{column} {}

  std::optional<std::string> run() {
    cursor_.for_each_field([this](int id, Type type) {
      if (type == Type::list && id == file_schema) return narrow_schema();
      if (type == Type::list && id == file_column_orders && leaf_) return keep_our_entry();
      if (type != Type::list || id != file_row_groups || !leaf_) return cursor_.skip(type);
      for (std::uint64_t groups = cursor_.open_list(); groups > 0; --groups) narrow_row_group();
    });
    copy_up_to_cursor();
    return leaf_ ? std::optional{std::move(narrowed_)} : std::nullopt;
  }

 private:
  struct Parent {
    Element element;
    std::int64_t children_left;
    std::string_view wanted;  // The path from here to the column, if it can be in here.
  };

  void copy_up_to_cursor() { narrowed_.append(copied_to_, cursor_.position()); }

  void narrow_schema() {
    copy_up_to_cursor();
    std::vector<Parent> parents;
    std::uint64_t leaves = 0;
    for (std::uint64_t left = cursor_.open_list(); left > 0; --left) {
      const Element element{cursor_};
      while (!parents.empty() && parents.back().children_left-- == 0) parents.pop_back();
      const std::string_view wanted = parents.empty() ? column_ : parents.back().wanted;
      if (element.children > 0) {
        parents.push_back(
            {element, element.children, parents.empty() ? wanted : inside(element.name, wanted)});
      } else if (element.has_type) {
        if (!leaf_ && !wanted.empty() && equal_ignoring_case(element.name, wanted)) {
          leaf_ = leaves;
          narrowed_ += list_header_for(parents.size() + 1);
          for (const Parent& parent : parents) narrowed_ += parent.element.with_one_child();
          narrowed_ += element.bytes;
        }
        ++leaves;
      }
    }
    copied_to_ = cursor_.position();
  }

  // What is left of a path within the group of this name.
  static std::string_view inside(std::string_view group, std::string_view path) {
    const std::size_t dot = path.find('.');
    const bool leads_in = dot != path.npos && equal_ignoring_case(path.substr(0, dot), group);
    return leads_in ? path.substr(dot + 1) : "";
  }

  void narrow_row_group() {
    cursor_.for_each_field([this](int id, Type type) {
      id == row_group_columns&& type == Type::list ? keep_our_entry() : cursor_.skip(type);
    });
  }

  void keep_our_entry() {
    copy_up_to_cursor();
    narrowed_ += list_header_for(1);
    const std::uint64_t size = cursor_.open_list();
    ThriftCursor::require(leaf_ < size);
    for (std::uint64_t index = 0; index < size; ++index) {
      copied_to_ = cursor_.position();
      cursor_.skip(Type::record);
      if (index == leaf_) copy_up_to_cursor();
    }
    copied_to_ = cursor_.position();
  }

  ThriftCursor cursor_;
  const char* copied_to_;
  std::string_view column_;
  std::optional<std::uint64_t> leaf_;  // The column's place among all, once the schema has it.
  std::string narrowed_;
};

}  // namespace

std::optional<std::string> narrow_footer(std::string_view footer, std::string_view column) {
  return Narrower{footer, column}.run();
}

}  // namespace crosstalk::uploads
