// Estimates the time of going row by row, in the units of tiling_cost.hpp, and so chooses how to take the width.
#pragma once

#include "nnpool/detail/kernels/any_layout/row_by_row_shape.hpp"
#include "nnpool/detail/kernels/any_layout/tiling_cost.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class RowByRowCost : StepCosts {
 public:
  RowByRowCost(const Problem& p, const GeneralLoops& loops, Along along)
      : StepCosts(loops), p_(p), shape_(p, loops, along), columns_(smaller(shape_.columns, p.x.output)) {}

  /// A band reads once the rows that all its windows hold. Each leaf then adds one line to the running result that
  /// goes up, and makes a line for each step between its windows' starts and between their ends.
  float total() const {
    const float stride = real(shape_.phase_stride);
    const float steps = real(shape_.rows - 1);
    const float core = line(larger(real(p_.y.kernel) - steps * stride, 1.0F));
    const float step = (line(leaf_rows * stride) + (2 * leaf_rows - 1) * line(stride)) / leaf_rows;
    const float leaves = real(shape_.rows) * vectors(columns_ * shape_.channels) * cost::leaf_vector;
    const float bands = real(p_.planes * p_.z.output) * real(p_.y.output) / real(shape_.rows) *
                        pieces(p_.x.output, columns_) * pieces(p_.channels, shape_.channels);
    return cost::tile +
           bands * (core + steps * step + leaves + pieces(shape_.rows, leaf_rows) * cost::leaf_calls + counting());
  }

 private:
  /// Narrow pixels have the counts of their border windows listed again for each finish.
  float counting() const {
    const Axis& x = p_.x;
    if (p_.channels >= loops_.lanes || has_one_count(p_, loops_, x, {0, x.output})) return 0;
    const float borders = real(columns_) * real(x.output - (x.interior_end - x.interior_begin)) / real(x.output);
    const float finishes = pieces(shape_.rows, shape_.phases > 1 ? 1 : leaf_rows);
    return finishes * borders * (x.dilation > 1 ? cost::dilated_count : cost::count);
  }

  /// Reducing that many input rows into one line.
  float line(float rows) const {
    const float depth = rows * real(p_.z.kernel);
    return shape_.overlay.taps > 0 ? overlay(depth) : pixels(depth);
  }

  float overlay(float depth) const {
    const Axis& x = p_.x;
    const auto part = [&](Offset parts, Offset taps) {
      const Offset pixels = (columns_ - 1) * x.stride + (taps - 1) * x.dilation + 1;
      return vectors(pixels * p_.channels) * (reading(depth * real(parts)) + reducing(real(levels_of_rounds(taps)))) +
             cost::overlay_calls;
    };
    const Offset taps = shape_.overlay.taps;
    return part(x.kernel / taps, taps) + (x.kernel % taps > 0 ? part(1, x.kernel % taps) : 0) +
           (x.stride > 1 ? real(columns_) * cost::picking : 0);
  }

  float pixels(float depth) const {
    const Sharing& sharing = shape_.sharing;
    const float pixel = vectors(shape_.channels);
    const float taps = real(p_.x.kernel);
    if (sharing.band == 0) return real(columns_) * pixel * reading(depth * taps) + cost::band_calls;
    // A band's core is one window, so only several lines or vectors keep the accumulators busy.
    const float idle = shape_.rows > 1 ? 1 : larger(real(loops_.input.width) / pixel, 1.0F);
    const float core = taps * idle / real(smaller(sharing.band, columns_));
    const float window = sharing.stages_edges ? reading(depth * (core + 2 * real(p_.x.stride))) + reducing(cost::band)
                                              : depth * reading(core + cost::band);
    return real(columns_) * pixel * window + pieces(columns_, sharing.band) * cost::band_calls;
  }

  const Problem& p_;
  RowByRowShape shape_;
  Offset columns_;
};

/// Whether a tile might take longer, and going row by row has the loops and the accuracy that it needs.
inline bool may_go_row_by_row(const Problem& p, const GeneralLoops& loops) {
  const auto is_long = [](const Axis& axis) { return axis.output > 1 && extent_of(axis) >= least_row_by_row_taps; };
  return (is_long(p.y) || is_long(p.x)) && (overlaps(p.y) || overlaps(p.x)) && loops.tile.band != nullptr &&
         !p.has_short_chains;
}

struct RowByRowChoice {
  Along along;
  float cost;
};

/// The cost is infinite if there is no way. An overlay numbers its cells as Fill::rows does.
NNPOOL_OUTLINE inline RowByRowChoice choose_row_by_row(const Problem& p, const GeneralLoops& loops, Fill fill) {
  RowByRowChoice best = {Along::pixels, cost::impossible};
  if (fill == Fill::planes || !may_go_row_by_row(p, loops)) return best;
  if (fill == Fill::channels) best.cost = RowByRowCost(p, loops, Along::pixels).total();
  const bool can_overlay = loops.lanes > 1 && !p.x.adaptive && has_dense_rows(p) &&
                           p.channels <= loops.tile.width * loops.lanes && p.x.input * p.channels >= loops.lanes &&
                           (fill == Fill::rows || !loops.uses_positions);
  const float overlay = can_overlay ? RowByRowCost(p, loops, Along::overlay).total() : cost::impossible;
  return overlay < best.cost ? RowByRowChoice{Along::overlay, overlay} : best;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
