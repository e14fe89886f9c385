// Arranges the vectors of a pass so that its loop keeps all its accumulators busy.
#pragma once

#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE constexpr Spacing evenly(Offset count, Step from, Offset to) { return {count, from, from, to, to}; }

inline constexpr Spacing one_place = evenly(1, {}, 0);

/// The vectors that cover `elements` neighbouring elements, each of which is `element` in the source.
NNPOOL_INLINE Spacing vectors_over(const GeneralLoops& loops, Offset elements, Step element) {
  const Offset lanes = loops.lanes;
  const Offset last = ((elements - 1) & (lanes - 1)) + 1;
  return {((elements - 1) >> builtin::lowest_bit(static_cast<std::uint32_t>(lanes))) + 1, lanes * element,
          last * element, lanes * loops.tile.bytes, last * loops.tile.bytes};
}

/// The vectors that one cell stands for: `vectors` neighbouring ones, on each of `lines`.
struct Grid {
  Spacing lines, vectors;
};

/// Makes `inner` cover both, if it follows on evenly from one place of `outer` to the next.
NNPOOL_INLINE bool absorb(Spacing& inner, const Spacing& outer, bool uses_positions) {
  if (inner.count == 1) inner = evenly(1, outer.from, outer.to);
  const Step span = inner.count * inner.from;
  const bool follows_on = inner.last_to == inner.to && outer.to == inner.count * inner.to &&
                          outer.from.bytes == span.bytes && (!uses_positions || outer.from.position == span.position);
  if (outer.count > 1 && !follows_on) return false;
  inner.count *= outer.count;
  return true;
}

/// Whether groups of `width` repeat so much less along `other` than along `first` that it repays reading out of order.
NNPOOL_INLINE bool groups_better(const Spacing& other, const Spacing& first, Offset width) {
  if (first.count >= 4 * width || other.count == 1) return false;
  return 8 * round_up(other.count, width) * first.count < 7 * round_up(first.count, width) * other.count;
}

NNPOOL_INLINE Sweep sweep_of(const Spacing& lines, const Spacing& vectors, Offset width) {
  Sweep sweep;
  sweep.lines = lines;
  const Step last_from = (vectors.count - 2) * vectors.from + vectors.last_from;
  const Offset last_to = (vectors.count - 2) * vectors.to + vectors.last_to;
  for (Offset i = 1; i < widest_group; ++i) {
    const bool is_last = vectors.count <= width && i >= vectors.count - 1;
    sweep.from[i] = vectors.count == 1 ? Step{} : is_last ? last_from : i * vectors.from;
    sweep.to[i] = vectors.count == 1 ? 0 : is_last ? last_to : i * vectors.to;
  }
  // The last group ends with the last vector.
  const Offset groups = ((vectors.count - 1) >> builtin::lowest_bit(static_cast<std::uint32_t>(width))) + 1;
  const Offset before_last = (groups - 1) * width - 1;
  sweep.groups = {groups, width * vectors.from, last_from - before_last * vectors.from, width * vectors.to,
                  last_to - before_last * vectors.to};
  // The inner loop is the cheaper one.
  if (groups == 1) {
    sweep.groups = lines;
    sweep.lines.count = 1;
  }
  return sweep;
}

/// The sweep that covers `grid` once.
NNPOOL_INLINE Sweep sweep_over(const Grid& grid, Offset width, bool uses_positions) {
  Spacing inner = grid.vectors;
  if (absorb(inner, grid.lines, uses_positions)) return sweep_of(one_place, inner, width);
  return groups_better(grid.lines, inner, width) ? sweep_of(inner, grid.lines, width)
                                                 : sweep_of(grid.lines, inner, width);
}

/// Calls visit(sweep, offset in the source, offset in the target) until the sweeps have covered `grid` at each of
/// `places`. The places of one line are covered in ascending order.
template <class Visitor>
NNPOOL_INLINE void for_each_sweep(const Spacing& places, const Grid& grid, Offset width, bool uses_positions,
                                  const Visitor& visit) {
  // From the inside out, in the order of memory.
  const bool lines_are_closer = grid.lines.count > 1 && grid.lines.from.bytes < places.from.bytes;
  Spacing inner = grid.vectors;
  Spacing middle = lines_are_closer ? grid.lines : places;
  Spacing outer = lines_are_closer ? places : grid.lines;
  if (absorb(inner, middle, uses_positions)) {
    middle = absorb(inner, outer, uses_positions) ? one_place : outer;
    outer = one_place;
  } else if (absorb(middle, outer, uses_positions)) {
    outer = one_place;
  }
  const auto swap = [](Spacing& a, Spacing& b) NNPOOL_ALWAYS_INLINE {
    const Spacing first = a;
    a = b;
    b = first;
  };
  if (groups_better(middle, inner, width)) swap(middle, inner);
  if (groups_better(outer, inner, width)) swap(outer, inner);
  // Each place of `outer` takes a call. A line of whole groups hides more of those, and gains more by keeping its
  // order.
  if (outer.count > (inner.count < width ? 1 : 4) * middle.count && inner.count < 8 * width) swap(outer, middle);
  const Sweep sweep = sweep_of(middle, inner, width);
  Step from = {};
  Offset to = 0;
  for (Offset left = outer.count; left > 0; --left) {
    visit(sweep, from, to);
    from = from + (left > 2 ? outer.from : outer.last_from);
    to += left > 2 ? outer.to : outer.last_to;
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
