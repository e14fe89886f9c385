// Conversions between float lanes and the two 16-bit floats, for back ends that have no overload of their own.
//
// The bits are those of F16C. No step has a subnormal float that matters, so flush-to-zero changes nothing. The
// binary16 conversions are out of line, since inlining them would double the kernels' size.
#pragma once

#include <cstdint>

#include "nnpool/detail/simd/generic.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

template <class V>
NNPOOL_OUTLINE V emulate_widen(const float16* from) {
  using I = IntsLike<V>;
  I half;
  widen(reinterpret_cast<const std::int16_t*>(from), half);
  const I size = half & I(0x7FFF);
  const I subnormal = reinterpret<I>(simd::to_float(size) * V(0x1p-24F));
  const I special = (greater(size, I(0x7BFF)) & I(0x7F800000)) | (greater(size, I(0x7C00)) & I(0x400000));
  const I normal = (shift_left<13>(size) + I(112 << 23)) | special;
  return reinterpret<V>(simd::select(greater(size, I(0x3FF)), normal, subnormal) | (half & I(INT32_MIN)));
}
template <class V>
NNPOOL_INLINE void widen(const float16* from, V& to) {
  to = emulate_widen<V>(from);
}

template <class V>
NNPOOL_OUTLINE void narrow(float16* to, V v) {
  using I = IntsLike<V>;
  const I size = reinterpret<I>(magnitude(v));
  const I upper = shift_right<13>(size);
  // One unit in the last place of 0.5 is the smallest half, so the addition rounds as a subnormal half would.
  const I subnormal = reinterpret<I>(magnitude(v) + V(0.5F)) - I(0x3F000000);
  const I normal = shift_right<13>(size + I(0xFFF - (112 << 23)) + (upper & I(1)));
  const I nan = greater(size, I(0x7F800000)) & ((upper & I(0x3FF)) | I(0x200));
  I half = simd::select(greater(size, I(0x387FFFFF)), normal, subnormal);
  half = simd::select(greater(size, I(0x477FFFFF)), nan | I(0x7C00), half);
  narrow(reinterpret_cast<std::int16_t*>(to), half | (shift_right<31>(reinterpret<I>(v)) & I(-0x8000)));
}

/// A single lane can branch, so it converts zeros and normal numbers on the spot.
NNPOOL_INLINE void widen(const float16* from, SingleFloat& to) {
  SingleInt half;
  widen(reinterpret_cast<const std::int16_t*>(from), half);
  const std::uint32_t size = half.wrapping() & 0x7FFF;
  if (NNPOOL_RARELY(size - 1 < 0x3FF || size >= 0x7C00)) {
    to = emulate_widen<SingleFloat>(from);
  } else {
    to = reinterpret<SingleFloat>(half.wrapping() << 13 & 0x8FFFE000) * SingleFloat(0x1p112F);
  }
}

NNPOOL_INLINE void narrow(float16* to, SingleFloat v) {
  const auto bits = reinterpret<std::uint32_t>(v);
  const std::uint32_t size = bits & 0x7FFFFFFF;
  if (NNPOOL_RARELY(size < 0x38800000 || size >= 0x47800000)) return narrow<SingleFloat>(to, v);
  const std::uint32_t nearest = (size - (112U << 23) + 0xFFF + (size >> 13 & 1)) >> 13;
  const auto half = static_cast<std::uint16_t>(nearest | (bits >> 16 & 0x8000));
  builtin::copy_bytes(to, &half, sizeof half);
}

template <class V>
NNPOOL_INLINE void widen(const bfloat16* from, V& to) {
  IntsLike<V> bits;
  widen_to_top(reinterpret_cast<const std::int16_t*>(from), bits);
  to = reinterpret<V>(bits);
}

/// Rounds the bits of a float to nearest even at their upper 16. A NaN may carry over into another number.
template <class I>
NNPOOL_INLINE I round_to_top(I bits) {
  return bits + I(0x7FFF) + (shift_right<16>(bits) & I(1));
}

/// The same for any float. A NaN becomes a quiet one.
template <class V>
NNPOOL_INLINE IntsLike<V> round_any_to_top(V v) {
  using I = IntsLike<V>;
  const I bits = reinterpret<I>(v);
  return simd::select(unordered(v, v), bits | I(0x400000), round_to_top(bits));
}

template <class V>
NNPOOL_INLINE void narrow(bfloat16* to, V v) {
  narrow_from_top(reinterpret_cast<std::int16_t*>(to), round_any_to_top(v));
}

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
