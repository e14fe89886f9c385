// Moving lanes about, for simd::Native.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/simd/partial.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

/// v, hidden from the optimiser. A loop that stores it cannot become a call of memset, which is slow on a few vectors.
template <class V>
NNPOOL_INLINE V in_register(V v) {
  return reinterpret<V>(rounded(reinterpret<F32>(v)));
}

/// Lanes 0, 2, 4... of a, then those of b.
template <class V>
NNPOOL_INLINE V evens(V a, V b) {
  constexpr int bytes = sizeof(LaneOf<V>);
  return reinterpret<V>(restore_order<bytes>(even_groups<bytes>(reinterpret<U8>(a), reinterpret<U8>(b))));
}

/// Lanes 1, 3, 5... of a, then those of b.
template <class V>
NNPOOL_INLINE V odds(V a, V b) {
  constexpr int bytes = sizeof(LaneOf<V>);
  return reinterpret<V>(restore_order<bytes>(odd_groups<bytes>(reinterpret<U8>(a), reinterpret<U8>(b))));
}

/// The last lane of `before`, and then all but the last of v.
template <class V>
NNPOOL_INLINE V shift_in(V before, V v) {
  return reinterpret<V>(shift_in_bytes<sizeof(LaneOf<V>)>(reinterpret<U8>(before), reinterpret<U8>(v)));
}

/// All but the first lane of v, and then one that is unspecified.
template <class V>
NNPOOL_INLINE V shift_out(V v) {
  return reinterpret<V>(shift_out_bytes<sizeof(LaneOf<V>)>(reinterpret<U8>(v)));
}

/// The first lane of v, in every lane.
template <class V>
NNPOOL_INLINE V spread_first(V v) {
  Array<LaneOf<V>, lanes<V>> all;
  simd::store(all, v);
  return V(all[0]);
}

/// merge(lane 0, lane 1), merge(lane 2, lane 3)... of a, then those of b.
template <class V, class Merge>
NNPOOL_INLINE V merge_pairs(V a, V b, const Merge& merge) {
  const V even = reinterpret<V>(even_groups<sizeof(LaneOf<V>)>(reinterpret<U8>(a), reinterpret<U8>(b)));
  const V odd = reinterpret<V>(odd_groups<sizeof(LaneOf<V>)>(reinterpret<U8>(a), reinterpret<U8>(b)));
  return reinterpret<V>(restore_order<sizeof(LaneOf<V>)>(reinterpret<U8>(merge(even, odd))));
}

/// merge_pairs with max. A back end that has one instruction for it overloads this.
template <class V>
NNPOOL_INLINE V max_pairs(V a, V b) {
  return merge_pairs(a, b, [](V even, V odd) NNPOOL_ALWAYS_INLINE { return simd::max(even, odd); });
}

/// One level of a transposing reduction. If a and b hold partial results for n vectors each, in groups of `Bytes`,
/// the result holds half as many partial results for all 2n, in groups twice as wide.
template <int Bytes, class V, class Merge>
NNPOOL_INLINE V fold_pair(V a, V b, const Merge& merge) {
  U8 low = reinterpret<U8>(a);
  U8 high = reinterpret<U8>(b);
  interleave_bytes<Bytes>(low, high);
  return merge(reinterpret<V>(low), reinterpret<V>(high));
}

/// Folds `Count` vectors that each hold partial results for `Folded` sources. Once every lane has its own source,
/// lane i is all the lanes of source i, merged in an order that is the same for every i.
template <std::ptrdiff_t Count, std::ptrdiff_t Folded = 1, class V, class Merge>
NNPOOL_INLINE V fold(const V* vectors, const Merge& merge) {
  if constexpr (Count == 1) {
    return vectors[0];
  } else {
    return fold_pair<Count / 2 * Folded * sizeof(LaneOf<V>)>(
        fold<Count / 2, Folded>(vectors, merge), fold<Count / 2, Folded>(vectors + Count / 2, merge), merge);
  }
}

/// Within each 16 bytes, transposes the square of lanes that `rows` make. Each round interleaves the rows that are
/// `Apart`, in place, so that an unoptimised build has no copies of them on its stack.
template <int Bytes, int Apart = 8 / Bytes>
NNPOOL_INLINE void transpose_blocks(U8* rows) {
  if constexpr (Apart > 0) {
    NNPOOL_UNROLL
    for (int i = 0; i < 16 / Bytes; ++i) {
      if ((i & Apart) == 0) interleave_bytes<Bytes>(rows[i], rows[i + Apart]);
    }
    transpose_blocks<Bytes, Apart / 2>(rows);
  }
}

