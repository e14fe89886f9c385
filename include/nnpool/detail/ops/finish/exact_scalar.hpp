// The integer finishing steps for one output, in wide arithmetic: for lanes near a tie, and sums beyond 32 bits.
// Results lack the output's zero point, and are held within +-saturated.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Saturates every element type, whatever zero point is added.
inline constexpr std::int32_t saturated = 1 << 17;

/// 32-bit targets have no built-in type this wide.
struct Uint128 {
  std::uint64_t high, low;
};

inline Uint128 multiply_128(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t word = 0xFFFFFFFF;
  const std::uint64_t bottom = (a & word) * (b & word);
  const std::uint64_t cross = (a >> 32) * (b & word) + (bottom >> 32);
  const std::uint64_t middle = (a & word) * (b >> 32) + (cross & word);
  return {(a >> 32) * (b >> 32) + (cross >> 32) + (middle >> 32), a * b};
}

/// For 0 <= bits < 128.
inline Uint128 shift_128(Uint128 v, std::int32_t bits) {
  if (bits >= 64) return {v.low << (bits - 64), 0};
  return bits == 0 ? v : Uint128{(v.high << bits) | (v.low >> (64 - bits)), v.low << bits};
}

/// The sign of a * 2^exponent - b, where the two are so close that the shifted one fits.
inline int compare_scaled(Uint128 a, std::int32_t exponent, Uint128 b) {
  a = shift_128(a, larger<std::int32_t>(exponent, 0));
  b = shift_128(b, larger<std::int32_t>(-exponent, 0));
  if (a.high != b.high) return a.high > b.high ? 1 : -1;
  return a.low == b.low ? 0 : a.low > b.low ? 1 : -1;
}

/// input_scale / output_scale within 2^-52, or another value that gives the same outputs.
inline double precise_ratio(const Requantization& r) {
  const auto biased = static_cast<std::uint64_t>(1023 + bounded<std::int64_t>(r.exponent, -200, 200));
  return static_cast<double>(r.numerator) / r.denominator * simd::reinterpret<double>(biased << 52);
}

/// Rounds a non-negative real, given an estimate within 2^-48 of it, relatively. `compare(h)` is the sign of the
/// real less h / 2, and is asked only where that is under 2^-19.
template <class Compare>
NNPOOL_INLINE std::int32_t round_estimate(double estimate, Tie tie, const Compare& compare) {
  if (estimate >= saturated) return saturated;
  const auto below = static_cast<std::int32_t>(estimate);
  const double past_tie = estimate - below - 0.5;
  const int side = past_tie > 0x1p-20    ? 1
                   : past_tie < -0x1p-20 ? -1
                                         : compare(2 * static_cast<std::uint64_t>(below) + 1);
  return below + (side > 0 || (side == 0 && (tie == Tie::away || below % 2 == 1)) ? 1 : 0);
}

inline std::uint64_t magnitude_of(std::int64_t sum) { return static_cast<std::uint64_t>(sum < 0 ? -sum : sum); }

/// ratio * sum / divisor, rounded once. |sum| < 2^48.
NNPOOL_OUTLINE inline std::int32_t round_quotient(const Requantization& r, std::int64_t sum, std::int32_t divisor) {
  const std::uint64_t size = magnitude_of(sum);
  const double estimate = precise_ratio(r) * static_cast<double>(size) / divisor;
  const std::int32_t rounded = round_estimate(estimate, r.tie, [&](std::uint64_t halves) {
    return compare_scaled(multiply_128(size, r.numerator), r.exponent + 1,
                          multiply_128(halves * r.denominator, static_cast<std::uint64_t>(divisor)));
  });
  return sum < 0 ? -rounded : rounded;
}

/// ratio * sqrt(squares / divisor), rounded once. Both sides of the comparison stay below 2^117.
NNPOOL_OUTLINE inline std::int32_t round_root(const Requantization& r, std::int64_t squares, std::int32_t divisor) {
  const double estimate = precise_ratio(r) * builtin::square_root(static_cast<double>(squares) / divisor);
  return round_estimate(estimate, Tie::even, [&](std::uint64_t halves) {
    const std::uint64_t scaled = halves * r.denominator;
    const Uint128 low = multiply_128(scaled * (static_cast<std::uint64_t>(divisor) & 0xFFFF), scaled);
    const Uint128 high = shift_128(multiply_128(scaled * (static_cast<std::uint64_t>(divisor) >> 16), scaled), 16);
    const Uint128 bound = {low.high + high.high + (low.low + high.low < low.low ? 1 : 0), low.low + high.low};
    return compare_scaled(multiply_128(static_cast<std::uint64_t>(squares), std::uint64_t{r.numerator} * r.numerator),
                          2 * r.exponent + 2, bound);
  });
}

/// Rounding::q31. The first shift rounds halves up, which for a negative sum is toward zero.
inline std::int32_t round_q31(const Requantization& r, std::int64_t sum) {
  const Uint128 product =
      shift_128(multiply_128(magnitude_of(sum), static_cast<std::uint64_t>(r.q31_multiplier)), r.left_shift);
  const std::uint64_t low = product.low + (sum < 0 ? (1U << 30) - 1 : 1U << 30);
  const std::uint64_t high = product.high + (low < product.low ? 1 : 0);
  const std::uint64_t first = (smaller<std::uint64_t>(high, 1U << 20) << 33) | (low >> 31);
  const std::uint64_t second = (first + ((std::uint64_t{1} << r.right_shift) >> 1)) >> r.right_shift;
  const auto size = static_cast<std::int32_t>(smaller<std::uint64_t>(second, saturated));
  return sum < 0 ? -size : size;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
