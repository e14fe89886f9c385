// WebAssembly's SIMD128: what xsimd lacks, or does in more steps. simd.hpp states what each operation means.
#pragma once

#include <wasm_simd128.h>

#include <cstddef>
#include <cstdint>

#define NNPOOL_XSIMD_ARCH wasm
#include "nnpool/detail/simd/backends/xsimd_batch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {};

NNPOOL_INLINE void widen(const std::uint8_t* from, I16& to) { to = wasm_u16x8_load8x8(from); }
NNPOOL_INLINE void widen(const std::int8_t* from, I16& to) { to = wasm_i16x8_load8x8(from); }
NNPOOL_INLINE void widen(const std::int16_t* from, I32& to) { to = wasm_i32x4_load16x4(from); }
NNPOOL_INLINE void widen(const std::uint8_t* from, I32& to) {
  to = wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from)));
}
NNPOOL_INLINE void widen(const std::int8_t* from, I32& to) {
  to = wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(from)));
}

template <std::size_t Bytes>
NNPOOL_INLINE void store_low(void* to, v128_t v) {
  if constexpr (Bytes == 8) wasm_v128_store64_lane(to, v, 0);
  if constexpr (Bytes == 4) wasm_v128_store32_lane(to, v, 0);
}
NNPOOL_INLINE void narrow(std::uint8_t* to, I16 v) { store_low<8>(to, wasm_u8x16_narrow_i16x8(v, v)); }
NNPOOL_INLINE void narrow(std::int8_t* to, I16 v) { store_low<8>(to, wasm_i8x16_narrow_i16x8(v, v)); }
NNPOOL_INLINE void narrow(std::int16_t* to, I32 v) { store_low<8>(to, wasm_i16x8_narrow_i32x4(v, v)); }
NNPOOL_INLINE void narrow(std::uint8_t* to, I32 v) {
  const v128_t words = wasm_i16x8_narrow_i32x4(v, v);
  store_low<4>(to, wasm_u8x16_narrow_i16x8(words, words));
}
NNPOOL_INLINE void narrow(std::int8_t* to, I32 v) {
  const v128_t words = wasm_i16x8_narrow_i32x4(v, v);
  store_low<4>(to, wasm_i8x16_narrow_i16x8(words, words));
}

NNPOOL_INLINE U8 max(U8 a, U8 b) { return wasm_u8x16_max(a, b); }
NNPOOL_INLINE U8 min(U8 a, U8 b) { return wasm_u8x16_min(a, b); }
NNPOOL_INLINE I8 max(I8 a, I8 b) { return wasm_i8x16_max(a, b); }
NNPOOL_INLINE I8 min(I8 a, I8 b) { return wasm_i8x16_min(a, b); }
NNPOOL_INLINE I16 max(I16 a, I16 b) { return wasm_i16x8_max(a, b); }
NNPOOL_INLINE I16 min(I16 a, I16 b) { return wasm_i16x8_min(a, b); }
NNPOOL_INLINE I32 max(I32 a, I32 b) { return wasm_i32x4_max(a, b); }
NNPOOL_INLINE I32 min(I32 a, I32 b) { return wasm_i32x4_min(a, b); }
/// These two give their first operand if either is NaN. The ones that keep every NaN take eight instructions on x86.
NNPOOL_INLINE F32 max(F32 a, F32 b) { return wasm_f32x4_pmax(b, a); }
NNPOOL_INLINE F32 min(F32 a, F32 b) { return wasm_f32x4_pmin(b, a); }
NNPOOL_INLINE F32 lower_to(F32 v, F32 ceiling) { return min(v, ceiling); }
NNPOOL_INLINE I32 unordered(F32 a, F32 b) { return wasm_v128_or(wasm_f32x4_ne(a, a), wasm_f32x4_ne(b, b)); }
NNPOOL_INLINE bool any(I32 mask) { return wasm_v128_any_true(mask); }
NNPOOL_INLINE void add_widened(double* totals, F32 v) {
  const v128_t upper = wasm_i64x2_shuffle(v, v, 1, 1);
  wasm_v128_store(totals, wasm_f64x2_add(wasm_v128_load(totals), wasm_f64x2_promote_low_f32x4(v)));
  wasm_v128_store(totals + 2, wasm_f64x2_add(wasm_v128_load(totals + 2), wasm_f64x2_promote_low_f32x4(upper)));
}
NNPOOL_INLINE F32 divide(F32 a, F32 b) { return wasm_f32x4_div(a, b); }
NNPOOL_INLINE F32 square_root(F32 v) { return wasm_f32x4_sqrt(v); }
/// Adding 1.5 * 2^23 leaves the rounded value in the low bits. The conversion saturates, which is slow on x86.
NNPOOL_INLINE I32 nearest_int(F32 v) { return reinterpret<I32>(v + F32(0x1.8p23F)) - I32(0x4B400000); }
#ifndef __wasm_relaxed_simd__
/// There is no instruction to fuse into.
NNPOOL_INLINE F32 rounded(F32 v) { return v; }
#endif

template <int Bits>
NNPOOL_INLINE I32 shift_left(I32 v) {
  return wasm_i32x4_shl(v, Bits);
}
template <int Bits>
NNPOOL_INLINE I32 shift_right(I32 v) {
  return wasm_i32x4_shr(v, Bits);
}
NNPOOL_INLINE I32 shift_right_unsigned(I32 v, int bits) { return wasm_u32x4_shr(v, static_cast<std::uint32_t>(bits)); }

