// The one list of kernels. Selection, tests and benchmarks all read it. A plan takes the first entry that accepts
// its problem: the entry says which arithmetic it does, and its loop's suits() says which shapes.
#pragma once

#include <cstddef>
#include <type_traits>

#include "nnpool/detail/kernels/adjust.hpp"
#include "nnpool/detail/kernels/problem.hpp"
#include "nnpool/detail/kernels/scan.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/integer_sum.hpp"
#include "nnpool/detail/ops/max.hpp"

#ifdef NNPOOL_VECTOR_ISA
#include "nnpool/detail/kernels/across.hpp"
#include "nnpool/detail/kernels/along.hpp"
#include "nnpool/detail/kernels/along_pixels.hpp"
#include "nnpool/detail/kernels/direct.hpp"
#include "nnpool/detail/kernels/packed.hpp"
#include "nnpool/detail/kernels/rows.hpp"
#include "nnpool/detail/kernels/separable.hpp"
#include "nnpool/detail/kernels/slide.hpp"
#include "nnpool/detail/kernels/slide_pixels.hpp"
#include "nnpool/detail/kernels/stacked.hpp"
#include "nnpool/detail/kernels/strip.hpp"
#include "nnpool/detail/kernels/wide.hpp"
#include "nnpool/detail/ops/byte_sum.hpp"
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

using Condition = bool (*)(const Problem&);

template <Reduction... Wanted>
bool does(const Problem& p) {
  return ((p.arithmetic.reduction == Wanted) || ...);
}

struct KernelList {
  Kernel kernels[48];
  std::size_t count;

  template <class Loop, Condition Applies>
  static bool accepts(const Problem& p) noexcept {
    return Applies(p) && Loop::suits(p);
  }

  template <class Loop, Condition Applies>
  constexpr void add(const char* name) {
    kernels[count++] = {name, accepts<Loop, Applies>, Loop::run, Loop::row_granule, Loop::splits_rows};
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

template <class Simd, class T>
constexpr void add_max_kernels(KernelList& list) {
  using R = Max<Simd, T>;
  constexpr Condition is_max = does<Reduction::max>;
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
  list.add<Listed<R>, is_max>("listed_max");
  list.add<Across<R>, is_max>("across_max");
  list.add<Strip<R, 3, 1>, is_max>("strip_3s1_max");
  list.add<Strip<R, 3, 2>, is_max>("strip_3s2_max");
  list.add<Strip<R, 2, 2>, is_max>("strip_2s2_max");
  list.add<Strip<R, 1, 2>, is_max>("strip_1s2_max");
  list.add<Strip<R, 2, 1>, is_max>("strip_2s1_max");
  if constexpr (has_every_kernel<T>) list.add<Packed<R>, is_max>("packed_max");
  if constexpr (sizeof(T) == 4 && R::lanes >= 8) list.add<SlidePixels<R>, is_max>("slide_pixels_max");
  list.add<WideAlong<R>, is_max>("wide_along_max");
  list.add<Along<R>, is_max>("along_max");
  list.add<AlongPixels<R>, is_max>("along_pixels_max");
  list.add<FoldedRows<R>, is_max>("folded_rows_max");
  list.add<ShiftedRows<R, has_every_kernel<T>>, is_max>("shifted_rows_max");
}

/// `Few` does windows of a few taps, where `IsFew` holds; `Many` any others; `Run` reduces along a run.
template <class Few, Condition IsFew, class Many, Condition IsMany, class Run>
constexpr void add_sum_kernels(KernelList& list) {
  using T = typename Many::Element;
  using Even = std::conditional_t<sizeof(T) == 1, EvenAverage<simd::Native, T>, Few>;
  if constexpr (!favours_size<T>) list.add<Slide<Few, 1>, IsFew>("slide_3s1_sum");
  if constexpr (sizeof(T) == 1) {
    // Widening loads cost enough that sharing columns beats reading in order. No 3x3x3 average of bytes is small.
    list.add<Slide<Few, 2>, IsFew>("slide_3s2_sum");
  } else {
    list.add<Separable<Few, 3>, IsFew>("separable_3s1_sum");
  }
  if constexpr (sizeof(T) == 4) {
    list.add<Stacked<Few, 3>, IsFew>("stacked_3s2_sum");
    list.add<Separable<Few, 5>, IsFew>("separable_5s1_sum");
  }
  if constexpr (!favours_size<T>) list.add<Direct<Even>, IsFew>("direct_sum");
  if constexpr (sizeof(T) == 1) {
    list.add<Listed<BytePairSum<simd::Native, T>>, IsMany>("listed_byte_pair_sum");
    list.add<Across<BytePairSum<simd::Native, T>>, IsMany>("across_byte_pair_sum");
  } else {
    list.add<Listed<Many>, IsMany>("listed_sum");
  }
  list.add<Across<Many>, IsMany>("across_sum");
  list.add<Strip<Few, 3, 1>, IsFew>("strip_3s1_sum");
  list.add<Strip<Few, 3, 2>, IsFew>("strip_3s2_sum");
  list.add<Strip<Even, 2, 2>, IsFew>("strip_2s2_sum");
  if constexpr (has_every_kernel<T>) list.add<Packed<Even>, IsFew>("packed_sum");
  if constexpr (sizeof(T) == 4 && Few::lanes >= 8) list.add<SlidePixels<Few>, IsFew>("slide_pixels_sum");
  list.add<Along<Run>, does<Reduction::sum>>("along_sum");
  list.add<AlongPixels<Many>, IsMany>("along_pixels_sum");
  list.add<FoldedRows<Many>, IsMany>("folded_rows_sum");
  if constexpr (sizeof(T) == 1) list.add<ShiftedRows<Few, true>, IsFew>("shifted_rows_small_sum");
  list.add<ShiftedRows<Many, sizeof(T) == 4>, IsMany>("shifted_rows_sum");
}

template <class Simd, class T>
constexpr void add_vector_kernels(KernelList& list) {
  constexpr Condition is_sum = does<Reduction::sum>;
  add_max_kernels<Simd, T>(list);
  if constexpr (sizeof(T) == 1) {
    using Many = ByteSum<Simd, T>;
    add_sum_kernels<SmallAverage<Simd, T>, is_small_average, Many, is_sum_within<Many>, RunSum<Simd, T>>(list);
    list.add<FoldedRows<WideSum<Simd, T>>, is_sum>("folded_rows_wide_sum");
  } else if constexpr (std::is_integral_v<T>) {
    add_sum_kernels<WideSum<Simd, T>, is_sum, WideSum<Simd, T>, is_sum, RunSum<Simd, T>>(list);
  } else {
    using Sum = FloatSum<Simd, T>;
    using Squares = FloatSum<Simd, T, Term::square>;
    constexpr Condition is_l2 = does<Reduction::l2>;
    add_sum_kernels<Sum, is_sum, Sum, is_sum, Sum>(list);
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
