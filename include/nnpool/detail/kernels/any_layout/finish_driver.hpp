// Tells the general kernel's finish which outputs of a tile have the same counts, so that it works out each divisor
// once.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/stretches.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The stretches of a row where a vector holds several pixels, counted in elements. A vector that spans two of the
/// axis's own stretches becomes one by itself, with counts for each lane.
class LaneStretchList {
 public:
  /// As StretchList::next, but `from` counts elements from the first of `outputs`.
  NNPOOL_INLINE Stretches next(const Problem& p, Offset lanes, const Span& outputs, Offset& from) {
    if (outputs.begin != outputs_.begin || outputs.end != outputs_.end || from != listed_.begin) {
      list(p, lanes, outputs, from);
    }
    from = listed_.end;
    return {stretches_, stretches_ + count_};
  }

  const std::int32_t* cells() const { return cells_; }
  const std::int32_t* counted() const { return counted_; }

 private:
  NNPOOL_OUTLINE void list(const Problem& p, Offset lanes, const Span& outputs, Offset from) {
    const Offset elements = length(outputs) * p.channels;
    const Span interior = {(bounded(p.x.interior_begin, outputs.begin, outputs.end) - outputs.begin) * p.channels,
                           (bounded(p.x.interior_end, outputs.begin, outputs.end) - outputs.begin) * p.channels};
    outputs_ = outputs;
    listed_ = {from, from};
    count_ = 0;
    for (Offset used = 0; listed_.end < elements && used + lanes <= most_lane_counts && count_ < most_lane_stretches;) {
      const Offset at = listed_.end;
      if (at >= interior.begin && at + lanes <= interior.end) {
        const Taps taps = interior_taps(p.x);
        // Whole vectors, unless the row ends here. The rest shares a vector with the border.
        listed_.end = interior.end == elements ? elements : at + ((interior.end - at) & -lanes);
        stretches_[count_++] = {0, at, listed_.end - at, taps.cells, taps.counted};
        continue;
      }
      const Offset first = larger<Offset>(smaller(at, elements - lanes), 0);
      listed_.end = smaller(first + lanes, elements);
      stretches_[count_++] = {used, first, lanes, 0, 0};
      list_counts(p, lanes, {outputs.begin + first / p.channels, outputs.end}, first % p.channels, used);
      used += lanes;
    }
  }

  /// Lists one vector's counts at `to`, from channel `channel` of the first of `outputs` on.
  void list_counts(const Problem& p, Offset lanes, const Span& outputs, Offset channel, Offset to) {
    // A store of a count cannot alias these copies, so they stay in registers.
    const Axis x = p.x;
    const Offset channels = p.channels;
    const bool is_plain = !x.adaptive && x.dilation == 1;
    const Offset end = to + lanes;
    for (Offset output = outputs.begin, pixel_end = to + channels - channel; to < end; pixel_end += channels) {
      const Taps taps = is_plain ? undilated_taps(x, output) : taps_at(p.x, output);
      do {
        cells_[to] = taps.cells;
        counted_[to] = taps.counted;
      } while (++to < smaller(pixel_end, end));
      output = smaller(output + 1, outputs.end - 1);
    }
  }

  Array<Stretch, most_lane_stretches> stretches_;
  Array<std::int32_t, most_lane_counts> cells_, counted_;
  Offset count_ = 0;
  Span outputs_ = {}, listed_ = {};
};

class FinishDriver {
 public:
  /// It shares the lists of the passes that reduce.
  FinishDriver(const Problem& p, const GeneralLoops& loops, StretchList& rows, StretchList& columns)
      : p_(p), loops_(loops), rows_(rows), columns_(columns) {}

  /// Whether the finish treats all those outputs alike.
  bool has_one_count(const Axis& axis, const Span& outputs) const {
    if (loops_.counts == Counts::nothing) return true;
    if (outputs.begin >= axis.interior_begin && outputs.end <= axis.interior_end) return true;
    // No uneven bin is as small as input / output, so if the largest has one cell more, they all do.
    if (axis.adaptive && (axis.kernel - std::int64_t{1}) * axis.output < axis.input) return true;
    if (loops_.counts == Counts::divisor_and_cells && needs_cells(p_.arithmetic.requantization)) return false;
    return p_.arithmetic.given_divisor != 0 ||
           (axis.counts_padding && !axis.adaptive &&
            window_start(axis, outputs.end - 1) + extent_of(axis) - axis.input <= axis.pad_end);
  }

  /// Finishes those outputs. `f` comes with everything but its stretches. A row shorter than a vector is finished as a
  /// whole one, unless it can be joined to the next.
  bool finish(Finishing& f, const Span& rows, const Span& columns) {
    Stretch all_rows = all_of(p_.y, rows);
    Stretch all_columns = all_of(p_.x, columns);
    const bool one_row_count = has_one_count(p_.y, rows);
    const bool one_column_count = has_one_count(p_.x, columns);
    if (one_row_count && one_column_count && f.is_flat) join_rows(f, all_rows, all_columns);
    const bool by_lane = !one_column_count && f.channels < loops_.lanes;
    const Offset units = by_lane ? length(columns) * f.channels : columns.end;
    if (f.channels < loops_.lanes) {
      // Stretches count elements, not columns.
      all_columns.windows = larger(all_columns.windows * f.channels, loops_.lanes);
      f.channels = 1;
      f.column = {0, loops_.tile.bytes, {loops_.output_bytes, 1}};
      f.lane_cells = lanes_.cells();
      f.lane_counted = lanes_.counted();
    }
    bool left_outputs = false;
    for (Offset column = by_lane ? 0 : columns.begin; column < units;) {
      f.columns = one_column_count ? only(all_columns, column = units)
                  : by_lane        ? lanes_.next(p_, loops_.lanes, columns, column)
                                   : columns_.next(p_.x, columns, column);
      for (Offset row = rows.begin; row < rows.end;) {
        f.rows = one_row_count ? only(all_rows, row = rows.end) : rows_.next(p_.y, rows, row);
        left_outputs = loops_.finish(p_, f) || left_outputs;
      }
    }
    return left_outputs;
  }

 private:
  /// Beside the divisor, an integer finish needs the cells only for their zero points, or to divide axis by axis.
  static bool needs_cells(const Requantization& r) {
    return r.stored_zero != 0 || r.input_zero != 0 || r.multiplier == Multiplier::per_axis;
  }

  static Stretch all_of(const Axis& axis, const Span& outputs) {
    const Taps taps = interior_taps(axis);
    return {0, 0, length(outputs), taps.cells, taps.counted};
  }
  static Stretches only(const Stretch& stretch, Offset /*end*/) { return {&stretch, &stretch + 1}; }

  /// Makes one run of rows that follow on without a gap, in the tile and in the output, and then of such planes.
  static void join_rows(Finishing& f, Stretch& rows, Stretch& columns) {
    const auto join = [&](const Finishing::Direction& direction, Offset& count) {
      const bool follows_on = direction.from == columns.windows * f.column.from &&
                              direction.to.bytes == columns.windows * f.column.to.bytes &&
                              (f.indices == nullptr || direction.to.position == columns.windows * f.column.to.position);
      if (count > 1 && !follows_on) return false;
      columns.windows *= count;
      count = 1;
      return true;
    };
    if (join(f.row, rows.windows)) join(f.plane, f.plane.count);
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  StretchList& rows_;
  StretchList& columns_;
  LaneStretchList lanes_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
