// The one list of kernels. Selection, tests and benchmarks all read it. A plan takes the first entry that accepts
// its problem: the entry says which arithmetic it does, and its loop's suits() says which shapes.
#pragma once

#include <cstddef>
#include <type_traits>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/kernels/any_layout/scan.hpp"
#include "nnpool/detail/kernels/passes/adjust.hpp"
#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across_channels/row_pair_registers.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_reload.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_rgb.hpp"
#include "nnpool/detail/kernels/across_channels/row_pair_tile.hpp"
#include "nnpool/detail/kernels/across_channels/separable.hpp"
#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/across_channels/stream_grouped.hpp"
#include "nnpool/detail/kernels/across_channels/stream_untiled.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list.hpp"
#include "nnpool/detail/kernels/across_planes/transposed.hpp"
#include "nnpool/detail/kernels/along_rows/lines_direct.hpp"
#include "nnpool/detail/kernels/along_rows/lines_shifted.hpp"
#include "nnpool/detail/kernels/along_rows/long_run.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_pixels.hpp"
#include "nnpool/detail/kernels/along_rows/strip.hpp"
#include "nnpool/detail/kernels/any_layout/running_max.hpp"
#include "nnpool/detail/ops/byte_mean.hpp"
#include "nnpool/detail/ops/byte_sum16.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

using Condition = bool (*)(const Problem&);

template <Reduction... Wanted>
bool does(const Problem& p) {
  return ((p.arithmetic.reduction == Wanted) || ...);
}

struct KernelList {
  Kernel kernels[64];
  std::size_t count;

  template <class Loop, Condition Applies>
  static bool accepts(const Problem& p) noexcept {
    return Applies(p) && Loop::suits(p);
  }

  template <class Loop, Condition Applies>
  constexpr void add(const char* name) {
    kernels[count++] = {name, accepts<Loop, Applies>, Loop::run, Loop::granules};
  }
};

#ifdef NNPOOL_VECTOR_ISA
inline bool is_small_average(const Problem& p) { return p.arithmetic.requantization.small_division; }

template <class R>
bool is_sum_within(const Problem& p) {
  return does<Reduction::sum>(p) && p.taps <= R::total_capacity;
}

// The 16-bit types go without the kernels that gain least for their size, and take the next that fits.
template <class T>
inline constexpr bool has_every_kernel = sizeof(T) != 2;

// So does a fallback instruction set, where the next that fits has the same method and a little more overhead.
template <class T>
inline constexpr bool has_shortcuts = has_every_kernel<T> && !simd::Native::is_fallback;

template <class R>
constexpr void add_channels_last_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_max = does<Reduction::max>;
  if constexpr (has_every_kernel<T>) list.add<Ring<R, 3>, is_max>("ring_3s1_max");
  if constexpr (sizeof(T) == 4 && has_shortcuts<T>) list.add<Ring<R, 2>, is_max>("ring_2s1_max");
  if constexpr (sizeof(T) == 1) list.add<Slide<R, 2, 1>, is_max>("slide_3s2_max");
  if constexpr (!favours_size<T>) list.add<Slide<R, 1>, is_max>("slide_3s1_max");
  if constexpr (has_every_kernel<T>) {
    list.add<Stacked<R, 3>, is_max>("stacked_3s2_max");
    list.add<Stacked<R, 2>, is_max>("stacked_2s1_max");
    list.add<Separable<R, 5>, is_max>("separable_5s1_max");
  }
  list.add<Separable<R, 3>, is_max>("separable_3s1_max");
  list.add<WideAcross<R>, is_max>("wide_across_max");
  if constexpr (!favours_size<T>) list.add<Direct<R>, is_max>("direct_max");
  if constexpr (has_shortcuts<T>) list.add<Whole<R>, is_max>("whole_max");
  list.add<Listed<R>, is_max>("listed_max");
  list.add<Across<R>, is_max>("across_max");
}

/// For channels-first, and for fewer channels than lanes.
template <class R>
constexpr void add_row_max(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_max = does<Reduction::max>;
  if constexpr (sizeof(T) == 1) {
    list.add<Transposed<Slide<R, 1>, 1>, is_max>("transposed_3s1_max");
    list.add<Transposed<Slide<R, 2, 1>, 2>, is_max>("transposed_3s2_max");
    list.add<Transposed<Direct<R>, 1>, is_max>("transposed_direct_max");
  }
  list.add<Strip<R, 3, 1>, is_max>("strip_3s1_max");
  list.add<Strip<R, 3, 2>, is_max>("strip_3s2_max");
  if constexpr (has_shortcuts<T>) list.add<Strip<R, 2, 2, 2>, is_max>("strip_2s2_deep_max");
  list.add<Strip<R, 2, 2>, is_max>("strip_2s2_max");
  list.add<Strip<R, 1, 2>, is_max>("strip_1s2_max");
  list.add<Strip<R, 2, 1>, is_max>("strip_2s1_max");
  if constexpr (has_every_kernel<T>) list.add<Packed<R>, is_max>("packed_max");
  if constexpr (sizeof(T) == 4 && R::lanes >= 8) list.add<SlidePixels<R>, is_max>("slide_pixels_max");
  list.add<WideAlong<R>, is_max>("wide_along_max");
  list.add<Along<R>, is_max>("along_max");
  list.add<AlongPixels<R>, is_max>("along_pixels_max");
  if constexpr (has_every_kernel<T>) list.add<Transposed<Listed<R>>, is_max>("transposed_listed_max");
  if constexpr (sizeof(T) == 1) list.add<Transposed<Across<R>>, is_max>("transposed_across_max");
  list.add<FoldedRows<R>, is_max>("folded_rows_max");
  list.add<ShiftedRows<R, has_every_kernel<T>>, is_max>("shifted_rows_max");
}

