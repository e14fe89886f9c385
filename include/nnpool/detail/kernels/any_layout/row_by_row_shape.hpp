// The layout of row_by_row.hpp. Its tile is a few lines, each with one result for every column of a piece:
//
//   seed      The rows that all the windows of a leaf hold.
//   running   A running result, in one line or, for a float sum, in several.
//   later     The rows that the leaf's later windows add.
//   results   The rows that its earlier windows add, and then its results.
//   waiting   The seeds of later leaves, where the output cannot hold them.
//
// Output rows that share no work need only one line. The rest of the tile is an overlay's, if there is one.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/overlay.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The output rows that are finished together. That many fill a loop's accumulators. They also have room for one row of
/// partial results, even if those have four times the bytes of an output.
inline constexpr Offset leaf_rows = widest_group;

/// A line of a float sum takes this many additions before it is added to the line above it, and starts again.
inline constexpr Offset running_radix = 4;

/// The additions that a row goes through: those of a block, of each running line, and of the seed and the band.
NNPOOL_INLINE constexpr Offset levels_down(Offset running_lines) {
  return 1 + leaf_rows + (running_radix + 1) * running_lines;
}

/// A running result that takes this many rows, or groups of rows, has five lines.
inline constexpr Offset most_running_rows = 4000;
static_assert(levels_down(5) <= float_budget::pass_levels);

struct RowByRowShape {
  /// Output rows that lie `phases` apart have their taps on the same rows of the input, which lie a dilation apart.
  /// Their windows start `phase_stride` of those rows apart.
  Offset phases = 1, phase_stride = 1;
  /// The outputs of a piece: the rows of one band, and as many columns and channels as a line holds.
  Offset rows = 1, columns, channels;
  Offset running_lines = 0, waiting_lines = 0;
  /// The lines, and the bytes between them, which are whole groups of vectors.
  Offset lines = 1, pitch;
  /// One of these says how the windows of a row share their work.
  Sharing sharing = {};
  Overlay overlay = {};

  RowByRowShape(const Problem& p, const GeneralLoops& loops, Along along) {
    if (!p.y.adaptive && p.y.dilation <= p.y.input) share_rows(p, loops, along);
    along == Along::overlay ? fit_overlay(p, loops) : fit_pixels(p, loops);
  }

  /// The output rows from the first of a band to the first of the next in its phase.
  Offset period(const Axis& y) const {
    return static_cast<Offset>(smaller<std::int64_t>(std::int64_t{rows} * phases, y.output));
  }

  /// Whether several input rows can be reduced into one line at once. A band that reads the input takes only one.
  bool takes_groups() const { return sharing.band == 0 || sharing.stages_edges; }

 private:
  static Offset group_bytes(const GeneralLoops& loops) { return loops.tile.width * loops.lanes * loops.tile.bytes; }

  void share_rows(const Problem& p, const GeneralLoops& loops, Along along) {
    const Axis& y = p.y;
    const auto common = static_cast<Offset>(
        common_factor(static_cast<std::uint32_t>(y.stride), static_cast<std::uint32_t>(y.dilation)));
    const Offset holders = (y.kernel - 1) / (y.stride / common) + 1;
    const Offset outputs = (y.output - 1) / (y.dilation / common) + 1;
    if (holders < least_band_rows || outputs < least_running_outputs) return;
    phases = y.dilation / common;
    phase_stride = y.stride / common;
    const Offset registers = general_tile_bytes / loops.tile_bytes;
    const bool waits_in_output = !loops.mends_outputs && registers * loops.tile.bytes <= leaf_rows * loops.output_bytes;
    rows = even_share(outputs, smaller(holders, waits_in_output ? most_running_rows : most_waiting_rows));
    if (!waits_in_output) waiting_lines = (rows - 1) / leaf_rows;
    // A running result takes a block for each leaf, and a few more for the core and the padding. If the core's rows may
    // come one by one, they take as many as leaves would.
    const Offset groups = along == Along::pixels && y.kernel <= most_running_rows ? holders : rows;
    running_lines = 1;
    for (Offset blocks = groups / leaf_rows + 4; loops.inexact && blocks >= running_radix; blocks /= running_radix)
      ++running_lines;
    lines = 1 + running_lines + 2 * leaf_rows + waiting_lines;
  }

  void fit_overlay(const Problem& p, const GeneralLoops& loops) {
    const Offset group = group_bytes(loops);
    // A span has a stride of cells for each result of a line. Beyond this stride, a line is one group in any case.
    const Offset stride = smaller(p.x.stride, loops.tile_bytes / group);
    const Offset shares = lines + overlay_spans(p.x) * stride;
    pitch = larger((loops.tile_bytes - 4 * overlay_slack(loops)) / shares & -group, group);
    overlay = make_overlay(p, loops, loops.tile_bytes - lines * pitch,
                           2 * float_budget::pass_levels - levels_down(running_lines));
    channels = p.channels;
    const Offset pixel = channels * loops.tile.bytes;
    columns = even_share(p.x.output, smaller(pitch / pixel, (overlay.span / pixel - 1) / p.x.stride + 1));
  }

  void fit_pixels(const Problem& p, const GeneralLoops& loops) {
    // A lone line needs several vectors of channels to keep the accumulators busy.
    const Offset pixel_bytes = larger(cache_line_bytes, rows == 1 ? group_bytes(loops) : 0);
    channels = bounded(pixel_bytes / loops.tile.bytes, loops.lanes, larger(p.channels, loops.lanes));
    pitch = loops.tile_bytes / lines / group_bytes(loops) * group_bytes(loops);
    columns = pitch / (channels * loops.tile.bytes);
    const Axis& x = p.x;
    if (x.dilation > 1 || !overlaps(x)) return;
    const bool has_single_rows = p.y.kernel == 1 || (rows > 1 && phase_stride == 1 && p.y.kernel <= most_running_rows);
    const bool has_single_cells = has_single_rows && p.z.kernel == 1 && x.stride == 1;
    const bool stages_edges = !has_single_cells || loops.input.band == nullptr;
    const Offset chain = stages_edges ? float_budget::staged_band_levels : chain_of(p);
    const Offset room = stages_edges ? columns / 3 : columns - 1;
    const Offset band = smaller(smaller(loops.inexact ? chain : unlimited, (x.kernel - 1) / x.stride + 1), room);
    if (band < least_shared_windows) return;
    sharing = {band, true, stages_edges};
    columns = (columns - spare_results(sharing)) / band * band;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
