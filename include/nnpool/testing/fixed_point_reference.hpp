// The fixed-point functions from their definitions, sharing no code or table with the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace nnpool::testing {

enum class FixedPointFunction { exp, log, reciprocal, inv_sqrt };

inline const char* function_name(FixedPointFunction function) {
  constexpr const char* kNames[] = {"exp", "log", "reciprocal", "inv_sqrt"};
  return kNames[static_cast<int>(function)];
}

// The integer nearest to the positive y for which q·y^degree = 2^exponent, ties to even, or 2^16 if that is less.
// Compares y with each candidate's upper half-way point in integers, since these functions have exact ties.
inline std::int64_t nearest_root(std::int64_t q, int degree, int exponent) {
  const auto excess = [&](std::int64_t k) {  // has the sign of k + 1/2 - y
    const std::int64_t odd = 2 * k + 1;
    return q * (degree == 1 ? odd : odd * odd) - (std::int64_t{1} << (exponent + degree));
  };
  std::int64_t low = 0;
  for (std::int64_t high = 65536; low < high;) {
    const std::int64_t middle = (low + high) / 2;
    if (excess(middle) < 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return excess(low) == 0 ? low + low % 2 : low;
}

// The stored result for the stored input q, in a format whose stored values run from `lowest` to `highest`.
// exp and log are irrational wherever they are not whole, and no 16-bit input brings either within 2^-21 of a tie, so
// long double decides them even where it is only a double.
inline std::int64_t fixed_point_reference(FixedPointFunction function, std::int64_t q, int fractional_bits,
                                          std::int64_t lowest, std::int64_t highest) {
  const auto one = static_cast<long double>(1 << fractional_bits);
  const long double x = static_cast<long double>(q) / one;
  const auto saturate = [&](std::int64_t y) { return std::clamp(y, lowest, highest); };
  switch (function) {
    case FixedPointFunction::exp:
      return saturate(std::llround(one * std::exp(std::clamp(x, -20.0L, 20.0L))));
    case FixedPointFunction::log:
      return q <= 0 ? lowest : saturate(std::llround(one * std::log(x)));
    case FixedPointFunction::reciprocal:
      if (q < 0) return saturate(-nearest_root(-q, 1, 2 * fractional_bits));
      return q == 0 ? highest : saturate(nearest_root(q, 1, 2 * fractional_bits));
    default:
      return q <= 0 ? highest : saturate(nearest_root(q, 2, 3 * fractional_bits));
  }
}

}  // namespace nnpool::testing
