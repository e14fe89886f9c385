// Cuts a channels-last box into the pairs of output rows that row_pair.hpp describes.
//
// Windows overlap, so a max need not watch every tap for NaN to see every cell. With stride S, a loop watches only taps
// 1 to S of each window, on each axis. Those tile the input under the box, except for a rim one cell wide, which the
// driver searches itself:
//
//   r r r r r r r      This is a box of 2 by 3 windows, 3x3 with stride 2.
//   r w w w w w w      The loop watches w.
//   r w w w w w w      The driver searches r: the first row, and at stride 1 the last row too.
//   r w w w w w w      It searches the first column only for row_pair_reload. The other loops watch every column.
//   r w w w w w w
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/cache_use.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

/// Two 3x3 windows with stride 2 cover this many input rows.
inline constexpr int most_pair_rows = 5;
/// The driver has this much room for each Scale, whose type it does not know.
inline constexpr Offset largest_pair_scale_bytes = 5 * widest_vector_bytes;

/// One call of a loop: neighbouring pixels of two neighbouring output rows.
struct RowPair {
  /// The offsets of the input rows from the second, which is always a row of cells. A row of padding has the offset of
  /// its neighbour.
  Offset rows[most_pair_rows];
  /// The outputs to make in each row. There is at least a vector of channels, except for row_pair_rgb.
  Offset pixels, channels;
  /// Whether the outermost taps on each side are cells, rather than padding.
  bool has_top, has_bottom, has_left, has_right;
  /// Whether the outputs already hold the max of the window's earlier slices, to which this one is to be added.
  bool continues;
  /// Whether the tensors outgrow the caches. If so, the two addresses are those from which to prefetch the next pair's
  /// input and output.
  bool prefetches;
  std::uintptr_t next_input, next_output;
  /// Points to the reducer's Scale for the upper and the lower row, at each Place along x.
  const void* scales[2][places];
};

/// `input` points into the second input row, and `output` into the upper output row.
using RowPairLoop = bool (*)(const Problem&, const RowPair&, const void* input, void* output);

struct RowPairLoops {
  /// `general` takes any pair. `plain` may be faster, but does not mask padding, continue or prefetch.
  RowPairLoop plain, general;
  /// Writes the Scale of a footprint. It is null unless the reducer `uses_counts`.
  void (*set_scale)(const Problem&, const Footprint&, void* scale);
  /// Searches one side of the rim. It is null if no NaN can be lost there.
  bool (*holds_nan)(const void* input, Offset pixels, Offset step, Offset channels);
  Offset lanes, element_bytes, output_bytes;
  /// The output rows that a loop makes: 2, or only the upper. That takes a reducer which ignores the counts.
  Offset rows;
  /// As the reducer's trait. Padding that is read as its neighbour then needs no mask.
  bool idempotent;
};

inline namespace NNPOOL_DRIVERS {

/// Whether the windows have that side and stride, in two or more rows, with no padding but at the edges.
NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride);
/// Whether row_pair_tile beats the kernels after it. Those that watch for NaN are the easier to beat.
NNPOOL_DRIVER bool row_pair_tiles_pay(const Problem& p, Offset element_bytes, bool watches);
/// Drives row_pair_registers and row_pair_rgb.
NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops);
/// Drives row_pair_tile, with at most `most_channels` in a call.
NNPOOL_DRIVER bool run_row_pair_tiles(const Problem& p, const Job& job, const RowPairLoops& loops,
                                      Offset most_channels);
/// Drives row_pair_reload. Each call has windows that are alike along x.
NNPOOL_DRIVER bool run_row_pair_reloads(const Problem& p, const Job& job, const RowPairLoops& loops);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// On one axis, the cells under `outputs`, and those of them that a loop watches for NaN.
struct Coverage {
  Span cells, watched;

  Coverage(const Axis& axis, const Span& outputs) {
    const Offset first = static_cast<Offset>(window_start(axis, outputs.begin));
    const Offset last = static_cast<Offset>(window_start(axis, outputs.end - 1));
    cells = {larger<Offset>(first, 0), last + smaller(axis.kernel, axis.input - last)};
    watched = {first + 1, last + smaller(1 + axis.stride, axis.input - last)};
  }
};

/// Keeps a RowPair up to date as a driver chooses a slice, then rows, then columns, and calls the loop on it.
class RowPairSchedule {
 public:
  RowPairSchedule(const Problem& p, const Job& job, const RowPairLoops& loops, bool prefetches)
      : p_(p), job_(job), loops_(loops) {
    NNPOOL_ASSERT(length(job.box.y) >= loops.rows && length(job.box.x) == p.x.output);
    pair_.prefetches = prefetches;
  }

