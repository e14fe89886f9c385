// Channels-last, any window: lanes are channels. For global pooling, adaptive bins and large windows.
//
// A window is taken a chunk of pixels at a time, across all the channels, so that memory is read as a few forward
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
  static constexpr Offset tile_size = 4096 / sizeof(Acc);
  /// Accumulators in flight: four vectors' worth.
  static constexpr int width = 4 * simd::vector_bytes / sizeof(Acc);
  /// A chunk adds at most 18 levels to a float sum, and each later chunk one more.
  static constexpr Offset chunks_per_tile = 30;
  static_assert(!R::rounds || 18 + chunks_per_tile <= R::capacity);

  struct Chunk {
    Offset rows, row_step, taps, step;

    /// The tile holds nothing yet.
    bool first;
  };

  /// tile[i] takes in the chunk's pixels of vector i, in an order that does not depend on `Width`.
  template <int Width>
  NNPOOL_INLINE static void add_vectors(NanWatch<R>& watch, const T* input, const Chunk& chunk, Acc* tile) {
    const Offset step = chunk.step;
    Array<Acc, Width> acc;
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = R::identity();
    for (Offset row = 0; row < chunk.rows; ++row) {
      Offset at = row * chunk.row_step;
      Offset taps = chunk.taps;
      for (; taps >= 4; taps -= 4, at += 4 * step) {
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) {
          const T* const first = input + at + i * lanes;
          const Acc v[] = {R::load(first), R::load(first + step), R::load(first + 2 * step), R::load(first + 3 * step)};
          acc[i] = R::combine(acc[i], reduce_loaded<4>(watch, v));
        }
      }
      NNPOOL_KEEP_ROLLED
      for (; taps > 0; --taps, at += step) {
        Array<Acc, Width> v;
        NNPOOL_UNROLL
        for (int i = 0; i < Width; ++i) {
          v[i] = R::load(input + at + i * lanes);
          acc[i] = R::combine(acc[i], v[i]);
        }
        watch_all<Width>(watch, v);
      }
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) tile[i] = chunk.first ? acc[i] : R::combine(tile[i], acc[i]);
  }

  /// The last vector overlaps the one before it, where `channels` is no multiple of the lanes.
  NNPOOL_OUTLINE static bool add_chunk(const T* input, Offset channels, const Chunk& given, Acc* tile) {
    const Chunk chunk = given;
    NanWatch<R> watch;
    Offset c = 0;
    for (; c + width * lanes <= channels; c += width * lanes, tile += width)
      add_vectors<width>(watch, input + c, chunk, tile);
    for (; c < channels; c += lanes, ++tile) add_vectors<1>(watch, input + smaller(c, channels - lanes), chunk, tile);
    return watch.fired();
  }

  /// The tile takes in `pixels` neighbours from each of four places `apart`. Wide pixels go this way, which reads
  /// four plain forward streams where add_chunk would jump about.
  NNPOOL_OUTLINE static bool sweep(const T* input, Offset channels, Offset pixels, Offset step, Offset apart,
                                   Acc* tile) {
    NanWatch<R> watch;
    const auto add = [&](const T* from, Acc& acc) NNPOOL_ALWAYS_INLINE {
      const Acc v[] = {R::load(from), R::load(from + apart), R::load(from + 2 * apart), R::load(from + 3 * apart)};
      acc = R::combine(acc, reduce_loaded<4>(watch, v));
    };
    const Offset whole = (channels - 1) / lanes;
    for (Offset pixel = 0; pixel < pixels; ++pixel) {
      const T* const from = input + pixel * step;
      Offset i = 0;
      for (; i + 2 <= whole; i += 2) {
        add(from + i * lanes, tile[i]);
        add(from + (i + 1) * lanes, tile[i + 1]);
      }
      if (i < whole) add(from + i * lanes, tile[i]);
      add(from + channels - lanes, tile[whole]);
    }
    return watch.fired();
  }

  NNPOOL_OUTLINE static void spill(const R& reducer, const Acc* tile, Offset vectors, bool again,
                                   typename R::Total* totals) {
    for (Offset i = 0; i < vectors; ++i) {
      if (!again) totals[i] = reducer.empty_total();
      reducer.add(totals[i], tile[i]);
    }
  }

  /// One pixel's outputs for at most `tile_size` vectors of channels.
  NNPOOL_OUTLINE static bool reduce(const Problem& p, const Cells& cells, const T* input, T* output, Offset channels) {
    const R reducer(p.arithmetic);
    const Offset vectors = (channels + lanes - 1) / lanes;
    const Offset columns = cells.x.cells;
    // add_chunk is at its best where a pixel is one or two of its widest passes. A sweep needs three vectors or more,
    // or it waits for its own stores.
    const bool whole_passes = p.channels % (width * lanes) == 0 && p.channels <= 2 * width * lanes;
    const bool sweeps = !whole_passes && p.channels > (width == 4 ? 2 : 3) * lanes;
    // A row of t taps adds t / 4 + t % 4 levels to a float sum: 16 at most for 52, or for four rows of up to 10.
    const Offset taps = R::rounds ? 52 : 256;
    const Offset rows = sweeps ? 1 : R::rounds ? (columns <= 10 ? 4 : 1) : columns <= 16 ? 16 : 1;
    const Offset tile_capacity = R::rounds ? chunks_per_tile : R::capacity;
    Array<Acc, tile_size> tile;
    Array<typename R::Total, R::capacity == unlimited ? 1 : tile_size> totals;
    Chunk chunk = {0, p.y.tap_step, 0, p.x.tap_step, true};
    Offset room = tile_capacity;
    bool spilled = false;
    bool nan = false;
    const auto make_room = [&](Offset weight) NNPOOL_ALWAYS_INLINE {
      if constexpr (R::capacity != unlimited) {
        if (room < weight) {
          spill(reducer, tile, vectors, spilled, totals);
          spilled = chunk.first = true;
          room = tile_capacity;
        }
        room -= weight;
      }
    };

    for (Offset slice = 0; slice < cells.z.cells; ++slice) {
      for (Offset row = 0; row < cells.y.cells; row += chunk.rows) {
        chunk.rows = smaller(rows, cells.y.cells - row);
        const T* const first = input + slice * p.z.tap_step + row * p.y.tap_step;
        const Offset quarter = sweeps ? columns / 4 : 0;
        for (Offset column = 4 * quarter; column < columns; column += chunk.taps) {
          chunk.taps = smaller(columns - column, taps);
          make_room(R::rounds ? 1 : chunk.rows * chunk.taps);
          nan = add_chunk(first + column * chunk.step, channels, chunk, tile) || nan;
          chunk.first = false;
        }
        for (Offset column = 0, pixels = 0; column < quarter; column += pixels) {
          pixels = smaller<Offset>(quarter - column, R::rounds ? chunks_per_tile - 1 : 63);
          make_room(R::rounds ? pixels : 4 * pixels);
          for (Offset i = 0; chunk.first && i < vectors; ++i) tile[i] = R::identity();
          nan = sweep(first + column * chunk.step, channels, pixels, chunk.step, quarter * chunk.step, tile) || nan;
          chunk.first = false;
        }
      }
    }

    const Footprint footprint = footprint_of(cells);
    if (R::capacity != unlimited && spilled) {
      spill(reducer, tile, vectors, true, totals);
      for (Offset i = 0; i < vectors; ++i) {
        reducer.store_total(output + smaller(i * lanes, channels - lanes), totals[i], footprint);
      }
    } else {
      const typename R::Scale scale = reducer.scale(footprint);
      for (Offset i = 0; i < vectors; ++i) reducer.store(output + smaller(i * lanes, channels - lanes), tile[i], scale);
    }
    return nan;
  }

  static bool visit(const Problem& p, const Job& job, const Pixel& pixel) {
    bool nan = false;
    for (Offset left = length(job.box.channels); left > 0; left -= tile_size * lanes) {
      const Offset first = job.box.channels.end - larger(left, lanes);
      nan = reduce(p, pixel.cells, static_cast<const T*>(job.input) + pixel.input + first,
                   static_cast<T*>(job.output) + pixel.output + first, bounded(left, lanes, tile_size * lanes)) ||
            nan;
    }
    return nan;
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes; }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_pixel(p, job, 1, visit); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