/// Floats and std::int16_t. `Run` reduces along a run.
template <class R, class Run>
constexpr void add_sum_kernels(KernelList& list) {
  using T = typename R::Element;
  constexpr Condition is_sum = does<Reduction::sum>;
  if constexpr (has_every_kernel<T>) list.add<Ring<R, 3>, is_sum>("ring_3s1_sum");
  if constexpr (!favours_size<T>) list.add<Slide<R, 1>, is_sum>("slide_3s1_sum");
  // Unoptimised, this tile and an integer finish in wide vectors would take more stack than is promised.
  if constexpr (R::rounds || favours_size<T>) list.add<Separable<R, 3>, is_sum>("separable_3s1_sum");
  if constexpr (has_every_kernel<T>) {
    list.add<Stacked<R, 3>, is_sum>("stacked_3s2_sum");
    list.add<Separable<R, 5>, is_sum>("separable_5s1_sum");
  }
  if constexpr (!favours_size<T>) list.add<Direct<R>, is_sum>("direct_sum");
  if constexpr (has_shortcuts<T>) list.add<Whole<R>, is_sum>("whole_sum");
  list.add<Listed<R>, is_sum>("listed_sum");
  list.add<Across<R>, is_sum>("across_sum");

  list.add<Strip<R, 3, 1>, is_sum>("strip_3s1_sum");
  list.add<Strip<R, 3, 2>, is_sum>("strip_3s2_sum");
  if constexpr (!favours_size<T>) list.add<Strip<R, 2, 2, 2>, is_sum>("strip_2s2_deep_sum");
  list.add<Strip<R, 2, 2>, is_sum>("strip_2s2_sum");
  if constexpr (has_every_kernel<T>) list.add<Packed<R>, is_sum>("packed_sum");
  if constexpr (has_every_kernel<T> && R::lanes >= 8) list.add<SlidePixels<R>, is_sum>("slide_pixels_sum");
  list.add<Along<Run>, is_sum>("along_sum");
  list.add<AlongPixels<R>, is_sum>("along_pixels_sum");
  if constexpr (has_every_kernel<T>) list.add<Transposed<Listed<R>>, is_sum>("transposed_listed_sum");
  list.add<FoldedRows<R>, is_sum>("folded_rows_sum");
  list.add<ShiftedRows<R, has_every_kernel<T>>, is_sum>("shifted_rows_sum");
}

/// Most kernels come twice: for a whole vector of bytes, and for half of one where that is all there is.
template <class Simd, class T>
constexpr void add_byte_sum_kernels(KernelList& list) {
  using Full = FullAverage<Simd, T>;
  using Four = Direct<AverageOfFour<Simd, T>, 4>;
  using Half = SmallAverage<Simd, T>;
  using HalfEven = SmallAverage<Simd, T, true>;
  using FullSum = BytePairSum<Simd, T>;
  using HalfSum = ByteSum<Simd, T>;
  constexpr Condition is_sum = does<Reduction::sum>;
  constexpr Condition fits = is_sum_within<HalfSum>;
  list.add<Ring<Full, 3>, is_small_average>("ring_3s1_sum");
  list.add<Slide<Full, 1>, is_small_average>("slide_3s1_sum");
  // Widening costs enough that sharing columns beats reading in order.
  list.add<Slide<Full, 2>, is_small_average>("slide_3s2_sum");
  list.add<Four, is_small_average>("direct_four_sum");
  list.add<Direct<FullAverage<Simd, T, true>>, is_small_average>("direct_sum");
  if constexpr (has_shortcuts<T>) {
    list.add<Slide<Half, 1>, is_small_average>("slide_3s1_half_sum");
    list.add<Slide<Half, 2>, is_small_average>("slide_3s2_half_sum");
    list.add<Direct<HalfEven>, is_small_average>("direct_half_sum");
  }
  if constexpr (has_shortcuts<T>) list.add<Regrouped<FullSum>, fits>("regrouped_sum");
  if constexpr (has_shortcuts<T>) list.add<Whole<FullSum>, fits>("whole_sum");
  list.add<Listed<FullSum>, fits>("listed_sum");
  list.add<Across<FullSum>, fits>("across_sum");
  list.add<Across<HalfSum>, fits>("across_half_sum");

  list.add<Transposed<Slide<Full, 1>, 1>, is_small_average>("transposed_3s1_sum");
  list.add<Transposed<Four, 1>, is_small_average>("transposed_four_sum");
  list.add<Strip<AlternateAverage<Simd, T>, 3, 1>, is_small_average>("strip_3s1_sum");
  if constexpr (has_shortcuts<T>) list.add<Strip<Half, 3, 1>, is_small_average>("strip_3s1_half_sum");
  list.add<Strip<Half, 3, 2>, is_small_average>("strip_3s2_sum");
  list.add<Strip<HalfEven, 2, 2, 2>, is_small_average>("strip_2s2_deep_sum");
  list.add<Strip<HalfEven, 2, 2>, is_small_average>("strip_2s2_sum");
  list.add<Packed<HalfEven>, is_small_average>("packed_sum");
  list.add<Along<RunSum<Simd, T>>, is_sum>("along_sum");
  list.add<AlongPixels<HalfSum>, fits>("along_pixels_sum");
  list.add<Transposed<Listed<FullSum>>, fits>("transposed_listed_sum");
  list.add<Transposed<Across<FullSum>>, fits>("transposed_across_sum");
  list.add<FoldedRows<HalfSum>, fits>("folded_rows_sum");
  if constexpr (has_shortcuts<T>) list.add<ShiftedRows<Half, true>, is_small_average>("shifted_rows_small_sum");
  list.add<ShiftedRows<HalfSum>, fits>("shifted_rows_sum");
  list.add<FoldedRows<WideSum<Simd, T>>, is_sum>("folded_rows_wide_sum");
}

