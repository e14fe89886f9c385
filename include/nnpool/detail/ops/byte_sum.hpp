// Sums of narrow integers in the narrowest lanes that hold them. Vector back ends only.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/integer_sum.hpp"
#include "nnpool/detail/ops/reducer.hpp"
#include "nnpool/detail/ops/requantize.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Flipping the top bit of a std::int8_t adds this to it, and makes it unsigned.
template <class T>
inline constexpr std::int32_t unsigned_bias = std::is_same_v<T, std::int8_t> ? 128 : 0;

template <class T>
NNPOOL_INLINE simd::U8 load_unsigned(const T* from) {
  const auto bytes = simd::reinterpret<simd::U8>(simd::load<simd::Batch<T>>(from));
  if constexpr (unsigned_bias<T> != 0) return bytes ^ simd::U8(0x80);
  return bytes;
}

/// For reducing along a run: takes a full vector of elements at a time.
template <class Simd, class T>
struct RunSum : WideSum<Simd, T, unsigned_bias<T>> {
  using Acc = Ints<Simd>;
  using Raw = std::conditional_t<sizeof(T) == 1, simd::U8, simd::I16>;
  static constexpr Offset span = simd::lanes<Raw>;

  using WideSum<Simd, T, unsigned_bias<T>>::WideSum;

  NNPOOL_INLINE static Raw load_raw(const T* from) {
    if constexpr (sizeof(T) == 1) {
      return load_unsigned(from);
    } else {
      return simd::load<Raw>(from);
    }
  }
  NNPOOL_INLINE static Acc load_span(const T* from) { return simd::partial_sums(load_raw(from)); }
  NNPOOL_INLINE static Raw span_mask(Offset begin, Offset end) { return simd::lane_range<Raw>(begin, end); }
  NNPOOL_INLINE static Acc load_span(const T* from, Raw kept) { return simd::partial_sums(load_raw(from) & kept); }
};

/// What the two reducers with 16-bit lanes share. Lanes are signed if T is.
template <class Simd, class T>
struct WordLanes {
  using Element = T;
  using Acc = Vec<Simd, std::int16_t>;
  using I = Ints<Simd>;
  using Accumulation = WordLanes;
  static constexpr Offset lanes = simd::lanes<Acc>;
  static constexpr Offset half = simd::lanes<I>;
  static constexpr bool rounds = false;
  static constexpr bool idempotent = false;
  static constexpr bool loses_nan = false;

  NNPOOL_INLINE static Acc identity() { return Acc(0); }
  NNPOOL_INLINE static Acc load(const T* from) { return simd::load<Acc>(from); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return a + b; }
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) { return simd::lane_range<Acc>(begin, end); }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc kept) { return acc & kept; }
};

/// Any sum or average of an 8-bit type, up to `total_capacity` cells.
template <class Simd, class T>
struct ByteSum : WordLanes<Simd, T> {
  using Acc = Vec<Simd, std::int16_t>;
  using I = Ints<Simd>;
  using Wide = WideSum<Simd, T>;
  using WordLanes<Simd, T>::half;
  struct Scale {
    typename Wide::Scale low, high;
  };
  struct Total {
    I low, high;
  };
  static constexpr Offset capacity = 256;
  static constexpr Offset total_capacity = Wide::capacity;

  Wide wide;

  NNPOOL_INLINE explicit ByteSum(const Arithmetic& given) : wide(given) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    const typename Wide::Scale both = wide.scale(f);
    return {both, both};
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return {wide.scale(outer, cells, counted), wide.scale(outer, cells + half, counted + half)};
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    const Total sums = widened(acc);
    wide.store(to, sums.low, factors.low);
    wide.store(to + half, sums.high, factors.high);
  }

  NNPOOL_INLINE static Total widened(Acc acc) {
    std::int16_t words[Acc::size];
    simd::store(words, acc);
    const I kept(std::is_signed_v<T> ? -1 : 0xFFFF);
    return {simd::load<I>(words) & kept, simd::load<I>(words + half) & kept};
  }
  NNPOOL_INLINE static Total empty_total() { return {I(0), I(0)}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) {
    const Total sums = widened(acc);
    total = {total.low + sums.low, total.high + sums.high};
  }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const {
    const typename Wide::Scale factors = wide.scale(f);
    wide.store(to, total.low, factors);
    wide.store(to + half, total.high, factors);
  }
};

