// AVX-512 F, BW, DQ and VL: what xsimd lacks, or does differently between versions. simd.hpp states what each operation
// means.
#pragma once

#if !defined(__AVX512BW__) || !defined(__AVX512DQ__) || !defined(__AVX512VL__)
#error "nnpool's AVX-512 kernels need -mavx512bw -mavx512dq -mavx512vl"
#endif

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/compiler.hpp"

// Many intrinsics of g++ 12.2 start from an undefined vector, and it warns of each.
NNPOOL_ALLOW_UNDEFINED_BEGIN

#define NNPOOL_XSIMD_ARCH avx512bw
#define NNPOOL_X86_REGISTERS "v"
#define NNPOOL_MASK_REGISTERS
// Its lists are those of dispatch/lists/twins.hpp.
#define NNPOOL_HOLDS_TWINS
#include "nnpool/detail/simd/backends/avx512_masks.hpp"
#include "nnpool/detail/simd/backends/avx_shared.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {
  static constexpr bool adds_in_order = NNPOOL_EXTENSIONS == 1;
  static constexpr int least_shuffled_bytes = 2;
};

NNPOOL_INLINE __m256i load_32(const void* from) { return _mm256_loadu_si256(static_cast<const __m256i*>(from)); }
NNPOOL_INLINE void store_32(void* to, __m256i v) { _mm256_storeu_si256(static_cast<__m256i*>(to), v); }

/// A masked lane is not touched, and cannot fault.
NNPOOL_INLINE __mmask64 first_bytes(std::ptrdiff_t count) {
  return count >= 64 ? ~__mmask64{0} : (__mmask64{1} << count) - 1;
}
NNPOOL_INLINE void load_first_bytes(const void* from, std::ptrdiff_t count, U8& to) {
  to = _mm512_maskz_loadu_epi8(first_bytes(count), from);
}
NNPOOL_INLINE void store_first_bytes(void* to, std::ptrdiff_t count, U8 v) {
  _mm512_mask_storeu_epi8(to, first_bytes(count), v);
}

NNPOOL_INLINE void widen(const std::uint8_t* from, I16& to) { to = _mm512_cvtepu8_epi16(load_32(from)); }
NNPOOL_INLINE void widen(const std::int8_t* from, I16& to) { to = _mm512_cvtepi8_epi16(load_32(from)); }
NNPOOL_INLINE void widen(const std::uint8_t* from, I32& to) { to = _mm512_cvtepu8_epi32(load_16(from)); }
NNPOOL_INLINE void widen(const std::int8_t* from, I32& to) { to = _mm512_cvtepi8_epi32(load_16(from)); }
NNPOOL_INLINE void widen(const std::int16_t* from, I32& to) { to = _mm512_cvtepi16_epi32(load_32(from)); }
NNPOOL_INLINE void widen(const float16* from, F32& to) { to = _mm512_cvtph_ps(load_32(from)); }
NNPOOL_INLINE void widen_to_top(const std::int16_t* from, I32& to) {
  to = _mm512_slli_epi32(_mm512_cvtepu16_epi32(load_32(from)), 16);
}

/// The packs work within each 16 bytes. This gathers the first 8 of each.
NNPOOL_INLINE __m256i lower_halves(__m512i v) {
  return _mm512_castsi512_si256(_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v));
}
NNPOOL_INLINE void narrow(std::uint8_t* to, I16 v) { store_32(to, lower_halves(_mm512_packus_epi16(v, v))); }
NNPOOL_INLINE void narrow(std::int8_t* to, I16 v) { store_32(to, _mm512_cvtsepi16_epi8(v)); }
NNPOOL_INLINE void narrow(std::int16_t* to, I32 v) { store_32(to, _mm512_cvtsepi32_epi16(v)); }
NNPOOL_INLINE void narrow(std::int8_t* to, I32 v) { store_16(to, _mm512_cvtsepi32_epi8(v)); }
NNPOOL_INLINE void narrow(std::uint8_t* to, I32 v) {
  store_16(to, _mm512_cvtusepi32_epi8(_mm512_max_epi32(v, _mm512_setzero_si512())));
}
NNPOOL_INLINE void narrow(float16* to, F32 v) {
  store_32(to, _mm512_maskz_cvtps_ph(__mmask16{0xFFFF}, v, _MM_FROUND_TO_NEAREST_INT));
}
NNPOOL_INLINE void store_as_64_bits(std::int64_t* to, I32 v) {
  _mm512_storeu_si512(to, _mm512_cvtepu32_epi64(_mm512_castsi512_si256(v)));
  _mm512_storeu_si512(to + 8, _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(v, 1)));
}

