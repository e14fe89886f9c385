// Cuts a box into runs: evenly spaced outputs whose windows have one shape, and so can share a vector.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

enum class RunAxis { channels, columns, planes };

struct Run {
  RunAxis axis;
  Offset count;
  /// The first output, and its window.
  Offset plane, z, y, x, channel;
  Cells cells;
  /// Offsets of that window's first cell and of that output, and the steps to the next ones.
  Offset input, output, input_step, output_step;
};

using RunFunction = bool (*)(const Problem&, const Job&, const Run&);

NNPOOL_INLINE bool visit_run(const Problem& p, const Job& job, RunFunction visit, Run& run) {
  const bool columns = run.axis == RunAxis::columns;
  const bool planes = run.axis == RunAxis::planes;
  run.input = run.plane * p.input_plane_step + run.cells.offset(p) + run.channel;
  run.output = output_offset(p, run.plane, run.z, run.y, run.x) + run.channel;
  run.input_step = columns ? window_step(p.x) : planes ? p.input_plane_step : 1;
  run.output_step = columns ? p.x.output_step : planes ? p.output_plane_step : 1;
  return visit(p, job, run);
}

/// Runs go along the channels if there are a few; else along the interior of a row; else across planes.
/// Returns whether any call of `visit` did.
NNPOOL_OUTLINE inline bool for_each_run(const Problem& p, const Job& job, RunFunction visit) {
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

/// Up to `Lanes` neighbouring outputs of a run. Spare lanes repeat the last one.
template <class T, Offset Lanes>
struct LaneGroup {
  const T* input;
  T* output;
  Offset count, output_step;
  bool contiguous;
  Array<Offset, Lanes> offsets;
  Array<T, Lanes> staged;

  NNPOOL_INLINE LaneGroup(const Job& job, const Run& run, Offset first)
      : input(static_cast<const T*>(job.input) + run.input + first * run.input_step),
        output(static_cast<T*>(job.output) + run.output + first * run.output_step),
        count(smaller(Lanes, run.count - first)),
        output_step(run.output_step),
        contiguous(Lanes == 1 || (count == Lanes && run.input_step == 1)) {
    if (contiguous) return;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < Lanes; ++i) offsets[i] = smaller(i, count - 1) * run.input_step;
  }

  /// The cells at `offset` from each window's first, side by side.
  NNPOOL_INLINE const T* cells_at(Offset offset) {
    if constexpr (Lanes > 1) {
      if (!contiguous) {
        simd::gather<Lanes>(staged, input + offset, offsets);
        return staged;
      }
    }
    return input + offset;
  }

  /// Where to store a vector of outputs. scatter() must follow.
  NNPOOL_INLINE T* target() { return Lanes == 1 || (count == Lanes && output_step == 1) ? output : staged; }
  NNPOOL_INLINE void scatter() {
    if (target() == output) return;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < count; ++i) output[i * output_step] = staged[i];
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
