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
      // The last vector of a row overlaps the one before it.
      const Offset first = larger<Offset>(smaller(at, elements - lanes), 0);
      const Offset border_end =
          at < interior.begin ? smaller(interior.begin, elements - lanes + 1) : elements - lanes + 1;
      const Offset first_used = used;
      Offset vector = first;
      do {
        stretches_[count_++] = {used, vector, lanes, 0, 0};
        vector += lanes;
        used += lanes;
      } while (vector < border_end && used + lanes <= most_lane_counts && count_ < most_lane_stretches);
      listed_.end = smaller(vector, elements);
      list_counts(p, {outputs.begin + first / p.channels, outputs.end}, first % p.channels, {first_used, used});
    }
  }

  /// Lists counts at `places`, from channel `channel` of the first of `outputs` on. The last output fills what is left.
  void list_counts(const Problem& p, const Span& outputs, Offset channel, const Span& places) {
    // A store of a count cannot alias these copies, so they stay in registers.
    const Axis x = p.x;
    const Offset channels = p.channels;
    std::int32_t* const cells = cells_ + places.begin;
    std::int32_t* const counted = counted_ + places.begin;
    const Offset pixels = smaller((channel + length(places) - 1) / channels + 1, length(outputs));
    const auto list_pixels = [&](const auto& taps_of) NNPOOL_ALWAYS_INLINE {
      for (Offset i = 0; i < pixels; ++i) {
        const Taps taps = taps_of(outputs.begin + i);
        cells[i] = taps.cells;
        counted[i] = taps.counted;
      }
    };
    if (x.adaptive) {
      BinWalk bins(x, outputs.begin);
      list_pixels([&](Offset) { return bins.next(); });
    } else if (x.dilation == 1) {
      list_pixels([&](Offset output) { return undilated_taps(x, output); });
    } else {
      list_pixels([&](Offset output) { return taps_at(p.x, output); });
    }
    // Each pixel's counts are spread over its lanes, from the last down, until the rest are in place.
    for (Offset i = pixels - 1, end = length(places); end > i + 1 && i >= 0; --i) {
      const std::int32_t pixel_cells = cells[i];
      const std::int32_t pixel_counted = counted[i];
      for (const Offset begin = larger<Offset>(i * channels - channel, 0); end > begin; --end) {
        cells[end - 1] = pixel_cells;
        counted[end - 1] = pixel_counted;
      }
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

  /// Finishes those outputs. `f` comes with everything but its stretches. A row shorter than a vector is finished as a
  /// whole one, unless it can be joined to the next.
  bool finish(Finishing& f, const Span& rows, const Span& columns) {
    Stretch all_rows = all_of(p_.y, rows);
    Stretch all_columns = all_of(p_.x, columns);
    const bool one_row_count = has_one_count(p_, loops_, p_.y, rows);
    const bool one_column_count = has_one_count(p_, loops_, p_.x, columns);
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
    Array<Stretch, most_stretches> joined_rows, joined_columns;
    bool left_outputs = false;
    for (Offset column = by_lane ? 0 : columns.begin; column < units;) {
      f.columns = one_column_count ? only(all_columns, column = units)
                  : by_lane        ? lanes_.next(p_, loops_.lanes, columns, column)
                                   : joined(p_.x, columns_.next(p_.x, columns, column), joined_columns);
      for (Offset row = rows.begin; row < rows.end;) {
        f.rows =
            one_row_count ? only(all_rows, row = rows.end) : joined(p_.y, rows_.next(p_.y, rows, row), joined_rows);
        left_outputs = loops_.finish(p_, f) || left_outputs;
      }
    }
    return left_outputs;
  }

 private:
  /// Each bin is a stretch of its own, but to the finish neighbouring bins of one size are alike.
  static Stretches joined(const Axis& axis, Stretches stretches, Stretch* room) {
    if (!axis.adaptive) return stretches;
    Stretch* last = room;
    *last = *stretches.begin;
    for (const Stretch* bin = stretches.begin + 1; bin != stretches.end; ++bin) {
      if (bin->cells == last->cells) {
        ++last->windows;
      } else {
        *++last = *bin;
      }
    }
    return {room, last + 1};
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
