// Each output's window, and the drivers that go from pixel to pixel.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER Taps border_taps(const Axis& axis, Offset output) {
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

NNPOOL_DRIVER bool for_each_pixel(const Problem& p, const Job& job, Offset block, Visit<Pixel> visit) {
  const Box& box = job.box;
  bool any = false;
  for (Offset left = length(box.planes); left > 0; left -= block) {
    const Offset plane = box.planes.end - left;
    for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin; x < box.x.end; ++x) {
        cells.x = taps_at(p.x, x);
        any = visit(p, job,
                    {cells, plane * p.input_plane_step + offset_of(p, cells), output_offset(p, plane, z, y, x),
                     smaller(left, block)}) ||
              any;
      }
    });
  }
  return any;
}

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<Pixels> visit) {
  const Offset channel = job.box.channels.begin;
  Array<Offset, most_listed_taps> taps;
  bool nan = false;
  for_each_stretch(p, job.box, [&](const Cells& cells, Offset input, Offset output, Offset count) NNPOOL_ALWAYS_INLINE {
    Offset* next = taps;
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      NNPOOL_KEEP_ROLLED
      for (Offset column = 0; column < cells.x.cells; ++column) *next++ = row + column * p.x.tap_step;
    });
    nan = visit(p, job, {input + channel, output + channel, taps, next - taps, count, footprint_of(cells)}) || nan;
  });
  return nan;
}

NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<Pixels> visit) {
  const Box& box = job.box;
  Pixels pixels = {0, 0, p.plain_taps, p.taps, length(box.x), p.full_footprint};
  bool nan = false;
  for_each_plain_slice(p, box, [&](Offset input, Offset output) NNPOOL_ALWAYS_INLINE {
    pixels.input = input;
    pixels.output = output;
    for (Offset rows = length(box.y);; pixels.input += p.y.window_step, pixels.output += p.y.output_step) {
      nan = visit(p, job, pixels) || nan;
      if (--rows == 0) return;
    }
  });
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
