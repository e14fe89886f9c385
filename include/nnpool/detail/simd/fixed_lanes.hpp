// What the fixed-point kernels need beyond simd.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/simd/simd.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

/// On vectors of std::int8_t or std::int16_t.
template <class V>
NNPOOL_INLINE V add_saturated(V a, V b) {
  return sadd(a, b);  // xsimd's, found through its argument
}

/// a * b + c, fused where that is quicker.
template <class V>
NNPOOL_INLINE V multiply_add(V a, V b, V c) {
#if defined(NNPOOL_VECTOR_ISA) && defined(__AVX2__) && defined(__FMA__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(NNPOOL_VECTOR_ISA) && defined(__aarch64__)
  return vfmaq_f32(c, a, b);
#else
  return a * b + c;
#endif
}

/// Made from a table of 256 bytes. run(from, to) sets to[i] = table[from[i] & 255] for `width` bytes, and `to` may be
/// `from`. These plain loads serve SSE2, which has no byte shuffle, and ARMv7, whose shuffle reaches only 32 bytes.
template <class Simd>
struct ByteLookUp {
  static constexpr std::size_t width = 8;
  const std::int8_t* entries;

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table) : entries(table) {}

  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    NNPOOL_UNROLL
    for (std::size_t i = 0; i < width; ++i) to[i] = entries[static_cast<std::uint8_t>(from[i])];
  }
};

#if defined(NNPOOL_VECTOR_ISA) && defined(__AVX2__)
/// A shuffle reads one row of 16 bytes, and gives 0 for a negative index. Each half of the table is held as the
/// differences between its rows, and an index that drops by 16 for each row collects those up to its own.
template <>
struct ByteLookUp<Native> {
  static constexpr std::size_t width = 32;
  __m256i differences[16];

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table) {
    for (int row = 0; row < 16; ++row) {
      const __m128i before = row % 8 == 0 ? _mm_setzero_si128() : load_half(table + 16 * (row - 1));
      differences[row] = _mm256_broadcastsi128_si256(_mm_xor_si128(load_half(table + 16 * row), before));
    }
  }

  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    __m256i lower = simd::load<Batch<std::int8_t>>(from);
    __m256i upper = _mm256_xor_si256(lower, _mm256_set1_epi8(static_cast<char>(0x80)));
    __m256i found = _mm256_setzero_si256();
    NNPOOL_UNROLL
    for (int row = 0; row < 8; ++row) {
      found = _mm256_xor_si256(found, _mm256_xor_si256(_mm256_shuffle_epi8(differences[row], lower),
                                                       _mm256_shuffle_epi8(differences[8 + row], upper)));
      lower = _mm256_subs_epi8(lower, _mm256_set1_epi8(16));
      upper = _mm256_subs_epi8(upper, _mm256_set1_epi8(16));
    }
    simd::store(to, Batch<std::int8_t>(found));
  }
};
#elif defined(NNPOOL_VECTOR_ISA) && defined(__aarch64__)
template <>
struct ByteLookUp<Native> {
  static constexpr std::size_t width = 16;
  int8x16x4_t first, second, third, fourth;

  NNPOOL_INLINE explicit ByteLookUp(const std::int8_t* table)
      : first(vld1q_s8_x4(table)),
        second(vld1q_s8_x4(table + 64)),
        third(vld1q_s8_x4(table + 128)),
        fourth(vld1q_s8_x4(table + 192)) {}

  /// TBX keeps the lanes whose index is outside its 64 bytes.
  NNPOOL_INLINE void run(const std::int8_t* from, std::int8_t* to) const {
    const uint8x16_t index = vreinterpretq_u8_s8(vld1q_s8(from));
    int8x16_t found = vqtbl4q_s8(first, index);
    found = vqtbx4q_s8(found, second, veorq_u8(index, vdupq_n_u8(64)));
    found = vqtbx4q_s8(found, third, veorq_u8(index, vdupq_n_u8(128)));
    vst1q_s8(to, vqtbx4q_s8(found, fourth, veorq_u8(index, vdupq_n_u8(192))));
  }
};
#endif

}  // namespace simd
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
