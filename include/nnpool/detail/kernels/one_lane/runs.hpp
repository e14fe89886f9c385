// One channel on the scalar back end, with windows that do not overlap and whose rows are unbroken runs. Global and
// adaptive pooling in channels-first are the main cases.
//
// Each window is read in the order of memory. Eight cells are combined as a tree before they join the accumulator, so
// the loop does not wait for it.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/one_lane/load_and_combine.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct OneLaneRuns : Divisible {
  static constexpr Name name = Name(R::op, "_onelane_runs");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr int group = 8;
  /// A float sum joins its total after this many cells. They take 3 levels for a tree, and one for each group and each
  /// cell that is left.
  static constexpr Offset piece = 256;
  static_assert(R::lanes == 1 && (R::inexact || R::capacity == unlimited));
  static_assert(3 + piece / group + group <= float_budget::levels);

  NNPOOL_INLINE static Acc take_run(Acc acc, const T* from, Offset count) {
    const T* const end = from + count;
    NNPOOL_KEEP_ROLLED
    for (const T* const rest = end - (count & (group - 1)); from != rest; from += group)
      acc = R::combine(acc, load_and_combine<group, R>([&](int i) NNPOOL_ALWAYS_INLINE { return from + i; }));
    NNPOOL_KEEP_ROLLED
    for (; from != end; ++from) acc = R::combine(acc, R::load(from));
    return acc;
  }

  NNPOOL_INLINE static Acc reduce(const Problem& p, const Cells& cells, const T* first) {
    const Offset count = cells.x.cells;
    if constexpr (R::inexact) {
      typename R::Total total = R::empty_total();
      for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
        for (Offset left = count; left > 0; left -= piece)
          R::add(total, take_run(R::identity(), first + row + (count - left), smaller(left, piece)));
      });
      return R::narrowed(total);
    } else {
      Acc acc = R::identity();
      for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE { acc = take_run(acc, first + row, count); });
      return acc;
    }
  }

  static bool suits(const Problem& p) { return p.channels == 1 && p.x.tap_step == 1; }
  /// The general kernel adds floats as quickly, except in uneven bins.
  static bool pays(const Problem& p) {
    return p.x.kernel >= group && reads_cells_once(p) && (!R::inexact || p.x.adaptive);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const R reducer(p.arithmetic);
    for_each_stretch(p, job.box, [&](const Cells& cells, Offset input, Offset output, Offset pixels) {
      const typename R::Scale scale = reducer.scale(footprint_of(cells));
      for (Offset pixel = 0; pixel < pixels; ++pixel) {
        reducer.store(static_cast<T*>(job.output) + output + pixel * p.x.output_step,
                      reduce(p, cells, static_cast<const T*>(job.input) + input + pixel * p.x.window_step), scale);
      }
    });
    return false;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
