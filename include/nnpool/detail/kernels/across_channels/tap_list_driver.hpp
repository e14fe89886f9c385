// Each output's window, and the drivers that go from pixel to pixel.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// Neighbouring output pixels whose windows have one shape.
struct AlikeWindows {
  /// Offsets of the first one's first cell and its output, and of its cells from that first.
  Offset input, output;
  const Offset* taps;
  Offset tap_count, count;
  Footprint footprint;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<AlikeWindows> visit);
NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<AlikeWindows> visit);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<AlikeWindows> visit) {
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

NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<AlikeWindows> visit) {
  const Box& box = job.box;
  AlikeWindows pixels = {0, 0, p.plain_taps, p.taps, length(box.x), p.full_footprint};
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
#endif

}  // namespace nnpool::detail
