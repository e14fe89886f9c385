// Restates a problem with fewer axes, so that kernels get longer runs and simpler windows. The outputs stay the same,
// and in the same places.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// Folds `outer` into `inner` if one window covers both and their cells are evenly spaced. Row-major order, and
/// so every index, is unchanged.
inline void merge_covered_axes(Axis& outer, Axis& inner) noexcept {
  if (!covers_axis(outer) || !covers_axis(inner) || outer.input == 1) return;
  if (inner.input == 1) {
    inner.input_step = outer.input_step;
  } else if (outer.input_step != inner.input * inner.input_step) {
    return;
  }
  inner.input = inner.kernel = inner.input * outer.input;
  outer.input_step *= outer.input;
  outer.input = outer.kernel = 1;
}

/// Whether each output of the axis has the one cell at its own coordinate.
constexpr bool is_unpooled(const Axis& axis) noexcept {
  return axis.kernel == 1 && axis.output == axis.input && (axis.stride == 1 || axis.input == 1);
}

constexpr bool is_single(const Axis& axis) noexcept { return axis.input == 1 && covers_axis(axis); }

/// Whether the axis has several windows, and each cell is in exactly one.
constexpr bool is_tiled(const Axis& axis) noexcept {
  return axis.output > 1 && !axis.adaptive && axis.kernel == axis.stride && axis.dilation == 1 && axis.pad_begin == 0 &&
         std::int64_t{axis.output} * axis.stride == axis.input;
}

/// Joins the rows of a slice end to end, if no window crosses from one to the next and their cells are evenly spaced.
inline void merge_separate_rows(Problem& p) noexcept {
  // Longer rows fill the lanes as they are, and a strip needs several rows in all.
  constexpr Offset most_tiled_cells = 64;
  constexpr Offset least_planes = 8;
  Axis& y = p.y;
  Axis& x = p.x;
  const bool has_short_tiles =
      p.channels == 1 && p.planes >= least_planes && x.input <= most_tiled_cells && is_tiled(x);
  if (!is_unpooled(y) || !(is_unpooled(x) || has_short_tiles) || std::int64_t{y.input} * x.input > size_limit) return;
  if (y.input_step != x.input * x.input_step || y.output_step != x.output * x.output_step) return;
  x.input *= y.input;
  x.output = x.interior_end = x.output * y.output;
  x.stride = x.kernel;
  y.input_step *= y.input;
  y.output_step *= y.output;
  y.input = y.output = y.interior_end = 1;
}

/// If only the height is pooled, the layer is one line of pixels, each of which is a row. That pays only if a row fills
/// a vector.
inline bool turn_columns_into_channels(Problem& p) noexcept {
  constexpr std::int64_t least_row = 32;
  // Longer windows that overlap share their work better down rows than along one.
  constexpr Offset most_taps = 256;
  if (p.y.output > 1 && p.y.kernel > most_taps) return false;
  const std::int64_t row = std::int64_t{p.x.input} * p.channels;
  if (!is_unpooled(p.x) || p.x.input_step != p.channels || p.x.output_step != p.channels || row < least_row ||
      row > size_limit) {
    return false;
  }
  p.channels = static_cast<Offset>(row);
  p.x = p.y;
  p.y = p.z;
  return true;
}

/// H x W to H x 1 is a global pool of H planes, each of which is a row.
inline void turn_rows_into_planes(Problem& p) noexcept {
  const std::int64_t planes = std::int64_t{p.planes} * p.y.input;
  if (!covers_axis(p.x) || !is_unpooled(p.y) || p.input_plane_step != p.y.input * p.y.input_step ||
      p.output_plane_step != p.y.output * p.y.output_step || planes > size_limit) {
    return;
  }
  p.planes = static_cast<Offset>(planes);
  p.input_plane_step = p.z.input_step = p.y.input_step;
  p.output_plane_step = p.z.output_step = p.y.output_step;
  p.y = p.z;
}

/// If each slice is one row, the depth becomes the height, for which there are more kernels. Row-major order is
/// unchanged.
inline void turn_depth_into_height(Problem& p) noexcept {
  if (!is_single(p.y) || p.z.input == 1) return;
  Axis single = p.y;
  single.input_step = p.z.input_step * p.z.input;
  single.output_step = p.z.output_step * p.z.output;
  p.y = p.z;
  p.z = single;
}

/// Leaves the derived fields stale.
inline void simplify(Problem& p) noexcept {
  // Multiplier::per_axis divides by a bin's size on each axis in turn, so uneven bins need the axes kept apart.
  if (!p.z.adaptive && !p.y.adaptive && !p.x.adaptive) {
    merge_covered_axes(p.z, p.y);
    merge_covered_axes(p.y, p.x);
  }
  merge_separate_rows(p);
  if (is_unpooled(p.x)) turn_depth_into_height(p);
  // Turning a layer changes what its planes and cells are, and the indices of a max count in the tensor as given.
  if (p.has_indices || !is_single(p.z) || p.y.input == 1 || p.x.input == 1) return;
  if (!turn_columns_into_channels(p)) turn_rows_into_planes(p);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
