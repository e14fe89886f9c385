// Takes a box one output position at a time, in blocks of planes, for the kernels that reduce long runs.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// One output pixel in each of `planes` neighbouring planes.
struct PlaneWindows {
  Cells cells;
  /// The offsets of its first cell and of its output, in the first plane.
  Offset input, output;
  Offset planes;
};

inline namespace NNPOOL_DRIVERS {

/// Calls visit() for each output position in each `block` of planes. Returns whether any call returned true.
NNPOOL_DRIVER bool for_each_position(const Problem& p, const Job& job, Offset block, Visit<PlaneWindows> visit);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_position(const Problem& p, const Job& job, Offset block, Visit<PlaneWindows> visit) {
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

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
