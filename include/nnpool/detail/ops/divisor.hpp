// The counts that a finish takes from a window's footprint.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE std::int32_t cells_of(const Footprint& f) { return f.cells[0] * f.cells[1] * f.cells[2]; }

NNPOOL_INLINE std::int32_t divisor_of(const Arithmetic& arithmetic, const Footprint& f) {
  return arithmetic.given_divisor != 0 ? arithmetic.given_divisor : f.counted;
}

/// The divisor in each lane, where `counted` holds the innermost axis's share.
template <class I>
NNPOOL_INLINE I divisors_of(const Arithmetic& arithmetic, const Footprint& outer, I counted) {
  return arithmetic.given_divisor != 0 ? I(arithmetic.given_divisor) : simd::multiply_low(I(outer.counted), counted);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
