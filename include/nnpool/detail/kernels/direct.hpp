// Channels-last, windows of up to nine taps: lanes are channels, and each output is one unrolled tree of loads.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Direct {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  static constexpr int most_taps = 9;

  /// Neighbouring output pixels whose windows have one shape.
  struct Pixels {
    const T* taps[most_taps];
    T* output;
    Offset count, channels;
    Footprint footprint;
  };

  template <int Count>
  static bool reduce(const Problem& p, const Pixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(pixels.footprint);
    const Offset input_step = window_step(p.x);
    const Offset output_step = p.x.output_step;
    const Offset last = pixels.channels - lanes;
    T* const output = pixels.output;
    Array<const T*, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = pixels.taps[i];
    NanWatch<R> watch;
    const auto one_vector = [&](Offset from, Offset to) NNPOOL_ALWAYS_INLINE {
      Array<Acc, Count> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Count; ++i) v[i] = reducer.load(taps[i] + from);
      reducer.store(output + to, reduce_loaded<Count>(reducer, watch, v), scale);
    };
    for (Offset left = pixels.count, from = 0, to = 0; left > 0; --left, from += input_step, to += output_step) {
      NNPOOL_KEEP_ROLLED
      for (Offset c = 0; c < last; c += lanes) one_vector(from + c, to + c);
      one_vector(from + last, to + last);
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes && p.taps <= most_taps; }

  static bool run(const Problem& p, const Job& job) noexcept {
    using Reduce = bool (*)(const Problem&, const Pixels&);
    static constexpr Reduce by_count[most_taps] = {reduce<1>, reduce<2>, reduce<3>, reduce<4>, reduce<5>,
                                                   reduce<6>, reduce<7>, reduce<8>, reduce<9>};
    const Box& box = job.box;
    Pixels pixels;
    pixels.channels = length(box.channels);
    bool nan = false;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      const T* const input = static_cast<const T*>(job.input) + plane * p.input_plane_step + box.channels.begin;
      for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
        for (Offset x = box.x.begin; x < box.x.end; x += pixels.count) {
          cells.x = taps_at(p.x, x);
          const T* const first = input + cells.offset(p);
          int count = 0;
          cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE {
            NNPOOL_KEEP_ROLLED
            for (Offset column = 0; column < cells.x.cells; ++column)
              pixels.taps[count++] = first + row + column * p.x.tap_step;
          });
          pixels.output = static_cast<T*>(job.output) + output_offset(p, plane, z, y, x) + box.channels.begin;
          pixels.count = end_of_alike(p.x, x, box.x.end) - x;
          pixels.footprint = cells.footprint();
          nan = by_count[count - 1](p, pixels) || nan;
        }
      });
    }
    return nan;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
