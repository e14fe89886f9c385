// Which cells a window holds, and the other small things that every kernel needs.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/kernels/problem.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// One output's window on one axis.
struct Taps {
  /// The coordinate of its first cell.
  Offset first;
  /// Its cells, and the taps that count toward its divisor. Both are at least 1.
  std::int32_t cells, counted;
};

NNPOOL_OUTLINE inline Taps border_taps(const Axis& axis, Offset output) {
  if (axis.adaptive) {
    const std::int64_t first = std::int64_t{output} * axis.input / axis.output;
    const auto cells =
        static_cast<std::int32_t>(((output + std::int64_t{1}) * axis.input - 1) / axis.output + 1 - first);
    return {static_cast<Offset>(first), cells, cells};
  }
  const std::int64_t start = std::int64_t{output} * axis.stride - axis.pad_begin;
  const auto taps_before = [&](std::int64_t coordinate) {
    const std::int64_t distance = larger<std::int64_t>(coordinate - start, 0);
    const std::int64_t taps = axis.dilation == 1 ? distance : (distance + axis.dilation - 1) / axis.dilation;
    return static_cast<std::int32_t>(smaller<std::int64_t>(taps, axis.kernel));
  };
  const std::int32_t skipped = taps_before(0);
  const std::int32_t cells = taps_before(axis.input) - skipped;
  return {static_cast<Offset>(start + std::int64_t{skipped} * axis.dilation), cells,
          axis.counts_padding ? taps_before(std::int64_t{axis.input} + axis.pad_end) : cells};
}

NNPOOL_INLINE bool is_interior(const Axis& axis, Offset output) {
  return output >= axis.interior_begin && output < axis.interior_end;
}

NNPOOL_INLINE Taps taps_at(const Axis& axis, Offset output) {
  if (!is_interior(axis, output)) return border_taps(axis, output);
  const auto kernel = static_cast<std::int32_t>(axis.kernel);
  return {static_cast<Offset>(std::int64_t{output} * axis.stride - axis.pad_begin), kernel, kernel};
}

/// Where the outputs from `output` on, below `end`, stop having windows of one shape, a stride apart.
NNPOOL_INLINE Offset end_of_alike(const Axis& axis, Offset output, Offset end) {
  return is_interior(axis, output) ? smaller(end, axis.interior_end) : output + 1;
}

/// Elements between the windows of neighbouring interior outputs.
NNPOOL_INLINE Offset window_step(const Axis& axis) { return smaller(axis.stride, axis.input) * axis.input_step; }

/// One output's window on all three axes.
struct Cells {
  Taps z, y, x;

  NNPOOL_INLINE Footprint footprint() const { return {{z.cells, y.cells, x.cells}, z.counted * y.counted * x.counted}; }
  NNPOOL_INLINE Offset count() const { return z.cells * y.cells * x.cells; }
  NNPOOL_INLINE Offset rows() const { return z.cells * y.cells; }
  /// Of the first cell, from the start of its plane.
  NNPOOL_INLINE Offset offset(const Problem& p) const {
    return z.first * p.z.input_step + y.first * p.y.input_step + x.first * p.x.input_step;
  }

  /// Calls visit(offset from the first cell) for each row, in order.
  template <class Visit>
  NNPOOL_INLINE void for_each_row(const Problem& p, const Visit& visit) const {
    for (Offset slice = 0; slice < z.cells; ++slice) {
      for (Offset row = 0; row < y.cells; ++row) visit(slice * p.z.tap_step + row * p.y.tap_step);
    }
  }
};

/// Stands in for an axis that the kernel reduces separately.
inline constexpr Taps one_tap = {0, 1, 1};

NNPOOL_INLINE Offset length(const Span& span) { return span.end - span.begin; }

NNPOOL_INLINE Offset output_offset(const Problem& p, Offset plane, Offset z, Offset y, Offset x) {
  return plane * p.output_plane_step + z * p.z.output_step + y * p.y.output_step + x * p.x.output_step;
}

/// Calls visit(cells, z, y) for each output row of one plane of the box. cells.x is `one_tap`.
template <class Visit>
NNPOOL_INLINE void for_each_output_row(const Problem& p, const Box& box, const Visit& visit) {
  for (Offset z = box.z.begin; z < box.z.end; ++z) {
    const Taps depth = taps_at(p.z, z);
    for (Offset y = box.y.begin; y < box.y.end; ++y) visit(Cells{depth, taps_at(p.y, y), one_tap}, z, y);
  }
}

/// One output pixel in each of `planes` neighbouring planes.
struct Pixel {
  Cells cells;
  /// Offsets of its first cell and of its output, in the first plane.
  Offset input, output;
  Offset planes;
};

using PixelFunction = bool (*)(const Problem&, const Job&, const Pixel&);

/// Takes the planes `block` at a time. Returns whether any call of `visit` did.
NNPOOL_OUTLINE inline bool for_each_pixel(const Problem& p, const Job& job, Offset block, PixelFunction visit) {
  const Box& box = job.box;
  bool any = false;
  for (Offset left = length(box.planes); left > 0; left -= block) {
    const Offset plane = box.planes.end - left;
    for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin; x < box.x.end; ++x) {
        cells.x = taps_at(p.x, x);
        any = visit(p, job,
                    {cells, plane * p.input_plane_step + cells.offset(p), output_offset(p, plane, z, y, x),
                     smaller(left, block)}) ||
              any;
      }
    });
  }
  return any;
}

template <class T>
NNPOOL_INLINE void copy_elements(T* to, const T* from, Offset count) {
  __builtin_memcpy(static_cast<void*>(to), from, static_cast<std::size_t>(count) * sizeof(T));
}

/// A C array sized by an Offset. std::array's members would be shared with other translation units.
template <class V, Offset Count>
using Array = V[static_cast<std::size_t>(Count)];

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
