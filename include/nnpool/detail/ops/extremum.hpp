// The greatest stored value. Rescaling and the clamp come afterwards, in kernels/passes/adjust.hpp.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The 32-bit lane that holds any T.
template <class T>
using WideLane = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

template <class Lane>
inline constexpr Lane lowest_lane = static_cast<Lane>(std::is_signed_v<Lane>
                                                          ? -(std::int64_t{1} << (8 * sizeof(Lane) - 1))
                                                          : 0);
template <>
inline constexpr float lowest_lane<float> = -builtin::infinity;

/// By default integers keep their own width, and 16-bit floats are compared as float.
template <class Simd, class T, class Lane = std::conditional_t<std::is_integral_v<T>, T, float>>
struct Max : ReducerTraits {
  static constexpr const char* op = "max";
  using Element = T;
  using Acc = Vec<Simd, Lane>;
  using Accumulation = Max;
  using Total = Acc;
  using Scale = NoScale;
  static constexpr bool is_float = std::is_same_v<Lane, float>;
  static constexpr Offset lanes = simd::lanes<Acc>;
  static constexpr Offset span = lanes;
  static constexpr bool idempotent = true;
  static constexpr bool uses_counts = false;
  static constexpr bool stores_partials = true;
  static constexpr bool loses_nan = is_float && !Simd::max_keeps_nan;

  NNPOOL_INLINE explicit Max(const Arithmetic&) {}

  NNPOOL_INLINE static Acc identity() { return Acc(lowest_lane<Lane>); }
  NNPOOL_INLINE static Acc load(const T* from) {
    // A watched vector is used twice, and g++ 12 would load it twice.
    if constexpr (loses_nan) return simd::rounded(simd::load<Acc>(from));
    return simd::load<Acc>(from);
  }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return simd::max(a, b); }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE static Scale scale(const Footprint&, const std::int32_t*, const std::int32_t*) { return {}; }
  NNPOOL_INLINE static Acc finish(Acc acc, Scale) { return acc; }
  NNPOOL_INLINE static void store(T* to, Acc acc, Scale = {}) { simd::store_exact(to, acc); }

  NNPOOL_INLINE static Total empty_total() { return identity(); }
  NNPOOL_INLINE static void add(Total& total, Acc acc) { total = combine(total, acc); }
  NNPOOL_INLINE static void store_total(T* to, const Total& total, const Footprint&) { store(to, total); }

#ifdef NNPOOL_VECTOR_ISA
  /// A mask is a ceiling: the greatest value in the lanes to keep, and the least in the others.
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) {
    const Acc kept = simd::lane_range<Acc>(begin, end);
    if constexpr (is_float) {
      return identity() ^ (kept & simd::reinterpret<Acc>(Ints<Simd>(INT32_MIN)));
    } else {
      return identity() ^ kept;
    }
  }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc ceiling) {
    if constexpr (is_float) {
      return simd::lower_to(acc, ceiling);
    } else {
      return simd::min(acc, ceiling);
    }
  }

  NNPOOL_INLINE static Acc load_span(const T* from) { return load(from); }
  NNPOOL_INLINE static Acc span_mask(Offset begin, Offset end) { return mask(begin, end); }
#endif
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
