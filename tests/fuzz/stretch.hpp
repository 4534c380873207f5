#pragma once

#include <random>
#include <string>
#include <string_view>

namespace crosstalk::fuzz {

// Grows an input of two bytes or more to about `size`, by repeating a piece of it and perhaps a
// later one as often. So a field gets long, a list gets many items, or brackets nest deep.
inline std::string stretched(std::string_view input, std::size_t size, unsigned seed) {
  std::mt19937 chance{seed};
  const auto take_up_to = [&](std::size_t least, std::size_t most) {
    const std::string_view piece = input.substr(0, least + (chance() % (most - least + 1)));
    input.remove_prefix(piece.size());
    return piece;
  };
  const auto take_piece = [&] { return take_up_to(1, 1U << (chance() % 7)); };
  const std::size_t room = size - input.size();
  const std::string_view head = take_up_to(1, input.size() - 1);
  const std::string_view first = take_piece();
  const std::string_view middle = take_up_to(0, 2);
  const std::string_view second = chance() % 2 == 0 ? take_piece() : "";

  const std::size_t times = 1 + (room / (first.size() + second.size()));
  std::string text{head};
  for (std::size_t time = 0; time < times; ++time) text += first;
  text += middle;
  for (std::size_t time = 0; time < times; ++time) text += second;
  return text += input;
}

}  // namespace crosstalk::fuzz
