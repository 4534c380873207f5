#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// YAML as a tree whose values stay text, so that NO is Norway and money keeps every digit.
namespace crosstalk::campaign_file {

struct Node {
  // Only the writers tell a number from text.
  enum Kind { null, text, number, list, map };

  Kind kind = null;
  std::string key;  // In a map.
  std::string value;
  std::vector<Node> items;
  std::size_t line = 0;
};

// What is wrong with a file, one mistake a line.
class Mistakes : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Also reads JSON.
Node read_yaml(std::string_view text);
std::string write_yaml(const Node& root);
std::string write_json(const Node& root);

}  // namespace crosstalk::campaign_file
