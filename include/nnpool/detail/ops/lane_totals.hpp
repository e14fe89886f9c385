// Where sums go when an accumulator is full.
#pragma once

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A Total with one wide number per lane.
template <class Wide, Offset Lanes>
struct LaneTotals {
  Array<Wide, Lanes> lane;

  template <class V>
  NNPOOL_INLINE void add(V acc) {
    simd::add_widened(lane, acc);
  }

  /// All the lanes, added in order.
  NNPOOL_INLINE Wide sum() const {
    Wide all = 0;
    for (const Wide part : lane) all += part;
    return all;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
