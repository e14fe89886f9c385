// The clamp, which every reducer applies as it stores.
#pragma once

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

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

  NNPOOL_INLINE V operator()(V v) const { return NNPOOL_RARELY(applies) ? simd::min(high, simd::max(low, v)) : v; }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
