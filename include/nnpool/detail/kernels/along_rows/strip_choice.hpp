// Which layers a strip can take, and on which of those it beats the general kernel.
#pragma once

#include "nnpool/detail/kernels/along_rows/strip_edges.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A window of more than three taps must slide by one, and have a cell at its centre.
inline bool suits_strip_axis(const Axis& axis, const StripLoops& loops) {
  if (loops.kernel <= 3) return is_walkable(axis, loops.kernel, loops.stride);
  const Offset side = loops.kernel / 2;
  return slides(axis) && axis.kernel == loops.kernel && axis.input >= side && axis.pad_begin <= side &&
         window_start(axis, axis.output - 1) + side < axis.input;
}

/// Whether the output is dense, and the windows are the loop's along x and y.
inline bool has_strip_windows(const Problem& p, const StripLoops& loops) {
  if (p.x.kernel != loops.kernel || !p.dense_output || p.x.output < loops.narrowest) return false;
  if (!suits_strip_axis(p.x, loops) || (loops.kernel == 3 && loops.stride == 1 && !has_sure_centre(p.x))) return false;
  if (!loops.has_rows || !pools_rows_alone(p)) return suits_strip_axis(p.y, loops);
  return is_walkable(p.y, 1, 1) && is_all_interior(p.y) && p.z.kernel == 1 && is_all_interior(p.z);
}

NNPOOL_INLINE bool is_read_in_place(const Problem& p, const StripLoops& loops) {
  return p.dense_input && p.z.kernel == loops.slices && is_all_interior(p.z);
}

/// The general kernel reads an input with gaps in place. A copy is worth it only where strips are far ahead.
inline bool repays_copy(const Problem& p, const StripLoops& loops) {
  return loops.stride == 1 ? p.y.kernel > 1 : loops.element_bytes == 1 || loops.sums_pairs;
}

/// The most outputs in a row that is better transposed. Such a row leaves three quarters of a vector idle. It must
/// leave more if it has a twin, under a smaller window, which is cheap here, and in a volume, which outgrows the
/// general kernel's tile.
inline Offset idle_columns(const Problem& p, const StripLoops& loops) {
  const bool has_narrow_cells = loops.element_bytes < 4;
  if (loops.has_twin_rows && !pools_rows_alone(p))
    return (loops.kernel == 3 || !p.dense_input) && has_narrow_cells ? most_idle_twin_columns : 0;
  if (p.z.input > 1) return loops.stride == 2 && loops.lanes >= 16 ? most_idle_strip_columns : 0;
  if (loops.kernel >= 3) return loops.quarter_vector;
  return has_narrow_cells ? smaller(loops.quarter_vector, most_idle_strip_columns) : 0;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
