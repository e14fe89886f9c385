// The general kernel's method for windows so large that a tile holds few of their rows. It takes the width first, which
// reads the input in place and so needs no room for a window, and then goes down the rows with running results.
//
// A band is the output rows whose windows all hold one same input row. It is cut into leaves of a few rows:
//
//   leaf 0   <------|---->                One running result goes up from that row. Each leaf's value waits in the
//   leaf 1      <---|------->             leaf's own outputs, as raw bytes.
//   leaf 2         <|---------->          Another then goes down. The two make the rows that a leaf's windows share.
//
// So each input row is reduced about three times, however tall the window, and nothing is subtracted.
#pragma once

#include "nnpool/detail/kernels/any_layout/finish_driver.hpp"
#include "nnpool/detail/kernels/any_layout/row_by_row_shape.hpp"
#include "nnpool/detail/kernels/any_layout/source.hpp"
#include "nnpool/detail/kernels/common/copy_pixels.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class RowByRowWalk {
 public:
  RowByRowWalk(const Problem& p, const Job& job, const GeneralLoops& loops, char* tile)
      : p_(p),
        job_(job),
        loops_(loops),
        shape_(p, loops),
        line_axis_(shape_.line_axis(p.x)),
        tile_(tile),
        finisher_(p, loops, rows_, columns_) {
    // Lines are combined in whole groups, which may reach past their results.
    builtin::fill_bytes(tile, 0, general_tile_bytes);
  }

  bool run() {
    const Box& box = job_.box;
    for (plane_ = box.planes.begin; plane_ < box.planes.end; ++plane_) {
      for (z_ = box.z.begin; z_ < box.z.end; ++z_) {
        for_each_piece(box.y, shape_.rows, [&](const Span& band) NNPOOL_ALWAYS_INLINE {
          for_each_piece(box.x, shape_.columns, [&](const Span& columns) NNPOOL_ALWAYS_INLINE {
            for (Offset left = length(box.channels); left > 0; left -= shape_.channels) {
              Span channels = next_piece(box.channels, left, shape_.channels);
              channels.begin = smaller(channels.begin, channels.end - loops_.lanes);
              reduce_piece(band, columns, channels);
            }
          });
        });
      }
    }
    return needs_repair_;
  }

 private:
  /// The seed is line 0, and the running result starts here.
  static constexpr Offset first_running = 1;

  /// These two bound the input rows under output row y.
  Offset first_row(Offset y) const { return undilated_taps(p_.y, y).first; }
  Offset end_row(Offset y) const { return first_row(y) + undilated_taps(p_.y, y).cells; }

  char* line(Offset number) const { return tile_ + number * shape_.pitch; }
  Offset pixel_bytes() const { return length(channels_) * loops_.tile.bytes; }
  /// The bytes between the results that outputs want.
  Offset column_bytes() const { return shape_.spacing * pixel_bytes(); }

  /// The first leaf is the short one, since its value never waits in the output.
  NNPOOL_OUTLINE void reduce_piece(const Span& band, const Span& columns, const Span& channels) {
    outputs_ = columns;
    windows_ = {columns.begin * shape_.spacing, (columns.end - 1) * shape_.spacing + 1};
    channels_ = channels;
    const Offset lanes = round_up(length(windows_) * length(channels), loops_.tile.width * loops_.lanes);
    whole_line_ =
        sweep_over({one_place, vectors_over(loops_, lanes, {loops_.tile.bytes, 0})}, loops_.tile.width, false);

    blocks_ = held_ = 0;
    for (Offset end = band.end, taken = end_row(band.begin); end > band.begin; end -= leaf_rows) {
      const Offset top = first_row(end - 1);
      add_rows({top, taken});
      taken = top;
      combine_lines(first_running, held_, 0);
      if (end - leaf_rows > band.begin) move_seed(end - leaf_rows, true);
    }

    blocks_ = held_ = 0;
    for (Span leaf = {band.begin, band.begin + (length(band) - 1) % leaf_rows + 1}; leaf.begin < band.end;
         leaf = {leaf.end, leaf.end + smaller(leaf_rows, band.end - leaf.end)}) {
      if (leaf.begin > band.begin) move_seed(leaf.begin, false);
      reduce_leaf(leaf, smaller(leaf.end, band.end - 1));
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
    bounds[0] = end_row(leaf.begin);
    for (; leaf.begin + later_steps < next && bounds[later_steps] < p_.y.input; ++later_steps)
      bounds[later_steps + 1] = end_row(leaf.begin + later_steps + 1);
    reduce_steps(bounds, later_steps, later);
    Offset earlier_steps = 0;
    bounds[last] = first_row(leaf.end - 1);
    for (; earlier_steps < last && bounds[last - earlier_steps] > 0; ++earlier_steps)
      bounds[last - earlier_steps - 1] = first_row(leaf.end - earlier_steps - 2);
    reduce_steps(bounds + (last - earlier_steps), earlier_steps, results + last - earlier_steps);

    const Band band = {{{line(results + last), 0}, 0, earlier_steps},
                       {{line(later - 1), 0}, 0, later_steps},
                       {shape_.pitch, 0},
                       line(results),
                       length(leaf),
                       shape_.pitch,
                       line(0)};
    loops_.tile.band(p_, band, whole_line_);
    finish(leaf, line(results));
    if (later_steps > 0) add_block(later_steps);
  }

  /// Reduces the rows between each two of `bounds` into one line, from `target` on. It may overwrite a leaf's worth of
  /// lines after those.
  void reduce_steps(const Offset* bounds, Offset steps, Offset target) {
    if (steps > 0 && p_.y.stride == 1) return reduce_rows({bounds[0], bounds[steps]}, target);
    for (Offset step = 0; step < steps; ++step, ++target) {
      const Span rows = {bounds[step], bounds[step + 1]};
      for (Offset left = length(rows), done = 0; left > 0; left -= leaf_rows, done = 1) {
        const Span block = next_piece(rows, left, leaf_rows);
        reduce_rows(block, target + done);
        combine_lines(target, done + length(block), target);
      }
    }
  }

  /// Reduces each of a few input rows along the width, into lines from `target` on.
  NNPOOL_OUTLINE void reduce_rows(const Span& rows, Offset target) {
    const InputSteps steps = input_steps(p_, loops_, Fill::channels);
    const Taps depth = taps_at(p_.z, z_);
    const Step channel = {loops_.input.bytes, 0};
    const Cursor first =
        Cursor{static_cast<const char*>(job_.input), 0} +
        (plane_ * steps.plane + depth.first * steps.slice + rows.begin * steps.row + channels_.begin * channel);
    const AxisPass pass = {
        first, 0, line(target), steps.column, pixel_bytes(), {depth.cells, 1, tap_of(p_.z, steps.slice), {}}};
    const Grid grid = {evenly(length(rows), steps.row, shape_.pitch), vectors_over(loops_, length(channels_), channel)};
    note(AxisDriver(p_, loops_, loops_.input, pass, grid)
             .reduce(line_axis_, windows_, shape_.sharing, columns_, pass.target + length(windows_) * pixel_bytes()));
  }

  void combine_lines(Offset first, Offset count, Offset target) const {
    const Reducing window = {{line(first), 0},          line(target), {shape_.pitch, 0}, count, no_depth,
                             float_budget::chain_levels};
    loops_.tile.shallow[count <= most_unrolled_taps ? count : 0](p_, window, whole_line_);
  }

  /// Adds input rows to the running result.
  void add_rows(const Span& rows) {
    for (Offset left = length(rows); left > 0; left -= leaf_rows) {
      const Span block = next_piece(rows, left, leaf_rows);
      reduce_rows(block, first_running + held_);
      add_block(length(block));
    }
  }

  /// Adds to the running result the lines that follow it. A float sum counts its blocks as digits do, with a line for
  /// each digit that is not 0, so that no row goes through many additions.
  void add_block(Offset lines) {
    combine_lines(first_running + held_, lines, first_running + held_);
    ++held_;
    const Offset radix = loops_.inexact ? running_radix : unlimited;
    for (Offset digits = blocks_++;; digits /= radix) {
      if (digits % radix != 0) {
        --held_;
        combine_lines(first_running + held_ - 1, 2, first_running + held_ - 1);
      }
      if (digits % radix != radix - 1) return;
    }
  }

  char* output_at(Offset y) const {
    const Offset first = output_offset(p_, plane_, z_, y, outputs_.begin) + channels_.begin;
    return static_cast<char*>(job_.output) + first * loops_.output_bytes;
  }

  /// Copies the seed to or from the outputs of the leaf that starts at row y. Each row takes a part of every pixel.
  NNPOOL_OUTLINE void move_seed(Offset y, bool to_output) const {
    const Offset part = length(channels_) * smaller(loops_.output_bytes, loops_.tile.bytes);
    const Offset pixel = p_.x.output_step * loops_.output_bytes;
    for (char* seed = line(0); seed < line(0) + pixel_bytes(); seed += part, ++y) {
      if (to_output) {
        copy_pieces(seed, output_at(y), part, {length(outputs_), column_bytes(), pixel});
      } else {
        copy_pieces(output_at(y), seed, part, {length(outputs_), pixel, column_bytes()});
      }
    }
  }

  void finish(const Span& leaf, const char* results) {
    const Offset bytes = loops_.output_bytes;
    Finishing f = {};
    f.results = results;
    f.output = output_at(leaf.begin);
    f.depth = taps_at(p_.z, z_);
    f.plane.count = 1;
    f.row = {length(leaf), shape_.pitch, {p_.y.output_step * bytes, 0}};
    f.column = {length(outputs_), column_bytes(), {p_.x.output_step * bytes, 0}};
    f.channels = length(channels_);
    f.is_flat = shape_.spacing == 1 && p_.x.output_step == f.channels;
    note(finisher_.finish(f, leaf, outputs_));
  }

  void note(bool needs_repair) { needs_repair_ = needs_repair_ || needs_repair; }

  const Problem& p_;
  const Job& job_;
  const GeneralLoops& loops_;
  RowByRowShape shape_;
  Axis line_axis_;
  char* tile_;
  StretchList rows_, columns_;
  FinishDriver finisher_;
  /// The present piece, the windows of `line_axis_` that it takes, and the sweep over one of its lines.
  Offset plane_ = 0, z_ = 0;
  Span outputs_ = {}, windows_ = {}, channels_ = {};
  Sweep whole_line_ = {};
  /// The blocks of rows in the running result, and the lines that hold it.
  Offset blocks_ = 0, held_ = 0;
  bool needs_repair_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
