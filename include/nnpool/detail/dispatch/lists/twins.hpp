// The kernels of an instruction set that holds twins, as AVX-512 does. KernelTable::holds_twins says how one is chosen.
//
// These are the loops of the other lists on wider vectors. A twin is listed where it gains about a fifth over its
// narrower self on common layers, and so repays its code. Beyond the first-level cache both may only wait for memory,
// so the witnesses are small. Within a family the order is that of the other lists.
#pragma once

#include <type_traits>

#include "nnpool/detail/dispatch/lists/float_output.hpp"
#include "nnpool/detail/dispatch/lists/indices.hpp"
#include "nnpool/detail/dispatch/lists/max.hpp"
#include "nnpool/detail/dispatch/lists/norm.hpp"
#include "nnpool/detail/dispatch/lists/sum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The families that a max and a sum of floats have alike. `Pixel` is the reducer of the tap lists.
template <class R, Condition Applies, class Pixel = R>
constexpr void add_window_twins(KernelList& list) {
  using T = typename R::Element;
  constexpr Offset lanes = R::lanes;
  [[maybe_unused]] constexpr Offset kib = 1024 / sizeof(T);
  list.add<RowPairTile<R>, Applies>(nhwc(7, 13, 2 * kib).same(3, 1));
  if constexpr (R::loses_nan) list.add<RowPairTile<R, 2>, Applies>(nhwc(13, 13, kib).window(2, 1));
  if constexpr (tier<T> == Tier::full || R::inexact) {
    list.add<RowPairRegisters<R, 1>, Applies>(nhwc(10, 10, 2 * lanes).same(3, 1));
  }
  add_strided_row_pairs<R, Applies>(list);
  if constexpr (sizeof(T) == 4) list.add<Separable<R, 5>, Applies>(nhwc(14, 14, 4 * lanes).same(5, 1));
  if constexpr (tier<T> == Tier::full)
    list.add<Separable<R, 3>, Applies>(nhwc(14, 14, 2 * lanes).same(3, 1).deep(4, 3));
  list.add<ColumnRing<R>, Applies>(ring_witness<T>);
  if constexpr (reads_in_order<R>) list.add<InOrder<R>, Applies>(in_order_witness);
  list.add<TapListUnrolled<Pixel>, Applies>(nhwc(10, 10, 4 * lanes).window(2, 2));
  if constexpr (tier<T> == Tier::full) list.add<StreamUntiled<R>, Applies>(nhwc(7, 7, 4 * lanes).global());
  list.add<TapListLooped<Pixel>, Applies>(nhwc(6, 6, 12 * lanes).same(3, 3));
  list.add<Stream<R>, Applies>(nhwc(18, 18, 2 * lanes).global());
  if constexpr (R::idempotent || !std::is_same_v<T, std::int16_t>)
    list.add<Strip<R, 3, 1>, Applies>(nchw(1, 56, 56).same(3, 1));
  if constexpr (R::idempotent && tier<T> == Tier::full) list.add<Strip<R, 2, 1>, Applies>(nchw(4, 56, 56).window(2, 1));
  if constexpr (R::idempotent && sizeof(T) == 4) list.add<Strip<R, 5, 1>, Applies>(nchw(4, 56, 56).same(5, 1));
  if constexpr (!std::is_same_v<T, std::int16_t>) {
    list.add<Strip<R, 3, 2>, Applies>(nchw(1, 56, 112).same(3, 2));
    if constexpr (sizeof(T) == 4) list.add<Strip<R, 2, 2, 2>, Applies>(nchw(2, 28, 56).window(2, 2).deep(4, 2));
    list.add<Strip<R, 2, 2>, Applies>(nchw(1, 56, 112).window(2, 2));
  }
  if constexpr (sizeof(T) == 4) list.add<LinesDirect<R>, Applies>(nchw(8, 1, 1500).window(1, 3, 3));
  list.add<ShortRows<R>, Applies>(wide_volumes_witness);
}