/// As ByteSum, for a whole vector of elements at a load. It adds them as 16-bit words, and their upper bytes apart,
/// from which the sums of the lower bytes follow modulo 2^16.
template <class Simd, class T>
struct BytePairSum {
  using Element = T;
  using Words = Vec<Simd, std::int16_t>;
  using I = Ints<Simd>;
  using Wide = WideSum<Simd, T, unsigned_bias<T>>;
  using Scale = typename Wide::Scale;
  struct Acc {
    Words words, upper;
  };
  /// part[i] holds elements i, i + 4, i + 8...
  struct Total {
    I part[4];
  };
  static constexpr Offset lanes = simd::vector_bytes;
  static constexpr Offset capacity = 256;
  static constexpr Offset total_capacity = Wide::capacity;
  static constexpr bool rounds = false;
  static constexpr bool loses_nan = false;

  Wide wide;

  NNPOOL_INLINE explicit BytePairSum(const Arithmetic& given) : wide(given) {}

  NNPOOL_INLINE static Acc identity() { return {Words(0), Words(0)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.words + b.words, a.upper + b.upper}; }
  NNPOOL_INLINE static Acc load(const T* from) {
    const simd::U8 bytes = simd::in_register(load_unsigned(from));
    return {simd::reinterpret<Words>(bytes), simd::high_bytes(bytes)};
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return wide.scale(f); }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    Total total = empty_total();
    add(total, acc);
    finish(to, total, factors);
  }

  NNPOOL_INLINE static Total empty_total() { return {{I(0), I(0), I(0), I(0)}}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) {
    const I halves[] = {simd::reinterpret<I>(acc.words - acc.upper * Words(256)), simd::reinterpret<I>(acc.upper)};
    NNPOOL_UNROLL
    for (int i = 0; i < 2; ++i) {
      total.part[i] = total.part[i] + (halves[i] & I(0xFFFF));
      total.part[2 + i] = total.part[2 + i] + simd::shift_right_unsigned(halves[i], 16);
    }
  }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const { finish(to, total, scale(f)); }

  NNPOOL_OUTLINE void finish(T* to, const Total& total, const Scale& factors) const {
    I parts[4];
    NNPOOL_UNROLL
    for (int i = 0; i < 4; ++i) parts[i] = Wide::Finish::finish(wide.arithmetic.requantization, total.part[i], factors);
    const I lowest(-unsigned_bias<T>);
    const I greatest(255 - unsigned_bias<T>);
    NNPOOL_UNROLL
    for (I& part : parts) part = simd::min(simd::max(part, lowest), greatest) & I(0xFF);
    const I bytes =
        parts[0] | simd::shift_left<8>(parts[1]) | simd::shift_left<16>(parts[2]) | simd::shift_left<24>(parts[3]);
    simd::store(to, simd::reinterpret<simd::Batch<T>>(bytes));
  }
};

/// The average of a few 8-bit cells, where Requantization::small_division holds. It never leaves 16-bit lanes.
///
/// Let U be the sum of the cells and the counted padding, as unsigned bytes, plus floor(D / 2). Then floor(U / D)
/// is the mean with ties rounded up. With M = ceil(2^16 / D), the excess of U * M / 2^16 over U / D is under
/// 256 * D / 2^16 <= 1 / D for D <= 16, so the high half of U * M is that floor. D = 1 uses M = 2^16 - 1 and U + 1.
/// Taking 1 from U before dividing changes the result at a tie and nowhere else, which gives the other tie rules.
template <class Simd, class T>
struct SmallAverage : WordLanes<Simd, T> {
  using Acc = Vec<Simd, std::int16_t>;
  using I = Ints<Simd>;
  using WordLanes<Simd, T>::half;
  struct Scale {
    Acc bias, magic;
    /// `tie_bit` in the lanes whose divisor is even.
    Acc ties;
    bool has_ties;
  };
  static constexpr Offset capacity = small_divisor_limit;

