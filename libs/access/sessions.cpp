#include "access/sessions.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>

#include "access/access.hpp"

namespace crosstalk {

std::string Sessions::open(SteadyTime now) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::array<unsigned char, 48> random{};
  if (getentropy(random.data(), random.size()) != 0) {
    throw std::system_error{errno, std::generic_category(), "getentropy"};
  }
  std::string token;
  for (const unsigned char byte : random) token += digits[byte % digits.size()];
  if (sessions_.size() == count_max) sessions_.pop_front();
  sessions_.push_back({token, now + lifetime});
  return token;
}

void Sessions::close(std::string_view token) {
  std::erase_if(sessions_, [token](const Session& each) { return is_secret(token, each.token); });
}

bool Sessions::is_open(std::string_view token, SteadyTime now) const {
  return std::ranges::any_of(sessions_, [&](const Session& each) {
    return now < each.ends_at && is_secret(token, each.token);
  });
}

}  // namespace crosstalk
