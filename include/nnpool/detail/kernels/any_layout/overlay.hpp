// Reduces a row of dense pixels along the width, under a window that is wider than the tile.
//
// The window is cut into equal parts that do fit. Laying them over each other as they are read leaves a line on which
// a window is as long as one part, and the rounds of shifts.hpp take that:
//
//     input   |a b c d|e f g h|i j k l|m n ...   ->   aei bfj cgk dhl eim fjn ...
//
// Any taps that the parts leave over are one more part, which goes the same way by itself.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/source.hpp"
#include "nnpool/detail/kernels/common/copy_pixels.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// How many times Overlay::span its own lines take. Two of those hold a run of cells that is two spans long. Under a
/// stride, a third holds the results for stride 1.
NNPOOL_INLINE Offset overlay_spans(const Axis& x) { return x.stride == 1 ? 4 : 5; }

/// Each part reaches over at least half a span, so this many can hang over the ends of the row.
inline constexpr Offset most_clipped_parts = 6;

struct Overlay {
  /// The taps of each part, or 0 if there is no overlay.
  Offset taps;
  /// The most bytes of cells that one part reaches over, and that the windows of a line start within.
  Offset span;
  /// A float sum moves to a total after this many loads.
  Offset chain;
};

/// What loads and stores may run on into, on each side of an overlay's lines.
NNPOOL_INLINE Offset overlay_slack(const GeneralLoops& loops) {
  return (loops.tile.width + 1) * loops.lanes * loops.tile.bytes;
}

/// `bytes` is the room for its lines. A float sum may go through `levels` additions in it.
inline Overlay make_overlay(const Problem& p, const GeneralLoops& loops, Offset bytes, Offset levels) {
  const Offset span = (bytes - 4 * overlay_slack(loops)) / overlay_spans(p.x) & -cache_line_bytes;
  const Offset most_taps = (span / (p.channels * loops.tile.bytes) - 1) / p.x.dilation + 1;
  const Offset taps = p.x.kernel / ((p.x.kernel - 1) / most_taps + 1);
  // A total takes two levels, and joining the taps that are left over takes one.
  const Offset rounds = larger(levels_of_rounds(taps), levels_of_rounds(p.x.kernel % taps));
  const Offset chain = levels - rounds - most_clipped_parts - 3;
  NNPOOL_ASSERT(!loops.inexact || chain > 1);
  return {taps, span, chain};
}

class OverlayReducer {
 public:
  /// It makes the results of `outputs`, whose windows must start within a span.
  OverlayReducer(const Problem& p, const GeneralLoops& loops, const Overlay& overlay, char* room, const Span& outputs)
      : p_(p),
        loops_(loops),
        overlay_(overlay),
        outputs_(outputs),
        pixel_(p.channels * loops.tile.bytes),
        starts_((length(outputs) - 1) * p.x.stride + 1),
        laid_(room + overlay_slack(loops)),
        spare_(laid_ + 2 * overlay.span + overlay_slack(loops)),
        unpicked_(spare_ + 2 * overlay.span + overlay_slack(loops)) {}

