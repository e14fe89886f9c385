// The kernels of a min without indices, in order of preference. They are max's loops, with the reducers of a min.
//
// Networks seldom take a min, so it has only those of max's special kernels that gain most over the general one, on the
// windows that are commonest: 2x2, 3x3, 5x5 and global. A set that most CPUs have a successor to has none.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/max.hpp"
#include "nnpool/detail/ops/least.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

#ifdef NNPOOL_VECTOR_ISA
template <class R>
constexpr void add_special_min(KernelList& list) {
  using T = typename R::Element;
  constexpr Offset lanes = R::lanes;
  if constexpr (sizeof(T) == 1) list.add<RowPairRegisters<R, 2, 1>, is_max>(nhwc(14, 14, 4 * lanes).same(3, 2));
  list.add<RowPairRegisters<R, 1>, is_max>(nhwc(14, 14, 4 * lanes).same(3, 1));
  if constexpr (sizeof(T) == 4) list.add<RowPairReload<R, 3>, is_max>(nhwc(7, 72, 32).same(3, 2));
  if constexpr (tier<T> == Tier::full) list.add<Separable<R, 5>, is_max>(nhwc(14, 14, 4 * lanes).same(5, 1));
  list.add<TapListUnrolled<R>, is_max>(nhwc(14, 14, 4 * lanes).window(2, 2));
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<R>, is_max>(nhwc(7, 7, 8 * lanes).global());
  list.add<TapListLooped<R>, is_max>(nhwc(9, 9, 16 * lanes).same(3, 3));
  list.add<Strip<R, 3, 1>, is_max>(nchw(4, 56, 56).same(3, 1));
  list.add<Strip<R, 3, 2>, is_max>(nchw(4, 56, 56).same(3, 2));
  list.add<Strip<R, 2, 2>, is_max>(nchw(4, 56, 56).window(2, 2));
  list.add<LongRun<R>, is_max>(nchw(64, 14, 14).global());
}
#endif

template <class Simd, class T>
struct KernelsOf<Operation::min, Simd, T> {
  static constexpr void add_to(KernelList& list) {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (Simd::is_vector && !simd::Native::is_fallback) add_special_min<Min<Simd, T>>(list);
#endif
    list.add_general<Min<Simd, T>, is_max>();
    if constexpr (std::is_integral_v<T>) list.add_general<RescaledMin<Simd, T>, is_rescaled>(Variant::rescaled);
  }

  /// A min and a max have their NaNs in the same outputs.
  static constexpr decltype(KernelTable::repair) repair() { return KernelsOf<Operation::max, Simd, T>::repair(); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
