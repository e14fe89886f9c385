// Channels-last windows of any size and shape: global pooling, adaptive bins and large windows.
//
//   output[pixel][c] = finish(combine over the window's cells of input[cell][c])
//
// The lanes are neighbouring channels of one pixel. A window is taken a chunk of pixels at a time, across all the
// channels, so that memory is read as a few forward streams however wide a pixel is. Partial results wait in a tile.
//
//               <-- pass --><-- pass -->< >
//   pixel 0     [v][v][v][v][v][v][v][v][v]     A pass goes down the chunk with four registers of accumulators.
//   pixel 1     [v][v][v][v][v][v][v][v][v]
//   ...
//   tile        [a][a][a][a][a][a][a][a][a]     Each chunk is added to the tile.
//   totals      [t][t][t][t][t][t][t][t][t]     A full tile is added to the totals. Most windows never fill it.
//
// Only the windows' cells are read, and only the box's outputs written. If the channels are no multiple of the lanes,
// the last vector overlaps the one before it.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/across_channels/stream_choice.hpp"
#include "nnpool/detail/kernels/across_channels/stream_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Stream : Divisible {
  static constexpr Name name = Name(R::op, "_stream");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  using Total = typename R::Total;
  /// The accumulators of one pass.
  static constexpr int width = 4 / R::registers;
  /// The widest vectors so often leave two or three over that a pass of two is worth its code.
  static constexpr bool has_half_passes = width == 4 && simd::vector_bytes == widest_vector_bytes;
  /// Four vectors a step let loads go in pairs. Where a vector is part of a cache line, they also keep up with memory
  /// better while floats are watched or converted.
  static constexpr bool sweeps_in_fours = simd::Native::loads_pairs || ((R::loses_nan || (R::inexact && R::converts)) &&
                                                                        simd::vector_bytes < cache_line_bytes);
  /// Whether a sweep keeps pixels of up to `most_held` vectors in registers. Only the widest vectors have 32 of those.
  static constexpr bool holds_pixels = R::registers == 1 && tier<T> >= Tier::basic && !simd::Native::loads_pairs;
  static constexpr int most_held = simd::vector_bytes == widest_vector_bytes ? 16 : 10;
  /// Whether to use the reducer's Eights.
  static constexpr bool has_eights = R::has_eights && tier<T> == Tier::full;
  static_assert(sizeof(Total) <= 2 * sizeof(Acc));

  /// Does add_four on each of `Width` vectors, and returns the next pixel. A chain of additions has its loads in the
  /// order of their addresses, which Intel's prefetchers need.
  template <int Width>
  NNPOOL_INLINE static const T* add_four_pixels(NanWatch<R>& watch, const T* from, Offset step, Acc* acc) {
    if constexpr (R::has_take) {
      Array<Acc, Width> sums;
      NNPOOL_UNROLL
      for (int pixel = 0; pixel < 4; ++pixel, from = as_base(from + step)) {
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) {
          sums[i] = simd::computed_here(pixel == 0 ? R::load(from + i * lanes) : R::take(sums[i], from + i * lanes));
        }
      }
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = R::combine(sums[i], acc[i]);
      return from;
    } else if constexpr (simd::Native::loads_pairs && !R::inexact && !std::is_same_v<T, float>) {
      // This is not the order of add_four, so it is only for integer lanes. Floats would keep another NaN.
      NNPOOL_UNROLL
      for (int pixel = 0; pixel < 4; ++pixel, from = as_base(from + step)) {
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) {
          acc[i] = R::combine(acc[i], R::load(from + i * lanes));
          // g++ would turn the chain into a tree, and so lose the instruction that shifts and adds at once.
          if constexpr (R::registers == 2) acc[i].part[1] = simd::in_register(acc[i].part[1]);
        }
      }
      return from;
    } else if constexpr (simd::Native::loads_pairs) {
      Array<Array<Acc, 4>, Width> cells;
      NNPOOL_UNROLL
      for (int pixel = 0; pixel < 4; ++pixel, from = as_base(from + step)) {
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) cells[i][pixel] = R::load(from + i * lanes);
      }
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = R::combine(acc[i], reduce_loaded<4>(watch, cells[i]));
      return from;
    } else {
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = add_four(watch, acc[i], from + i * lanes, step);
      return from + 4 * step;
    }
  }

  /// Adds `count` groups of eight pixels to `Width` accumulators, and returns the next pixel.
  template <int Width>
  NNPOOL_INLINE static const T* add_eights(const T* from, Offset step, Offset count, Acc* acc) {
    Array<typename R::Eights, Width> eights;
    NNPOOL_KEEP_ROLLED
    for (; count > 0; --count) {
      Array<Array<simd::U8, 4>, Width> pairs;
      NNPOOL_UNROLL
      for (int pair = 0; pair < 4; ++pair, from = as_base(from + 2 * step)) {
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i)
          pairs[i][pair] = eights[i].add_pair(from + i * lanes, as_base(from + step) + i * lanes);
      }
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) eights[i].add_mean(pairs[i]);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = R::combine(acc[i], eights[i].sums());
    return from;
  }

  /// Sets acc[i] to vector i of all the chunk's pixels, combined in an order that does not depend on `Width`.
  template <int Width>
  NNPOOL_INLINE static void reduce_vectors(NanWatch<R>& watch, const T* input, const Chunk& chunk, Acc* acc) {
    const Offset step = chunk.step;
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = R::identity();
    for (Offset rows = chunk.rows;; input += chunk.row_step) {
      const T* at = input;
      Offset fours = chunk.taps >> 2;
      if constexpr (has_eights) {
        for (Offset count = 0; fours >= 4; fours -= 2 * count) {
          count = smaller(fours >> 1, R::Eights::most_eights);
          at = add_eights<Width>(at, step, count, acc);
        }
      }
      for (; fours > 0; --fours) at = add_four_pixels<Width>(watch, at, step, acc);
      NNPOOL_KEEP_ROLLED
      for (Offset taps = chunk.taps & 3; taps > 0; --taps, at += step) {
        Array<Acc, Width> v;
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) {
          v[i] = R::load(at + i * lanes);
          acc[i] = R::combine(acc[i], v[i]);
        }
        watch_all<Width>(watch, v);
      }
      if (--rows == 0) return;
    }
  }

  template <int Width>
  NNPOOL_INLINE static void add_vectors(NanWatch<R>& watch, const T* input, const Chunk& chunk, Acc* tile) {
    Array<Acc, Width> acc;
    reduce_vectors<Width>(watch, input, chunk, acc);
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) tile[i] = chunk.first ? acc[i] : R::combine(tile[i], acc[i]);
  }

  /// Adds four pixels to four neighbours in the tile.
  NNPOOL_INLINE static void sweep_four(NanWatch<R>& watch, const T* from, Offset step, Acc* tile) {
    Acc acc[] = {tile[0], tile[1], tile[2], tile[3]};
    add_four_pixels<4>(watch, from, step, acc);
    NNPOOL_UNROLL
    for (int i = 0; i < 4; ++i) tile[i] = acc[i];
  }

  /// StreamLoops explains this function and the next four.
  static bool add_chunk(const void* memory, Offset channels, const Chunk& given, void* accumulators) {
    NNPOOL_ASSERT(channels >= lanes && given.rows > 0);
    const Chunk chunk = given;
    const T* const input = static_cast<const T*>(memory);
    Acc* tile = static_cast<Acc*>(accumulators);
    NanWatch<R> watch;
    Offset c = 0;
    for (; c + width * lanes <= channels; c += width * lanes, tile += width)
      add_vectors<width>(watch, input + c, chunk, tile);
    if constexpr (has_half_passes) {
      if (c + 2 * lanes <= channels) {
        add_vectors<2>(watch, input + c, chunk, tile);
        c += 2 * lanes;
        tile += 2;
      }
    }
    for (; c < channels; c += lanes, ++tile) add_vectors<1>(watch, input + smaller(c, channels - lanes), chunk, tile);
    return watch.fired();
  }

  /// Does what sweep() does, and in the same order, with `whole` vectors and a last one that all stay in registers.
  NNPOOL_OUTLINE static bool sweep_held(const T* from, Offset channels, const Chunk& chunk, Acc* tile, Offset whole) {
    const Offset apart = chunk.step;
    const Offset step = chunk.row_step;
    NanWatch<R> watch;
    // Those beyond `whole` are never added to, and stand in for the last until it is stored over them.
    Array<Acc, most_held - 1> acc;
    NNPOOL_UNROLL
    for (int i = 0; i < most_held - 1; ++i) acc[i] = tile[smaller<Offset>(i, whole)];
    Acc last = tile[whole];
    for (Offset rows = chunk.rows; rows > 0; --rows, from = as_base(from + step)) {
      const T* const taps[] = {from, as_base(from + apart), as_base(from + 2 * apart), as_base(from + 3 * apart)};
      NNPOOL_UNROLL
      for (int i = 0; i < most_held - 1; ++i) {
        if (i > 0 && NNPOOL_RARELY(i == whole)) break;
        acc[i] = add_four_at(watch, acc[i], taps, i * lanes);
      }
      last = add_four_at(watch, last, taps, channels - lanes);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < most_held - 1; ++i) tile[smaller<Offset>(i, whole)] = acc[i];
    tile[whole] = last;
    return watch.fired();
  }

  static bool sweep(const void* input, Offset channels, const Chunk& chunk, void* accumulators) {
    NNPOOL_ASSERT(channels >= lanes && chunk.taps == 4);
    Acc* const tile = static_cast<Acc*>(accumulators);
    const Offset apart = chunk.step;
    const Offset step = chunk.row_step;
    const Offset overlap = -channels & (lanes - 1);
    Acc* const last = tile + (channels + overlap) / lanes - 1;
    NanWatch<R> watch;
    for (Acc* acc = tile; chunk.first && acc <= last; ++acc) *acc = R::identity();
    if constexpr (holds_pixels) {
      if (last != tile && last < tile + most_held)
        return sweep_held(static_cast<const T*>(input), channels, chunk, tile, last - tile);
    }
    for (Offset row = 0, rows = chunk.rows; row < rows; ++row) {
      const T* from = static_cast<const T*>(input) + row * step;
      Acc* acc = tile;
      if constexpr (sweeps_in_fours) {
        for (Acc* const end = tile + channels / (4 * lanes) * 4; acc != end; acc += 4, from += 4 * lanes)
          sweep_four(watch, from = as_base(from), apart, acc);
        if (acc > last) continue;
      }
      NNPOOL_KEEP_ROLLED
      for (; acc != last; ++acc, from += lanes) *acc = add_four(watch, *acc, from, apart);
      *last = add_four(watch, *last, from - overlap, apart);
    }
    return watch.fired();
  }

  static void spill(const void* tile, Offset channels, bool first, void* memory) {
    Total* const totals = static_cast<Total*>(memory);
    for (Offset i = 0; i * lanes < channels; ++i) {
      if (first) totals[i] = R::empty_total();
      R::add(totals[i], static_cast<const Acc*>(tile)[i]);
    }
  }

  static void finish(const Problem& p, const Footprint& footprint, const void* tile, Offset channels, Offset pixels,
                     void* output) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(footprint);
    const Acc* acc = static_cast<const Acc*>(tile);
    for (Offset pixel = 0, step = p.x.output_step; pixel < pixels; ++pixel) {
      auto* const to = static_cast<OutputOf<R>*>(output) + pixel * step;
      for_each_vector<lanes>(0, channels - lanes,
                             [&](Offset c) NNPOOL_ALWAYS_INLINE { reducer.store(to + c, *acc++, scale); });
    }
  }

  static void finish_totals(const Problem& p, const Footprint& footprint, const void* totals, Offset channels,
                            void* output) {
    const R reducer(p.arithmetic);
    const Total* total = static_cast<const Total*>(totals);
    for (Offset c = 0; c < channels; c += lanes)
      reducer.store_total(static_cast<OutputOf<R>*>(output) + smaller(c, channels - lanes), *total++, footprint);
  }

  static bool suits(const Problem& p) { return p.channels >= lanes; }
  /// Two vectors that overlap take a pass each, which only slow loads repay.
  static bool gains_by_width(const Problem& p) {
    return fills_pieces(p.channels, lanes) && (R::converts || p.channels <= lanes || p.channels >= 2 * lanes);
  }

  static bool pays(const Problem& p) { return stream_pays(p, lanes, R::has_eights); }

  static bool run(const Problem& p, const Job& job) noexcept {
    constexpr Offset lane_bytes = sizeof(Acc) / lanes;
    static constexpr StreamLoops loops = {
        lanes,        sizeof(T),  sizeof(OutputOf<R>), lane_bytes, width * lanes, stream_tile_bytes / lane_bytes,
        R::capacity,  R::inexact, add_chunk,           sweep,      spill,         finish,
        finish_totals};
    return for_each_chunk(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
