#include "core/utf16.hpp"

#include <iconv.h>

namespace crosstalk {

std::optional<std::string> utf8_of_utf16(std::string_view bytes) {
  std::string text(bytes.size() * 2, '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &from, &left, &to, &room);
  iconv_close(converter);
  if (left != 0) return std::nullopt;
  text.resize(text.size() - room);
  return text;
}

}  // namespace crosstalk
