// The tables and polynomials of the fixed-point functions, worked out from their series during compilation.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace q_format {

/// e^x for |x| <= 1, to within a few units in the last place.
constexpr double series_exp(double x) noexcept {
  double sum = 1;
  for (int k = 20; k > 0; --k) sum = 1 + sum * x / k;
  return sum;
}

/// ln x for x in [1/2, 2], as 2 atanh((x - 1) / (x + 1)), to within a few units in the last place.
constexpr double series_log(double x) noexcept {
  const double s = (x - 1) / (x + 1);
  double sum = 0;
  for (int k = 35; k > 0; k -= 2) sum = 1.0 / k + sum * s * s;
  return 2 * s * sum;
}

inline constexpr double ln2 = series_log(2);

/// The integer functions cut an octave into this many segments.
inline constexpr int segment_bits = 7;
inline constexpr int segments = 1 << segment_bits;

/// `Qn` stands for a number stored as an integer times 2^-n.
struct ExpTable {
  std::uint64_t power_q62[segments];  ///< 2^(j / segments)
};
struct LogTable {
  std::uint16_t inverse_q15[segments];  ///< 1 / (1 + j / segments), rounded up
  std::int64_t log_q45[segments];       ///< -ln of that rounded value
};
struct RootTable {
  std::uint32_t inverse_root_q31[segments + 1];  ///< 1 / sqrt(1 + j / segments)
};

inline constexpr ExpTable exp_table = [] {
  ExpTable table{};
  for (int j = 0; j < segments; ++j) {
    table.power_q62[j] = static_cast<std::uint64_t>(series_exp(j * ln2 / segments) * 0x1p62);
  }
  return table;
}();

inline constexpr LogTable log_table = [] {
  LogTable table{};
  for (int j = 0; j < segments; ++j) {
    table.inverse_q15[j] = static_cast<std::uint16_t>(((segments << 15) + segments + j - 1) / (segments + j));
    table.log_q45[j] = static_cast<std::int64_t>(series_log(0x1p15 / table.inverse_q15[j]) * 0x1p45);
  }
  return table;
}();

inline constexpr RootTable root_table = [] {
  RootTable table{};
  for (int j = 0; j <= segments; ++j) {
    const double x = 1 + static_cast<double>(j) / segments;
    table.inverse_root_q31[j] = static_cast<std::uint32_t>(series_exp(-series_log(x) / 2) * 0x1p31);
  }
  return table;
}();

template <int Terms>
struct Polynomial {
  float coefficients[Terms];  ///< The constant term first.
  double error;               ///< Bounds the distance from the series, before the coefficients are rounded to float.
};

/// Shortens the power series whose k-th coefficient is `term(k)`, for use on [low, high]. From the top down, each
/// unwanted term is cancelled by a multiple of the interval's Chebyshev polynomial of that degree, which stays within
/// [-1, 1] there. The series itself is cut at a length where the rest is below 2^-40 for those used here.
template <int Terms, class Term>
constexpr Polynomial<Terms> economize(Term term, double low, double high) noexcept {
  constexpr int length = 28;
  const double slope = 2 / (high - low);
  const double offset = -(high + low) / (high - low);
  double chebyshev[length][length] = {{1}, {offset, slope}};
  for (int n = 2; n < length; ++n) {
    for (int k = 0; k <= n; ++k) {
      const double shifted = k > 0 ? chebyshev[n - 1][k - 1] : 0;
      chebyshev[n][k] = 2 * (slope * shifted + offset * chebyshev[n - 1][k]) - chebyshev[n - 2][k];
    }
  }

  double series[length] = {};
  for (int k = 0; k < length; ++k) series[k] = term(k);
  Polynomial<Terms> result{};
  for (int n = length - 1; n >= Terms; --n) {
    const double multiple = series[n] / chebyshev[n][n];
    for (int k = 0; k <= n; ++k) series[k] -= multiple * chebyshev[n][k];
    result.error += multiple < 0 ? -multiple : multiple;
  }
  for (int k = 0; k < Terms; ++k) result.coefficients[k] = static_cast<float>(series[k]);
  return result;
}

constexpr double exp_term(int k) noexcept { return k == 0 ? 1 : exp_term(k - 1) / k; }
constexpr double log_remainder_term(int k) noexcept { return (k % 2 == 0 ? -1.0 : 1.0) / (k + 2); }

}  // namespace q_format
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
