#include "lib/platform/random.hpp"

#include <fmt/core.h>
#include <sys/random.h>

#include <cerrno>
#include <system_error>

namespace firn {

std::uint64_t system_random() {
  std::uint64_t bits = 0;
  while (getrandom(&bits, sizeof bits, 0) != sizeof bits) {
    if (errno != EINTR) throw std::system_error(errno, std::generic_category(), "getrandom");
  }
  return bits;
}

std::string make_token(const RandomSource& random) {
  const std::uint64_t high = random();
  return fmt::format("{:016x}{:016x}", high, random());
}

}  // namespace firn
