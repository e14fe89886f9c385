// A loop of row_pair.hpp, for stride 2, and for a max any depth. It takes one input column at a time, with all its
// channels, so each of the five rows is read once and in order. The window that is still open waits in a tile.
//
//   column    0  1  2  3  4
//   window 0  [-----]            An odd column joins the open window.
//   window 1        [-----]      An even one closes it, and opens the next.
#pragma once

#include "nnpool/detail/kernels/across_channels/row_pair.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct RowPairStrided : RowPairBase<R, 2> {
  static constexpr Name name = Name(R::op, "_rowpair_", square_window<3, 2>, "_tile");
  using Rows = RowPairBase<R, 2>;
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  static constexpr Offset lanes = R::lanes;
  static constexpr int height = Rows::height;
  /// The most vectors of channels that one call may take.
  static constexpr Offset vectors = 2 * column_tile_bytes / sizeof(Acc);
  /// Whether a stored output can take in another slice, even where vectors overlap. Deep windows need that.
  static constexpr bool resumes = R::stores_partials && R::idempotent && !R::uses_counts;

  static bool reduce(const Problem& p, const RowPair& pair, const void* input, void* output) {
    NNPOOL_ASSERT(pair.channels >= lanes && pair.channels <= vectors * lanes);
    const R reducer(p.arithmetic);
    const Offset rows[] = {pair.rows[0], 0, pair.rows[2], pair.rows[3], pair.rows[4]};
    const auto top_mask = Rows::mask(pair.has_top);
    const auto bottom_mask = Rows::mask(pair.has_bottom);
    const Offset last = pair.channels - lanes;
    const Offset down = pair.down;
    // For each vector, the open window of the upper row and that of the lower.
    Array<Array<Acc, 2>, vectors> tile;
    const Array<Acc, 2>* const tile_end = tile + (pair.channels + lanes - 1) / lanes;
    const T* from = static_cast<const T*>(input);
    auto* to = static_cast<OutputOf<R>*>(output);
    NanWatch<R> watch;
    // Calls visit(channel, open windows) for each vector. The last overlaps the one before it.
    const auto for_each_open = [&](const auto& visit) NNPOOL_ALWAYS_INLINE {
      Offset c = 0;
      Array<Acc, 2>* open = tile;
      NNPOOL_KEEP_ROLLED
      do {
        visit(c, *open++);
        c = smaller(c + lanes, last);
      } while (open != tile_end);
    };
    // Reduces the next input column, and calls use(channel, open windows, upper, lower) for each vector.
    const auto take_column = [&](const auto& use) NNPOOL_ALWAYS_INLINE {
      for_each_open([&](Offset c, Acc* open) NNPOOL_ALWAYS_INLINE {
        const T* const base = as_base(from + c);
        Loaded<R> v[] = {Rows::load_unwatched(base + rows[0]), R::load(base), R::load(base + rows[2]),
                         R::load(base + rows[3]), R::load(base + rows[4])};
        watch_all<height - 1>(watch, v + 1);
        if constexpr (!R::idempotent) {
          v[0] = R::keep(v[0], top_mask);
          v[4] = R::keep(v[4], bottom_mask);
        }
        Acc upper, lower;
        Rows::reduce_rows(v, upper, lower);
        use(c, open, upper, lower);
      });
      from += p.x.input_step;
    };
    const auto join_column = [&]() NNPOOL_ALWAYS_INLINE {
      take_column([](Offset, Acc* open, Acc upper, Acc lower) NNPOOL_ALWAYS_INLINE {
        open[0] = R::combine(upper, open[0]);
        open[1] = R::combine(lower, open[1]);
      });
    };
    const auto store = [&](Offset c, Acc upper, Acc lower, const Scale& of_upper, const Scale& of_lower)
                           NNPOOL_ALWAYS_INLINE {
                             auto* const at = as_base(to + c);
                             reducer.store(at, upper, of_upper);
                             reducer.store(at + down, lower, of_lower);
                           };
    const auto scale = [&](int row, Place place) NNPOOL_ALWAYS_INLINE -> const Scale& {
      return *static_cast<const Scale*>(pair.scales[row][place]);
    };

    for_each_open([](Offset, Acc* open) NNPOOL_ALWAYS_INLINE { open[0] = open[1] = R::identity(); });
    if (pair.has_left) join_column();
    Place place = pair.has_left ? middle_place : first_place;
    for (Offset left = pair.pixels; left > 0; --left, to += p.x.output_step, place = middle_place) {
      if constexpr (resumes) {
        if (NNPOOL_RARELY(pair.continues)) {
          for_each_open([&](Offset c, Acc* open) NNPOOL_ALWAYS_INLINE {
            open[0] = R::combine(Rows::load_unwatched(to + c), open[0]);
            open[1] = R::combine(Rows::load_unwatched(to + c + down), open[1]);
          });
        }
      }
      join_column();
      if (left == 1 && !pair.has_right) {
        // The last window ends in padding, so all its cells are in the tile.
        for_each_open([&](Offset c, const Acc* open) NNPOOL_ALWAYS_INLINE {
          store(c, open[0], open[1], scale(0, last_place), scale(1, last_place));
        });
        break;
      }
      typename Rows::HeldScale of_upper = scale(0, place);
      typename Rows::HeldScale of_lower = scale(1, place);
      take_column([&](Offset c, Acc* open, Acc upper, Acc lower) NNPOOL_ALWAYS_INLINE {
        store(c, R::combine(upper, open[0]), R::combine(lower, open[1]), of_upper, of_lower);
        open[0] = upper;
        open[1] = lower;
      });
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && (p.z.kernel == 1 || resumes) && suits_row_pairs(p, 3, 2);
  }
  static bool pays(const Problem& p) { return strided_tiles_pay(p, lanes, sizeof(T)) && has_long_pair_rows(p, lanes); }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, lanes); }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr RowPairLoops loops = row_pair_loops<R>(reduce, reduce);
    return run_row_pair_tiles(p, job, loops, vectors * lanes);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
