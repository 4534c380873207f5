#include "log_files/read_lines.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>

namespace crosstalk::log_files {
namespace {

constexpr std::size_t block_size = 256 << 10;
constexpr std::size_t line_size_max = 256 << 20;

// Turns a file's bytes into lines.
class Decoder {
 public:
  Decoder(const Path& path, const std::function<void(std::string_view)>& visit)
      : path_{path}, visit_{visit} {
    constexpr int gzip_window = 16 + MAX_WBITS;
    if (!zstd_ || inflateInit2(&gzip_, gzip_window) != Z_OK) throw std::bad_alloc{};
  }
  ~Decoder() { inflateEnd(&gzip_); }

  void add_plain(std::string_view text) {
    for (std::size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1)) {
      partial_ += text.substr(0, end);
      end_line();
    }
    partial_ += text;
    if (partial_.size() > line_size_max) fail("has a line of over 256 MiB");
  }

  void add_gzip(std::string_view bytes) {
    gzip_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    gzip_.avail_in = bytes.size();
    do {
      gzip_.next_out = reinterpret_cast<Bytef*>(block_.data());
      gzip_.avail_out = block_.size();
      const int outcome = inflate(&gzip_, Z_NO_FLUSH);
      if (outcome == Z_BUF_ERROR) return;  // It wants more.
      if (outcome != Z_OK && outcome != Z_STREAM_END) fail("is damaged");
      add_plain({block_.data(), block_.size() - gzip_.avail_out});
      midway_ = outcome == Z_OK;
      if (!midway_) inflateReset(&gzip_);
    } while (gzip_.avail_in > 0 || gzip_.avail_out == 0);
  }

  void add_zstd(std::string_view bytes) {
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    ZSTD_outBuffer out{};
    do {
      out = {block_.data(), block_.size(), 0};
      const std::size_t wanted = ZSTD_decompressStream(zstd_.get(), &out, &in);
      if (ZSTD_isError(wanted) != 0) fail("is damaged");
      add_plain({block_.data(), out.pos});
      midway_ = wanted != 0;
    } while (in.pos < in.size || (midway_ && out.pos == out.size));
  }

  void end() {
    if (midway_) fail("is cut short");
    if (!partial_.empty()) end_line();
  }

 private:
  void end_line() {
    visit_(partial_);
    partial_.clear();
    ++lines_;
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw std::runtime_error{fmt::format("{} {} after line {}", path_.string(), what, lines_)};
  }

  const Path& path_;
  const std::function<void(std::string_view)>& visit_;
  z_stream gzip_{};
  std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> zstd_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string block_ = std::string(block_size, '\0');
  std::string partial_;
  std::size_t lines_ = 0;
  bool midway_ = false;
};

}  // namespace

void read_lines(const Path& path, const std::function<void(std::string_view)>& visit) {
  const Descriptor file{path, O_RDONLY};
  // A replay can add to the very file that it reads. A pipe has no size.
  std::size_t left = is_regular_file(path) ? file.size() : std::numeric_limits<std::size_t>::max();
  std::string bytes = file.read(std::min(left, block_size));
  const auto add = bytes.starts_with("\x1f\x8b")           ? &Decoder::add_gzip
                   : bytes.starts_with("\x28\xb5\x2f\xfd") ? &Decoder::add_zstd
                                                           : &Decoder::add_plain;
  Decoder decoder{path, visit};
  while (!bytes.empty()) {
    (decoder.*add)(bytes);
    left -= bytes.size();
    bytes = file.read(std::min(left, block_size));
  }
  decoder.end();
}

}  // namespace crosstalk::log_files