// Unoptimised, xsimd 8.1's sadd does not compile.
NNPOOL_INLINE I8 add_saturated(I8 a, I8 b) { return _mm512_adds_epi8(a, b); }
NNPOOL_INLINE I16 add_saturated(I16 a, I16 b) { return _mm512_adds_epi16(a, b); }
NNPOOL_INLINE I32 max(I32 a, I32 b) { return _mm512_max_epi32(a, b); }
NNPOOL_INLINE I32 min(I32 a, I32 b) { return _mm512_min_epi32(a, b); }
NNPOOL_INLINE F32 max(F32 a, F32 b) { return _mm512_max_ps(a, b); }
NNPOOL_INLINE F32 min(F32 a, F32 b) { return _mm512_min_ps(a, b); }
NNPOOL_INLINE F32 lower_to(F32 v, F32 ceiling) { return min(v, ceiling); }
NNPOOL_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return _mm512_fmadd_ps(a, b, c); }
NNPOOL_INLINE void add_widened(double* totals, F32 v) {
  _mm512_storeu_pd(totals, _mm512_add_pd(_mm512_loadu_pd(totals), _mm512_cvtps_pd(_mm512_castps512_ps256(v))));
  _mm512_storeu_pd(totals + 8,
                   _mm512_add_pd(_mm512_loadu_pd(totals + 8), _mm512_cvtps_pd(_mm512_extractf32x8_ps(v, 1))));
}
NNPOOL_INLINE void load_rounded(const double* from, F32& to) {
  to = _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(_mm512_loadu_pd(from))),
                          _mm512_cvtpd_ps(_mm512_loadu_pd(from + 8)), 1);
}
NNPOOL_INLINE F32 divide(F32 a, F32 b) { return _mm512_div_ps(a, b); }
NNPOOL_INLINE F32 square_root(F32 v) { return _mm512_sqrt_ps(v); }
NNPOOL_INLINE I32 nearest_int(F32 v) { return _mm512_cvtps_epi32(v); }
NNPOOL_INLINE F32 rounded(F32 v) {
  __m512 raw = v;
  NNPOOL_OPAQUE("v", raw);
  return raw;
}

template <int Bits>
NNPOOL_INLINE I32 shift_left(I32 v) {
  return _mm512_slli_epi32(v, Bits);
}
template <int Bits>
NNPOOL_INLINE I32 shift_right(I32 v) {
  return _mm512_srai_epi32(v, Bits);
}
NNPOOL_INLINE I32 shift_right_unsigned(I32 v, int bits) { return _mm512_srl_epi32(v, _mm_cvtsi32_si128(bits)); }

NNPOOL_INLINE I16 excess_unsigned(I16 a, I16 b) { return _mm512_subs_epu16(a, b); }
NNPOOL_INLINE I16 multiply_high_unsigned(I16 a, I16 b) { return _mm512_mulhi_epu16(a, b); }
NNPOOL_INLINE I32 multiply_low(I32 a, I32 b) { return _mm512_mullo_epi32(a, b); }
NNPOOL_INLINE I32 multiply_q31(I32 v, std::int32_t multiplier) {
  const I32 factor(multiplier);
  const __m512i half = _mm512_set1_epi64(1 << 30);
  const __m512i even = _mm512_add_epi64(_mm512_mul_epi32(v, factor), half);
  const __m512i odd = _mm512_add_epi64(_mm512_mul_epi32(_mm512_srli_epi64(v, 32), factor), half);
  return _mm512_mask_mov_epi32(_mm512_srli_epi64(even, 31), 0xAAAA, _mm512_slli_epi64(odd, 1));
}

NNPOOL_INLINE I32 partial_sums(U8 v) { return _mm512_sad_epu8(v, _mm512_setzero_si512()); }
NNPOOL_INLINE I32 partial_sums(I16 v) { return _mm512_madd_epi16(v, _mm512_set1_epi16(1)); }
NNPOOL_INLINE I32 add_neighbours(I32 a, I32 b) { return partial_sums(I16(_mm512_packs_epi32(a, b))); }

