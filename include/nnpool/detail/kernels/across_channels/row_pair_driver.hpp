// Cuts a channels-last box into the row pairs of slide.hpp and stacked.hpp, and watches for NaN where they do not.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {

inline constexpr int most_pair_rows = 5;
inline constexpr Offset largest_pair_scale_bytes = 5 * widest_vector_bytes;

/// Neighbouring pixels of two neighbouring output rows.
struct RowPair {
  /// The offsets of the input rows from the second. A row of padding is read as its neighbour.
  Offset rows[most_pair_rows];
  Offset pixels, channels;
  /// Whether the outermost taps on each side are cells.
  bool has_top, has_bottom, has_left, has_right;
  /// The outputs hold the max of the window's earlier slices.
  bool continues;
  /// Set for a tensor that outgrows the caches, with the addresses of the next pair's input and output.
  bool prefetches;
  std::uintptr_t next_input, next_output;
  /// For each of the two rows, the Scale at each Place.
  const void* scales[2][places];
};

/// `input` is a cell of the second input row.
using RowPairLoop = bool (*)(const Problem&, const RowPair&, const void* input, void* output);

struct RowPairLoops {
  /// `plain` takes no padding that must be masked, and neither continues nor prefetches.
  RowPairLoop plain, general;
  /// Each is null for the reducers that have no use for it.
  void (*set_scale)(const Problem&, const Footprint&, void* scale);
  bool (*holds_nan)(const void* input, Offset pixels, Offset step, Offset channels);
  Offset lanes, element_bytes;
  /// The output rows that a loop makes: 2, or the upper alone for a reducer with no Scale.
  Offset rows;
  /// The reducer's trait: padding that is read as its neighbour needs no mask.
  bool idempotent;
};

inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride);
NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops);
NNPOOL_DRIVER bool run_row_pair_tiles(const Problem& p, const Job& job, const RowPairLoops& loops,
                                      Offset most_channels);
NNPOOL_DRIVER bool run_row_pair_reloads(const Problem& p, const Job& job, const RowPairLoops& loops);

}  // namespace NNPOOL_DRIVERS