template <class Simd, class T>
constexpr void add_vector_kernels(KernelList& list) {
  add_channels_last_max<Max<Simd, T>>(list);
  add_row_max<Max<Simd, T>>(list);
  if constexpr (sizeof(T) == 1) {
    add_byte_sum_kernels<Simd, T>(list);
  } else if constexpr (std::is_integral_v<T>) {
    add_sum_kernels<WideSum<Simd, T>, RunSum<Simd, T>>(list);
  } else {
    using Sum = FloatSum<Simd, T>;
    using Squares = FloatSum<Simd, T, Term::square>;
    constexpr Condition is_l2 = does<Reduction::l2>;
    add_sum_kernels<Sum, Sum>(list);
    if constexpr (has_every_kernel<T>) list.add<Listed<Squares>, is_l2>("listed_l2");
    list.add<Across<Squares>, is_l2>("across_l2");
    list.add<Along<Squares>, is_l2>("along_l2");
    if constexpr (has_every_kernel<T>) list.add<ShiftedRows<Squares>, is_l2>("shifted_rows_l2");
  }
}
#endif

/// Where vectors flush subnormals, scales small enough to make any take the scalar unit, to keep the same bits.
inline bool is_tiny_ordered_sum(const Problem& p) {
  return does<Reduction::ordered_sum>(p) && p.arithmetic.requantization.input_scale < 0x1p-90F;
}

template <class Simd, class T>
constexpr KernelList list_kernels() {
  KernelList list{};
#ifdef NNPOOL_VECTOR_ISA
  if constexpr (Simd::is_vector) add_vector_kernels<Simd, T>(list);
#endif
  list.add<Scan<Max<Simd, T, WideLane<T>>>, does<Reduction::max>>("scan_max");
  if constexpr (std::is_integral_v<T>) {
    list.add<Scan<SumOrL1<Simd, T>>, does<Reduction::sum, Reduction::l1>>("scan_sum");
    list.add<Scan<IntegerL2<Simd, T>>, does<Reduction::l2>>("scan_l2");
  } else {
    list.add<Scan<AnyFloatSum<Simd, T>>, does<Reduction::sum, Reduction::l1, Reduction::l2>>("scan_sum");
    list.add<Scan<PowerSum<T>>, does<Reduction::lp>>("scan_lp");
  }
  if constexpr (sizeof(T) == 1) {
    if constexpr (Simd::flushes_subnormals) {
      list.add<Scan<OrderedSum<simd::Portable, T>>, is_tiny_ordered_sum>("scan_ordered_sum");
    }
    list.add<Scan<OrderedSum<Simd, T>>, does<Reduction::ordered_sum>>("scan_ordered_sum");
  }
  return list;
}

template <class Simd, class T>
inline constexpr KernelList kernel_list = list_kernels<Simd, T>();

template <class Simd, class T>
constexpr KernelTable make_kernel_table() {
  KernelTable table = {kernel_list<Simd, T>.kernels, kernel_list<Simd, T>.count, ArgMax<Simd, T>::run, nullptr,
                       Adjust<Simd, T>::run};
  if constexpr (Max<Simd, T, WideLane<T>>::loses_nan) table.mark_nans = MarkNans<Simd, T>::run;
  return table;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
