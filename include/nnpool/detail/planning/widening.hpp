// A max or a min whose output is float32. It picks a cell, so the kernels of the input's own type serve: they store
// their outputs in the floats' memory, and a pass widens them there.
//
//   floats    |  A  |  B  |  C  |  D  |   gap   |  E  |  F  |  G  |  H  |
//   before    |a|b|c|d|               |         |e|f|g|h|               |
//
// Each run of a box's outputs starts where its floats will, so a box touches no other box's memory. The inner axes that
// have no gaps make one run, which keeps a dense output dense for the kernels.
#pragma once

#include <cstddef>

#include "nnpool/detail/base/derive_fields.hpp"

namespace nnpool::detail {

/// The axes of a Box: planes, depth, height, width and channels.
inline constexpr std::size_t box_rank = 5;

/// The output as the caller gave it. Its last step is 1.
struct OutputLayout {
  Offset element_bytes;
  Offset steps[box_rank];
};

struct Widening {
  /// This is null unless outputs are widened.
  const WideningTable* table;
  /// This axis and those inside it make a run. A box must have no gaps within them.
  std::size_t first_run_axis;
};

inline namespace NNPOOL_FLAGS {

/// Changes the problem's output steps, which counted floats, into those of the narrow outputs. Returns
/// Widening::first_run_axis.
NNPOOL_OUTLINE inline std::size_t spread_runs(Problem& p, Offset element_bytes) noexcept {
  Offset* const steps[] = {&p.output_plane_step, &p.z.output_step, &p.y.output_step, &p.x.output_step};
  const Offset sizes[] = {p.planes, p.z.output, p.y.output, p.x.output};
  std::size_t first = box_rank - 1;
  for (Offset run = p.channels; first > 0 && *steps[first - 1] == run; --first) run *= sizes[first - 1];
  for (std::size_t axis = 0; axis < first; ++axis) *steps[axis] *= Offset{sizeof(float)} / element_bytes;
  derive_steps(p);
  return first;
}

/// The part of a box that is one run: its offset, in elements, and its length.
inline Span run_of(const Box& box, const OutputLayout& output, const Widening& widening) noexcept {
  const Span spans[] = {box.planes, box.z, box.y, box.x, box.channels};
  Offset offset = 0;
  Offset count = 1;
  for (std::size_t axis = widening.first_run_axis; axis < box_rank; ++axis) {
    offset += spans[axis].begin * output.steps[axis];
    count *= spans[axis].end - spans[axis].begin;
  }
  return {offset, offset + count};
}

/// `floats` is the output of plane 0.
inline void widen_box(const Arithmetic& arithmetic, const Box& box, const OutputLayout& output,
                      const Widening& widening, float* floats) noexcept {
  const Span run = run_of(box, output, widening);
  Span outer[] = {box.planes, box.z, box.y, box.x};
  for (std::size_t axis = widening.first_run_axis; axis < box_rank - 1; ++axis) outer[axis] = {0, 1};
  const Offset* const steps = output.steps;
  for (Offset plane = outer[0].begin; plane < outer[0].end; ++plane) {
    for (Offset z = outer[1].begin; z < outer[1].end; ++z) {
      for (Offset y = outer[2].begin; y < outer[2].end; ++y) {
        float* const row = floats + plane * steps[0] + z * steps[1] + y * steps[2] + run.begin;
        for (Offset x = outer[3].begin; x < outer[3].end; ++x) {
          widening.table->widen(arithmetic, row + x * steps[3], run.end - run.begin);
        }
      }
    }
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
