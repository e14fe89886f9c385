// Weighs tap_list.hpp against the general kernel. A core never asks, and so does not link this.
#pragma once

#include "nnpool/detail/kernels/common/cache_use.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_DRIVERS {

/// Whether the looped list beats the general kernel, whose loads cost `handicap` times as much.
NNPOOL_DRIVER bool looped_list_pays(const Problem& p, Offset lanes, Offset element_bytes, float handicap);
/// The same for the unrolled list. The general kernel would have `general_lanes`.
NNPOOL_DRIVER bool unrolled_list_pays(const Problem& p, Offset lanes, Offset general_lanes);
/// Whether the unrolled list still does so while it watches for NaN.
NNPOOL_DRIVER bool watched_list_pays(const Problem& p, Offset lanes);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool looped_list_pays(const Problem& p, Offset lanes, Offset element_bytes, float handicap) {
  const auto shares_much = [](const Axis& axis) {
    return overlaps(axis) && (axis.kernel - 1) / most_unshared_taps >= axis.stride;
  };
  if (p.taps < least_looped_taps || shares_much(p.z) || shares_much(p.y) || shares_much(p.x)) return false;
  // Wider vectors would leave a pixel this narrow to the general kernel, which shifts it.
  if (p.channels < 2 * lanes && (p.x.stride < p.x.kernel || p.y.stride < p.y.kernel) && !p.x.adaptive) return false;
  if (needs_reading_in_order(p, element_bytes)) return false;

  // These are the loads that one output pixel takes, or their equal in other work.
  const Axis& x = p.x;
  const bool is_joined = slides(x) && has_dense_rows(p);
  const float vectors = is_joined ? real(p.channels) / real(lanes) : real((p.channels - 1) / lanes + 1);
  const Offset stretches = smaller(x.output, x.output - (x.interior_end - x.interior_begin) + 1);
  const float listed = real(p.taps) * vectors + (is_joined ? 0 : real(p.taps) * cost::listed_tap + cost::listed_pixel) +
                       cost::list * real(stretches) / real(x.output);
  const Offset column = p.z.kernel * p.y.kernel;
  const float new_columns = smaller(real(x.input) / real(x.output), real(x.kernel));
  const float passes = column == 1 || x.kernel == 1
                           ? real(p.taps) + cost::line
                           : new_columns * (real(column) + cost::line) + real(x.kernel) + cost::line;
  return listed < passes * vectors * handicap;
}

NNPOOL_DRIVER bool unrolled_list_pays(const Problem& p, Offset lanes, Offset general_lanes) {
  // Each row of a plane takes a call, where the general kernel takes many planes in one.
  if (p.planes > 1 && !p.plain_windows && p.x.output * p.channels < least_listed_row_vectors * general_lanes)
    return false;
  if (p.taps == 1 && p.channels == 2 * lanes) return false;
  // With stride 1 and no gaps, all a row's alike windows are one pixel to the loop.
  const Offset joined = p.x.stride == 1 && has_dense_rows(p) ? p.x.interior_end - p.x.interior_begin : 1;
  if (p.channels == lanes && joined >= least_joined_vectors) return true;
  // With one vector to a pixel, the general kernel has less overhead on all but long rows of the commonest windows.
  return p.channels >= 2 * general_lanes || (p.plain_windows && p.taps >= 4 && p.x.output >= 8) ||
         (p.planes == 1 && p.x.stride > 1);
}

NNPOOL_DRIVER bool watched_list_pays(const Problem& p, Offset lanes) {
  if (p.channels > 2 * lanes || (p.x.output >= least_joined_vectors && p.taps < 4)) return true;
  // It watches a cell once for each window that holds it, and the general kernel only once.
  return p.plain_windows && p.x.kernel / 2 < p.x.stride;
}
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
