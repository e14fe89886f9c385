// The entries that the scalar back end has before the general kernel. float16 has no grid, since that converts a cell
// for each window that holds it.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/one_lane/grid.hpp"
#include "nnpool/detail/kernels/one_lane/runs.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/one_lane.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline constexpr Witness grid_witness = nchw(16, 28, 28).same(3, 2);

inline bool is_byte_mean(const Problem& p) { return p.arithmetic.requantization.word_division; }

template <class T, Condition IsMax>
constexpr void add_one_lane_max(KernelList& list) {
  using R = std::conditional_t<std::is_same_v<T, bfloat16>, WidenedMax, Max<simd::Portable, T>>;
  if constexpr (R::is_float) list.add<OneLaneRuns<R>, IsMax>(nchw(32, 14, 14).global());
  if constexpr (!std::is_same_v<T, float16>) list.add<OneLaneGrid<R>, IsMax>(grid_witness);
}

template <class T>
constexpr void add_one_lane_sums(KernelList& list) {
  constexpr Condition is_sum = does<Reduction::sum>;
  if constexpr (sizeof(T) == 1) {
    list.add<OneLaneGrid<OneLaneMean<T>>, is_byte_mean>(grid_witness);
  } else if constexpr (std::is_integral_v<T>) {
    list.add<OneLaneGrid<IntSum32<simd::Portable, T>>, is_sum>(grid_witness);
  } else {
    list.add<OneLaneRuns<FloatSum<simd::Portable, T>>, is_sum>(nchw(4, 64, 64).bins(6, 6));
    if constexpr (!std::is_same_v<T, float16>) list.add<OneLaneGrid<FloatSum<simd::Portable, T>>, is_sum>(grid_witness);
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