  std::int32_t padding;
  /// A tie that rounded up to q goes down instead if (pivot - q) has this bit.
  std::int32_t tie_bit;
  Acc pivot;

  NNPOOL_INLINE explicit SmallAverage(const Arithmetic& given) {
    const Requantization& r = given.requantization;
    padding = r.stored_zero + unsigned_bias<T>;
    // Away from zero is down for a negative std::int8_t mean, where q <= 128 and so 384 - q >= 256.
    tie_bit = r.tie == Tie::away ? 2 * unsigned_bias<T> : 1;
    pivot = splat(r.tie == Tie::away ? 384 : r.tie == Tie::even ? padding : 0);
  }

  NNPOOL_INLINE static Acc splat(std::int32_t value) { return Acc(static_cast<std::int16_t>(value)); }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    static constexpr std::uint16_t magic[] = {0,    65535, 32768, 21846, 16384, 13108, 10923,
                                              9363, 8192,  7282,  6554,  5958,  5462};
    static_assert(sizeof magic / sizeof magic[0] == small_divisor_limit + 1);
    const std::int32_t divisor = f.counted;
    const std::int32_t cells = cells_of(f);
    const std::int32_t ties = divisor % 2 == 0 ? tie_bit : 0;
    const std::int32_t bias =
        cells * unsigned_bias<T> + (divisor - cells) * padding + larger<std::int32_t>(divisor / 2, 1);
    return {splat(bias), splat(magic[divisor]), splat(ties), ties != 0};
  }

  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* inner_cells,
                            const std::int32_t* counted) const {
    const auto words = [](I low, I high) NNPOOL_ALWAYS_INLINE {
      return simd::evens(simd::reinterpret<Acc>(low), simd::reinterpret<Acc>(high));
    };
    // 2^16 / D is a whole number or at least 1/12 past one, so adding 0.45 and rounding to nearest is the ceiling.
    const auto magic = [&](const std::int32_t* from) NNPOOL_ALWAYS_INLINE {
      using F = Floats<Simd>;
      const F quotient =
          simd::divide(F(65536.0F / static_cast<float>(outer.counted)), simd::to_float(simd::load<I>(from)));
      return simd::nearest_int(simd::min(quotient + F(0.45F), F(65535.0F)));
    };
    const Acc cells = words(simd::load<I>(inner_cells), simd::load<I>(inner_cells + half)) * splat(cells_of(outer));
    const Acc divisor = words(simd::load<I>(counted), simd::load<I>(counted + half)) * splat(outer.counted);
    const Acc halved = simd::max(simd::multiply_high_unsigned(divisor, splat(32768)), splat(1));
    const Acc bias = cells * splat(unsigned_bias<T>) + (divisor - cells) * splat(padding) + halved;
    const Acc ties = ((divisor & splat(1)) - splat(1)) & splat(tie_bit);
    return {bias, words(magic(counted), magic(counted + half)), ties,
            simd::any(simd::greater(simd::reinterpret<I>(ties), I(0)))};
  }

  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    const Acc sum = acc + factors.bias;
    Acc mean = simd::multiply_high_unsigned(sum, factors.magic);
    if (factors.has_ties) {
      mean = simd::multiply_high_unsigned(sum - simd::min((pivot - mean) & factors.ties, splat(1)), factors.magic);
    }
    if constexpr (unsigned_bias<T> != 0) mean = mean - splat(unsigned_bias<T>);
    simd::store(to, mean);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
