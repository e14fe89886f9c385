// Checks of a descriptor's operation, divisor, clamp, empty value and quantisation, and of what each convention
// defines.
#pragma once

#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/planning/element_type.hpp"
#include "nnpool/detail/planning/geometry.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_FLAGS {

/// NaN and infinity are told by their bits, so that -ffinite-math-only cannot remove a check.
inline std::uint64_t magnitude_bits(double value) noexcept {
  std::uint64_t bits = 0;
  builtin::copy_bytes(&bits, &value, sizeof bits);
  return bits & ~(std::uint64_t{1} << 63);
}
inline bool is_finite(double value) noexcept { return magnitude_bits(value) < std::uint64_t{0x7FF} << 52; }
inline bool is_nan(double value) noexcept { return magnitude_bits(value) > std::uint64_t{0x7FF} << 52; }
inline bool is_positive_and_finite(float value) noexcept { return bits_of_float(value) - 1 < 0x7F7FFFFF; }

inline bool is_fractional(double value) noexcept {
  return is_finite(value) && value > -0x1p53 && value < 0x1p53 &&
         static_cast<double>(static_cast<std::int64_t>(value)) != value;
}

constexpr bool is_extremum(Op op) noexcept { return op == Op::max || op == Op::min; }

inline bool divides(const DescriptorFields& fields) noexcept {
  return fields.op == Op::average || (fields.op == Op::lp && fields.lp_mean);
}

inline bool same_quantization(const DescriptorFields& fields) noexcept {
  return bits_of_float(fields.input_quantization.scale) == bits_of_float(fields.output_quantization.scale) &&
         fields.input_quantization.zero_point == fields.output_quantization.zero_point;
}

/// Whether the layer has one window, which is the whole unpadded input. A tile's row of windows has others below it.
inline bool covers_input(const DescriptorFields& fields, const Geometry& geometry) noexcept {
  if (geometry.is_tile && fields.mode == Mode::window) return false;
  return covers_axis(geometry.axes[0]) && covers_axis(geometry.axes[1]) && covers_axis(geometry.axes[2]);
}

/// Whether some window has a tap in the axis's padding. Ceil mode's overhang is not padding.
constexpr bool touches_padding(const Axis& axis) noexcept {
  return axis.pad_begin > 0 || (axis.pad_end > 0 && axis.interior_end < axis.output);
}

inline Status check_operation(const DescriptorFields& fields, const ElementType& type) noexcept {
  if (!is_enumerator(fields.op, Op::min)) return invalid("op: not an Op enumerator");
  if (!is_enumerator(fields.convention, Convention::pytorch)) return invalid("convention: not a Convention enumerator");
  if (!is_enumerator(fields.index_base, IndexBase::memory)) return invalid("index_base: not an IndexBase enumerator");
  if (fields.has_lp && fields.op != Op::lp) return invalid("lp: set on an operation other than Op::lp");
  if (!is_finite(fields.p) || fields.p <= 0) return invalid("lp: p is not finite and positive");
  if (fields.has_divisor) {
    if (!divides(fields)) return invalid("divisor: this operation divides nothing");
    if (fields.divisor < 1) return invalid("divisor: less than 1");
    if (fields.divisor > size_limit) return too_large("divisor: greater than 2^31 - 1");
  }
  if (type.integer && fields.p != 1 && fields.p != 2) return unsupported("lp: integer types take p = 1 or 2 only");
  return {};
}

inline Status check_clamp(const DescriptorFields& fields, const ElementType& type) noexcept {
  const double min = fields.clamp_min;
  const double max = fields.clamp_max;
  if (is_nan(min) || is_nan(max)) return invalid("clamp: a bound is NaN");
  if (min > max || (!is_finite(min) && min > 0) || (!is_finite(max) && max < 0)) {
    return invalid("clamp: the range is empty");
  }
  if (type.integer && (is_fractional(min) || is_fractional(max))) {
    return invalid("clamp: a bound is fractional, and the element type is an integer");
  }
  return {};
}

inline Status check_empty_value(const DescriptorFields& fields, const ElementType& output) noexcept {
  const double value = fields.empty_value;
  if (!fields.has_empty_value || !output.integer) return {};
  if (!is_finite(value) || value < output.lowest || value > output.greatest) {
    return invalid("empty_value: outside the integer type of the output");
  }
  return is_fractional(value) ? invalid("empty_value: fractional, and the output type is an integer") : Status();
}

