// A max of integers whose output has other quantisation than its input.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Rescaling never reverses an order, so only the winner is rescaled, as the sum of one cell would be.
template <class Simd, class T, class Values = GreatestValue<Simd, T>>
struct RescaledMax : Values {
  static constexpr const char* op = "rescaledmax";
  static constexpr bool slow_finish = true;
  using Reading = Values;
  using Acc = typename Reading::Acc;
  using Sum = IntSum32<Simd, T>;
  using Scale = typename Sum::Scale;

  Sum sum;

  NNPOOL_INLINE explicit RescaledMax(const Arithmetic& arithmetic) : sum(arithmetic) {}

  NNPOOL_INLINE Scale scale(const Footprint&) const { return sum.scale({{1, 1, 1}, 1}); }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    Array<T, Reading::lanes> winners;
    simd::store(winners, acc);
    Array<typename Sum::Acc, Reading::lanes / Sum::lanes> cells;
    NNPOOL_UNROLL
    for (Offset i = 0; i < Reading::lanes; i += Sum::lanes) cells[i / Sum::lanes] = Sum::load(winners + i);
    if (sum.template store_estimates<Reading::lanes / Sum::lanes>(to, cells,
                                                                  [&](int) -> const Scale& { return factors; }))
      return;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < Reading::lanes; i += Sum::lanes) sum.store(to + i, Sum::load(winners + i), factors);
  }
  NNPOOL_OUTLINE void store_total(T* to, const Acc& total, const Footprint& f) const { store(to, total, scale(f)); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
