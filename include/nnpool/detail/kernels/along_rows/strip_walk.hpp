// Slides a window of K taps down the rows of a plane, S at a time. The taps that neighbouring windows share stay in
// registers, so each is loaded, and reduced along its row, only once.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// For an axis that is_walkable.
template <int K, int S>
struct StripWalk {
  /// The first row that is read, and how many cells the first window has before its last S taps.
  Offset first_row, opening;
  /// The outputs whose last tap is a cell. If `closes`, one more follows, which may still take in a fresh row.
  Offset full;
  bool closes, closes_on_cell;

  NNPOOL_INLINE StripWalk(const Axis& axis, const Span& outputs) {
    const Offset start = outputs.begin * S - axis.pad_begin;
    first_row = larger<Offset>(start, 0);
    opening = smaller(K - S + start, axis.input) - first_row;
    closes = K > 1 && start + (length(outputs) - 1) * S + K > axis.input;
    full = length(outputs) - (closes ? 1 : 0);
    closes_on_cell = first_row + opening + full * S < axis.input;
  }

  /// `row` has a Line type, identity(), combine(a, b), and load(pointer), which reduces one row. `from` is in
  /// `first_row`. Calls emit(line, scale) for each output, with the Scale of its Place. `Unrolled` takes two outputs a
  /// step.
  template <bool Unrolled, class Row, class T, class Scale, class Emit>
  NNPOOL_INLINE void run(Row& row, const T* from, Offset pitch, const Scale* scales, const Emit& emit) const {
    using Line = typename Row::Line;
    const auto next = [&]() NNPOOL_ALWAYS_INLINE {
      const T* const at = from;
      from = as_base(from + pitch);
      return row.load(at);
    };
    // The last row, and all that the next window has so far.
    Line last = row.identity();
    Line held = last;
    if constexpr (K > S) {
      if (K - S == 2 || opening > 0) held = last = next();
      if (K - S == 2 && opening == 2) held = row.combine(held, last = next());
    }
    // A Scale of several vectors is read from memory as it is used, which the compiler would rather not do.
    if constexpr (sizeof(Scale) > simd::vector_bytes) scales = as_base(scales);
    // With stride 2, the row that no other window shares, and that is not the last.
    const auto take_between = [&]() NNPOOL_ALWAYS_INLINE {
      if constexpr (S == 2 && K == 2) held = next();
      if constexpr (S == 2 && K == 3) held = row.combine(held, next());
    };
    const Scale* scale = scales + first_place;
    NNPOOL_KEEP_ROLLED
    for (Offset left = full; left > 0; --left, scale = scales + middle_place) {
      take_between();
      const Line fresh = next();
      if constexpr (K == 1) from += pitch;
      emit(K == 1 ? fresh : row.combine(held, fresh), *scale);
      held = K - S == 2 ? row.combine(last, fresh) : fresh;
      if constexpr (Unrolled) {
        if (NNPOOL_RARELY(--left == 0)) break;
        last = next();
        emit(row.combine(held, last), scales[middle_place]);
        held = K - S == 2 ? row.combine(fresh, last) : last;
      } else {
        last = fresh;
      }
    }
    if (!closes) return;
    if (closes_on_cell) take_between();
    emit(held, scales[last_place]);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
