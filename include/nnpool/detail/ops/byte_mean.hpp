// The mean of at most `small_divisor_limit` 8-bit cells, where Requantization::small_division holds. One 16-bit
// multiplication divides their sum. Vector back ends only.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/bundle.hpp"
#include "nnpool/detail/ops/byte_sum16.hpp"
#include "nnpool/detail/ops/finish/divide16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `MostlyEven` is for kernels in which asking whether a window can have ties costs more than looking for them.
template <class Simd, class T, ByteLoad Load, bool MostlyEven = false>
struct ByteMean;

/// Loads half a vector of elements.
template <class Simd, class T, bool MostlyEven>
struct ByteMean<Simd, T, ByteLoad::half, MostlyEven> : Lanes16<Simd, T>, Divide16<Simd, T, true> {
  static constexpr const char* op = "mean8half";
  using Division = Divide16<Simd, T, true>;
  static constexpr Offset capacity = small_divisor_limit;

  Clamp<typename Division::Words> clamp;

  NNPOOL_INLINE explicit ByteMean(const Arithmetic& given) : Division(given.requantization), clamp(given) {}

  NNPOOL_INLINE void store(T* to, typename Division::Words sums, const typename Division::Scale& factors) const {
    Division::store_means(to, Division::divide(sums, factors, MostlyEven || factors.has_ties), clamp);
  }
};

/// Loads a full vector of elements. They stay bytes until they are first added, which widens them at no cost.
template <class Simd, class T, bool MostlyEven>
struct ByteMean<Simd, T, ByteLoad::full, MostlyEven> : ReducerTraits {
  static constexpr const char* op = "mean8";
  static constexpr ByteLoad byte_load = ByteLoad::full;
  static constexpr int registers = 2;
  using Element = T;
  using Bytes = simd::U8;
  using Division = Divide16<Simd, T, true, 0>;
  using Words = typename Division::Words;
  using Scale = typename Division::Scale;
  /// The lanes are in the order that simd::add_bytes gives, which simd::narrow_bytes undoes.
  struct Acc : Bundle<Words, 2> {
    using Bundle<Words, 2>::Bundle;
    NNPOOL_INLINE Acc(Bytes bytes) {  // NOLINT(google-explicit-constructor): a cell is a sum of one.
      simd::widen_bytes(bytes, this->part[0], this->part[1]);
    }
  };
  static constexpr Offset lanes = simd::vector_bytes;
  static constexpr Offset capacity = small_divisor_limit;

  Division division;
  Clamp<simd::Batch<T>> clamp;

  NNPOOL_INLINE explicit ByteMean(const Arithmetic& given) : division(given.requantization), clamp(given) {}

  NNPOOL_INLINE static Acc identity() { return {Words(0), Words(0)}; }
  NNPOOL_INLINE static Bytes load(const T* from) { return load_unsigned(from); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.part[0] + b.part[0], a.part[1] + b.part[1]}; }
  NNPOOL_INLINE static Acc combine(Bytes a, Bytes b) {
    Acc sums;
    simd::add_bytes(a, b, sums.part[0], sums.part[1]);
    return sums;
  }
  NNPOOL_INLINE static Bytes mask(Offset begin, Offset end) { return simd::lane_range<Bytes>(begin, end); }
  NNPOOL_INLINE static Bytes keep(Bytes bytes, Bytes kept) { return bytes & kept; }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return division.scale(f); }
  NNPOOL_INLINE static Scale for_odd_divisor(Scale factors) {
    factors.has_ties = false;
    return factors;
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    const auto means = [&](bool ties) NNPOOL_ALWAYS_INLINE {
      return simd::narrow_bytes(division.divide(acc.part[0], factors, ties),
                                division.divide(acc.part[1], factors, ties));
    };
    store_unsigned(to, MostlyEven || factors.has_ties ? means(true) : means(false), clamp);
  }
};

/// Finishes a full vector of outputs, the even ones from one register and the odd from another. It has no load() and no
/// masks, since strip_rows.hpp sums neighbouring bytes itself. Each lane may have its own counts.
template <class Simd, class T>
struct ByteMean<Simd, T, ByteLoad::even_odd> : ReducerTraits {
  static constexpr const char* op = "mean8";
  static constexpr ByteLoad byte_load = ByteLoad::even_odd;
  static constexpr int registers = 2;
  static constexpr Offset capacity = small_divisor_limit;
  using Element = T;
  using Division = Divide16<Simd, T, true>;
  using Words = typename Division::Words;
  using Acc = Bundle<Words, 2>;
  struct Scale {
    typename Division::Scale even, odd;
    bool has_ties;
  };
  static constexpr Offset lanes = simd::vector_bytes;

