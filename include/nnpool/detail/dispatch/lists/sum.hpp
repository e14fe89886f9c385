// The kernels of sums and averages, in order of preference.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/kernel_list.hpp"
#include "nnpool/detail/dispatch/lists/one_lane.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"
#include "nnpool/detail/ops/int_sum64.hpp"
#include "nnpool/detail/ops/ordered_sum.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/dispatch/lists/row_pairs.hpp"
#include "nnpool/detail/kernels/across_channels/column_ring.hpp"
#include "nnpool/detail/kernels/across_channels/in_order.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_rgb.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_tile.hpp"
#include "nnpool/detail/kernels/across_channels/separable.hpp"
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/stream_grouped.hpp"
#include "nnpool/detail/kernels/across_channels/stream_untiled.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/along_rows/lines_direct.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#include "nnpool/detail/kernels/along_rows/running_sums.hpp"
#include "nnpool/detail/kernels/along_rows/short_rows.hpp"
#include "nnpool/detail/kernels/along_rows/strip.hpp"
#include "nnpool/detail/ops/bfloat_sum.hpp"
#include "nnpool/detail/ops/byte_mean.hpp"
#include "nnpool/detail/ops/byte_sum16.hpp"
#include "nnpool/detail/ops/run_sum.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

#ifdef NNPOOL_VECTOR_ISA
inline bool is_small_average(const Problem& p) { return p.arithmetic.requantization.small_division; }

/// Whether each output is the quotient of a sum and its window's own count.
inline bool is_plain_mean(const Problem& p) {
  return does<Reduction::sum>(p) && p.arithmetic.requantization.rounding == Rounding::quotient &&
         p.arithmetic.given_divisor == 0;
}

template <class R>
bool is_sum_within(const Problem& p) {
  return does<Reduction::sum>(p) && p.taps <= R::total_capacity;
}

/// Stands in for `R` in the tap lists, which take one pixel at a time and so need no order among its lanes.
template <class R>
using PixelSum = std::conditional_t<std::is_same_v<typename R::Element, bfloat16>, BfloatSum<simd::Native>, R>;

/// Floats and std::int16_t. `Run` reduces along a run.
template <class R, class Run>
constexpr void add_sum_kernels(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_sum = does<Reduction::sum>;
  constexpr Offset lanes = R::lanes;
  // This many channels fill a KiB.
  [[maybe_unused]] constexpr Offset kib = 1024 / sizeof(T);
  if constexpr (!simd::Native::is_fallback) list.add<RowPairTile<R>, is_sum>(nhwc(7, 13, 2 * kib).same(3, 1));
  if constexpr (tier<T> >= Tier::basic) list.add<RowPairRegisters<R, 1>, is_sum>(nhwc(28, 28, lanes).same(3, 1));
  // Unoptimised, this tile and an integer finish would take more stack than is promised.
  if constexpr (R::inexact && tier<T> >= Tier::basic) {
    list.add<Separable<R, 3>, is_sum>(nhwc(14, 14, 2 * lanes).same(3, 1).deep(4, 3));
  }
  if constexpr (tier<T> >= Tier::basic) add_strided_row_pairs<R, is_sum>(list);
  if constexpr (R::inexact && !simd::Native::is_fallback)
    list.add<Separable<R, 5>, is_sum>(nhwc(14, 14, 4 * lanes).same(5, 1));
  if constexpr (!simd::Native::is_fallback) list.add<ColumnRing<R>, is_sum>(ring_witness<T>);
  if constexpr (reads_in_order<R>) list.add<InOrder<R>, is_sum>(in_order_witness);
  if constexpr (tier<T> >= Tier::basic)
    list.add<TapListUnrolled<PixelSum<R>>, is_sum>(nhwc(28, 28, 2 * lanes).window(2, 2));
  if constexpr (tier<T> >= Tier::basic && PixelSum<R>::lanes > lanes)
    list.add<TapListUnrolled<R, 4>, is_sum>(nhwc(40, 40, lanes).window(2, 2));
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<R>, is_sum>(nhwc(16, 16, 8 * lanes).window(8, 8));
  list.add_looped_list<TapListLooped<PixelSum<R>>, is_sum>();
  list.add<Stream<R>, is_sum>(nhwc(28, 28, 3 * lanes).global());

  // A strip converts some cells twice, which a set with no instruction for float16 cannot afford.
  constexpr bool has_strips = tier<T> >= Tier::basic || !std::is_same_v<T, float16>;
  if constexpr (tier<T> >= Tier::basic) list.add<Strip<R, 3, 1>, is_sum>(nchw(4, 56, 56).same(3, 1));
  if constexpr (has_strips) list.add<Strip<R, 3, 2>, is_sum>(nchw(4, 56, 56).same(3, 2));
  if constexpr (tier<T> >= Tier::basic) list.add<Strip<R, 2, 2, 2>, is_sum>(nchw(2, 28, 56).window(2, 2).deep(4, 2));
  if constexpr (has_strips) list.add<Strip<R, 2, 2>, is_sum>(nchw(4, 56, 56).window(2, 2));
  if constexpr (tier<T> == Tier::full) list.add<LinesDirect<R>, is_sum>(nchw(8, 1, 1500).window(1, 3, 3));
  if constexpr (tier<T> >= Tier::broad && R::lanes == 8) list.add<RowPairRgb<R>, is_sum>(nhwc(64, 64, 3).same(3, 2));
  list.add<LongRun<Run>, is_sum>(nchw(64, 14, 14).global());
  if constexpr (R::inexact && !simd::Native::is_fallback) list.add<ShortRows<R>, is_sum>(volumes_witness);
}

