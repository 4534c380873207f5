#include "log_files/compressor.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <algorithm>
#include <new>

namespace crosstalk::log_files {
namespace {

constexpr int gzip_level_default = 5;  // As small as zlib's default, at 40% of its time.
constexpr int gzip_level_max = 12;

}  // namespace

Codec codec_of(std::string_view name) {
  if (name.ends_with(".gz")) return Codec::gzip;
  return name.ends_with(".zst") || name.ends_with(".zstd") ? Codec::zstd : Codec::none;
}

struct Compressor::State {
  std::string_view gzip(std::string_view text) {
    if (!deflater) {
      deflater.reset(libdeflate_alloc_compressor(level == 0 ? gzip_level_default
                                                            : std::min(level, gzip_level_max)));
      if (!deflater) throw std::bad_alloc{};
    }
    reserve(libdeflate_gzip_compress_bound(deflater.get(), text.size()));
    return {buffer.data(), libdeflate_gzip_compress(deflater.get(), text.data(), text.size(),
                                                    buffer.data(), buffer.size())};
  }

  std::string_view zstd(std::string_view text) {
    if (!context) {
      context.reset(ZSTD_createCCtx());
      if (!context) throw std::bad_alloc{};
      ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, level);
      ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    }
    reserve(ZSTD_compressBound(text.size()));
    const std::size_t size =
        ZSTD_compress2(context.get(), buffer.data(), buffer.size(), text.data(), text.size());
    if (ZSTD_isError(size) != 0) throw std::bad_alloc{};  // There is room, so only that is left.
    return {buffer.data(), size};
  }

  void reserve(std::size_t size) { buffer.resize(std::max(buffer.size(), size)); }

  int level = 0;
  std::string buffer;
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater{
      nullptr, libdeflate_free_compressor};
  std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context{nullptr, ZSTD_freeCCtx};
};

Compressor::Compressor(int level) : state_{new State{level}} {}
Compressor::~Compressor() = default;

std::string Compressor::compress(Codec codec, std::string_view text) {
  if (codec == Codec::none) return std::string{text};
  return std::string{codec == Codec::gzip ? state_->gzip(text) : state_->zstd(text)};
}

}  // namespace crosstalk::log_files
