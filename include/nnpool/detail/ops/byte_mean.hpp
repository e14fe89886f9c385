// The average of a few 8-bit cells, where Requantization::small_division holds. Vector back ends only.
//
// `MostlyEven` is for kernels where asking whether a window can have ties costs more than looking for them.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/byte_sum16.hpp"
#include "nnpool/detail/ops/finish/divide16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Half a vector of elements at a load.
template <class Simd, class T, bool MostlyEven = false>
struct SmallAverage : WordLanes<Simd, T>, WordDivision<Simd, T, true> {
  using Division = WordDivision<Simd, T, true>;
  static constexpr Offset capacity = small_divisor_limit;

  NNPOOL_INLINE explicit SmallAverage(const Arithmetic& given) : Division(given.requantization) {}

  NNPOOL_INLINE void store(T* to, typename Division::Words sums, const typename Division::Scale& factors) const {
    Division::store_means(to, Division::divide(sums, factors, MostlyEven || factors.has_ties));
  }
};

/// A whole vector of elements at a load. They stay bytes until they are first added, which widens them at no cost.
template <class Simd, class T, bool MostlyEven = false>
struct FullAverage {
  using Element = T;
  using Bytes = simd::U8;
  using Division = WordDivision<Simd, T, true, 0>;
  using Words = typename Division::Words;
  using Scale = typename Division::Scale;
  /// In the order of simd::add_bytes.
  struct Acc : VectorPair<Words> {
    using VectorPair<Words>::VectorPair;
    NNPOOL_INLINE Acc(Bytes bytes) {  // NOLINT(google-explicit-constructor): a cell is a sum of one.
      simd::widen_bytes(bytes, this->first, this->second);
    }
  };
  static constexpr Offset lanes = simd::vector_bytes;
  static constexpr Offset capacity = small_divisor_limit;
  static constexpr bool rounds = false;
  static constexpr bool idempotent = false;
  static constexpr bool loses_nan = false;

  Division division;

  NNPOOL_INLINE explicit FullAverage(const Arithmetic& given) : division(given.requantization) {}

  NNPOOL_INLINE static Acc identity() { return {Words(0), Words(0)}; }
  NNPOOL_INLINE static Bytes load(const T* from) { return load_unsigned(from); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.first + b.first, a.second + b.second}; }
  NNPOOL_INLINE static Acc combine(Bytes a, Bytes b) {
    Acc sums;
    simd::add_bytes(a, b, sums.first, sums.second);
    return sums;
  }
  NNPOOL_INLINE static Bytes mask(Offset begin, Offset end) { return simd::lane_range<Bytes>(begin, end); }
  NNPOOL_INLINE static Bytes keep(Bytes bytes, Bytes kept) { return bytes & kept; }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return division.scale(f); }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    const auto means = [&](bool ties) NNPOOL_ALWAYS_INLINE {
      return simd::narrow_bytes(division.divide(acc.first, factors, ties), division.divide(acc.second, factors, ties));
    };
    store_unsigned(to, MostlyEven || factors.has_ties ? means(true) : means(false));
  }
};

/// A whole vector of outputs, the even ones in one register and the odd in another, for a kernel that sums
/// neighbouring bytes itself. Each lane may have its own counts.
template <class Simd, class T>
struct AlternateAverage {
  using Element = T;
  using Division = WordDivision<Simd, T, true>;
  using Words = typename Division::Words;
  using Acc = VectorPair<Words>;
  struct Scale {
    typename Division::Scale even, odd;
    bool has_ties;
  };
  static constexpr Offset lanes = simd::vector_bytes;
  static constexpr bool idempotent = false;
  static constexpr bool loses_nan = false;

  Division division;

  NNPOOL_INLINE explicit AlternateAverage(const Arithmetic& given) : division(given.requantization) {}

  NNPOOL_INLINE static Acc identity() { return {Words(0), Words(0)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.first + b.first, a.second + b.second}; }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    const typename Division::Scale all = division.scale(f);
    return {all, all, all.has_ties};
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    const auto alternate = [](const std::int32_t* counts, std::int32_t factor) NNPOOL_ALWAYS_INLINE {
      const Words low = Division::words_of(counts) * Division::splat(factor);
      const Words high = Division::words_of(counts + lanes / 2) * Division::splat(factor);
      return Acc(simd::evens(low, high), simd::merge_pairs(low, high, [](Words, Words odd) { return odd; }));
    };
    const Acc all_cells = alternate(cells, cells_of(outer));
    const Acc divisors = alternate(counted, outer.counted);
    Scale factors = {division.scale(all_cells.first, divisors.first), division.scale(all_cells.second, divisors.second),
                     false};
    factors.has_ties = factors.even.has_ties || factors.odd.has_ties;
    return factors;
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    store_unsigned(to, division.divide_alternate(acc.first, acc.second, factors.even, factors.odd, factors.has_ties));
  }
};

/// Four cells, combined two and two, without leaving bytes. Halving upward twice gives a mean Q whose excess
/// 4 * Q - sum is from 0 to 4, so the sum modulo 256 tells it. The result is Q below 2 and Q - 1 above; 2 is a tie.
template <class Simd, class T>
struct AverageOfFour {
  using Element = T;
  using Bytes = simd::U8;
  using Signed = simd::I8;
  using Scale = NoScale;
  /// Q, and the sum.
  using Acc = VectorPair<Bytes>;
  static constexpr Offset lanes = simd::vector_bytes;
  static constexpr bool loses_nan = false;

  /// As Requantization's, for stored values.
  Signed tie_bit, rising_tie;

  NNPOOL_INLINE explicit AverageOfFour(const Arithmetic& given)
      : tie_bit(static_cast<std::int8_t>(given.requantization.tie_bit)),
        rising_tie(static_cast<std::int8_t>(given.requantization.rising_tie & ~unsigned_bias<T>)) {}

  NNPOOL_INLINE static Acc load(const T* from) {
    // The vector is used twice, and g++ would load it twice.
    const Bytes bytes = simd::in_register(load_unsigned(from));
    return {bytes, bytes};
  }
  NNPOOL_INLINE static Acc combine(const Acc& a, const Acc& b) {
    return {simd::average_up(a.first, b.first), a.second + b.second};
  }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(T* to, const Acc& acc, Scale) const {
    const auto lower = simd::reinterpret<Signed>(acc.first + Bytes(255 - unsigned_bias<T>));
    const Signed twice = lower + lower;
    const Signed shortfall = twice + twice - simd::reinterpret<Signed>(acc.second);
    const Signed rises = simd::greater(Signed(-2), shortfall + simd::equal(lower & tie_bit, rising_tie));
    simd::store(to, simd::reinterpret<simd::Batch<T>>(lower - rises));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