/// Some kernels come twice: for a whole vector of bytes, and for half of one where that is all there is.
template <class Simd, class T>
constexpr void add_byte_sum_kernels(KernelList& list) {
  using Full = ByteMean<Simd, T, ByteLoad::full>;
  using Four = TapListUnrolled<ByteMeanOfFour<Simd, T>, 4>;
  using Half = ByteMean<Simd, T, ByteLoad::half>;
  using HalfEven = ByteMean<Simd, T, ByteLoad::half, true>;
  using FullSum = ByteSum16<Simd, T, ByteLoad::full>;
  using HalfSum = ByteSum16<Simd, T, ByteLoad::half>;
  constexpr Condition is_sum = does<Reduction::sum>;
  constexpr Condition fits = is_sum_within<HalfSum>;
  constexpr Offset lanes = Full::lanes;
  if constexpr (tier<T> == Tier::full) list.add<RowPairTile<Full>, is_small_average>(nhwc(7, 13, 2048).same(3, 1));
  list.add<RowPairRegisters<Full, 1>, is_small_average>(nhwc(14, 14, 4 * lanes).same(3, 1));
  if constexpr (tier<T> == Tier::full) {
    add_strided_row_pairs<Full, is_small_average>(list);
  } else {
    list.add<RowPairRegisters<Full, 2>, is_small_average>(nhwc(14, 14, 4 * lanes).same(3, 2));
  }
  list.add<Four, is_small_average>(nhwc(14, 14, 4 * lanes).window(2, 2));
  list.add<TapListUnrolled<ByteMean<Simd, T, ByteLoad::full, true>>, is_small_average>(
      nhwc(14, 14, 4 * lanes).window(2, 2).deep(2, 2));
  if constexpr (tier<T> == Tier::full) {
    list.add<TapListUnrolled<HalfEven>, is_small_average>(nhwc(40, 40, lanes / 2).window(2, 2));
  }
  if constexpr (!simd::Native::is_fallback) list.add<ColumnRing<FullSum>, fits>(ring_witness<T>);
  if constexpr (tier<T> == Tier::full) list.add<StreamGrouped<FullSum>, fits>(nhwc(32, 32, lanes * 3 / 2).global());
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<FullSum>, fits>(nhwc(16, 16, 8 * lanes).window(8, 8));
  list.add_looped_list<TapListLooped<FullSum>, fits>();
  list.add<Stream<FullSum>, fits>(nhwc(15, 15, 2048).global());
  list.add<Stream<HalfSum>, fits>(nhwc(15, 15, lanes / 2).global());

  list.add<Strip<ByteMean<Simd, T, ByteLoad::even_odd>, 3, 1>, is_small_average>(nchw(64, 28, 28).same(3, 1));
  if constexpr (tier<T> == Tier::full)
    list.add<Strip<Half, 3, 1>, is_small_average>(nchw(128, lanes / 2, lanes / 2).same(3, 1));
  list.add<Strip<Half, 3, 2>, is_small_average>(nchw(4, 56, 56).same(3, 2));
  list.add<Strip<HalfEven, 2, 2, 2>, is_small_average>(nchw(2, 28, 56).window(2, 2).deep(4, 2));
  list.add<Strip<HalfEven, 2, 2>, is_small_average>(nchw(4, 56, 56).window(2, 2));
  if constexpr (tier<T> == Tier::full)
    list.add<LinesDirect<HalfEven>, is_small_average>(nhwc(64, 64, lanes / 4).window(2, 2));
  list.add<LongRun<RunSum<Simd, T>>, is_sum>(nchw(64, 14, 14).global());
  // SSE2 lacks the shuffle that its prefixes need.
  if constexpr (tier<T> == Tier::full)
    list.add<RunningSums<IntSum32<Simd, T>>, is_plain_mean>(nchw(1, 64, 100).same(31, 1));
  list.add_general<HalfSum, fits_one<HalfSum, Reduction::sum>>();
}
#endif

