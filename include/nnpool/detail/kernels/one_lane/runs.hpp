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
  /// A float sum joins its total after this many cells. They take 3 levels for a tree, one for each group, and 3 for
  /// the cells that are left.
  static constexpr Offset piece = 256;
  /// A window of so few rows, each of at most one piece, needs no total. It takes one more level for each row.
  static constexpr Offset few_rows = 16;
  static_assert(R::lanes == 1 && (R::inexact || R::capacity == unlimited));
  static_assert(float_budget::run_levels(few_rows, piece / group) <= float_budget::unfolded_levels);

  template <int Count>
  NNPOOL_INLINE static void take(Acc& acc, const T*& from) {
    acc = R::combine(acc, load_and_combine<Count, R>([&](int i) NNPOOL_ALWAYS_INLINE { return from + i; }));
    from += Count;
  }

  NNPOOL_INLINE static Acc reduce_run(const T* from, Offset count) {
    Acc acc = R::identity();
    NNPOOL_KEEP_ROLLED
    for (Offset left = count; left >= group; left -= group) take<group>(acc, from);
    if ((count & 4) != 0) take<4>(acc, from);
    if ((count & 2) != 0) take<2>(acc, from);
    if ((count & 1) != 0) take<1>(acc, from);
    return acc;
  }

  NNPOOL_INLINE static Acc reduce(const Problem& p, const Cells& cells, const T* first) {
    const Offset count = cells.x.cells;
    if constexpr (R::inexact) {
      if (count > piece || cells.z.cells * cells.y.cells > few_rows) {
        typename R::Total total = R::empty_total();
        for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
          for (Offset left = count; left > 0; left -= piece)
            R::add(total, reduce_run(first + row + (count - left), smaller(left, piece)));
        });
        return R::narrowed(total);
      }
    }
    // A CPU's own prefetcher does not follow a walk down short rows, so each row asks for its place in the next window
    // down.
    const auto bytes_down = static_cast<std::uintptr_t>(cells.y.cells * p.y.tap_step) * sizeof(T);
    Acc acc = R::identity();
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      builtin::prefetch<2>(reinterpret_cast<std::uintptr_t>(first + row) + bytes_down);
      acc = R::combine(acc, reduce_run(first + row, count));
    });
    return acc;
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