  /// Makes each slice of the box current in turn, and calls visit(). `watches_columns` is false for a loop that leaves
  /// the first column to the driver.
  template <class Visitor>
  NNPOOL_INLINE bool run(bool watches_columns, const Visitor& visit) {
    const Box& box = job_.box;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) {
        choose_slice(plane, z, watches_columns);
        visit();
      }
    }
    return nan_;
  }

  /// Chooses the first pair among the last `left` rows of the box. An odd last row is paired with the row before it,
  /// which is then made twice.
  NNPOOL_OUTLINE void choose_rows(Offset left) {
    const Axis& axis = p_.y;
    const Offset y = job_.box.y.end - larger(left, loops_.rows);
    const Offset second = static_cast<Offset>(window_start(axis, y)) + 1;
    const Offset last = axis.kernel + (loops_.rows - 1) * axis.stride - 1;
    NNPOOL_ASSERT(last < most_pair_rows && second >= 0 && second < axis.input);
    pair_.has_top = second > 0;
    pair_.has_bottom = second <= axis.input - last;
    for (Offset i = 0; i <= last; ++i) pair_.rows[i] = (i - 1) * axis.input_step;
    if (!pair_.has_top) pair_.rows[0] = 0;
    if (!pair_.has_bottom) pair_.rows[last] = pair_.rows[last - 1];
    for (int place = 0; place < places; ++place) {
      pair_.scales[0][place] = scales_[pair_.has_top ? middle_place : first_place][place];
      pair_.scales[1][place] = scales_[pair_.has_bottom ? middle_place : last_place][place];
    }
    row_input_ = slice_input_ + second * axis.input_step;
    row_output_ = slice_output_ + y * axis.output_step;
    depth_ = 0;
  }

  /// Sets the pair's sides, and returns the coordinate of the first tap.
  NNPOOL_INLINE Offset choose_columns(const Span& outputs) {
    const Axis& axis = p_.x;
    const Offset first = static_cast<Offset>(window_start(axis, outputs.begin));
    pair_.pixels = length(outputs);
    pair_.has_left = first >= 0;
    pair_.has_right = first + (pair_.pixels - 1) * axis.stride <= axis.input - axis.kernel;
    return first;
  }

  /// Calls a loop on the chosen pair, from input column `column` and output column `x`. `plain` says that no padding
  /// needs a mask.
  NNPOOL_INLINE void reduce(bool plain, Offset column, Offset x, const Span& channels) {
    const Offset bytes = loops_.element_bytes;
    pair_.channels = length(channels);
    if (pair_.prefetches) {
      // The loop asks for the next pair's new rows in order, at the pace at which it crosses its own. For each of the
      // `done` elements of one output row, there are 2 * stride * stride new input elements and 2 output elements.
      const std::int64_t stride = p_.y.stride;
      const std::int64_t done = x * p_.channels + (channels.begin - job_.box.channels.begin) * p_.x.output;
      const auto address = [&](const void* tensor, std::int64_t offset, Offset size) {
        return address_of(static_cast<const char*>(tensor), static_cast<Offset>(offset * size));
      };
      pair_.next_input =
          address(job_.input, row_input_ + (stride + 2) * p_.y.input_step + 2 * stride * stride * done, bytes);
      pair_.next_output = address(job_.output, row_output_ + 2 * (done + p_.y.output_step), loops_.output_bytes);
    }
    const RowPairLoop loop = plain && !pair_.prefetches && !pair_.continues ? loops_.plain : loops_.general;
    const Offset input = row_input_ + column * p_.x.input_step + channels.begin;
    const Offset output = row_output_ + x * p_.x.output_step + channels.begin;
    nan_ =
        loop(p_, pair_, advanced(job_.input, input, bytes), advanced(job_.output, output, loops_.output_bytes)) || nan_;
  }

  /// Whether there is another slice under the current outputs, which then becomes the one to reduce.
  NNPOOL_INLINE bool choose_deeper() {
    pair_.continues = ++depth_ < slices_;
    row_input_ += p_.z.tap_step;
    return pair_.continues;
  }

  RowPair& pair() { return pair_; }

 private:
  NNPOOL_OUTLINE void choose_slice(Offset plane, Offset z, bool watches_columns) {
    const Taps depth = taps_at(p_.z, z);
    slice_input_ = plane * p_.input_plane_step + depth.first * p_.z.input_step;
    slice_output_ = output_offset(p_, plane, z, 0, 0);
    if (loops_.set_scale != nullptr && (depth.cells != slices_ || depth.counted != counted_slices_)) {
      const auto taps = [](const Axis& axis, int place) {
        return taps_at(axis, place == first_place  ? 0
                             : place == last_place ? axis.output - 1
                                                   : smaller(axis.interior_begin, axis.output - 1));
      };
      const Taps columns[] = {taps(p_.x, first_place), taps(p_.x, middle_place), taps(p_.x, last_place)};
      for (int row = 0; row < places; ++row) {
        const Taps height = taps(p_.y, row);
        for (int i = 0; i < places; ++i)
          loops_.set_scale(p_, footprint_of({depth, height, columns[i]}), scales_[row][i]);
      }
    }
    slices_ = depth.cells;
    counted_slices_ = depth.counted;
    for (Offset i = 0; loops_.holds_nan != nullptr && i < depth.cells; ++i) {
      nan_ = nan_ || rim_holds_nan(slice_input_ + i * p_.z.tap_step, watches_columns);
    }
  }

  bool rim_holds_nan(Offset slice, bool watches_columns) const {
    const Box& box = job_.box;
    const Coverage rows(p_.y, box.y);
    const Coverage columns(p_.x, box.x);
    const auto line = [&](Offset y, const Span& along, Offset step) {
      const Offset first = slice + y * p_.y.input_step + columns.cells.begin * p_.x.input_step + box.channels.begin;
      return loops_.holds_nan(advanced(job_.input, first, loops_.element_bytes), length(along), step,
                              length(box.channels));
    };
    return (!watches_columns && columns.cells.begin < columns.watched.begin &&
            line(rows.cells.begin, rows.cells, p_.y.input_step)) ||
           (rows.watched.end < rows.cells.end && line(rows.watched.end, columns.cells, p_.x.input_step)) ||
           (rows.cells.begin < rows.watched.begin && line(rows.cells.begin, columns.cells, p_.x.input_step));
  }

  /// The Scales, by the Place of the row and then of the column.
  alignas(widest_vector_bytes) Array<Array<Array<unsigned char, largest_pair_scale_bytes>, places>, places> scales_;
  const Problem& p_;
  const Job& job_;
  const RowPairLoops& loops_;

  RowPair pair_ = {};
  /// The offsets of the current slice, and of the second input row and the upper output row of the current pair.
  Offset slice_input_ = 0, slice_output_ = 0, row_input_ = 0, row_output_ = 0;
  /// The window's cells and counted taps along z, and the number of the slice being reduced.
  Offset slices_ = 0, counted_slices_ = 0, depth_ = 0;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride) {
  if (p.y.output < 2 || !is_walkable(p, kernel, stride)) return false;
  return kernel == 2 || (has_sure_centre(p.y) && has_sure_centre(p.x));
}

