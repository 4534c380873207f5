#include "adstxt/packed.hpp"

namespace crosstalk::adstxt {
namespace {

std::string line_of(char letter, std::string_view value) {
  return letter + std::string{value} + '\n';
}

std::string_view rest_of_line(std::string_view lines, std::size_t start_size) {
  return lines.empty() ? lines : lines.substr(start_size, lines.find('\n') - start_size);
}

}  // namespace

std::string PackedRecords::pack(std::span<const RecordCode> sorted) {
  const Shape shape{static_cast<std::uint32_t>(sorted.size()),
                    static_cast<std::uint32_t>(std::bit_width(sorted.empty() ? 0 : sorted.back()))};
  std::string bytes(shape.bytes(), '\0');
  char* next = bytes.data();
  std::uint64_t word = 0;
  std::uint32_t filled = 0;
  for (const std::uint64_t code : sorted) {
    word |= code << filled;
    filled += shape.width;
    std::memcpy(next, &word, sizeof word);
    next += filled / 8;
    word >>= filled / 8 * 8;
    filled %= 8;
  }
  std::memcpy(bytes.data() + bytes.size() - sizeof shape, &shape, sizeof shape);
  return bytes;
}

bool PackedRecords::is_whole(std::string_view bytes) {
  if (bytes.size() < sizeof(Shape)) return false;
  const Shape shape = PackedRecords{bytes}.shape_;
  return shape.width <= 32 && shape.bytes() == bytes.size();
}

Listed PackedRecords::find(AccountNumber account) const {
  const RecordCode reseller = code_of(account, Relationship::reseller);
  if (size() == 0) return {};
  // The last place whose code is not above that one, without a branch to mispredict.
  std::size_t place = 0;
  for (std::size_t left = size(); left > 1; left -= left / 2) {
    place += (*this)[place + left / 2] <= reseller ? left / 2 : 0;
  }
  const bool resells = (*this)[place] == reseller;
  if (resells && place > 0) --place;
  return {.direct = (*this)[place] == code_of(account, Relationship::direct), .reseller = resells};
}

std::string PackedDeclarations::pack(const Declarations& declarations) {
  std::string lines;
  for (const Manager& manager : declarations.managers) {
    lines += line_of('M', manager.country + ' ' + manager.domain);
  }
  if (!declarations.owner.empty()) lines += line_of('O', declarations.owner);
  for (const std::string& partner : declarations.partners) lines += line_of('P', partner);
  for (const std::string& host : declarations.subdomains) lines += line_of('S', host);
  return lines;
}

bool PackedDeclarations::has_subdomain(std::string_view host) const {
  return !empty() && !from(line_of('S', host)).empty();
}

bool PackedDeclarations::has_partner(std::string_view host) const {
  return !from(line_of('P', host)).empty();
}

std::string_view PackedDeclarations::owner() const { return rest_of_line(from("O"), 1); }

std::string_view PackedDeclarations::manager_in(std::string_view country) const {
  const std::string start = 'M' + std::string{country} + ' ';
  const std::string_view lines = from(start);
  return lines.empty() ? rest_of_line(from("M "), 2) : rest_of_line(lines, start.size());
}

std::string_view PackedDeclarations::from(std::string_view start) const {
  std::size_t low = 0;
  for (std::size_t high = lines_.size(); low < high;) {
    const std::size_t middle = lines_.substr(0, (low + high) / 2).rfind('\n') + 1;
    if (lines_.substr(middle, start.size()) < start) {
      low = std::min(lines_.find('\n', middle), high - 1) + 1;
    } else {
      high = middle;
    }
  }
  return lines_.substr(low).starts_with(start) ? lines_.substr(low) : std::string_view{};
}

}  // namespace crosstalk::adstxt
