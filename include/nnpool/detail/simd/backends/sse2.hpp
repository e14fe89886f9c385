// SSE2: what xsimd lacks, or does differently between versions. simd.hpp states what each operation means.
#pragma once

#include <emmintrin.h>

#include <cstddef>
#include <cstdint>

#define NNPOOL_XSIMD_ARCH sse2
#define NNPOOL_X86_REGISTERS "x"
#include "nnpool/detail/simd/backends/x86_hints.hpp"
#include "nnpool/detail/simd/backends/xsimd_batch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {
  static constexpr bool is_fallback = true;
};

template <int Bytes>
NNPOOL_INLINE __m128i load_low(const void* from) {
  if constexpr (Bytes == 8) return _mm_loadl_epi64(static_cast<const __m128i*>(from));
  std::int32_t word = 0;
  builtin::copy_bytes(&word, from, sizeof word);
  return _mm_cvtsi32_si128(word);
}
template <int Bytes>
NNPOOL_INLINE void store_low(void* to, __m128i v) {
  builtin::copy_bytes(to, &v, Bytes);
}

NNPOOL_INLINE void widen(const std::uint8_t* from, I16& to) {
  to = _mm_unpacklo_epi8(load_low<8>(from), _mm_setzero_si128());
}
NNPOOL_INLINE void widen(const std::int8_t* from, I16& to) {
  const __m128i bytes = load_low<8>(from);
  to = _mm_srai_epi16(_mm_unpacklo_epi8(bytes, bytes), 8);
}
NNPOOL_INLINE void widen(const std::uint8_t* from, I32& to) {
  to = _mm_unpacklo_epi16(_mm_unpacklo_epi8(load_low<4>(from), _mm_setzero_si128()), _mm_setzero_si128());
}
NNPOOL_INLINE void widen(const std::int8_t* from, I32& to) {
  const __m128i bytes = load_low<4>(from);
  const __m128i words = _mm_unpacklo_epi8(bytes, bytes);
  to = _mm_srai_epi32(_mm_unpacklo_epi16(words, words), 24);
}
NNPOOL_INLINE void widen(const std::int16_t* from, I32& to) {
  const __m128i words = load_low<8>(from);
  to = _mm_srai_epi32(_mm_unpacklo_epi16(words, words), 16);
}
NNPOOL_INLINE void widen_to_top(const std::int16_t* from, I32& to) {
  to = _mm_unpacklo_epi16(_mm_setzero_si128(), load_low<8>(from));
}

NNPOOL_INLINE void narrow(std::uint8_t* to, I16 v) { store_low<8>(to, _mm_packus_epi16(v, v)); }
NNPOOL_INLINE void narrow(std::int8_t* to, I16 v) { store_low<8>(to, _mm_packs_epi16(v, v)); }
NNPOOL_INLINE void narrow(std::int16_t* to, I32 v) { store_low<8>(to, _mm_packs_epi32(v, v)); }
NNPOOL_INLINE void narrow(std::uint8_t* to, I32 v) {
  const __m128i words = _mm_packs_epi32(v, v);
  store_low<4>(to, _mm_packus_epi16(words, words));
}
NNPOOL_INLINE void narrow(std::int8_t* to, I32 v) {
  const __m128i words = _mm_packs_epi32(v, v);
  store_low<4>(to, _mm_packs_epi16(words, words));
}

