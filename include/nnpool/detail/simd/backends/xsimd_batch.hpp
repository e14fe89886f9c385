// What xsimd does right, and alike, in every version from 8.1 on. The instruction-set files supply the rest.
#pragma once

#include <cstdint>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "nnpool/detail/base/target.hpp"
#include "nnpool/detail/simd/backends/scalar.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

#if defined(__aarch64__)
using Arch = xsimd::neon64;
#else
using Arch = xsimd::NNPOOL_VECTOR_ISA;
#endif

template <class L>
using Batch = xsimd::batch<L, Arch>;
using F32 = Batch<float>;
using I32 = Batch<std::int32_t>;
using I16 = Batch<std::int16_t>;
using I8 = Batch<std::int8_t>;
using U8 = Batch<std::uint8_t>;

template <class L>
using MaskFor = Batch<std::conditional_t<std::is_same_v<L, float>, std::int32_t, L>>;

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
/// Integers only: each instruction set overloads these two for floats.
template <class L>
NNPOOL_INLINE Batch<L> max(Batch<L> a, Batch<L> b) {
  return xsimd::max(a, b);
}
template <class L>
NNPOOL_INLINE Batch<L> min(Batch<L> a, Batch<L> b) {
  return xsimd::min(a, b);
}
NNPOOL_INLINE F32 to_float(I32 v) { return xsimd::to_float(v); }

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
