// Cuts a channels-last box into the pairs of output rows that row_pair.hpp describes.
//
// Windows overlap, so a max need not watch every tap for NaN to see every cell. With stride S, a loop watches only rows
// 1 to S of each window. Those tile the input under the box, except for a rim, which the driver searches itself. The
// rim is the first row, and at stride 1 the last row too.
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
  /// its neighbour. In a mirrored pair, the first row is the same as the last.
  Offset rows[most_pair_rows];
  /// The offset of the lower output row from the upper. It is 0 where the two are one.
  Offset down;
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
  /// `general` takes any pair. `plain` may be faster, but does not mask padding or prefetch.
  RowPairLoop plain, general;
  /// Takes any pair of one vector of channels. It is null unless the other two walk two vectors at a time.
  RowPairLoop narrow;
  /// Writes the Scale of a footprint. It is null unless the reducer `uses_counts`.
  void (*set_scale)(const Problem&, const Footprint&, void* scale);
  /// Searches one row of the rim. It is null if no NaN can be lost there.
  bool (*holds_nan)(const void* input, Offset pixels, Offset step, Offset channels);
  Offset lanes, element_bytes, output_bytes;
};

inline namespace NNPOOL_DRIVERS {

/// Whether the windows have that side and stride, in two or more rows, with no padding but at the edges.
NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride);
/// Whether row_pair_tile beats the kernels after it. Those that watch for NaN are the easier to beat.
NNPOOL_DRIVER bool row_pair_tiles_pay(const Problem& p, Offset element_bytes, bool watches);
/// The same for row_pair_strided.
NNPOOL_DRIVER bool strided_tiles_pay(const Problem& p, Offset lanes, Offset element_bytes);
/// Drives row_pair_registers and row_pair_rgb.
NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops);
/// Drives row_pair_tile and row_pair_strided, with at most `most_channels` in a call.
NNPOOL_DRIVER bool run_row_pair_tiles(const Problem& p, const Job& job, const RowPairLoops& loops,
                                      Offset most_channels);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// The rows of cells under `outputs`, and those of them that a loop watches for NaN.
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
    NNPOOL_ASSERT(length(job.box.y) >= 2 && length(job.box.x) == p.x.output);
    pair_.prefetches = prefetches;
  }

  /// Makes each slice of the box current in turn, and calls visit().
  template <class Visitor>
  NNPOOL_INLINE bool run(const Visitor& visit) {
    const Box& box = job_.box;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for (Offset z = box.z.begin; z < box.z.end; ++z) {
        choose_slice(plane, z);
        visit();
      }
    }
    return nan_;
  }

  /// Chooses the first pair among the last `left` rows of the box.
  NNPOOL_OUTLINE void choose_rows(Offset left) {
    const Axis& axis = p_.y;
    const Offset y = job_.box.y.end - larger<Offset>(left, 2);
    const Offset second = static_cast<Offset>(window_start(axis, y)) + 1;
    const Offset last = axis.kernel + axis.stride - 1;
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
    pair_.down = axis.output_step;
    row_input_ = slice_input_ + second * axis.input_step;
    row_output_ = slice_output_ + y * axis.output_step;
    depth_ = 0;
    if (left == 1) mirror_lower_row(last);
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

  /// Calls a loop on the chosen pair, from input column `column` and output column `x`.
  NNPOOL_INLINE void reduce(RowPairLoop loop, Offset column, Offset x, const Span& channels) {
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
    const Offset input = row_input_ + column * p_.x.input_step + channels.begin;
    const Offset output = row_output_ + x * p_.x.output_step + channels.begin;
    nan_ =
        loop(p_, pair_, advanced(job_.input, input, bytes), advanced(job_.output, output, loops_.output_bytes)) || nan_;
  }

  /// Whether there is another slice under the current outputs, which then becomes the one to reduce.
  NNPOOL_INLINE bool choose_deeper() {
    pair_.continues = ++depth_ < slices_;
    if (pair_.continues) row_input_ += p_.z.tap_step;
    return pair_.continues;
  }

  const RowPair& pair() const { return pair_; }

 private:
  /// An odd last row is the lower of a pair whose upper is made already. Its mirror image takes the upper's place, so
  /// that no input row is fetched again. `last` is the number of the pair's last input row.
  void mirror_lower_row(Offset last) {
    if (p_.y.stride == 2) {
      const Offset second = pair_.rows[3];
      for (Offset i = 2; i <= last; ++i) pair_.rows[i] -= second;
      row_input_ += second;
    }
    pair_.rows[0] = pair_.rows[last];
    pair_.has_top = pair_.has_bottom;
    for (int place = 0; place < places; ++place) pair_.scales[0][place] = pair_.scales[1][place];
    row_output_ += pair_.down;
    pair_.down = 0;
  }

  NNPOOL_OUTLINE void choose_slice(Offset plane, Offset z) {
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
      nan_ = nan_ || rim_holds_nan(slice_input_ + i * p_.z.tap_step);
    }
  }

  bool rim_holds_nan(Offset slice) const {
    const Box& box = job_.box;
    const Coverage rows(p_.y, box.y);
    const Span columns = cells_under(p_.x, box.x);
    const auto row_holds_nan = [&](Offset y) {
      const Offset first = slice + y * p_.y.input_step + columns.begin * p_.x.input_step + box.channels.begin;
      return loops_.holds_nan(advanced(job_.input, first, loops_.element_bytes), length(columns), p_.x.input_step,
                              length(box.channels));
    };
    return (rows.watched.end < rows.cells.end && row_holds_nan(rows.watched.end)) ||
           (rows.cells.begin < rows.watched.begin && row_holds_nan(rows.cells.begin));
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

NNPOOL_DRIVER bool strided_tiles_pay(const Problem& p, Offset lanes, Offset element_bytes) {
  const Offset lines = (p.channels * element_bytes - 1) / cache_line_bytes + 1;
  if (p.z.kernel > 1) return lines >= least_deep_strided_lines;
  if (p.y.output < least_strided_rows) return false;
  if (lines >= (element_bytes == 1 ? least_strided_byte_lines : least_strided_lines)) return true;
  return p.channels > 2 * lanes && outgrows_caches(p, element_bytes, strided_walk_bytes);
}

NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops) {
  const Offset bytes = loops.element_bytes;
  // A walk takes two vectors of channels. If those are not whole cache lines, it shares lines with the next walk.
  const bool shares_lines =
      p.x.stride == 1 && p.channels > 2 * loops.lanes &&
      (2 * loops.lanes * bytes < cache_line_bytes || p.x.input_step * bytes % cache_line_bytes != 0);
  // An odd last vector walks alone.
  const Span& all = job.box.channels;
  const Offset before_last = (length(all) - 1) & -loops.lanes;
  const bool is_odd = loops.narrow != nullptr && (before_last & loops.lanes) == 0;
  const Span paired = {all.begin, is_odd ? all.begin + before_last : all.end};
  RowPairSchedule schedule(p, job, loops, outgrows_caches(p, bytes));
  const RowPair& pair = schedule.pair();
  return schedule.run([&]() NNPOOL_ALWAYS_INLINE {
    for (Offset left = length(job.box.y); left > 0; left -= 2) {
      schedule.choose_rows(left);
      const bool is_plain = pair.has_top && pair.has_bottom && !pair.prefetches;
      for (Offset x = 0, end = 0; x < p.x.output; x = end) {
        end = shares_lines && p.x.output - x > shared_walk_pixels * 3 / 2 ? x + shared_walk_pixels : p.x.output;
        const Offset column = larger<Offset>(schedule.choose_columns({x, end}), 0);
        if (length(paired) > 0) schedule.reduce(is_plain ? loops.plain : loops.general, column, x, paired);
        if (paired.end < all.end) schedule.reduce(loops.narrow, column, x, {all.end - loops.lanes, all.end});
      }
    }
  });
}

NNPOOL_DRIVER bool run_row_pair_tiles(const Problem& p, const Job& job, const RowPairLoops& loops,
                                      Offset most_channels) {
  const Span& all = job.box.channels;
  RowPairSchedule schedule(p, job, loops, false);
  const Offset column = larger<Offset>(schedule.choose_columns({0, p.x.output}), 0);
  return schedule.run([&]() NNPOOL_ALWAYS_INLINE {
    for (Offset channels = length(all); channels > 0; channels -= most_channels) {
      // A last piece of less than a vector overlaps the one before it.
      const Span piece = next_piece(all, larger(channels, loops.lanes), most_channels);
      for (Offset left = length(job.box.y); left > 0; left -= 2) {
        schedule.choose_rows(left);
        do {
          schedule.reduce(loops.general, column, 0, piece);
        } while (schedule.choose_deeper());
      }
    }
  });
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