#ifdef NNPOOL_DEFINE_DRIVERS
inline namespace NNPOOL_KERNELS {

/// The kernels watch a stride's worth of each window's taps, from the second on. That tiles the cells under
/// `outputs`, but for one at each end.
struct Coverage {
  Span cells, watched;

  Coverage(const Axis& axis, const Span& outputs) {
    const Offset first = outputs.begin * axis.stride - axis.pad_begin;
    const Offset last = (outputs.end - 1) * axis.stride - axis.pad_begin;
    cells = {larger<Offset>(first, 0), last + smaller(axis.kernel, axis.input - last)};
    watched = {first + 1, last + smaller(1 + axis.stride, axis.input - last)};
  }
};

class RowPairSchedule {
 public:
  RowPairSchedule(const Problem& p, const Job& job, const RowPairLoops& loops, bool prefetches)
      : p_(p), job_(job), loops_(loops) {
    pair_.prefetches = prefetches;
  }

  /// Calls visit() once each slice is current. `watches_columns` is false where the first column goes unwatched.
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

  /// For the last `left` rows of the box. An odd last row shares its pair with the row before it.
  NNPOOL_OUTLINE void choose_rows(Offset left) {
    const Axis& axis = p_.y;
    const Offset y = job_.box.y.end - larger(left, loops_.rows);
    const Offset second = y * axis.stride - axis.pad_begin + 1;
    const Offset last = axis.kernel + (loops_.rows - 1) * axis.stride - 1;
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
    const Offset first = outputs.begin * axis.stride - axis.pad_begin;
    pair_.pixels = length(outputs);
    pair_.has_left = first >= 0;
    pair_.has_right = first + (pair_.pixels - 1) * axis.stride <= axis.input - axis.kernel;
    return first;
  }

  NNPOOL_INLINE void reduce(bool plain, Offset column, Offset x, const Span& channels) {
    const Offset bytes = loops_.element_bytes;
    pair_.channels = length(channels);
    if (pair_.prefetches) {
      // The kernel asks for the next pair's new rows in order, at the pace at which it crosses its own.
      const std::int64_t stride = p_.y.stride;
      const std::int64_t done = x * p_.channels + (channels.begin - job_.box.channels.begin) * p_.x.output;
      const auto address = [&](const void* tensor, std::int64_t offset) {
        return address_of(static_cast<const char*>(tensor), static_cast<Offset>(offset * bytes));
      };
      pair_.next_input = address(job_.input, row_input_ + (stride + 2) * p_.y.input_step + 2 * stride * stride * done);
      pair_.next_output = address(job_.output, row_output_ + 2 * (done + p_.y.output_step));
    }
    nan_ = (plain && !pair_.prefetches && !pair_.continues ? loops_.plain : loops_.general)(
               p_, pair_, advanced(job_.input, row_input_ + column * p_.x.input_step + channels.begin, bytes),
               advanced(job_.output, row_output_ + x * p_.x.output_step + channels.begin, bytes)) ||
           nan_;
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

  /// By the Place of the row, and of the column.
  alignas(widest_vector_bytes) Array<Array<Array<unsigned char, largest_pair_scale_bytes>, places>, places> scales_;
  const Problem& p_;
  const Job& job_;
  const RowPairLoops& loops_;

  RowPair pair_ = {};
  Offset slice_input_ = 0, slice_output_ = 0, row_input_ = 0, row_output_ = 0;
  /// The window's slices, those that count, and the current one.
  Offset slices_ = 0, counted_slices_ = 0, depth_ = 0;
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS

// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride) {
  return p.y.output >= 2 && is_walkable(p, kernel, stride) &&
         (kernel < 3 || (has_sure_centre(p.y) && has_sure_centre(p.x)));
}

NNPOOL_DRIVER bool run_row_pair_walks(const Problem& p, const Job& job, const RowPairLoops& loops) {
  const Span& all = job.box.channels;
  const Offset bytes = loops.element_bytes;
  // A walk that shares cache lines with the next is kept short enough that they are still there.
  const bool shares_lines =
      p.x.stride == 1 && p.channels > 2 * loops.lanes &&
      (2 * loops.lanes * bytes < cache_line_bytes || p.x.input_step * bytes % cache_line_bytes != 0);
  // On short rows, a few cache lines of channels go down the whole slice, so that the shared rows stay in cache.
  const Offset block = p.x.input <= short_row_pixels && p.x.stride == 1 ? short_row_block_bytes / bytes : unlimited;
  RowPairSchedule schedule(p, job, loops, outgrows_caches(p, bytes));
  return schedule.run(true, [&]() NNPOOL_ALWAYS_INLINE {
    for (Offset c = all.begin, channels = 0; c < all.end; c += channels) {
      channels = all.end - c - loops.lanes < block ? all.end - c : block;
      for (Offset left = length(job.box.y); left > 0; left -= loops.rows) {
        schedule.choose_rows(left);
        for (Offset x = 0, end = 0; x < p.x.output; x = end) {
          end = shares_lines && p.x.output - x > shared_walk_pixels * 3 / 2 ? x + shared_walk_pixels : p.x.output;
          const Offset column = larger<Offset>(schedule.choose_columns({x, end}), 0);
          schedule.reduce(schedule.pair().has_top && schedule.pair().has_bottom, column, x, {c, c + channels});
        }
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
  const bool is_one_run = p.x.stride == 1 && p.x.input_step == length(all) && p.x.output_step == length(all);
  // The hardware keeps up with forward streams for longer than with walks.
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
          if (is_one_run) pair.pixels = 1;
          schedule.reduce(unpadded || loops.idempotent, column, x, is_one_run ? Span{0, (end - x) * p.channels} : all);
        }
      } while (schedule.choose_deeper());
    }
  });
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
