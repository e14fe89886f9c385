// The kernels of a max with indices, in order of preference. None of them loses a NaN.
#pragma once

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/any_layout/scan.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct KernelsOf<Operation::indices, Simd, T> {
  static constexpr void add_to(KernelList& list) {
    list.add<ArgMax<Simd, T>, does<Reduction::max>>(nhwc(14, 14, 64).window(2, 2));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