NNPOOL_INLINE U8 load_blocks(const void* from, std::ptrdiff_t apart) {
  if (NNPOOL_IS_CONSTANT(apart) && apart == 16) return _mm512_loadu_si512(from);
  const char* const bytes = static_cast<const char*>(from);
  __m512i v = _mm512_castsi128_si512(load_16(bytes));
  v = _mm512_inserti32x4(v, load_16(bytes + apart), 1);
  v = _mm512_inserti32x4(v, load_16(bytes + 2 * apart), 2);
  return _mm512_inserti32x4(v, load_16(bytes + 3 * apart), 3);
}
NNPOOL_INLINE void store_blocks(void* to, std::ptrdiff_t apart, U8 v) {
  if (NNPOOL_IS_CONSTANT(apart) && apart == 16) return _mm512_storeu_si512(to, v);
  char* const bytes = static_cast<char*>(to);
  store_16(bytes, _mm512_castsi512_si128(v));
  store_16(bytes + apart, _mm512_extracti32x4_epi32(v, 1));
  store_16(bytes + 2 * apart, _mm512_extracti32x4_epi32(v, 2));
  store_16(bytes + 3 * apart, _mm512_extracti32x4_epi32(v, 3));
}

NNPOOL_INLINE U8 average_up(U8 a, U8 b) { return _mm512_avg_epu8(a, b); }
NNPOOL_INLINE I16 high_bytes(U8 v) { return _mm512_srli_epi16(v, 8); }
NNPOOL_INLINE I16 add_byte_pairs(U8 v, U8 mask) { return _mm512_maddubs_epi16(v, mask & U8(1)); }
NNPOOL_INLINE I16 add_byte_pairs(I8 v, I8 mask) { return _mm512_maddubs_epi16(mask & I8(1), v); }

NNPOOL_INLINE void widen_bytes(U8 v, I16& first, I16& second) {
  first = _mm512_unpacklo_epi8(v, _mm512_setzero_si512());
  second = _mm512_unpackhi_epi8(v, _mm512_setzero_si512());
}
NNPOOL_INLINE void add_bytes(U8 a, U8 b, I16& first, I16& second) {
  first = _mm512_maddubs_epi16(_mm512_unpacklo_epi8(a, b), U8(1));
  second = _mm512_maddubs_epi16(_mm512_unpackhi_epi8(a, b), U8(1));
}
NNPOOL_INLINE U8 narrow_bytes(I16 first, I16 second) { return _mm512_packus_epi16(first, second); }

template <int Bytes>
NNPOOL_INLINE void interleave_bytes(U8& a, U8& b) {
  const __m512i first = a;
  if constexpr (Bytes == 1) {
    a = _mm512_unpacklo_epi8(first, b);
    b = _mm512_unpackhi_epi8(first, b);
  } else if constexpr (Bytes == 2) {
    a = _mm512_unpacklo_epi16(first, b);
    b = _mm512_unpackhi_epi16(first, b);
  } else if constexpr (Bytes == 4) {
    a = _mm512_unpacklo_epi32(first, b);
    b = _mm512_unpackhi_epi32(first, b);
  } else if constexpr (Bytes == 8) {
    a = _mm512_unpacklo_epi64(first, b);
    b = _mm512_unpackhi_epi64(first, b);
  } else if constexpr (Bytes == 16) {
    a = _mm512_permutex2var_epi64(first, _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13), b);
    b = _mm512_permutex2var_epi64(first, _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15), b);
  } else {
    static_assert(Bytes == 32);
    a = _mm512_shuffle_i64x2(first, b, 0x44);
    b = _mm512_shuffle_i64x2(first, b, 0xEE);
  }
}

/// One two-source permute takes every other group of 4 bytes, in order.
template <int First>
NNPOOL_INLINE U8 alternate_words(U8 a, U8 b) {
  const __m512i evens = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return _mm512_permutex2var_epi32(a, I32(evens) + I32(First), b);
}
template <int Bytes>
NNPOOL_INLINE U8 even_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    const __m512i low = _mm512_set1_epi16(0xFF);
    return _mm512_packus_epi16(_mm512_and_si512(a, low), _mm512_and_si512(b, low));
  } else if constexpr (Bytes == 2) {
    const __m512i low = _mm512_set1_epi32(0xFFFF);
    return _mm512_packus_epi32(_mm512_and_si512(a, low), _mm512_and_si512(b, low));
  } else {
    return alternate_words<0>(a, b);
  }
}
template <int Bytes>
NNPOOL_INLINE U8 odd_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    return _mm512_packus_epi16(_mm512_srli_epi16(a, 8), _mm512_srli_epi16(b, 8));
  } else if constexpr (Bytes == 2) {
    return _mm512_packus_epi32(_mm512_srli_epi32(a, 16), _mm512_srli_epi32(b, 16));
  } else {
    return alternate_words<1>(a, b);
  }
}
/// The packs above leave 8 bytes of a and 8 of b in each 16.
template <int Bytes>
NNPOOL_INLINE U8 restore_order(U8 v) {
  if constexpr (Bytes == 4) return v;
  return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v);
}

