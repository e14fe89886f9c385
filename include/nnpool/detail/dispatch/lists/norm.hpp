// The kernels of Op::lp, in order of preference.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/kernels/passes/redo_powers.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/int_sum64.hpp"
#include "nnpool/detail/ops/integer_l2.hpp"
#include "nnpool/detail/ops/power_sum.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
bool has_power_of(const Problem& p) {
  return does<Reduction::lp>(p) && R::suits(p.arithmetic);
}

template <class Simd, class T>
struct KernelsOf<Operation::norm, Simd, T> {
  static constexpr void add_to(KernelList& list) {
    constexpr Condition is_l2 = does<Reduction::l2>;
    if constexpr (std::is_integral_v<T>) {
      list.add_general<IntegerL1<Simd, T>, fits_one<IntegerL1<Simd, T>, Reduction::l1>>(Variant::l1);
      if constexpr (Simd::is_vector) {
        list.add_general<IntegerL2<Simd, T>, fits_one<IntegerL2<Simd, T>, Reduction::l2>>();
      } else {
        list.add_general<IntSum64<T, Term::magnitude>, does<Reduction::l1>>(Variant::l1,
                                                                            side_beyond(IntegerL1<Simd, T>::capacity));
        list.add_general<IntSum64<T, Term::square>, is_l2>();
      }
    } else {
#ifdef NNPOOL_VECTOR_ISA
      if constexpr (Simd::is_vector) {
        using Squares = FloatSum<Simd, T, Term::square>;
        [[maybe_unused]] constexpr Offset lanes = Squares::lanes;
        if constexpr (tier<T> == Tier::full) {
          list.add<TapListLooped<Squares>, is_l2>(nhwc(9, 9, 16 * lanes).same(3, 3));
        }
        if constexpr (!simd::Native::is_fallback) {
          list.add<Stream<Squares>, is_l2>(nhwc(28, 28, 3 * lanes).global());
        }
        if constexpr (tier<T> >= Tier::basic) list.add<LongRun<Squares>, is_l2>(nchw(64, 14, 14).global());
      }
#endif
      list.add_general<FloatSum<Simd, T, Term::magnitude>, does<Reduction::l1>>(Variant::l1);
      list.add_general<FloatSum<Simd, T, Term::square>, is_l2>();
      if constexpr (Simd::is_vector) {
#ifdef NNPOOL_VECTOR_ISA
        if constexpr (!simd::Native::is_fallback) add_powers<PowerSum<Simd, T, Power::cube>>(list, Variant::cubes);
#endif
        add_powers<PowerSum<Simd, T, Power::whole>>(list, Variant::whole_powers);
        add_powers<PowerSum<Simd, T, Power::any>>(list, Variant::any_powers);
      } else {
        list.add_general<ScaledPowerSum<T>, does<Reduction::lp>>(Variant::cubes);
      }
    }
  }

  template <class R>
  static constexpr void add_powers(KernelList& list, Variant variant) {
    list.add_general<R, has_power_of<R>>(variant);
  }

  static constexpr decltype(KernelTable::repair) repair() {
    if constexpr (!Simd::is_vector && !std::is_integral_v<T>) {
      return redo_powers<T>;
    } else {
      return nullptr;
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
