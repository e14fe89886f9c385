// Pools in two stages, where the output can hold partial results. The first leaves the outermost axis as it is, and
// pools the others into the output. The second pools the output along that axis, in place.
//
// That late axis is the depth of a volume, or the height of an image of wide pixels. A tile has room for few slices or
// rows of those, so by itself it would read all of a window's again for each output. The second stage takes a few cells
// of every slice instead, and so its windows share their work.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/kernels/any_layout/axis_driver.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool is_image(const Problem& p) { return p.z.input == 1 && is_identity(p.z); }

/// The functions below call each of its cells a slice.
NNPOOL_INLINE const Axis& late_axis(const Problem& p) { return is_image(p) ? p.y : p.z; }

/// Whether a float sum could lose too much accuracy in passes of the usual length. Going row by row would take the
/// levels of two whole passes, whatever the window, and short chains rule that out.
NNPOOL_INLINE bool needs_short_chains(const Problem& p, const GeneralLoops& loops) {
  return loops.inexact && (std::int64_t{p.z.kernel} + p.y.kernel + p.x.kernel > float_budget::two_stage_taps ||
                           larger(extent_of(p.y), extent_of(p.x)) >= least_row_by_row_taps);
}

/// How the second stage's windows share their work.
NNPOOL_INLINE Sharing late_sharing(const Axis& late, bool has_short_chains) {
  const Offset band = has_short_chains ? smaller(late.kernel, float_budget::short_chain_levels) : late.kernel;
  return {late.kernel > most_unrolled_taps ? even_share(late.output, band) : 0, band < late.kernel, false};
}

/// The vectors of each output slice that the second stage's tile holds. A seed takes as much room as a slice.
NNPOOL_INLINE Offset vectors_per_slice(const Problem& p, const GeneralLoops& loops) {
  const Offset vectors = loops.tile_bytes / (loops.lanes * loops.tile.bytes);
  const Offset slices = late_axis(p).output;
  return slices < vectors ? vectors / (slices + (needs_short_chains(p, loops) ? 1 : 0)) : 0;
}

/// Whether a second pass over an image's output costs less than the rows that tiles would read again.
inline bool height_repays_stage(const Problem& p, const GeneralLoops& loops) {
  if (p.channels < loops.lanes || is_identity(p.x) || p.y.kernel < least_two_stage_rows) return false;
  const Offset pixel = p.channels * loops.output_bytes;
  const Offset image = p.output_plane_step * loops.output_bytes;
  if (needs_short_chains(p, loops) && vectors_per_slice(p, loops) <= widest_group / 2) return false;
  // A tile's pieces of such pixels evict one another from the second-level cache too.
  if (pixel % conflicting_pixel_bytes == 0 && image >= walked_tensor_bytes) return true;
  const Offset windows_tall = (p.y.output - 1) / p.y.kernel + 1;
  if (!loops.finish_only_copies) return windows_tall <= most_staged_windows;
  const std::int64_t window_rows = std::int64_t{p.y.kernel} * p.x.input * smaller(pixel, tiled_piece_bytes);
  return windows_tall <= most_staged_max_windows && image >= least_ordered_plane_bytes &&
         window_rows >= least_two_stage_window_bytes;
}

inline bool takes_two_stages(const Problem& p, const GeneralLoops& loops) {
  const Axis& late = late_axis(p);
  if (!loops.output_holds_partials || !p.dense_output || !slides(late) || late.output != late.input) return false;
  if (is_image(p) && !height_repays_stage(p, loops)) return false;
  // Less than a group of vectors leaves accumulators idle, which only a deep window repays.
  const bool has_room = vectors_per_slice(p, loops) > (late.kernel > most_shifted_taps ? 1 : widest_group);
  const bool is_accurate =
      !needs_short_chains(p, loops) || (slides(p.x) && p.x.kernel <= float_budget::short_shifted_taps);
  return late.kernel >= least_two_stage_slices && late.output_step >= loops.lanes && has_room && is_accurate;
}

/// Whether vectors of half the width would pool a volume in two stages, and have more room to.
inline bool narrower_stages_better(const Problem& p, const GeneralLoops& loops) {
  return !is_image(p) && vectors_per_slice(p, loops) <= widest_group && takes_two_stages(p, at_half_width(loops));
}

