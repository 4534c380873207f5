#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace crosstalk::log_files {

enum class Codec { none, gzip, zstd };

// By the extension.
Codec codec_of(std::string_view name);

// Makes whole gzip members and zstd frames, any series of which is a valid file.
class Compressor {
 public:
  // Level 0 is each codec's default.
  explicit Compressor(int level);
  ~Compressor();

  std::string compress(Codec codec, std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace crosstalk::log_files
