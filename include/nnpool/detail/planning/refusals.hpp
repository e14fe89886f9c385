// The ways in which a call is refused, and the limit that most checks share.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/status.hpp"

namespace nnpool::detail {

/// The bound on every size, stride, dilation, padding, divisor and count of taps.
inline constexpr std::int64_t size_limit = INT32_MAX;

inline namespace NNPOOL_FLAGS {

constexpr Status invalid(const char* message) noexcept { return {StatusCode::invalid_argument, message}; }
constexpr Status unsupported(const char* message) noexcept { return {StatusCode::unsupported, message}; }
constexpr Status too_large(const char* message) noexcept { return {StatusCode::too_large, message}; }

template <class Enum>
constexpr bool is_enumerator(Enum value, Enum last) noexcept {
  return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
