// Quotients, for the sizes of windows.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// These take a positive divisor, and a dividend of either sign.
constexpr std::int64_t floor_divide(std::int64_t dividend, std::int64_t divisor) noexcept {
  if (divisor == 1) return dividend;
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t ceil_divide(std::int64_t dividend, std::int64_t divisor) noexcept {
  return -floor_divide(-dividend, divisor);
}

/// The sum over i in [0, count) of floor((slope * i + start) / modulus), modulo 2^64. Each round swaps the roles
/// of slope and modulus, as Euclid's algorithm does, so the time is logarithmic. Arguments are below 2^32.
constexpr std::uint64_t floor_sum(std::uint64_t count, std::uint64_t slope, std::uint64_t start,
                                  std::uint64_t modulus) noexcept {
  std::uint64_t sum = 0;
  while (count != 0) {
    sum += count * (count - 1) / 2 * (slope / modulus) + count * (start / modulus);
    const std::uint64_t reduced_slope = slope % modulus;
    const std::uint64_t top = reduced_slope * count + start % modulus;
    count = top / modulus;
    start = top % modulus;
    slope = modulus;
    modulus = reduced_slope;
  }
  return sum;
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