NNPOOL_DRIVER bool row_pair_tiles_pay(const Problem& p, Offset element_bytes, bool watches) {
  if (p.x.input_step % (conflicting_pixel_bytes / element_bytes) == 0) return true;
  const Offset lines = p.channels * element_bytes / cache_line_bytes;
  if (p.x.kernel == 2) return lines > least_tiled_pixel_lines;
  if (lines < (element_bytes == 1 ? 2 : 1) * least_tiled_pixel_lines) return false;
  return outgrows_caches(p, element_bytes, walked_tensor_bytes) || (watches && p.x.input >= least_tiled_row_pixels);
}

NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops) {
  const Offset bytes = loops.element_bytes;
  // A walk takes two vectors of channels. If those are not whole cache lines, it shares lines with the next walk.
  const bool shares_lines =
      p.x.stride == 1 && p.channels > 2 * loops.lanes &&
      (2 * loops.lanes * bytes < cache_line_bytes || p.x.input_step * bytes % cache_line_bytes != 0);
  RowPairSchedule schedule(p, job, loops, outgrows_caches(p, bytes));
  return schedule.run(true, [&]() NNPOOL_ALWAYS_INLINE {
    for (Offset left = length(job.box.y); left > 0; left -= loops.rows) {
      schedule.choose_rows(left);
      for (Offset x = 0, end = 0; x < p.x.output; x = end) {
        end = shares_lines && p.x.output - x > shared_walk_pixels * 3 / 2 ? x + shared_walk_pixels : p.x.output;
        const Offset column = larger<Offset>(schedule.choose_columns({x, end}), 0);
        schedule.reduce(schedule.pair().has_top && schedule.pair().has_bottom, column, x, job.box.channels);
      }
    }
  });
}

NNPOOL_DRIVER bool run_row_pair_tiles(const Problem& p, const Job& job, const RowPairLoops& loops,
                                      Offset most_channels) {
  const Span& all = job.box.channels;
  RowPairSchedule schedule(p, job, loops, false);
  const Offset column = larger<Offset>(schedule.choose_columns({0, p.x.output}), 0);
  return schedule.run(true, [&]() NNPOOL_ALWAYS_INLINE {
    for (Offset channels = length(all); channels > 0; channels -= most_channels) {
      for (Offset left = length(job.box.y); left > 0; left -= loops.rows) {
        schedule.choose_rows(left);
        schedule.reduce(true, column, 0, next_piece(all, channels, most_channels));
      }
    }
  });
}

NNPOOL_DRIVER bool run_row_pair_reloads(const Problem& p, const Job& job, const RowPairLoops& loops) {
  const Span& all = job.box.channels;
  RowPairSchedule schedule(p, job, loops, outgrows_caches(p, loops.element_bytes, unaided_stream_bytes));
  RowPair& pair = schedule.pair();
  return schedule.run(false, [&]() NNPOOL_ALWAYS_INLINE {
    for (Offset left = length(job.box.y); left > 0; left -= loops.rows) {
      schedule.choose_rows(left);
      do {
        for (Offset x = 0, end = 0; x < p.x.output; x = end) {
          end = end_of_alike(p.x, x, p.x.output);
          const Offset column = schedule.choose_columns({x, end});
          const bool unpadded = pair.has_top && pair.has_bottom && pair.has_left && pair.has_right;
          schedule.reduce(unpadded || loops.idempotent, column, x, all);
        }
      } while (schedule.choose_deeper());
    }
  });
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