// xsimd compares and blends where these take one instruction. Signed bytes borrow the unsigned ones by flipping the
// top bit, and the flips between one max and the next cancel.
NNPOOL_INLINE U8 max(U8 a, U8 b) { return _mm_max_epu8(a, b); }
NNPOOL_INLINE U8 min(U8 a, U8 b) { return _mm_min_epu8(a, b); }
NNPOOL_INLINE I8 max(I8 a, I8 b) { return I8(_mm_max_epu8(a ^ I8(-128), b ^ I8(-128))) ^ I8(-128); }
NNPOOL_INLINE I8 min(I8 a, I8 b) { return I8(_mm_min_epu8(a ^ I8(-128), b ^ I8(-128))) ^ I8(-128); }
NNPOOL_INLINE I16 max(I16 a, I16 b) { return _mm_max_epi16(a, b); }
NNPOOL_INLINE I16 min(I16 a, I16 b) { return _mm_min_epi16(a, b); }
NNPOOL_INLINE F32 max(F32 a, F32 b) { return _mm_max_ps(a, b); }
NNPOOL_INLINE F32 min(F32 a, F32 b) { return _mm_min_ps(a, b); }
NNPOOL_INLINE F32 lower_to(F32 v, F32 ceiling) { return _mm_min_ps(v, ceiling); }
NNPOOL_INLINE I32 unordered(F32 a, F32 b) { return _mm_castps_si128(_mm_cmpunord_ps(a, b)); }
NNPOOL_INLINE bool any(I32 mask) { return _mm_movemask_epi8(mask) != 0; }
NNPOOL_INLINE void add_widened(double* totals, F32 v) {
  _mm_storeu_pd(totals, _mm_add_pd(_mm_loadu_pd(totals), _mm_cvtps_pd(v)));
  _mm_storeu_pd(totals + 2, _mm_add_pd(_mm_loadu_pd(totals + 2), _mm_cvtps_pd(_mm_movehl_ps(v, v))));
}
NNPOOL_INLINE void load_rounded(const double* from, F32& to) {
  to = _mm_movelh_ps(_mm_cvtpd_ps(_mm_loadu_pd(from)), _mm_cvtpd_ps(_mm_loadu_pd(from + 2)));
}
NNPOOL_INLINE F32 divide(F32 a, F32 b) { return _mm_div_ps(a, b); }
NNPOOL_INLINE F32 square_root(F32 v) { return _mm_sqrt_ps(v); }
NNPOOL_INLINE I32 nearest_int(F32 v) { return _mm_cvtps_epi32(v); }
NNPOOL_INLINE F32 rounded(F32 v) {
  __m128 raw = v;
  NNPOOL_OPAQUE("x", raw);
  return raw;
}

template <int Bits>
NNPOOL_INLINE I32 shift_left(I32 v) {
  return _mm_slli_epi32(v, Bits);
}
template <int Bits>
NNPOOL_INLINE I32 shift_right(I32 v) {
  return _mm_srai_epi32(v, Bits);
}
NNPOOL_INLINE I32 shift_right_unsigned(I32 v, int bits) { return _mm_srl_epi32(v, _mm_cvtsi32_si128(bits)); }

/// xsimd multiplies these lane by lane.
NNPOOL_INLINE I16 multiply_words(I16 a, I16 b) { return _mm_mullo_epi16(a, b); }
NNPOOL_INLINE I16 excess_unsigned(I16 a, I16 b) { return _mm_subs_epu16(a, b); }
NNPOOL_INLINE I16 multiply_high_unsigned(I16 a, I16 b) { return _mm_mulhi_epu16(a, b); }

/// xsimd multiplies lane by lane in signed integers, which is slow, and undefined on overflow.
NNPOOL_INLINE I32 multiply_low(I32 a, I32 b) {
  const __m128i even = _mm_mul_epu32(a, b);
  const __m128i odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
  return _mm_unpacklo_epi32(_mm_shuffle_epi32(even, 0x08), _mm_shuffle_epi32(odd, 0x08));
}

/// SSE2 multiplies unsigned words only. Adding 2^31 to each lane adds exactly `multiplier` to the result.
NNPOOL_INLINE I32 multiply_q31(I32 v, std::int32_t multiplier) {
  const I32 factor(multiplier);
  const I32 biased = v ^ I32(INT32_MIN);
  const __m128i half = _mm_set1_epi64x(1 << 30);
  const __m128i even = _mm_add_epi64(_mm_mul_epu32(biased, factor), half);
  const __m128i odd = _mm_add_epi64(_mm_mul_epu32(_mm_srli_epi64(biased, 32), factor), half);
  return (I32(_mm_srli_epi64(even, 31)) | I32(_mm_slli_epi64(_mm_srli_epi64(odd, 31), 32))) - factor;
}

NNPOOL_INLINE I32 partial_sums(U8 v) { return _mm_sad_epu8(v, _mm_setzero_si128()); }
NNPOOL_INLINE I32 partial_sums(I16 v) { return _mm_madd_epi16(v, _mm_set1_epi16(1)); }

NNPOOL_INLINE I32 add_neighbours(I32 a, I32 b) { return partial_sums(I16(_mm_packs_epi32(a, b))); }

