// The L2 norm of the integer types.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A square can take all 32 bits, so its two halves are summed apart.
template <class Simd, class T>
struct IntegerL2 : ReducerTraits {
  static constexpr const char* op = "l2";
  static constexpr int registers = 2;
  static constexpr bool converts = true;
  static constexpr bool is_rare = true;
  static constexpr Offset capacity = 1 << 15;
  using Element = T;
  using F = Floats<Simd>;
  using I = Ints<Simd>;
  using Finish = Requantizer<Simd>;
  /// The upper halves, and the lower.
  struct Acc {
    I first, second;
  };
  using Accumulation = IntegerL2;
  using Reading = IntegerL2;
  /// The divisor.
  using Scale = I;
  static constexpr Offset lanes = simd::lanes<I>;

  const Arithmetic& arithmetic;
  I centre;
  Clamp<I> clamp;

  NNPOOL_INLINE explicit IntegerL2(const Arithmetic& given)
      : arithmetic(given), centre(given.requantization.input_zero), clamp(given) {}

  NNPOOL_INLINE static Acc identity() { return {I(0), I(0)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.first + b.first, a.second + b.second}; }
  NNPOOL_INLINE Acc load(const T* from) const {
    const I x = simd::load<I>(from) - centre;
    const I square = simd::multiply_low(x, x);
    if constexpr (sizeof(T) == 1) return {I(0), square};
    return {simd::shift_right_unsigned(square, 16), square & I(0xFFFF)};
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return I(divisor_of(arithmetic, f)); }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t*, const std::int32_t* counted) const {
    return divisors_of(arithmetic, outer, simd::load<I>(counted));
  }
  /// The root halves the error of the five roundings under it, and three more follow.
  NNPOOL_INLINE void store(T* to, Acc acc, Scale divisor) const {
    const Requantization& r = arithmetic.requantization;
    const F squares = simd::to_float(acc.first) * F(65536.0F) + simd::to_float(acc.second);
    const F estimate = Finish::saturate(simd::square_root(simd::divide(squares, simd::to_float(divisor))) * F(r.ratio));
    I nearest = simd::nearest_int(estimate);
    const I doubtful = Finish::near_a_tie(estimate, nearest);
    if (NNPOOL_RARELY(simd::any(doubtful))) {
      Array<std::int32_t, lanes> upper, lower, divisors;
      simd::store(upper, acc.first);
      simd::store(lower, acc.second);
      simd::store(divisors, divisor);
      nearest = Finish::redo(nearest, doubtful, [&](Offset i) {
        return round_root(r, std::int64_t{upper[i]} * 65536 + lower[i], divisors[i]);
      });
    }
    simd::store(to, clamp(nearest + I(r.output_zero)));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
