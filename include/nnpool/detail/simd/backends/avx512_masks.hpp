// AVX-512's comparisons, whose results stay in mask registers.
//
// simd.hpp says that a mask is a vector of all-ones or zero lanes. A LaneBits converts to one wherever it must, but
// selecting, testing, combining and counting with it each take one instruction without that.
#pragma once

#include <immintrin.h>

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/simd/backends/xsimd_batch.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

/// One bit for each lane of a Batch<L>, where L is an integer.
template <class L>
struct LaneBits {
  std::conditional_t<sizeof(L) == 1, __mmask64, std::conditional_t<sizeof(L) == 2, __mmask32, __mmask16>> bits;

  /// The lanes of a, or those of b where a bit is clear.
  NNPOOL_INLINE __m512i blend(__m512i a, __m512i b) const {
    if constexpr (sizeof(L) == 1) return _mm512_mask_mov_epi8(b, bits, a);
    if constexpr (sizeof(L) == 2) return _mm512_mask_mov_epi16(b, bits, a);
    if constexpr (sizeof(L) == 4) return _mm512_mask_mov_epi32(b, bits, a);
  }
  /// v, less `amount` in the lanes whose bit is set.
  NNPOOL_INLINE Batch<L> subtract(Batch<L> v, Batch<L> amount) const {
    if constexpr (sizeof(L) == 1) return _mm512_mask_sub_epi8(v, bits, v, amount);
    if constexpr (sizeof(L) == 2) return _mm512_mask_sub_epi16(v, bits, v, amount);
    if constexpr (sizeof(L) == 4) return _mm512_mask_sub_epi32(v, bits, v, amount);
  }

  NNPOOL_INLINE operator Batch<L>() const { return *this & Batch<L>(static_cast<L>(-1)); }
  NNPOOL_INLINE friend Batch<L> operator&(LaneBits mask, Batch<L> v) { return mask.blend(v, _mm512_setzero_si512()); }
  NNPOOL_INLINE friend Batch<L> operator&(Batch<L> v, LaneBits mask) { return mask & v; }
  NNPOOL_INLINE friend Batch<L> operator+(Batch<L> v, LaneBits mask) { return mask.subtract(v, Batch<L>(1)); }
  NNPOOL_INLINE friend Batch<L> operator-(Batch<L> v, LaneBits mask) {
    return mask.subtract(v, Batch<L>(static_cast<L>(-1)));
  }
};

using Bits32 = LaneBits<std::int32_t>;
template <class L>
using BitsFor = LaneBits<typename MaskFor<L>::value_type>;

NNPOOL_INLINE Bits32 operator|(Bits32 a, Bits32 b) { return {_kor_mask16(a.bits, b.bits)}; }
NNPOOL_INLINE I32 operator|(I32 v, Bits32 mask) { return mask.blend(I32(-1), v); }
NNPOOL_INLINE Bits32 operator&(Bits32 a, Bits32 b) { return {_kand_mask16(a.bits, b.bits)}; }
NNPOOL_INLINE bool any(Bits32 mask) { return mask.bits != 0; }
NNPOOL_INLINE bool any(I32 mask) { return _mm512_test_epi32_mask(mask, mask) != 0; }

NNPOOL_INLINE Bits32 unordered(F32 a, F32 b) { return {_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q)}; }
NNPOOL_INLINE Bits32 greater(F32 a, F32 b) { return {_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ)}; }
NNPOOL_INLINE Bits32 greater(I32 a, I32 b) { return {_mm512_cmpgt_epi32_mask(a, b)}; }
NNPOOL_INLINE BitsFor<std::int16_t> greater(I16 a, I16 b) { return {_mm512_cmpgt_epi16_mask(a, b)}; }
NNPOOL_INLINE BitsFor<std::int8_t> greater(I8 a, I8 b) { return {_mm512_cmpgt_epi8_mask(a, b)}; }
NNPOOL_INLINE Bits32 equal(I32 a, I32 b) { return {_mm512_cmpeq_epi32_mask(a, b)}; }
NNPOOL_INLINE BitsFor<std::int16_t> equal(I16 a, I16 b) { return {_mm512_cmpeq_epi16_mask(a, b)}; }
NNPOOL_INLINE BitsFor<std::int8_t> equal(I8 a, I8 b) { return {_mm512_cmpeq_epi8_mask(a, b)}; }

template <class L>
NNPOOL_INLINE Batch<L> select(BitsFor<L> mask, Batch<L> a, Batch<L> b) {
  return reinterpret<Batch<L>>(mask.blend(reinterpret<I32>(a), reinterpret<I32>(b)));
}
template <class L>
NNPOOL_INLINE Batch<L> select(MaskFor<L> mask, Batch<L> a, Batch<L> b) {
  constexpr int first_picks_second_or_third = 0xCA;
  return reinterpret<Batch<L>>(
      _mm512_ternarylogic_epi32(mask, reinterpret<I32>(a), reinterpret<I32>(b), first_picks_second_or_third));
}

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
