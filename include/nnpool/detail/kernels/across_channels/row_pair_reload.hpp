// A loop of row_pair.hpp, for stride 2, and for a max any depth. It finishes every channel of a pixel before the next,
// so memory is read in order, as one forward stream for each input row. The column that two windows share is loaded
// twice.
//
//   column    0  1  2  3  4
//   window 0  [-----]
//   window 1        [-----]
#pragma once

#include "nnpool/detail/kernels/across_channels/row_pair.hpp"
#include "nnpool/detail/kernels/common/cache_use.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct RowPairReload : RowPairBase<R, 2> {
  static constexpr Name name = Name(R::op, "_rowpair_", square_window<3, 2>, "_reload");
  using Rows = RowPairBase<R, 2>;
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  static constexpr Offset lanes = R::lanes;
  static constexpr int height = Rows::height;
  static constexpr Offset prefetch_distance = prefetch_lead_bytes / sizeof(T);
  /// Whether a stored output can take in another slice, even where vectors overlap. Deep windows need that.
  static constexpr bool resumes = R::stores_partials && R::idempotent && !R::uses_counts;

  /// `General` adds a max's earlier slices, prefetching, and the masks that keep padding out of a sum.
  template <bool General>
  static bool reduce(const Problem& p, const RowPair& pair, const void* input, void* output) {
    NNPOOL_ASSERT(pair.channels >= lanes && (General || !pair.continues));
    constexpr bool masks = General && !R::idempotent;
    const R reducer(p.arithmetic);
    Array<Offset, height> rows;
    NNPOOL_UNROLL
    for (int i = 0; i < height; ++i) rows[i] = i == 1 ? 0 : pair.rows[i];
    const Offset step = p.x.input_step;
    // A column of padding is read as its neighbour.
    const Offset columns[] = {pair.has_left ? 0 : step, step, pair.has_right ? 2 * step : step};
    const MaskOf<R> top_mask = Rows::mask(pair.has_top);
    const MaskOf<R> bottom_mask = Rows::mask(pair.has_bottom);
    const MaskOf<R> left_mask = Rows::mask(pair.has_left);
    const MaskOf<R> right_mask = Rows::mask(pair.has_right);
    const Place place = !pair.has_left ? first_place : pair.has_right ? middle_place : last_place;
    typename Rows::HeldScale upper_scale = *static_cast<const Scale*>(pair.scales[0][place]);
    typename Rows::HeldScale lower_scale = *static_cast<const Scale*>(pair.scales[1][place]);
    NanWatch<R> watch;
    // Reduces one vector of channels, first along each input row and then down them.
    const auto reduce_slice = [&](const T* from, Acc& upper, Acc& lower) NNPOOL_ALWAYS_INLINE {
      const T* const taps[] = {from, as_base(from + (columns[1] - columns[0])),
                               as_base(from + (columns[2] - columns[0]))};
      if (General && pair.prefetches) {
        const auto prefetch = [&](const T* column) NNPOOL_ALWAYS_INLINE {
          NNPOOL_UNROLL
          for (int i = 0; i < height; ++i) simd::prefetch<1>(address_of(column, rows[i] + prefetch_distance));
        };
        // Where a cache line holds two loads or more, the two new columns take turns.
        constexpr bool fills_line = lanes * sizeof(T) == cache_line_bytes;
        prefetch(taps[fills_line || address_of(from, 0) / sizeof(Acc) % 2 == 0 ? 1 : 2]);
        if constexpr (fills_line) prefetch(taps[2]);
      }
      Array<Acc, height> lines;
      NNPOOL_UNROLL
      for (int i = 0; i < height; ++i) {
        Array<Acc, 3> v;
        NNPOOL_UNROLL
        for (int j = 0; j < 3; ++j) {
          v[j] = i > 0 && j > 0 ? R::load(taps[j] + rows[i]) : Rows::load_unwatched(taps[j] + rows[i]);
        }
        // All but the first row and column are watched, two vectors to a comparison.
        if (i > 0) watch.see(v[1], v[2]);
        if constexpr (masks) {
          v[0] = R::keep(v[0], left_mask);
          v[2] = R::keep(v[2], right_mask);
        }
        lines[i] = R::combine(R::combine(v[1], v[2]), v[0]);
      }
      if constexpr (masks) {
        lines[0] = R::keep(lines[0], top_mask);
        lines[height - 1] = R::keep(lines[height - 1], bottom_mask);
      }
      Rows::reduce_rows(lines, upper, lower);
    };
    const Offset down = p.y.output_step;
    const T* pixel = static_cast<const T*>(input) + columns[0];
    T* outputs = static_cast<T*>(output);
    for (Offset left = pair.pixels; left > 0; --left, pixel += 2 * step, outputs += p.x.output_step) {
      const T* from = pixel;
      T* const last = outputs + pair.channels - lanes;
      T* to = outputs;
      while (true) {
        Acc upper, lower;
        reduce_slice(from, upper, lower);
        if constexpr (General && resumes) {
          if (pair.continues) {
            upper = R::combine(Rows::load_unwatched(to), upper);
            lower = R::combine(Rows::load_unwatched(to + down), lower);
          }
        }
        reducer.store(to, upper, upper_scale);
        reducer.store(to + down, lower, lower_scale);
        from = as_base(from + lanes);
        to = as_base(to + lanes);
        // One test serves both for the end of the pixel and for a last vector that must overlap the one before it.
        if (NNPOOL_RARELY(to > last)) {
          if (to == last + lanes) break;
          from -= to - last;
          to = last;
        }
      }
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return p.channels >= lanes && (p.z.kernel == 1 || resumes) && suits_row_pairs(p, 3, 2);
  }
  static bool pays(const Problem& p) {
    const bool is_wide = !R::loses_nan && p.channels >= Offset{least_listed_pixel_bytes / sizeof(T)};
    if (is_wide && p.z.kernel == 1 && !outgrows_caches(p, sizeof(T), most_listed_tensor_bytes)) return false;
    return !shares_one_set(p, sizeof(T)) && has_long_pair_rows(p, lanes);
  }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, lanes); }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr RowPairLoops loops = row_pair_loops<R>(reduce<false>, reduce<true>);
    return run_row_pair_reloads(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
