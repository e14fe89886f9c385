// exp, log, reciprocal and inv_sqrt of one Q-format value, in integers alone.
//
// Each takes a stored value q of at most 16 bits, with f fractional bits in 0..15, and returns the correctly rounded
// stored result. One that does not fit 16 bits comes back as some value that does not fit either, for saturate().
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/qformat/constants.hpp"

namespace nnpool::detail {

enum class FixedFunction { exp, log, reciprocal, inv_sqrt };

inline namespace NNPOOL_KERNELS {
namespace q_format {

constexpr std::int32_t confine(std::int32_t value, std::int32_t low, std::int32_t high) noexcept {
  const std::int32_t raised = value < low ? low : value;
  return raised > high ? high : raised;
}

template <class T>
inline constexpr std::int32_t greatest_stored = sizeof(T) == 1 ? INT8_MAX : INT16_MAX;

template <class T>
constexpr T saturate(std::int32_t value) noexcept {
  return static_cast<T>(confine(value, -greatest_stored<T> - 1, greatest_stored<T>));
}

/// a * b / 2^shift, rounded down. The result must fit.
constexpr std::uint32_t scaled_product(std::uint32_t a, std::uint32_t b, int shift) noexcept {
  return static_cast<std::uint32_t>(std::uint64_t{a} * b >> shift);
}

/// A positive q as mantissa_q15 * 2^exponent, with the mantissa in [1, 2), and the segment that holds the mantissa.
struct Normalized {
  int exponent;
  std::uint32_t mantissa_q15;
  std::uint32_t segment;
};

constexpr Normalized normalize(std::int32_t q) noexcept {
  const int exponent = builtin::highest_bit(static_cast<std::uint32_t>(q));
  const std::uint32_t mantissa = static_cast<std::uint32_t>(q) << (15 - exponent);
  return {exponent, mantissa, (mantissa >> (15 - segment_bits)) - segments};
}

/// e^x = 2^n * 2^(j / segments) * e^u with 0 <= u < 2^-7.5, and a cubic for e^u. The relative error is below 2^-34,
/// and no result in range is within 2^-31 of a tie, relative to its size.
constexpr std::int32_t integer_exp(std::int32_t q, int f) noexcept {
  constexpr auto log2e_q43 = static_cast<std::int64_t>(0x1p43 / ln2);
  constexpr auto ln2_q32 = static_cast<std::uint32_t>(0x1p32 * ln2);
  // Below -12 the result is 0 in every format, and above 11 it saturates.
  const std::int32_t x_q15 = confine(q * (1 << (15 - f)), -12 * 32768, 11 * 32768);
  // Adding 32 octaves makes the logarithm positive.
  const std::uint64_t octaves_q58 = static_cast<std::uint64_t>(x_q15 * log2e_q43) + (std::uint64_t{32} << 58);

  const std::uint32_t u_q39 = scaled_product(static_cast<std::uint32_t>(octaves_q58 >> 19), ln2_q32, 32);
  const std::uint32_t half_and_sixth_q32 = (1U << 31) + u_q39 / (6 << 7);
  const std::uint32_t growth_q39 = u_q39 + scaled_product(scaled_product(u_q39, u_q39, 39), half_and_sixth_q32, 32);
  const std::uint64_t power_q62 = exp_table.power_q62[(octaves_q58 >> (58 - segment_bits)) % segments];
  const std::uint64_t mantissa_q62 = power_q62 + ((power_q62 >> 31) * growth_q39 >> 8);

  const int exponent = confine(static_cast<std::int32_t>(octaves_q58 >> 58) - 32 + f, -2, 16);
  return static_cast<std::int32_t>(((mantissa_q62 >> (61 - exponent)) + 1) >> 1);
}

/// ln x = n ln 2 - ln c + ln(1 + u), where c is the segment's inverse and u = mantissa * c - 1 is exact and about 2^-7
/// at most, with a quartic for ln(1 + u). The error in ln x is below 2^-36, and none is within 2^-31 of a tie.
constexpr std::int32_t integer_log(std::int32_t q, int f) noexcept {
  constexpr auto ln2_q45 = static_cast<std::int64_t>(0x1p45 * ln2);
  if (q <= 0) return INT32_MIN;
  const Normalized x = normalize(q);

  const std::uint32_t u_q30 = x.mantissa_q15 * log_table.inverse_q15[x.segment] - (1U << 30);
  const std::uint32_t third_less_quarter_q32 = UINT32_MAX / 3 - u_q30;
  const std::uint32_t half_less_rest_q32 = (1U << 31) - scaled_product(u_q30, third_less_quarter_q32, 30);
  const std::uint32_t shortfall_q45 = scaled_product(scaled_product(u_q30, u_q30, 15), half_less_rest_q32, 32);
  const std::int64_t log_q45 =
      (x.exponent - f) * ln2_q45 + log_table.log_q45[x.segment] + (std::int64_t{u_q30} << 15) - shortfall_q45;
  return static_cast<std::int32_t>(((log_q45 >> (44 - f)) + 1) >> 1);
}

/// 2^2f / q. A tie makes 2^(2f + 1) / q odd, and so equal to 1: the only tie is 1/2, and rounding halves down is right.
constexpr std::int32_t integer_reciprocal(std::int32_t q, int f) noexcept {
  if (q == 0) return INT32_MAX;
  const std::int32_t sign = q < 0 ? -1 : 1;
  const auto size = static_cast<std::uint32_t>(q * sign);
  return sign * static_cast<std::int32_t>(((1U << (2 * f)) + (size - 1) / 2) / size);
}

/// sqrt(2^3f / q). Interpolation gives it to 2^-17 of its size, so a result in range is the estimate's floor k or else
/// k + 1, and squaring k + 1/2 decides which. As for the reciprocal, the only tie is 1/2.
constexpr std::int32_t integer_inv_sqrt(std::int32_t q, int f) noexcept {
  constexpr auto root_half_q32 = static_cast<std::uint32_t>(0x1p32 * series_exp(-ln2 / 2));
  constexpr int position_bits = 15 - segment_bits;
  if (q <= 0) return INT32_MAX;
  const Normalized x = normalize(q);

  const std::uint32_t left = root_table.inverse_root_q31[x.segment];
  const std::uint32_t drop = left - root_table.inverse_root_q31[x.segment + 1];
  const std::uint32_t root_q31 = left - (drop >> position_bits) * (x.mantissa_q15 % (1U << position_bits));
  // The result is root * 2^(31 - halvings / 2).
  const int halvings = 62 + x.exponent - 3 * f;
  const std::uint64_t estimate = std::uint64_t{root_q31} * (halvings % 2 != 0 ? root_half_q32 : UINT32_MAX) >> 32;

  const std::int32_t k = confine(static_cast<std::int32_t>(estimate >> (halvings / 2)), 0, INT16_MAX);
  const auto odd = static_cast<std::uint32_t>(2 * k + 1);
  return k + (std::uint64_t{odd * odd} * static_cast<std::uint32_t>(q) < std::uint64_t{4} << (3 * f) ? 1 : 0);
}

template <FixedFunction Function, class T>
constexpr T integer_result(std::int32_t q, int f) noexcept {
  if constexpr (Function == FixedFunction::exp) return saturate<T>(integer_exp(q, f));
  if constexpr (Function == FixedFunction::log) return saturate<T>(integer_log(q, f));
  if constexpr (Function == FixedFunction::reciprocal) return saturate<T>(integer_reciprocal(q, f));
  return saturate<T>(integer_inv_sqrt(q, f));
}

/// Every 8-bit result of one function, by fractional bits and then by the input's bit pattern.
struct ByteTable {
  std::int8_t results[8][256];
};

template <FixedFunction Function>
inline constexpr ByteTable byte_table = [] {
  ByteTable table{};
  for (int f = 0; f < 8; ++f) {
    for (int q = INT8_MIN; q <= INT8_MAX; ++q) table.results[f][q & 255] = integer_result<Function, std::int8_t>(q, f);
  }
  return table;
}();

}  // namespace q_format
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
