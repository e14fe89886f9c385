// Works out where the parts of the general kernel's tile lie, and so whether a shape fits. In order, they are:
//
//   staged    The cells, where they are transposed or copied before the first pass.
//   spare     A band's seed and edges, or staged rows, or transposed lines.
//   lines     What the first pass makes.
//   results   What the second pass makes.
//
// Shapes that are far too large are tried too, so sizes have 64 bits.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class TileLayout {
 public:
  NNPOOL_INLINE TileLayout(const Problem& p, const GeneralLoops& loops, Fill fill, const Tiling& tiling)
      : p_(p),
        loops_(loops),
        fill_(fill),
        tiling_(tiling),
        shape_(tiling.shape),
        lanes_(loops.lanes),
        stacked_(fill == Fill::planes ? 1 : shape_.planes),
        pixel_(std::int64_t{shape_.channels} * (fill == Fill::planes ? shape_.planes : 1)),
        lines_(held(stacked_ * shape_.rows)),
        least_row_(fill == Fill::rows ? smaller(lanes_ + pixel_, p.x.input * pixel_) : 0),
        row_(larger(held(held(columns_read()) * pixel_), least_row_)),
        results_row_(held(results_for(tiling.columns, shape_.columns) * pixel_)) {}

  /// Sets `parts`, and returns the bytes that they take together.
  NNPOOL_INLINE std::int64_t place(TileParts& parts) const {
    const Lanes lanes = tiling_.across == Across::shifts ? shifted_lanes()
                        : tiling_.transposes_lines       ? transposed_lanes()
                                                         : plain_lanes();
    const std::int64_t staged = staged_bytes();
    const std::int64_t results = part_bytes(lanes.results);
    // Transposed cells are spent once they have made the lines of their last slice, so the results take their place.
    const bool reuses_cells = fill_ == Fill::planes && shape_.slices == 1 && tiling_.across != Across::at_once;
    const std::int64_t spare_at = larger(aligned(staged), reuses_cells ? results : 0);
    const std::int64_t lines_at = spare_at + aligned(lanes.spare * loops_.tile.bytes);
    const std::int64_t results_at = lines_at + part_bytes(lanes.lines);
    parts = {static_cast<Offset>(held(spare_at)), static_cast<Offset>(held(lines_at)),
             static_cast<Offset>(reuses_cells ? 0 : held(results_at)), staged > 0,
             static_cast<std::int32_t>(lanes.scratch_lines)};
    return reuses_cells ? results_at : results_at + results;
  }

 private:
  /// The size of each part that holds partial results.
  struct Lanes {
    std::int64_t spare, lines, results;
    std::int64_t scratch_lines = 0;
  };

  /// Holds a factor just above any that fits the tile, so that no product of a few overflows.
  std::int64_t held(std::int64_t count) const { return smaller<std::int64_t>(count, loops_.tile_bytes + 1); }
  static std::int64_t aligned(std::int64_t bytes) { return (bytes + cache_line_bytes - 1) & -cache_line_bytes; }

  /// The results that an axis of `size` outputs takes in the tile.
  static Offset results_for(Sharing sharing, Offset size) {
    sharing.band = smaller(sharing.band, size);
    return size + spare_results(sharing);
  }

  std::int64_t columns_read() const {
    return reads_whole_rows(p_, loops_, fill_, shape_) ? p_.x.input : most_cells(p_.x, shape_.columns);
  }

  /// What loads and stores may run on into after a part. A transposition moves 16 bytes of each plane, even if it needs
  /// fewer.
  std::int64_t slack_bytes() const {
    return general_spare_vectors * larger<Offset>(lanes_ * loops_.tile.bytes, 32) +
           (fill_ == Fill::planes ? 16 * shape_.planes : 0);
  }

  std::int64_t staged_bytes() const {
    const bool may_copy = p_.x.input_step != p_.channels || row_ < lanes_ || tiling_.across == Across::at_once;
    if (fill_ != Fill::planes && (fill_ != Fill::rows || !may_copy)) return 0;
    const std::int64_t planes = smaller<std::int64_t>(stacked_, staged_last_planes(p_, loops_, shape_));
    const std::int64_t slices = held(planes * held(most_cells(p_.z, shape_.slices)));
    return slices * held(most_cells(p_.y, shape_.rows)) * row_ * loops_.input.bytes + slack_bytes();
  }

  /// Outputs are staged in whichever of the lines and the results is free, so each has room for them.
  std::int64_t part_bytes(std::int64_t lanes) const {
    const bool stages_whole_rows = fill_ == Fill::planes || p_.x.output_step != p_.channels;
    const std::int64_t outputs =
        fill_ == Fill::channels ? 0 : lines_ * larger<std::int64_t>(stages_whole_rows ? results_row_ : 0, lanes_);
    return aligned(larger(lanes * loops_.tile.bytes, outputs * staged_output_bytes(loops_)) + slack_bytes());
  }

  /// For lines that lie `pitch` lanes apart.
  std::int64_t spare_lanes(std::int64_t pitch) const {
    if (!tiling_.stages_rows) return held(results_for(tiling_.rows, shape_.rows) - shape_.rows) * pitch;
    return held(stacked_ * held(most_cells(p_.y, shape_.rows))) * line_pitch(row_, lanes_) + lanes_;
  }

  /// Stores of narrow pixels run on past each row.
  std::int64_t results_lanes() const {
    const bool stores_to_output = loops_.finish_only_copies && !p_.arithmetic.clamps && !tiling_.columns.has_seed &&
                                  (shape_.planes == 1 || p_.output_plane_step == shape_.rows * p_.y.output_step);
    if (fill_ == Fill::channels && (tiling_.across == Across::none || stores_to_output)) return 0;
    return lines_ * (results_row_ + (pixel_ < lanes_ ? lanes_ : 0));
  }

  Lanes plain_lanes() const {
    const std::int64_t pitch = tiling_.across == Across::at_once ? 0 : line_pitch(row_, lanes_);
    return {spare_lanes(pitch), lines_ * pitch, results_lanes()};
  }

  /// The transposed results take the place of the lines. Both are whole groups, and at least 16 bytes of each line.
  Lanes transposed_lanes() const {
    const Offset group = units_of(loops_, p_.channels * loops_.tile.bytes).group;
    const std::int64_t grouped = (lines_ + group - 1) & -group;
    const std::int64_t least = 16 / loops_.tile.bytes;
    return {grouped * larger(row_, least),
            larger(lines_ * line_pitch(row_, lanes_), grouped * larger(results_row_, least)), results_lanes()};
  }

  Lanes shifted_lanes() const {
    const std::int64_t gap = held(widest_gap(p_.x)) * pixel_;
    const std::int64_t reach = held(reach_of(p_.x, shape_.columns)) * pixel_;
    const std::int64_t pitch =
        halvable_pitch(smaller(row_ + gap, larger(reach, least_row_ + gap)), lanes_, tiling_.halved);
    Lanes lanes = {spare_lanes(pitch), gap + lines_ * pitch, results_lanes()};
    // A single line shares no gap with another, and so takes no more than its windows reach.
    if (lines_ == 1) lanes.lines = smaller(lanes.lines, reach + least_row_ + 2 * lanes_);
    // Without a stride to pick, the results take the place of the lines. Only short ones are then packed together.
    if (p_.x.stride == 1) lanes.results = lines_ * lanes_;
    if (tiling_.uses_scratch) {
      const bool takes_rounds = scratch_takes_rounds(p_, lanes_);
      lanes.scratch_lines =
          takes_rounds ? bounded<std::int64_t>(scratch_bytes / (pitch * loops_.tile.bytes), 1, lines_) : lines_;
      const std::int64_t part_of_window = takes_rounds ? extent_of(p_.x) / 2 * pixel_ : 0;
      lanes.results =
          larger(lanes.results, (lanes.scratch_lines - 1) * pitch + results_row_ * p_.x.stride + part_of_window);
      lanes.lines += widest_group * lanes_;
    }
    return lanes;
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  Fill fill_;
  const Tiling& tiling_;
  const TileShape& shape_;
  Offset lanes_;
  /// The planes that have lines of their own, and the lanes of a pixel.
  std::int64_t stacked_, pixel_;
  std::int64_t lines_;
  /// The lanes of a row of cells, and of a row of results. A short piece of a long row is widened to `least_row_`.
  std::int64_t least_row_, row_, results_row_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
