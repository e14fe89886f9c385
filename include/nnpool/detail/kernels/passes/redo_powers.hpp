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
  static constexpr bool mends_outputs = true;
  using Scaled = ScaledPowerSum<T>;
  using Scaled::Scaled;

  NNPOOL_INLINE void store(T* to, typename Scaled::Acc acc, double divisor) const {
    if (holds_nan(to)) Scaled::store(to, acc, divisor);
  }
};

/// Narrows `box`, which has one channel of one slice, to the rows from its first NaN to its last. There may be none.
template <class T>
void keep_rows_with_nans(const Problem& p, const T* output, Box& box) {
  const Span rows = box.y;
  box.y = {rows.end, rows.begin};
  for (Offset y = rows.begin; y < rows.end; ++y) {
    for (Offset x = box.x.begin; x < box.x.end; ++x) {
      if (!holds_nan(output + output_offset(p, box.planes.begin, box.z.begin, y, x) + box.channels.begin)) continue;
      box.y = {smaller(box.y.begin, y), y + 1};
    }
  }
}

/// Runs the scaled reducer on each channel of each slice that has a NaN.
template <class T, class Redo = MissingPowerSum<T>>
void redo_powers(const Problem& p, const Job& job) noexcept {
  const Box& box = job.box;
  Job part = job;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset z = box.z.begin; z < box.z.end; ++z) {
      for (Offset channel = box.channels.begin; channel < box.channels.end; ++channel) {
        part.box = {{plane, plane + 1}, {z, z + 1}, box.y, box.x, {channel, channel + 1}};
        keep_rows_with_nans(p, static_cast<const T*>(job.output), part.box);
        if (length(part.box.y) > 0) General<Redo, Fill::channels>::run(p, part);
      }
    }
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
