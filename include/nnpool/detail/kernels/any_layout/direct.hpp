// Any window of any layout, straight from its definition.
//
//   output[pixel][c] = finish(combine over the window's cells, in row-major order, of input[cell][c])
//
// The lanes are neighbouring channels of one pixel, there is no tile, and windows share nothing. It stands in for the
// general kernel in microkernels and CMSIS-NN calls, where a few hundred bytes of code matter more than speed on rare
// shapes. Plans never run it.
#pragma once

#include "nnpool/detail/kernels/any_layout/direct_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Direct : Divisible {
  static constexpr Name name = Name(R::op, "_direct");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  /// Calls take(cell) for each cell of the window that starts at `first`.
  template <class Take>
  NNPOOL_INLINE static void for_each_cell(const Problem& p, const Cells& cells, const T* first, const Take& take) {
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      NNPOOL_KEEP_ROLLED
      for (Offset column = 0; column < cells.x.cells; ++column) take(first + row + column * p.x.tap_step);
    });
  }

  NNPOOL_INLINE static Acc reduce(const Problem& p, const R& reducer, const Cells& cells, const T* first,
                                  NanWatch<R>& watch) {
    if constexpr (R::inexact) {
      typename R::Total total = R::empty_total();
      for_each_cell(p, cells, first, [&](const T* cell) NNPOOL_ALWAYS_INLINE { R::add(total, reducer.load(cell)); });
      return R::narrowed(total);
    } else {
      Acc acc = R::identity();
      for_each_cell(p, cells, first, [&](const T* cell) NNPOOL_ALWAYS_INLINE {
        const Acc value = reducer.load(cell);
        watch.see(value);
        acc = R::combine(acc, value);
      });
      return acc;
    }
  }

  /// An exact sum must also fit one accumulator, which the list's condition sees to.
  static bool suits(const Problem& p) { return p.channels >= lanes; }

  static bool visit(const Problem& p, const Job& job, const AlikePixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(footprint_of(pixels.cells));
    const Span& channels = job.box.channels;
    NanWatch<R> watch;
    for (Offset pixel = 0; pixel < pixels.count; ++pixel) {
      const T* const from = static_cast<const T*>(job.input) + pixels.input + pixel * p.x.window_step;
      T* const to = static_cast<T*>(job.output) + pixels.output + pixel * p.x.output_step;
      for (Offset left = length(channels); left > 0; left -= lanes) {
        const Offset c = channels.end - larger(left, lanes);
        reducer.store(to + c, reduce(p, reducer, pixels.cells, from + c, watch), scale);
      }
    }
    return watch.fired();
  }

  static bool run(const Problem& p, const Job& job) noexcept { return for_each_alike_pixels(p, job, visit); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
