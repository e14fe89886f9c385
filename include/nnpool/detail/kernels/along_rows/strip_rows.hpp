// The ways in which a strip reduces one input row along x. Each has these members:
//
//   reach          The elements that load() reads, from the strip's first tap on.
//   place(cells, twin_row)   Sets the masks. `cells` says which of those elements belong to the row.
//   load(from)     Reduces one row as far as a Line, which may be combined with those of other rows.
//   finish(line)   Does the rest, and leaves one output in each lane.
//
// With `Twins`, a row fills only half the lanes, and the row that lies `twin_row` elements on takes the other half.
#pragma once

#include <type_traits>

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/pair_sums.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Combines lanes 0 and 1, 2 and 3... of `low`, and then those of `high`.
template <class R>
NNPOOL_INLINE typename R::Acc combine_pairs(typename R::Acc low, typename R::Acc high) {
  using Acc = typename R::Acc;
  if constexpr (std::is_same_v<typename R::Accumulation, Greatest<simd::Native, simd::LaneOf<Acc>>>) {
    return simd::max_pairs(low, high);
  } else {
    return simd::merge_pairs(low, high, [](Acc a, Acc b) NNPOOL_ALWAYS_INLINE { return R::combine(a, b); });
  }
}

/// What they all share. A Line is `Count` accumulators.
template <class R, int Count>
struct Section {
  using Line = Bundle<typename R::Acc, Count>;
  NanWatch<R> watch;

  NNPOOL_INLINE static Line identity() { return identities<R, Count>(); }
  NNPOOL_INLINE static Line combine(const Line& a, const Line& b) { return combine_parts<R>(a, b); }
};

/// For stride 1, with one shifted load for each tap. The middle tap of an odd window is always a cell, so it needs no
/// mask.
template <class R, int K>
struct ShiftedRow : Section<R, 1> {
  static constexpr Offset reach = R::lanes + K - 1;
  /// The masks of the taps on each side, from the outside in.
  Array<MaskOf<R>, K / 2> left, right;

  NNPOOL_INLINE void place(const Span& cells, Offset) {
    NNPOOL_UNROLL
    for (int i = 0; i < K / 2; ++i) {
      left[i] = R::mask(cells.begin - i, cells.end - i);
      right[i] = R::mask(0, cells.end - (K - 1 - i));
    }
  }
  NNPOOL_INLINE Bundle<typename R::Acc, 1> load(const typename R::Element* from) {
    const typename R::Acc first = R::load(from);
    const typename R::Acc last = R::load(from + K - 1);
    this->watch.see(first, last);
    typename R::Acc sides = R::combine(R::keep(first, left[0]), R::keep(last, right[0]));
    NNPOOL_UNROLL
    for (int i = 1; i < K / 2; ++i) {
      sides = R::combine(sides,
                         R::combine(R::keep(R::load(from + i), left[i]), R::keep(R::load(from + K - 1 - i), right[i])));
    }
    return Bundle<typename R::Acc, 1>(K % 2 == 1 ? R::combine(sides, R::load(from + K / 2)) : sides);
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<typename R::Acc, 1>& line) const { return line.part[0]; }
};

/// For stride 2. Two vectors hold the first two taps of each window side by side, and finish() merges those neighbours.
/// A third tap is combined with the second, from a load one element further on.
///
///   load(from)       a0 a1 b0 b1 ...      a0, a1 and a2 are the taps of the first output, and a2 is also b0.
///   load(from + 1)    . a2  . b2 ...
template <class R, int K, bool Twins>
struct PairedRow : Section<R, 2> {
  using Acc = typename R::Acc;
  static constexpr Offset reach = 2 * R::lanes + (K == 3 ? 1 : 0);
  MaskOf<R> pairs[2], thirds[2];
  Offset twin;

