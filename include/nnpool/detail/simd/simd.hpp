// The vector vocabulary that operations and kernels are written in.
//
// A back end is a type with `Vec<Lane>`: simd::Portable always, and simd::Native where NNPOOL_VECTOR_ISA is defined.
// Native is `is_fallback` if most CPUs that have it also have a better one.
// Vectors have + - & | ^, and * except on std::int32_t; integers wrap.
// A mask is an integer vector of all-ones or zero lanes.
//
// Both back ends, on lanes of float and std::int32_t:
//   widen, narrow           Convert while loading or storing; use load() and store() below. Integers saturate.
//   greater, select, any    Masks. unordered(a, b) marks the lanes where either is NaN.
//   min, max                With a NaN operand, max gives NaN if `max_keeps_nan`; min is unspecified.
//   add_in_order            a + b. Of two NaNs it keeps the first if `adds_in_order`, and either if not.
//   add_loaded              The same, with b in memory.
//   divide, square_root     Correctly rounded.
//   rounded(v)              v itself, but never fused with what produced it or what uses it.
//   to_float, nearest_int   To nearest even. nearest_int needs |v| < 2^22.
//   shift_left, shift_right (arithmetic), shift_right_unsigned
//   multiply_low            The low 32 bits of each product.
//   multiply_q31(v, m)      (v * m + 2^30) >> 31 without overflow, for m >= 0.
// Native only, which has 8- and 16-bit lanes too:
//   lower_to(v, ceiling)    For a ceiling of +-infinity: -infinity where it is, whatever v holds. Elsewhere v, though
//                           a NaN is kept only if `max_keeps_nan`.
//   multiply_high_unsigned  The upper 16 bits of each product.
//   partial_sums(v)         32-bit lanes whose total is that of v's lanes.
//   add_neighbours(a, b)    Within each 16 bytes: a0 + a1, a2 + a3, b0 + b1, b2 + b3, for 32-bit lanes below 2^15.
//   load_blocks, store_blocks   A vector whose blocks of 16 bytes lie a given number of bytes apart.
//   high_bytes              The upper byte of each 16-bit word.
//   add_byte_pairs(v, mask) 16-bit sums of neighbouring bytes, less those outside the mask.
//   widen_bytes, add_bytes  Two vectors of words from the bytes of one vector, or the sums of two. The order of the
//                           lanes is the instruction set's own, and narrow_bytes undoes it for words below 256.
//   equal                   A mask.
//   average_up              (a + b + 1) / 2 on unsigned bytes, without overflow.
// and, for shuffles.hpp to build on:
//   interleave_bytes<N>     Zips groups of N bytes, within each 16: a gets the lower halves' and b the upper.
//   even_groups<N>, odd_groups<N>   Every other group of a, then of b, once restore_order has been applied.
//   LaneShuffle<N>          Moves lanes of N bytes, given the byte that each byte comes from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/target.hpp"
#include "nnpool/detail/simd/backends/scalar.hpp"
#include "nnpool/float16.hpp"

#ifdef NNPOOL_VECTOR_ISA
// clang-format off
#include NNPOOL_QUOTE(nnpool/detail/simd/backends/NNPOOL_VECTOR_ISA.hpp)
// clang-format on
#endif

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class L>
using Vec = typename Simd::template Vec<L>;
template <class Simd>
using Floats = Vec<Simd, float>;
template <class Simd>
using Ints = Vec<Simd, std::int32_t>;

