// Estimates the time that the general kernel takes with a tiling, by counting what its passes do. The estimate is only
// good for comparing two tilings of one problem.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tiling.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// What every estimate is made of. tuning.hpp has the cost of each step.
class StepCosts {
 protected:
  NNPOOL_INLINE explicit StepCosts(const GeneralLoops& loops) : loops_(loops) {}

  static float pieces(Offset count, Offset size) { return real((count - 1) / size + 1); }
  float vectors(Offset lanes) const {
    return real(((lanes - 1) >> builtin::lowest_bit(static_cast<std::uint32_t>(loops_.lanes))) + 1);
  }

  /// Making one vector of partial results from that many loads, of the tile or of the input.
  float reducing(float loads) const {
    return (loads + cost::store) * (loops_.tile.width < widest_group ? cost::second_register : 1);
  }
  float reading(float loads) const { return reducing(loads) + loads * real(loops_.load_cost - 1) * cost::conversion; }

  const GeneralLoops& loops_;
};

/// For any fill but Fill::runs.
class TilingCost : StepCosts {
 public:
  NNPOOL_INLINE TilingCost(const Problem& p, const GeneralLoops& loops, Fill fill, const Tiling& tiling)
      : StepCosts(loops),
        p_(p),
        fill_(fill),
        tiling_(tiling),
        shape_(tiling.shape),
        pixel_(p.channels * tiling.units.group),
        cells_(static_cast<Offset>(most_cells(p.x, shape_.columns))),
        row_(shape_.columns * p.channels),
        tiles_down_(pieces(p.y.output, shape_.rows)),
        tiles_across_(pieces(p.x.output, shape_.columns)),
        sheets_(pieces(p.planes, shape_.planes) * real(p.z.output)),
        groups_(pieces(p.planes, tiling.units.group)),
        lines_(groups_ * real(p.z.output) * real(p.y.output) * tiles_across_) {}

  NNPOOL_INLINE float total() const {
    const float passes = tiling_.across == Across::at_once ? at_once() : down() + across();
    return sheets_ * tiles_down_ * tiles_across_ * cost::tile + staging() + passes + finish() + unstaging();
  }

 private:
  /// The loads that one window of the axis takes.
  float taps(const Axis& axis, const Sharing& sharing) const {
    if (sharing.band == 0) return real(axis.kernel);
    const float seeding = sharing.has_seed && loops_.inexact && fill_ == Fill::channels ? cost::float_seed : 0;
    return cost::band + seeding + real(axis.kernel) / real(sharing.band);
  }

  /// The stretches of the axis, in all of its `tiles` together.
  static float stretches(const Axis& axis, float tiles) {
    return real(axis.output - (axis.interior_end - axis.interior_begin)) + (axis.adaptive ? 0 : tiles);
  }

  float at_once() const {
    const float loads = real(p_.z.kernel * p_.y.kernel) * taps(p_.x, tiling_.columns);
    const Offset interior = p_.x.interior_end - p_.x.interior_begin;
    const Offset flat = fill_ == Fill::rows && slides(p_.x) && interior * pixel_ >= loops_.lanes ? interior : 0;
    const float row = real(p_.x.output - flat) * vectors(pixel_) + (flat > 0 ? vectors(flat * pixel_) : 0);
    // With narrow pixels, each plane takes calls of its own.
    const float calls = groups_ * real(p_.z.output) * stretches(p_.y, tiles_down_) * stretches(p_.x, tiles_across_);
    return lines_ / tiles_across_ * row * reading(loads) + (fill_ == Fill::rows ? calls * cost::call : 0);
  }

  float down() const {
    const float made = lines_ * vectors(cells_ * pixel_);
    // Each tile of a band that is taller reads the edges of the others too.
    const float rereads = real(larger<Offset>(tiling_.rows.band / shape_.rows - 1, 0));
    if (!tiling_.stages_rows) return made * reading(real(p_.z.kernel) * (taps(p_.y, tiling_.rows) + rereads));
    const float staged_rows = real(most_cells(p_.y, shape_.rows)) / real(shape_.rows);
    return made * (staged_rows * reading(real(p_.z.kernel)) + reducing(taps(p_.y, tiling_.rows)));
  }

  float across() const {
    if (tiling_.across == Across::none) return 0;
    if (tiling_.across == Across::shifts) return shifts();
    const float line = real(shape_.columns) * reducing(taps(p_.x, tiling_.columns));
    if (!tiling_.transposes_lines) return lines_ * vectors(pixel_) * line;
    const Offset bytes = p_.channels * loops_.tile.bytes;
    const Units units = units_of(loops_, bytes);
    // Each register of an accumulator is transposed by itself.
    const float moves = (transposed(cells_ * bytes, units) + transposed(shape_.columns * bytes, units)) *
                        real(general_tile_bytes / loops_.tile_bytes);
    return lines_ / real(units.group) * (vectors(p_.channels * units.group) * line + moves * cost::transposing) +
           (shape_.columns * bytes < 16 ? lines_ * cost::copied_piece : 0);
  }

