// The lean kernels' lanes in plain C++, one element to a register: Cortex-M0, M0+, M3 and M23. See lanes.hpp.
#pragma once

#include <cstdint>

#include "nnpool/detail/simd/lean/common.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

NNPOOL_INLINE void keep_in_register(std::uintptr_t& address) noexcept { NNPOOL_OPAQUE("r", address); }

template <class T>
struct Cells {
  using Lanes = std::int32_t;
  static constexpr std::uint32_t lanes = 1, most_at_once = 4;

  NNPOOL_INLINE static Lanes load(const T* from, Whole) noexcept { return *from; }
  NNPOOL_INLINE static void store(T* to, Lanes x, Whole) noexcept { *to = static_cast<T>(x); }
  NNPOOL_INLINE static Lanes splat(T value) noexcept { return value; }
  NNPOOL_INLINE static Lanes larger_of(Lanes a, Lanes b) noexcept { return a < b ? b : a; }
  NNPOOL_INLINE static Lanes smaller_of(Lanes a, Lanes b) noexcept { return b < a ? b : a; }
};

template <class T>
struct Sums {
  using Lanes = std::int32_t;
  static constexpr std::uint32_t lanes = 1, most_at_once = 4;

  NNPOOL_INLINE static Lanes add(Lanes sums, const T* from, Whole) noexcept { return sums + *from; }
  NNPOOL_INLINE static void add_to(std::uint32_t* totals, Lanes sums) noexcept {
    *totals += static_cast<std::uint32_t>(sums);
  }

  NNPOOL_INLINE static std::int32_t reciprocal(std::uint32_t cells) noexcept {
    return sizeof(T) == 1 ? reciprocal_q24(cells) : reciprocal_q31(cells);
  }

  NNPOOL_INLINE static void store_mean(T* to, Lanes sums, std::int32_t reciprocal, Whole) noexcept {
    if constexpr (sizeof(T) == 1) {
      // The product alone can be just below -2^31, so it is formed without a sign.
      const std::uint32_t product = static_cast<std::uint32_t>(sums) * static_cast<std::uint32_t>(reciprocal);
      *to = static_cast<T>((product + (1U << 23)) >> 24);
    } else {
      *to = static_cast<T>((std::int64_t{sums} * reciprocal + (1 << 30)) >> 31);
    }
  }
};

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
