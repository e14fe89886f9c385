// How a reduced window becomes an output. Planning fills these in; the operations read them. Plain data.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nnpool::detail {

/// Sizes, coordinates and steps, all in elements.
using Offset = std::ptrdiff_t;

enum class Reduction : std::uint8_t {
  max,
  sum,          ///< Averages too: a sum is an average whose divisor is 1.
  ordered_sum,  ///< ONNX Runtime's float32 sum of dequantised cells, in row-major order.
  l1,
  l2,
  lp,
};

/// The finishing steps that all integer conventions share. T is the sum of the cells less their zero points, and D
/// is the divisor.
enum class Rounding : std::uint8_t {
  single,       ///< rne(T * multiplier + zero_before_rounding), in unfused float32 operations.
  remainder,    ///< Exact: a float estimate, corrected by its integer remainder. For ratios that often give ties.
  near_tie,     ///< Exact: a float estimate, with the rare lanes near a tie redone in wide integers.
  fixed_point,  ///< TFLite's MEAN: a Q31 multiply between two shifts.
};

/// Where Rounding::single gets its multiplier.
enum class Multiplier : std::uint8_t {
  per_divisor,  ///< ratio / D.
  per_axis,     ///< 1, divided by the window's size on each axis in turn.
  constant,     ///< ratio, which already holds the divisor.
};

enum class Tie : std::uint8_t {
  even,         ///< Before the output's zero point is added.
  even_stored,  ///< After it is added.
  away,         ///< From stored zero.
};

struct Requantization {
  Rounding rounding;
  Multiplier multiplier;
  Tie tie;
  /// Each output is the mean of at most 256 stored 8-bit values, rounded by `tie`, where counted padding stands for
  /// `stored_zero`; and of at most `small_divisor_limit`. Kernels may then divide in 16-bit lanes.
  bool word_division, small_division;
  std::int32_t stored_zero;
  /// There, a tie between the unsigned bytes q and q + 1 goes up if (q & tie_bit) == rising_tie.
  std::int16_t tie_bit, rising_tie;
  /// Taken from each cell, and added after rounding. Conventions that round stored values leave both at 0.
  std::int32_t input_zero, output_zero;
  float zero_before_rounding;
  float input_scale, output_scale;
  /// input_scale / output_scale, rounded once, and held within [2^-80, 2^60], past which no output changes.
  float ratio;
  /// The same ratio without error: numerator / denominator * 2^exponent, with odd, coprime terms below 2^24.
  std::uint32_t numerator, denominator;
  std::int32_t exponent;
  /// For Rounding::remainder: the power of two moved into the terms. The numerator is modulo 2^32.
  std::uint32_t whole_numerator, whole_denominator;
  /// For Rounding::fixed_point.
  std::int32_t q31_multiplier, left_shift, right_shift;
};

inline constexpr std::int32_t small_divisor_limit = 12;

struct Arithmetic {
  Reduction reduction;
  /// A max whose output has other quantisation than its input.
  bool rescales_max;
  bool clamps;
  /// 0 where each window's divisor is its own count of taps.
  std::int32_t fixed_divisor;
  /// Whole numbers within the type, for integer types.
  float clamp_min, clamp_max;
  double p;
  Requantization requantization;
};

/// The counts that one output's finish depends on.
struct Footprint {
  /// Cells on each spatial axis, outermost first. Their product is at most 2^31 - 1.
  std::int32_t cells[3];
  /// The product over the axes of the taps that count toward the divisor.
  std::int32_t counted;
};

}  // namespace nnpool::detail
