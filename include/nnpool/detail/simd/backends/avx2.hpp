// AVX2: what xsimd lacks, or does differently between versions. simd.hpp states what each operation means.
#pragma once

#ifndef __AVX2__
#error "nnpool's AVX2 kernels need -mavx2"
#endif

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#define NNPOOL_XSIMD_ARCH avx2
#define NNPOOL_X86_REGISTERS "x"
#include "nnpool/detail/simd/backends/avx_shared.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {
  static constexpr bool adds_in_order = NNPOOL_EXTENSIONS == 1;
  static constexpr int least_shuffled_bytes = 4;
};

NNPOOL_INLINE __m128i load_8(const void* from) { return _mm_loadl_epi64(static_cast<const __m128i*>(from)); }
NNPOOL_INLINE void store_8(void* to, __m128i v) { _mm_storel_epi64(static_cast<__m128i*>(to), v); }
NNPOOL_INLINE __m128i low_half(__m256i v) { return _mm256_castsi256_si128(v); }
NNPOOL_INLINE __m128i high_half(__m256i v) { return _mm256_extracti128_si256(v, 1); }
NNPOOL_INLINE __m128i pack_to_16(__m256i v) { return _mm_packs_epi32(low_half(v), high_half(v)); }

NNPOOL_INLINE void widen(const std::uint8_t* from, I16& to) { to = _mm256_cvtepu8_epi16(load_16(from)); }
NNPOOL_INLINE void widen(const std::int8_t* from, I16& to) { to = _mm256_cvtepi8_epi16(load_16(from)); }
NNPOOL_INLINE void widen(const std::uint8_t* from, I32& to) { to = _mm256_cvtepu8_epi32(load_8(from)); }
NNPOOL_INLINE void widen(const std::int8_t* from, I32& to) { to = _mm256_cvtepi8_epi32(load_8(from)); }
NNPOOL_INLINE void widen(const std::int16_t* from, I32& to) { to = _mm256_cvtepi16_epi32(load_16(from)); }
/// A broadcasting load and one shuffle, which stays within each half of the register.
NNPOOL_INLINE void widen_to_top(const std::int16_t* from, I32& to) {
  const __m256i sources = _mm256_setr_epi16(-1, 0x0100, -1, 0x0302, -1, 0x0504, -1, 0x0706,  //
                                            -1, 0x0908, -1, 0x0B0A, -1, 0x0D0C, -1, 0x0F0E);
  to = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_16(from)), sources);
}
NNPOOL_INLINE void narrow_from_top(std::int16_t* to, I32 v) {
  const __m256i tops = _mm256_shuffle_epi8(v, _mm256_set1_epi64x(0x0F0E0B0A07060302));
  store_16(to, low_half(_mm256_permute4x64_epi64(tops, 0x08)));
}

NNPOOL_INLINE void narrow(std::uint8_t* to, I16 v) { store_16(to, _mm_packus_epi16(low_half(v), high_half(v))); }
NNPOOL_INLINE void narrow(std::int8_t* to, I16 v) { store_16(to, _mm_packs_epi16(low_half(v), high_half(v))); }
NNPOOL_INLINE void narrow(std::int16_t* to, I32 v) { store_16(to, pack_to_16(v)); }
NNPOOL_INLINE void narrow(std::uint8_t* to, I32 v) { store_8(to, _mm_packus_epi16(pack_to_16(v), pack_to_16(v))); }
NNPOOL_INLINE void narrow(std::int8_t* to, I32 v) { store_8(to, _mm_packs_epi16(pack_to_16(v), pack_to_16(v))); }

#ifdef NNPOOL_HAS_F16C
NNPOOL_INLINE void widen(const float16* from, F32& to) { to = _mm256_cvtph_ps(load_16(from)); }
NNPOOL_INLINE void narrow(float16* to, F32 v) { store_16(to, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT)); }
#endif

/// xsimd blends integers by the byte, which g++ 12 gets wrong under -funsigned-char.
NNPOOL_INLINE I32 select(I32 mask, I32 a, I32 b) {
  return _mm256_castps_si256(
      _mm256_blendv_ps(_mm256_castsi256_ps(b), _mm256_castsi256_ps(a), _mm256_castsi256_ps(mask)));
}
#ifdef NNPOOL_HAS_FMA
NNPOOL_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return _mm256_fmadd_ps(a, b, c); }
#endif
NNPOOL_INLINE F32 max(F32 a, F32 b) { return _mm256_max_ps(a, b); }
NNPOOL_INLINE F32 min(F32 a, F32 b) { return _mm256_min_ps(a, b); }
/// A blend leaves the ports that run max free.
NNPOOL_INLINE F32 lower_to(F32 v, F32 ceiling) { return _mm256_blendv_ps(v, ceiling, ceiling); }
NNPOOL_INLINE I32 unordered(F32 a, F32 b) { return _mm256_castps_si256(_mm256_cmp_ps(a, b, _CMP_UNORD_Q)); }
NNPOOL_INLINE bool any(I32 mask) { return _mm256_movemask_epi8(mask) != 0; }
NNPOOL_INLINE void add_widened(double* totals, F32 v) {
  _mm256_storeu_pd(totals, _mm256_add_pd(_mm256_loadu_pd(totals), _mm256_cvtps_pd(_mm256_castps256_ps128(v))));
  _mm256_storeu_pd(totals + 4,
                   _mm256_add_pd(_mm256_loadu_pd(totals + 4), _mm256_cvtps_pd(_mm256_extractf128_ps(v, 1))));
}
NNPOOL_INLINE void load_rounded(const double* from, F32& to) {
  to = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm256_cvtpd_ps(_mm256_loadu_pd(from))),
                            _mm256_cvtpd_ps(_mm256_loadu_pd(from + 4)), 1);
}
NNPOOL_INLINE F32 divide(F32 a, F32 b) { return _mm256_div_ps(a, b); }
NNPOOL_INLINE F32 square_root(F32 v) { return _mm256_sqrt_ps(v); }
NNPOOL_INLINE I32 nearest_int(F32 v) { return _mm256_cvtps_epi32(v); }
NNPOOL_INLINE F32 rounded(F32 v) {
  __m256 raw = v;
  NNPOOL_OPAQUE("x", raw);
  return raw;
}

