// Drives the general kernel where windows are wide and pixels narrow, as in global pooling of a blocked layout.
//
// Each row of a window is one run of elements, which is cut into periods of a few pixels. The first pass lays the
// periods over each other, with every lane in use. The second reduces the few pixels that are left to one.
//
//     window   |a b c d|a b c d|a b c d|e f|   ->   A B C D e f   ->   one result
//
// Pixels with gaps between them are first gathered into the tile, a chunk at a time.
#pragma once

#include "nnpool/detail/kernels/any_layout/axis_driver.hpp"
#include "nnpool/detail/kernels/any_layout/source.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool has_gaps_in_runs(const Problem& p) { return p.x.tap_step != p.channels; }

/// Whether pixels are narrower than a vector, and the row of every window fills one.
inline bool has_long_runs(const Problem& p, Offset lanes) {
  const Axis& x = p.x;
  if (p.channels >= lanes) return false;
  const Offset fewest = x.adaptive ? x.input / x.output : smaller(taps_at(x, 0).cells, taps_at(x, x.output - 1).cells);
  return fewest > (lanes - 1) / p.channels;
}

class RunWalk {
 public:
  RunWalk(const Problem& p, const Job& job, const GeneralLoops& loops, char* tile)
      : p_(p), job_(job), loops_(loops), tile_(tile) {
    // Several planes keep the accumulators busy with one vector each. A single plane needs a longer period, and so do
    // channels that one vector holds badly.
    const bool is_one_vector = loops.lanes % p.channels == 0 && p.planes >= 4;
    period_ = (is_one_vector ? 1 : 4) * loops.lanes / p.channels;
    pitch_ = 2 * period_ * p.channels;
  }

  bool run() {
    const Box& box = job_.box;
    // With several outputs to a plane, a few planes at a time stay in cache from one output to the next.
    const Offset room = loops_.tile_bytes / loops_.tile.bytes - 8 * loops_.lanes;
    const Offset fitting = room / (pitch_ + 4 * p_.channels);
    const Offset most = fitting < loops_.lanes ? fitting : fitting & -loops_.lanes;
    const bool gathers = has_gaps_in_runs(p_);
    const Offset block = gathers ? 1 : has_one_output(p_) ? most : smaller(most, loops_.lanes);
    bool needs_repair = false;
    for (Offset left = length(box.planes); left > 0; left -= block) {
      for_each_output_row(p_, box, [&](Cells cells, Offset z, Offset y) {
        for (Offset x = box.x.begin; x < box.x.end; ++x) {
          cells.x = taps_at(p_.x, x);
          const Span planes = next_piece(box.planes, left, block);
          needs_repair = (gathers ? gather_and_reduce(planes, cells) : reduce_in_place(planes, cells)) || needs_repair;
          needs_repair = finish(planes, cells, z, y, x) || needs_repair;
        }
      });
    }
    return needs_repair;
  }

 private:
  char* results(const Span& planes) const {
    return tile_ + (length(planes) * pitch_ + loops_.lanes) * loops_.tile.bytes;
  }

  bool reduce_in_place(const Span& planes, const Cells& cells) const {
    const InputSteps steps = input_steps(p_, loops_, Fill::runs);
    const Step first = planes.begin * steps.plane + cells.z.first * steps.slice + cells.y.first * steps.row +
                       cells.x.first * steps.column;
    const Depth depth = {cells.z.cells, cells.y.cells, tap_of(p_.z, steps.slice), tap_of(p_.y, steps.row)};
    return reduce(Cursor{static_cast<const char*>(job_.input), 0} + first, cells.x.cells, depth,
                  evenly(length(planes), steps.plane, 0), results(planes));
  }

  /// Reduces rows of `pixels` pixels with no gaps, to one pixel at `target` for each of `planes`.
  bool reduce(Cursor first, Offset pixels, const Depth& depth, const Spacing& planes, char* target) const {
    const Offset channels = p_.channels;
    const Offset period = smaller(period_, pixels);
    const auto periods = static_cast<std::int32_t>(pixels / period);
    const Offset left_over = pixels - periods * period;
    const Offset pixel = channels * loops_.tile.bytes;
    const Offset pitch = (period + left_over) * pixel;
    loops_.tile.clear(tile_ + planes.count * pitch, 1, 1, 0);

    // The pixels left over come as the end of one last period, whose start the whole periods then overwrite.
    const Stretch runs[] = {{pixels - period, left_over, 1, 1, 0}, {0, 0, 1, periods, 0}};
    AxisPass pass = {first, 0, tile_, {channels * loops_.input.bytes, channels}, pixel, depth};
    Grid grid = {evenly(planes.count, planes.from, pitch),
                 vectors_over(loops_, period * channels, {loops_.input.bytes, 1})};
    const bool nan = AxisDriver(p_, loops_, loops_.input, pass, grid)
                         .reduce_separately({runs + (left_over > 0 ? 0 : 1), runs + 2}, 0, period, 1);
    reduce_pixels(tile_, period + left_over, pixel, evenly(planes.count, {pitch, 0}, pixel), target);
    return nan;
  }

