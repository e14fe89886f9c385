// Cuts a box into the input rows of stretches of alike windows, for in_order.hpp.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// One input row of neighbouring windows that are alike.
struct RowOfWindows {
  /// The offsets of the first window's first cell in this row, and of its output.
  Offset input, output;
  /// The number of windows, and the cells that each has in this row.
  Offset count, cells;
  /// Where the row comes among those of the windows.
  bool is_first, is_last;
  /// This is of a whole window.
  Footprint footprint;
};

inline namespace NNPOOL_DRIVERS {

/// Whether in_order.hpp beats the kernels after it.
NNPOOL_DRIVER bool reading_in_order_pays(const Problem& p);
NNPOOL_DRIVER bool for_each_row_of_windows(const Problem& p, const Job& job, Visit<RowOfWindows> visit);

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
NNPOOL_DRIVER bool reading_in_order_pays(const Problem& p) {
  const Axis& x = p.x;
  if (x.output <= 2 || p.channels < least_in_order_channels) return false;
  if (p.taps == 1) return x.stride > 1 && p.channels <= most_in_order_copied_channels;
  if (p.taps == x.kernel && !x.adaptive) {
    // The general kernel shares more of the work of a max.
    const Offset most_overlap = p.arithmetic.reduction == Reduction::max ? most_rereads_of_max : most_unshared_taps;
    return x.kernel > least_in_order_taps && (x.kernel - 1) / most_overlap < x.stride &&
           x.output >= least_in_order_windows;
  }
  if (overlaps(p.z) || overlaps(p.y) || overlaps(x)) return false;
  if (x.adaptive && x.kernel < least_in_order_bin_elements / p.channels) return false;
  return x.kernel >= (x.adaptive ? 2 : 1) * least_in_order_taps &&
         p.input_plane_step >= least_ordered_plane_bytes / Offset{sizeof(float)};
}

NNPOOL_DRIVER bool for_each_row_of_windows(const Problem& p, const Job& job, Visit<RowOfWindows> visit) {
  const Box& box = job.box;
  bool nan = false;
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      Offset done = 0;
      for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
        const bool is_first = done == 0;
        const bool is_last = ++done == rows_of(cells);
        for (Offset x = box.x.begin, end = 0; x < box.x.end; x = end) {
          end = end_of_alike(p.x, x, box.x.end);
          cells.x = taps_at(p.x, x);
          const Offset input = plane * p.input_plane_step + offset_of(p, cells) + row;
          const Offset output = output_offset(p, plane, z, y, x);
          nan = visit(p, job, {input, output, end - x, cells.x.cells, is_first, is_last, footprint_of(cells)}) || nan;
        }
      });
    });
  }
  return nan;
}
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
