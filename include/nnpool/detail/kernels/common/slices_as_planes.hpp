// Where windows tile the depth of evenly spaced planes, a kernel may treat each output slice as a plane of its own.
// Planes are all alike, so what a driver works out for one serves any number of them.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Positions count within the planes that were given, so a max with indices keeps its slices.
inline bool can_turn_slices(const Problem& p, bool uses_positions) {
  const Axis& z = p.z;
  if (z.output == 1 || uses_positions || !is_all_interior(z) || extent_of(z) > z.stride) return false;
  if (std::int64_t{z.output} * z.stride != z.input || p.planes > unlimited / z.output) return false;
  return p.planes == 1 ||
         (p.input_plane_step == z.input * z.input_step && p.output_plane_step == z.output * z.output_step);
}

inline void turn_slices_into_planes(Problem& p) {
  p.planes *= p.z.output;
  p.input_plane_step = p.z.window_step;
  p.output_plane_step = p.z.output_step;
  p.z.input = p.z.stride;
  p.z.output = p.z.interior_end = p.z.stride = 1;
  derive_steps(p);
}

/// The planes of the turned problem that a box of `p` holds.
NNPOOL_INLINE Span slices_of(const Problem& p, const Box& box) {
  return {box.planes.begin * p.z.output + box.z.begin, (box.planes.end - 1) * p.z.output + box.z.end};
}

/// The granules of `p`, given those of the turned problem. A box must be one run of slices.
NNPOOL_INLINE Granules granules_of_slices(const Problem& p, Granules granules) {
  const Offset slices = granules.planes;
  granules.planes = (slices - 1) / p.z.output + 1;
  granules.z = granules.planes == 1 ? slices : uncut;
  return granules;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
