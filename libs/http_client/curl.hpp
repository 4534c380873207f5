#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

// For this library's own files.
namespace crosstalk::http_client {

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

// Copies and frees text that libcurl has allocated.
inline std::string take(char* text) {
  std::string copy = text == nullptr ? "" : text;
  curl_free(text);
  return copy;
}

inline std::string url_part(CURLU* url, CURLUPart which, unsigned flags = 0) {
  char* value = nullptr;
  curl_url_get(url, which, &value, flags);
  return take(value);
}

}  // namespace crosstalk::http_client
