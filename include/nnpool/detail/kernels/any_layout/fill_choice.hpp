// Which way of filling the lanes suits a layer, and whether wider vectors would gain.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/planes_choice.hpp"
#include "nnpool/detail/kernels/any_layout/runs_driver.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The estimated cost of one window in each plane. The pixels of a vector, and those that each row has left over, are
/// combined one by one.
inline float cost_of_runs(const Problem& p, const GeneralLoops& loops) {
  const Offset period = loops.lanes / p.channels;
  const Offset loads = p.z.kernel * p.y.kernel * ((p.x.kernel - 1) / period + 1);
  const Offset pixels = period + p.x.kernel % period;
  return cost::tile + static_cast<float>(p.planes) * (static_cast<float>(loads) + static_cast<float>(pixels));
}

/// Gathering pixels that have gaps shares no work, so it is for wide windows that hardly overlap, or that nothing else
/// has room for.
inline bool prefers_runs(const Problem& p, const GeneralLoops& loops) {
  if (has_gaps_in_runs(p)) {
    if (loops.uses_positions || p.channels * loops.tile.bytes > most_gathered_pixel_bytes) return false;
    const bool is_wide = !overlaps(p.x) && !overlaps(p.y) && p.x.kernel >= least_general_run_pixels;
    return is_wide || (!may_go_row_by_row(p, loops) && !TilingChooser(p, loops, Fill::rows).fit());
  }
  if (has_one_output(p)) {
    // A dense plane is one run. A view may have many short ones.
    return p.dense_input || !can_transpose_planes(p, loops) ||
           cost_of_runs(p, loops) < cost_of_fill(p, loops, Fill::planes);
  }
  if (p.x.output == 1) return p.x.kernel >= least_general_run_vectors * loops.lanes / p.channels;
  return !overlaps(p.x) && p.x.kernel >= least_general_run_pixels;
}

/// Whether vectors of half the width would have their planes transposed.
inline bool narrower_wants_planes(const Problem& p, const GeneralLoops& loops) {
  const GeneralLoops narrower = at_half_width(loops);
  return wants_planes(p, narrower) && !(has_long_runs(p, narrower.lanes) && prefers_runs(p, narrower));
}

/// A pixel that fills the narrower vector is already cheap there, unless a few shifts can take two at once. Those do
/// not repay the pass that fills the lines, if pooling is all the work that there is.
inline bool rows_gain_by_width(const Problem& p, const GeneralLoops& loops) {
  const Axis& x = p.x;
  const Offset lanes = loops.lanes;
  if (std::int64_t{x.input} * p.channels < lanes || x.adaptive || x.output == 1) return false;
  if (p.channels >= lanes / 2)
    return !loops.finish_only_copies && x.stride == 1 && x.kernel <= most_shifted_taps && has_dense_rows(p);
  return (x.stride + std::int64_t{1}) * p.channels <= lanes && !narrower_wants_planes(p, loops);
}

/// Tall windows share less of their work in a tile that holds half as many vectors.
inline bool channels_gain_by_width(const Problem& p, const GeneralLoops& loops) {
  if (p.channels < loops.lanes || !fills_pieces(p.channels, loops.lanes)) return false;
  // A group takes as long whether its vectors are all in use or not.
  if (has_one_output(p)) return p.planes * p.channels > loops.input.width * loops.lanes / 2;
  if (!overlaps(p.y) || p.y.kernel < least_compared_taps) return true;
  return cost_of_fill(p, loops, Fill::channels) < cost_of_fill(p, at_half_width(loops), Fill::channels);
}