  /// Reduces `count` partial pixels, `step` bytes apart, for each of `planes`. Each result's store runs on into the
  /// next plane's, which is made after it.
  void reduce_pixels(const char* first, Offset count, Offset step, const Spacing& planes, char* target) const {
    const AxisPass pass = {{first, 0}, 0, target, {step, 0}, 0, no_depth};
    const Grid grid = {planes, one_place};
    AxisDriver(p_, loops_, loops_.tile, pass, grid)
        .reduce_stretch({0, 0, 1, static_cast<std::int32_t>(count), 0}, 1, 1);
  }

  /// Reduces the window of one plane. A chunk is several of its rows, or an even share of a long one.
  NNPOOL_OUTLINE bool gather_and_reduce(const Span& plane, const Cells& cells) const {
    const Offset bytes = loops_.input.bytes;
    const Offset pixel = p_.channels * bytes;
    char* const total = results(plane);
    char* const part = total + widest_vector_bytes;
    char* const chunk = part + widest_vector_bytes;
    const Offset room = (loops_.tile_bytes - (chunk - tile_)) / pixel;
    const Offset most_rows = larger<Offset>(room / cells.x.cells, 1);
    const Offset pieces = (cells.x.cells - 1) / room + 1;
    const char* const first =
        static_cast<const char*>(job_.input) + (plane.begin * p_.input_plane_step + offset_of(p_, cells)) * bytes;
    Array<double, most_gathered_pixel_bytes / sizeof(float)> sums = {};
    bool nan = false;
    loops_.tile.clear(total, 1, 1, 0);
    for (Offset slice = 0; slice < cells.z.cells; ++slice) {
      for (Offset row = 0, rows = 0; row < cells.y.cells; row += rows) {
        rows = smaller<Offset>(most_rows, cells.y.cells - row);
        for (Offset left = pieces, column = 0, columns = 0; left > 0; --left, column += columns) {
          columns = (cells.x.cells - column) / left;
          copy_pixels(first + (slice * p_.z.tap_step + row * p_.y.tap_step + column * p_.x.tap_step) * bytes, chunk,
                      pixel, {{rows, p_.y.tap_step * bytes, columns * pixel}, {columns, p_.x.tap_step * bytes, pixel}});
          nan = reduce({chunk, 0}, rows * columns, no_depth, one_place, part) || nan;
          loops_.inexact ? add_floats(part, sums, total) : reduce_pixels(total, 2, part - total, one_place, total);
        }
      }
    }
    return nan;
  }

  /// Adds a pixel of float sums to `sums`, and stores those at `rounded`.
  void add_floats(const char* pixel, double* sums, char* rounded) const {
    for (Offset i = 0; i < p_.channels; ++i) {
      float value;
      builtin::copy_bytes(&value, pixel + i * Offset{sizeof value}, sizeof value);
      value = static_cast<float>(sums[i] += value);
      builtin::copy_bytes(rounded + i * Offset{sizeof value}, &value, sizeof value);
    }
  }

  /// The results of all the planes are finished as one run, through the tile unless their outputs are one too.
  bool finish(const Span& planes, const Cells& cells, Offset z, Offset y, Offset x) const {
    const Offset channels = p_.channels;
    const Offset bytes = loops_.output_bytes;
    const Offset elements = larger(length(planes) * channels, loops_.lanes);
    const IndexLayout& indices = index_layout(job_);
    const Offset plane_indices = indices.plane_step;
    char* const output = static_cast<char*>(job_.output) + output_offset(p_, planes.begin, z, y, x) * bytes;
    const Offset first_index = planes.begin * plane_indices + z * indices.z_step + y * indices.y_step + x * channels;
    const bool is_staged = p_.output_plane_step != channels || length(planes) * channels < elements ||
                           (loops_.uses_positions && plane_indices != channels);
    const Stretch row = {0, 0, 1, cells.y.cells, cells.y.counted};
    const Stretch run = {0, 0, 1, cells.x.cells, cells.x.counted};
    char* const staged = results(planes) + round_up((elements + loops_.lanes) * loops_.tile.bytes, 8);
    char* const staged_outputs = staged + (loops_.uses_positions ? elements * index_bytes : 0);
    Finishing f = {results(planes),
                   is_staged ? staged_outputs : output,
                   nullptr,
                   cells.z,
                   {&row, &row + 1},
                   {&run, &run + 1},
                   {1, 0, {}},
                   {},
                   {},
                   elements,
                   true,
                   nullptr,
                   nullptr,
                   job_.index_bytes};
    if (loops_.uses_positions) f.indices = is_staged ? staged : index_at(job_, first_index);
    const bool left_outputs = loops_.finish(p_, f);
    if (!is_staged) return left_outputs;
    copy_pieces(staged_outputs, output, channels * bytes,
                {length(planes), channels * bytes, p_.output_plane_step * bytes});
    if (loops_.uses_positions) {
      copy_pieces(staged, index_at(job_, first_index), channels * job_.index_bytes,
                  {length(planes), channels * job_.index_bytes, plane_indices * job_.index_bytes});
    }
    return left_outputs;
  }

  const Problem& p_;
  const Job& job_;
  const GeneralLoops& loops_;
  char* tile_;
  /// The pixels of a period, and the most lanes that a plane takes in the tile.
  Offset period_, pitch_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