inline Status check_quantization(const DescriptorFields& fields, const ElementType& type) noexcept {
  if (!fields.has_quantization) return {};
  if (!type.integer) return invalid("quantization: set on a float element type");
  const Quantization& input = fields.input_quantization;
  const Quantization& output = fields.output_quantization;
  if (!is_positive_and_finite(input.scale)) return invalid("quantization: the input scale is not positive and finite");
  if (input.zero_point < type.lowest || input.zero_point > type.greatest) {
    return invalid("quantization: the input zero point is outside the element type");
  }
  if (type.to_float) return {};
  if (!is_positive_and_finite(output.scale))
    return invalid("quantization: the output scale is not positive and finite");
  if (output.zero_point < type.lowest || output.zero_point > type.greatest) {
    return invalid("quantization: the output zero point is outside the element type");
  }
  return {};
}

/// This is the multiplier of QLinearGlobalAveragePool. Each step is stored, so that it is rounded on its own.
inline float onnxruntime_multiplier(const DescriptorFields& fields, std::int64_t cells) noexcept {
  const volatile auto count = static_cast<float>(cells);
  const volatile float below = fields.output_quantization.scale * count;
  const volatile float multiplier = fields.input_quantization.scale / below;
  return multiplier;
}

/// Refuses an integer average that the convention's own library would not compute.
inline Status check_peer_average(const DescriptorFields& fields, const ElementType& type,
                                 const Geometry& geometry) noexcept {
  const bool global = fields.mode != Mode::window && covers_input(fields, geometry);
  const bool adaptive = fields.mode == Mode::adaptive && !global;
  const bool padded =
      touches_padding(geometry.axes[0]) || touches_padding(geometry.axes[1]) || touches_padding(geometry.axes[2]);
  switch (fields.convention) {
    case Convention::tflite:
      if (adaptive) return unsupported("convention: tflite has no adaptive pooling");
      if (!same_quantization(fields))
        return unsupported("convention: tflite needs equal input and output quantization");
      if (fields.count_padding && padded) return unsupported("convention: tflite has no count_padding");
      if (fields.has_divisor) return unsupported("convention: tflite has no divisor");
      break;
    case Convention::tflite_mean:
      if (!global) return unsupported("convention: tflite_mean is global only");
      if (fields.has_divisor) return unsupported("convention: tflite_mean has no divisor");
      break;
    case Convention::onnxruntime:
      if (type.bytes != 1) return unsupported("convention: onnxruntime has 8-bit types only");
      if (adaptive) return unsupported("convention: onnxruntime has no adaptive pooling");
      if (covers_input(fields, geometry)) {
        if (fields.has_divisor) return unsupported("convention: onnxruntime has no divisor for a whole-input window");
        const float multiplier = onnxruntime_multiplier(fields, geometry.taps);
        if (multiplier < 0x1p-32F || multiplier >= 256) {
          return unsupported("convention: onnxruntime needs input scale / (output scale * cells) in [2^-32, 256)");
        }
      }
      break;
    case Convention::pytorch:
      if (type.bytes != 1) return unsupported("convention: pytorch has 8-bit types only");
      if (global && geometry.spatial_rank == 3) return unsupported("convention: pytorch does not cover global 3-D");
      if (!same_quantization(fields))
        return unsupported("convention: pytorch needs equal input and output quantization");
      if (fields.has_divisor && fields.mode != Mode::window) {
        return unsupported("convention: pytorch has a divisor for windows only");
      }
      break;
    case Convention::exact:
      break;
  }
  return {};
}

inline Status check_convention(const DescriptorFields& fields, const ElementType& type,
                               const Geometry& geometry) noexcept {
  if (!output_of(type).integer || fields.convention == Convention::exact) return {};
  if (is_extremum(fields.op)) {
    return same_quantization(fields) ? Status()
                                     : unsupported("convention: only exact defines a max or min that rescales");
  }
  if (fields.op != Op::average) return unsupported("convention: only exact defines sum and lp");
  if (fields.mode == Mode::window) {
    for (const std::int64_t dilation : fields.window.dilation) {
      if (dilation != 1) return unsupported("convention: only exact defines an average with dilation");
    }
  }
  return check_peer_average(fields, type, geometry);
}

inline Status check_options(const DescriptorFields& fields, const ElementType& type,
                            const Geometry& geometry) noexcept {
  Status status = check_operation(fields, type);
  if (status) status = check_clamp(fields, output_of(type));
  if (status) status = check_quantization(fields, type);
  if (status) status = check_convention(fields, type, geometry);
  return status;
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
