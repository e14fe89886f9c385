// Channels-last, windows of up to nine taps: lanes are channels, and each output is one unrolled tree of loads.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline constexpr int most_direct_taps = 9;

/// Neighbouring output pixels whose windows have one shape.
struct Pixels {
  /// Offsets of the first one's cells, and of its output.
  Offset taps[most_direct_taps], output;
  Offset count;
  Footprint footprint;
};

using PixelsFunction = bool (*)(const Problem&, const Job&, const Pixels&);

/// Calls by_count[cells - 1] for each run of pixels.
NNPOOL_OUTLINE inline bool for_each_alike(const Problem& p, const Job& job, const PixelsFunction* by_count) {
  const Box& box = job.box;
  Pixels pixels;
  bool nan = false;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin; x < box.x.end; x += pixels.count) {
        cells.x = taps_at(p.x, x);
        const Offset first = plane * p.input_plane_step + cells.offset(p) + box.channels.begin;
        int count = 0;
        cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE {
          NNPOOL_KEEP_ROLLED
          for (Offset column = 0; column < cells.x.cells; ++column)
            pixels.taps[count++] = first + row + column * p.x.tap_step;
        });
        pixels.output = output_offset(p, plane, z, y, x) + box.channels.begin;
        pixels.count = end_of_alike(p.x, x, box.x.end) - x;
        pixels.footprint = cells.footprint();
        nan = by_count[count - 1](p, job, pixels) || nan;
      }
    });
  }
  return nan;
}

template <class R>
struct Direct {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  template <int Count>
  static bool reduce(const Problem& p, const Job& job, const Pixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(pixels.footprint);
    const Offset input_step = window_step(p.x);
    const Offset output_step = p.x.output_step;
    const Offset last = length(job.box.channels) - lanes;
    T* const output = static_cast<T*>(job.output) + pixels.output;
    Array<const T*, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = static_cast<const T*>(job.input) + pixels.taps[i];
    NanWatch<R> watch;
    const auto one_vector = [&](Offset from, Offset to) NNPOOL_ALWAYS_INLINE {
      Array<Acc, Count> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Count; ++i) v[i] = reducer.load(taps[i] + from);
      reducer.store(output + to, reduce_loaded<Count>(watch, v), scale);
    };
    for (Offset left = pixels.count, from = 0, to = 0; left > 0; --left, from += input_step, to += output_step) {
      // The last vector overlaps the one before it. A short body is worth a second copy, for a plainer loop.
      if constexpr (Count <= 4) {
        NNPOOL_KEEP_ROLLED
        for (Offset c = 0; c < last; c += lanes) one_vector(from + c, to + c);
        one_vector(from + last, to + last);
      } else {
        for (Offset c = 0; c < last + lanes; c += lanes) one_vector(from + smaller(c, last), to + smaller(c, last));
      }
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes && p.taps <= most_direct_taps; }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr PixelsFunction by_count[most_direct_taps] = {reduce<1>, reduce<2>, reduce<3>, reduce<4>, reduce<5>,
                                                                  reduce<6>, reduce<7>, reduce<8>, reduce<9>};
    return for_each_alike(p, job, by_count);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
