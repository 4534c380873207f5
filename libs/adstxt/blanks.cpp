#include "adstxt/blanks.hpp"

namespace crosstalk::adstxt {
namespace {

// Whether these one to three bytes are a single blank in UTF-8.
bool is_blank(std::string_view bytes) {
  if (bytes.size() == 1) return bytes == " " || bytes == "\t" || bytes == "\v" || bytes == "\f";
  if (bytes.size() == 2) return bytes == "\u00a0";
  if (!bytes.starts_with("\xe2\x80")) return bytes == "\u3000" || bytes == "\ufeff";
  const auto last = static_cast<unsigned char>(bytes[2]);  // U+2000 is e2 80 80.
  return (last >= 0x80 && last <= 0x8f) || last == 0xa8 || last == 0xa9 || last == 0xaf;
}

template <typename Edge>
std::size_t size_of_blank(std::string_view text, Edge edge) {
  if (text.empty() || (edge(1)[0] > ' ' && edge(1)[0] <= '~')) return 0;
  for (std::size_t size = 1; size <= 3 && size <= text.size(); ++size) {
    if (is_blank(edge(size))) return size;
  }
  return 0;
}

}  // namespace

std::string_view trim_blanks(std::string_view text) {
  const auto front = [&text](std::size_t size) { return text.substr(0, size); };
  const auto back = [&text](std::size_t size) { return text.substr(text.size() - size); };
  while (const std::size_t size = size_of_blank(text, front)) text.remove_prefix(size);
  while (const std::size_t size = size_of_blank(text, back)) text.remove_suffix(size);
  return text;
}

}  // namespace crosstalk::adstxt