NNPOOL_INLINE U8 average_up(U8 a, U8 b) { return _mm_avg_epu8(a, b); }
NNPOOL_INLINE I16 high_bytes(U8 v) { return _mm_srli_epi16(v, 8); }
NNPOOL_INLINE I16 add_byte_pairs(U8 v, U8 mask) {
  const __m128i kept = v & mask;
  return _mm_add_epi16(_mm_srli_epi16(kept, 8), _mm_and_si128(kept, _mm_set1_epi16(0xFF)));
}
NNPOOL_INLINE I16 add_byte_pairs(I8 v, I8 mask) {
  const __m128i kept = v & mask;
  return _mm_add_epi16(_mm_srai_epi16(kept, 8), _mm_srai_epi16(_mm_slli_epi16(kept, 8), 8));
}

NNPOOL_INLINE void widen_bytes(U8 v, I16& first, I16& second) {
  first = _mm_unpacklo_epi8(v, _mm_setzero_si128());
  second = _mm_unpackhi_epi8(v, _mm_setzero_si128());
}
NNPOOL_INLINE U8 narrow_bytes(I16 first, I16 second) { return _mm_packus_epi16(first, second); }

template <int Bytes>
NNPOOL_INLINE void interleave_bytes(U8& a, U8& b) {
  const __m128i first = a;
  if constexpr (Bytes == 1) {
    a = _mm_unpacklo_epi8(first, b);
    b = _mm_unpackhi_epi8(first, b);
  } else if constexpr (Bytes == 2) {
    a = _mm_unpacklo_epi16(first, b);
    b = _mm_unpackhi_epi16(first, b);
  } else if constexpr (Bytes == 4) {
    a = _mm_unpacklo_epi32(first, b);
    b = _mm_unpackhi_epi32(first, b);
  } else {
    a = _mm_unpacklo_epi64(first, b);
    b = _mm_unpackhi_epi64(first, b);
  }
}

template <int Bytes>
NNPOOL_INLINE U8 even_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    const __m128i low = _mm_set1_epi16(0xFF);
    return _mm_packus_epi16(_mm_and_si128(a, low), _mm_and_si128(b, low));
  } else if constexpr (Bytes == 2) {
    return _mm_packs_epi32(_mm_srai_epi32(_mm_slli_epi32(a, 16), 16), _mm_srai_epi32(_mm_slli_epi32(b, 16), 16));
  } else {
    return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(a), _mm_castsi128_ps(b), 0x88));
  }
}
template <int Bytes>
NNPOOL_INLINE U8 odd_groups(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    return _mm_packus_epi16(_mm_srli_epi16(a, 8), _mm_srli_epi16(b, 8));
  } else if constexpr (Bytes == 2) {
    return _mm_packs_epi32(_mm_srai_epi32(a, 16), _mm_srai_epi32(b, 16));
  } else {
    return _mm_castps_si128(_mm_shuffle_ps(_mm_castsi128_ps(a), _mm_castsi128_ps(b), 0xDD));
  }
}

template <int Bytes>
NNPOOL_INLINE U8 shift_in_bytes(U8 a, U8 b) {
  return _mm_or_si128(_mm_srli_si128(a, 16 - Bytes), _mm_slli_si128(b, Bytes));
}
template <int Bytes>
NNPOOL_INLINE U8 shift_out_bytes(U8 v) {
  return _mm_srli_si128(v, Bytes);
}

/// SSE2 has no shuffle with indices chosen at run time, so the lanes go through memory.
template <int Bytes>
struct LaneShuffle<Bytes, U8> {
  using Lane =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  static constexpr std::size_t count = 16 / Bytes;
  std::uint8_t sources[16];

  NNPOOL_INLINE void set(U8 bytes) { bytes.store_unaligned(sources); }
  NNPOOL_OUTLINE U8 operator()(U8 v) const {
    Lane from[count];
    builtin::copy_bytes(from, &v, 16);
    // Assembled in registers: a vector load would wait for narrower stores.
    const auto word = [&](std::size_t first) NNPOOL_ALWAYS_INLINE {
      std::uint32_t bits = 0;
      NNPOOL_UNROLL
      for (std::size_t i = 0; i < count / 4; ++i)
        bits |= std::uint32_t{from[sources[4 * first + i * Bytes] / Bytes]} << (i * 8 * Bytes);
      return _mm_cvtsi32_si128(static_cast<int>(bits));
    };
    return _mm_unpacklo_epi64(_mm_unpacklo_epi32(word(0), word(1)), _mm_unpacklo_epi32(word(2), word(3)));
  }
};

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
