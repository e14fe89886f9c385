// What the back ends of the lean kernels share: the extents of an access, and the rule for dividing by a
// multiplication.
//
// A mean of n cells is floor(sum * M / 2^k + 1/2), where M = floor(2^k / n) + 1. M is a little too large, which moves
// a tie away from zero, as CMSIS-NN does. Any other quotient lies at least 1 / (2n) from a tie, and is moved by at most
// |sum| / 2^k. So the result is exact while 2n |sum| < 2^k. With k = 24 for bytes that allows 255 cells. With k = 31
// for 16-bit elements it allows 181.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

/// The extent of an access to every lane.
struct Whole {};

/// The extent of an access to the first `count` lanes, which are at least one and fewer than all.
struct Part {
  std::uint32_t count;
};

/// Sums of bytes may have 16-bit lanes, and the others have 32.
template <class T>
inline constexpr std::uint32_t most_summed_cells = sizeof(T) == 1 ? 256 : 32768;

template <class T>
inline constexpr std::uint32_t most_divided_cells = sizeof(T) == 1 ? 255 : 181;

/// M for k = 24.
NNPOOL_INLINE std::int32_t reciprocal_q24(std::uint32_t cells) noexcept {
  return static_cast<std::int32_t>((std::uint32_t{1} << 24) / cells + 1);
}

/// M for k = 31. That of one cell does not fit, but a sum of one cell has no ties, so a smaller number serves.
NNPOOL_INLINE std::int32_t reciprocal_q31(std::uint32_t cells) noexcept {
  return cells == 1 ? INT32_MAX : static_cast<std::int32_t>((std::uint32_t{1} << 31) / cells + 1);
}

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
