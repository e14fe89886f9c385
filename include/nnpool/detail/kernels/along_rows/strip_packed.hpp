// Takes several narrow rows in each vector, for a window of stride 1 whose output has the shape of its input.
//
//   from - width   [row -1][row 0 ][row 1 ] ..      Loads a row apart give the taps above and below each lane.
//   from           [row 0 ][row 1 ][row 2 ] ..      Moving their result by a lane gives those on either side.
//   from + width   [row 1 ][row 2 ][row 3 ] ..
//
// Whole rows fill each vector, so the masks of the sides never change. Loads and stores run on into the neighbouring
// sheets, and strip_edges.hpp gives this loop only sheets that have such neighbours.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/strip_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A window of 3 has padding on both sides of each axis, and one of 2 only after.
template <class R, int K>
void walk_packed_rows(const Problem& p, const Strips& strips) {
  using Acc = typename R::Acc;
  const R reducer(p.arithmetic);
  const Offset width = p.x.input;
  const Offset step = R::lanes / width * width;
  const Offset last = (p.y.input * width - 1) / step * step;
  // Combining masks keeps the lanes of both.
  Acc has_left = R::mask(0, 0), has_right = has_left;
  for (Offset row = 0; row < step; row += width) {
    has_left = R::combine(has_left, R::mask(row + 1, row + width));
    has_right = R::combine(has_right, R::mask(row, row + width - 1));
  }
  const Acc all = R::mask(0, R::lanes);
  const Acc below_top = R::mask(width, R::lanes);
  const Acc above_bottom = R::mask(0, (p.y.input - 1) * width - last);
  // These are for the first vector of a sheet, those between, and the last.
  Array<typename R::Scale, places> scales;
  if constexpr (R::uses_counts) {
    const Offset starts[] = {0, smaller(step, last), last};
    NNPOOL_KEEP_ROLLED
    for (int place = 0; place < places; ++place) {
      Array<std::int32_t, R::lanes> cells, counted;
      count_packed_taps(p, starts[place] / width, R::lanes, cells, counted);
      scales[place] = reducer.scale({{1, 1, 1}, 1}, cells, counted);
    }
  }

  const auto* from = static_cast<const typename R::Element*>(strips.input) + (strips.origin + p.x.pad_begin);
  auto* to = static_cast<typename R::Element*>(strips.output) + strips.target;
  const Offset sheet_step = strips.sheet_step;
  const Offset output_sheet_step = strips.output_sheet_step;
  const auto pool = [&](Offset at, Acc has_above, Acc below, const typename R::Scale& scale) NNPOOL_ALWAYS_INLINE {
    Acc column = R::combine(R::load(from + at), below);
    if constexpr (K == 3) column = R::combine(column, R::keep(R::load(from + at - width), has_above));
    Acc window = R::combine(column, R::keep(simd::shift_out(column), has_right));
    if constexpr (K == 3) window = R::combine(window, R::keep(simd::shift_in(column, column), has_left));
    reducer.store(to + at, window, scale);
  };
  for (Offset sheets = strips.sheets; sheets > 0; --sheets, from += sheet_step, to += output_sheet_step) {
    Acc has_above = below_top;
    const typename R::Scale* scale = scales + first_place;
    NNPOOL_KEEP_ROLLED
    for (Offset at = 0; at < last; at += step, has_above = all, scale = scales + middle_place)
      pool(at, has_above, R::load(from + at + width), *scale);
    pool(last, has_above, R::keep(R::load(from + last + width), above_bottom), scales[last_place]);
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
