// Masked global pooling. One family takes every layer, so there is no list to search: only a reducer to pick.
#pragma once

#include "nnpool/detail/dispatch/parts.hpp"
#include "nnpool/detail/kernels/masked/masked.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/least.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct Compiled<Simd, MaskedPart<T>> {
  static void run(const Problem& p, const Job& job, const MaskedCall& call) noexcept {
    const MaskedLoops& loops = p.arithmetic.reduction == Reduction::sum ? Masked<Simd, FloatSum<Simd, T>>::loops
                               : p.arithmetic.seeks_least               ? Masked<Simd, Min<Simd, T>>::loops
                                                                        : Masked<Simd, Max<Simd, T>>::loops;
    for_each_masked_item(p, job, call, loops);
  }

  static constexpr MaskedTable table = {run};
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
