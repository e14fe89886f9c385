// The driver of the general kernel: its entry points, and how each variant may be split among threads.
#pragma once

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_general(const Problem& p, const GeneralLoops& loops, Fill fill);
NNPOOL_DRIVER bool general_gains_by_width(const Problem& p, const GeneralLoops& loops, Fill fill);
NNPOOL_DRIVER Granules general_granules(const Problem& p, const GeneralLoops& loops, Fill fill);
NNPOOL_DRIVER bool run_general(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail

#ifdef NNPOOL_DEFINE_DRIVERS
#include "nnpool/detail/kernels/any_layout/fill_choice.hpp"
#include "nnpool/detail/kernels/any_layout/runs_driver.hpp"
#include "nnpool/detail/kernels/any_layout/slices_as_planes.hpp"
#include "nnpool/detail/kernels/any_layout/tile_walk.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

static_assert(fits_stack<general_tile_bytes + sizeof(Problem) + sizeof(TileWalk) + plane_copy_bytes>);

inline Granules granules_of_fill(const Problem& p, const GeneralLoops& loops, Fill fill) {
  Granules granules = finest_granules();
  if (fill == Fill::runs) {
    granules.planes = p.planes >= 16 * loops.lanes ? loops.lanes : 1;
    return granules;
  }
  TilingChooser chooser(p, loops, fill);
  const Tiling& tiling = chooser.choose();
  granules.planes = tiling.units.group;
  granules.y = larger<Offset>(tiling.rows.band, 1);
  // A piece of a row repeats a window's worth of cells, and a short one wastes lanes.
  granules.x = p.z.output * p.y.output > 1 && fill != Fill::channels
                   ? tiling.shape.columns
                   : larger(smaller(tiling.shape.columns, p.x.kernel), loops.lanes / p.channels);
  return granules;
}

NNPOOL_OUTLINE inline bool run_fill(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill) {
  alignas(cache_line_bytes) Array<char, general_tile_bytes> tile;
  if (fill == Fill::runs) return RunWalk(p, job, loops, tile).run();
  TilingChooser chooser(p, loops, fill);
  const Tiling& tiling = chooser.choose();
  return TileWalk(p, job, loops, fill, tiling, tile).run();
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_general(const Problem& p, const GeneralLoops& loops, Fill fill) {
  Problem turned;
  return suits_fill(with_slices_as_planes(p, loops, turned), loops, fill);
}

NNPOOL_DRIVER bool general_gains_by_width(const Problem& p, const GeneralLoops& loops, Fill fill) {
  Problem turned;
  return fill_gains_by_width(with_slices_as_planes(p, loops, turned), loops, fill);
}

NNPOOL_DRIVER Granules general_granules(const Problem& p, const GeneralLoops& loops, Fill fill) {
  Problem turned;
  const Granules granules = granules_of_fill(with_slices_as_planes(p, loops, turned), loops, fill);
  return can_turn_slices(p, loops) ? granules_of_slices(p, granules) : granules;
}

NNPOOL_DRIVER bool run_general(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill) {
  if (!can_turn_slices(p, loops)) return run_fill(p, job, loops, fill);
  Problem turned;
  Job slices = job;
  slices.box.planes = slices_of(p, job.box);
  slices.box.z = {0, 1};
  return run_fill(with_slices_as_planes(p, loops, turned), slices, loops, fill);
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
#endif
