// Sums of neighbouring cells, for the types that need no shuffle to widen them in pairs. Vector back ends only.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class T>
inline constexpr bool widens_in_pairs = std::is_integral_v<T> || std::is_same_v<T, bfloat16>;

/// A bfloat16 is the upper half of a float.
NNPOOL_INLINE simd::F32 even_bfloats(simd::I16 cells) {
  return simd::reinterpret<simd::F32>(simd::shift_left<16>(simd::reinterpret<simd::I32>(cells)));
}
NNPOOL_INLINE simd::F32 odd_bfloats(simd::I16 cells) {
  return simd::reinterpret<simd::F32>(simd::reinterpret<simd::I32>(cells) & simd::I32(-0x10000));
}
/// Puts them together again, from the upper halves of `even` and `odd`.
NNPOOL_INLINE simd::I16 pair_bfloats(simd::I32 even, simd::I32 odd) {
  return simd::reinterpret<simd::I16>(simd::shift_right_unsigned(even, 16) | (odd & simd::I32(-0x10000)));
}

/// Each function takes a full vector of cells, leaves out those outside `mask`, and gives a lane to each pair.
template <class T>
struct PairSums {
  using Lane = std::conditional_t<sizeof(T) == 1, T, std::int16_t>;
  using Cells = simd::Batch<Lane>;

  NNPOOL_INLINE static auto of_both(Cells cells, Cells mask) {
    if constexpr (sizeof(T) == 1) {
      return simd::add_byte_pairs(cells, mask);
    } else if constexpr (std::is_integral_v<T>) {
      return simd::partial_sums(cells & mask);
    } else {
      return simd::add_in_order(even_bfloats(cells & mask), odd_bfloats(cells & mask));
    }
  }

  /// `mask` must leave out the first cell of every pair.
  NNPOOL_INLINE static auto of_second(Cells cells, Cells mask) {
    if constexpr (std::is_integral_v<T>) {
      return of_both(cells, mask);
    } else {
      return simd::reinterpret<simd::F32>(cells & mask);
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
