// Cuts any box into runs, for the general kernels.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

enum class RunAxis { channels, columns, planes };

/// Evenly spaced outputs whose windows have one shape, and so can share a vector.
struct Run {
  RunAxis axis;
  Offset count;
  /// The first output, and its window.
  Offset plane, z, y, x, channel;
  Cells cells;
  /// Offsets of that window's first cell and of that output, and the steps to the next ones.
  Offset input, output, input_step, output_step;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool for_each_run(const Problem& p, const Job& job, Visit<Run> visit);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool visit_run(const Problem& p, const Job& job, Visit<Run> visit, Run& run) {
  const bool columns = run.axis == RunAxis::columns;
  const bool planes = run.axis == RunAxis::planes;
  run.input = run.plane * p.input_plane_step + offset_of(p, run.cells) + run.channel;
  run.output = output_offset(p, run.plane, run.z, run.y, run.x) + run.channel;
  run.input_step = columns ? p.x.window_step : planes ? p.input_plane_step : 1;
  run.output_step = columns ? p.x.output_step : planes ? p.output_plane_step : 1;
  return visit(p, job, run);
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

/// Runs go along the channels if there are a few; else along the interior of a row; else across planes.
NNPOOL_DRIVER bool for_each_run(const Problem& p, const Job& job, Visit<Run> visit) {
  const Box& box = job.box;
  const Offset channels = length(box.channels);
  const Offset block = channels >= 4 ? 1 : 16;
  bool any = false;
  for (Offset first = box.planes.begin, planes = 0; first < box.planes.end; first += planes) {
    planes = smaller(block, box.planes.end - first);
    for_each_output_row(p, box, [&](Cells cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin; x < box.x.end;) {
        const Offset alike = end_of_alike(p.x, x, box.x.end) - x;
        const RunAxis axis = channels >= smaller<Offset>(4, larger(alike, planes)) ? RunAxis::channels
                             : alike >= smaller<Offset>(7, planes)                 ? RunAxis::columns
                                                                                   : RunAxis::planes;
        const Offset count = axis == RunAxis::channels ? channels : axis == RunAxis::columns ? alike : planes;
        const Offset calls_per_plane = axis == RunAxis::channels ? 1 : channels;
        cells.x = taps_at(p.x, x);
        for (Offset plane = first; plane < first + (axis == RunAxis::planes ? 1 : planes); ++plane) {
          for (Offset channel = box.channels.begin; channel < box.channels.begin + calls_per_plane; ++channel) {
            Run run = {axis, count, plane, z, y, x, channel, cells, 0, 0, 0, 0};
            any = visit_run(p, job, visit, run) || any;
          }
        }
        x += axis == RunAxis::columns ? alike : 1;
      }
    });
  }
  return any;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
