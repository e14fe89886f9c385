// Cuts a one-channel box into blocks of sheets and bands of rows, small enough to stay in cache while every strip
// crosses them. strip_edges.hpp then cuts those into strips.
#pragma once

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/kernels/along_rows/strip_edges.hpp"

namespace nnpool::detail {

/// What the divisors of a strip depend on.
struct StripCounts {
  /// The footprint of each Place down the strip. If `by_lane`, these leave out x.
  Footprint footprints[places];
  /// Whether the strip touches a side, so that its lanes differ. The two arrays then have their counts along x.
  bool by_lane;
  std::int32_t cells[widest_vector_bytes], counted[widest_vector_bytes];
};

/// Neighbouring output rows whose windows are alike.
struct RowStretch {
  /// The offset of the first window's first row of cells, and the number of such rows.
  Offset input, height;
  Offset rows;
  Place place;
};

inline namespace NNPOOL_DRIVERS {

/// Lists the strips' rows as no more than `places` stretches, and returns the end of the list.
NNPOOL_DRIVER const RowStretch* stretch_rows(const Problem& p, const Strips& strips, RowStretch* list);
/// These two answer for a kernel's suits() and pays(). The problem must have one channel.
NNPOOL_DRIVER bool suits_strips(const Problem& p, const StripLoops& loops);
NNPOOL_DRIVER bool strips_pay(const Problem& p, const StripLoops& loops);
/// Fills in `counts` for the strip that starts at output column x, in a kernel with that many lanes and slices.
NNPOOL_DRIVER void count_strip_taps(const Problem& p, const Strips& strips, Offset x, Offset lanes, Offset slices,
                                    StripCounts& counts);
/// Sets the counts of that many lanes, which hold whole output rows from `y` on. Lanes past the sheet repeat its end.
NNPOOL_DRIVER void count_packed_taps(const Problem& p, Offset y, Offset lanes, std::int32_t* cells,
                                     std::int32_t* counted);
NNPOOL_DRIVER bool for_each_strip(const Problem& p, const Job& job, const StripLoops& loops);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail

#ifdef NNPOOL_DEFINE_DRIVERS
#include "nnpool/detail/kernels/along_rows/strip_choice.hpp"
#include "nnpool/detail/kernels/along_rows/strip_tile.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Runs windows that are as deep as the loop, and have no padding along z.
NNPOOL_OUTLINE inline bool run_sheets(const Problem& p, const Job& job, const StripLoops& loops) {
  const Span& rows = job.box.y;
  const bool in_order = goes_across(p, loops) || p.x.output <= loops.lanes;
  const Offset row_bytes = p.x.input * p.y.stride * loops.element_bytes;
  const Offset band = in_order ? length(rows) : larger<Offset>(loops.block_bytes / row_bytes, least_strip_rows);
  const Offset block = in_order ? unlimited : larger<Offset>(band / p.y.output, 1);
  // Slices follow on evenly from one plane to the next, if their windows tile the depth.
  const Axis& z = p.z;
  const bool even = z.output == 1 || z.output * z.stride == z.input;
  const Offset step = z.output == 1 ? p.input_plane_step : z.window_step;
  const Span all = sheets_of(p, job.box);
  StripEdges sheets(p, job, loops, job.input, p.planes * p.input_plane_step);
  for (Offset sheet = all.begin, count = 0; sheet < all.end; sheet += count) {
    const Offset slice = even ? 0 : sheet % z.output;
    const Offset input = even ? sheet * step : sheet / z.output * p.input_plane_step + slice * step;
    count = smaller(smaller(block, all.end - sheet), even ? unlimited : z.output - slice);
    for (Offset left = length(rows); left > 0; left -= band) {
      sheets.run(sheet, count, next_piece(rows, left, band), input, step);
    }
  }
  return sheets.saw_nan();
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_strips(const Problem& p, const StripLoops& loops) {
  if (!has_strip_windows(p, loops)) return false;
  if (is_read_in_place(p, loops)) return true;
  return fits_strip_tile(p, loops) && (only_copies_slices(p) ? loops.slices == 1 : can_merge_slices(p, loops));
}

NNPOOL_DRIVER bool strips_pay(const Problem& p, const StripLoops& loops) {
  if (pools_rows_alone(p) && p.planes * p.z.output * p.y.output < least_row_strip_rows) return false;
  if (!p.dense_input && p.z.kernel == 1 && !repays_copy(p, loops)) return false;
  // Square windows that tile the height of a dense tensor are spared the start of each plane, and planes of one short
  // row transpose badly, so both stay here.
  const bool tiles_height = loops.kernel == loops.stride && p.y.output * loops.stride == p.y.input;
  const bool stays = pools_rows_alone(p) ? p.y.output == 1 : tiles_height && p.dense_input;
  return stays || packs_rows(p, loops) || p.x.output > idle_columns(p, loops) || p.planes < least_idle_strip_planes;
}

NNPOOL_DRIVER void count_strip_taps(const Problem& p, const Strips& strips, Offset x, Offset lanes, Offset slices,
                                    StripCounts& counts) {
  const Offset columns = smaller(lanes, p.x.output - x);
  counts.by_lane = !is_interior(p.x, x) || !is_interior(p.x, x + columns - 1);
  if (counts.by_lane) {
    const Taps whole = interior_taps(p.x);
    for (Offset i = 0; i < lanes; ++i) counts.cells[i] = counts.counted[i] = whole.cells;
    const Offset sides[] = {0, columns - 1};
    for (const Offset i : sides) {
      const Taps taps = taps_at(p.x, x + i);
      counts.cells[i] = taps.cells;
      counts.counted[i] = taps.counted;
      if (strips.twin_input == 0) continue;
      counts.cells[lanes / 2 + i] = taps.cells;
      counts.counted[lanes / 2 + i] = taps.counted;
    }
  }
  const Taps depth = slices > 1 ? interior_taps(p.z) : one_tap;
  const Offset last = strips.rows.end - 1;
  const Offset rows[] = {strips.rows.begin, smaller(strips.rows.begin + 1, last), last};
  for (int place = 0; place < places; ++place) {
    counts.footprints[place] =
        footprint_of({depth, taps_at(p.y, rows[place]), counts.by_lane ? one_tap : interior_taps(p.x)});
  }
}

NNPOOL_DRIVER void count_packed_taps(const Problem& p, Offset y, Offset lanes, std::int32_t* cells,
                                     std::int32_t* counted) {
  for (Offset lane = 0; lane < lanes; ++y) {
    const Taps height = undilated_taps(p.y, smaller(y, p.y.output - 1));
    for (Offset x = 0; x < p.x.output && lane < lanes; ++x, ++lane) {
      const Taps width = undilated_taps(p.x, x);
      cells[lane] = height.cells * width.cells;
      counted[lane] = height.counted * width.counted;
    }
  }
}

NNPOOL_DRIVER const RowStretch* stretch_rows(const Problem& p, const Strips& strips, RowStretch* list) {
  const Span& rows = strips.rows;
  for (Offset y = rows.begin, end = 0; y < rows.end; y = end) {
    end = end_of_alike(p.y, y, rows.end);
    const Taps taps = undilated_taps(p.y, y);
    const Place place = y == rows.begin ? first_place : y == rows.end - 1 ? last_place : middle_place;
    *list++ = {taps.first * strips.pitch, taps.cells, end - y, place};
  }
  return list;
}

NNPOOL_DRIVER bool for_each_strip(const Problem& p, const Job& job, const StripLoops& loops) {
  const auto tiles = [](const Axis& axis) { return is_all_interior(axis) && axis.output * axis.stride == axis.input; };
  if (!is_read_in_place(p, loops)) return run_through_tile(p, job, loops);
  if (p.z.kernel > 1 || p.z.input != p.z.output || !tiles(p.z) || !tiles(p.y)) return run_sheets(p, job, loops);
  // Windows that tile the height pass from one slice or plane to the next as if all were one tall plane.
  const Offset sheets = p.planes * p.z.output;
  if (sheets == 1) return run_sheets(p, job, loops);
  const auto first_row = [&](Offset plane, Offset z) { return (plane * p.z.output + z) * p.y.output; };
  Problem tall = p;
  tall.y.input *= p.planes * p.z.input;
  tall.y.interior_end = tall.y.output = sheets * p.y.output;
  tall.z.input_step = tall.input_plane_step *= p.planes;
  tall.z.output_step = tall.output_plane_step *= p.planes;
  tall.planes = tall.z.input = tall.z.output = tall.z.interior_end = 1;
  derive_fields(tall);
  Job rows = job;
  rows.box.planes = rows.box.z = {0, 1};
  rows.box.y = {first_row(job.box.planes.begin, job.box.z.begin) + job.box.y.begin,
                first_row(job.box.planes.end - 1, job.box.z.end - 1) + job.box.y.end};
  return run_sheets(tall, rows, loops);
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
}  // namespace nnpool::detail
#endif