template <class Simd, class T>
constexpr void add_max_twins(KernelList& list) {
  using R = Max<Simd, T>;
  add_window_twins<R, is_max>(list);
  list.add<LongRun<R>, is_max>(nchw(R::lanes, 16, 16).global());
  list.add_general<R, is_max>();
  if constexpr (sizeof(T) == 1) {
    using Rescaled = RescaledMax<Simd, T>;
    list.add<Stream<Rescaled>, is_rescaled>(nhwc(18, 18, 2 * R::lanes).global().under(Variant::rescaled));
    list.add_general<Rescaled, is_rescaled>(Variant::rescaled);
  }
}

template <class Simd, class T>
constexpr void add_byte_sum_twins(KernelList& list) {
  using Full = ByteMean<Simd, T, ByteLoad::full>;
  using HalfEven = ByteMean<Simd, T, ByteLoad::half, true>;
  using FullSum = ByteSum16<Simd, T, ByteLoad::full>;
  using HalfSum = ByteSum16<Simd, T, ByteLoad::half>;
  using Ordered = OrderedSum<Simd, T>;
  constexpr Condition is_small = is_small_average;
  constexpr Condition fits = is_sum_within<HalfSum>;
  constexpr Offset lanes = Full::lanes;
  list.add<RowPairTile<Full>, is_small>(nhwc(7, 13, 2048).same(3, 1));
  list.add<RowPairRegisters<Full, 1>, is_small>(nhwc(14, 14, 2 * lanes).same(3, 1));
  add_strided_row_pairs<Full, is_small>(list);
  list.add<TapListUnrolled<ByteMeanOfFour<Simd, T>, 4>, is_small>(nhwc(14, 14, 2 * lanes).window(2, 2));
  list.add<TapListUnrolled<ByteMean<Simd, T, ByteLoad::full, true>>, is_small>(
      nhwc(14, 14, 2 * lanes).window(2, 2).deep(2, 2));
  list.add<ColumnRing<FullSum>, fits>(ring_witness<T>);
  list.add<StreamGrouped<FullSum>, fits>(nhwc(32, 32, 48).global());
  list.add<StreamUntiled<FullSum>, fits>(nhwc(7, 7, 4 * lanes).global());
  list.add<TapListLooped<FullSum>, fits>(nhwc(9, 9, 16 * lanes).same(3, 3));
  list.add<Stream<FullSum>, fits>(nhwc(15, 15, 2048).global());
  list.add<Strip<ByteMean<Simd, T, ByteLoad::even_odd>, 3, 1>, is_small>(nchw(4, 56, 56).same(3, 1));
  list.add<Strip<ByteMean<Simd, T, ByteLoad::half>, 3, 1>, is_small>(nchw(256, 8, 8).same(3, 1));
  list.add<Strip<ByteMean<Simd, T, ByteLoad::half>, 3, 2>, is_small>(nchw(4, 56, 56).same(3, 2));
  list.add<Strip<HalfEven, 2, 2>, is_small>(nchw(4, 56, 56).window(2, 2));
  list.add<LinesDirect<HalfEven>, is_small>(nhwc(64, 64, 3).window(2, 2));
  list.add<LongRun<RunSum<Simd, T>>, does<Reduction::sum>>(nchw(64, 14, 14).global());
  list.add<RunningSums<IntSum32<Simd, T>>, is_plain_mean>(nchw(1, 64, 100).same(31, 1));
  list.add<ShortRows<HalfSum>, does<Reduction::sum>>(wide_volumes_witness);
  list.add_general<HalfSum, fits_one<HalfSum, Reduction::sum>>();
  constexpr Condition is_ordered = is_ordered_sum<Ordered>;
  list.add<General<Ordered, Fill::planes>, is_ordered>(nchw(64, 9, 9).window(3, 3).under(Variant::onnxruntime));
  list.add<General<Ordered, Fill::channels>, is_ordered>(nhwc(24, 24, lanes).same(7, 1).under(Variant::onnxruntime));
}

