// The clamp, which every reducer applies as it stores.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether the min and max of such vectors would take a subnormal bound for zero.
template <class V>
#ifdef NNPOOL_VECTOR_ISA
inline constexpr bool flushes_when_compared =
    simd::Native::flushes_subnormals&& std::is_same_v<V, Floats<simd::Native>>;
#else
inline constexpr bool flushes_when_compared = false;
#endif

/// Clamps floats by comparing integers that are in the same order, which no mode of the float unit affects.
template <class V>
NNPOOL_OUTLINE V clamp_as_integers(V v, V low, V high) {
  using I = simd::IntsLike<V>;
  const auto key = [](V x) {
    const I bits = simd::reinterpret<I>(x);
    const I negative = simd::shift_right<31>(bits);
    return ((bits & I(INT32_MAX)) ^ negative) - negative;
  };
  const V raised = simd::select(simd::greater(key(low), key(v)), low, v);
  return simd::select(simd::unordered(v, v), v, simd::select(simd::greater(key(v), key(high)), high, raised));
}

/// Clamps lanes that hold output values. Rounding never reverses an order, so it makes no difference that a float is
/// rounded to its type only afterwards. A NaN stays a NaN. A layer with no clamp pays one branch that never changes.
template <class V>
struct Clamp {
  bool applies;
  V low, high;

  NNPOOL_INLINE explicit Clamp(const Arithmetic& arithmetic)
      : applies(arithmetic.clamps),
        low(static_cast<simd::LaneOf<V>>(arithmetic.clamp_min)),
        high(static_cast<simd::LaneOf<V>>(arithmetic.clamp_max)) {}

  NNPOOL_INLINE V operator()(V v) const {
    if constexpr (flushes_when_compared<V>) {
      return NNPOOL_RARELY(applies) ? clamp_as_integers(v, low, high) : v;
    } else {
      return NNPOOL_RARELY(applies) ? simd::min(high, simd::max(low, v)) : v;
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
