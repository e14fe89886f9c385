// Cuts a box into the lines of running_sums.hpp, which are pieces of a row that fit a tile.
//
//   tile   [zeros][prefixes ][sums     ][counts]      The sums share the prefixes' place if no row's serve the next.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// Some columns of one output slice, in all the box's rows.
struct RunningLine {
  /// The offset of the first cell in input row 0, and that of the first output.
  Offset input, output;
  Taps depth;
  /// In pixels: the padding before the first cell, and the taps that count toward a divisor, numbered from that cell.
  Offset lead;
  Span counted;
  /// In elements: the outputs, the cells, and the taps from the first cell on.
  Offset outputs, cells, reach;
  /// Each has room for a last whole vector, and a vector of zeros comes before the prefixes.
  std::int32_t *sums, *prefixes;
  std::int16_t* counts;
  /// If not, the counts are still those of the line before.
  bool has_new_columns;
};

inline namespace NNPOOL_KERNELS {

/// Whether each vector of prefixes is loaded from parts of two that were only just stored, which stalls the load.
NNPOOL_INLINE bool waits_for_prefixes(const Problem& p, Offset lanes) {
  return p.channels > lanes && p.channels < least_running_pixel_vectors * lanes && p.channels % lanes != 0;
}

}  // namespace NNPOOL_KERNELS

inline namespace NNPOOL_DRIVERS {

/// These three answer for the kernel's suits(), pays() and granules().
NNPOOL_DRIVER bool suits_running_sums(const Problem& p, Offset lanes);
NNPOOL_DRIVER bool running_sums_pay(const Problem& p, Offset lanes);
NNPOOL_DRIVER Granules running_granules(const Problem& p);
NNPOOL_DRIVER bool for_each_running_line(const Problem& p, const Job& job, Visit<RunningLine> reduce);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

inline constexpr Offset widest_sum_lanes = widest_vector_bytes / sizeof(std::int32_t);
/// The tile counts in the size of a count, which is half that of a sum. Each of its four parts may waste a vector.
inline constexpr Offset running_tile_words = running_tile_bytes / sizeof(std::int16_t);
inline constexpr Offset running_spare_words = 4 * widest_vector_bytes / sizeof(std::int16_t);
static_assert(fits_stack<running_tile_bytes> && running_tile_words <= INT16_MAX);

NNPOOL_INLINE bool shares_sums(const Problem& p) { return p.y.kernel > 1 && p.y.output > 1; }

/// The output columns that a line can hold, which may be fewer than one.
inline Offset most_running_columns(const Problem& p) {
  const Offset pixel_words = (running_tile_words - running_spare_words) / p.channels;
  const Offset tap_words = shares_sums(p) ? 4 : 2;
  const auto columns = [&](Offset other_taps) { return (pixel_words - other_taps * tap_words) / (tap_words + 1); };
  // The padding before a whole row takes no room.
  return columns(p.x.kernel - 1 - p.x.pad_begin) >= p.x.output ? p.x.output : columns(p.x.kernel - 1);
}

/// Sets all that follows from the line's columns, and returns the offset of their first cell in a row.
inline Offset choose_running_columns(const Problem& p, const Span& columns, std::int32_t* tile, RunningLine& line) {
  const Axis& x = p.x;
  const Span cells = cells_under(x, columns);
  line.lead = static_cast<Offset>(cells.begin - window_start(x, columns.begin));
  const Offset taps = length(columns) + x.kernel - 1 - line.lead;
  line.counted = {0, length(cells)};
  if (x.counts_padding) line.counted = {-line.lead, length(cells) + smaller(x.pad_end, taps - length(cells))};
  line.outputs = length(columns) * p.channels;
  line.cells = length(cells) * p.channels;
  line.reach = taps * p.channels;
  const Offset room = round_up(line.reach, widest_sum_lanes);
  line.prefixes = tile + widest_sum_lanes;
  line.sums = line.prefixes + (shares_sums(p) ? room : 0);
  line.counts = reinterpret_cast<std::int16_t*>(line.sums + room);
  line.has_new_columns = true;
  return cells.begin * p.channels;
}

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_running_sums(const Problem& p, Offset lanes) {
  const bool has_one_row = p.y.output == 1 && !p.y.adaptive && p.y.dilation == 1;
  if (!slides(p.x) || !(slides(p.y) || has_one_row) || !has_dense_rows(p)) return false;
  if (p.x.kernel > running_tile_words || smaller(p.x.input, p.x.output) * p.channels < lanes) return false;
  // A row that must be cut has pieces of at least a vector, which take each cell only a few times.
  const Offset columns = most_running_columns(p);
  return columns == p.x.output || columns >= larger(2 * widest_sum_lanes, p.x.kernel / most_rereads);
}

NNPOOL_DRIVER bool running_sums_pay(const Problem& p, Offset lanes) {
  // The general kernel sums a smaller window in twice the lanes.
  if (p.taps <= most_bytes_in_word || p.x.output * p.channels < least_running_row_elements) return false;
  if (waits_for_prefixes(p, lanes)) return false;
  // Along one axis, the general kernel is slow only on narrow pixels. Through many slices, only on wide ones.
  if (!shares_sums(p))
    return p.channels <= smaller(lanes - 1, most_lone_row_channels) && p.x.kernel > most_bytes_in_word;
  return p.z.kernel == 1 || p.channels >= lanes;
}

/// A box starts by adding up a whole window, which as many outputs repay. Only a single long row is cut into columns.
NNPOOL_DRIVER Granules running_granules(const Problem& p) {
  const bool cuts_row = p.y.output == 1 && most_running_columns(p) < p.x.output;
  return {1, 1, p.y.kernel, cuts_row ? larger(p.x.kernel, widest_sum_lanes) : uncut, uncut};
}

NNPOOL_DRIVER bool for_each_running_line(const Problem& p, const Job& job, Visit<RunningLine> reduce) {
  alignas(widest_vector_bytes) Array<std::int32_t, running_tile_words / 2> tile;
  builtin::fill_bytes(tile, 0, widest_vector_bytes);
  const Box& box = job.box;
  RunningLine line;
  Span columns = {box.x.begin, box.x.begin};
  for (Offset pieces = (length(box.x) - 1) / most_running_columns(p) + 1; pieces > 0; --pieces) {
    columns = {columns.end, columns.end + (box.x.end - columns.end) / pieces};
    const Offset first_cell = choose_running_columns(p, columns, tile, line);
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z, line.has_new_columns = false) {
        line.depth = taps_at(p.z, z);
        line.input = plane * p.input_plane_step + line.depth.first * p.z.input_step + first_cell;
        line.output = output_offset(p, plane, z, box.y.begin, columns.begin);
        reduce(p, job, line);
      }
    }
  }
  return false;
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
