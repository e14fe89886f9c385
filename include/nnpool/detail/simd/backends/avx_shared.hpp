// What AVX2 and AVX-512 spell alike. simd.hpp states what each operation means.
#pragma once

#include <immintrin.h>

#include "nnpool/detail/simd/backends/x86_hints.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

NNPOOL_INLINE __m128i load_16(const void* from) { return _mm_loadu_si128(static_cast<const __m128i*>(from)); }
NNPOOL_INLINE void store_16(void* to, __m128i v) { _mm_storeu_si128(static_cast<__m128i*>(to), v); }

// Only inline assembly can stop the compiler from swapping the operands of an addition.
#if NNPOOL_EXTENSIONS
#define NNPOOL_ADD_IN_ORDER(sum, a, place_of_b, b) \
  __asm__("vaddps {%2, %1, %0|%0, %1, %2}" : "=" NNPOOL_X86_REGISTERS(sum) : NNPOOL_X86_REGISTERS(a), place_of_b(b))
#ifdef __clang__
// Offered a register or memory, clang always takes memory, even if that means a spill.
NNPOOL_INLINE F32 add_in_order(F32 a, F32 b) {
  NNPOOL_ADD_IN_ORDER(a.data, a.data, NNPOOL_X86_REGISTERS, b.data);
  return a;
}
NNPOOL_INLINE F32 add_loaded(F32 a, const float* b) {
  using Floats = const float[F32::size];
  NNPOOL_ADD_IN_ORDER(a.data, a.data, "m", *reinterpret_cast<Floats*>(b));
  return a;
}
#else
NNPOOL_INLINE F32 add_in_order(F32 a, F32 b) {
  decltype(a.data) sum;
  NNPOOL_ADD_IN_ORDER(sum, a.data, NNPOOL_X86_REGISTERS "m", b.data);
  return sum;
}
NNPOOL_INLINE F32 add_loaded(F32 a, const float* b) { return add_in_order(a, F32::load_unaligned(b)); }
#endif
#undef NNPOOL_ADD_IN_ORDER

#ifdef NNPOOL_HAS_FMA
/// AMD's cores convert on the units that add, so this works out a * 1 + b. Of two NaNs that too keeps a.
NNPOOL_INLINE F32 add_beside_conversions(F32 a, F32 b) {
  __asm__("vfmadd213ps {%2, %1, %0|%0, %1, %2}"
          : "+" NNPOOL_X86_REGISTERS(a.data)
          : NNPOOL_X86_REGISTERS(F32(1.0F).data), NNPOOL_X86_REGISTERS(b.data));
  return a;
}
#endif
#endif

/// g++ 12 would return with the upper halves of the registers in use, which slows the caller's SSE code on Intel's
/// cores.
NNPOOL_INLINE void release_registers() { _mm256_zeroupper(); }

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
