// The kernels of Op::lp, in order of preference.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/any_layout/scan.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/lines_shifted.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct KernelsOf<Operation::norm, Simd, T> {
  static constexpr void add_to(KernelList& list) {
    constexpr Condition is_l2 = does<Reduction::l2>;
    if constexpr (std::is_integral_v<T>) {
      list.add<Scan<SumOrL1<Simd, T>>, does<Reduction::l1>>(nhwc(14, 14, 64).same(3, 2).under(Variant::l1));
      list.add<Scan<IntegerL2<Simd, T>>, is_l2>(nhwc(14, 14, 64).same(3, 2));
    } else {
#ifdef NNPOOL_VECTOR_ISA
      if constexpr (Simd::is_vector) {
        using Squares = FloatSum<Simd, T, Term::square>;
        constexpr Offset lanes = Squares::lanes;
        if constexpr (tier<T> >= Tier::broad)
          list.add<TapListLooped<Squares>, is_l2>(nhwc(14, 14, 4 * lanes).same(3, 3));
        list.add<Stream<Squares>, is_l2>(nhwc(14, 14, 4 * lanes).same(7, 3));
        list.add<LongRun<Squares>, is_l2>(nchw(64, 14, 14).global());
        if constexpr (tier<T> >= Tier::broad) list.add<LinesShifted<Squares>, is_l2>(nhwc(64, 64, 3).same(5, 2));
      }
#endif
      list.add<Scan<AnyFloatSum<Simd, T>>, does<Reduction::l1, Reduction::l2>>(
          nhwc(14, 14, 64).same(3, 2).under(Variant::l1));
      list.add<Scan<PowerSum<T>>, does<Reduction::lp>>(nchw(64, 7, 7).global().under(Variant::cubes));
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
