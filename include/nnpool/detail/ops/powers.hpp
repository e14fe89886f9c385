// x^y in float32 vectors, by way of a logarithm and an exponential to base 2.
#pragma once

#include <cstdint>

#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Raises lanes to one power y, where 2^-7 <= y <= 2^7.
///
/// x is split into 2^e * m, with m within a factor sqrt(2) of 1. The product y * e is exact but for a tiny remainder,
/// since y is held as a short head and a tail. So the error does not grow with the size of x: it is below
/// (2 + 1.5 * y) * 2^-24, relatively. Results are held within about [2^-125, 2^127].
template <class Simd>
class Raiser {
 public:
  using F = Floats<Simd>;
  using I = Ints<Simd>;

  NNPOOL_INLINE explicit Raiser(double y) : Raiser(y, head_of(y)) {}

  /// For x >= FLT_MIN. Infinity and NaN give a number of no meaning, and a lesser x counts as about 2^-127.
  NNPOOL_INLINE F operator()(F x) const {
    constexpr std::int32_t half_root_of_two = 0x3F3504F3;
    const I bits = simd::reinterpret<I>(x);
    const I exponent = simd::shift_right<23>(bits - I(half_root_of_two));
    const F e = simd::to_float(exponent);
    const F m = simd::reinterpret<F>(bits - simd::shift_left<23>(exponent));
    const F large = product(head_, e);
    const F rest = product(y_, log2_near_one(m)) + product(tail_, e);
    const I whole = simd::nearest_int(large + rest);
    const F fraction = (large - simd::to_float(whole)) + rest;
    const I scale = simd::shift_left<23>(simd::min(simd::max(whole, I(-125)), I(127)));
    return simd::reinterpret<F>(simd::reinterpret<I>(exp2_near_zero(fraction)) + scale);
  }

 private:
  NNPOOL_INLINE Raiser(double y, float head)
      : y_(static_cast<float>(y)), head_(head), tail_(static_cast<float>(y - static_cast<double>(head))) {}

  /// The first 15 bits of y, whose product with an exponent of 8 bits is exact.
  NNPOOL_INLINE static float head_of(double y) {
    return builtin::bit_cast<float>(builtin::bit_cast<std::uint32_t>(static_cast<float>(y)) & 0xFFFFFE00U);
  }

  /// Unfused, or the compiler could round differently in one loop and in another.
  NNPOOL_INLINE static F product(F a, F b) { return simd::rounded(a * b); }

  /// With s = (m - 1) / (m + 1), ln(m) = 2 * (s + s^3 / 3 + s^5 / 5...). Here |s| < 0.172, so five terms are enough.
  NNPOOL_INLINE static F log2_near_one(F m) {
    constexpr double factor = 2 / 0.6931471805599453;
    const F s = simd::divide(m - F(1.0F), m + F(1.0F));
    const F square = product(s, s);
    F series(static_cast<float>(factor / 9));
    NNPOOL_UNROLL
    for (int odd = 7; odd > 0; odd -= 2) series = product(series, square) + F(static_cast<float>(factor / odd));
    return product(series, s);
  }

  /// Taylor's series, whose next term is below 2^-27 for |f| <= 1/2.
  NNPOOL_INLINE static F exp2_near_zero(F f) {
    constexpr float coefficients[] = {1.5403530e-4F, 1.3333558e-3F, 9.6181291e-3F, 5.5504109e-2F,
                                      2.4022651e-1F, 6.9314718e-1F, 1.0F};
    F series(1.5252734e-5F);
    NNPOOL_UNROLL
    for (const float coefficient : coefficients) series = product(series, f) + F(coefficient);
    return series;
  }

  F y_, head_, tail_;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
