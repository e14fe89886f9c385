// The general kernel restates some layers before it cuts them into tiles.
#pragma once

#include "nnpool/detail/kernels/any_layout/tiling.hpp"
#include "nnpool/detail/kernels/any_layout/two_stages.hpp"
#include "nnpool/detail/kernels/common/slices_as_planes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Whether a stride skips rows that would otherwise be staged. Positions count every row, and the short rows of a dense
/// plane are quicker to take as one run.
inline bool can_drop_skipped_rows(const Problem& p, const GeneralLoops& loops) {
  const Axis& y = p.y;
  if (y.kernel > 1 || y.stride == 1 || y.output == 1 || !is_all_interior(y) || loops.uses_positions) return false;
  return !p.dense_input || p.x.input * p.channels * loops.input.bytes >= 16;
}

/// Problem::dense_input stays as it was, since a vector may still run on into the rows that are dropped.
inline void drop_skipped_rows(Problem& p) {
  p.y.input_step = p.y.tap_step = p.y.window_step;
  p.y.input = p.y.output;
  p.y.stride = p.y.dilation = 1;
}

/// The problem that tiles are made for. It is the given one, unless that takes two stages, or has its slices turned
/// or its skipped rows dropped.
class TiledProblem {
 public:
  NNPOOL_OUTLINE TiledProblem(const Problem& p, const GeneralLoops& loops, Fill fill)
      : is_first_stage(takes_two_stages(p, loops)), problem_(&p) {
    if (is_first_stage) leave_late_axis_unpooled(changed(), loops);
    turns_slices = can_turn_slices(*problem_, loops.uses_positions);
    if (turns_slices) turn_slices_into_planes(changed());
    if (fill != Fill::runs && can_drop_skipped_rows(p, loops)) drop_skipped_rows(changed());
    if (loops.uses_positions && fill == Fill::planes) changed().has_planes_in_lanes = true;
  }

  TiledProblem(const TiledProblem&) = delete;

  const Problem& operator*() const { return *problem_; }

  bool is_first_stage, turns_slices;

 private:
  Problem& changed() {
    if (problem_ != &copy_) copy_ = *problem_;
    problem_ = &copy_;
    return copy_;
  }

  const Problem* problem_;
  Problem copy_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
