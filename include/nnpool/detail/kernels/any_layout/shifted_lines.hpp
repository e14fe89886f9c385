// The second pass of one tile, for Across::shifts: lays out the lines with their padding, and takes them through the
// rounds that shifts.hpp describes.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/tile_output.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

class ShiftedLines {
 public:
  /// `lines_part` and `results_part` are those of the tile.
  NNPOOL_INLINE ShiftedLines(const Problem& p, const GeneralLoops& loops, const Tiling& tiling,
                             const TileWriter& writer, const Source& source, const TileOutputs& outputs,
                             char* lines_part, char* results_part)
      : p_(p),
        loops_(loops),
        tiling_(tiling),
        writer_(writer),
        outputs_(outputs),
        lines_part_(lines_part),
        results_part_(results_part),
        bytes_(loops.tile.bytes),
        count_(source.planes * length(outputs.rows)),
        cells_(length(source.columns) * p.channels),
        row_(length(outputs.columns) * p.channels),
        start_(static_cast<Offset>(window_start(p.x, outputs.columns.begin) - source.columns.begin) * p.channels) {
    const Offset reach = static_cast<Offset>(reach_of(p.x, length(outputs.columns))) * p.channels;
    const Offset padding = larger<Offset>(-start_, 0);
    // One gap is both the padding after a line and that before the next.
    const Offset gap = larger(count_ > 1 ? padding : 0, start_ + reach - cells_);
    // A sum's results start a group of vectors before its cells, so that they never run on into the next line's.
    lead_ = padding + (tiling.uses_scratch ? widest_group * loops.lanes : 0);
    lines_ = {lines_part + round_up(lead_, loops.lanes) * bytes_,
              halvable_pitch(cells_ + gap, loops.lanes, tiling.halved) * bytes_, p.channels * bytes_};
    has_gaps_ = gap > 0;
  }

  /// Where the first pass must store.
  const Lines& lines() const { return lines_; }

  /// This stores whole vectors, so it comes before the first pass.
  NNPOOL_INLINE void clear_padding() const {
    loops_.tile.clear(lines_part_, lead_ * bytes_, 1, 0);
    const Offset line_bytes = cells_ * bytes_;
    if (has_gaps_) loops_.tile.clear(lines_.first + line_bytes, lines_.pitch - line_bytes, count_, lines_.pitch);
  }

  /// Returns the results, or none if they are the outputs already.
  NNPOOL_INLINE Lines reduce(bool may_skip_finish) {
    // The first pass has stored a whole vector of a narrow row too, over some of its padding.
    if (has_gaps_ && cells_ < loops_.lanes) loops_.tile.trim(lines_.first, cells_, count_, lines_.pitch);
    const Halved& x = tiling_.halved;
    shifts_ = {lines_.first + start_ * bytes_, x.kernel, p_.x.dilation * lines_.pixel, nullptr};
    halve_lines();
    if (tiling_.uses_scratch) add_lines_in_rounds();
    const Offset windows = bytes_for(count_, x.stride, 1);
    shorten_shifts(loops_, shifts_, windows, lines_part_);
    if (may_skip_finish && x.stride == 1) {
      shift_into_output();
      return {};
    }
    // Short rows are packed together even without a stride, if the finish can then take them as one.
    const bool picks = x.stride > 1 || (row_ < loops_.lanes && writer_.can_join_rows(outputs_));
    if (shifts_.taps > (picks ? most_picked_taps : 1)) {
      loops_.tile.shift(shifts_, windows, lines_part_);
      shifts_ = {lines_part_, 1, 0, nullptr};
    }
    if (picks) return pick_results();
    return {lines_part_ + (shifts_.from - lines_part_), lines_.pitch, lines_.pixel};
  }

 private:
  /// The bytes from the first window of so many lines to the end of their last, if windows had that shape.
  Offset bytes_for(Offset lines, Offset stride, Offset kernel) const {
    return (lines - 1) * lines_.pitch + ((length(outputs_.columns) - 1) * stride + kernel) * lines_.pixel;
  }

