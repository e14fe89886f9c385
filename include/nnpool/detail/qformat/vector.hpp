// Q-format arithmetic on vectors of stored values, widened to 32-bit lanes, with f fractional bits. Results are left
// for a saturating store. Error bounds are in u = 2^-24, and hold whether or not the compiler fuses operations.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/qformat/constants.hpp"
#include "nnpool/detail/qformat/scalar.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace q_format {

NNPOOL_INLINE float power_of_two(int exponent) { return simd::reinterpret<float>((127 + exponent) << 23); }

template <class Simd>
struct Lanes {
  using F = Floats<Simd>;
  using I = Ints<Simd>;

  /// NaN is told by its bits, so that -ffinite-math-only cannot remove the check.
  NNPOOL_INLINE static I from_float(F x, int f) {
    const I nan = simd::greater(simd::reinterpret<I>(simd::magnitude(x)), I(0x7F800000));
    const F scaled = simd::select(nan, F(0.0F), x) * F(power_of_two(f));
    return simd::nearest_int(simd::min(simd::max(scaled, F(-32768.0F)), F(32767.0F)));
  }

  NNPOOL_INLINE static F to_float(I q, int f) { return simd::to_float(q) * F(power_of_two(-f)); }

  /// Adding 2^30 lets the shifts be unsigned. A tie rounds up only from an odd quotient.
  NNPOOL_INLINE static I multiply(I a, I b, int f) {
    const I product = simd::multiply_low(a, b) + I(1 << 30);
    const I odd = simd::shift_right_unsigned(product, f) & I(f == 0 ? 0 : 1);
    return simd::shift_right_unsigned(product + odd + I(((1 << f) - 1) / 2), f) - I(1 << (30 - f));
  }

  template <FixedFunction Function>
  NNPOOL_INLINE static I result(I q, int f) {
    if constexpr (Function == FixedFunction::exp) {
      return round_or_redo<Function>(estimate_exp(q, f), q, f);
    } else if constexpr (Function == FixedFunction::log) {
      return round_or_redo<Function>(estimate_log(q, f), q, f);
    } else if constexpr (Function == FixedFunction::reciprocal) {
      return reciprocal(q, f);
    } else {
      return inv_sqrt(q, f);
    }
  }

 private:
  static constexpr std::size_t width = I::size;

  /// Horner's rule on the odd and the even terms side by side, which halves the chain of dependent operations. The
  /// constant term comes last, so that the other roundings are scaled down by x.
  template <int Terms>
  NNPOOL_INLINE static F evaluate(const Polynomial<Terms>& polynomial, F x) {
    static_assert(Terms % 2 == 1);
    const F square = x * x;
    F even(polynomial.coefficients[Terms - 1]);
    F odd(polynomial.coefficients[Terms - 2]);
    NNPOOL_UNROLL
    for (int k = Terms - 3; k > 0; k -= 2) {
      even = simd::multiply_add(even, square, F(polynomial.coefficients[k]));
      odd = simd::multiply_add(odd, square, F(polynomial.coefficients[k - 1]));
    }
    return simd::multiply_add(simd::multiply_add(even, x, odd), x, F(polynomial.coefficients[0]));
  }

  /// e^x = 2^n * e^r with |r| < 0.35, to a relative 4u: the rounding of r costs u/4, the last addition u, and the rest
  /// of the polynomial under 1.5u of a value above 0.7.
  NNPOOL_INLINE static F estimate_exp(I q, int f) {
    constexpr auto polynomial = economize<7>(exp_term, -0.35, 0.35);
    static_assert(polynomial.error < 0.05 * 0x1p-24);
    constexpr float ln2_head = 355.0F / 512;  // short, so that x - n * ln2_head is exact
    constexpr auto ln2_tail = static_cast<float>(ln2 - ln2_head);

    const F saturating(static_cast<float>(15 - f) * static_cast<float>(ln2));
    const F x = simd::min(simd::max(to_float(q, f), F(-12.0F)), saturating);
    const I n = simd::nearest_int(x * F(static_cast<float>(1 / ln2)));
    const F head = simd::rounded(simd::multiply_add(simd::to_float(n), F(-ln2_head), x));
    const F r = simd::multiply_add(simd::to_float(n), F(-ln2_tail), head);
    return simd::reinterpret<F>(simd::reinterpret<I>(evaluate(polynomial, r)) + simd::shift_left<23>(n + I(f)));
  }

