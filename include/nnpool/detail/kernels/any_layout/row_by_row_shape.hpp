// The layout and the estimated cost of row_by_row.hpp. Its tile is a few lines, each with one result for every column:
//
//   seed      The rows that all the windows of a leaf hold.
//   running   A running result, in one line or, for a float sum, in several.
//   later     The rows that the leaf's later windows add.
//   results   The rows that its earlier windows add, and then its results.
//   spare     Room to gather the rows of a stride.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The output rows that are finished together. That many fill a loop's accumulators. They also have room for one row of
/// partial results, even if those have four times the bytes of an output.
inline constexpr Offset leaf_rows = widest_group;

/// A line of a float sum takes this many additions before it is added to the line above it, and starts again.
inline constexpr Offset running_radix = 4;

/// The lines of a running result that takes a window's rows, a leaf's worth at a time.
NNPOOL_INLINE Offset running_lines(const Problem& p, const GeneralLoops& loops) {
  Offset lines = 1;
  for (Offset blocks = p.y.kernel / leaf_rows + 2; loops.inexact && blocks >= running_radix; blocks /= running_radix)
    ++lines;
  return lines;
}

inline bool can_go_row_by_row(const Problem& p, const GeneralLoops& loops) {
  const Axis& y = p.y;
  if (larger(y.kernel, p.x.kernel) < least_row_by_row_taps || y.dilation > 1 || !overlaps(y)) return false;
  if (loops.tile.band == nullptr || !loops.output_is_scratch || p.has_short_chains) return false;
  // A row goes through the additions of a stride, of a block, of each running line, and of the seed and the band.
  const std::int64_t levels = std::int64_t{y.stride} + leaf_rows + (running_radix + 1) * running_lines(p, loops);
  return loops.tile.bytes <= leaf_rows * loops.output_bytes && (!loops.inexact || levels <= float_budget::pass_levels);
}

struct RowByRowShape {
  /// The outputs of a piece: the rows of one band, and as many columns and channels as a line holds.
  Offset rows, columns, channels;
  /// How the windows of one row share their work. They can do so only at stride 1, so a line then has a result for
  /// every such window, and `spacing` of those to an output.
  Sharing sharing = {};
  Offset spacing = 1;
  /// The bytes between lines, which are whole groups of vectors.
  Offset pitch;

  RowByRowShape(const Problem& p, const GeneralLoops& loops)
      : rows(even_share(p.y.output, (p.y.kernel - 1) / p.y.stride + 1)),
        channels(bounded(cache_line_bytes / loops.tile.bytes, loops.lanes, larger(p.channels, loops.lanes))) {
    const Offset lines = 1 + running_lines(p, loops) + (p.y.stride > 1 ? 3 : 2) * leaf_rows;
    const Offset group_bytes = loops.tile.width * loops.lanes * loops.tile.bytes;
    pitch = loops.tile_bytes / lines / group_bytes * group_bytes;
    columns = pitch / (channels * loops.tile.bytes);
    const Axis& x = p.x;
    if (x.adaptive || x.dilation > 1 || x.output == 1 ||
        x.stride > smaller(x.kernel / most_shifted_taps, most_spaced_results))
      return;
    // Coordinates at stride 1 must not overflow.
    if (x.output > unlimited / x.stride) return;
    const bool stages_edges = p.z.kernel > 1 || loops.input.band == nullptr;
    const Offset chain = p.z.kernel > 1 ? float_budget::staged_band_levels : float_budget::chain_levels;
    const Offset room = stages_edges ? columns / 3 : columns - 1;
    const Offset band = smaller(smaller(loops.inexact ? chain : unlimited, x.kernel), room) / x.stride * x.stride;
    if (band < 2) return;
    sharing = {band, true, stages_edges};
    spacing = x.stride;
    columns = (columns - spare_results(sharing)) / band * band / spacing;
  }

  /// The axis whose windows a line holds.
  Axis line_axis(Axis x) const {
    if (spacing == 1) return x;
    x.stride = 1;
    x.output = (x.output - 1) * spacing + 1;
    // Bands with a seed make no use of an interior.
    x.interior_begin = x.interior_end = 0;
    return x;
  }

  /// The estimated loads for each vector of outputs. A band takes one window's rows, and each later row twice.
  float loads(const Problem& p, Offset lanes) const {
    const auto real = [](Offset count) { return static_cast<float>(count); };
    const float rows_taken = real(p.y.kernel) / real(rows) + 2 * real(p.y.stride);
    const Offset windows = smaller(sharing.band, line_axis(p.x).output);
    const float row = windows == 0 ? real(p.x.kernel) : real(p.x.kernel) / real(windows) + cost::band;
    const Offset line = smaller(columns, p.x.output) * spacing * channels;
    const float calls = 2 * cost::call * real(lanes) / real(leaf_rows * line);
    return (rows_taken * (real(p.z.kernel) * row + calls) + cost::leaf) * real(spacing);
  }
};

/// The estimated cost of the whole problem, which must have a vector of channels.
inline float cost_row_by_row(const Problem& p, const GeneralLoops& loops) {
  const Offset pixels = p.planes * p.z.output * p.y.output * p.x.output;
  return static_cast<float>(pixels * ((p.channels - 1) / loops.lanes + 1)) *
         RowByRowShape(p, loops).loads(p, loops.lanes);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
