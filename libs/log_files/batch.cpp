#include "log_files/batch.hpp"

#include <algorithm>

namespace crosstalk::log_files {
namespace {

// Larger members gain about 2%, since gzip looks back only 32 kB.
constexpr std::size_t member_size_default = 256 << 10;
constexpr std::size_t batch_size_max = 64 << 20;
constexpr std::size_t files_max = 2048;  // Keeps a turn short.

}  // namespace

Batch::Batch(Compressor& compressor, std::size_t file_size_max)
    : compressor_{compressor},
      member_size_max_{file_size_max == 0 ? member_size_default
                                          : std::min(member_size_default, file_size_max)} {}

void Batch::add(const Target& target, std::string_view line) {
  Pile& pile = piles_[target];
  if (pile.lines.size() + line.size() > member_size_max_) seal(target.codec, pile);
  pile.lines += line;
  size_ += line.size();
}

bool Batch::full() const { return size_ >= batch_size_max || piles_.size() >= files_max; }

void Batch::seal(Codec codec, Pile& pile) {
  if (pile.lines.empty()) return;
  size_ += pile.members.emplace_back(compressor_.compress(codec, pile.lines)).size();
  size_ -= pile.lines.size();
  pile.lines.clear();
}

const Batch::Piles& Batch::sealed() {
  for (auto& [target, pile] : piles_) seal(target.codec, pile);
  return piles_;
}

void Batch::clear() {
  piles_.clear();
  size_ = 0;
}

}  // namespace crosstalk::log_files
