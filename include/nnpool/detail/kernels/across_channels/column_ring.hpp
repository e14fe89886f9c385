// Channels-last windows of several rows on wide pixels, with any stride, padding or bins.
//
// Each input column is reduced down its rows once, with all its channels, into a ring that holds one window's columns.
// An output then combines the ring. Memory is thus read as one forward stream for each row, with no pause between.
//
//   column    0  1  2  3  4  5  6
//   slot      0  1  2  3  4  0  1        A window of 5 with stride 2.
//   window 0  [-----------]
//   window 1        [-----------]        Only columns 5 and 6 are new.
//
// Only cells are read, and only the box's outputs written. The last vector of channels overlaps the one before it.
#pragma once

#include <utility>

#include "nnpool/detail/kernels/across_channels/column_ring_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class T>
inline constexpr Witness ring_witness = nhwc(14, 14, 768 / sizeof(T)).same(5, 2);

template <class R>
struct ColumnRing : Divisible {
  static constexpr Name name = Name(R::op, "_columnring");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// The accumulators in flight along the width.
  static constexpr int width = 4 / R::registers;
  static_assert((R::inexact ? most_ring_rows + most_ring_columns : most_ring_rows * most_ring_columns) <= R::capacity);

  /// Reduces `columns` into their slots. The rows are unrolled, since a prefetcher follows a load that keeps to one.
  template <int Rows>
  static bool down(const RingRow& row, Span columns, void* const* slots) {
    Array<Offset, Rows> rows;
    NNPOOL_UNROLL
    for (int i = 0; i < Rows; ++i) rows[i] = i == 0 ? 0 : row.rows[i];
    NanWatch<R> watch;
    for (Offset column = columns.begin; column < columns.end; ++column) {
      const T* const from = static_cast<const T*>(row.input) + column * row.column_step;
      Acc* slot = static_cast<Acc*>(*slots++);
      for_each_vector<lanes>(0, row.channels - lanes, [&](Offset c) NNPOOL_ALWAYS_INLINE {
        const T* const base = as_base(from + c);
        Array<Loaded<R>, Rows> v;
        NNPOOL_UNROLL
        for (int i = 0; i < Rows; ++i) v[i] = R::load(base + rows[i]);
        *slot++ = reduce_loaded<Rows>(watch, v);
      });
    }
    return watch.fired();
  }

  using Down = bool (*)(const RingRow&, Span, void* const*);
  template <int... Fewer>
  NNPOOL_INLINE static Down down_for(Offset rows, std::integer_sequence<int, Fewer...>) {
    static constexpr Down loops[] = {down<Fewer + 1>...};
    return loops[rows - 1];
  }

  /// Combines `Width` neighbouring vectors of the `count` slots, from vector `first` on.
  template <int Width>
  NNPOOL_INLINE static void across(void* const* slots, Offset count, Offset first, Acc* acc) {
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = static_cast<const Acc*>(slots[0])[first + i];
    NNPOOL_KEEP_ROLLED
    for (Offset slot = 1; slot < count; ++slot) {
      const Acc* const column = as_base(static_cast<const Acc*>(slots[slot]) + first);
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = R::combine(acc[i], column[i]);
    }
  }

  static bool reduce(const Problem& p, RingRow& row, const RingWindows& windows) {
    NNPOOL_ASSERT(row.channels >= lanes);
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(footprint_of(windows.cells));
    const Down reduce_down = down_for(rows_of(windows.cells), std::make_integer_sequence<int, most_ring_rows>());
    const Offset columns = windows.cells.x.cells;
    const Offset last = row.channels - lanes;
    const Offset turn = p.x.stride % p.x.kernel;
    Offset first = windows.cells.x.first;
    Offset place = first % p.x.kernel;
    T* to = static_cast<T*>(windows.output);
    bool nan = false;
    for (Offset left = windows.count;; first += p.x.stride, to += p.x.output_step) {
      void* const* const slots = row.slots + place;
      const Span fresh = {larger(first, row.next_column), first + columns};
      nan = reduce_down(row, fresh, slots + (fresh.begin - first)) || nan;
      row.next_column = fresh.end;
      Array<Acc, width> acc;
      Offset vector = 0;
      for (; (vector + width - 1) * lanes <= last; vector += width) {
        across<width>(slots, columns, vector, acc);
        NNPOOL_UNROLL
        for (int i = 0; i < width; ++i) reducer.store(to + (vector + i) * lanes, acc[i], scale);
      }
      for (; vector * lanes < row.channels; ++vector) {
        across<1>(slots, columns, vector, acc);
        reducer.store(to + smaller(vector * lanes, last), acc[0], scale);
      }
      if (--left == 0) return nan;
      place += turn - (place + turn >= p.x.kernel ? p.x.kernel : 0);
    }
  }

  static constexpr RingLoops loops = {reduce, lanes, sizeof(T), sizeof(Acc),
                                      simd::vector_bytes >= least_ordered_vector_bytes};

  static bool suits(const Problem& p) {
    return p.channels >= lanes && p.z.kernel * p.y.kernel <= most_ring_rows && p.x.kernel <= most_ring_columns &&
           p.x.dilation == 1;
  }
  static bool pays(const Problem& p) { return column_ring_pays(p, loops); }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, lanes); }
  static bool run(const Problem& p, const Job& job) noexcept { return run_column_ring(p, job, loops); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