template <class R>
bool is_ordered_sum(const Problem& p) {
  return does<Reduction::ordered_sum>(p) && R::suits(p.arithmetic);
}

template <class Simd, class T>
struct KernelsOf<Operation::sum, Simd, T> {
  static constexpr void add_to(KernelList& list) {
#ifdef NNPOOL_VECTOR_ISA
    if constexpr (Simd::is_vector) {
      if constexpr (sizeof(T) == 1) {
        add_byte_sum_kernels<Simd, T>(list);
      } else if constexpr (std::is_integral_v<T>) {
        add_sum_kernels<IntSum32<Simd, T>, RunSum<Simd, T>>(list);
      } else {
        add_sum_kernels<FloatSum<Simd, T>, FloatSum<Simd, T>>(list);
      }
    }
#endif
    if constexpr (!Simd::is_vector) add_one_lane_sums<T>(list);
    constexpr Condition is_sum = does<Reduction::sum>;
    if constexpr (std::is_integral_v<T>) {
      using Sum = IntSum32<Simd, T>;
#ifdef NNPOOL_VECTOR_ISA
      if constexpr (Simd::is_vector && !simd::Native::is_fallback) {
        // These sums outgrow the general kernel's lanes.
        constexpr Offset side = side_beyond(Sum::capacity);
        list.add<StreamGrouped<Sum>, is_sum>(nhwc(side, side, sizeof(T) == 1 ? 2 : 3).global());
      }
#endif
      // A plain mean of bytes over such windows has running sums.
      list.add_general<Sum, fits_one<Sum, Reduction::sum>>(sizeof(T) == 1 ? Variant::rescaled : Variant::usual,
                                                           side_beyond(most_bytes_in_word));
      if constexpr (!Simd::is_vector) {
        list.add_to_core<Direct<Sum>, fits_one<Sum, Reduction::sum>>();
        list.add_general<IntSum64<T, Term::value>, is_sum>(Variant::usual, side_beyond(Sum::capacity));
        list.add_to_core<Direct<IntSum64<T, Term::value>>, is_sum>();
      }
    } else {
      list.add_general<FloatSum<Simd, T>, is_sum>();
      if constexpr (!Simd::is_vector) list.add_to_core<Direct<FloatSum<Simd, T>>, is_sum>();
    }
    if constexpr (sizeof(T) == 1) {
      using Ordered = OrderedSum<Simd, T>;
      list.add_general<Ordered, is_ordered_sum<Ordered>>(Variant::onnxruntime);
      list.add_to_core<Direct<Ordered>, is_ordered_sum<Ordered>>();
    }
  }

  static constexpr decltype(KernelTable::repair) repair() { return nullptr; }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