/// Makes `p` the problem of the first stage.
inline void leave_late_axis_unpooled(Problem& p, const GeneralLoops& loops) {
  p.has_short_chains = needs_short_chains(p, loops);
  Axis& late = is_image(p) ? p.y : p.z;
  late.kernel = 1;
  late.pad_begin = late.pad_end = late.interior_begin = 0;
  late.interior_end = late.output;
  leave_finish_to_later_stage(p.arithmetic);
  derive_fields(p);
}

/// The granules of `p`, given those of the first stage. A box has runs of at least a vector in every slice.
NNPOOL_INLINE Granules granules_of_stages(const Problem& p, const GeneralLoops& loops, const Granules& first) {
  if (is_image(p)) return {1, 1, uncut, first.x, first.channel_bytes};
  return {1, uncut, first.y * ((loops.lanes - 1) / (first.y * p.y.output_step) + 1), uncut, uncut};
}

/// Evenly spaced runs of outputs in the first slice, each of at least a vector. All are counted in elements.
struct SliceRuns {
  Offset first, length, count, step;
};

/// The second stage, on those runs of every slice. Its tile holds a piece of one run, or several short ones.
NNPOOL_OUTLINE inline bool pool_runs_in_place(const Problem& p, const GeneralLoops& loops, void* tensor,
                                              const SliceRuns& runs) {
  alignas(cache_line_bytes) Array<char, general_tile_bytes> tile;
  const Axis& late = late_axis(p);
  const Span slices = {0, late.output};
  const Offset bytes = loops.output_bytes;
  const Offset room = vectors_per_slice(p, loops) * loops.lanes;
  const Offset pitch = smaller(round_up(runs.length, loops.lanes), room);
  // The last piece also takes what is left over, if that is less than a vector.
  const Offset group = widest_group * loops.lanes;
  const Offset piece = pitch > group ? (pitch - loops.lanes) & -group : pitch - loops.lanes;
  const bool has_short_chains = needs_short_chains(p, loops);
  const Sharing sharing = late_sharing(late, has_short_chains);
  const Stretch one_run = {0, 0, 1, 1, 1};
  const Step slice = {late.output_step * bytes, 0};
  const Step run = {runs.step * bytes, 0};
  const Offset result = pitch * loops.tile.bytes;
  const Offset run_results = (late.output + spare_results(sharing)) * result;
  StretchList list;
  bool needs_repair = false;
  for (Offset done = 0, stacked = 0; done < runs.count; done += stacked) {
    stacked = smaller(room / pitch, runs.count - done);
    char* output = static_cast<char*>(tensor) + (runs.first + done * runs.step) * bytes;
    for (Offset left = runs.length, count = 0; left > 0; left -= count, output += count * bytes) {
      count = left <= pitch ? left : piece;
      const AxisPass pass = {{output, 0}, 0, tile, slice, result, no_depth};
      const Grid grid = {evenly(stacked, run, run_results), vectors_over(loops, count, {bytes, 0})};
      needs_repair = AxisDriver(p, loops, loops.input, pass, grid, pass_chain(has_short_chains))
                         .reduce(late, slices, sharing, list, tile + late.output * result) ||
                     needs_repair;
      // To the finish, each run is a plane, and each slice is a row with one column.
      Finishing f = {};
      f.results = tile;
      f.output = output;
      f.depth = one_tap;
      f.columns = {&one_run, &one_run + 1};
      f.plane = {stacked, run_results, run};
      f.row = {late.output, result, slice};
      f.channels = count;
      f.is_flat = true;
      for (Offset from = 0; from < late.output;) {
        f.rows = list.next(late, slices, from);
        needs_repair = loops.finish(p, f) || needs_repair;
      }
    }
  }
  return needs_repair;
}

/// The second stage, on a box that has the whole of the late axis.
inline bool pool_late_axis(const Problem& p, const GeneralLoops& loops, void* tensor, const Box& box) {
  const Offset first = output_offset(p, box.planes.begin, 0, box.y.begin, box.x.begin) + box.channels.begin;
  if (length(box.channels) == p.channels) {
    const Offset run = is_image(p) ? length(box.x) * p.channels : length(box.y) * p.y.output_step;
    return pool_runs_in_place(p, loops, tensor, {first, run, length(box.planes), p.output_plane_step});
  }
  // Only a box within one image lacks some channels.
  NNPOOL_ASSERT(is_image(p) && length(box.planes) == 1);
  return pool_runs_in_place(p, loops, tensor, {first, length(box.channels), length(box.x), p.channels});
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
