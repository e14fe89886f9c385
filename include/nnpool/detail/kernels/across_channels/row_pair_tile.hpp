// A loop of row_pair.hpp, for K x K windows with stride 1 on wide pixels, where K is 3 or 2. It finishes every channel
// of a pixel before the next, so memory is read in order, and the last K - 1 columns wait in a tile.
//
//            vector 0      vector 1
//   older  [upper|lower] [upper|lower] ...     Column x - 2, which column x then overwrites.
//   newer  [upper|lower] [upper|lower] ...     Column x - 1. The two swap names after each pixel.
#pragma once

#include "nnpool/detail/kernels/across_channels/row_pair.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R, int K = 3>
struct RowPairTile : RowPairBase<R, 1> {
  static constexpr Name name = Name(R::op, "_rowpair_", square_window<K, 1>, "_tile");
  using Rows = RowPairBase<R, 1>;
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  static constexpr Offset lanes = R::lanes;
  /// The most vectors of channels that one call may take.
  static constexpr Offset vectors = column_tile_bytes / sizeof(Acc);
  static_assert(fits_stack<4 * column_tile_bytes>);
  static_assert(K == 3 || (K == 2 && R::idempotent));

  static bool reduce(const Problem& p, const RowPair& pair, const void* input, void* output) {
    NNPOOL_ASSERT(pair.channels % lanes == 0 && pair.channels <= vectors * lanes);
    const R reducer(p.arithmetic);
    const Offset rows[] = {pair.rows[0], 0, pair.rows[2], pair.rows[K]};
    const auto top_mask = Rows::mask(pair.has_top);
    const auto bottom_mask = Rows::mask(pair.has_bottom);
    const Offset channels = pair.channels;
    const Offset down = pair.down;
    Array<Array<Acc, 2 * vectors>, K - 1> columns;
    Acc* older = columns[0];
    Acc* newer = columns[K - 2];
    // The waiting columns, combined.
    const auto held = [&](Offset i) NNPOOL_ALWAYS_INLINE { return K == 3 ? R::combine(older[i], newer[i]) : older[i]; };
    const T* from = static_cast<const T*>(input);
    T* to = static_cast<T*>(output);
    NanWatch<R> watch;
    // Reduces the next input column and puts it in the tile. Before that, use(channel, place in the tile, upper, lower)
    // is called for each vector.
    const auto take_column = [&](const auto& use) NNPOOL_ALWAYS_INLINE {
      NNPOOL_KEEP_ROLLED
      for (Offset c = 0, i = 0; c < channels; c += lanes, i += 2) {
        const T* const base = as_base(from + c);
        Loaded<R> v[] = {Rows::load_unwatched(base + rows[0]), R::load(base), R::load(base + rows[2]),
                         Rows::load_unwatched(base + rows[3])};
        watch.see(v[1], v[2]);
        if constexpr (!R::idempotent) {
          v[0] = R::keep(v[0], top_mask);
          v[3] = R::keep(v[3], bottom_mask);
        }
        Acc upper, lower;
        if constexpr (K == 3) {
          Rows::reduce_rows(v, upper, lower);
        } else {
          upper = R::combine(v[1], v[0]);
          lower = R::combine(v[1], v[2]);
        }
        use(c, i, upper, lower);
        older[i] = upper;
        older[i + 1] = lower;
      }
      Acc* const latest = older;
      older = newer;
      newer = latest;
      from += p.x.input_step;
    };
    // Fill the tile with the first K - 1 columns, of which one may be padding.
    for (Offset i = 0; !pair.has_left && i * lanes < 2 * channels; ++i) newer[i] = R::identity();
    for (int left = pair.has_left ? K - 1 : K - 2; left > 0; --left) take_column([](Offset, Offset, Acc, Acc) {});
    const auto scale = [&](int row, Place place) NNPOOL_ALWAYS_INLINE -> const Scale& {
      return *static_cast<const Scale*>(pair.scales[row][place]);
    };
    Place place = pair.has_left ? middle_place : first_place;
    for (Offset left = pair.pixels - (pair.has_right ? 0 : 1); left > 0; --left, to += p.x.output_step) {
      typename Rows::HeldScale of_upper = scale(0, place);
      typename Rows::HeldScale of_lower = scale(1, place);
      take_column([&](Offset c, Offset i, Acc upper, Acc lower) NNPOOL_ALWAYS_INLINE {
        Rows::prepare_stores(to + c, down);
        reducer.store(to + c, R::combine(upper, held(i)), of_upper);
        reducer.store(as_base(to + c) + down, R::combine(lower, held(i + 1)), of_lower);
      });
      place = middle_place;
    }
    // If the last window ends in padding, all its cells are in the tile.
    for (Offset c = 0, i = 0; !pair.has_right && c < channels; c += lanes, i += 2) {
      reducer.store(to + c, held(i), scale(0, last_place));
      reducer.store(to + c + down, held(i + 1), scale(1, last_place));
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.channels % lanes == 0 && p.z.kernel == 1 && p.x.input >= 2 &&
           suits_row_pairs(p, K, 1);
  }
  static bool pays(const Problem& p) { return row_pair_tiles_pay(p, sizeof(T), R::loses_nan); }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr RowPairLoops loops = row_pair_loops<R>(reduce, reduce);
    return run_row_pair_tiles(p, job, loops, vectors * lanes);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
