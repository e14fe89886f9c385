// Channels-last, any window: lanes are channels. For global pooling, adaptive bins and large windows.
//
// A window is taken a few pixels at a time, across all the channels, so that memory is read as a few forward
// streams however wide a pixel is. Partial results wait in a small tile.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Across {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset tile_vectors = 128;
  /// A chunk adds at most 13 levels to a float sum, and each later chunk one more.
  static constexpr Offset chunks_per_tile = 32;
  static_assert(!R::rounds || 13 + chunks_per_tile <= R::capacity);

  /// tile[i] takes in `taps` pixels of vector i. The order of the taps does not depend on `Width`.
  template <int Width>
  NNPOOL_INLINE static void add_vectors(const R& reducer, NanWatch<R>& watch, const T* input, Offset taps, Offset step,
                                        Acc* tile) {
    Array<Acc, Width> acc;
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = reducer.identity();
    Offset at = 0;
    for (; taps >= 4; taps -= 4, at += 4 * step) {
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        const T* const first = input + at + i * lanes;
        const Acc v[] = {reducer.load(first), reducer.load(first + step), reducer.load(first + 2 * step),
                         reducer.load(first + 3 * step)};
        acc[i] = reducer.combine(acc[i], reduce_loaded<4>(reducer, watch, v));
      }
    }
    NNPOOL_KEEP_ROLLED
    for (; taps > 0; --taps, at += step) {
      Array<Acc, Width> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        v[i] = reducer.load(input + at + i * lanes);
        acc[i] = reducer.combine(acc[i], v[i]);
      }
      watch_all<Width>(watch, v);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) tile[i] = reducer.combine(tile[i], acc[i]);
  }

  /// The last vector overlaps the one before it, where `channels` is no multiple of the lanes.
  NNPOOL_INLINE static void add_chunk(const R& reducer, NanWatch<R>& watch, const T* input, Offset channels,
                                      Offset taps, Offset step, Acc* tile) {
    Offset c = 0;
    for (; c + 4 * lanes <= channels; c += 4 * lanes, tile += 4)
      add_vectors<4>(reducer, watch, input + c, taps, step, tile);
    for (; c < channels; c += lanes, ++tile)
      add_vectors<1>(reducer, watch, input + smaller(c, channels - lanes), taps, step, tile);
  }

  /// One pixel's outputs for at most `tile_vectors` vectors of channels.
  NNPOOL_OUTLINE static bool reduce(const Problem& p, const Cells& cells, const T* input, T* output, Offset channels) {
    const R reducer(p.arithmetic);
    const Offset vectors = (channels + lanes - 1) / lanes;
    const Offset chunk = p.channels * static_cast<Offset>(sizeof(T)) > 256 ? 8 : 32;
    const Offset step = p.x.tap_step;
    const Offset tile_capacity = R::rounds ? chunks_per_tile : R::capacity;
    NanWatch<R> watch;
    Array<Acc, tile_vectors> tile;
    Array<typename R::Total, R::capacity == unlimited ? 1 : tile_vectors> totals;
    bool spilled = false;
    Offset room = tile_capacity;
    const auto spill = [&]() NNPOOL_ALWAYS_INLINE {
      for (Offset i = 0; i < vectors; ++i) {
        if (!spilled) totals[i] = reducer.empty_total();
        reducer.add(totals[i], tile[i]);
        tile[i] = reducer.identity();
      }
      spilled = true;
      room = tile_capacity;
    };

    for (Offset i = 0; i < vectors; ++i) tile[i] = simd::in_register(reducer.identity());
    cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      for (Offset left = cells.x.cells; left > 0; left -= chunk) {
        const Offset taps = smaller(left, chunk);
        if constexpr (R::capacity != unlimited) {
          if (room < (R::rounds ? 1 : taps)) spill();
          room -= R::rounds ? 1 : taps;
        }
        add_chunk(reducer, watch, input + row + (cells.x.cells - left) * step, channels, taps, step, tile);
      }
    });

    const Footprint footprint = cells.footprint();
    if (spilled) {
      for (Offset i = 0; i < vectors; ++i) {
        reducer.add(totals[i], tile[i]);
        reducer.store_total(output + smaller(i * lanes, channels - lanes), totals[i], footprint);
      }
    } else {
      const typename R::Scale scale = reducer.scale(footprint);
      for (Offset i = 0; i < vectors; ++i) reducer.store(output + smaller(i * lanes, channels - lanes), tile[i], scale);
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes; }

  static bool visit(const Problem& p, const Job& job, const Pixel& pixel) {
    bool nan = false;
    for (Offset left = length(job.box.channels); left > 0; left -= tile_vectors * lanes) {
      const Offset first = job.box.channels.end - larger(left, lanes);
      nan = reduce(p, pixel.cells, static_cast<const T*>(job.input) + pixel.input + first,
                   static_cast<T*>(job.output) + pixel.output + first, bounded(left, lanes, tile_vectors * lanes)) ||
            nan;
    }
    return nan;
  }

  static bool run(const Problem& p, const Job& job) noexcept { return for_each_pixel(p, job, 1, visit); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
