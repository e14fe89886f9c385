// Chooses the shape of the general kernel's tile, and the method of each pass. The choice follows from the problem
// alone, never from a box, because it decides the order of each window's additions.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/axis_driver.hpp"
#include "nnpool/detail/kernels/any_layout/shifts.hpp"

namespace nnpool::detail {

/// What the general kernel fills its lanes with.
enum class Fill {
  channels,  ///< The channels of a pixel, where there are enough.
  rows,      ///< Neighbouring elements of a row, whatever pixel and channel they belong to.
  planes,    ///< The same pixel of several planes, which are transposed into the tile and out again.
  runs,      ///< Neighbouring elements of one long window. runs_driver.hpp drives this one.
};

/// How a tile is reduced along the width.
enum class Across {
  none,     ///< The width is not pooled, so the lines are the results.
  pixels,   ///< Each vector holds one pixel, or part of one.
  shifts,   ///< Loads from shifted places give the results for stride 1, of which the stride picks some.
  at_once,  ///< There are no lines. One pass along the width reads the input, and takes in the depth and the height.
};

/// The outputs of one tile. With Fill::planes, `planes` are side by side in each pixel; otherwise they are stacked.
struct TileShape {
  Offset planes, slices, rows, columns, channels;
};

/// The bytes that are transposed as one, and the planes or lines that then fill a vector.
struct Units {
  Offset bytes, group;
};

struct Tiling {
  TileShape shape;
  Across across;
  Sharing rows, columns;
  /// How planes are transposed. If they are not, a unit has no bytes and a group is one plane.
  Units units;
  /// Where each part starts in the tile, in bytes. A staged input comes before them all, or else shares the results'.
  Offset spare, lines, results;
  bool may_stage;
  /// Whether each row of cells is first read into the spare part, with its depth. Windows that overlap then share the
  /// work of reading it.
  bool stages_rows;
  /// Whether the spare part has room to transpose the lines, for Across::pixels.
  bool transposes_lines;
  /// Whether rounds of shifts work where the results would be.
  bool uses_scratch;
};

inline namespace NNPOOL_KERNELS {

/// Whether each output is the cell with its own coordinate.
NNPOOL_INLINE bool is_identity(const Axis& axis) { return axis.kernel == 1 && (axis.output == 1 || slides(axis)); }

/// The distance between lines of `elements` lanes. Long lines start on whole vectors, so that no store straddles two
/// cache lines. Short ones are packed, but each has room for one vector.
template <class Number>
NNPOOL_INLINE Number line_pitch(Number elements, Offset lanes) {
  return elements >= 4 * lanes ? (elements + lanes - 1) & -Number{lanes} : larger<Number>(elements, lanes);
}

inline constexpr Offset index_bytes = sizeof(std::int64_t);

/// The bytes that each staged output takes, with its index.
NNPOOL_INLINE Offset staged_output_bytes(const GeneralLoops& loops) {
  return loops.output_bytes + (loops.uses_positions ? index_bytes : 0);
}

/// Whether to transpose the few cells that no window holds too, so that the rows are one run.
NNPOOL_INLINE bool reads_whole_rows(const Problem& p, const GeneralLoops& loops, Fill fill, const TileShape& shape) {
  return fill == Fill::planes && shape.columns == p.x.output && p.x.stride <= 16 / loops.input.bytes &&
         p.x.input - window_start(p.x, p.x.output - 1) - extent_of(p.x) < p.x.stride;
}

NNPOOL_INLINE Units units_of(const GeneralLoops& loops, Offset pixel_bytes) {
  const Offset bytes = smaller<Offset>(pixel_bytes & -pixel_bytes, 16);
  return {bytes, (loops.lanes * loops.tile.bytes) >> builtin::lowest_bit(static_cast<std::uint32_t>(bytes))};
}

/// Whether pixels are narrow enough and lines long enough. Combining positions is so slow that any line will do.
NNPOOL_INLINE bool repays_transposed_lines(const Problem& p, const GeneralLoops& loops) {
  const Offset pixels = loops.lanes / p.channels;
  return pixels >= least_transposed_pixels && (loops.uses_positions || p.x.input >= least_transposed_line / pixels);
}

class TilingChooser {
 public:
  TilingChooser(const Problem& p, const GeneralLoops& loops, Fill fill) : p_(p), loops_(loops), fill_(fill) {
    tiling_.units = fill == Fill::planes ? units_of(loops, p.channels * loops.input.bytes) : Units{0, 1};
    tiling_.uses_scratch = fill == Fill::rows && needs_scratch(p, loops);
  }

  /// Finds the least tile worth having. Returns false if not even one output fits.
  bool fit() {
    if (prefers_transposed_lines() && fit_transposed_lines()) return true;
    tiling_.transposes_lines = false;
    tiling_.across = preferred_across();
    if (prefers_staged_rows() && fit_least_shape(true)) return true;
    if (fit_least_shape(false)) return true;
    // Reading the input along the width needs no room for a window, only for results.
    if (fill_ == Fill::rows || is_at_once()) return false;
    tiling_.across = Across::at_once;
    return fit_least_shape(false);
  }

  /// Grows the tile that fit() found, and chooses its bands.
  const Tiling& complete() {
    grow_shape();
    choose_bands();
    return tiling_;
  }

  /// Does both, for a problem that fits.
  const Tiling& choose() {
    [[maybe_unused]] const bool fits = fit();
    NNPOOL_ASSERT(fits);
    return complete();
  }

  const Tiling& tiling() const { return tiling_; }

 private:
  Across preferred_across() const {
    const Axis& x = p_.x;
    if (loops_.ordered) return Across::at_once;
    if (is_identity(x)) return Across::none;
    if (fill_ == Fill::rows) {
      const bool has_two_windows_a_vector = x.stride < loops_.lanes && (x.stride + 1) * p_.channels <= loops_.lanes;
      return !x.adaptive && x.output > 1 && (x.stride == 1 || has_two_windows_a_vector) ? Across::shifts
                                                                                        : Across::pixels;
    }
    const bool skips_cells = !x.adaptive && x.kernel < x.stride;
    return p_.z.kernel * p_.y.kernel == 1 || skips_cells ? Across::at_once : Across::pixels;
  }

  Offset line_group() const { return units_of(loops_, p_.channels * loops_.tile.bytes).group; }

  bool can_stack() const {
    // Stacked planes are one more direction of a grid, which has no room for them beside separate pixels.
    return has_dense_rows(p_) && !tiling_.rows.has_seed && (!loops_.uses_positions || fill_ == Fill::rows);
  }

  /// Few of the lanes of a narrow pixel are in use, and few of the windows that shifts make for a long stride.
  bool prefers_transposed_lines() const {
    const Axis& x = p_.x;
    if (fill_ != Fill::rows || loops_.ordered || x.kernel == 1) return false;
    if (!repays_transposed_lines(p_, loops_) || std::int64_t{p_.planes} * p_.y.output < line_group()) return false;
    return x.adaptive || x.output == 1 || (x.stride > loops_.lanes / 2 / p_.channels && x.kernel > most_unrolled_taps);
  }

  /// Fits a tile that has a whole group of lines.
  bool fit_transposed_lines() {
    tiling_.across = Across::pixels;
    tiling_.transposes_lines = true;
    if (!fit_least_shape(false) || tiling_.rows.has_seed) return false;
    TileShape& shape = tiling_.shape;
    shape.rows = bounded(line_group(), shape.rows, p_.y.output);
    shape.planes = (line_group() - 1) / shape.rows + 1;
    return (shape.planes == 1 || can_stack()) && bytes() <= loops_.tile_bytes;
  }

  bool prefers_staged_rows() const {
    const Axis& y = p_.y;
    if (is_at_once() || y.adaptive || y.output == 1 || y.dilation > 1 || y.kernel <= y.stride) return false;
    if (loops_.inexact && p_.z.kernel > float_budget::chain_levels - y.kernel) return false;
    if (p_.z.kernel == 1 && most_sharing(y, loops_.input, 1).band > 0 && loops_.input.band != nullptr) return false;
    const std::int64_t reading = std::int64_t{p_.z.kernel} * loops_.load_cost;
    return (y.kernel - y.stride) * reading > std::int64_t{y.stride} * staged_row_loads + y.kernel;
  }

  /// The longest band that the axis allows, or none if sharing would cost more than it saves. Each cell takes `depth`
  /// loads from `reading`.
  Sharing most_sharing(const Axis& axis, const ReduceLoops& reading, Offset depth) const {
    if (loops_.tile.band == nullptr || !slides(axis)) return {};
    Sharing sharing = {smaller(axis.kernel, axis.output), false, depth > 1 || reading.band == nullptr};
    sharing.has_seed = sharing.stages_edges || (loops_.inexact && axis.kernel > chain_of(p_));
    if (loops_.inexact) {
      sharing.band = smaller(sharing.band, sharing.stages_edges ? float_budget::staged_band_levels : chain_of(p_));
    }
    const Offset windows = smaller(sharing.band, least_band_rows);
    const std::int64_t saved_loads = (windows - std::int64_t{1}) * (axis.kernel - 1) * depth;
    const Offset overhead = band_overhead_loads + (sharing.stages_edges ? staged_band_overhead_loads : 0);
    return saved_loads * (&reading == &loops_.tile ? 1 : loops_.load_cost) > overhead * windows ? sharing : Sharing{};
  }

  /// The results that an axis of `size` outputs takes in the tile.
  static Offset results_for(Sharing sharing, Offset size) {
    sharing.band = smaller(sharing.band, size);
    return size + spare_results(sharing);
  }

  /// The most taps from the first of `outputs` neighbouring windows to the last.
  static std::int64_t reach(const Axis& axis, Offset outputs) {
    return (outputs - std::int64_t{1}) * (axis.adaptive ? axis.kernel : axis.stride) + extent_of(axis);
  }
  /// The most cells under them. This never exceeds the axis, so a row that is shorter than a vector is seen to be.
  static std::int64_t cells(const Axis& axis, Offset outputs) {
    const std::int64_t most =
        axis.adaptive ? outputs * std::int64_t{axis.input} / axis.output + 2 : reach(axis, outputs);
    return smaller<std::int64_t>(most, axis.input);
  }

  /// Holds a factor just above any that fits the tile, so that no product of a few overflows.
  std::int64_t held(std::int64_t count) const { return smaller<std::int64_t>(count, loops_.tile_bytes + 1); }

  /// Lays out a tile of the present shape, and returns its bytes.
  std::int64_t bytes() {
    const TileShape& shape = tiling_.shape;
    const bool transposes = fill_ == Fill::planes;
    const Offset lanes = loops_.lanes;
    const std::int64_t pixel = std::int64_t{shape.channels} * (transposes ? shape.planes : 1);
    const std::int64_t stacked = transposes ? 1 : shape.planes;
    const std::int64_t lines = held(stacked * shape.rows);
    // A short piece of a long row is widened to a whole vector.
    const std::int64_t least_row = fill_ == Fill::rows ? smaller(lanes + pixel, p_.x.input * pixel) : 0;
    const std::int64_t row =
        larger(held(held(reads_whole_rows(p_, loops_, fill_, shape) ? p_.x.input : cells(p_.x, shape.columns)) * pixel),
               least_row);
    const std::int64_t results_row = held(results_for(tiling_.columns, shape.columns) * pixel);
    // A transposition moves 16 bytes of each plane, even if it needs fewer.
    const std::int64_t spare =
        general_spare_vectors * larger<Offset>(lanes * loops_.tile.bytes, 32) + (transposes ? 16 * shape.planes : 0);

    std::int64_t staged = 0;
    if (transposes || (fill_ == Fill::rows && (p_.x.input_step != p_.channels || row < lanes || is_at_once()))) {
      const std::int64_t rows = held(stacked * held(cells(p_.z, shape.slices))) * held(cells(p_.y, shape.rows));
      staged = rows * row * loops_.input.bytes + spare;
    }
    std::int64_t pitch = is_at_once() ? 0 : line_pitch(row, lanes);
    std::int64_t results = lines * (results_row + (pixel < lanes ? lanes : 0));
    const bool stores_to_output = loops_.finish_only_copies && !p_.arithmetic.clamps && !tiling_.columns.has_seed &&
                                  (shape.planes == 1 || p_.output_plane_step == shape.rows * p_.y.output_step);
    if (fill_ == Fill::channels && (tiling_.across == Across::none || stores_to_output)) results = 0;
    std::int64_t line_lanes = lines * pitch;
    if (tiling_.across == Across::shifts) {
      const std::int64_t overhang = window_start(p_.x, p_.x.output - 1) + extent_of(p_.x) - p_.x.input;
      const std::int64_t gap = held(larger<std::int64_t>(p_.x.pad_begin, overhang)) * pixel;
      pitch = line_pitch(smaller(row + gap, larger(held(reach(p_.x, shape.columns)) * pixel, least_row + gap)), lanes);
      // A single line shares no gap with another, and so takes no more than its windows reach.
      line_lanes = gap + lines * pitch;
      if (lines == 1)
        line_lanes = smaller(line_lanes, held(reach(p_.x, shape.columns)) * pixel + least_row + 2 * lanes);
      // Without a stride to pick, the results take the place of the lines. Only short ones are then packed together.
      if (p_.x.stride == 1) results = lines * lanes;
      if (tiling_.uses_scratch) {
        const std::int64_t scratch_lines = lines_per_scratch(p_, lanes, lines, pitch * loops_.tile.bytes);
        const std::int64_t part_of_window = scratch_takes_rounds(p_, lanes) ? extent_of(p_.x) / 2 * pixel : 0;
        results = larger(results, (scratch_lines - 1) * pitch + results_row * p_.x.stride + part_of_window);
        line_lanes += widest_group * lanes;
      }
    }
    // Outputs are staged in whichever part does not hold the results.
    const bool stages_whole_rows = transposes || p_.x.output_step != p_.channels;
    const std::int64_t staged_outputs =
        fill_ == Fill::channels
            ? 0
            : lines * larger<std::int64_t>(stages_whole_rows ? results_row : 0, lanes) * staged_output_bytes(loops_);
    const auto part = [&](std::int64_t part_lanes) {
      return (larger(part_lanes * loops_.tile.bytes, staged_outputs) + spare + cache_line_bytes - 1) &
             -cache_line_bytes;
    };
    const auto aligned = [](std::int64_t size) { return (size + cache_line_bytes - 1) & -cache_line_bytes; };
    std::int64_t spare_lanes = tiling_.stages_rows
                                   ? held(stacked * held(cells(p_.y, shape.rows))) * line_pitch(row, lanes) + lanes
                                   : held(results_for(tiling_.rows, shape.rows) - shape.rows) * pitch;
    if (tiling_.transposes_lines) {
      // The transposed results take the place of the lines. Both are whole groups, and at least 16 bytes of each line.
      const std::int64_t grouped = (lines + line_group() - 1) & -line_group();
      const std::int64_t least = 16 / loops_.tile.bytes;
      spare_lanes = grouped * larger(row, least);
      line_lanes = larger(line_lanes, grouped * larger(results_row, least));
    }
    // Transposed cells are spent once they have made the lines of their last slice, so the results take their place.
    const bool reuses_cells = transposes && shape.slices == 1 && !is_at_once();
    const std::int64_t spare_at = reuses_cells ? larger(aligned(staged), part(results)) : aligned(staged);
    const std::int64_t lines_at = spare_at + aligned(spare_lanes * loops_.tile.bytes);
    const std::int64_t results_at = lines_at + part(line_lanes);
    tiling_.spare = static_cast<Offset>(held(spare_at));
    tiling_.may_stage = staged > 0;
    tiling_.lines = static_cast<Offset>(held(lines_at));
    tiling_.results = static_cast<Offset>(reuses_cells ? 0 : held(results_at));
    return reuses_cells ? results_at : results_at + part(results);
  }

  bool is_at_once() const { return tiling_.across == Across::at_once; }

  /// Starts from enough rows and columns that most of their cells are not also another tile's, with a few vectors of
  /// channels, and halves that until it fits.
  bool fit_least_shape(bool stages_rows) {
    TileShape& shape = tiling_.shape;
    tiling_.stages_rows = stages_rows;
    const auto overlap = [](const Axis& axis) {
      const std::int64_t shared = axis.adaptive ? 1 : extent_of(axis) - axis.stride;
      return shared <= 0 ? 0 : static_cast<Offset>(smaller<std::int64_t>((shared - 1) / axis.stride + 1, 1 << 16));
    };
    tiling_.rows = tiling_.columns = {};
    if (!is_at_once())
      tiling_.rows = stages_rows ? most_sharing(p_.y, loops_.tile, 1) : most_sharing(p_.y, loops_.input, p_.z.kernel);
    if (!stages_rows && tiling_.rows.band > 0 && p_.y.kernel >= least_seeded_taps) tiling_.rows.has_seed = true;
    if (fill_ != Fill::rows && tiling_.across != Across::none) {
      tiling_.columns = is_at_once() ? most_sharing(p_.x, loops_.input, p_.z.kernel * p_.y.kernel)
                                     : most_sharing(p_.x, loops_.tile, 1);
    }
    const Offset rows =
        fill_ == Fill::planes || stages_rows ? 2 * overlap(p_.y) : smaller(tiling_.rows.band, least_band_rows);
    // Cells that are read in place take no room, so there one band is as good as many.
    const bool reads_in_place = fill_ == Fill::channels && is_at_once();
    const Offset columns =
        larger(reads_in_place ? smaller(tiling_.columns.band, least_band_columns) : tile_overlaps * overlap(p_.x),
               least_tile_columns);
    shape = {tiling_.units.group, 1, bounded<Offset>(rows, 1, p_.y.output), smaller(columns, p_.x.output),
             fill_ == Fill::channels ? smaller(least_tile_vectors * loops_.lanes, p_.channels & -loops_.lanes)
                                     : p_.channels};
    while (bytes() > loops_.tile_bytes) {
      if (fill_ == Fill::channels && shape.channels > loops_.lanes &&
          shape.rows <= smaller(rows, least_wide_tile_rows) + (rows == 0 ? 1 : 0)) {
        shape.channels = round_up(shape.channels / 2, loops_.lanes);
        continue;
      }
      // With fewer rows, most of those that are staged would be another tile's too.
      if (stages_rows && shape.rows < overlap(p_.y) + 2) return false;
      if (shape.rows == 1 && shape.columns == 1) return false;
      // Part of a short row is slow to transpose.
      const bool keeps_row = fill_ == Fill::planes && p_.x.input * p_.channels * loops_.input.bytes < 32;
      Offset& size = shape.rows > (keeps_row ? 1 : 2) || shape.columns == 1 ? shape.rows : shape.columns;
      size = (size + 1) / 2;
      if (shape.rows == 1) tiling_.rows = {};
    }
    return true;
  }

  /// Raises `size` by multiples of `unit`, toward `most`, while the tile fits. Returns whether it got
  /// there.
  bool grow(Offset& size, Offset unit, Offset most) {
    const Offset budget = loops_.tile_bytes;
    const Offset least = size;
    if (least >= most) return true;
    size = smaller(most, least + budget);
    std::int64_t too_large = bytes();
    if (size == most && too_large <= budget) return true;
    // A tile's bytes are close to linear in each size, so a few interpolations all but fill it.
    Offset fitting = 0;
    Offset too_many = (size - least - 1) / unit + 1;
    size = least;
    for (std::int64_t used = bytes(); too_many > fitting + 1 && used < budget - budget / 16;) {
      const Offset range = too_many - fitting;
      const auto step =
          static_cast<Offset>((budget - budget / 64 - used) * range / larger<std::int64_t>(too_large - used, 1));
      const Offset units = fitting + bounded<Offset>(step, 1, range - 1 - range / 8);
      size = least + units * unit;
      const std::int64_t tried = bytes();
      (tried <= budget ? fitting : too_many) = units;
      (tried <= budget ? used : too_large) = tried;
    }
    size = least + fitting * unit;
    return false;
  }

  void grow_shape() {
    TileShape& shape = tiling_.shape;
    const bool has_pixels = grow(shape.channels, loops_.lanes, p_.channels);
    if (!has_pixels && shape.channels >= 4 * loops_.lanes) shape.channels &= -4 * loops_.lanes;
    const bool has_rows = grow(shape.columns, 1, p_.x.output);
    if (!has_rows) shape.columns = even_share(p_.x.output, shape.columns);
    const bool has_slices = grow(shape.rows, 1, p_.y.output);
    if (!has_slices) shape.rows = even_share(p_.y.output, shape.rows);
    if (!has_pixels || !has_rows || !has_slices) return;
    if (!grow(shape.slices, 1, smaller(p_.z.output, most_tile_slices))) return;
    if (fill_ == Fill::planes) {
      grow(shape.planes, tiling_.units.group, p_.planes & -tiling_.units.group);
    } else if (can_stack()) {
      grow(shape.planes, 1, most_stacked_planes());
    }
  }

  /// The first pass crosses all the stacked planes for each row of windows, so they must stay in the first-level cache.
  /// On small planes the calls that more tiles would take cost more than that saves.
  Offset most_stacked_planes() const {
    const Offset plane_bytes = p_.input_plane_step * loops_.input.bytes;
    const bool is_crossed_once = p_.y.output == 1 || (p_.z.output > 1 && plane_bytes % cache_set_span_bytes != 0);
    if (plane_bytes < least_cached_plane_bytes || is_crossed_once) return p_.planes;
    return smaller(p_.planes, larger(first_level_bytes / plane_bytes & -widest_group, Offset{2 * widest_group}));
  }

  void choose_bands() {
    TileShape& shape = tiling_.shape;
    bytes();
    share_out(tiling_.columns, shape.columns, p_.x.output);
    Sharing& rows = tiling_.rows;
    if (!rows.has_seed || rows.stages_edges || tiling_.may_stage || rows.band < 2 * shape.rows) {
      share_out(rows, shape.rows, p_.y.output);
      return;
    }
    // A band of n rows reads its core once, and about n more rows for each tile. That is least where the two are equal.
    Offset tiles = 1;
    while (tiles * tiles * shape.rows < p_.y.kernel && (tiles + 1) * shape.rows <= rows.band) ++tiles;
    rows.band = tiles * shape.rows;
  }

  /// Shortens the band so that a tile holds a whole number of them.
  static void share_out(Sharing& sharing, Offset& size, Offset outputs) {
    if (sharing.band == 0) return;
    sharing.band = even_share(size, sharing.band);
    if (size < outputs) size -= size % sharing.band;
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  Fill fill_;
  Tiling tiling_ = {};
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
