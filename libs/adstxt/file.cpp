#include "adstxt/file.hpp"

#include <array>

#include "adstxt/wording.hpp"

namespace crosstalk::adstxt {
namespace {

// In the order of Fault.
constexpr auto wordings = std::to_array<Wording>({
    {"markup", "This is a web page or other markup, so no line of it counts."},
    {"damaged_utf16", "The file is damaged UTF-16, so no line of it counts. Save it as UTF-8."},
    {"too_few_fields",
     "A record needs a system, an account and DIRECT or RESELLER, with commas between. "
     "A comment starts with #."},
    {"bad_system", "The first field is not a domain name, such as exchange.example."},
    {"bad_account", "The account is empty, or holds a space or a character that is not ASCII."},
    {"bad_relationship", "The third field is neither DIRECT nor RESELLER."},
    {"odd_account", "The account looks like a template's blank or a spreadsheet's number."},
    {"odd_certification", "The fourth field is not a certification id of letters and digits."},
    {"extra_fields", "Fields after the fourth are ignored. Is a line break missing?"},
    {"repeat", "An earlier line has the same record."},
});

}  // namespace

std::string_view name_of(Fault fault) { return wordings.at(static_cast<std::size_t>(fault)).name; }

std::string_view explain(Fault fault) {
  return wordings.at(static_cast<std::size_t>(fault)).sentence;
}

std::string_view File::keep(std::string text) {
  if (!kept) kept = std::make_unique<std::forward_list<std::string>>();
  return kept->emplace_front(std::move(text));
}

}  // namespace crosstalk::adstxt
