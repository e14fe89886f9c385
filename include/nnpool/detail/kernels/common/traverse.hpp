// Ways to go through the rows of a window and the outputs of a box. All offsets are in elements.
#pragma once

#include "nnpool/detail/kernels/common/tuning.hpp"
#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// For a loop that counts `left` down from the length of `span` in steps of `size`: returns the piece that it has
/// reached. Counting down cannot overflow, however close to its limit the span ends.
NNPOOL_INLINE Span next_piece(const Span& span, Offset left, Offset size) {
  return {span.end - left, span.end - larger<Offset>(left - size, 0)};
}

/// Calls visit(piece) for each piece of `span` between two multiples of `size`.
template <class Visitor>
NNPOOL_INLINE void for_each_piece(const Span& span, Offset size, const Visitor& visit) {
  Offset room = span.begin < size ? size - span.begin : size - span.begin % size;
  for (Offset begin = span.begin; begin < span.end; room = size) {
    const Span piece = {begin, begin + smaller(room, span.end - begin)};
    visit(piece);
    begin = piece.end;
  }
}

/// Calls visit(offset) for each vector from `first` to `last`, which overlaps the one before it. The visitor is
/// compiled once, in a loop with a single branch.
template <Offset Lanes, class Visitor>
NNPOOL_INLINE void for_each_vector(Offset first, Offset last, const Visitor& visit) {
  Offset at = first;
  NNPOOL_KEEP_ROLLED
  do {
    visit(smaller(at, last));
    at += Lanes;
  } while (at < last + Lanes);
}

/// Calls visit(offset from the first cell) for each row of the window, in order.
template <class Visitor>
NNPOOL_INLINE void for_each_row(const Problem& p, const Cells& c, const Visitor& visit) {
  for (Offset slice = 0; slice < c.z.cells; ++slice) {
    for (Offset row = 0; row < c.y.cells; ++row) visit(slice * p.z.tap_step + row * p.y.tap_step);
  }
}

/// Calls visit(cells, z, y) for each output row of one plane of the box. cells.x is `one_tap`.
template <class Visitor>
NNPOOL_INLINE void for_each_output_row(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset z = box.z.begin; z < box.z.end; ++z) {
    const Taps depth = taps_at(p.z, z);
    for (Offset y = box.y.begin; y < box.y.end; ++y) visit(Cells{depth, taps_at(p.y, y), one_tap}, z, y);
  }
}

/// Calls visit(cells, input, output, pixels) for each stretch, which is a run of neighbouring pixels whose windows are
/// alike. It passes the first one's window, and the offsets of its first cell and its output in channel 0.
template <class Visitor>
NNPOOL_INLINE void for_each_stretch(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for_each_output_row(p, box, [&](const Cells& outer, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
      for (Offset x = box.x.begin, pixels = 0; x < box.x.end; x += pixels) {
        const Cells cells = {outer.z, outer.y, taps_at(p.x, x)};
        pixels = end_of_alike(p.x, x, box.x.end) - x;
        visit(cells, plane * p.input_plane_step + offset_of(p, cells), output_offset(p, plane, z, y, x), pixels);
      }
    });
  }
}

/// Calls visit(input, output) for each slice of the box, with the offsets of the first cell and the output of its first
/// pixel and channel. Every output must be interior.
template <class Visitor>
NNPOOL_INLINE void for_each_plain_slice(const Problem& p, const Box& box, const Visitor& visit) {
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset z = box.z.begin; z < box.z.end; ++z) {
      visit(plane * p.input_plane_step + z * p.z.window_step + box.y.begin * p.y.window_step +
                box.x.begin * p.x.window_step + box.channels.begin,
            output_offset(p, plane, z, box.y.begin, box.x.begin) + box.channels.begin);
    }
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
