// What every step of planning shares: refusals, limits and the facts of an element type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/target.hpp"
#include "nnpool/float16.hpp"
#include "nnpool/status.hpp"

namespace nnpool::detail {

struct ElementType {
  std::int32_t bytes;
  bool integer;
  /// The range of an integer type.
  std::int32_t lowest, greatest;
};

/// The bound on every size, stride, dilation, padding, divisor and count of taps.
inline constexpr std::int64_t size_limit = INT32_MAX;

inline namespace NNPOOL_FLAGS {

template <class T>
constexpr ElementType element_of() noexcept {
  if constexpr (std::is_same_v<T, std::int8_t>) {
    return {1, true, INT8_MIN, INT8_MAX};
  } else if constexpr (std::is_same_v<T, std::uint8_t>) {
    return {1, true, 0, UINT8_MAX};
  } else if constexpr (std::is_same_v<T, std::int16_t>) {
    return {2, true, INT16_MIN, INT16_MAX};
  } else {
    static_assert(std::is_same_v<T, float> || std::is_same_v<T, float16> || std::is_same_v<T, bfloat16>,
                  "nnpool's element types are float, float16, bfloat16, std::int8_t, std::uint8_t and std::int16_t");
    return {sizeof(T), false, 0, 0};
  }
}

constexpr Status invalid(const char* message) noexcept { return {StatusCode::invalid_argument, message}; }
constexpr Status unsupported(const char* message) noexcept { return {StatusCode::unsupported, message}; }
constexpr Status too_large(const char* message) noexcept { return {StatusCode::too_large, message}; }

template <class Enum>
constexpr bool is_enumerator(Enum value, Enum last) noexcept {
  return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

/// For a positive divisor, and a dividend of either sign.
constexpr std::int64_t floor_divide(std::int64_t dividend, std::int64_t divisor) noexcept {
  if (divisor == 1) return dividend;
  return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}
constexpr std::int64_t ceil_divide(std::int64_t dividend, std::int64_t divisor) noexcept {
  return -floor_divide(-dividend, divisor);
}

constexpr std::uint32_t common_factor(std::uint32_t a, std::uint32_t b) noexcept {
  while (b != 0) {
    const std::uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
