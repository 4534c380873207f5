#include "campaign_file/yaml.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "campaign/json.hpp"
#include "core/text.hpp"

namespace crosstalk::campaign_file {
namespace {

constexpr std::size_t depth_max = 16;
// YAML takes these for line ends, and so would fold them: U+0085, U+2028 and U+2029.
constexpr std::array odd_line_ends{"\u0085", "\u2028", "\u2029"};

bool spells_null(std::string_view text) {
  return text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL";
}

const yaml_char_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const yaml_char_t*>(text.data());
}

class Reader {
 public:
  explicit Reader(std::string_view text) : text_{text} {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, bytes_of(text), text.size());
  }
  ~Reader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Node document() {
    next();
    if (next() == YAML_STREAM_END_EVENT) throw Mistakes{"The file is empty."};
    next();
    Node root = node(0);
    next();
    while (next() != YAML_STREAM_END_EVENT) {
      next();
      if (node(0).kind != Node::null) fail("there is a second document. Join the two");
      next();
    }
    return root;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw Mistakes{fmt::format("line {}: {}.", event_.start_mark.line + 1, cause)};
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 1) return event_.type;
    if (parser_.error == YAML_READER_ERROR) {
      throw Mistakes{fmt::format(
          "line {}: {}. Save the file as UTF-8 text.",
          std::ranges::count(text_.substr(0, parser_.problem_offset), '\n') + 1, parser_.problem)};
    }
    throw Mistakes{fmt::format(
        "line {}, column {}: not valid YAML: {}. Indent with spaces, and put quotes around a value "
        "that holds \": \" or starts with a symbol.",
        parser_.problem_mark.line + 1, parser_.problem_mark.column + 1,
        parser_.problem == nullptr ? "out of memory" : parser_.problem)};
  }

  Node scalar(Node node) const {
    const auto& scalar = event_.data.scalar;
    // YAML would drop the first word of `name: &more or less`.
    if (scalar.anchor != nullptr || scalar.tag != nullptr) {
      fail("a value that starts with & or ! needs quotes");
    }
    node.value.assign(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_null = scalar.style == YAML_PLAIN_SCALAR_STYLE && spells_null(node.value);
    node.kind = is_null ? Node::null : Node::text;
    return node;
  }

  Node node(std::size_t depth) {
    if (depth > depth_max) fail(fmt::format("it nests over {} deep", depth_max));
    Node found{.line = event_.start_mark.line + 1};
    if (event_.type == YAML_SCALAR_EVENT) return scalar(std::move(found));
    if (event_.type == YAML_ALIAS_EVENT)
      fail("aliases are not read. Quote a value that starts with *");
    found.kind = event_.type == YAML_SEQUENCE_START_EVENT ? Node::list : Node::map;
    while (next() != YAML_SEQUENCE_END_EVENT && event_.type != YAML_MAPPING_END_EVENT) {
      Node item = node(depth + 1);
      if (found.kind == Node::map) {
        next();
        Node value = node(depth + 1);
        value.key = trim(item.value);
        value.line = item.line;
        item = std::move(value);
      }
      found.items.push_back(std::move(item));
    }
    return found;
  }

  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

// Quotes what any YAML reader might take for something other than text.
yaml_scalar_style_t style_of(std::string_view text) {
  constexpr std::array booleans{"true", "false", "yes", "no", "on", "off", "y", "n"};
  const auto is = [text](auto word) { return equal_ignoring_case(text, word); };
  const auto holds = [text](auto part) { return text.find(part) != std::string_view::npos; };
  if (std::ranges::any_of(odd_line_ends, holds)) return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
  if (holds("\n")) return YAML_LITERAL_SCALAR_STYLE;
  const bool numeric = text.find_first_not_of("0123456789+-._:eEx") == std::string_view::npos;
  return numeric || spells_null(text) || std::ranges::any_of(booleans, is)
             ? YAML_SINGLE_QUOTED_SCALAR_STYLE
             : YAML_ANY_SCALAR_STYLE;
}

class Writer {
 public:
  Writer() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(
        &emitter_,
        [](void* text, unsigned char* bytes, std::size_t size) {
          static_cast<std::string*>(text)->append(reinterpret_cast<char*>(bytes), size);
          return 1;
        },
        &text_);
  }
  ~Writer() { yaml_emitter_delete(&emitter_); }

  std::string document(const Node& root) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write(root);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return std::move(text_);
  }

 private:
  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw std::runtime_error{"A value cannot be written, since it is not UTF-8."};
    }
  }

  void scalar(std::string_view text, yaml_scalar_style_t style) {
    emit(yaml_scalar_event_initialize(&event_, nullptr, nullptr, bytes_of(text),
                                      static_cast<int>(text.size()), 1, 1, style));
  }

  void write(const Node& node) {
    if (node.kind == Node::null) return scalar("null", YAML_PLAIN_SCALAR_STYLE);
    if (node.kind == Node::number) return scalar(node.value, YAML_PLAIN_SCALAR_STYLE);
    if (node.kind == Node::text) return scalar(node.value, style_of(node.value));
    if (node.kind == Node::list) {
      const bool of_ids = !node.items.empty() && node.items.front().kind == Node::number;
      emit(yaml_sequence_start_event_initialize(
          &event_, nullptr, nullptr, 1,
          of_ids ? YAML_FLOW_SEQUENCE_STYLE : YAML_ANY_SEQUENCE_STYLE));
      for (const Node& item : node.items) write(item);
      return emit(yaml_sequence_end_event_initialize(&event_));
    }
    emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1, YAML_ANY_MAPPING_STYLE));
    for (const Node& item : node.items) {
      scalar(item.key, YAML_ANY_SCALAR_STYLE);
      write(item);
    }
    emit(yaml_mapping_end_event_initialize(&event_));
  }

  std::string text_;
  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
};

