// Whether the general kernel transposes a layer's planes into its lanes, or leaves them as rows. Transposing costs a
// few shuffles for each vector, so it pays only where rows would waste more.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class PlanesChoice {
 public:
  PlanesChoice(const Problem& p, const GeneralLoops& loops)
      : p_(p),
        loops_(loops),
        row_(p.x.input * p.channels),
        pixel_bytes_(p.channels * loops.input.bytes),
        slice_bytes_(std::int64_t{p.y.input} * p.x.input * pixel_bytes_),
        group_(units_of(loops, pixel_bytes_).group) {}

  bool prefers_planes() const {
    if (loops_.ordered) return p_.channels < loops_.lanes;
    if (!fills_group() || (loops_.uses_positions && !repays_transposed_indices())) return false;
    if (!crowds_tile() && (has_narrow_rows_with_gaps() || is_mostly_padding())) return true;
    if (has_cheap_rows()) return false;
    if (p_.z.kernel * p_.y.kernel == 1) {
      if (p_.x.adaptive || p_.x.stride > 1) return has_few_picks();
      if (slides(p_.x) && has_many_rounds()) return true;
    }
    if (p_.x.adaptive && plane_bytes() <= most_binned_plane_bytes)
      return p_.taps * p_.channels <= most_transposed_bin_vectors * loops_.lanes;
    return !transposes_overlaps_again() && has_idle_rows();
  }

 private:
  /// The cells of an axis that go into each of its results, and into no other.
  static Offset own_cells(const Axis& axis) {
    return axis.adaptive || axis.output == 1 ? axis.kernel : smaller(axis.kernel, axis.stride);
  }

  std::int64_t plane_bytes() const { return p_.z.input * slice_bytes_; }

  /// A long stride or a very short row wastes so many lanes that three quarters of a group will do.
  bool fills_group() const {
    const bool rows_are_wasteful = p_.x.stride > most_unrolled_taps || row_ <= loops_.lanes / 2;
    return p_.planes >= (rows_are_wasteful ? 3 * group_ / 4 : group_);
  }

  /// Whether the cells of one output slice, in a whole group, would leave the tile too little room for their lines.
  bool crowds_tile() const { return slice_bytes_ > 3 * loops_.tile_bytes / 5 / group_ / p_.z.kernel; }

  /// Indices are wide, so they are transposed back only where they are few, and a pixel is one of them.
  bool repays_transposed_indices() const {
    const Axis& x = p_.x;
    if (p_.channels > 1 || x.output == 1) return false;
    return x.adaptive || x.stride > 2 || (x.stride == 2 && p_.y.kernel > 1 && x.output <= most_transposed_indices);
  }

  /// Such rows would have to be copied before they are read.
  bool has_narrow_rows_with_gaps() const { return !p_.dense_input && row_ < loops_.lanes; }

  /// Shifts go through a line's padding too, in several rounds.
  bool is_mostly_padding() const {
    return p_.channels == 1 && p_.x.kernel > most_shifted_taps && overlaps(p_.x) && p_.x.input / 3 < p_.x.kernel;
  }

  /// Whether rows have so little to do along the width that it is not worth transposing every cell.
  bool has_cheap_rows() const {
    const Axis& x = p_.x;
    const Offset lanes = loops_.lanes;
    const Offset rows_to_a_line = own_cells(p_.y);
    if (crowds_tile() && row_ >= (loops_.idempotent ? lanes / 2 : lanes)) {
      if (own_cells(p_.z) * rows_to_a_line >= (row_ >= lanes ? 1 : 3) * least_rows_to_a_line) return true;
    }
    if (row_ <= lanes / 2) return false;
    if (is_identity(x) || (p_.taps == 1 && p_.y.stride > 1 && row_ >= lanes)) return true;
    const bool is_one_pick = p_.taps == x.kernel && p_.taps <= most_picked_taps && x.stride == 2;
    if (is_one_pick && row_ >= 4 * lanes && loops_.input.bytes == loops_.tile.bytes) return true;
    if (rows_to_a_line < least_rows_to_a_line) return false;
    // Bins and lone windows take a load for each pixel of a line, unless the lines are transposed.
    return (!x.adaptive && x.output > 1) || x.input >= least_binned_line_pixels ||
           rows_to_a_line * pixel_bytes_ >= least_pixel_column_bytes;
  }

  /// For windows that are one row and do not slide. Of the many narrow pixels that shifts make, few would be picked.
  bool has_few_picks() const {
    if (pixel_bytes_ < narrow_pixel_bytes) return true;
    return !p_.x.adaptive && pixel_bytes_ < 2 * narrow_pixel_bytes && p_.x.kernel < least_general_run_pixels;
  }

  /// For windows that are one row and slide. A max takes few rounds of shifts, and a sum's transposed window must leave
  /// the tile room for its neighbours.
  bool has_many_rounds() const {
    return !loops_.idempotent && p_.x.kernel >= least_transposed_sum_taps &&
           p_.x.kernel * pixel_bytes_ <= loops_.tile_bytes / (2 * group_);
  }

  /// Planes that outgrow the tile are transposed again wherever tiles overlap, which costs more than a few idle lanes.
  bool transposes_overlaps_again() const {
    const bool is_full = row_ >= (loops_.idempotent ? 3 * loops_.lanes / 4 : loops_.lanes);
    return is_full && slides(p_.x) && overlaps(p_.y) && plane_bytes() > loops_.tile_bytes / (2 * group_);
  }

  bool has_idle_rows() const {
    const Offset lanes = loops_.lanes;
    if (row_ < lanes) return true;
    if (row_ == lanes && is_all_interior(p_.x)) return false;
    // A row of one vector takes two once it is padded, and counts for each lane.
    if (row_ == lanes && loops_.counts != Counts::nothing) return true;
    return pixel_bytes_ <= narrow_pixel_bytes / 2 && plane_bytes() <= most_tiny_plane_bytes &&
           (p_.x.stride > 1 || row_ < 2 * lanes);
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  /// The elements of an input row, and the bytes of a pixel and of a slice.
  Offset row_, pixel_bytes_;
  std::int64_t slice_bytes_;
  /// The planes that fill a vector.
  Offset group_;
};

/// Whether the planes can be transposed at all, and are better so.
inline bool wants_planes(const Problem& p, const GeneralLoops& loops) {
  const bool is_narrow = p.channels * loops.input.bytes < loops.lanes * loops.tile.bytes;
  return loops.transposes_planes && p.planes > 1 && is_narrow && has_dense_rows(p) &&
         PlanesChoice(p, loops).prefers_planes();
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
