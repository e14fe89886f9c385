// Dense channels-first, K x K with stride S, and up to three slices deep: lanes are neighbouring outputs of a row.
// A strip of them walks down the plane. Padding at the sides is masked, and the masks stay in registers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/walk.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

// A cross-section reduces one input row for a strip. `cells` are the row's elements, counted from the strip's first
// tap.

/// Stride 1: one shifted load for each tap.
template <class R, int K>
struct ShiftedRow : Section<R, 1> {
  static constexpr Offset reach = R::lanes + K - 1;
  typename R::Acc left, right;

  NNPOOL_INLINE void place(const Span& cells) {
    left = R::mask(cells.begin, cells.end);
    right = R::mask(0, cells.end - (K - 1));
  }
  NNPOOL_INLINE Bundle<R, 1> load(const typename R::Element* from) {
    const typename R::Acc first = R::load(from);
    const typename R::Acc last = R::load(from + K - 1);
    this->watch.see(first, last);
    const typename R::Acc sides = R::combine(R::keep(first, left), R::keep(last, right));
    return Bundle<R, 1>(K == 3 ? R::combine(sides, R::load(from + 1)) : sides);
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<R, 1>& line) const { return line.part[0]; }
};

/// Stride 2: two vectors hold the first two taps, which are merged once the rows have been. A third tap joins the
/// second, from a load one further on.
template <class R, int K>
struct PairedRow : Section<R, 2> {
  using Acc = typename R::Acc;
  static constexpr Offset reach = 2 * R::lanes + (K == 3 ? 1 : 0);
  Acc pairs[2], thirds[2];

  NNPOOL_INLINE void place(const Span& cells) {
    NNPOOL_UNROLL
    for (int i = 0; i < 2; ++i) {
      pairs[i] = R::mask(cells.begin - i * R::lanes, cells.end - i * R::lanes);
      thirds[i] = R::mask(0, cells.end - 1 - i * R::lanes);
      if constexpr (!R::idempotent) thirds[i] = thirds[i] & simd::odd_lanes<Acc>();
    }
  }
  NNPOOL_INLINE Bundle<R, 2> load(const typename R::Element* from) {
    const Acc low = R::load(from);
    const Acc high = R::load(from + R::lanes);
    if constexpr (K < 3) {
      if constexpr (K == 2) this->watch.see(low, high);
      return Bundle<R, 2>(low, high);
    } else {
      const Acc beyond = R::load(from + R::lanes + 1);
      this->watch.see(low, high);
      this->watch.see(beyond);
      return Bundle<R, 2>(R::combine(low, R::keep(R::load(from + 1), thirds[0])),
                          R::combine(high, R::keep(beyond, thirds[1])));
    }
  }
  NNPOOL_INLINE Acc finish(const Bundle<R, 2>& line) const {
    if constexpr (K == 1) return simd::evens(line.part[0], line.part[1]);
    return simd::merge_pairs(R::keep(line.part[0], pairs[0]), R::keep(line.part[1], pairs[1]),
                             [](Acc a, Acc b) NNPOOL_ALWAYS_INLINE { return R::combine(a, b); });
  }
};

/// Stride 2, for sums of bytes: adding neighbours is also what widens them.
template <class R, int K>
struct BytePairRow : Section<R, 1> {
  using Bytes = simd::Batch<typename R::Element>;
  static constexpr Offset reach = 2 * R::lanes + (K == 3 ? 1 : 0);
  Bytes pairs, thirds;

  NNPOOL_INLINE void place(const Span& cells) {
    pairs = simd::lane_range<Bytes>(cells.begin, cells.end);
    thirds = simd::lane_range<Bytes>(0, cells.end - 1) & simd::odd_lanes<Bytes>();
  }
  NNPOOL_INLINE Bundle<R, 1> load(const typename R::Element* from) const {
    const typename R::Acc sums = simd::add_byte_pairs(simd::load<Bytes>(from), pairs);
    return Bundle<R, 1>(K == 3 ? sums + simd::add_byte_pairs(simd::load<Bytes>(from + 1), thirds) : sums);
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<R, 1>& line) const { return line.part[0]; }
};