template <int Bits>
NNPOOL_INLINE I32 shift_left(I32 v) {
  return _mm256_slli_epi32(v, Bits);
}
template <int Bits>
NNPOOL_INLINE I32 shift_right(I32 v) {
  return _mm256_srai_epi32(v, Bits);
}
NNPOOL_INLINE I32 shift_right_unsigned(I32 v, int bits) { return _mm256_srl_epi32(v, _mm_cvtsi32_si128(bits)); }

NNPOOL_INLINE I16 excess_unsigned(I16 a, I16 b) { return _mm256_subs_epu16(a, b); }
NNPOOL_INLINE I16 multiply_high_unsigned(I16 a, I16 b) { return _mm256_mulhi_epu16(a, b); }

NNPOOL_INLINE I32 multiply_low(I32 a, I32 b) { return _mm256_mullo_epi32(a, b); }

NNPOOL_INLINE I32 multiply_q31(I32 v, std::int32_t multiplier) {
  const I32 factor(multiplier);
  const __m256i half = _mm256_set1_epi64x(1 << 30);
  const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(v, factor), half);
  const __m256i odd = _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(v, 32), factor), half);
  return _mm256_blend_epi32(_mm256_srli_epi64(even, 31), _mm256_slli_epi64(odd, 1), 0xAA);
}

NNPOOL_INLINE I32 partial_sums(U8 v) { return _mm256_sad_epu8(v, _mm256_setzero_si256()); }
NNPOOL_INLINE I32 partial_sums(I16 v) { return _mm256_madd_epi16(v, _mm256_set1_epi16(1)); }

NNPOOL_INLINE I32 add_neighbours(I32 a, I32 b) { return partial_sums(I16(_mm256_packs_epi32(a, b))); }

NNPOOL_INLINE U8 load_blocks(const void* from, std::ptrdiff_t apart) {
  if (NNPOOL_IS_CONSTANT(apart) && apart == 16) return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  return _mm256_inserti128_si256(_mm256_castsi128_si256(load_16(from)), load_16(static_cast<const char*>(from) + apart),
                                 1);
}
NNPOOL_INLINE void store_blocks(void* to, std::ptrdiff_t apart, U8 v) {
  if (NNPOOL_IS_CONSTANT(apart) && apart == 16) return _mm256_storeu_si256(static_cast<__m256i*>(to), v);
  store_16(to, low_half(v));
  store_16(static_cast<char*>(to) + apart, high_half(v));
}

NNPOOL_INLINE U8 average_up(U8 a, U8 b) { return _mm256_avg_epu8(a, b); }
NNPOOL_INLINE I16 high_bytes(U8 v) { return _mm256_srli_epi16(v, 8); }
NNPOOL_INLINE I16 add_byte_pairs(U8 v, U8 mask) { return _mm256_maddubs_epi16(v, mask & U8(1)); }
NNPOOL_INLINE I16 add_byte_pairs(I8 v, I8 mask) { return _mm256_maddubs_epi16(mask & I8(1), v); }

NNPOOL_INLINE void widen_bytes(U8 v, I16& first, I16& second) {
  first = _mm256_unpacklo_epi8(v, _mm256_setzero_si256());
  second = _mm256_unpackhi_epi8(v, _mm256_setzero_si256());
}
NNPOOL_INLINE void add_bytes(U8 a, U8 b, I16& first, I16& second) {
  first = _mm256_maddubs_epi16(_mm256_unpacklo_epi8(a, b), U8(1));
  second = _mm256_maddubs_epi16(_mm256_unpackhi_epi8(a, b), U8(1));
}
NNPOOL_INLINE U8 narrow_bytes(I16 first, I16 second) { return _mm256_packus_epi16(first, second); }