// JSON is YAML but for some strings: those with surrogate pairs, or with bare characters that YAML
// refuses or folds. Each string is spelt anew, on the line where it was.
std::string json_as_yaml(std::string_view json) {
  static const auto escapes = [] {
    std::vector<std::pair<std::string, std::string>> pairs{{"\x7f", "\\x7f"},
                                                           {"\u2028", "\\u2028"},
                                                           {"\u2029", "\\u2029"},
                                                           {"\uFFFE", "\\ufffe"},
                                                           {"\uFFFF", "\\uffff"}};
    for (int code = 0x80; code < 0xa0; ++code) {
      pairs.emplace_back(std::string{'\xc2', static_cast<char>(code)},
                         fmt::format("\\x{:x}", code));
    }
    return pairs;
  }();
  std::string yaml;
  for (std::size_t start = json.find('"'); start != std::string_view::npos;
       start = json.find('"')) {
    std::size_t end = start + 1;
    while (json[end] != '"') end += json[end] == '\\' ? 2 : 1;
    yaml += json.substr(0, start);
    yaml += absl::StrReplaceAll(nlohmann::json::parse(json.substr(start, end + 1 - start)).dump(),
                                escapes);
    json.remove_prefix(end + 1);
  }
  return yaml += json;
}

}  // namespace

Node read_yaml(std::string_view text) {
  // A NUL would end the text early for the JSON library.
  const bool is_json = text.find('\0') == std::string_view::npos && nlohmann::json::accept(text);
  return is_json ? Reader{json_as_yaml(text)}.document() : Reader{text}.document();
}

std::string write_yaml(const Node& root) { return Writer{}.document(root); }

std::string write_json(const Node& root) {
  if (root.kind == Node::null) return "null";
  if (root.kind == Node::number) return root.value;
  if (root.kind == Node::text) return campaign::json(root.value).text;
  std::string items;
  for (const Node& item : root.items) {
    if (!items.empty()) items += ',';
    if (root.kind == Node::map) items += campaign::json(item.key).text + ':';
    items += write_json(item);
  }
  return root.kind == Node::map ? '{' + items + '}' : '[' + items + ']';
}

}  // namespace crosstalk::campaign_file
