// Cuts a box into runs of alike windows, and lists the cells of each, for tap_list.hpp.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// Neighbouring output pixels whose windows have one shape.
struct AlikeWindows {
  /// The offsets of the first window's first cell and of its output, in the box's first channel.
  Offset input, output;
  /// The steps from each window and each output to the next.
  Offset input_step, output_step;
  /// The offsets of a window's cells from its first, in row-major order.
  const Offset* taps;
  Offset tap_count;
  /// The number of windows.
  Offset count;
  Footprint footprint;
};

inline namespace NNPOOL_DRIVERS {

/// Calls visit() for each run of alike windows in a row. No window may have more than `most_listed_taps` cells.
NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<AlikeWindows> visit);
/// The same for Problem::plain_windows, whose one list is made already.
NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<AlikeWindows> visit);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// With stride 1 and no gaps, a run of windows is the same to a loop as one window with all their channels.
NNPOOL_INLINE bool visit_windows(const Problem& p, const Job& job, const AlikeWindows& windows,
                                 Visit<AlikeWindows> visit) {
  const Offset channels = length(job.box.channels);
  if (windows.count == 1 || windows.input_step != channels || windows.output_step != channels)
    return visit(p, job, windows);
  AlikeWindows window = windows;
  window.count = 1;
  return visit(p, {job.input, job.output, {{}, {}, {}, {}, {0, windows.count * channels}}, nullptr, 0}, window);
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<AlikeWindows> visit) {
  NNPOOL_ASSERT(p.taps <= most_listed_taps);
  const Offset channel = job.box.channels.begin;
  Array<Offset, most_listed_taps> taps;
  bool nan = false;
  for_each_stretch(p, job.box, [&](const Cells& cells, Offset input, Offset output, Offset count) NNPOOL_ALWAYS_INLINE {
    Offset* next = taps;
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      NNPOOL_KEEP_ROLLED
      for (Offset column = 0; column < cells.x.cells; ++column) *next++ = row + column * p.x.tap_step;
    });
    nan = visit_windows(p, job,
                        {input + channel, output + channel, p.x.window_step, p.x.output_step, taps, next - taps, count,
                         footprint_of(cells)},
                        visit) ||
          nan;
  });
  return nan;
}

NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<AlikeWindows> visit) {
  NNPOOL_ASSERT(p.plain_windows);
  const Box& box = job.box;
  AlikeWindows windows = {
      0, 0, p.x.window_step, p.x.output_step, p.plain_taps, p.taps, length(box.x), p.full_footprint};
  bool nan = false;
  for_each_plain_slice(p, box, [&](Offset input, Offset output) NNPOOL_ALWAYS_INLINE {
    for (Offset row = 0; row < length(box.y); ++row) {
      windows.input = input + row * p.y.window_step;
      windows.output = output + row * p.y.output_step;
      nan = visit_windows(p, job, windows, visit) || nan;
    }
  });
  return nan;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
