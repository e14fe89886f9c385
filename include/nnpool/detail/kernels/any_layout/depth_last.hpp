// Pools a volume in two stages, where the output can hold partial results. The first pools each slice by itself, into
// the output. The second pools the output along its depth, in place.
//
// A tile has room for few slices, so by itself it would read all of a window's slices again for each output slice. The
// second stage takes a few cells of every slice instead, and so its windows share their work.
#pragma once

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/kernels/any_layout/axis_driver.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether a float sum could lose too much accuracy in three passes of the usual length. Going row by row would take
/// the levels of two whole passes, whatever the window, and short chains rule that out.
NNPOOL_INLINE bool needs_short_chains(const Problem& p, const GeneralLoops& loops) {
  return loops.inexact && (std::int64_t{p.z.kernel} + p.y.kernel + p.x.kernel > float_budget::two_stage_taps ||
                           larger(extent_of(p.y), extent_of(p.x)) >= least_row_by_row_taps);
}

/// How the second stage's windows share their work.
NNPOOL_INLINE Sharing depth_sharing(const Problem& p, const GeneralLoops& loops) {
  const Axis& z = p.z;
  const Offset band = needs_short_chains(p, loops) ? smaller(z.kernel, float_budget::short_chain_levels) : z.kernel;
  return {z.kernel > most_unrolled_taps ? even_share(z.output, band) : 0, band < z.kernel, false};
}

/// The vectors of each output slice that the second stage's tile holds. A seed takes as much room as a slice.
NNPOOL_INLINE Offset vectors_per_slice(const Problem& p, const GeneralLoops& loops) {
  const Offset vectors = loops.tile_bytes / (loops.lanes * loops.tile.bytes);
  return p.z.output < vectors ? vectors / (p.z.output + (needs_short_chains(p, loops) ? 1 : 0)) : 0;
}

inline bool pools_depth_last(const Problem& p, const GeneralLoops& loops) {
  const Axis& z = p.z;
  if (!loops.output_holds_partials || !p.dense_output || !slides(z) || z.output != z.input) return false;
  // Less than a group of vectors leaves accumulators idle, which only a deep window repays.
  const bool has_room = vectors_per_slice(p, loops) > (z.kernel > most_shifted_taps ? 1 : widest_group);
  const bool is_accurate =
      !needs_short_chains(p, loops) || (slides(p.x) && p.x.kernel <= float_budget::short_shifted_taps);
  return z.kernel >= least_two_stage_slices && z.output_step >= loops.lanes && has_room && is_accurate;
}

/// Whether vectors of half the width would pool the depth last, and have more room to.
inline bool narrower_pools_depth_better(const Problem& p, const GeneralLoops& loops) {
  return vectors_per_slice(p, loops) <= widest_group && pools_depth_last(p, at_half_width(loops));
}

/// Makes `p` the problem of the first stage.
inline void leave_depth_unpooled(Problem& p, const GeneralLoops& loops) {
  p.has_short_chains = needs_short_chains(p, loops);
  Axis& z = p.z;
  z.kernel = 1;
  z.pad_begin = z.pad_end = z.interior_begin = 0;
  z.interior_end = z.output;
  leave_finish_to_later_stage(p.arithmetic);
  derive_fields(p);
}

/// The granules of `p`, given those of the first stage. A box has a run of at least a vector in every slice.
NNPOOL_INLINE Granules granules_of_stages(const Problem& p, const GeneralLoops& loops, const Granules& first) {
  return {1, uncut, first.y * ((loops.lanes - 1) / (first.y * p.y.output_step) + 1), uncut, uncut};
}

/// The second stage, on those rows of those planes. Its tile holds a piece of one plane, or several small ones.
NNPOOL_OUTLINE inline bool pool_depth_in_place(const Problem& p, const GeneralLoops& loops, void* tensor,
                                               const Span& planes, const Span& rows) {
  alignas(cache_line_bytes) Array<char, general_tile_bytes> tile;
  const Axis& z = p.z;
  const Span slices = {0, z.output};
  const Offset bytes = loops.output_bytes;
  const Offset run = length(rows) * p.y.output_step;
  const Offset room = vectors_per_slice(p, loops) * loops.lanes;
  const Offset pitch = smaller(round_up(run, loops.lanes), room);
  // The last piece also takes what is left over, if that is less than a vector.
  const Offset group = widest_group * loops.lanes;
  const Offset piece = pitch > group ? (pitch - loops.lanes) & -group : pitch - loops.lanes;
  const Sharing sharing = depth_sharing(p, loops);
  const Offset chain = pass_chain(needs_short_chains(p, loops));
  const Stretch one_run = {0, 0, 1, 1, 1};
  const Step slice = {z.output_step * bytes, 0};
  const Step plane = {p.output_plane_step * bytes, 0};
  const Offset result = pitch * loops.tile.bytes;
  const Offset plane_results = (z.output + spare_results(sharing)) * result;
  StretchList list;
  bool needs_repair = false;
  for (Offset first = planes.begin, stacked = 0; first < planes.end; first += stacked) {
    stacked = smaller(room / pitch, planes.end - first);
    char* output = static_cast<char*>(tensor) + output_offset(p, first, 0, rows.begin, 0) * bytes;
    for (Offset left = run, count = 0; left > 0; left -= count, output += count * bytes) {
      count = left <= pitch ? left : piece;
      const AxisPass pass = {{output, 0}, 0, tile, slice, result, no_depth};
      const Grid grid = {evenly(stacked, plane, plane_results), vectors_over(loops, count, {bytes, 0})};
      needs_repair = AxisDriver(p, loops, loops.input, pass, grid, chain)
                         .reduce(z, slices, sharing, list, tile + z.output * result) ||
                     needs_repair;
      // To the finish, each slice is a row with one column.
      Finishing f = {};
      f.results = tile;
      f.output = output;
      f.depth = one_tap;
      f.columns = {&one_run, &one_run + 1};
      f.plane = {stacked, plane_results, plane};
      f.row = {z.output, result, slice};
      f.channels = count;
      f.is_flat = true;
      for (Offset from = 0; from < z.output;) {
        f.rows = list.next(z, slices, from);
        needs_repair = loops.finish(p, f) || needs_repair;
      }
    }
  }
  return needs_repair;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