  /// `row` is the first cell of the first row. It stores whole groups of vectors at `target`, and returns true if it
  /// may have lost a NaN.
  NNPOOL_OUTLINE bool reduce(Cursor row, const Depth& depth, char* target) {
    const Axis& x = p_.x;
    const Offset bytes = starts_ * pixel_;
    const Offset step = smaller(x.dilation, overlay_.span) * pixel_;
    const Offset left_over = x.kernel % overlay_.taps;
    char* const results = x.stride == 1 ? target : unpicked_;
    row_ = row;
    depth_ = depth;
    // A single tap that is left over needs no rounds, so it waits in the results as a seed.
    if (left_over == 1) lay_parts(x.kernel - 1, 1, 1, results);
    lay_parts(0, x.kernel / overlay_.taps, overlay_.taps, laid_);
    add_in_rounds(loops_.tile, {laid_, overlay_.taps, step, left_over == 1 ? results : nullptr}, bytes, laid_, spare_,
                  results);
    if (left_over > 1) {
      lay_parts(x.kernel - left_over, 1, left_over, laid_);
      add_in_rounds(loops_.tile, {laid_, left_over, step, nullptr}, bytes, laid_, spare_, laid_);
      loops_.tile.shift({laid_, 1, 0, results}, bytes, results);
    }
    // Each register of an accumulator has its own share of the tile.
    for (Offset share = 0; x.stride > 1 && share < general_tile_bytes; share += loops_.tile_bytes) {
      copy_pieces(results + share, target + share, pixel_,
                  {length(outputs_), smaller(x.stride, starts_) * pixel_, pixel_});
    }
    return nan_;
  }

 private:
  /// Lays `parts` parts of `taps` taps over each other, from tap `first_tap` on. Coordinates count elements here.
  NNPOOL_OUTLINE void lay_parts(Offset first_tap, Offset parts, Offset taps, char* line) {
    const std::int64_t tap = std::int64_t{p_.x.dilation} * p_.channels;
    const std::int64_t first = window_start(p_.x, outputs_.begin) * p_.channels + first_tap * tap;
    const std::int64_t apart = taps * tap;
    const Offset row = p_.x.input * p_.channels;
    const Offset count = larger(starts_ * p_.channels + static_cast<Offset>(apart - tap), loops_.lanes);
    const auto parts_before = [&](std::int64_t place) {
      return static_cast<Offset>(bounded<std::int64_t>((place - first + apart - 1) / apart, 0, parts));
    };
    const Span whole = {parts_before(0), parts_before(row - count + 1)};
    const Offset bytes = loops_.tile.bytes;
    if (length(whole) > 0) {
      const auto begin = static_cast<Offset>(first + whole.begin * apart);
      read({begin, begin + count}, length(whole), static_cast<Offset>(smaller<std::int64_t>(apart, row)), line);
    } else {
      loops_.tile.clear(line, count * bytes, 1, 0);
    }

    for (Offset part = parts_before(1 - count), end = parts_before(row); part < end; ++part) {
      if (part == whole.begin && length(whole) > 0) part = whole.end;
      if (part == end) return;
      // A few cells are read as a whole vector, whose other lanes fall outside the line.
      const std::int64_t start = first + part * apart;
      const Span cells = {static_cast<Offset>(bounded<std::int64_t>(start, 0, row - loops_.lanes)),
                          static_cast<Offset>(bounded<std::int64_t>(start + count, loops_.lanes, row))};
      loops_.tile.clear(spare_, count * bytes, 1, 0);
      read(cells, 1, 0, spare_ + (cells.begin - start) * bytes);
      loops_.tile.shift({spare_, 1, 0, line}, count * bytes, line);
    }
  }

  /// Reduces `parts` runs like `cells`, each `apart` elements after the one before.
  void read(const Span& cells, Offset parts, Offset apart, char* target) {
    const Step element = {loops_.input.bytes, 1};
    const AxisPass pass = {row_, 0, target, element, 0, depth_};
    const Grid grid = {one_place, vectors_over(loops_, length(cells), element)};
    nan_ = AxisDriver(p_, loops_, loops_.input, pass, grid, overlay_.chain)
               .reduce_stretch({cells.begin, 0, 1, static_cast<std::int32_t>(parts), 0}, 1, apart) ||
           nan_;
  }

  const Problem& p_;
  const GeneralLoops& loops_;
  const Overlay& overlay_;
  Span outputs_;
  /// The bytes of a pixel in the tile, and the pixels from the first window's start to the last's.
  Offset pixel_, starts_;
  char *laid_, *spare_, *unpicked_;
  Cursor row_ = {};
  Depth depth_ = {};
  bool nan_ = false;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