  /// ln x = n ln 2 + ln(1 + t), with 1 + t within a factor sqrt(2) of 1, to a relative 4u. ln(1 + t) is good to 2.3u
  /// and is never the larger term unless n = 0. The product is exact for |n| <= 2, and the sum costs u.
  NNPOOL_INLINE static F estimate_log(I q, int f) {
    constexpr auto remainder = economize<9>(log_remainder_term, -0.293, 0.415);
    static_assert(remainder.error < 0.5 * 0x1p-24);
    constexpr std::int32_t root_half_bits = 0x3F3504F3;

    const I offset = simd::reinterpret<I>(simd::to_float(q)) - I(root_half_bits);
    const F n = simd::to_float(simd::shift_right<23>(offset) - I(f));
    const F t = simd::rounded(simd::reinterpret<F>((offset & I(0x7FFFFF)) + I(root_half_bits)) - F(1.0F));
    const F fraction = simd::rounded(simd::multiply_add(t * t, evaluate(remainder, t), t));
    const F log = simd::multiply_add(n, F(static_cast<float>(ln2)), fraction);
    const F lowest(-32768.0F);
    return simd::select(simd::greater(q, I(0)), simd::max(log * F(power_of_two(f)), lowest), lowest);
  }

  /// Rounds both ends of an interval that holds the true result: the estimate's 4u, u for rounding the ends, and u to
  /// spare. They disagree in about 2% of lanes at the top of the range, and in proportion fewer below.
  template <FixedFunction Function>
  NNPOOL_INLINE static I round_or_redo(F estimate, I q, int f) {
    const I inner = simd::nearest_int(simd::rounded(estimate * F(1 - 6 * 0x1p-24F)));
    const I outer = simd::nearest_int(simd::rounded(estimate * F(1 + 6 * 0x1p-24F)));
    const I undecided = simd::shift_right<31>(simd::shift_left<31>(inner ^ outer));  // they differ by 1 at most
    return NNPOOL_RARELY(simd::any(undecided)) ? redo<Function>(inner, undecided, q, f) : inner;
  }

  template <FixedFunction Function>
  NNPOOL_INLINE static I redo(I results, I undecided, I q, int f) {
    std::int32_t masks[width];
    std::int32_t inputs[width];
    simd::store(masks, undecided);
    simd::store(inputs, q);
    unsigned lanes = 0;
    for (std::size_t lane = 0; lane < width; ++lane) lanes |= static_cast<unsigned>(masks[lane]) & (1U << lane);
    for (; lanes != 0; lanes &= lanes - 1) {
      const std::int32_t input = inputs[builtin::lowest_bit(lanes)];
      const I others = simd::greater(simd::magnitude(q - I(input)), I(0));
      results = simd::select(others, results, I(integer_result<Function, std::int16_t>(input, f)));
    }
    return results;
  }

  /// Given a positive result to within 1/2, the k for which it rounds to k or k + 1. At most 32768.
  NNPOOL_INLINE static I candidate(F estimate) { return simd::nearest_int(simd::min(estimate - F(0.5F), F(32768.0F))); }

  /// The result is k + 1 where (k + 1/2) * |q| < 2^2f. A tiny divisor stands in for 0, and saturates.
  NNPOOL_INLINE static I reciprocal(I q, int f) {
    const I sign = simd::shift_right<31>(q);
    const I size = simd::magnitude(q);
    const I k = candidate(simd::divide(F(power_of_two(2 * f)), simd::max(simd::to_float(size), F(0x1p-16F))));
    const I rounds_up = simd::greater(I(1 << (2 * f)), simd::multiply_low(k, size) + simd::shift_right<1>(size));
    return ((k - rounds_up) ^ sign) - sign;
  }

  /// The result y is k + 1 where (2k + 1)^2 * q < 2^(3f + 2). Unless y saturates either way, f < 15 and the two sides
  /// differ by little more than 4qy <= 2^30.5, so they can be compared modulo 2^32.
  NNPOOL_INLINE static I inv_sqrt(I q, int f) {
    const F divisor = simd::max(simd::to_float(q), F(0x1p-32F));
    const I k = candidate(simd::square_root(simd::divide(F(power_of_two(3 * f)), divisor)));
    const I odd = k + k + I(1);
    const I limit(static_cast<std::int32_t>(std::uint64_t{4} << (3 * f)));
    return k - simd::shift_right<31>(simd::multiply_low(simd::multiply_low(odd, odd), q) - limit);
  }
};

}  // namespace q_format
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
