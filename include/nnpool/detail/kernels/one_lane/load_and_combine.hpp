// What the kernels of the scalar back end share.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/ops/extremum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Combines the cells at place(0) to place(Count - 1), in a fixed order.
template <int Count, class R, class Locate>
NNPOOL_INLINE typename R::Acc load_and_combine(const Locate& place) {
  Array<typename R::Acc, Count> cells;
  NNPOOL_UNROLL
  for (int i = 0; i < Count; ++i) cells[i] = R::load(place(i));
  if constexpr (std::is_same_v<typename R::Accumulation, Greatest<simd::Portable, float>>) {
    return simd::max_of<Count>(cells);
  } else {
    return combine_all<Count, R>(cells);
  }
}

/// Whether windows have no work to share. Neighbouring bins have at most a cell in common.
inline bool reads_cells_once(const Problem& p) {
  const auto holds = [](const Axis& axis) {
    return axis.output == 1 || (axis.adaptive ? axis.output <= axis.input : axis.stride >= axis.kernel);
  };
  return holds(p.z) && holds(p.y) && holds(p.x);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
