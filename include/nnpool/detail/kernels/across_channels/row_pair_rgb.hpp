// A loop of row_pair.hpp, for dense 3x3 windows with stride 2 where a vector holds two pixels and not much more, as
// with RGB and RGBA images in eight lanes. One load for each input row takes the two new columns of a window, and a
// shuffle lines the second up with the first.
//
//   shared          [R0 G0 B0  .  .  .  .  .]     The last column of the window before.
//   column          [R1 G1 B1 R2 G2 B2  .  .]
//   second_pixel    [R2 G2 B2  .  .  .  .  .]     The three are combined, and this is the next `shared`.
//
// Loads and stores run on into the next pixel, except at the last window of a row.
#pragma once

#include "nnpool/detail/kernels/across_channels/row_pair.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct RowPairRgb : RowPairBase<R, 2> {
  static constexpr Name name = Name(R::op, "_rowpair_", square_window<3, 2>, "_rgb");
  using Rows = RowPairBase<R, 2>;
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  static constexpr Offset lanes = R::lanes;
  static constexpr int height = Rows::height;

  static bool reduce(const Problem& p, const RowPair& pair, const void* input, void* output) {
    NNPOOL_ASSERT(2 * p.channels <= lanes && pair.channels == p.channels);
    const R reducer(p.arithmetic);
    const Offset channels = p.channels;
    const Offset down = pair.down;
    const simd::Picker<Acc> second_pixel(channels);
    const MaskOf<R> top_mask = Rows::mask(pair.has_top);
    const MaskOf<R> bottom_mask = Rows::mask(pair.has_bottom);
    const Offset rows[] = {pair.rows[0], 0, pair.rows[2], pair.rows[3], pair.rows[4]};
    NanWatch<R> watch;
    const auto load = [&](const T* from, Acc* column) NNPOOL_ALWAYS_INLINE {
      Array<Acc, height> v;
      NNPOOL_UNROLL
      for (int i = 0; i < height; ++i) v[i] = R::load(from + rows[i]);
      watch_all<height>(watch, v);
      if constexpr (!R::idempotent) {
        v[0] = R::keep(v[0], top_mask);
        v[height - 1] = R::keep(v[height - 1], bottom_mask);
      }
      Rows::reduce_rows(v, column[0], column[1]);
    };
    const auto scale = [&](int row, Place place) { return *static_cast<const Scale*>(pair.scales[row][place]); };
    const T* from = static_cast<const T*>(input);
    T* to = static_cast<T*>(output);
    Acc shared[] = {R::identity(), R::identity()};
    Acc column[2];
    if (pair.has_left) {
      load(from, shared);
      from += channels;
    }
    const Place first = pair.has_left ? middle_place : first_place;
    Scale scales[] = {scale(0, first), scale(1, first)};
    const Scale whole[] = {scale(0, middle_place), scale(1, middle_place)};

    NNPOOL_KEEP_ROLLED
    for (Offset left = pair.pixels; left > 1; --left, from = as_base(from + 2 * channels), to += channels) {
      load(from, column);
      NNPOOL_UNROLL
      for (int row = 0; row < 2; ++row) {
        const Acc last = second_pixel(column[row]);
        const Acc window = R::combine(R::combine(shared[row], column[row]), last);
        // A whole vector would mostly overwrite the one before it, and more often straddle two cache lines.
        simd::store_first(to + row * down, reducer.finish(window, scales[row]), lanes / 2);
        shared[row] = last;
        scales[row] = whole[row];
      }
    }
    // The last window has nothing to run into, so its vectors end where its cells do.
    const Offset cells = pair.has_right ? 2 * channels : channels;
    load(from + cells - lanes, column);
    const simd::Picker<Acc> middle(lanes - cells);
    const simd::Picker<Acc> last(lanes - channels);
    NNPOOL_UNROLL
    for (int row = 0; row < 2; ++row) {
      const Acc two = R::combine(shared[row], middle(column[row]));
      const Acc window = pair.has_right ? R::combine(two, last(column[row])) : two;
      const Scale factor = pair.has_right ? whole[row] : scale(row, last_place);
      simd::store_first(to + row * down, reducer.finish(window, factor), channels);
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    return 2 * p.channels <= lanes && lanes <= 3 * p.channels && p.dense_input && p.dense_output && p.z.kernel == 1 &&
           p.x.output >= 2 && suits_row_pairs(p, 3, 2);
  }
  static bool pays(const Problem& p) { return p.x.output >= least_rgb_row_pixels; }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr RowPairLoops loops = row_pair_loops<R, false>(reduce, reduce);
    return run_row_pair_walks(p, job, loops);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