template <int Bytes>
NNPOOL_INLINE void interleave_bytes(U8& a, U8& b) {
  const __m256i first = a;
  if constexpr (Bytes == 1) {
    a = _mm256_unpacklo_epi8(first, b);
    b = _mm256_unpackhi_epi8(first, b);
  } else if constexpr (Bytes == 2) {
    a = _mm256_unpacklo_epi16(first, b);
    b = _mm256_unpackhi_epi16(first, b);
  } else if constexpr (Bytes == 4) {
    a = _mm256_unpacklo_epi32(first, b);
    b = _mm256_unpackhi_epi32(first, b);
  } else if constexpr (Bytes == 8) {
    a = _mm256_unpacklo_epi64(first, b);
    b = _mm256_unpackhi_epi64(first, b);
  } else {
    a = _mm256_permute2x128_si256(first, b, 0x20);
    b = _mm256_permute2x128_si256(first, b, 0x31);
  }
}

template <int Bytes>
NNPOOL_INLINE U8 even_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    const __m256i low = _mm256_set1_epi16(0xFF);
    return _mm256_packus_epi16(_mm256_and_si256(a, low), _mm256_and_si256(b, low));
  } else if constexpr (Bytes == 2) {
    const __m256i low = _mm256_set1_epi32(0xFFFF);
    return _mm256_packus_epi32(_mm256_and_si256(a, low), _mm256_and_si256(b, low));
  } else {
    return _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), 0x88));
  }
}
template <int Bytes>
NNPOOL_INLINE U8 odd_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    return _mm256_packus_epi16(_mm256_srli_epi16(a, 8), _mm256_srli_epi16(b, 8));
  } else if constexpr (Bytes == 2) {
    return _mm256_packus_epi32(_mm256_srli_epi32(a, 16), _mm256_srli_epi32(b, 16));
  } else {
    return _mm256_castps_si256(_mm256_shuffle_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), 0xDD));
  }
}
/// The two above work within each half of the register, which swaps the middle quarters.
template <int Bytes>
NNPOOL_INLINE U8 restore_order(U8 v) {
  return _mm256_permute4x64_epi64(v, 0xD8);
}

template <int Bytes>
NNPOOL_INLINE U8 shift_in_bytes(U8 a, U8 b) {
  return _mm256_alignr_epi8(b, _mm256_permute2x128_si256(a, b, 0x21), 16 - Bytes);
}
template <int Bytes>
NNPOOL_INLINE U8 shift_out_bytes(U8 v) {
  return _mm256_alignr_epi8(_mm256_permute4x64_epi64(v, 0x4E), v, Bytes);
}

/// A byte shuffle reads its own half of the register, and gives 0 for an index with its top bit set.
template <int Bytes>
struct LaneShuffle<Bytes, U8> {
  __m256i same_half, other_half;

  NNPOOL_INLINE void set(U8 sources) {
    const __m256i half = _mm256_inserti128_si256(_mm256_setzero_si256(), _mm_set1_epi8(16), 1);
    const __m256i crosses = _mm256_cmpgt_epi8(_mm256_xor_si256(sources, half), _mm256_set1_epi8(15));
    same_half = _mm256_or_si256(sources, crosses);
    other_half = _mm256_or_si256(sources, _mm256_xor_si256(crosses, _mm256_set1_epi8(-1)));
  }
  NNPOOL_INLINE U8 operator()(U8 v) const {
    return _mm256_or_si256(_mm256_shuffle_epi8(v, same_half),
                           _mm256_shuffle_epi8(_mm256_permute4x64_epi64(v, 0x4E), other_half));
  }
};

template <>
struct LaneShuffle<4, U8> {
  __m256i sources;

  NNPOOL_INLINE void set(U8 bytes) { sources = _mm256_srli_epi32(bytes, 2); }
  NNPOOL_INLINE U8 operator()(U8 v) const { return _mm256_permutevar8x32_epi32(v, sources); }
};

/// A shuffle reads one row of 16 bytes, and gives 0 for a negative index. Each half of the table is held as the
/// differences between its rows, and an index that drops by 16 for each row collects those up to its own.
template <>
struct ByteLookUp<Native> {
  static constexpr std::size_t width = 32;
  __m256i differences[16];

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table) {
    for (int row = 0; row < 16; ++row) {
      const __m128i before = row % 8 == 0 ? _mm_setzero_si128() : load_16(table + 16 * (row - 1));
      differences[row] = _mm256_broadcastsi128_si256(_mm_xor_si128(load_16(table + 16 * row), before));
    }
  }

  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    __m256i lower = I8::load_unaligned(from);
    __m256i upper = _mm256_xor_si256(lower, _mm256_set1_epi8(static_cast<char>(0x80)));
    __m256i found = _mm256_setzero_si256();
    NNPOOL_UNROLL
    for (int row = 0; row < 8; ++row) {
      found = _mm256_xor_si256(found, _mm256_xor_si256(_mm256_shuffle_epi8(differences[row], lower),
                                                       _mm256_shuffle_epi8(differences[8 + row], upper)));
      lower = _mm256_subs_epi8(lower, _mm256_set1_epi8(16));
      upper = _mm256_subs_epi8(upper, _mm256_set1_epi8(16));
    }
    I8(found).store_unaligned(to);
  }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
