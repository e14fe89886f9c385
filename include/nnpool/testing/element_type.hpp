// The six element types as run-time data, so that the reference and the testers are written and compiled once.
// The 16-bit floats are decoded and rounded here from their definitions, not by the library's conversions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "nnpool/float16.hpp"

namespace nnpool::testing {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The error that the library promises for a sum of floats, relative to the sum of their magnitudes.
inline constexpr double kPromisedError = 4e-6;

// A double holds every value of every type exactly.
struct ElementType {
  const char* name;
  std::size_t bytes;
  double lowest;  // finite
  double highest;
  int precision;     // bits in a float's significand; 0 for an integer
  int min_exponent;  // the least normal float is 2^min_exponent
  double (*load)(const void* element);
  void (*store)(void* element, double value);  // the value must be one of the type's

  bool is_float() const { return precision != 0; }

  // The nearest value of the type, ties to even. Floats overflow to infinity and integers saturate.
  double nearest(double value) const {
    if (!is_float()) return std::clamp(std::nearbyint(value), lowest, highest);
    if (!std::isfinite(value) || value == 0) return value;
    const int last_place = std::max(std::ilogb(value), min_exponent) - precision + 1;
    const double rounded = std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place);
    return std::fabs(rounded) > highest ? std::copysign(kInfinity, value) : rounded;
  }
};

namespace codec {

template <class T>
T read(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

template <class T>
double load(const void* element) {
  return read<T>(element);
}

template <class T>
void store(void* element, double value) {
  const auto narrow = static_cast<T>(value);
  std::memcpy(element, &narrow, sizeof narrow);
}

inline double load_bfloat16(const void* element) {
  const std::uint32_t bits = std::uint32_t{read<std::uint16_t>(element)} << 16;
  return read<float>(&bits);
}

inline void store_bfloat16(void* element, double value) {
  const auto single = static_cast<float>(value);
  store<std::uint16_t>(element, read<std::uint32_t>(&single) >> 16);
}

inline double load_float16(const void* element) {
  const int bits = read<std::uint16_t>(element);
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  const double sign = bits >= 0x8000 ? -1 : 1;
  if (exponent == 31 && fraction != 0) return kNan;
  if (exponent == 31) return sign * kInfinity;
  if (exponent == 0) return sign * fraction * 0x1p-24;
  return sign * (1024 + fraction) * (1 << exponent) * 0x1p-25;
}

inline void store_float16(void* element, double value) {
  const double size = std::fabs(value);
  double bits = std::isnan(value) ? 0x7E00 : 0x7C00;
  if (std::isfinite(value)) {
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    bits = (exponent + 14) * 1024 + std::ldexp(size, 10 - exponent);
  }
  store<std::uint16_t>(element, bits + (std::signbit(value) ? 0x8000 : 0));
}

template <class T>
constexpr ElementType built_in(const char* name, int precision = 0, int min_exponent = 0) {
  using Limits = std::numeric_limits<T>;
  return {name, sizeof(T), Limits::lowest(), Limits::max(), precision, min_exponent, load<T>, store<T>};
}

}  // namespace codec

template <class T>
constexpr ElementType element_type() {
  if constexpr (std::is_same_v<T, float>) {
    return codec::built_in<T>("f32", 24, -126);
  } else if constexpr (std::is_same_v<T, float16>) {
    return {"f16", 2, -65504, 65504, 11, -14, codec::load_float16, codec::store_float16};
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return {"bf16", 2, -0x1.FEp127, 0x1.FEp127, 8, -126, codec::load_bfloat16, codec::store_bfloat16};
  } else if constexpr (std::is_same_v<T, std::int8_t>) {
    return codec::built_in<T>("s8");
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return codec::built_in<T>("u8");
  } else {
    static_assert(std::is_same_v<T, std::int16_t>, "not an element type of nnpool");
    return codec::built_in<T>("s16");
  }
}

}  // namespace nnpool::testing