  Division division;
  Clamp<simd::Batch<T>> clamp;

  NNPOOL_INLINE explicit ByteMean(const Arithmetic& given) : division(given.requantization), clamp(given) {}

  NNPOOL_INLINE static Acc identity() { return {Words(0), Words(0)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.part[0] + b.part[0], a.part[1] + b.part[1]}; }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    const typename Division::Scale all = division.scale(f);
    return {all, all, all.has_ties};
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    const auto alternate = [](const std::int32_t* counts, std::int32_t factor) NNPOOL_ALWAYS_INLINE {
      const Words low = simd::multiply_words(Division::words_of(counts), Division::splat(factor));
      const Words high = simd::multiply_words(Division::words_of(counts + lanes / 2), Division::splat(factor));
      return Acc(simd::evens(low, high), simd::odds(low, high));
    };
    const Acc all_cells = alternate(cells, cells_of(outer));
    const Acc divisors = alternate(counted, outer.counted);
    Scale factors = {division.scale(all_cells.part[0], divisors.part[0]),
                     division.scale(all_cells.part[1], divisors.part[1]), false};
    factors.has_ties = factors.even.has_ties || factors.odd.has_ties;
    return factors;
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    store_unsigned(to, division.divide_alternate(acc.part[0], acc.part[1], factors.even, factors.odd, factors.has_ties),
                   clamp);
  }
};

/// The mean of exactly four cells, without leaving bytes. It has no identity(), and they must be combined two and two.
///
/// Halving upward twice gives an estimate Q whose excess, 4 * Q - sum, is from 0 to 4. So the sum modulo 256 is enough
/// to tell the excess. The mean is Q if that is below 2, and Q - 1 if it is above; 2 is a tie.
template <class Simd, class T>
struct ByteMeanOfFour : ReducerTraits {
  static constexpr const char* op = "mean8";
  static constexpr int registers = 2;
  static constexpr Offset capacity = 4;
  static constexpr bool uses_counts = false;
  using Element = T;
  using Bytes = simd::U8;
  using Signed = simd::I8;
  using Scale = NoScale;
  /// The estimate Q, and the sum modulo 256.
  using Acc = Bundle<Bytes, 2>;
  static constexpr Offset lanes = simd::vector_bytes;

  /// These are Requantization's, changed to apply to stored values.
  Signed tie_bit, rising_tie;
  Clamp<simd::Batch<T>> clamp;

  NNPOOL_INLINE explicit ByteMeanOfFour(const Arithmetic& given)
      : tie_bit(static_cast<std::int8_t>(given.requantization.tie_bit)),
        rising_tie(static_cast<std::int8_t>(given.requantization.rising_tie & ~unsigned_bias<T>)),
        clamp(given) {}

  NNPOOL_INLINE static Acc load(const T* from) {
    // The vector is used twice, and g++ 12 would load it twice.
    const Bytes bytes = simd::in_register(load_unsigned(from));
    return {bytes, bytes};
  }
  NNPOOL_INLINE static Acc combine(const Acc& a, const Acc& b) {
    return {simd::average_up(a.part[0], b.part[0]), a.part[1] + b.part[1]};
  }

  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(T* to, const Acc& acc, Scale) const {
    // `lower` is Q - 1 as a stored value, so `shortfall` is the excess less 4. A true mask is -1, which takes a tie
    // that should rise below -2, and then adds 1 to `lower`.
    const auto lower = simd::reinterpret<Signed>(acc.part[0] + Bytes(255 - unsigned_bias<T>));
    const Signed twice = lower + lower;
    const Signed shortfall = twice + twice - simd::reinterpret<Signed>(acc.part[1]);
    const auto rises = simd::greater(Signed(-2), shortfall + simd::equal(lower & tie_bit, rising_tie));
    simd::store(to, clamp(simd::reinterpret<simd::Batch<T>>(lower - rises)));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
