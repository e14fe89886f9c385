// As std::min, std::max and std::clamp, which would be shared with translation units built under other flags.
#pragma once

#include "nnpool/detail/base/target.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Number>
NNPOOL_INLINE constexpr Number smaller(Number a, Number b) noexcept {
  return b < a ? b : a;
}
template <class Number>
NNPOOL_INLINE constexpr Number larger(Number a, Number b) noexcept {
  return a < b ? b : a;
}
template <class Number>
NNPOOL_INLINE constexpr Number bounded(Number value, Number low, Number high) noexcept {
  return smaller(larger(value, low), high);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
