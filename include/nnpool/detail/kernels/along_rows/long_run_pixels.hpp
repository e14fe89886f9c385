// Channels-last with fewer channels than lanes, and windows with long rows: each vector holds several whole pixels,
// which are folded into one at the end.
#pragma once

#include "nnpool/detail/kernels/along_rows/long_run_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct LongRunPixels : Divisible {
  static constexpr Name name = Name(R::op, "_longrun_pixels");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  /// Merges the pixels of `acc` into its first.
  NNPOOL_INLINE static Acc fold_pixels(const R& reducer, Acc acc, Offset pixels, Offset channels) {
    Array<simd::LaneOf<Acc>, 2 * lanes> spread;
    simd::store(spread, acc);
    simd::store(spread + lanes, reducer.identity());
    for (Offset i = 1; i < pixels; ++i) acc = reducer.combine(acc, simd::load<Acc>(spread + i * channels));
    return acc;
  }

  static bool visit(const Problem& p, const Job& job, const PlaneWindows& pixel) {
    const Cells& cells = pixel.cells;
    const T* const input = static_cast<const T*>(job.input) + pixel.input;
    const R reducer(p.arithmetic);
    const Offset pixels = lanes / p.channels;
    const Offset step = pixels * p.channels;
    const Offset count = cells.x.cells * p.channels;
    // In steps of four vectors. Floats go through 2 levels before the accumulator and under `lanes` after it.
    const Offset limit = R::inexact ? R::capacity - 2 - lanes : R::capacity / (4 * pixels);
    NanWatch<R> watch;
    typename R::Total total = reducer.empty_total();
    Acc acc = reducer.identity();
    Offset room = limit;
    const auto take = [&](Acc more) NNPOOL_ALWAYS_INLINE {
      acc = reducer.combine(acc, more);
      if (R::capacity == unlimited || --room > 0) return;
      reducer.add(total, fold_pixels(reducer, acc, pixels, p.channels));
      acc = reducer.identity();
      room = limit;
    };
    Array<T, lanes> staged = {};
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      Offset at = 0;
      for (; at + 3 * step + lanes <= count; at += 4 * step) {
        const T* const from = input + row + at;
        const Acc v[] = {reducer.load(from), reducer.load(from + step), reducer.load(from + 2 * step),
                         reducer.load(from + 3 * step)};
        take(reduce_loaded<4>(watch, v));
      }
      for (; at < count; at += step) {
        const T* from = input + row + at;
        if (count - at < lanes) {
          copy_elements(staged, from, count - at);
          from = staged;
        }
        const Acc loaded = reducer.load(from);
        watch.see(loaded);
        take(reducer.keep(loaded, reducer.mask(0, smaller(count - at, lanes))));
      }
    });
    reducer.add(total, fold_pixels(reducer, acc, pixels, p.channels));
    reducer.store_total(staged, total, footprint_of(cells));
    copy_elements(static_cast<T*>(job.output) + pixel.output, staged, p.channels);
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return p.channels > 1 && p.channels < lanes && p.x.tap_step == p.channels &&
           (p.x.output == 1 || p.x.adaptive || p.x.stride > lanes) && p.x.kernel * p.channels >= 4 * lanes;
  }

  static bool run(const Problem& p, const Job& job) noexcept { return for_each_position(p, job, 1, visit); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
