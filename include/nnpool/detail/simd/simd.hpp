// The vector vocabulary that operations and kernels are written in, and the contract of a back end.
//
// A back end is a type with `Vec<Lane>`: simd::Portable always, and simd::Native where NNPOOL_VECTOR_ISA is defined.
// A vector back end is one file in backends/. It names its xsimd architecture, and overloads whichever operations it
// can do better than the defaults of generic.hpp, generic_bytes.hpp, half_floats.hpp and backends/xsimd_batch.hpp.
//
// Vectors have + - & | ^, and * on floats; integers wrap.
// A mask is an integer vector of all-ones or zero lanes. A comparison may give something cheaper that converts to one.
//
// Both back ends, on lanes of float and std::int32_t:
//   widen, narrow           Convert while loading or storing; use load() and store() below. Integers saturate.
//   widen_to_top            Loads 16-bit words into the upper halves of 32-bit lanes. narrow_from_top stores those.
//   greater, select, any    Masks. unordered(a, b) marks the lanes where either is NaN.
//   min, max                Both give NaN if the second operand is NaN. With a first that is, max gives NaN if
//                           `max_keeps_nan`, and min is unspecified.
//   excess_unsigned         a - b as unsigned numbers, or 0 if b is the greater. A vector's lanes are 16 bits wide.
//   magnitude               The absolute value.
//   add_in_order            a + b. Of two NaNs it keeps the first if `adds_in_order`, and either if not.
//   add_loaded              The same, with b in memory.
//   add_beside_conversions  The same bits as add_in_order, from a unit that loading float16 leaves idle.
//   multiply_add(a, b, c)   a * b + c, fused where that is quicker.
//   divide, square_root     Correctly rounded.
//   rounded(v)              v itself, but never fused with what produced it or what uses it.
//   to_float, nearest_int   To nearest even. nearest_int needs |v| < 2^22.
//   add_widened(totals, v)  totals[i] += lane i, in a wider type. load_rounded reads doubles back as floats.
//   shift_left, shift_right (arithmetic), shift_right_unsigned
//   multiply_low            The low 32 bits of each product.
//   multiply_q31(v, m)      (v * m + 2^30) >> 31 without overflow, for m >= 0.
//   ByteLookUp<Simd>        Made from 256 bytes. run(from, to) sets to[i] = table[from[i] & 255] for `width` bytes, and
//                           `to` may be `from`.
// Native only, which has 8- and 16-bit lanes too:
//   lower_to(v, ceiling)    For a ceiling of +-infinity: -infinity where it is, whatever v holds. Elsewhere v, though
//                           a NaN is kept only if `max_keeps_nan`.
//   add_saturated           a + b on signed bytes or words, held within their range.
//   multiply_words          The lower 16 bits of each product.
//   multiply_high_unsigned  The upper 16 bits of each product.
//   partial_sums(v)         32-bit lanes whose total is that of v's lanes. Each holds two neighbours if v has words.
//   add_neighbours(a, b)    Within each 16 bytes: a0 + a1, a2 + a3, b0 + b1, b2 + b3, for 32-bit lanes below 2^15.
//   load_blocks, store_blocks   A vector whose blocks of 16 bytes lie a given number of bytes apart.
//   load_first_bytes, store_first_bytes   Touch only the first few bytes of a vector. The rest load as zeros.
//   high_bytes              The upper byte of each 16-bit word.
//   add_byte_pairs(v, mask) 16-bit sums of neighbouring bytes, less those outside the mask.
//   widen_bytes, add_bytes  Two vectors of words from the bytes of one vector, or the sums of two. The order of the
//                           lanes is the instruction set's own, and narrow_bytes undoes it for words below 256.
//   equal                   A mask.
//   average_up              (a + b + 1) / 2 on unsigned bytes, without overflow.
// For shuffles.hpp to build on:
//   interleave_bytes<N>     Zips groups of N bytes, within each 16 bytes or each two groups, whichever is more: a gets
//                           the lower halves' and b the upper.
//   even_groups<N>, odd_groups<N>   Every other group of a, then of b, once restore_order<N> has been applied.
//   shift_in_bytes<N>       The last N bytes of a, and then all but the last N of b.
//   shift_out_bytes<N>      All but the first N bytes of v, and then N that are unspecified.
//   LaneShuffle<N>          Moves lanes of N bytes, given the byte that each byte comes from.
// Hints, which change no result:
//   computed_here(v)        v, pinned to this point of a loop. Compilers would put off a result that is not needed
//                           yet, and keep its inputs alive.
//   release_registers()     Ends a function that called another with a vector argument.
//   prepare_store(address)  Announces a store, in a loop that stores to two rows in turn.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/simd/generic.hpp"
#include "nnpool/detail/simd/generic_bytes.hpp"
#include "nnpool/detail/simd/half_floats.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class L>
using Vec = typename Simd::template Vec<L>;
template <class Simd>
using Floats = Vec<Simd, float>;
template <class Simd>
using Ints = Vec<Simd, std::int32_t>;

namespace simd {

/// v, with every bit of each NaN set.
template <class V>
NNPOOL_INLINE V with_one_nan(V v) {
  return reinterpret<V>(reinterpret<IntsLike<V>>(v) | unordered(v, v));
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
    narrow_from_top(reinterpret_cast<std::int16_t*>(to), reinterpret<IntsLike<V>>(v));
  } else {
    simd::store(to, v);  // Unqualified, this would find xsimd's aligned store.
  }
}

/// As store(), for lanes in which T holds every NaN without rounding.
template <class V, class T>
NNPOOL_INLINE void store_with_exact_nans(T* to, V v) {
  if constexpr (std::is_same_v<T, bfloat16>) {
    narrow_from_top(reinterpret_cast<std::int16_t*>(to), round_to_top(reinterpret<IntsLike<V>>(v)));
  } else {
    simd::store(to, v);
  }
}

/// Asks for `Bytes` from `address` on to be brought into that level of cache, and returns the address after them. A
/// hint reads nothing and cannot fault, so it may point past a tensor; that is why it is an integer.
template <std::size_t Bytes, int Level = 2>
NNPOOL_INLINE std::uintptr_t prefetch(std::uintptr_t address) {
  NNPOOL_UNROLL
  for (std::size_t line = 0; line < Bytes; line += 64) {
    builtin::prefetch<Level>(address + line);
  }
  return address + Bytes;
}

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