namespace simd {

template <class V>
using LaneOf = typename V::value_type;
template <class V>
inline constexpr std::ptrdiff_t lanes = static_cast<std::ptrdiff_t>(V::size);

/// The mask type of a float vector.
template <class V>
using IntsLike = decltype(greater(V(), V()));

/// An instruction set that sets `adds_in_order` overloads these two.
template <class V>
NNPOOL_INLINE V add_in_order(V a, V b) {
  return a + b;
}
template <class V>
NNPOOL_INLINE V add_loaded(V a, const float* b) {
  return a + V::load_unaligned(b);
}

template <class V>
NNPOOL_INLINE V magnitude(V v) {
  if constexpr (std::is_same_v<LaneOf<V>, float>) {
    return reinterpret<V>(reinterpret<IntsLike<V>>(v) & IntsLike<V>(INT32_MAX));
  } else {
    const V sign = shift_right<31>(v);
    return (v ^ sign) - sign;
  }
}

/// v, with every bit of each NaN set.
template <class V>
NNPOOL_INLINE V with_one_nan(V v) {
  return reinterpret<V>(reinterpret<IntsLike<V>>(v) | unordered(v, v));
}

NNPOOL_INLINE void widen_to_top(const std::int16_t* from, SingleInt& to) {
  widen(from, to);
  to = shift_left<16>(to);
}

// The 16-bit floats, where the instruction set has no overload of its own. The bits are those of F16C. No step has
// a subnormal float that matters, so flush-to-zero changes nothing. Inlined, these would double the kernels' size.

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

template <class V>
NNPOOL_INLINE void widen(const bfloat16* from, V& to) {
  IntsLike<V> bits;
  widen_to_top(reinterpret_cast<const std::int16_t*>(from), bits);
  to = reinterpret<V>(bits);
}

template <class V>
NNPOOL_INLINE void narrow(bfloat16* to, V v) {
  using I = IntsLike<V>;
  const I bits = reinterpret<I>(v);
  const I nearest = bits + I(0x7FFF) + (shift_right<16>(bits) & I(1));
  narrow(reinterpret_cast<std::int16_t*>(to),
         shift_right<16>(simd::select(unordered(v, v), bits | I(0x400000), nearest)));
}

/// One vector's worth of elements, widened to the lane type. Any alignment.
template <class V, class T>
NNPOOL_INLINE V load(const T* from) {
  if constexpr (std::is_same_v<T, LaneOf<V>>) {
    return V::load_unaligned(from);
  } else {
    V v;
    widen(from, v);
    return v;
  }
}

/// Narrows to T: integers saturate, and floats round to nearest even.
template <class V, class T>
NNPOOL_INLINE void store(T* to, V v) {
  if constexpr (std::is_same_v<T, LaneOf<V>>) {
    v.store_unaligned(to);
  } else {
    narrow(to, v);
  }
}

/// As store(), for lanes that T holds without rounding.
template <class V, class T>
NNPOOL_INLINE void store_exact(T* to, V v) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    narrow(reinterpret_cast<std::int16_t*>(to), shift_right<16>(reinterpret<IntsLike<V>>(v)));
  } else {
    simd::store(to, v);  // Unqualified, this would find xsimd's aligned store.
  }
}

/// v, pinned to this point of a loop. Compilers would put off a result that is not needed yet, and keep its inputs
/// alive.
template <class V>
NNPOOL_INLINE V computed_here(V v) {
#if defined(NNPOOL_X86) && defined(NNPOOL_VECTOR_ISA)
  if constexpr (V::size > 1) __asm__ volatile("" : "+x"(v.data));
#endif
  return v;
}

/// Ends a function that called another with a vector argument. g++ 12 would return with the upper halves of the AVX
/// registers in use, which slows the caller's SSE code on Intel's cores.
NNPOOL_INLINE void release_registers() {
#if defined(NNPOOL_VECTOR_ISA) && defined(__AVX2__)
  _mm256_zeroupper();
#endif
}

/// Asks for `Bytes` from `address` on to be brought near, and returns the address after them. A hint reads nothing and
/// cannot fault, so it may point past a tensor; that is why it is an integer.
template <std::size_t Bytes>
NNPOOL_INLINE std::uintptr_t prefetch(std::uintptr_t address) {
  NNPOOL_UNROLL
  for (std::size_t line = 0; line < Bytes; line += 64) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + line), 0, 2);  // NOLINT(performance-no-int-to-ptr)
  }
  return address + Bytes;
}

/// Asks for the line at `address` in the first-level cache, ahead of a store to it. Intel's cores hold up all later
/// stores behind one that misses, which halves the speed of a loop that stores to two rows in turn.
NNPOOL_INLINE void prepare_store([[maybe_unused]] std::uintptr_t address) {
#ifdef NNPOOL_X86
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 3);  // NOLINT(performance-no-int-to-ptr)
#endif
}

/// totals[i] += lane i of v. Instruction sets with vectors of double overload this and the next.
template <class Wide, class V>
NNPOOL_INLINE void add_widened(Wide* totals, V v) {
  LaneOf<V> parts[V::size];
  v.store_unaligned(parts);
  for (std::size_t i = 0; i < V::size; ++i) totals[i] += static_cast<Wide>(parts[i]);
}

template <class V>
NNPOOL_INLINE void load_rounded(const double* from, V& to) {
  float parts[V::size];
  for (std::size_t i = 0; i < V::size; ++i) parts[i] = static_cast<float>(from[i]);
  to = V::load_unaligned(parts);
}

/// Copies from[offsets[i]] to to[i] with one store, so that a vector load of `to` need not wait for memory.
template <std::ptrdiff_t Count, class T>
NNPOOL_INLINE void gather(T* to, const T* from, const std::ptrdiff_t* offsets) {
  using Bits =
      std::conditional_t<sizeof(T) == 1, std::uint8_t, std::conditional_t<sizeof(T) == 2, std::uint16_t, float>>;
  // NOLINTNEXTLINE(modernize-use-using): g++ ignores the attribute on an alias of a dependent type.
  typedef Bits Packed __attribute__((vector_size(static_cast<std::size_t>(Count) * sizeof(T))));
  Packed packed{};
  NNPOOL_UNROLL
  for (std::ptrdiff_t i = 0; i < Count; ++i) packed[i] = reinterpret<Bits>(from[offsets[i]]);
  __builtin_memcpy(static_cast<void*>(to), &packed, sizeof packed);
}

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
