// The two 16-bit float storage types. They may alias anything, so a buffer of an engine's own half type can be cast.
// Conversion from float rounds to nearest, ties to even. A NaN stays a NaN.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "nnpool/detail/base/compiler.hpp"

namespace nnpool {
namespace detail {
inline namespace NNPOOL_FLAGS {

inline std::uint32_t bits_of_float(float value) noexcept {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_of_bits(std::uint32_t bits) noexcept {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// value / 2^shift, to nearest even, for shift in 1..31.
constexpr std::uint32_t shift_to_nearest_even(std::uint32_t value, std::uint32_t shift) noexcept {
  return (value + (1U << (shift - 1)) - 1 + ((value >> shift) & 1)) >> shift;
}

/// The binary16 pattern nearest to the binary32 pattern `magnitude`, whose sign bit is clear.
constexpr std::uint32_t half_magnitude(std::uint32_t magnitude) noexcept {
  if (magnitude > 0x7F800000) return 0x7E00 | ((magnitude >> 13) & 0x3FF);
  if (magnitude >= 0x47800000) return 0x7C00;
  const std::uint32_t exponent = magnitude >> 23;
  if (exponent > 112) return shift_to_nearest_even(magnitude - (112U << 23), 13);
  return exponent < 102 ? 0 : shift_to_nearest_even((magnitude & 0x7FFFFF) | 0x800000, 126 - exponent);
}

}  // namespace NNPOOL_FLAGS
}  // namespace detail

/// IEEE 754 binary16.
struct NNPOOL_MAY_ALIAS float16 {
  std::uint16_t bits;

  float16() = default;
  NNPOOL_TAGGED explicit float16(float value) noexcept {
    const std::uint32_t wide = detail::bits_of_float(value);
    bits = static_cast<std::uint16_t>(((wide >> 16) & 0x8000) | detail::half_magnitude(wide & 0x7FFFFFFF));
  }
  /// An integer could mean a value or a bit pattern: convert it to float, or call from_bits.
  template <class Int, std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  float16(Int) = delete;

  NNPOOL_TAGGED static constexpr float16 from_bits(std::uint16_t pattern) noexcept {
    float16 value{};
    value.bits = pattern;
    return value;
  }

  NNPOOL_TAGGED explicit operator float() const noexcept {
    const std::uint32_t magnitude = bits & 0x7FFFU;
    std::uint32_t wide = (magnitude << 13) + (112U << 23);
    if (magnitude < 0x400) wide = detail::bits_of_float(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude >= 0x7C00) wide |= magnitude > 0x7C00 ? 0x7FC00000U : 0x7F800000U;
    return detail::float_of_bits(wide | ((bits & 0x8000U) << 16));
  }
};

/// The upper half of a binary32.
struct NNPOOL_MAY_ALIAS bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  NNPOOL_TAGGED explicit bfloat16(float value) noexcept {
    const std::uint32_t wide = detail::bits_of_float(value);
    const bool nan = (wide & 0x7FFFFFFF) > 0x7F800000;
    bits = static_cast<std::uint16_t>(nan ? (wide >> 16) | 0x40 : detail::shift_to_nearest_even(wide, 16));
  }
  template <class Int, std::enable_if_t<std::is_integral_v<Int>, int> = 0>
  bfloat16(Int) = delete;

  NNPOOL_TAGGED static constexpr bfloat16 from_bits(std::uint16_t pattern) noexcept {
    bfloat16 upper_half{};
    upper_half.bits = pattern;
    return upper_half;
  }

  NNPOOL_TAGGED explicit operator float() const noexcept { return detail::float_of_bits(std::uint32_t{bits} << 16); }
};

}  // namespace nnpool
