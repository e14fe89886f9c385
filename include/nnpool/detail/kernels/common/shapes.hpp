// The tests of a problem's shape that kernels share, for their suits().
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool is_walkable(const Problem& p, Offset kernel, Offset stride) {
  const auto holds = [&](const Axis& axis) NNPOOL_ALWAYS_INLINE {
    return !axis.adaptive && axis.kernel == kernel && axis.stride == stride && axis.dilation == 1 &&
           axis.pad_begin <= bounded<Offset>(kernel - stride, 0, 1) &&
           (axis.output == 1 || (axis.output - std::int64_t{2}) * stride - axis.pad_begin + kernel <= axis.input);
  };
  return holds(p.y) && holds(p.x);
}

NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride) {
  return p.y.output >= 2 && is_walkable(p, kernel, stride) &&
         (kernel < 3 || (has_sure_centre(p.y) && has_sure_centre(p.x)));
}

NNPOOL_DRIVER bool suits_strips(const Problem& p, Offset kernel, Offset stride) {
  return p.channels == 1 && p.dense_input && p.dense_output && is_walkable(p, kernel, stride) &&
         (kernel < 3 || stride > 1 || has_sure_centre(p.x));
}

NNPOOL_DRIVER bool suits_merged_slices(const Problem& p, Offset lanes, Offset element_bytes) {
  return p.z.kernel <= 4 && p.z.input_step >= lanes && p.x.input <= slice_tile_bytes / (6 * element_bytes);
}

NNPOOL_DRIVER bool suits_separable(const Problem& p, Offset kernel) {
  // No window has padding at both ends, or under more than half of its taps.
  const auto holds = [&](const Axis& axis) NNPOOL_ALWAYS_INLINE {
    return slides(axis) && axis.kernel == kernel && axis.input >= kernel - 1 && axis.pad_begin <= kernel / 2 &&
           axis.output - axis.pad_begin <= axis.input - kernel / 2;
  };
  return holds(p.y) && holds(p.x);
}

NNPOOL_DRIVER bool suits_wide_across(const Problem& p) {
  return p.z.kernel == 1 && slides(p.y) && slides(p.x) && p.y.kernel >= 4 && p.x.kernel >= 4 &&
         p.x.kernel <= most_wide_taps;
}

NNPOOL_DRIVER bool suits_wide_along(const Problem& p, Offset lanes, Offset lane_bytes) {
  if (p.channels >= lanes || p.z.input > 1 || p.z.output > 1 || p.y.kernel < 4 || !slides(p.y) || !slides(p.x)) {
    return false;
  }
  const Offset tile = wide_tile_bytes / lane_bytes;
  const bool fills_vectors = smaller(p.x.input, p.x.output) * p.channels >= lanes;
  return has_dense_rows(p) && p.x.kernel <= tile / 16 / p.channels &&
         (fills_vectors || (p.dense_input && p.dense_output && p.input_plane_step <= tile - lanes));
}

NNPOOL_DRIVER bool suits_lines(const Problem& p, Offset lanes, Offset lane_bytes) {
  return p.channels < lanes && has_dense_rows(p) && p.z.kernel * p.y.kernel <= most_line_rows &&
         extent_of(p.x) * p.channels * lane_bytes <= line_tile_bytes / 4 && p.x.stride <= extent_of(p.x) + lanes;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