/// Twice the planes take twice the room, which the tile must have.
inline bool planes_gain_by_width(const Problem& p, const GeneralLoops& loops) {
  if (!narrower_wants_planes(p, loops)) return false;
  TilingChooser chooser(p, loops, Fill::planes);
  const Tiling& tiling = chooser.tiling();
  const std::int64_t rows_bytes = std::int64_t{p.x.input} * p.channels * loops.input.bytes * tiling.units.group;
  const bool is_one_row = p.z.input * p.y.input == 1;
  const bool has_room = std::int64_t{p.z.input} * p.y.input <= most_twin_planes_bytes / rows_bytes ||
                        p.z.kernel * p.y.kernel <= most_twin_window_bytes / rows_bytes ||
                        (is_one_row && p.x.kernel <= most_listed_taps);
  if (!has_room || !fills_pieces(p.planes, tiling.units.group) || !chooser.fit()) return false;
  // Where windows overlap, a tile that holds only part of a plane transposes many cells again.
  if (is_one_row || (!overlaps(p.y) && !overlaps(p.x))) return true;
  const TileShape& shape = chooser.complete().shape;
  return shape.columns == p.x.output && 2 * shape.rows >= p.y.output &&
         (p.y.kernel == 1 || tiling.across != Across::at_once);
}

/// The pixels of the last vector are combined one by one, which the run's loads must repay.
inline bool runs_gain_by_width(const Problem& p, const GeneralLoops& loops) {
  const Offset pixels = loops.lanes / p.channels;
  const bool loads_slowly = loops.load_cost > (loops.inexact ? 1 : 2) && pixels > 2;
  const Offset least_vectors =
      loads_slowly ? larger(least_twin_run_vectors, pixels) : least_twin_run_vectors * larger<Offset>(pixels, 4);
  const Offset registers = widest_group / loops.tile.width;
  return std::int64_t{p.x.kernel} * p.channels >= least_vectors * registers * loops.lanes;
}

/// Whether going row by row costs less than rows do, in the first narrower vector that a pixel fills.
inline bool narrower_goes_row_by_row(const Problem& p, const GeneralLoops& loops) {
  if (!may_go_row_by_row(p, loops)) return false;
  GeneralLoops narrower = loops;
  narrower.lanes = p.channels * loops.tile.bytes < 16
                       ? 1
                       : Offset{1} << builtin::highest_bit(static_cast<std::uint32_t>(p.channels));
  return RowByRowCost(p, narrower, Along::pixels).total() * real(loops.load_cost) < cost_of_fill(p, loops, Fill::rows);
}

inline bool suits_fill(const Problem& p, const GeneralLoops& loops, Fill fill) {
  if (fill == Fill::runs) return has_long_runs(p, loops.lanes) && prefers_runs(p, loops);
  if (fill == Fill::planes) return wants_planes(p, loops);
  if (p.channels >= loops.lanes) return fill == Fill::channels;
  if (fill != Fill::rows || narrower_goes_row_by_row(p, loops)) return false;
  return TilingChooser(p, loops, fill).fit() || choose_row_by_row(p, loops, fill).cost < cost::impossible;
}

/// The problem must be one that the fill suits.
NNPOOL_OUTLINE inline Tiling choose_tiling(const Problem& p, const GeneralLoops& loops, Fill fill) {
  TilingChooser chooser(p, loops, fill);
  const bool fits = chooser.fit();
  Tiling tiling = fits ? chooser.complete() : chooser.tiling();
  const RowByRowChoice rows = choose_row_by_row(p, loops, fill);
  tiling.along = rows.along;
  tiling.goes_row_by_row =
      rows.cost < cost::impossible && (!fits || rows.cost < TilingCost(p, loops, fill, tiling).total());
  NNPOOL_ASSERT(fits || tiling.goes_row_by_row);
  return tiling;
}

inline bool fill_gains_by_width(const Problem& p, const GeneralLoops& loops, Fill fill) {
  if (fill == Fill::channels) return channels_gain_by_width(p, loops);
  if (fill == Fill::rows) return rows_gain_by_width(p, loops);
  if (fill == Fill::planes) return planes_gain_by_width(p, loops);
  return runs_gain_by_width(p, loops);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
