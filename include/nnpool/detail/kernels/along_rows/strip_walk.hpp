// Slides a window of K taps down the rows of a plane, S at a time. The taps that neighbouring windows share stay in
// registers, so each is loaded, and reduced along its row, only once.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The axis must be one that is_walkable, so only the first and the last window can have padding.
template <int K, int S>
struct StripWalk {
  /// The first row to read, and the number of cells that the first window has before its last S taps.
  Offset first_row, opening;
  /// The number of outputs whose last tap is a cell.
  Offset full;
  /// Whether one more output follows them, and whether that one has a row that has not been read yet.
  bool closes, closes_on_cell;

  NNPOOL_INLINE StripWalk(const Axis& axis, const Span& outputs) {
    const Offset start = outputs.begin * S - axis.pad_begin;
    first_row = larger<Offset>(start, 0);
    opening = smaller(K - S + start, axis.input) - first_row;
    closes = K > 1 && start + (length(outputs) - 1) * S + K > axis.input;
    full = length(outputs) - (closes ? 1 : 0);
    closes_on_cell = first_row + opening + full * S < axis.input;
  }

  /// Calls emit(line, scale) for each output, with the Scale of its Place. `row` is one of strip_rows.hpp, and `from`
  /// points into `first_row`. `Unrolled` takes two outputs a step, which saves copying registers.
  template <bool Unrolled, class Row, class T, class Scale, class Emit>
  NNPOOL_INLINE void run(Row& row, const T* from, Offset pitch, const Scale* scales, const Emit& emit) const {
    using Line = typename Row::Line;
    const auto next = [&]() NNPOOL_ALWAYS_INLINE {
      const T* const at = from;
      from = as_base(from + pitch);
      return row.load(at);
    };
    // `last` is the row last read, and `held` all the rows that the next window has so far, combined.
    Line last = row.identity();
    Line held = last;
    if constexpr (K > S) {
      if (K - S == 2 || opening > 0) held = last = next();
      if (K - S == 2 && opening == 2) held = row.combine(held, last = next());
    }
    // A Scale of several vectors is best read from memory at each use. Left alone, the compiler would copy it.
    if constexpr (sizeof(Scale) > simd::vector_bytes) scales = as_base(scales);
    // With stride 2, takes the row before the last of a window, which no other window shares.
    const auto take_between = [&]() NNPOOL_ALWAYS_INLINE {
      if constexpr (S == 2 && K == 2) held = next();
      if constexpr (S == 2 && K == 3) held = row.combine(held, next());
    };
    const Scale* scale = scales + first_place;
    NNPOOL_KEEP_ROLLED
    for (Offset left = full; left > 0; --left, scale = scales + middle_place) {
      take_between();
      const Line fresh = next();
      if constexpr (K < S) from += pitch;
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

/// The same for an odd window of more than three taps with stride 1, and a reducer that needs no counts. A row of
/// padding is the identity. Neighbouring rows are combined in pairs, each of which serves several windows.
template <int K>
struct TallStripWalk {
  /// The first row to read, and the rows from there to the end of the input, of the first window, and of the last.
  Offset first_row, cells, opening, rows;

  NNPOOL_INLINE TallStripWalk(const Axis& axis, const Span& outputs)
      : first_row(larger<Offset>(outputs.begin - axis.pad_begin, 0)),
        cells(axis.input - first_row),
        opening(outputs.begin - axis.pad_begin + K - first_row),
        rows(opening + length(outputs) - 1) {}

  template <bool, class Row, class T, class Scale, class Emit>
  NNPOOL_INLINE void run(Row& row, const T* from, Offset pitch, const Scale* scales, const Emit& emit) const {
    using Line = typename Row::Line;
    Line last = row.identity();
    // pairs[i] holds the rows that came i + 1 and i + 2 before the fresh one.
    Array<Line, K - 2> pairs;
    NNPOOL_UNROLL
    for (Line& pair : pairs) pair = last;
    NNPOOL_KEEP_ROLLED
    for (Offset done = 0; done < rows; from = as_base(from + pitch)) {
      const Line fresh = NNPOOL_RARELY(done >= cells) ? row.identity() : row.load(from);
      if (!NNPOOL_RARELY(++done < opening)) {
        Line held = pairs[K - 3];
        NNPOOL_UNROLL
        for (int i = K - 5; i >= 0; i -= 2) held = row.combine(held, pairs[i]);
        emit(row.combine(held, fresh), *scales);
      }
      NNPOOL_UNROLL
      for (int i = K - 3; i > 0; --i) pairs[i] = pairs[i - 1];
      pairs[0] = row.combine(last, fresh);
      last = fresh;
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
