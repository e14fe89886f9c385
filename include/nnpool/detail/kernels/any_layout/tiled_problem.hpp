// The general kernel restates some volumes before it cuts them into tiles.
#pragma once

#include "nnpool/detail/kernels/any_layout/depth_last.hpp"
#include "nnpool/detail/kernels/any_layout/slices_as_planes.hpp"
#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The problem that tiles are made for. It is the given one, unless that has its depth pooled last or its slices
/// turned.
class TiledProblem {
 public:
  NNPOOL_OUTLINE TiledProblem(const Problem& p, const GeneralLoops& loops, Fill fill)
      : leaves_depth(pools_depth_last(p, loops)), problem_(&p) {
    if (leaves_depth) leave_depth_unpooled(changed());
    turns_slices = can_turn_slices(*problem_, loops);
    if (turns_slices) turn_slices_into_planes(changed());
    if (loops.uses_positions && fill == Fill::planes) changed().has_planes_in_lanes = true;
  }

  TiledProblem(const TiledProblem&) = delete;

  const Problem& operator*() const { return *problem_; }

  bool leaves_depth, turns_slices;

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