/// The Scale for each Place of a strip.
template <class R>
NNPOOL_OUTLINE void strip_scales(const Problem& p, const Strips& strips, typename R::Scale* scales) {
  const R reducer(p.arithmetic);
  const bool interior = strips.x >= p.x.interior_begin && smaller(strips.x + R::lanes, p.x.output) <= p.x.interior_end;
  Array<std::int32_t, R::lanes> cells;
  Array<std::int32_t, R::lanes> counted;
  for (Offset i = 0; i < R::lanes; ++i) cells[i] = counted[i] = static_cast<std::int32_t>(p.x.kernel);
  const Offset sides[] = {0, smaller(R::lanes, p.x.output) - 1};
  for (const Offset i : sides) {
    const Taps taps = taps_at(p.x, strips.x + i);
    cells[i] = taps.cells;
    counted[i] = taps.counted;
  }
  const Offset last = strips.rows.end - 1;
  const Offset rows[] = {strips.rows.begin, smaller(strips.rows.begin + 1, last), last};
  NNPOOL_KEEP_ROLLED
  for (int place = 0; place < 3; ++place) {
    Cells window = {strips.depth, taps_at(p.y, rows[place]), one_tap};
    if (interior) window.x = {0, cells[0], cells[0]};
    scales[place] =
        interior ? reducer.scale(footprint_of(window)) : reducer.scale(footprint_of(window), cells, counted);
  }
}

template <class R, int K, int S>
struct Strip {
  using T = typename R::Element;
  static constexpr bool adds_bytes = sizeof(T) == 1 && !R::idempotent;
  using Row =
      std::conditional_t<S == 1, ShiftedRow<R, K>, std::conditional_t<adds_bytes, BytePairRow<R, K>, PairedRow<R, K>>>;

  static bool walk(const Problem& p, const Strips& given) {
    const Strips strips = given;
    const R reducer(p.arithmetic);
    typename R::Scale scales[3];
    if constexpr (!R::idempotent) strip_scales<R>(p, given, scales);
    const Offset first_tap = strips.x * S - p.x.pad_begin;
    WithDepth<Row> row;
    row.place({larger<Offset>(-first_tap, 0), smaller(p.x.input - first_tap, Row::reach)});
    row.input = static_cast<const T*>(strips.input);
    row.slices = strips.depth.cells;
    row.slice_step = strips.slice_step;
    const Walk<K, S> down(p.y, strips.rows);
    // The next block is asked for in order, at the pace at which the strips cross this one. Bytes come
    // slowly enough for the hardware to keep up.
    constexpr std::size_t pace = S * S * R::lanes * sizeof(T);
    std::uintptr_t upcoming = *strips.upcoming;

    for (Offset sheet = 0; sheet < strips.sheets; ++sheet) {
      for (Offset column = 0; column < strips.count * R::lanes; column += R::lanes) {
        Offset to = strips.target + sheet * strips.output_sheet_step + column;
        down.run(row, K == 1 || row.slices == 1, strips.origin + sheet * strips.sheet_step + column * S, strips.pitch,
                 scales, [&](const typename Row::Line& line, const typename R::Scale& scale) NNPOOL_ALWAYS_INLINE {
                   reducer.store(static_cast<T*>(strips.output) + to, row.finish(line), scale);
                   to += strips.output_pitch;
                   if constexpr (sizeof(T) > 1) upcoming = simd::prefetch<pace>(upcoming);
                 });
      }
    }
    *strips.upcoming = upcoming;
    return row.watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) { return suits_strips(p, K, S); }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr StripKernel kernel = {walk, R::lanes, sizeof(T), Row::reach};
    return for_each_strip(p, job, kernel);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