  float shifts() const {
    const Halved& x = tiling_.halved;
    const Offset gap = static_cast<Offset>(smaller<std::int64_t>(widest_gap(p_.x), loops_.tile_bytes));
    const float whole = real(line_pitch((cells_ + gap) * p_.channels, loops_.lanes)) / real(loops_.lanes);
    const float halved = whole / real(x.factor);
    float line = (gap > 0 ? cost::clearing : 0) + (whole - halved) * cost::halving;
    const bool picks = x.stride > 1 || (row_ < loops_.lanes && !stages_outputs());
    Offset left = x.kernel;
    while (left > most_shifted_taps) {
      const Round round = next_round(left, loops_.idempotent);
      line += halved * reducing(real(round.parts + round.left_over));
      left = round.taps;
    }
    if (left > (picks ? most_picked_taps : 1)) {
      line += halved * reducing(real(left));
      left = 1;
    }
    if (!picks) return lines_ * line;
    const bool takes_pairs = x.stride == 2 && can_take_pairs(p_, loops_);
    const Offset picked = takes_pairs ? loops_.lanes : elements_per_vector(p_.channels, x.stride, loops_.lanes);
    return lines_ * (line + pieces(row_, picked) * (reducing(real(left)) + cost::picking));
  }

  bool counts_vary(const Axis& axis) const { return !has_one_count(p_, loops_, axis, {0, axis.output}); }

  /// The stretches of the axis that the finish tells apart.
  float counts(const Axis& axis, float tiles) const { return counts_vary(axis) ? stretches(axis, tiles) : tiles; }

  /// Whether each row of outputs is too short to be finished in place.
  bool stages_outputs() const {
    const bool is_packed = tiling_.across == Across::shifts || tiling_.transposes_lines;
    const bool follows_on = shape_.columns == p_.x.output && (shape_.planes == 1 || p_.z.output == 1);
    return row_ < loops_.lanes && (!is_packed || !follows_on || counts_vary(p_.y) || counts_vary(p_.x));
  }

  float finish() const {
    if (loops_.finish_only_copies && !p_.arithmetic.clamps) return 0;
    const bool is_float = loops_.inexact || loops_.output_holds_partials;
    const bool is_widened = !loops_.uses_positions && !p_.arithmetic.requantization.word_division;
    const float vector = is_float ? cost::finishing : cost::rounding * (is_widened ? 4 / real(loops_.tile.bytes) : 1);
    float row = vectors(shape_.columns * pixel_);
    float columns = counts(p_.x, tiles_across_);
    if (fill_ != Fill::planes) {
      if (row_ < loops_.lanes && !stages_outputs()) row = real(row_) / real(loops_.lanes);
      columns = smaller(columns, tiles_across_ * vectors(row_));
    }
    const float scales = sheets_ * counts(p_.y, tiles_down_) * columns;
    return lines_ * row * vector + scales * (is_float ? cost::float_scale : cost::integer_scale);
  }

  /// The vectors that it takes to transpose a run of each of a group.
  static float transposed(Offset bytes, const Units& units) { return real((bytes + 15) & -16) / real(units.bytes); }

  /// Moving `runs` runs of a group of planes into the tile, or out of it.
  float moving(float runs, Offset bytes, bool is_awkward, float vector_cost) const {
    const Units& units = tiling_.units;
    const float copies = is_awkward || p_.planes < units.group ? real(smaller(p_.planes, units.group)) : 0;
    return runs * (transposed(bytes, units) * vector_cost + copies * pieces(bytes, 32) * cost::copied_piece);
  }

  float staging() const {
    const auto rows = static_cast<Offset>(most_cells(p_.z, shape_.slices) * most_cells(p_.y, shape_.rows));
    const float blocks = groups_ * pieces(p_.z.output, shape_.slices) * tiles_down_ * tiles_across_;
    if (fill_ != Fill::planes) {
      const bool copies = !p_.dense_input && p_.x.input * p_.channels < loops_.lanes;
      return copies ? blocks * real(rows) * cost::copied_piece : 0;
    }
    const Offset row = (reads_whole_rows(p_, loops_, fill_, shape_) ? p_.x.input : cells_) * p_.channels;
    const Offset run_rows = p_.y.input_step == row ? static_cast<Offset>(most_cells(p_.y, shape_.rows)) : 1;
    const Offset bytes = run_rows * row * loops_.input.bytes;
    // A group's planes may all fall in the same few sets of the cache.
    const Offset step = p_.input_plane_step * loops_.input.bytes;
    const Offset crowding = smaller(step & -step, cache_set_span_bytes) * tiling_.units.group / first_level_bytes;
    return moving(blocks * real(rows / run_rows), bytes, bytes < 16 && !p_.dense_input,
                  cost::transposing + real(crowding) * cost::conflict);
  }

  float unstaging() const {
    const float tensors = loops_.uses_positions ? 2 : 1;
    if (fill_ != Fill::planes) {
      // A volume's rows take a call for each slice of each plane.
      const float calls = p_.z.output > 1 ? groups_ * real(p_.z.output) * cost::copied_slice : 0;
      return stages_outputs() ? tensors * (lines_ * cost::copied_piece + calls) : 0;
    }
    const float indices = loops_.uses_positions ? lines_ * vectors(shape_.columns * pixel_) * cost::index_vector : 0;
    const Offset run_rows = shape_.columns == p_.x.output ? shape_.rows : 1;
    const Offset bytes = run_rows * row_ * loops_.output_bytes;
    const bool is_whole_plane = bytes == p_.output_plane_step * loops_.output_bytes;
    if (is_whole_plane && bytes == tiling_.units.bytes) return indices;
    return indices + moving(lines_ / real(run_rows), bytes, bytes < 16 && !is_whole_plane, cost::transposing);
  }

  const Problem& p_;
  Fill fill_;
  const Tiling& tiling_;
  const TileShape& shape_;
  /// The lanes of a pixel in the tile, the cells of a line, and the elements of a row of outputs in one plane.
  Offset pixel_, cells_, row_;
  /// A sheet is one output slice of the planes that share a tile, and a group is one plane unless they are transposed.
  float tiles_down_, tiles_across_, sheets_, groups_;
  /// The lines of the whole problem.
  float lines_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