template <int Bytes>
NNPOOL_INLINE U8 shift_in_bytes(U8 a, U8 b) {
  if constexpr (Bytes == 4) return _mm512_alignr_epi32(b, a, 15);
  return _mm512_alignr_epi8(b, _mm512_alignr_epi64(b, a, 6), 16 - Bytes);
}
template <int Bytes>
NNPOOL_INLINE U8 shift_out_bytes(U8 v) {
  return _mm512_alignr_epi8(_mm512_alignr_epi64(v, v, 2), v, Bytes);
}

/// For each byte, the place of the half of its own word that the lowest bit of its source names.
NNPOOL_INLINE U8 halves_of_words(U8 sources) {
  const U8 own_word = _mm512_broadcast_i32x4(_mm_setr_epi8(0, 0, 2, 2, 4, 4, 6, 6, 8, 8, 10, 10, 12, 12, 14, 14));
  return own_word | (sources & U8(1));
}

/// No instruction here moves bytes across a whole vector. So the even bytes and the odd ones each fetch the words that
/// hold their sources, and this picks the right `halves` of those.
NNPOOL_INLINE U8 pick_bytes(__m512i for_even, __m512i for_odd, U8 halves) {
  return _mm512_mask_shuffle_epi8(_mm512_shuffle_epi8(for_even, halves), 0xAAAAAAAAAAAAAAAA, for_odd, halves);
}

template <>
struct LaneShuffle<1, U8> {
  __m512i even_words, odd_words, halves;

  NNPOOL_INLINE void set(U8 bytes) {
    even_words = _mm512_srli_epi16(bytes, 1);
    odd_words = _mm512_srli_epi16(bytes, 9);
    halves = halves_of_words(bytes);
  }
  NNPOOL_INLINE U8 operator()(U8 v) const {
    return pick_bytes(_mm512_permutexvar_epi16(even_words, v), _mm512_permutexvar_epi16(odd_words, v), halves);
  }
};

template <>
struct LaneShuffle<2, U8> {
  __m512i sources;

  NNPOOL_INLINE void set(U8 bytes) { sources = _mm512_srli_epi16(bytes, 1); }
  NNPOOL_INLINE U8 operator()(U8 v) const { return _mm512_permutexvar_epi16(sources, v); }
};

template <>
struct LaneShuffle<4, U8> {
  __m512i sources;

  NNPOOL_INLINE void set(U8 bytes) { sources = _mm512_srli_epi32(bytes, 2); }
  NNPOOL_INLINE U8 operator()(U8 v) const { return _mm512_permutexvar_epi32(sources, v); }
};

/// The table is 128 words, of which a two-source permute reaches half.
template <>
struct ByteLookUp<Native> {
  static constexpr std::size_t width = 64;
  __m512i quarters[4];

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table) {
    for (int i = 0; i < 4; ++i) quarters[i] = _mm512_loadu_si512(table + 64 * i);
  }

  /// Looks up the upper byte of each word, and gives the word of the table that holds its entry.
  NNPOOL_INLINE __m512i holding_word(__m512i words) const {
    const __m512i place = _mm512_srli_epi16(words, 9);
    return _mm512_mask_mov_epi16(_mm512_permutex2var_epi16(quarters[0], place, quarters[1]),
                                 _mm512_movepi16_mask(words),
                                 _mm512_permutex2var_epi16(quarters[2], place, quarters[3]));
  }

  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    const __m512i indices = _mm512_loadu_si512(from);
    _mm512_storeu_si512(
        to, pick_bytes(holding_word(_mm512_slli_epi16(indices, 8)), holding_word(indices), halves_of_words(indices)));
  }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail

NNPOOL_ALLOW_UNDEFINED_END
