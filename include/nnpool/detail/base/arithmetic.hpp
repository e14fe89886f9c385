// How the cells of a window become one output. Planning fills these structs in, and the reducers of ops/ read them.
// They are plain data, with the same layout under any compiler flags.
#pragma once

#include <cstddef>
#include <cstdint>

namespace nnpool::detail {

/// A size, coordinate or step, counted in elements.
using Offset = std::ptrdiff_t;

/// What is accumulated over a window.
enum class Reduction : std::uint8_t {
  max,
  sum,          ///< This serves averages too: a sum is an average whose divisor is 1.
  ordered_sum,  ///< ONNX Runtime's float32 sum of dequantised cells, in row-major order.
  l1,
  l2,
  lp,
};

/// Every integer convention ends in one of these five ways of rounding T * ratio / D to an integer, where T is the sum
/// of the cells less their zero points, and D is the divisor.
enum class Rounding : std::uint8_t {
  float32,    ///< T * multiplier + zero_before_rounding in unfused float32 operations, rounded to nearest even.
  quotient,   ///< T / D in float32, for a ratio of 1 and numbers so small that this never crosses a tie.
  remainder,  ///< A float estimate is made exact by its integer remainder. This suits ratios that often give ties.
  near_tie,   ///< A float estimate is made exact by redoing the rare lanes near a tie in 128-bit integers.
  q31,        ///< TFLite's MEAN, which is a Q31 multiplication between two shifts.
};

/// Where Rounding::float32 gets its multiplier.
enum class Multiplier : std::uint8_t {
  per_divisor,  ///< It is ratio / D.
  per_axis,     ///< It is 1, divided by the window's size on each axis in turn.
  constant,     ///< It is ratio, which already holds the divisor.
};

/// Which way a result goes that lies halfway between two integers.
enum class Tie : std::uint8_t {
  even,         ///< To the one that is even before the output's zero point is added.
  even_stored,  ///< To the one that is even after it is added.
  away,         ///< To the one whose stored value is further from 0.
};

/// How the sum of an integer window becomes a stored output. Float types leave it zeroed.
struct Requantization {
  Rounding rounding;
  Multiplier multiplier;
  Tie tie;
  /// Whether each output is simply the mean of at most 256 stored 8-bit values, rounded by `tie`. Sum and division
  /// then fit 16-bit lanes, and a kernel may ignore the scales and the zero points.
  bool word_division;
  /// Whether, moreover, no window has more than `small_divisor_limit` taps, which allows a cheaper division still.
  bool small_division;
  /// Whether Requantizer::estimate may stand in for Rounding::near_tie.
  bool estimates_bytes;
  /// The stored value that stands for real zero. Under word_division, each tap of counted padding adds this.
  std::int32_t stored_zero;
  /// These restate `tie` for word_division, which works on bytes made unsigned: a result halfway between q and q + 1
  /// becomes q + 1 if (q & tie_bit) == rising_tie.
  std::int16_t tie_bit, rising_tie;
  /// The first is taken from each cell, and the second is added after rounding. Conventions that round stored values
  /// leave both at 0.
  std::int32_t input_zero, output_zero;
  /// The output's zero point, for the conventions that add it before rounding, and otherwise 0.
  float zero_before_rounding;
  float input_scale, output_scale;
  /// input_scale / output_scale, rounded once. It is held within [2^-80, 2^60], past which no output changes.
  float ratio;
  /// The same ratio without error is numerator / denominator * 2^exponent. The terms are odd, coprime and below 2^24.
  std::uint32_t numerator, denominator;
  std::int32_t exponent;
  /// Rounding::remainder needs the ratio as a fraction of two integers, so here the power of two is moved into the
  /// terms. The numerator is kept modulo 2^32, which leaves a small remainder right.
  std::uint32_t integer_numerator, integer_denominator;
  /// Rounding::q31 shifts T left, multiplies it by q31_multiplier / 2^31, and shifts the product right.
  std::int32_t q31_multiplier, left_shift, right_shift;
};

inline constexpr std::int32_t small_divisor_limit = 12;

/// The clamp of a float output, for the code that finishes apart from a reducer of that type.
struct FloatClamp {
  bool applies;
  float low, high;
};

struct Arithmetic {
  Reduction reduction;
  /// Whether Reduction::max stands for a min. Indices have the same kernels for both, and the rest a list for each.
  bool seeks_least;
  /// Whether this is a max whose output has other quantisation than its input.
  bool rescales_max;
  /// Whether the clamp can change any output.
  bool clamps;
  /// The divisor of every window: the descriptor's own, or 1 for an operation that divides nothing. It is 0 where each
  /// window is divided by its own count of taps.
  std::int32_t given_divisor;
  /// For an integer type, the bounds are whole numbers within the type.
  float clamp_min, clamp_max;
  /// Where integers, a max or a min become float32, this is the clamp, and the three fields above leave it open.
  FloatClamp float_clamp;
  /// The power of Reduction::lp.
  double p;
  Requantization requantization;
};

/// The counts of one window that its finish depends on. They differ between windows only at borders and in bins.
struct Footprint {
  /// The cells on each spatial axis, outermost first. Their product is at most 2^31 - 1.
  std::int32_t cells[3];
  /// The taps that count toward the divisor: the cells, and the padding too where that is counted.
  std::int32_t counted;
};

}  // namespace nnpool::detail
