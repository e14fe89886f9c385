// The general kernel's method for windows so large that a tile holds few of them. It takes the width first, which
// reads the input in place and so needs no room for a window, and then goes down the rows with running results.
//
// A band is the output rows whose windows all hold one same input row. It is cut into leaves of a few rows:
//
//   leaf 0   <------|---->                One running result goes up from that row. Each leaf's value waits in the
//   leaf 1      <---|------->             leaf's own outputs as raw bytes, or else in the tile.
//   leaf 2         <|---------->          Another then goes down. The two make the rows that a leaf's windows share.
//
// So each input row is read about three times, however tall the window, and nothing is subtracted.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/row_by_row_shape.hpp"
#include "nnpool/detail/kernels/any_layout/tile_output.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The windows of one band. It numbers them from 0, and numbers only the input rows that its phase has taps on.
class RowBand {
 public:
  RowBand() = default;
  /// It has every output of that phase within `outputs`, starting with the first.
  RowBand(const Axis& y, const RowByRowShape& shape, const Span& outputs)
      : windows((length(outputs) - 1) / shape.phases + 1),
        first_output_(outputs.begin),
        phases_(shape.phases),
        stride_(shape.phase_stride),
        dilation_(y.dilation) {
    const Taps taps = taps_at(y, outputs.begin);
    origin_ = taps.first % y.dilation;
    input_rows = (y.input - origin_ - 1) / y.dilation + 1;
    start_ = windows == 1 ? taps.first / y.dilation : (window_start(y, outputs.begin) - origin_) / y.dilation;
    taps_ = windows == 1 ? taps.cells : y.kernel;
  }

  /// These two bound the rows under a window.
  Offset first_row(Offset window) const { return static_cast<Offset>(larger<std::int64_t>(start(window), 0)); }
  Offset end_row(Offset window) const {
    return static_cast<Offset>(smaller<std::int64_t>(start(window) + taps_, input_rows));
  }

  /// These two give coordinates in the tensors.
  Offset output(Offset window) const { return first_output_ + window * phases_; }
  Offset input(Offset row) const { return origin_ + row * dilation_; }

  Offset windows, input_rows;

 private:
  std::int64_t start(Offset window) const { return start_ + std::int64_t{window} * stride_; }

  Offset first_output_, phases_, stride_, dilation_, origin_, taps_;
  std::int64_t start_;
};

class RowByRowWalk {
 public:
  RowByRowWalk(const Problem& p, const Job& job, const GeneralLoops& loops, Fill fill, Along along, char* tile)
      : p_(p),
        job_(job),
        loops_(loops),
        fill_(fill),
        shape_(p, loops, along),
        tile_(tile),
        writer_(p, job, loops, fill, staging_, tile, rows_, columns_) {
    // Rows shorter than a vector are staged where the overlay works.
    staging_.parts.lines = staging_.parts.results = shape_.lines * shape_.pitch;
    // Lines are combined in whole groups, which may reach past their results.
    builtin::fill_bytes(tile, 0, general_tile_bytes);
  }

  bool run() {
    const Box& box = job_.box;
    const Offset period = shape_.period(p_.y);
    for (plane_ = box.planes.begin; plane_ < box.planes.end; ++plane_) {
      for (z_ = box.z.begin; z_ < box.z.end; ++z_) {
        for_each_piece(box.y, period, [&](Span rows) NNPOOL_ALWAYS_INLINE {
          // A repair's box ignores the granules, and must not change the order of the additions.
          if (loops_.mends_outputs) {
            rows.begin -= rows.begin % period;
            rows.end = rows.begin + smaller(period, p_.y.output - rows.begin);
          }
          for (Offset phase = 0; phase < smaller(shape_.phases, length(rows)); ++phase)
            reduce_band({rows.begin + phase, rows.end});
        });
      }
    }
    return needs_repair_;
  }

 private:
  /// The seed is line 0, and the running result starts here.
  static constexpr Offset first_running = 1;

  char* line(Offset number) const { return tile_ + number * shape_.pitch; }
  Offset pixel_bytes() const { return length(channels_) * loops_.tile.bytes; }

  NNPOOL_OUTLINE void reduce_band(const Span& rows) {
    const Box& box = job_.box;
    band_ = RowBand(p_.y, shape_, rows);
    for_each_piece(box.x, shape_.columns, [&](const Span& columns) NNPOOL_ALWAYS_INLINE {
      outputs_ = columns;
      for (Offset left = length(box.channels); left > 0; left -= shape_.channels) {
        channels_ = next_piece(box.channels, left, shape_.channels);
        if (fill_ == Fill::channels) channels_.begin = smaller(channels_.begin, channels_.end - loops_.lanes);
        if (shape_.rows > 1) {
          reduce_piece();
        } else {
          reduce_rows(band_.first_row(0), 1, band_.end_row(0) - band_.first_row(0), 0);
          finish({0, 1}, 0);
        }
      }
    });
  }

