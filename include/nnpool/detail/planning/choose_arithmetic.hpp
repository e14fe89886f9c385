// Expresses a descriptor's operation and convention through the finishing steps of base/arithmetic.hpp.
#pragma once

#include <cfloat>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/planning/check_options.hpp"

namespace nnpool::detail {

/// Every positive float is odd * 2^exponent.
struct Dyadic {
  std::uint32_t odd;
  std::int32_t exponent;
};

inline namespace NNPOOL_FLAGS {

inline Dyadic dyadic_of(float positive) noexcept {
  const std::uint32_t bits = bits_of_float(positive);
  const auto biased = static_cast<std::int32_t>(bits >> 23);
  const std::uint32_t significand = (bits & 0x7FFFFF) | (biased != 0 ? 0x800000U : 0U);
  const int zeros = builtin::lowest_bit(significand);
  return {significand >> zeros, larger<std::int32_t>(biased, 1) - 150 + zeros};
}

inline void set_ratio(Requantization& r) noexcept {
  const Dyadic input = dyadic_of(r.input_scale);
  const Dyadic output = dyadic_of(r.output_scale);
  const std::uint32_t common = common_factor(input.odd, output.odd);
  r.numerator = input.odd / common;
  r.denominator = output.odd / common;
  r.exponent = input.exponent - output.exponent;
  const auto power = static_cast<std::uint32_t>(127 + bounded<std::int32_t>(r.exponent, -110, 90));
  const double ratio =
      static_cast<double>(r.numerator) / r.denominator * static_cast<double>(float_of_bits(power << 23));
  r.ratio = static_cast<float>(bounded(ratio, 0x1p-80, 0x1p60));
}

/// Picks the cheapest step that gives the true result for every divisor up to `divisor`. `uniform` says that every
/// window has that very divisor.
inline void choose_exact_rounding(Requantization& r, const ElementType& type, std::int64_t taps, std::int64_t divisor,
                                  bool uniform) noexcept {
  r.rounding = Rounding::near_tie;
  if (r.exponent < -30 || r.exponent > 30) return;
  const std::int64_t denominator = std::int64_t{r.denominator} << larger<std::int32_t>(-r.exponent, 0);
  if (denominator > 4096 || denominator * divisor >= std::int64_t{1} << 30) return;
  r.rounding = Rounding::remainder;
  r.integer_numerator = r.numerator << larger<std::int32_t>(r.exponent, 0);
  r.integer_denominator = static_cast<std::uint32_t>(denominator);

  // A mean is below `range`, so rounding it to float32 moves it by at most range * 2^-25. Unless it is a tie, it is at
  // least 1 / (2 * D) from one.
  const std::int64_t range = std::int64_t{1} << (8 * type.bytes);
  const bool is_mean = r.numerator == 1 && denominator == 1 && r.exponent == 0 && divisor == taps;
  if (is_mean && r.tie == Tie::even && taps * range < std::int64_t{1} << 24) r.rounding = Rounding::quotient;
  if (!uniform || r.rounding == Rounding::quotient) return;

  // The estimate is within 2^-21 of the result, relatively, and only results below `range` escape saturation. An
  // odd `below` keeps every result 1 / (2 * below) from a tie. A power of two makes the estimate itself exact.
  const std::int64_t below = denominator * divisor;
  const bool never_near_a_tie = below % 2 == 1 && 2 * below * range <= std::int64_t{1} << 21;
  const bool estimate_is_exact =
      (below & (below - 1)) == 0 && r.numerator == 1 && taps * range <= std::int64_t{1} << 24;
  if (never_near_a_tie || (estimate_is_exact && r.tie == Tie::even)) r.rounding = Rounding::float32;
}

/// Follows TFLite's QuantizeMultiplier, and folds the count of cells in as its MEAN does.
inline void set_mean_multiplier(Requantization& r, std::int64_t cells) noexcept {
  const volatile double ratio = static_cast<double>(r.input_scale) / static_cast<double>(r.output_scale);
  const std::uint64_t bits = magnitude_bits(ratio);
  std::int32_t exponent = static_cast<std::int32_t>(bits >> 52) - 1022;
  const std::uint64_t one = std::uint64_t{1} << 52;
  std::uint64_t multiplier = ((bits & (one - 1)) + one + (1U << 21)) >> 22;
  if (multiplier == std::uint64_t{1} << 31) {
    multiplier /= 2;
    ++exponent;
  }
  const std::int32_t headroom =
      smaller<std::int32_t>(builtin::highest_bit(static_cast<std::uint32_t>(cells)), 31 + exponent);
  multiplier = headroom >= 0 ? multiplier << headroom : multiplier >> smaller<std::int32_t>(-headroom, 63);
  r.rounding = Rounding::q31;
  r.q31_multiplier = static_cast<std::int32_t>(multiplier / static_cast<std::uint64_t>(cells));
  // With a left shift the multiplier exceeds 2^29, so from 20 on every non-zero sum saturates.
  r.left_shift = bounded<std::int32_t>(exponent - headroom, 0, 20);
  r.right_shift = larger<std::int32_t>(headroom - exponent, 0);
}

inline void set_pytorch_rounding(Requantization& r, const DescriptorFields& fields, const Geometry& geometry) noexcept {
  const Axis(&axes)[3] = geometry.axes;
  r.rounding = Rounding::float32;
  const bool one_cell = axes[0].input == 1 && axes[1].input == 1 && axes[2].input == 1;
  const bool one_channel = geometry.channels == 1 && !geometry.is_tile;
  // PyTorch takes a tensor that is channels-first and channels-last at once for the latter.
  if (fields.layout == Layout::channels_last || one_channel || one_cell) return;
  if (fields.mode == Mode::window) {
    if (geometry.spatial_rank == 3) return;
    r.tie = Tie::even_stored;
    r.zero_before_rounding = static_cast<float>(r.output_zero);
    r.output_zero = 0;
    return;
  }
  r.input_zero = r.output_zero = 0;
  r.multiplier = Multiplier::per_axis;
  if (axes[0].adaptive || axes[1].adaptive || axes[2].adaptive) return;
  // Equal bins may have their axes merged later, so divide now.
  volatile float multiplier = 1;
  for (const Axis& axis : axes) {
    const volatile auto size = static_cast<float>(axis.kernel);
    multiplier = multiplier / size;
  }
  r.multiplier = Multiplier::constant;
  r.ratio = multiplier;
}

/// Whether every window has as many taps that count as the kernel has.
inline bool has_uniform_count(const DescriptorFields& fields, const Geometry& geometry) noexcept {
  bool uniform = true;
  for (const Axis& axis : geometry.axes) {
    const std::int64_t last_tap = std::int64_t{axis.stride} * (axis.output - 1) - axis.pad_begin +
                                  std::int64_t{axis.dilation} * (axis.kernel - 1);
    const bool padding_fills = fields.count_padding && !axis.adaptive && last_tap - axis.input < axis.pad_end;
    uniform = uniform && (is_all_interior(axis) || padding_fills);
  }
  return uniform;
}

inline void set_requantization(Arithmetic& arithmetic, const DescriptorFields& fields, const ElementType& type,
                               const Geometry& geometry) noexcept {
  Requantization& r = arithmetic.requantization;
  r.input_scale = fields.input_quantization.scale;
  r.output_scale = fields.output_quantization.scale;
  r.stored_zero = r.input_zero = fields.input_quantization.zero_point;
  r.output_zero = fields.output_quantization.zero_point;
  set_ratio(r);
  arithmetic.rescales_max = is_extremum(fields.op) && !same_quantization(fields);

  const bool given = arithmetic.given_divisor != 0;
  switch (fields.op == Op::average ? fields.convention : Convention::exact) {
    case Convention::tflite:
      r.tie = Tie::away;
      r.input_zero = r.output_zero = 0;
      [[fallthrough]];
    case Convention::exact:
      choose_exact_rounding(r, type, geometry.taps, given ? arithmetic.given_divisor : geometry.taps,
                            given || has_uniform_count(fields, geometry));
      // Rounding::float32 is right in vector lanes, but not for the 64-bit sums of a window too large for them.
      if (r.rounding == Rounding::float32 && geometry.taps > 32768) r.rounding = Rounding::remainder;
      break;
    case Convention::tflite_mean:
      set_mean_multiplier(r, geometry.taps);
      break;
    case Convention::onnxruntime:
      r.rounding = Rounding::float32;
      if (covers_input(fields, geometry)) {
        r.multiplier = Multiplier::constant;
        r.ratio = onnxruntime_multiplier(fields, geometry.taps);
      } else {
        arithmetic.reduction = Reduction::ordered_sum;
      }
      break;
    case Convention::pytorch:
      set_pytorch_rounding(r, fields, geometry);
      break;
  }

  const float most_cells = given ? static_cast<float>(geometry.taps) : 1;
  r.estimates_bytes = type.bytes == 1 && r.rounding == Rounding::near_tie && r.ratio * most_cells < 0x1p12F;

  // Up to the small limit, PyTorch's T * (1 / D) in float32 lands on a tie exactly when T / D is one.
  const bool few_taps = geometry.taps <= small_divisor_limit;
  const bool true_mean =
      fields.convention == Convention::exact || fields.convention == Convention::tflite ||
      (fields.convention == Convention::pytorch && few_taps && r.multiplier == Multiplier::per_divisor);
  r.word_division = type.bytes == 1 && fields.op == Op::average && !fields.has_divisor && same_quantization(fields) &&
                    true_mean && geometry.taps <= 256;
  r.small_division = r.word_division && few_taps;
  if (r.tie == Tie::away) {
    r.tie_bit = r.rising_tie = type.lowest < 0 ? 128 : 0;
  } else {
    r.tie_bit = 1;
    r.rising_tie = r.tie == Tie::even && r.stored_zero % 2 != 0 ? 0 : 1;
  }
}

/// Gives a clamp bound as a float: held within the type for integers, and rounded to nearest otherwise.
inline float clamp_bound(double bound, const ElementType& type) noexcept {
  if (type.integer) return static_cast<float>(bounded<double>(bound, type.lowest, type.greatest));
  constexpr double rounds_to_infinity = 0x1.ffffffp127;
  if (bound >= rounds_to_infinity) return float_of_bits(0x7F800000);
  if (bound <= -rounds_to_infinity) return float_of_bits(0xFF800000);
  return static_cast<float>(bounded<double>(bound, -FLT_MAX, FLT_MAX));
}

/// The descriptor must have passed check_options.
inline Arithmetic choose_arithmetic(const DescriptorFields& fields, const ElementType& type,
                                    const Geometry& geometry) noexcept {
  Arithmetic arithmetic{};
  arithmetic.p = fields.p;
  arithmetic.reduction = is_extremum(fields.op) ? Reduction::max
                         : fields.op != Op::lp  ? Reduction::sum
                         : fields.p == 1        ? Reduction::l1
                         : fields.p == 2        ? Reduction::l2
                                                : Reduction::lp;
  arithmetic.given_divisor = divides(fields) ? static_cast<std::int32_t>(fields.divisor) : 1;
  arithmetic.seeks_least = fields.op == Op::min;
  const ElementType output = output_of(type);
  const FloatClamp clamp = {output.integer ? fields.clamp_min > type.lowest || fields.clamp_max < type.greatest
                                           : is_finite(fields.clamp_min) || is_finite(fields.clamp_max),
                            clamp_bound(fields.clamp_min, output), clamp_bound(fields.clamp_max, output)};
  arithmetic.float_clamp = clamp;
  if (type.to_float && (type.integer || is_extremum(fields.op))) {
    arithmetic.requantization.input_scale = fields.input_quantization.scale;
    arithmetic.requantization.input_zero = fields.input_quantization.zero_point;
    return arithmetic;
  }
  arithmetic.clamps = clamp.applies;
  arithmetic.clamp_min = clamp.low;
  arithmetic.clamp_max = clamp.high;
  if (type.integer) set_requantization(arithmetic, fields, type, geometry);
  return arithmetic;
}

/// Whether the problem is a sum or mean of one cell, and gives that cell unchanged, as a max would.
inline bool only_picks_cells(const DescriptorFields& fields, const ElementType& type, const Problem& problem) noexcept {
  const bool keeps_values =
      !type.integer || (same_quantization(fields) && fields.convention != Convention::tflite_mean &&
                        fields.convention != Convention::onnxruntime);
  return problem.arithmetic.reduction == Reduction::sum && problem.taps == 1 && fields.divisor <= 1 && keeps_values &&
         !type.to_float;
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
