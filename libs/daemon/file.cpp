#include "daemon/file.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

namespace crosstalk {

std::string read_file(const std::string& path, std::size_t size_max_mib) {
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= size_max_mib << 20) return;
    throw std::system_error{
        EFBIG, std::generic_category(),
        "Cannot read " + path + ", which is over " + std::to_string(size_max_mib) + " MiB"};
  };
  const auto fail = [&path] {
    throw std::system_error{errno, std::generic_category(), "Cannot read " + path};
  };
  std::error_code has_no_size;  // As a pipe.
  if (const auto size = std::filesystem::file_size(path, has_no_size); !has_no_size)
    check_size(size);

  // Opening it anew fails for a socket, and for a pipe that another user owns.
  const bool is_stdin = path == "/dev/stdin";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened{
      is_stdin ? nullptr : std::fopen(path.c_str(), "re"), std::fclose};
  std::FILE* file = is_stdin ? stdin : opened.get();
  if (file == nullptr) fail();
  std::string text;
  for (std::array<char, 64 << 10> piece{}; std::feof(file) == 0;) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file);
    if (std::ferror(file) != 0) fail();
    check_size(text.size() + size);
    text.append(piece.data(), size);
  }
  return text;
}

void replace_file(const std::string& path, std::string_view content) {
  std::string draft = path + ".XXXXXX";
  const int descriptor = mkstemp(draft.data());
  std::FILE* file = descriptor < 0 ? nullptr : fdopen(descriptor, "w");
  if (file == nullptr)
    throw std::system_error{errno, std::generic_category(), "Cannot write " + path};
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  if (std::fclose(file) == 0 && written && std::rename(draft.c_str(), path.c_str()) == 0) return;
  const int cause = errno;
  unlink(draft.c_str());
  throw std::system_error{cause, std::generic_category(), "Cannot write " + path};
}

}  // namespace crosstalk