  NNPOOL_INLINE void halve_lines() {
    for (Halved x = {p_.x.kernel, p_.x.stride, 1}; x.factor < tiling_.halved.factor;) {
      const Offset taps = halving_taps(x);
      x = halved_again(x);
      lines_.pitch /= 2;
      const Offset vectors = (bytes_for(count_, x.stride, x.kernel) - 1) / (loops_.lanes * bytes_) + 1;
      loops_.tile.pick({taps, bytes_, 1, 2, loops_.lanes, vectors, 1, 0, 0}, shifts_.from, lines_part_);
      shifts_.from = lines_part_;
    }
  }

  /// Takes all the rounds of a sum that needs the scratch part, and leaves the sums where the lines' part starts.
  NNPOOL_INLINE void add_lines_in_rounds() {
    const Offset most = tiling_.parts.scratch_lines;
    const bool in_scratch = scratch_takes_rounds(p_, loops_.lanes);
    for (Offset line = 0; line < count_; line += most) {
      char* const sums = lines_part_ + line * lines_.pitch;
      if (line > 0) shifts_.from += most * lines_.pitch;
      add_in_rounds(loops_.tile, shifts_, bytes_for(smaller(most, count_ - line), p_.x.stride, 1),
                    in_scratch ? results_part_ : sums, in_scratch ? sums : results_part_, sums);
    }
    shifts_ = {lines_part_, 1, 0, nullptr};
  }

  /// Takes the last round with a loop that stores nothing past a row.
  NNPOOL_INLINE void shift_into_output() const {
    const Lines output = writer_.in_output(outputs_);
    const AxisPass pass = {{shifts_.from, 0}, 0, output.first, {shifts_.step, 0}, 0, no_depth};
    const Grid grid = {evenly(count_, {lines_.pitch, 0}, output.pitch), vectors_over(loops_, row_, {bytes_, 0})};
    AxisDriver(p_, loops_, loops_.tile, pass, grid)
        .reduce_stretch({0, 0, 1, static_cast<std::int32_t>(shifts_.taps), 0}, 1, 1);
  }

  /// Takes the last round, and packs the results that the stride wants.
  NNPOOL_INLINE Lines pick_results() const {
    const Offset pitch = row_ * bytes_;
    // Stores run on by less than a vector, which the last few lines must have room for.
    const Offset last_lines = (loops_.lanes - 1) / row_ + 1;
    if (count_ < least_direct_pick_share * last_lines || !writer_.can_pack_into_output(outputs_)) {
      pick({0, count_}, results_part_);
      return {results_part_, pitch, lines_.pixel};
    }
    char* const output = writer_.in_output(outputs_).first;
    const Offset direct_lines = count_ - last_lines;
    pick({0, direct_lines}, output);
    pick({direct_lines, count_}, results_part_);
    copy_elements(output + direct_lines * pitch, results_part_, last_lines * pitch);
    return {};
  }

  NNPOOL_OUTLINE void pick(const Span& lines, char* to) const {
    const Offset stride = tiling_.halved.stride;
    const Offset pitch = row_ * bytes_;
    // Lines with nothing between them are picked as one.
    const bool is_one_line = lines_.pitch == stride * pitch;
    const Offset elements = is_one_line ? length(lines) * row_ : row_;
    const Offset picked = elements_per_vector(p_.channels, stride, loops_.lanes);
    const bool takes_pairs = stride == 2 && elements > picked && can_take_pairs(p_, loops_);
    const Offset step = takes_pairs ? loops_.lanes : picked;
    loops_.tile.pick({shifts_.taps, shifts_.step, p_.channels, stride, step, (elements - 1) / step + 1,
                      is_one_line ? 1 : length(lines), lines_.pitch, pitch},
                     shifts_.from + lines.begin * lines_.pitch, to);
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  const Tiling& tiling_;
  const TileWriter& writer_;
  const TileOutputs& outputs_;
  char *lines_part_, *results_part_;
  /// The bytes of a lane, and the number of lines.
  Offset bytes_, count_;
  /// The lanes of a line's cells, and of its results.
  Offset cells_, row_;
  /// The lanes from a line's first cell to its first window, and those that are cleared before the first line.
  Offset start_, lead_;
  bool has_gaps_;
  Lines lines_;
  /// What is still to do.
  Shifts shifts_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
