// Dense channels-first, K x K with stride S: lanes are neighbouring outputs of a row.
// A strip of them walks down the plane. Padding at the sides is masked, and the masks stay in registers. A window
// with depth has its slices merged into a tile first.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/bundle.hpp"
#include "nnpool/detail/kernels/direct.hpp"
#include "nnpool/detail/kernels/walk.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A cross-section reduces one input row for a strip. `cells` are the row's elements, counted from the strip's first
/// tap.
template <class R, int Count>
struct Section {
  using Line = Bundle<R, Count>;
  NanWatch<R> watch;

  NNPOOL_INLINE static Line identity() { return Line::identity(); }
  NNPOOL_INLINE static Line combine(const Line& a, const Line& b) { return Line::combine(a, b); }
};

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

/// 3 taps with stride 1, for an AlternateAverage: an even output and the odd one after it share two of their cells.
template <class R>
struct ByteTripleRow : Section<R, 1> {
  using Bytes = simd::Batch<typename R::Element>;
  static constexpr Offset reach = R::lanes + 2;
  Bytes firsts, shared, lasts;

  NNPOOL_INLINE void place(const Span& cells) {
    firsts = simd::lane_range<Bytes>(cells.begin, cells.end) & ~simd::odd_lanes<Bytes>();
    shared = simd::lane_range<Bytes>(0, cells.end - 1);
    lasts = simd::lane_range<Bytes>(0, cells.end - 2) & simd::odd_lanes<Bytes>();
  }
  NNPOOL_INLINE Bundle<R, 1> load(const typename R::Element* from) const {
    const simd::I16 both = simd::add_byte_pairs(simd::load<Bytes>(from + 1), shared);
    return Bundle<R, 1>(typename R::Acc(both + simd::add_byte_pairs(simd::load<Bytes>(from), firsts),
                                        both + simd::add_byte_pairs(simd::load<Bytes>(from + 2), lasts)));
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<R, 1>& line) const { return line.part[0]; }
};

/// A row, and the same row of the next slice.
template <class Row>
struct TwoSlices : Row {
  Offset slice_step;

  template <class T>
  NNPOOL_INLINE typename Row::Line load(const T* from) {
    const typename Row::Line front = Row::load(from);
    return Row::combine(front, Row::load(from + slice_step));
  }
};

/// The Scale for each Place of a strip.
template <class R>
NNPOOL_OUTLINE void strip_scales(const Problem& p, const Strips& strips, Offset slices, typename R::Scale* scales) {
  const R reducer(p.arithmetic);
  StripCounts counts;
  count_strip_taps(p, strips, R::lanes, slices, counts);
  NNPOOL_KEEP_ROLLED
  for (int place = 0; place < 3; ++place) {
    const Footprint& footprint = counts.footprints[place];
    scales[place] = counts.by_lane ? reducer.scale(footprint, counts.cells, counts.counted) : reducer.scale(footprint);
  }
}

/// `Slices` is 2 for whole windows of that depth, and 1 for any others.
template <class R, int K, int S, int Slices = 1>
struct Strip : Divisible {
  using T = typename R::Element;
  static constexpr Offset lanes = R::lanes;
  static constexpr bool adds_bytes = sizeof(T) == 1 && !R::idempotent;
  static constexpr bool alternates = sizeof(typename R::Acc) > simd::vector_bytes;
  using FlatRow = std::conditional_t<S == 1, std::conditional_t<alternates, ByteTripleRow<R>, ShiftedRow<R, K>>,
                                     std::conditional_t<adds_bytes, BytePairRow<R, K>, PairedRow<R, K>>>;
  using Row = std::conditional_t<Slices == 2, TwoSlices<FlatRow>, FlatRow>;
  static constexpr bool unrolls = S == 1 && sizeof(T) != 2 && !simd::Native::is_fallback;
  /// Slices are merged in the tensor's own type, which must lose nothing.
  static constexpr bool has_depth =
      K > 1 && Slices == 1 && !favours_size<T> && (R::idempotent || std::is_same_v<T, float>);

  static bool walk(const Problem& p, const Strips& strips) {
    const R reducer(p.arithmetic);
    typename R::Scale scales[3];
    if constexpr (!R::idempotent) strip_scales<R>(p, strips, Slices, scales);
    const Offset first_tap = strips.x * S - p.x.pad_begin;
    Row row;
    row.place({larger<Offset>(-first_tap, 0), smaller(p.x.input - first_tap, Row::reach)});
    if constexpr (Slices == 2) row.slice_step = strips.slice_step;
    const Walk<K, S> down(p.y, strips.rows);
    const Offset pitch = strips.pitch;
    const Offset output_pitch = strips.output_pitch;
    // The next block is asked for in order, at the pace at which the strips cross this one. Bytes come
    // slowly enough for the hardware to keep up.
    constexpr std::size_t pace = S * S * lanes * sizeof(T);
    std::uintptr_t upcoming = *strips.upcoming;
    const T* input = static_cast<const T*>(strips.input) + (strips.origin + down.first_row * pitch);
    T* output = static_cast<T*>(strips.output) + strips.target;
    for (Offset sheets = strips.sheets, column = 0;;) {
      T* to = as_base(output + column);
      down.template run<unrolls>(row, as_base(input + column * S), pitch, scales,
                                 [&](const typename Row::Line& line, const typename R::Scale& scale)
                                     NNPOOL_ALWAYS_INLINE {
                                       reducer.store(to, row.finish(line), scale);
                                       to = as_base(to + output_pitch);
                                       if constexpr (sizeof(T) > 1) upcoming = simd::prefetch<pace>(upcoming);
                                     });
      column += lanes;
      if (column < strips.count * lanes) continue;
      if (--sheets == 0) break;
      column = 0;
      input += strips.sheet_step;
      output += strips.output_sheet_step;
    }
    *strips.upcoming = upcoming;
    return row.watch.fired();
  }

  static constexpr bool splits_rows = false;

  static bool suits(const Problem& p) {
    // Bytes that are summed a whole vector at a time leave narrow planes to a kernel of half the width.
    constexpr Offset narrowest = alternates && !simd::Native::is_fallback ? lanes / 2 + 1 : 1;
    return p.x.output >= narrowest && suits_strips(p, K, S) &&
           ((p.z.kernel == Slices && (Slices == 1 || is_all_interior(p.z))) ||
            (has_depth && suits_merged_slices(p, lanes, sizeof(T))));
  }

  static constexpr StripKernel describe() {
    StripKernel kernel = {walk, nullptr, lanes, sizeof(T), Row::reach, Slices};
    if constexpr (has_depth) kernel.merge_slices = Direct<R>::reduce;
    return kernel;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr StripKernel kernel = describe();
    return for_each_strip(p, job, kernel);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
