// 3x3 channels-last windows with stride S of 1 or 2, made two output rows at a time. This file has what the four loops
// share. One of them also takes the 2x2 windows of a max.
//
//   output[y][x][c] = finish(combine over i, j < 3 of input[y * S + i - top][x * S + j - left][c])
//
// The lanes are neighbouring channels of one pixel. Each input column is first reduced down its rows, for the upper and
// the lower output row together, so that the rows they have in common are loaded once. An output then combines three of
// those columns.
//
//   3x3, stride 1     column  x  x+1 x+2
//   rows[0]                   u   u   u        u is a tap of the upper output, and l one of the lower.
//   rows[1]                   ul  ul  ul
//   rows[2]                   ul  ul  ul       The next pair of outputs needs only one new column.
//   rows[3]                   l   l   l
//
// The loops differ in where the columns that neighbouring windows share are kept:
//
//   row_pair_registers   In registers, while two vectors of channels walk along the row.
//   row_pair_tile        In a tile, so that each row is read in order. This takes stride 1.
//   row_pair_strided     The same for stride 2.
//   row_pair_rgb         In registers, with two pixels in each vector.
//
// Only cells are read. A tap in the padding is read as the cell beside it, which a max may take twice and a sum masks
// out. Only the box's outputs are written, though some twice. row_pair_driver.hpp says which cells a loop must watch
// for NaN.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/across_channels/row_pair_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// At stride 2, the general kernel is quicker on short rows of many planes or slices, which it takes together.
inline bool has_long_pair_rows(const Problem& p, Offset lanes) {
  return p.x.output * p.channels >= least_pair_row_vectors * lanes || (p.planes < 4 && p.z.kernel == 1);
}

template <class R, int S>
struct RowPairBase : Divisible {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  /// A Scale of one vector is copied, so that it can stay in a register.
  using HeldScale = std::conditional_t<sizeof(Scale) <= sizeof(Acc), const Scale, const Scale&>;
  static constexpr Offset lanes = R::lanes;
  /// The input rows under the output rows.
  static constexpr int height = 3 + S;
  static_assert(sizeof(Scale) <= largest_pair_scale_bytes && height <= most_pair_rows);

  /// Loads a vector that will not be shown to a NanWatch. It has one use, so the compiler may fold the load into that.
  NNPOOL_INLINE static Loaded<R> load_unwatched(const T* from) {
    if constexpr (R::loses_nan) return simd::load<Acc>(from);
    return R::load(from);
  }

  /// Keeps every lane of a cell, and none of padding.
  NNPOOL_INLINE static MaskOf<R> mask(bool is_cell) { return R::mask(0, is_cell ? lanes : 0); }

  /// Given one vector from each input row, makes the column of each output row.
  NNPOOL_INLINE static void reduce_rows(const Loaded<R>* v, Acc& upper, Acc& lower) {
    if constexpr (S == 2) {
      // The middle row is used twice, and g++ would load it twice.
      Loaded<R> middle = v[2];
      if constexpr (R::inexact) middle = simd::in_register(middle);
      upper = R::combine(R::combine(middle, v[1]), v[0]);
      lower = R::combine(R::combine(middle, v[3]), v[4]);
    } else {
      const Acc upper_rest = combine_all<2, R>(v + 1);
      upper = R::combine(upper_rest, v[0]);
      lower = R::combine(upper_rest, v[3]);
    }
  }

  /// Asks for the cache lines of the stores that come `ahead` elements after those at `to` and `to + down`.
  NNPOOL_INLINE static void prepare_stores(const OutputOf<R>* to, Offset down,
                                           Offset ahead = store_lead_bytes / sizeof(OutputOf<R>)) {
    simd::prepare_store(address_of(to, ahead));
    simd::prepare_store(address_of(to, down + ahead));
  }

  static Granules granules(const Problem&, Notes&) noexcept { return bands_of(2); }
};

template <class R>
void set_pair_scale(const Problem& p, const Footprint& footprint, void* scale) {
  *static_cast<typename R::Scale*>(scale) = R(p.arithmetic).scale(footprint);
}

/// Whether any of `pixels` pixels, `step` elements apart, has a NaN among its first `channels`.
template <class R>
bool holds_nan(const void* input, Offset pixels, Offset step, Offset channels) {
  const Offset last = channels - R::lanes;
  NanWatch<R> watch;
  for (Offset pixel = 0; pixel < pixels; ++pixel) {
    const auto* const from = static_cast<const typename R::Element*>(input) + pixel * step;
    NNPOOL_KEEP_ROLLED
    for (Offset c = 0; c < channels; c += 2 * R::lanes) {
      watch.see(R::load(from + smaller(c, last)), R::load(from + smaller(c + R::lanes, last)));
    }
  }
  return watch.fired();
}

/// Describes a pair of loops to the driver. `SkipsRim` is false for loops that watch every cell themselves.
template <class R, bool SkipsRim = true>
constexpr RowPairLoops row_pair_loops(RowPairLoop plain, RowPairLoop general, RowPairLoop narrow = nullptr) {
  RowPairLoops loops = {
      plain, general, narrow, nullptr, nullptr, R::lanes, sizeof(typename R::Element), sizeof(OutputOf<R>)};
  if constexpr (R::uses_counts) loops.set_scale = set_pair_scale<R>;
  if constexpr (R::loses_nan && SkipsRim) loops.holds_nan = holds_nan<R>;
  return loops;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
