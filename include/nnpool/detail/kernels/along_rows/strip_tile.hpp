// Fills a tile with dense sheets for the strips to cross, where they cannot read the input in place. An input with gaps
// is copied, and the slices of a deep window are merged.
//
//   tile   [margin][sheet 0][sheet 1]...[margin]      The margins are there for loads to run into.
#pragma once

#include "nnpool/detail/kernels/along_rows/strip_edges.hpp"
#include "nnpool/detail/kernels/common/copy_pixels.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The unrolled list of tap_list.hpp takes this many.
inline constexpr Offset most_merged_slices = 4;

inline bool fits_strip_tile(const Problem& p, const StripLoops& loops) {
  const Offset rows = smaller(p.y.input, least_strip_tile_rows);
  return p.x.input_step == 1 && p.x.input <= strip_tile_bytes / (rows * loops.element_bytes);
}

NNPOOL_INLINE bool only_copies_slices(const Problem& p) { return p.z.kernel == 1 && is_all_interior(p.z); }

inline bool can_merge_slices(const Problem& p, const StripLoops& loops) {
  return loops.merge_slices != nullptr && p.z.kernel <= most_merged_slices && p.y.input_step == p.x.input &&
         p.y.input * p.x.input >= loops.lanes;
}

class StripTile {
 public:
  static constexpr Offset margin_bytes = 3 * widest_vector_bytes;

  StripTile(const Problem& p, const Job& job, const StripLoops& loops) : depth_(p), job_(job), loops_(loops) {
    leave_finish_to_later_stage(depth_.arithmetic);
    builtin::fill_bytes(tile_, 0, margin_bytes);
  }

  const void* data() const { return tile_; }

  /// Takes in those cells of each of those sheets. Returns true if a NaN may have been lost.
  bool fill(const Span& sheets, const Span& cells) {
    const Axis& z = depth_.z;
    const Offset count = length(sheets);
    const Offset taps[most_merged_slices] = {0, z.tap_step, 2 * z.tap_step, 3 * z.tap_step};
    bool nan = false;
    // The sheets at one depth, in all the planes, have windows alike.
    for (Offset i = 0, plane = sheets.begin / z.output, slice = sheets.begin % z.output; i < smaller(count, z.output);
         ++i) {
      const Taps window = taps_at(z, slice);
      AlikeWindows alike = {};
      alike.input = plane * depth_.input_plane_step + window.first * z.input_step;
      alike.output = margin_bytes / loops_.element_bytes + i * length(cells);
      alike.input_step = depth_.input_plane_step;
      alike.output_step = smaller(z.output, count) * length(cells);
      alike.taps = taps;
      alike.tap_count = window.cells;
      alike.count = (count - i - 1) / z.output + 1;
      alike.footprint = footprint_of({window, one_tap, one_tap});
      if (only_copies_slices(depth_)) {
        copy(alike, cells);
      } else {
        // To the loop that merges them, which is that of tap_list.hpp, a sheet's cells are the channels of one pixel.
        alike.input += cells.begin;
        const Job merge = {job_.input, tile_, {{}, {}, {}, {}, {0, length(cells)}}, nullptr, 0};
        nan = loops_.merge_slices(depth_, merge, alike) || nan;
      }
      if (++slice == z.output) {
        slice = 0;
        ++plane;
      }
    }
    builtin::fill_bytes(tile_ + margin_bytes + count * length(cells) * loops_.element_bytes, 0, margin_bytes);
    return nan;
  }

 private:
  /// The cells must be whole rows.
  void copy(const AlikeWindows& sheets, const Span& cells) {
    const Offset bytes = loops_.element_bytes;
    const Offset width = depth_.x.input;
    const Offset first = sheets.input + cells.begin / width * depth_.y.input_step;
    copy_pixels(static_cast<const char*>(job_.input) + first * bytes, tile_ + sheets.output * bytes, width * bytes,
                {{sheets.count, sheets.input_step * bytes, sheets.output_step * bytes},
                 {length(cells) / width, depth_.y.input_step * bytes, width * bytes}});
  }

  alignas(widest_vector_bytes) Array<char, strip_tile_bytes + 2 * margin_bytes> tile_;
  Problem depth_;
  const Job& job_;
  const StripLoops& loops_;
};

NNPOOL_OUTLINE inline bool run_through_tile(const Problem& p, const Job& job, const StripLoops& loops) {
  static_assert(fits_stack<sizeof(StripTile) + StripEdges::buffer_bytes>);
  StripTile tile(p, job, loops);
  const Offset margin = StripTile::margin_bytes / loops.element_bytes;
  const Offset room = strip_tile_bytes / loops.element_bytes;
  const Offset sheet_cells = p.y.input * p.x.input;
  const Offset least_cells = only_copies_slices(p) ? 1 : loops.lanes;
  const Span& rows = job.box.y;
  const Offset band = sheet_cells <= room ? length(rows) : (room / p.x.input - p.y.kernel) / p.y.stride + 1;
  const Offset block = larger<Offset>(room / sheet_cells, 1);
  const Span all = sheets_of(p, job.box);
  StripEdges edges(p, job, loops, tile.data(), room + 2 * margin);
  bool nan = false;
  for (Offset sheets_left = length(all); sheets_left > 0; sheets_left -= block) {
    const Span sheets = next_piece(all, sheets_left, block);
    for (Offset left = length(rows); left > 0; left -= band) {
      const Span piece = next_piece(rows, left, band);
      // These are the cells under the band. A merge takes at least one vector of them.
      const Offset first = smaller(edges.first_row(piece.begin) * p.x.input, sheet_cells - least_cells);
      const Offset cells = larger(edges.end_row(piece.end - 1) * p.x.input - first, least_cells);
      NNPOOL_ASSERT(length(sheets) * cells <= room);
      nan = tile.fill(sheets, {first, first + cells}) || nan;
      edges.run(sheets.begin, length(sheets), piece, margin - first, cells);
    }
  }
  return nan || edges.saw_nan();
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
