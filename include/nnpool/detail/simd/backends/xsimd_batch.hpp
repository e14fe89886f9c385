// The vector types, and the operations that xsimd does right, and alike, in every version from 8.1 on.
// A back end defines NNPOOL_XSIMD_ARCH as the name of its architecture in xsimd, and then includes this.
#pragma once

#include <cstdint>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/simd/backends/scalar.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

using Arch = xsimd::NNPOOL_XSIMD_ARCH;

template <class L>
using Batch = xsimd::batch<L, Arch>;
using F32 = Batch<float>;
using I32 = Batch<std::int32_t>;
using I16 = Batch<std::int16_t>;
using I8 = Batch<std::int8_t>;
using U8 = Batch<std::uint8_t>;

/// A back end's `Native` derives from this, and hides the traits in which it differs.
struct NativeDefaults {
  template <class L>
  using Vec = Batch<L>;
  static constexpr bool is_vector = true;
  /// Most CPUs that have this instruction set also have a better one, so its kernels favour size.
  static constexpr bool is_fallback = false;
  /// simd.hpp explains these two, under add_in_order and max.
  static constexpr bool adds_in_order = false;
  static constexpr bool max_keeps_nan = false;
  /// Vector arithmetic treats subnormal floats as zero.
  static constexpr bool flushes_subnormals = false;
  /// One instruction loads or stores two neighbouring vectors.
  static constexpr bool loads_pairs = false;
  /// A LaneShuffle of narrower lanes than this takes several instructions.
  static constexpr int least_shuffled_bytes = 1;
};

/// A back end may specialise this for U8, and generic_bytes.hpp has the default.
template <int Bytes, class V = U8>
struct LaneShuffle;

template <class L>
using MaskFor = Batch<std::conditional_t<std::is_same_v<L, float>, std::int32_t, L>>;

// A back end whose masks have registers of their own defines NNPOOL_MASK_REGISTERS, and these three.
#ifndef NNPOOL_MASK_REGISTERS
template <class L>
NNPOOL_INLINE MaskFor<L> greater(Batch<L> a, Batch<L> b) {
  return reinterpret<MaskFor<L>>(a > b);
}
template <class L>
NNPOOL_INLINE MaskFor<L> equal(Batch<L> a, Batch<L> b) {
  return reinterpret<MaskFor<L>>(a == b);
}
template <class L>
NNPOOL_INLINE Batch<L> select(MaskFor<L> mask, Batch<L> a, Batch<L> b) {
  return xsimd::select(reinterpret<xsimd::batch_bool<L, Arch>>(mask), a, b);
}
#endif

/// Which NaN or zero xsimd's max and min keep depends on its version, so floats take a comparison.
template <class L>
NNPOOL_INLINE Batch<L> max(Batch<L> a, Batch<L> b) {
  if constexpr (std::is_integral_v<L>) {
    return xsimd::max(a, b);
  } else {
    return xsimd::select(a > b, a, b);
  }
}
template <class L>
NNPOOL_INLINE Batch<L> min(Batch<L> a, Batch<L> b) {
  if constexpr (std::is_integral_v<L>) {
    return xsimd::min(a, b);
  } else {
    return xsimd::select(b > a, a, b);
  }
}
NNPOOL_INLINE F32 to_float(I32 v) { return xsimd::to_float(v); }

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
