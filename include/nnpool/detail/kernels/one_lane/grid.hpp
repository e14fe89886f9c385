// Small windows on the scalar back end, in either layout, each loaded from a list of its cells.
//
//   output = finish(combine over t of input[first cell + taps[t]])
//
// With one lane, a pass through a tile costs more than the few loads that it would save. So nothing is shared between
// windows: for the common counts of cells, the list is in registers and a window is straight-line code.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/one_lane/grid_driver.hpp"
#include "nnpool/detail/kernels/one_lane/load_and_combine.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct OneLaneGrid : Divisible {
  static constexpr Name name = Name(R::op, "_onelane_grid");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static_assert(R::lanes == 1 && most_listed_taps <= R::capacity);

  /// Stores window(offset of the first cell) for each window of the grid.
  template <class Window>
  NNPOOL_INLINE static void store_each(const Problem& p, const Job& job, const WindowGrid& grid, const Window& window) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(grid.footprint);
    const WindowRepeat inner = grid.inner;
    T* const output = static_cast<T*>(job.output) + grid.output;
    for (Offset i = 0; i < grid.outer.count; ++i) {
      Offset from = i * grid.outer.input_step, to = i * grid.outer.output_step;
      for (Offset left = inner.count;; from += inner.input_step, to += inner.output_step) {
        reducer.store(output + to, window(from), scale);
        if (--left == 0) break;
      }
    }
  }

  template <int Count>
  NNPOOL_OUTLINE static void reduce_unrolled(const Problem& p, const Job& job, const WindowGrid& grid) {
    Array<const T*, Count> cells;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) cells[i] = as_base(static_cast<const T*>(job.input) + grid.input + grid.taps[i]);
    store_each(p, job, grid, [&](Offset from) NNPOOL_ALWAYS_INLINE {
      return load_and_combine<Count, R>([&](int i) NNPOOL_ALWAYS_INLINE { return cells[i] + from; });
    });
  }

  /// Takes the cells two at a time, after the first if their number is odd.
  NNPOOL_OUTLINE static void reduce_looped(const Problem& p, const Job& job, const WindowGrid& grid) {
    const T* const input = static_cast<const T*>(job.input) + grid.input;
    const bool is_odd = grid.tap_count % 2 != 0;
    const Offset* const pairs = grid.taps + grid.tap_count % 2;
    const Offset* const end = grid.taps + grid.tap_count;
    store_each(p, job, grid, [&](Offset from) NNPOOL_ALWAYS_INLINE {
      const T* const first = as_base(input + from);
      Acc acc = is_odd ? R::load(first) : R::identity();
      NNPOOL_KEEP_ROLLED
      for (const Offset* tap = pairs; tap != end; tap += 2)
        acc = R::combine(acc, load_and_combine<2, R>([&](int i) NNPOOL_ALWAYS_INLINE { return first + tap[i]; }));
      return acc;
    });
  }

  static bool reduce(const Problem& p, const Job& job, const WindowGrid& grid) {
    if (grid.tap_count == 3) {
      reduce_unrolled<3>(p, job, grid);
    } else if (grid.tap_count == 4) {
      reduce_unrolled<4>(p, job, grid);
    } else if (grid.tap_count == 8) {
      reduce_unrolled<8>(p, job, grid);
    } else if (grid.tap_count == 9) {
      reduce_unrolled<9>(p, job, grid);
    } else {
      reduce_looped(p, job, grid);
    }
    return false;
  }

  static bool suits(const Problem& p) { return p.taps <= most_listed_taps; }

  /// Each adaptive bin would be a grid of its own.
  static bool pays(const Problem& p) { return !p.x.adaptive && !p.y.adaptive && (p.taps <= 9 || reads_cells_once(p)); }

  static bool run(const Problem& p, const Job& job) noexcept {
    for_each_grid(p, job, sizeof(T), reduce);
    return false;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