  /// The first leaf is the short one, since its value never waits.
  NNPOOL_OUTLINE void reduce_piece() {
    const Offset lanes = round_up(length(outputs_) * length(channels_), loops_.tile.width * loops_.lanes);
    whole_line_ =
        sweep_over({one_place, vectors_over(loops_, lanes, {loops_.tile.bytes, 0})}, loops_.tile.width, false);

    blocks_ = held_ = 0;
    for (Offset end = band_.windows, taken = band_.end_row(0); end > 0; end -= leaf_rows) {
      const Offset top = band_.first_row(end - 1);
      add_rows({top, taken});
      taken = top;
      combine_lines(first_running, held_, 0);
      if (end > leaf_rows) move_seed(end - leaf_rows, true);
    }

    blocks_ = held_ = 0;
    for (Span leaf = {0, (band_.windows - 1) % leaf_rows + 1}; leaf.begin < band_.windows;
         leaf = {leaf.end, leaf.end + leaf_rows}) {
      if (leaf.begin > 0) move_seed(leaf.begin, false);
      reduce_leaf(leaf, smaller(leaf.end, band_.windows - 1));
    }
  }

  /// The seed must hold the rows above the band's shared one. The running result goes on to the end of window `next`.
  void reduce_leaf(const Span& leaf, Offset next) {
    const Offset later = first_running + held_;
    const Offset results = later + leaf_rows;
    const Offset last = length(leaf) - 1;
    if (held_ > 0) combine_lines(0, 1 + held_, 0);

    // Each of these lists has the rows at which neighbouring windows end, or start.
    Array<Offset, leaf_rows + 1> bounds;
    Offset later_steps = 0;
    bounds[0] = band_.end_row(leaf.begin);
    for (; leaf.begin + later_steps < next && bounds[later_steps] < band_.input_rows; ++later_steps)
      bounds[later_steps + 1] = band_.end_row(leaf.begin + later_steps + 1);
    reduce_steps(bounds, later_steps, later);
    Offset earlier_steps = 0;
    bounds[last] = band_.first_row(leaf.end - 1);
    for (; earlier_steps < last && bounds[last - earlier_steps] > 0; ++earlier_steps)
      bounds[last - earlier_steps - 1] = band_.first_row(leaf.end - earlier_steps - 2);
    reduce_steps(bounds + (last - earlier_steps), earlier_steps, results + last - earlier_steps);

    const Band band = {{{line(results + last), 0}, 0, earlier_steps},
                       {{line(later - 1), 0}, 0, later_steps},
                       {shape_.pitch, 0},
                       line(results),
                       length(leaf),
                       shape_.pitch,
                       line(0)};
    loops_.tile.band(p_, band, whole_line_);
    finish(leaf, results);
    if (later_steps > 0) add_block(later_steps);
  }

  /// Reduces the rows between each two of `bounds` into one line, from `target` on. Only padding makes them uneven.
  void reduce_steps(const Offset* bounds, Offset steps, Offset target) {
    for (Offset first = 0, end = 0; first < steps; first = end) {
      const Offset height = bounds[first + 1] - bounds[first];
      while (end < steps && bounds[end + 1] - bounds[end] == height) ++end;
      reduce_rows(bounds[first], end - first, height, target + first);
    }
  }

  /// Reduces a few groups of `height` rows along the width, each into one line from `target` on.
  NNPOOL_OUTLINE void reduce_rows(Offset first_row, Offset groups, Offset height, Offset target) {
    const InputSteps steps = input_steps(p_, loops_, fill_);
    const Taps slices = taps_at(p_.z, z_);
    const Depth depth = {slices.cells, height, tap_of(p_.z, steps.slice), tap_of(p_.y, steps.row)};
    const Step group = groups > 1 ? height * depth.row_step : Step{};
    const Step channel = {loops_.input.bytes, 0};
    const Cursor first = Cursor{static_cast<const char*>(job_.input), 0} +
                         (plane_ * steps.plane + slices.first * steps.slice + band_.input(first_row) * steps.row +
                          channels_.begin * channel);
    if (shape_.overlay.taps > 0) {
      OverlayReducer overlay(p_, loops_, shape_.overlay, line(shape_.lines), outputs_);
      for (Offset i = 0; i < groups; ++i) note(overlay.reduce(first + i * group, depth, line(target + i)));
      return;
    }
    const AxisPass pass = {first, 0, line(target), steps.column, pixel_bytes(), depth};
    const Grid grid = {evenly(groups, group, shape_.pitch), vectors_over(loops_, length(channels_), channel)};
    note(AxisDriver(p_, loops_, loops_.input, pass, grid)
             .reduce(p_.x, outputs_, shape_.sharing, columns_, pass.target + length(outputs_) * pixel_bytes()));
  }

