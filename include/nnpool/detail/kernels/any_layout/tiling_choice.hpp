// Chooses the shape of the general kernel's tile, and the method of each pass. The choice follows from the problem
// alone, never from a box, because it decides the order of each window's additions.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tile_layout.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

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
    tiling_.halved = halved_window(p, loops);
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

  const Tiling& tiling() const { return tiling_; }

 private:
  Across preferred_across() const {
    const Axis& x = p_.x;
    if (loops_.ordered) return Across::at_once;
    // Shifts also pack short rows together, so that the finish can take them as one.
    const bool has_short_rows = fill_ == Fill::rows && x.output > 1 && x.output <= (loops_.lanes - 1) / p_.channels;
    if (is_identity(x) && !has_short_rows) return Across::none;
    if (fill_ == Fill::rows) {
      const Offset stride = tiling_.halved.stride;
      const bool has_two_windows_a_vector = stride < loops_.lanes && (stride + 1) * p_.channels <= loops_.lanes;
      return !x.adaptive && x.output > 1 && (stride == 1 || has_two_windows_a_vector) ? Across::shifts : Across::pixels;
    }
    if (repays_listed_bins()) return Across::pixels;
    const bool skips_cells = !x.adaptive && x.kernel < x.stride;
    return p_.z.kernel * p_.y.kernel == 1 || skips_cells ? Across::at_once : Across::pixels;
  }

  /// Only the tile's loops take a list of bins, which saves a call for each. A sum gains too little, since working
  /// out each bin's divisor takes longer.
  bool repays_listed_bins() const {
    const std::int64_t lanes = std::int64_t{p_.x.kernel} * p_.channels * tiling_.units.group;
    return p_.x.adaptive && p_.x.output > most_stretches && loops_.idempotent && loops_.input.listed == nullptr &&
           loops_.tile.listed != nullptr && lanes <= most_staged_bin_vectors * loops_.lanes;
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
    return x.adaptive || x.output == 1 ||
           (tiling_.halved.stride > loops_.lanes / 2 / p_.channels && x.kernel > most_unrolled_taps);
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
      sharing.band = smaller(sharing.band, depth > 1 ? float_budget::staged_band_levels : chain_of(p_));
    }
    const Offset windows = smaller(sharing.band, least_band_rows);
    const std::int64_t saved_loads = (windows - std::int64_t{1}) * (axis.kernel - 1) * depth;
    const Offset overhead = band_overhead_loads + (sharing.stages_edges ? staged_band_overhead_loads : 0);
    return saved_loads * (&reading == &loops_.tile ? 1 : loops_.load_cost) > overhead * windows ? sharing : Sharing{};
  }

  /// Lays out a tile of the present shape, and returns its bytes.
  NNPOOL_OUTLINE std::int64_t bytes() { return TileLayout(p_, loops_, fill_, tiling_).place(tiling_.parts); }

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
    // A pixel of one vector fills a group only with as many lines.
    const Offset least_rows = tiling_.across == Across::pixels && fill_ == Fill::rows ? loops_.tile.width : 0;
    const Offset rows =
        larger(least_rows,
               fill_ == Fill::planes || stages_rows ? 2 * overlap(p_.y) : smaller(tiling_.rows.band, least_band_rows));
    // Cells that are read in place take no room, so there one band is as good as many.
    const bool reads_in_place = fill_ == Fill::channels && is_at_once();
    const Offset columns =
        larger(reads_in_place ? smaller(tiling_.columns.band, least_band_columns) : tile_overlaps * overlap(p_.x),
               least_tile_columns);
    shape = {tiling_.units.group, 1, bounded<Offset>(rows, 1, p_.y.output), smaller(columns, p_.x.output),
             fill_ == Fill::channels ? smaller(least_tile_vectors * loops_.lanes, p_.channels & -loops_.lanes)
                                     : p_.channels};
    // Planes make up for missing rows, and share the work of listing the windows.
    if (least_rows > 0 && shape.rows == p_.y.output && !tiling_.transposes_lines && can_stack())
      shape.planes = smaller(p_.planes, (least_listed_lines - 1) / shape.rows + 1);
    while (bytes() > loops_.tile_bytes) {
      if (shape.planes > tiling_.units.group) {
        shape.planes /= 2;
        continue;
      }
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
    if (!has_rows) even_out_columns();
    const bool has_slices = grow(shape.rows, 1, p_.y.output);
    // Lines are transposed only in a tile that has a whole group of them.
    if (!has_slices)
      shape.rows = larger(even_share(p_.y.output, shape.rows), tiling_.transposes_lines ? line_group() : 1);
    if (!has_pixels || !has_rows || !has_slices) return;
    if (!grow(shape.slices, 1, smaller(p_.z.output, most_tile_slices))) return;
    if (fill_ == Fill::planes) {
      grow(shape.planes, tiling_.units.group, p_.planes & -tiling_.units.group);
    } else if (can_stack()) {
      grow(shape.planes, 1, most_stacked_planes());
    }
  }

  /// A narrower tile can be the larger, since its scratch part takes more lines.
  void even_out_columns() {
    Offset& columns = tiling_.shape.columns;
    const Offset fitting = columns;
    columns = even_share(p_.x.output, fitting);
    if (tiling_.uses_scratch && bytes() > loops_.tile_bytes) columns = fitting;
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
    [[maybe_unused]] const std::int64_t used = bytes();
    NNPOOL_ASSERT(used <= loops_.tile_bytes);
    share_out(tiling_.columns, shape.columns, p_.x.output);
    Sharing& rows = tiling_.rows;
    if (!rows.has_seed || rows.stages_edges || tiling_.parts.may_stage || rows.band < 2 * shape.rows) {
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
