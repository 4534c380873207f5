#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "adstxt/accounts.hpp"
#include "adstxt/file.hpp"
#include "adstxt/source.hpp"

// The bytes in which a copy is stored. Reading damaged ones throws std::out_of_range.
namespace crosstalk::adstxt {

struct Copy {
  std::string content;       // PackedRecords, a SellerList or an App.
  std::string declarations;  // PackedDeclarations.
  std::string remainder;     // What a file says besides, which no lookup needs.
};

// Numbers for certification ids, of which the world has some thousands. Since they are never
// forgotten, only so many get one, and the others are spelt out wherever they occur.
class Certifications {
 public:
  std::optional<std::size_t> number_of(std::string_view text);
  const std::string& text(std::size_t number) const { return texts_.at(number); }
  std::size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, std::size_t, TextHash> numbers_;
};

Copy pack_file(const File& file, const Source& source, Accounts&, Certifications&);
File unpack_file(std::string_view content, std::string_view remainder, const Accounts&,
                 const Certifications&);

std::string pack_app(const App& app);
App unpack_app(std::string_view content);

}  // namespace crosstalk::adstxt
