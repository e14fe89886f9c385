// The choice among the kernels of a channels-last 3x3 window with stride 2, which a max and a sum make alike.
#pragma once

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_strided.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Wide pixels are read in order through a tile, and narrow ones are walked.
template <class R, Condition Applies>
constexpr void add_strided_row_pairs(KernelList& list) {
  constexpr Offset bytes = sizeof(typename R::Element);
  // A sum of 16-bit elements gains under 15% from the tile, and so goes without it.
  if constexpr (R::idempotent || bytes != 2)
    list.add<RowPairStrided<R>, Applies>(nhwc(17, 17, 1024 / bytes).same(3, 2));
  list.add<RowPairRegisters<R, 2>, Applies>(nhwc(14, 14, 2 * R::lanes).same(3, 2));
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
