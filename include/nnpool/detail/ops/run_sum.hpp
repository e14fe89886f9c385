// Integer sums along a run, where it does not matter which lane takes which element. Vector back ends only.
#pragma once

#include <type_traits>

#include "nnpool/detail/ops/finish/divide16.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Takes a full vector of elements at a load, and lets one instruction add neighbours into 32-bit lanes.
template <class Simd, class T>
struct RunSum : IntSum32<Simd, T, unsigned_bias<T>> {
  using Acc = Ints<Simd>;
  using Raw = std::conditional_t<sizeof(T) == 1, simd::U8, simd::I16>;
  static constexpr Offset span = simd::lanes<Raw>;
  static constexpr bool sums_byte_spans = sizeof(T) == 1;

  using IntSum32<Simd, T, unsigned_bias<T>>::IntSum32;

  /// The inherited load would lack the bias that the finish takes away.
  static Acc load(const T*) = delete;

  NNPOOL_INLINE static Raw load_raw(const T* from) {
    if constexpr (sizeof(T) == 1) {
      return load_unsigned(from);
    } else {
      return simd::load<Raw>(from);
    }
  }
  NNPOOL_INLINE static Acc load_span(const T* from) { return simd::partial_sums(load_raw(from)); }
  NNPOOL_INLINE static Raw span_mask(Offset begin, Offset end) { return simd::lane_range<Raw>(begin, end); }
  NNPOOL_INLINE static Acc load_span(const T* from, Raw kept) { return simd::partial_sums(load_raw(from) & kept); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