template <class Simd, class T>
constexpr void add_sum_twins(KernelList& list) {
  constexpr Condition is_sum = does<Reduction::sum>;
  if constexpr (sizeof(T) == 1) {
    add_byte_sum_twins<Simd, T>(list);
  } else if constexpr (std::is_integral_v<T>) {
    using R = IntSum32<Simd, T>;
    add_window_twins<R, is_sum>(list);
    list.add<LongRun<RunSum<Simd, T>>, is_sum>(nchw(64, 14, 14).global());
    list.add_general<R, fits_one<R, Reduction::sum>>();
  } else {
    using R = FloatSum<Simd, T>;
    add_window_twins<R, is_sum, PixelSum<R>>(list);
    list.add<LongRun<R>, is_sum>(nchw(32, 14, 14).global());
    list.add_general<R, is_sum>();
  }
}

template <class Simd, class T>
constexpr void add_norm_twins(KernelList& list) {
  using Squares = FloatSum<Simd, T, Term::square>;
  using Cubes = PowerSum<Simd, T, Power::cube>;
  constexpr Condition is_l2 = does<Reduction::l2>;
  if constexpr (sizeof(T) == 4) list.add<TapListLooped<Squares>, is_l2>(nhwc(6, 6, 12 * Squares::lanes).same(3, 3));
  list.add<Stream<Squares>, is_l2>(nhwc(18, 18, 2 * Squares::lanes).global());
  list.add<LongRun<Squares>, is_l2>(nchw(64, 14, 14).global());
  list.add_general<Squares, is_l2>();
  list.add_general<Cubes, has_power_of<Cubes>>(Variant::cubes);
}

/// Only global pooling, which is what a network's head asks a float output of.
template <class Simd, class T>
constexpr void add_float_output_twins(KernelList& list) {
  constexpr Condition is_sum = does<Reduction::sum>;
  const auto pixels = [](Offset lanes) { return nhwc(15, 15, 3 * lanes).global(); };
  const Witness planes = nchw(64, 14, 14).global();
  if constexpr (std::is_integral_v<T>) {
    using Wide = Sum32ToFloat<Simd, IntSum32<Simd, T>>;
    using Bytes = ByteSumToFloat<Simd, T>;
    if constexpr (sizeof(T) == 1) list.add<Stream<Bytes>, fits_totals<Bytes>>(pixels(Bytes::lanes));
    if constexpr (sizeof(T) == 2) list.add<Stream<Wide>, is_sum>(pixels(Wide::lanes));
    list.add<LongRun<Sum32ToFloat<Simd, RunSum<Simd, T>>>, is_sum>(planes);
  } else {
    using Halves = HalfSumToFloat<Simd, T>;
    list.add<Stream<Halves>, is_sum>(pixels(Halves::lanes));
    list.add<LongRun<Halves>, is_sum>(planes);
  }
}

template <Operation operation, class Simd, class T>
struct TwinsOf {
  static constexpr void add_to([[maybe_unused]] KernelList& list) {
    if constexpr (operation == Operation::max) {
      add_max_twins<Simd, T>(list);
    } else if constexpr (operation == Operation::sum) {
      add_sum_twins<Simd, T>(list);
    } else if constexpr (operation == Operation::norm && !std::is_integral_v<T>) {
      add_norm_twins<Simd, T>(list);
    } else if constexpr (operation == Operation::float_output) {
      add_float_output_twins<Simd, T>(list);
    } else if constexpr (operation == Operation::indices) {
      using R = std::conditional_t<std::is_integral_v<T>, PackedArgMax<Simd, T>, ArgMax<Simd, T>>;
      list.add<ShortRows<R>, R::suits>(wide_volumes_witness);
      list.add_general<R, R::suits>();
    }
  }

  static constexpr decltype(KernelTable::repair) repair() { return nullptr; }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