  NNPOOL_INLINE void place(const Span& cells, Offset twin_row) {
    twin = twin_row;
    NNPOOL_UNROLL
    for (int i = 0; i < 2; ++i) {
      const Offset first = Twins ? 0 : i * R::lanes;
      pairs[i] = R::mask(cells.begin - first, cells.end - first);
      thirds[i] = R::mask(0, cells.end - 1 - first);
      if constexpr (!R::idempotent) thirds[i] = thirds[i] & simd::odd_lanes<Acc>();
    }
  }
  NNPOOL_INLINE Bundle<typename R::Acc, 2> load(const typename R::Element* from) {
    const Acc low = R::load(from);
    const Offset second = Twins ? twin : R::lanes;
    const Acc high = R::load(from + second);
    if constexpr (K < 3) {
      if constexpr (K == 2) this->watch.see(low, high);
      return Bundle<typename R::Acc, 2>(low, high);
    } else {
      const Acc beyond = R::load(from + second + 1);
      this->watch.see(low, high);
      this->watch.see(beyond);
      return Bundle<typename R::Acc, 2>(R::combine(low, R::keep(R::load(from + 1), thirds[0])),
                                        R::combine(high, R::keep(beyond, thirds[1])));
    }
  }
  NNPOOL_INLINE Acc finish(const Bundle<typename R::Acc, 2>& line) const {
    if constexpr (K == 1) return simd::evens(line.part[0], line.part[1]);
    return combine_pairs<R>(R::keep(line.part[0], pairs[0]), R::keep(line.part[1], pairs[1]));
  }
};

/// For stride 2 on sums of a type that widens_in_pairs.
template <class R, int K, bool Twins>
struct PairSumRow : Section<R, 1> {
  using T = typename R::Element;
  using Sums = PairSums<T>;
  using Cells = typename Sums::Cells;
  static constexpr Offset reach = 2 * R::lanes + (K == 3 ? 1 : 0);
  Cells pairs, thirds;
  Offset twin_bytes;

  NNPOOL_INLINE void place(const Span& cells, Offset twin_row) {
    twin_bytes = twin_row * Offset{sizeof(T)};
    pairs = mask(cells.begin, cells.end);
    thirds = mask(0, cells.end - 1) & simd::odd_lanes<Cells>();
  }
  NNPOOL_INLINE Bundle<typename R::Acc, 1> load(const T* from) const {
    const typename R::Acc sums = Sums::of_both(read(from), pairs);
    return Bundle<typename R::Acc, 1>(K == 3 ? R::combine(sums, Sums::of_second(read(from + 1), thirds)) : sums);
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<typename R::Acc, 1>& line) const { return line.part[0]; }

 private:
  NNPOOL_INLINE static Cells mask(Offset begin, Offset end) {
    if constexpr (!Twins) return simd::lane_range<Cells>(begin, end);
    return simd::lane_range<Cells>(begin, smaller(end, R::lanes)) |
           simd::lane_range<Cells>(R::lanes + begin, R::lanes + end);
  }
  NNPOOL_INLINE Cells read(const T* from) const {
    if constexpr (Twins) return simd::reinterpret<Cells>(simd::load_blocks(from, twin_bytes));
    return simd::load<Cells>(reinterpret_cast<const typename Sums::Lane*>(from));
  }
};

/// For three taps with stride 1 and ByteLoad::even_odd. An even output and the odd one after it share two cells, which
/// are added once.
template <class R>
struct ByteTripleRow : Section<R, 1> {
  using Bytes = simd::Batch<typename R::Element>;
  static constexpr Offset reach = R::lanes + 2;
  Bytes firsts, shared, lasts;

  NNPOOL_INLINE void place(const Span& cells, Offset) {
    firsts = simd::lane_range<Bytes>(cells.begin, cells.end) & ~simd::odd_lanes<Bytes>();
    shared = simd::lane_range<Bytes>(0, cells.end - 1);
    lasts = simd::lane_range<Bytes>(0, cells.end - 2) & simd::odd_lanes<Bytes>();
  }
  NNPOOL_INLINE Bundle<typename R::Acc, 1> load(const typename R::Element* from) const {
    const simd::I16 both = simd::add_byte_pairs(simd::load<Bytes>(from + 1), shared);
    return Bundle<typename R::Acc, 1>(typename R::Acc(both + simd::add_byte_pairs(simd::load<Bytes>(from), firsts),
                                                      both + simd::add_byte_pairs(simd::load<Bytes>(from + 2), lasts)));
  }
  NNPOOL_INLINE typename R::Acc finish(const Bundle<typename R::Acc, 1>& line) const { return line.part[0]; }
};

/// Combines a row with the same row of the next slice.
template <class Row>
struct TwoSlices : Row {
  Offset slice_step;

  template <class T>
  NNPOOL_INLINE typename Row::Line load(const T* from) {
    const typename Row::Line front = Row::load(from);
    return Row::combine(front, Row::load(from + slice_step));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
