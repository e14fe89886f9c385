// Reduces a tile along one axis, window by window or in bands.
#pragma once

#include "nnpool/detail/kernels/any_layout/stretches.hpp"
#include "nnpool/detail/kernels/any_layout/sweeps.hpp"
#include "nnpool/detail/ops/float_budget.hpp"

namespace nnpool::detail {

/// How the windows of an axis share their work.
struct Sharing {
  /// The outputs of a Band, counted from output 0. It is 0 where windows are reduced one by one.
  Offset band;
  /// Whether a band's core is reduced by itself, into the seed. The band may then be longer than a tile.
  bool has_seed;
  /// Whether the cells beside the core go through the tile too, because the band's loop cannot read them in place. Only
  /// such a band may have a stride.
  bool stages_edges;
};

/// Where a pass along an axis reads and writes.
struct AxisPass {
  /// The cell with coordinate `origin` lies at `first`.
  Cursor first;
  Offset origin;
  char* target;
  /// The distances between neighbouring cells and results.
  Step cell;
  Offset result;
  Depth depth;
  /// Zero, or the channels of narrow pixels that have no gaps between them. A vector then takes several windows that
  /// slide.
  Offset flat_channels = 0;
};

inline namespace NNPOOL_KERNELS {

/// The places for results that the sharing needs beyond those of the outputs: the seed, and then the edges.
NNPOOL_INLINE Offset spare_results(const Sharing& sharing) {
  return sharing.stages_edges ? 2 * sharing.band - 1 : sharing.has_seed ? 1 : 0;
}

/// The loads that a float sum may add in one chain.
NNPOOL_INLINE Offset pass_chain(bool has_short_chains) {
  return has_short_chains ? float_budget::short_chain_levels : float_budget::chain_levels;
}

/// The same in a pass that takes the whole width of its windows.
NNPOOL_INLINE Offset chain_of(const Problem& p) {
  return p.z.kernel * p.y.kernel == 1 && !p.has_short_chains ? float_budget::lone_chain_levels
                                                             : pass_chain(p.has_short_chains);
}

class AxisDriver {
 public:
  /// `reading` is one of the two sets of `loops`. A float sum moves to a total after `chain` loads.
  AxisDriver(const Problem& p, const GeneralLoops& loops, const ReduceLoops& reading, const AxisPass& pass,
             const Grid& grid, Offset chain)
      : p_(p), loops_(loops), reading_(reading), pass_(pass), grid_(grid), chain_(chain) {}
  AxisDriver(const Problem& p, const GeneralLoops& loops, const ReduceLoops& reading, const AxisPass& pass,
             const Grid& grid)
      : AxisDriver(p, loops, reading, pass, grid, pass_chain(p.has_short_chains)) {}

  /// Reduces the windows of `outputs`. `spare` has room for the spare results. A seed that an earlier tile made is
  /// still there if `has_seed_already`.
  NNPOOL_INLINE bool reduce(const Axis& axis, const Span& outputs, const Sharing& sharing, StretchList& list,
                            char* spare, bool has_seed_already = false) {
    if (sharing.band == 0) {
      reduce_windows(axis, outputs, list);
    } else {
      reduce_bands(axis, outputs, sharing, spare, has_seed_already);
    }
    return nan_;
  }

  /// Reduces the windows of one stretch, which start `stride` cells apart and have their taps `dilation` apart.
  NNPOOL_OUTLINE bool reduce_stretch(const Stretch& stretch, Offset stride, Offset dilation) {
    const Spacing windows = stride == 1 && pass_.flat_channels * stretch.windows >= loops_.lanes
                                ? vectors_over(loops_, pass_.flat_channels * stretch.windows, {reading_.bytes, 0})
                                : evenly(stretch.windows, stride * pass_.cell, pass_.result);
    for_each_sweep(windows, grid_, reading_.width, loops_.uses_positions,
                   [&](const Sweep& sweep, Step from, Offset to) {
                     reduce_window(sweep, cell_at(stretch.first) + from, stretch.result * pass_.result + to,
                                   stretch.cells, dilation);
                   });
    return nan_;
  }

  /// Reduces the windows of those stretches one by one, so that they all share one arrangement of the grid.
  NNPOOL_OUTLINE bool reduce_separately(Stretches stretches, Offset stride, Offset dilation, Offset most_windows) {
    const Sweep sweep = sweep_over(grid_, reading_.width, loops_.uses_positions);
    for (const Stretch* stretch = stretches.begin; stretch != stretches.end; ++stretch) {
      if (stretch->windows > most_windows) {
        reduce_stretch(*stretch, stride, dilation);
        continue;
      }
      for (Offset i = 0; i < stretch->windows; ++i) {
        reduce_window(sweep, cell_at(stretch->first + i * stride), (stretch->result + i) * pass_.result, stretch->cells,
                      dilation);
      }
    }
    return nan_;
  }

 private:
  NNPOOL_INLINE Cursor cell_at(Offset coordinate) const {
    return pass_.first + (coordinate - pass_.origin) * pass_.cell;
  }

  /// Runs the simplest loop that takes the window.
  NNPOOL_INLINE void reduce_window(const Sweep& sweep, Cursor first, Offset result, Offset taps, Offset dilation) {
    Reducing window;
    window.first = first;
    window.target = pass_.target + result;
    window.tap = dilation * pass_.cell;
    window.taps = taps;
    window.depth = pass_.depth;
    window.chain = chain_;
    const Offset cells = taps * pass_.depth.slices * pass_.depth.rows;
    if (cells > taps) drop_short_axes(window);
    const ReduceLoops::Loop loop = loops_.inexact && cells > chain_ ? reading_.chained
                                   : cells > window.taps            ? reading_.deep
                                                         : reading_.shallow[cells <= most_unrolled_taps ? cells : 0];
    nan_ = loop(p_, window, sweep) || nan_;
  }

  /// Moves a window's axes inward past those that have one cell, which leaves its cells in the same order.
  NNPOOL_INLINE static void drop_short_axes(Reducing& window) {
    Depth& depth = window.depth;
    if (depth.rows == 1) depth = {1, depth.slices, {}, depth.slice_step};
    if (window.taps > 1) return;
    window.taps = depth.rows;
    window.tap = depth.row_step;
    depth = {1, depth.slices, {}, depth.slice_step};
  }

  /// Bins are all unlike, so one call for many saves most where each has few vectors.
  bool lists_bins(const Axis& axis) const {
    return axis.adaptive && reading_.listed != nullptr && pass_.depth.slices * pass_.depth.rows == 1 &&
           axis.kernel <= chain_ && grid_.lines.count * grid_.vectors.count <= most_listed_bin_vectors;
  }

  NNPOOL_OUTLINE void reduce_listed_bins(const Axis& axis, const Span& outputs, StretchList& list) {
    const Sweep sweep = sweep_over(grid_, reading_.width, false);
    Listing listing = {pass_.first.address, pass_.origin, pass_.target, pass_.cell.bytes, pass_.result, {}};
    for (Offset from = outputs.begin; from < outputs.end;) {
      listing.windows = list.next(axis, outputs, from);
      reading_.listed(p_, listing, sweep);
    }
  }

  NNPOOL_OUTLINE void reduce_windows(const Axis& axis, const Span& outputs, StretchList& list) {
    if (lists_bins(axis)) return reduce_listed_bins(axis, outputs, list);
    // No window has a second cell, or a neighbour like it, that is further away than the input is long.
    const Offset dilation = smaller(axis.dilation, axis.input);
    const Offset most_windows = grid_.lines.count * grid_.vectors.count >= reading_.width ? most_separate_windows : 1;
    for (Offset from = outputs.begin; from < outputs.end;) {
      const Stretches all = list.next(axis, outputs, from);
      if (all.end == all.begin + 1) {
        reduce_stretch(*all.begin, smaller(axis.stride, axis.input), dilation);
      } else {
        reduce_separately(all, smaller(axis.stride, axis.input), dilation, most_windows);
      }
    }
  }

  NNPOOL_OUTLINE void reduce_bands(const Axis& axis, const Span& outputs, const Sharing& sharing, char* spare,
                                   bool has_seed_already) {
    const Offset length_of_band = sharing.band;
    Offset first = outputs.begin < length_of_band ? 0 : outputs.begin - outputs.begin % length_of_band;
    for (Span part = {outputs.begin, outputs.begin}; part.end < outputs.end; first = part.begin = part.end) {
      part.end = first + smaller(length_of_band, outputs.end - first);
      const Offset last = first + smaller(length_of_band, axis.output - first) - 1;
      const auto start_of = [&](Offset output) {
        return static_cast<Offset>(larger<std::int64_t>(window_start(axis, output), 0));
      };
      Span core = {start_of(last), 0};
      core.end = sharing.has_seed ? end_of(axis, first) : core.begin;
      if (sharing.has_seed && !has_seed_already) {
        reduce_into(spare, {core.begin, 0, 1, static_cast<std::int32_t>(length(core)), 0}, 1, chain_);
      }

      Band band = {{cell_at(core.begin), core.begin - start_of(part.end - 1), core.begin - start_of(part.begin)},
                   {cell_at(core.end - 1), end_of(axis, part.begin) - core.end, end_of(axis, part.end - 1) - core.end},
                   pass_.cell,
                   pass_.target + (part.begin - outputs.begin) * pass_.result,
                   length(part),
                   pass_.result,
                   sharing.has_seed ? spare : nullptr};
      if (sharing.stages_edges) {
        reduce_staged_band(band, core, smaller(axis.stride, axis.input), spare + pass_.result);
        continue;
      }
      // Whole bands of interior windows are alike.
      Offset bands = 1;
      const Offset interior_end = smaller(axis.interior_end, outputs.end);
      if (!sharing.has_seed && part.begin == first && first >= axis.interior_begin && part.end < interior_end) {
        bands = (interior_end - first) / length_of_band;
        part.end = first + bands * length_of_band;
      }
      reduce_band(reading_, band, grid_, evenly(bands, length_of_band * pass_.cell, length_of_band * pass_.result));
    }
  }

  /// The coordinate after the last cell of an undilated window.
  static Offset end_of(const Axis& axis, Offset output) {
    return static_cast<Offset>(smaller<std::int64_t>(window_start(axis, output) + axis.kernel, axis.input));
  }

  /// Repeats `band` at each of `places`, and leaves it at the last.
  NNPOOL_OUTLINE void reduce_band(const ReduceLoops& reading, Band& band, const Grid& grid, const Spacing& places) {
    const Cursor down = band.down.start;
    const Cursor up = band.up.start;
    char* const target = band.target;
    const char* const seed = band.seed;
    for_each_sweep(places, grid, reading.width, loops_.uses_positions, [&](const Sweep& sweep, Step from, Offset to) {
      band.down.start = down + from;
      band.up.start = up + from;
      band.target = target + to;
      band.seed = seed != nullptr ? seed + to : nullptr;
      nan_ = reading.band(p_, band, sweep) || nan_;
    });
  }

  /// Reduces an undilated stretch to another target than the pass's.
  NNPOOL_OUTLINE void reduce_into(char* target, const Stretch& stretch, Offset stride, Offset chain) {
    AxisPass pass = pass_;
    pass.target = target;
    nan_ = AxisDriver(p_, loops_, reading_, pass, grid_, chain).reduce_stretch(stretch, stride, 1) || nan_;
  }

  /// Reads the cells beside the core, with their depth, into spare results from `edges` on. Each of those takes a
  /// stride's worth, or what the end of the input leaves of one.
  void reduce_staged_band(Band& band, const Span& core, Offset stride, char* edges) {
    Offset staged = 0;
    const auto stage = [&](Offset first, Offset count, Offset cells) {
      if (count == 0 || cells == 0) return;
      reduce_into(edges, {first, staged, count, static_cast<std::int32_t>(cells), 0}, stride,
                  float_budget::edge_levels);
      staged += count;
    };
    const Offset down = band.down.cells;
    const Offset up = band.up.cells;
    stage(core.begin - down, 1, down % stride);
    stage(core.begin - down + down % stride, down / stride, stride);
    const Offset before = staged;
    stage(core.end, up / stride, stride);
    stage(core.end + up - up % stride, 1, up % stride);
    const auto edges_of = [&](Offset cells) { return cells == 0 ? 0 : (cells - 1) / stride + 1; };
    band.down = {{}, edges_of(band.down.lead), before};
    band.up = {{}, edges_of(band.up.lead), staged - before};
    band.cell = {band.result, 0};
    band.down.start = {edges + before * band.result, 0};
    band.up.start = band.down.start - band.cell;
    const auto in_tile = [](const Spacing& s) { return Spacing{s.count, {s.to, 0}, {s.last_to, 0}, s.to, s.last_to}; };
    reduce_band(loops_.tile, band, {in_tile(grid_.lines), in_tile(grid_.vectors)}, one_place);
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  const ReduceLoops& reading_;
  const AxisPass& pass_;
  const Grid& grid_;
  Offset chain_;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
