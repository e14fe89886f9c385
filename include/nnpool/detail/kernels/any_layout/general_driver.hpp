// The driver of the general kernel: its entry points, and how each variant may be split among threads.
#pragma once

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_general(const Problem& p, const GeneralLoops& loops, Fill fill);
NNPOOL_DRIVER bool general_gains_by_width(const Problem& p, const GeneralLoops& loops, Fill fill);
/// Whether its estimated cost is above that many plain loads, with planes transposed and without.
NNPOOL_DRIVER bool general_costs_more(const Problem& p, const GeneralLoops& loops, float loads);
NNPOOL_DRIVER Granules general_granules(const Problem& p, const GeneralLoops& loops, Fill fill, Notes& notes);
NNPOOL_DRIVER bool run_general(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail

#ifdef NNPOOL_DEFINE_DRIVERS
#include "nnpool/detail/kernels/any_layout/fill_choice.hpp"
#include "nnpool/detail/kernels/any_layout/row_by_row.hpp"
#include "nnpool/detail/kernels/any_layout/runs_driver.hpp"
#include "nnpool/detail/kernels/any_layout/tile_walk.hpp"
#include "nnpool/detail/kernels/any_layout/tiled_problem.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

static_assert(fits_stack<general_tile_bytes + sizeof(Problem) + sizeof(TileWalk) + plane_copy_bytes>);

inline Granules granules_of_fill(const Problem& p, const GeneralLoops& loops, Fill fill, Notes& notes) {
  Granules granules = finest_granules();
  if (fill == Fill::runs) {
    granules.planes = p.planes >= 16 * loops.lanes ? loops.lanes : 1;
    return granules;
  }
  const Tiling tiling = choose_tiling(p, loops, fill);
  static_assert(sizeof tiling <= sizeof notes.bytes);
  notes.author = &loops;
  builtin::copy_bytes(notes.bytes, &tiling, sizeof tiling);
  if (tiling.goes_row_by_row) {
    const RowByRowShape shape(p, loops, tiling.along);
    return {1, 1, shape.period(p.y), shape.columns, tiling.along == Along::overlay ? uncut : channel_granule_bytes};
  }
  granules.planes = tiling.units.group;
  granules.y = larger<Offset>(tiling.rows.band, 1);
  // A piece of a row repeats a window's worth of cells, and a short one wastes lanes.
  granules.x = p.z.output * p.y.output > 1 && fill != Fill::channels
                   ? tiling.shape.columns
                   : larger(smaller(tiling.shape.columns, p.x.kernel), loops.lanes / p.channels);
  return granules;
}

/// Each walk has a frame of its own, so that the stack holds only one beside the tile.
NNPOOL_OUTLINE inline bool walk_runs(const Problem& p, const Job& job, const GeneralLoops& loops, char* tile) {
  return RunWalk(p, job, loops, tile).run();
}
NNPOOL_OUTLINE inline bool walk_rows(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill,
                                     Along along, char* tile) {
  return RowByRowWalk(p, job, loops, fill, along, tile).run();
}
NNPOOL_OUTLINE inline bool walk_tiles(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill,
                                      const Tiling& tiling, char* tile) {
  return TileWalk(p, job, loops, fill, tiling, tile).run();
}

NNPOOL_OUTLINE inline bool run_fill(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill) {
  alignas(cache_line_bytes) Array<char, general_tile_bytes> tile;
  if (fill == Fill::runs) return walk_runs(p, job, loops, tile);
  Tiling tiling;
  if (job.notes != nullptr && job.notes->author == &loops) {
    builtin::copy_bytes(&tiling, job.notes->bytes, sizeof tiling);
  } else {
    tiling = choose_tiling(p, loops, fill);
  }
  return tiling.goes_row_by_row ? walk_rows(p, job, loops, fill, tiling.along, tile)
                                : walk_tiles(p, job, loops, fill, tiling, tile);
}

/// `job` is one of `p`, which `tiled` was made from.
NNPOOL_INLINE bool run_tiles(const Problem& p, const TiledProblem& tiled, Job job, const GeneralLoops& loops,
                             Fill fill) {
  if (tiled.turns_slices) {
    job.box.planes = slices_of(p, job.box);
    job.box.z = {0, 1};
  }
  return run_fill(*tiled, job, loops, fill);
}

/// Takes a few planes at a time through both stages, so that the second finds them in cache.
NNPOOL_INLINE bool run_stages(const Problem& p, const TiledProblem& tiled, const Job& job, const GeneralLoops& loops,
                              Fill fill) {
  const Box& box = job.box;
  const Offset block = larger<Offset>(two_stage_block_bytes / loops.output_bytes / (p.z.output * p.z.output_step), 1);
  // Only transposed planes may share a box that lacks some of their rows.
  const Offset slices = length(box.y) == p.y.output || fill == Fill::planes ? p.z.output : 1;
  Job part = job;
  bool needs_repair = false;
  for (Offset left = length(box.planes); left > 0; left -= block) {
    part.box.planes = next_piece(box.planes, left, block);
    for (Offset z = 0; z < p.z.output; z += slices) {
      part.box.z = {z, z + slices};
      needs_repair = run_tiles(p, tiled, part, loops, fill) || needs_repair;
    }
    needs_repair = pool_late_axis(p, loops, job.output, part.box) || needs_repair;
  }
  return needs_repair;
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_general(const Problem& p, const GeneralLoops& loops, Fill fill) {
  return suits_fill(*TiledProblem(p, loops, fill), loops, fill);
}

NNPOOL_DRIVER bool general_gains_by_width(const Problem& p, const GeneralLoops& loops, Fill fill) {
  return !narrower_stages_better(p, loops) && fill_gains_by_width(*TiledProblem(p, loops, fill), loops, fill);
}

NNPOOL_DRIVER bool general_costs_more(const Problem& p, const GeneralLoops& loops, float loads) {
  const Fill in_place = fill_in_place(p, loops);
  const TiledProblem tiled(p, loops, in_place);
  return cost_of_fill(*tiled, loops, in_place) > loads && !planes_cost_less(*tiled, loops, loads);
}

NNPOOL_DRIVER Granules general_granules(const Problem& p, const GeneralLoops& loops, Fill fill, Notes& notes) {
  const TiledProblem tiled(p, loops, fill);
  const Granules granules = granules_of_fill(*tiled, loops, fill, notes);
  if (tiled.is_first_stage) return granules_of_stages(p, loops, granules);
  return tiled.turns_slices ? granules_of_slices(p, granules) : granules;
}

NNPOOL_DRIVER bool run_general(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill) {
  const TiledProblem tiled(p, loops, fill);
  return tiled.is_first_stage ? run_stages(p, tiled, job, loops, fill) : run_tiles(p, tiled, job, loops, fill);
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
#endif
