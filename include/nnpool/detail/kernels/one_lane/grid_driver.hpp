// Cuts a box into grids of alike windows, and lists the cells of each, for grid.hpp.
//
// Alike windows repeat in four directions: planes, rows, columns and channels. A grid spans two of them, chosen so that
// its inner loop is long, and this driver loops over the other two. So a border column becomes one grid of planes by
// rows, and not a call for each output.
#pragma once

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// One direction in which a window repeats. Steps are in elements.
struct WindowRepeat {
  Offset count, input_step, output_step;
};

struct WindowGrid {
  /// The offsets of the first window's first cell and of its output.
  Offset input, output;
  WindowRepeat outer, inner;
  /// The offsets of a window's cells from its first, in row-major order.
  const Offset* taps;
  Offset tap_count;
  Footprint footprint;
};

inline namespace NNPOOL_DRIVERS {

/// No window may have more than `most_listed_taps` cells.
NNPOOL_DRIVER void for_each_grid(const Problem& p, const Job& job, Offset element_bytes, Visit<WindowGrid> visit);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// A loop of fewer rounds spends much of its time starting and stopping.
inline constexpr Offset least_grid_rounds = 8;
/// The interior and the borders of a block of planes are made in turn, while its input stays in the cache.
inline constexpr Offset grid_block_bytes = first_level_bytes / 2;

/// Moves one of the repeats up to `place` to that place, and keeps the others in order. It takes the last that has
/// `enough` rounds, or else the longest.
inline void move_inward(WindowRepeat* repeats, int place, Offset enough) {
  int chosen = place;
  for (int i = place - 1; i >= 0 && repeats[chosen].count < enough; --i) {
    if (repeats[i].count > repeats[chosen].count) chosen = i;
  }
  const WindowRepeat moved = repeats[chosen];
  for (; chosen < place; ++chosen) repeats[chosen] = repeats[chosen + 1];
  repeats[place] = moved;
}

/// Visits the outputs of `part`, which has one slice, and whose windows are alike.
inline void visit_alike(const Problem& p, const Job& job, const Box& part, Visit<WindowGrid> visit) {
  const Cells cells = {taps_at(p.z, part.z.begin), taps_at(p.y, part.y.begin), taps_at(p.x, part.x.begin)};
  Array<Offset, most_listed_taps> taps;
  Offset* next = taps;
  for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
    NNPOOL_KEEP_ROLLED
    for (Offset column = 0; column < cells.x.cells; ++column) *next++ = row + column * p.x.tap_step;
  });

  WindowRepeat repeats[] = {{length(part.planes), p.input_plane_step, p.output_plane_step},
                            {length(part.y), p.y.window_step, p.y.output_step},
                            {length(part.x), p.x.window_step, p.x.output_step},
                            {length(part.channels), 1, 1}};
  move_inward(repeats, 3, least_grid_rounds);
  move_inward(repeats, 2, 2);

  const Offset input = part.planes.begin * p.input_plane_step + offset_of(p, cells) + part.channels.begin;
  const Offset output =
      output_offset(p, part.planes.begin, part.z.begin, part.y.begin, part.x.begin) + part.channels.begin;
  WindowGrid grid = {0, 0, repeats[2], repeats[3], taps, next - taps, footprint_of(cells)};
  for (Offset i = 0; i < repeats[0].count; ++i) {
    for (Offset j = 0; j < repeats[1].count; ++j) {
      grid.input = input + i * repeats[0].input_step + j * repeats[1].input_step;
      grid.output = output + i * repeats[0].output_step + j * repeats[1].output_step;
      visit(p, job, grid);
    }
  }
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER void for_each_grid(const Problem& p, const Job& job, Offset element_bytes, Visit<WindowGrid> visit) {
  NNPOOL_ASSERT(p.taps <= most_listed_taps);
  const Box& box = job.box;
  const Offset block = grid_block_bytes / element_bytes / larger<Offset>(p.input_plane_step, 1) + 1;
  Box part = box;
  for (Offset left = length(box.planes); left > 0; left -= block) {
    part.planes = next_piece(box.planes, left, block);
    for (Offset z = box.z.begin; z < box.z.end; ++z) {
      part.z = {z, z + 1};
      for (Offset y = box.y.begin; y < box.y.end; y = part.y.end) {
        part.y = {y, end_of_alike(p.y, y, box.y.end)};
        for (Offset x = box.x.begin; x < box.x.end; x = part.x.end) {
          part.x = {x, end_of_alike(p.x, x, box.x.end)};
          visit_alike(p, job, part, visit);
        }
      }
    }
  }
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
