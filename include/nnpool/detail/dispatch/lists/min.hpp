// The kernels of a min without indices, in order of preference. They are max's loops, with the reducers of a min.
//
// Networks seldom take a min, so on a set that most CPUs have a successor to it has only the general kernel.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/max.hpp"
#include "nnpool/detail/ops/least.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct KernelsOf<Operation::min, Simd, T> {
  static constexpr void add_to(KernelList& list) {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (Simd::is_vector && !simd::Native::is_fallback) {
      add_channels_last_max<Min<Simd, T>, false>(list);
      add_row_max<Min<Simd, T>>(list);
    }
#endif
    list.add_general<Min<Simd, T>, is_max>();
    if constexpr (std::is_integral_v<T>) list.add_general<RescaledMin<Simd, T>, is_rescaled>(Variant::rescaled);
  }

  /// A min and a max have their NaNs in the same outputs.
  static constexpr decltype(KernelTable::repair) repair() { return KernelsOf<Operation::max, Simd, T>::repair(); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