/// The numbers of the bytes that make up the 32-bit lanes with those numbers.
NNPOOL_INLINE U8 bytes_of(I32 numbers) {
  return reinterpret<U8>(multiply_low(numbers, I32(0x04040404)) + I32(0x03020100));
}

/// 0, 1, 2... in bytes.
NNPOOL_INLINE U8 byte_numbers() { return bytes_of(lane_numbers<I32>()); }

/// Loads a small number for each lane of `Bytes` bytes, into every byte of that lane.
template <int Bytes>
NNPOOL_INLINE I8 spread_over_lanes(const std::uint8_t* numbers) {
  if constexpr (Bytes == 4) return reinterpret<I8>(multiply_low(load<I32>(numbers), I32(0x01010101)));
  if constexpr (Bytes == 2) return reinterpret<I8>(multiply_words(load<I16>(numbers), I16(0x0101)));
  return reinterpret<I8>(load<U8>(numbers));
}

/// The same for the numbers of lanes, each of which becomes that of its first byte.
template <int Bytes>
NNPOOL_INLINE I8 first_bytes_of_lanes(const std::uint8_t* numbers) {
  I8 bytes = spread_over_lanes<Bytes>(numbers);
  NNPOOL_UNROLL
  for (int scale = 1; scale < Bytes; scale *= 2) bytes = bytes + bytes;
  return bytes;
}

/// Moves lanes down, by distances chosen at run time.
template <class V>
class Picker {
 public:
  /// Packs together the first `group` lanes of every `group * stride`, until it has `count`. The other lanes of the
  /// result are unspecified.
  NNPOOL_INLINE Picker(std::ptrdiff_t group, std::ptrdiff_t stride, std::ptrdiff_t count) {
    U8 sources = byte_numbers();
    NNPOOL_KEEP_ROLLED
    for (std::ptrdiff_t lane = group; lane < count; lane += group) sources += gap(lane, count, group * (stride - 1));
    shuffle_.set(sources);
  }
  /// Moves the lanes from `first` on to the front.
  NNPOOL_INLINE explicit Picker(std::ptrdiff_t first) {
    shuffle_.set(byte_numbers() + gap(0, lanes<V> - first, first));
  }
  NNPOOL_INLINE V operator()(V v) const { return reinterpret<V>(shuffle_(reinterpret<U8>(v))); }

 private:
  static constexpr std::ptrdiff_t lane_bytes = sizeof(LaneOf<V>);

  /// What makes the lanes from `begin` up to `end` come from `distance` lanes further on.
  NNPOOL_INLINE static U8 gap(std::ptrdiff_t begin, std::ptrdiff_t end, std::ptrdiff_t distance) {
    return byte_range(begin * lane_bytes, end * lane_bytes) & U8(static_cast<std::uint8_t>(distance * lane_bytes));
  }

  LaneShuffle<lane_bytes> shuffle_;
};

/// Makes running sums of the 32-bit lanes that lie a distance apart, which is chosen at run time.
class Scanner {
 public:
  /// Its sums mean nothing unless the distance is less than the lanes.
  NNPOOL_INLINE explicit Scanner(std::ptrdiff_t distance) {
    const I32 numbers = lane_numbers<I32>();
    const auto apart = static_cast<std::int32_t>(smaller(distance, lanes<I32>));
    // This becomes each lane's number modulo the distance.
    I32 remainders = numbers;
    NNPOOL_KEEP_ROLLED
    for (int round = rounds - 1; round >= 0; --round) {
      const I32 shift(apart << round);
      has_source_[round] = lane_range<I32>(apart << round, lanes<I32>);
      shifts_[round].set(bytes_of((numbers - shift) & has_source_[round]));
      remainders = remainders - (shift & I32(greater(remainders + I32(1), shift)));
    }
    last_.set(bytes_of(remainders + I32(static_cast<std::int32_t>(lanes<I32>) - apart)));
  }

  NNPOOL_INLINE I32 sums_within(I32 v) const {
    NNPOOL_UNROLL
    for (int i = 0; i < rounds; ++i) v = v + (reinterpret<I32>(shifts_[i](reinterpret<U8>(v))) & has_source_[i]);
    return v;
  }

  /// What the running sums in v add to each lane of the vector after it.
  NNPOOL_INLINE I32 carry_from(I32 v) const { return reinterpret<I32>(last_(reinterpret<U8>(v))); }

 private:
  /// Each round doubles the lanes that a sum covers.
  static constexpr int rounds = lanes<I32> == 4 ? 2 : lanes<I32> == 8 ? 3 : 4;

  LaneShuffle<4> shifts_[rounds], last_;
  I32 has_source_[rounds];
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
