// The one place that works out the derived fields of a Problem. Planning calls it, and so does any driver that makes a
// Problem of its own, so that no field is left stale.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Extends the first `count` plain taps, which span the axes inside `axis`, over that axis too.
NNPOOL_INLINE Offset repeat_taps(const Axis& axis, Offset count, Offset* taps) noexcept {
  const Offset all = count * axis.kernel;
  NNPOOL_KEEP_ROLLED
  for (Offset tap = count; tap < all; ++tap) taps[tap] = taps[tap - count] + axis.tap_step;
  return all;
}

NNPOOL_INLINE void derive_axis_steps(Axis& axis) noexcept {
  // A dilation or stride beyond the input's size never leads to a second cell, so capping it only averts overflow.
  axis.tap_step = smaller(axis.dilation, axis.input) * axis.input_step;
  axis.window_step = smaller(axis.stride, axis.input) * axis.input_step;
}

/// Whether the tensor of the given sizes and steps has no gaps.
NNPOOL_INLINE bool is_dense(const Problem& p, Offset Axis::*size, Offset Axis::*step, Offset plane_step) noexcept {
  return p.x.*step == p.channels && p.y.*step == p.x.*size * p.x.*step && p.z.*step == p.y.*size * p.y.*step &&
         plane_step == p.z.*size * p.z.*step;
}

/// The part of derive_fields that is enough where only the channels and the steps have changed.
NNPOOL_INLINE void derive_steps(Problem& p) noexcept {
  derive_axis_steps(p.z);
  derive_axis_steps(p.y);
  derive_axis_steps(p.x);
  p.dense_input = is_dense(p, &Axis::input, &Axis::input_step, p.input_plane_step);
  p.dense_output = is_dense(p, &Axis::output, &Axis::output_step, p.output_plane_step);
  if (!p.plain_windows) return;
  p.plain_taps[0] = 0;
  repeat_taps(p.z, repeat_taps(p.y, repeat_taps(p.x, 1, p.plain_taps), p.plain_taps), p.plain_taps);
}

/// Sets everything that follows from the problem's sizes, windows, and input and output steps.
inline void derive_fields(Problem& p) noexcept {
  const auto narrow = [](Offset count) { return static_cast<std::int32_t>(count); };
  p.taps = p.z.kernel * p.y.kernel * p.x.kernel;
  p.full_footprint = {{narrow(p.z.kernel), narrow(p.y.kernel), narrow(p.x.kernel)}, narrow(p.taps)};
  p.plain_windows = p.taps <= most_plain_taps && is_all_interior(p.z) && is_all_interior(p.y) && is_all_interior(p.x);
  derive_steps(p);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
