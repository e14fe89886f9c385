// The choice among the kernels of a channels-last 3x3 window with stride 2, which a max and a sum make alike.
#pragma once

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_reload.hpp"
#include "nnpool/detail/ops/extremum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, Condition Applies>
constexpr void add_strided_row_pairs([[maybe_unused]] KernelList& list) {
  using T = typename R::Element;
  if constexpr (tier<T> >= Tier::basic && is_16_bit_float<T>) {
    // Converting a cell costs enough that sharing columns beats reading in order.
    list.add<RowPairRegisters<R, 2>, Applies>(nhwc(14, 14, 4 * R::lanes).same(3, 2));
  } else if constexpr (tier<T> >= Tier::basic) {
    if constexpr (sizeof(T) == 4 && tier<T> == Tier::full)
      list.add<RowPairRegisters<R, 2>, Applies>(nhwc(14, 14, 2 * R::lanes).same(3, 2));
    list.add<RowPairReload<R>, Applies>(nhwc(7, 96, 96 / sizeof(T)).same(3, 2));
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
