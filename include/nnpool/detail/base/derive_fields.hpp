// The one place that works out the derived fields of a Problem. Planning calls it, and so does any driver that makes a
// Problem of its own, so that no field is left stale.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

inline void list_plain_taps(Problem& p) noexcept {
  Offset* next = p.plain_taps;
  for (Offset z = 0; z < p.z.kernel; ++z) {
    for (Offset y = 0; y < p.y.kernel; ++y) {
      for (Offset x = 0; x < p.x.kernel; ++x) *next++ = z * p.z.tap_step + y * p.y.tap_step + x * p.x.tap_step;
    }
  }
}

/// Sets everything that follows from the problem's sizes, windows, and input and output steps.
inline void derive_fields(Problem& p) noexcept {
  Offset packed_input = p.channels;
  Offset packed_output = p.channels;
  p.dense_input = p.dense_output = true;
  Axis* const inside_out[] = {&p.x, &p.y, &p.z};
  for (Axis* axis : inside_out) {
    // A dilation or stride beyond the input's size never leads to a second cell, so capping it only averts overflow.
    axis->tap_step = smaller(axis->dilation, axis->input) * axis->input_step;
    axis->window_step = smaller(axis->stride, axis->input) * axis->input_step;
    p.dense_input = p.dense_input && axis->input_step == packed_input;
    p.dense_output = p.dense_output && axis->output_step == packed_output;
    packed_input *= axis->input;
    packed_output *= axis->output;
  }
  p.dense_input = p.dense_input && p.input_plane_step == packed_input;
  p.dense_output = p.dense_output && p.output_plane_step == packed_output;

  const auto narrow = [](Offset count) { return static_cast<std::int32_t>(count); };
  p.taps = p.z.kernel * p.y.kernel * p.x.kernel;
  p.full_footprint = {{narrow(p.z.kernel), narrow(p.y.kernel), narrow(p.x.kernel)}, narrow(p.taps)};
  p.plain_windows = p.taps <= most_plain_taps && is_all_interior(p.z) && is_all_interior(p.y) && is_all_interior(p.x);
  if (p.plain_windows) list_plain_taps(p);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
