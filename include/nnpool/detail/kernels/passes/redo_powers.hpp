// Redoes the Lp norms whose powers left the range of float32, which ops/power_sum.hpp stores as NaN.
#pragma once

#include "nnpool/detail/kernels/any_layout/general.hpp"
#include "nnpool/detail/ops/power_sum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class T>
NNPOOL_INLINE bool holds_nan(const T* output) {
  return builtin::is_nan(simd::load<simd::SingleFloat>(output).value);
}

/// Leaves alone the outputs that have a value, whose bits must not depend on what else is in their box.
template <class T>
struct MissingPowerSum : ScaledPowerSum<T> {
  using Scaled = ScaledPowerSum<T>;
  using Scaled::Scaled;

  NNPOOL_INLINE void store(T* to, typename Scaled::Acc acc, double divisor) const {
    if (holds_nan(to)) Scaled::store(to, acc, divisor);
  }
};

/// Runs the scaled reducer on each channel of each plane, over the rows from its first NaN to its last.
template <class T, class Redo = MissingPowerSum<T>>
void redo_powers(const Problem& p, const Job& job) noexcept {
  const Box& box = job.box;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset channel = box.channels.begin; channel < box.channels.end; ++channel) {
      Job part = job;
      part.box = {{plane, plane + 1}, box.z, {box.y.end, box.y.begin}, box.x, {channel, channel + 1}};
      for_each_output_row(p, box, [&](const Cells&, Offset z, Offset y) {
        for (Offset x = box.x.begin; x < box.x.end; ++x) {
          if (!holds_nan(static_cast<const T*>(job.output) + output_offset(p, plane, z, y, x) + channel)) continue;
          part.box.y = {smaller(part.box.y.begin, y), larger(part.box.y.end, y + 1)};
        }
      });
      if (length(part.box.y) > 0) General<Redo, Fill::channels>::run(p, part);
    }
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
