#include "queries/queries.hpp"

#include <stdexcept>
#include <string>

#include "core/text.hpp"
#include "embedded/embedded.hpp"

namespace crosstalk::queries {

std::string_view file(std::string_view name) {
  return embedded::file("queries/" + std::string{name});
}

std::string_view sql(std::string_view file_stem, std::string_view name) {
  std::string_view text = file(std::string{file_stem} + ".sql");
  const std::string heading = "-- name: " + std::string{name} + '\n';
  const std::size_t start = text.find(heading);
  if (start == std::string_view::npos) throw std::logic_error{"No query " + std::string{name}};
  text.remove_prefix(start + heading.size());
  text = text.substr(0, text.find("-- name: "));
  return trim(text.substr(0, text.rfind(';')));
}

}  // namespace crosstalk::queries