/// xsimd multiplies these lane by lane.
NNPOOL_INLINE I16 multiply_words(I16 a, I16 b) { return wasm_i16x8_mul(a, b); }
NNPOOL_INLINE I16 excess_unsigned(I16 a, I16 b) { return wasm_u16x8_sub_sat(a, b); }
NNPOOL_INLINE I16 multiply_high_unsigned(I16 a, I16 b) {
  return wasm_i16x8_shuffle(wasm_u32x4_extmul_low_u16x8(a, b), wasm_u32x4_extmul_high_u16x8(a, b), 1, 3, 5, 7, 9, 11,
                            13, 15);
}
NNPOOL_INLINE I32 multiply_low(I32 a, I32 b) { return wasm_i32x4_mul(a, b); }
NNPOOL_INLINE I32 multiply_q31(I32 v, std::int32_t multiplier) {
  const I32 factor(multiplier);
  const v128_t half = wasm_i64x2_splat(1 << 30);
  const v128_t low = wasm_u64x2_shr(wasm_i64x2_add(wasm_i64x2_extmul_low_i32x4(v, factor), half), 31);
  const v128_t high = wasm_u64x2_shr(wasm_i64x2_add(wasm_i64x2_extmul_high_i32x4(v, factor), half), 31);
  return wasm_i32x4_shuffle(low, high, 0, 2, 4, 6);
}

NNPOOL_INLINE I32 partial_sums(I16 v) { return wasm_i32x4_extadd_pairwise_i16x8(v); }
NNPOOL_INLINE I32 partial_sums(U8 v) { return partial_sums(I16(wasm_u16x8_extadd_pairwise_u8x16(v))); }
NNPOOL_INLINE I32 add_neighbours(I32 a, I32 b) { return partial_sums(I16(wasm_i16x8_narrow_i32x4(a, b))); }

NNPOOL_INLINE U8 average_up(U8 a, U8 b) { return wasm_u8x16_avgr(a, b); }
NNPOOL_INLINE I16 high_bytes(U8 v) { return wasm_u16x8_shr(v, 8); }
NNPOOL_INLINE I16 add_byte_pairs(U8 v, U8 mask) { return wasm_u16x8_extadd_pairwise_u8x16(v & mask); }
NNPOOL_INLINE I16 add_byte_pairs(I8 v, I8 mask) { return wasm_i16x8_extadd_pairwise_i8x16(v & mask); }

NNPOOL_INLINE void widen_bytes(U8 v, I16& first, I16& second) {
  first = wasm_u16x8_extend_low_u8x16(v);
  second = wasm_u16x8_extend_high_u8x16(v);
}
NNPOOL_INLINE U8 narrow_bytes(I16 first, I16 second) { return wasm_u8x16_narrow_i16x8(first, second); }

template <int Bytes>
NNPOOL_INLINE void interleave_bytes(U8& a, U8& b) {
  const v128_t first = a;
  if constexpr (Bytes == 1) {
    a = wasm_i8x16_shuffle(first, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    b = wasm_i8x16_shuffle(first, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
  } else if constexpr (Bytes == 2) {
    a = wasm_i16x8_shuffle(first, b, 0, 8, 1, 9, 2, 10, 3, 11);
    b = wasm_i16x8_shuffle(first, b, 4, 12, 5, 13, 6, 14, 7, 15);
  } else if constexpr (Bytes == 4) {
    a = wasm_i32x4_shuffle(first, b, 0, 4, 1, 5);
    b = wasm_i32x4_shuffle(first, b, 2, 6, 3, 7);
  } else {
    a = wasm_i64x2_shuffle(first, b, 0, 2);
    b = wasm_i64x2_shuffle(first, b, 1, 3);
  }
}

/// Engines know these shuffles, and have short sequences for them.
template <int Bytes, int F>
NNPOOL_INLINE U8 unzip(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    return wasm_i8x16_shuffle(a, b, F, F + 2, F + 4, F + 6, F + 8, F + 10, F + 12, F + 14, F + 16, F + 18, F + 20,
                              F + 22, F + 24, F + 26, F + 28, F + 30);
  } else if constexpr (Bytes == 2) {
    return wasm_i16x8_shuffle(a, b, F, F + 2, F + 4, F + 6, F + 8, F + 10, F + 12, F + 14);
  } else {
    return wasm_i32x4_shuffle(a, b, F, F + 2, F + 4, F + 6);
  }
}
template <int Bytes>
NNPOOL_INLINE U8 even_groups(U8 a, U8 b) {
  return unzip<Bytes, 0>(a, b);
}
template <int Bytes>
NNPOOL_INLINE U8 odd_groups(U8 a, U8 b) {
  return unzip<Bytes, 1>(a, b);
}

template <int Bytes>
NNPOOL_INLINE U8 shift_in_bytes(U8 a, U8 b) {
  constexpr int f = 16 - Bytes;
  return wasm_i8x16_shuffle(a, b, f, f + 1, f + 2, f + 3, f + 4, f + 5, f + 6, f + 7, f + 8, f + 9, f + 10, f + 11,
                            f + 12, f + 13, f + 14, f + 15);
}
template <int Bytes>
NNPOOL_INLINE U8 shift_out_bytes(U8 v) {
  return shift_in_bytes<16 - Bytes>(v, v);
}

template <int Bytes>
struct LaneShuffle<Bytes, U8> {
  v128_t sources;

  NNPOOL_INLINE void set(U8 bytes) { sources = bytes; }
  NNPOOL_INLINE U8 operator()(U8 v) const { return wasm_i8x16_swizzle(v, sources); }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