  void combine_lines(Offset first, Offset count, Offset target) const {
    const Reducing window = {{line(first), 0},          line(target), {shape_.pitch, 0}, count, no_depth,
                             float_budget::chain_levels};
    loops_.tile.shallow[count <= most_unrolled_taps ? count : 0](p_, window, whole_line_);
  }

  /// Adds input rows to the running result. Pixels need several lines to keep the accumulators busy.
  void add_rows(Span rows) {
    while (length(rows) > 0) {
      const Offset groups = shape_.overlay.taps > 0 ? 1 : smaller(length(rows), leaf_rows);
      const Offset height = shape_.takes_groups() ? length(rows) / groups : 1;
      reduce_rows(rows.begin, groups, height, first_running + held_);
      add_block(groups);
      rows.begin += groups * height;
    }
  }

  /// Adds to the running result the lines that follow it. A float sum counts its blocks as digits do, with a line for
  /// each digit that is not 0, so that no row goes through many additions.
  void add_block(Offset lines) {
    if (lines > 1) combine_lines(first_running + held_, lines, first_running + held_);
    ++held_;
    const Offset radix = loops_.inexact ? running_radix : unlimited;
    for (Offset digits = blocks_++;; digits /= radix) {
      if (digits % radix != 0) {
        --held_;
        combine_lines(first_running + held_ - 1, 2, first_running + held_ - 1);
      }
      if (digits % radix != radix - 1) break;
    }
    NNPOOL_ASSERT(held_ <= shape_.running_lines);
  }

  /// Copies the seed to or from where it waits for the leaf that starts with that window. In the output, each of the
  /// leaf's rows takes as much as it can.
  NNPOOL_OUTLINE void move_seed(Offset window, bool to_wait) const {
    if (shape_.waiting_lines > 0) {
      const Offset waiting = shape_.lines - 1 - (window - 1) / leaf_rows;
      return combine_lines(to_wait ? 0 : waiting, 1, to_wait ? waiting : 0);
    }
    const Offset columns = length(outputs_);
    const Offset part = length(channels_) * smaller(loops_.output_bytes, loops_.tile.bytes);
    const Offset pixel = p_.x.output_step * loops_.output_bytes;
    for (Offset share = 0; share < general_tile_bytes; share += loops_.tile_bytes) {
      for (Offset done = 0; done < pixel_bytes(); done += part, ++window) {
        char* const seed = line(0) + share + done * columns;
        const Offset first = output_offset(p_, plane_, z_, band_.output(window), outputs_.begin) + channels_.begin;
        char* const output = static_cast<char*>(job_.output) + first * loops_.output_bytes;
        if (to_wait) {
          copy_pixels(seed, output, part, {{columns, part, pixel}});
        } else {
          copy_pixels(output, seed, part, {{columns, pixel, part}});
        }
      }
    }
  }

  /// Finishes those of the leaf's outputs that are in the box. Its results start at line `results`.
  NNPOOL_OUTLINE void finish(const Span& leaf, Offset results) {
    Source source = {};
    source.planes = 1;
    source.channels = length(channels_);
    const Offset neighbours = shape_.phases == 1 ? length(leaf) : 1;
    for (Offset window = leaf.begin; window < leaf.end; window += neighbours, results += neighbours) {
      const Offset y = band_.output(window);
      const Span rows = {larger(y, job_.box.y.begin), smaller(y + neighbours, job_.box.y.end)};
      if (length(rows) <= 0) continue;
      note(writer_.write({{plane_, plane_ + 1}, z_, rows, outputs_, channels_}, source, taps_at(p_.z, z_),
                         {line(results + rows.begin - y), shape_.pitch, pixel_bytes()}));
    }
  }

  void note(bool needs_repair) { needs_repair_ = needs_repair_ || needs_repair; }

  const Problem& p_;
  const Job& job_;
  const GeneralLoops& loops_;
  Fill fill_;
  RowByRowShape shape_;
  char* tile_;
  StretchList rows_, columns_;
  Tiling staging_ = {};
  TileWriter writer_;
  /// The present piece, and the sweep over one of its lines.
  Offset plane_ = 0, z_ = 0;
  RowBand band_ = {};
  Span outputs_ = {}, channels_ = {};
  Sweep whole_line_ = {};
  /// The blocks of rows in the running result, and the lines that hold it.
  Offset blocks_ = 0, held_ = 0;
  bool needs_repair_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
