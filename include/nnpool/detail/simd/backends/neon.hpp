// NEON, on AArch64 and ARMv7: what xsimd lacks or only estimates. simd.hpp states what each operation means.
#pragma once

#include <arm_neon.h>

#include <cstddef>
#include <cstdint>

#ifdef NNPOOL_HAS_ARM64
#define NNPOOL_XSIMD_ARCH neon64
#else
#define NNPOOL_XSIMD_ARCH neon
#endif
#include "nnpool/detail/simd/backends/xsimd_batch.hpp"
#include "nnpool/float16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace simd {

struct Native : NativeDefaults {
  static constexpr bool max_keeps_nan = true;
#ifdef NNPOOL_HAS_ARM64
  static constexpr bool loads_pairs = true;
#else
  static constexpr bool flushes_subnormals = true;
#endif
};

/// As bytes, which may alias the caller's own 16-bit float type.
NNPOOL_INLINE uint8x8_t load_8(const void* from) { return vld1_u8(static_cast<const std::uint8_t*>(from)); }
NNPOOL_INLINE void store_8(void* to, uint8x8_t v) { vst1_u8(static_cast<std::uint8_t*>(to), v); }
NNPOOL_INLINE uint8x8_t load_4(const void* from) {
  std::uint32_t word = 0;
  builtin::copy_bytes(&word, from, sizeof word);
  return vreinterpret_u8_u32(vdup_n_u32(word));
}
NNPOOL_INLINE void store_4(void* to, uint8x8_t v) {
  const std::uint32_t word = vget_lane_u32(vreinterpret_u32_u8(v), 0);
  builtin::copy_bytes(to, &word, sizeof word);
}
NNPOOL_INLINE int16x8_t pack_to_16(int32x4_t v) { return vcombine_s16(vqmovn_s32(v), vqmovn_s32(v)); }

NNPOOL_INLINE void widen(const std::uint8_t* from, I16& to) { to = vreinterpretq_s16_u16(vmovl_u8(vld1_u8(from))); }
NNPOOL_INLINE void widen(const std::int8_t* from, I16& to) { to = vmovl_s8(vld1_s8(from)); }
NNPOOL_INLINE void widen(const std::uint8_t* from, I32& to) {
  to = vreinterpretq_s32_u32(vmovl_u16(vget_low_u16(vmovl_u8(load_4(from)))));
}
NNPOOL_INLINE void widen(const std::int8_t* from, I32& to) {
  to = vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u8(load_4(from)))));
}
NNPOOL_INLINE void widen(const std::int16_t* from, I32& to) { to = vmovl_s16(vreinterpret_s16_u8(load_8(from))); }
NNPOOL_INLINE void widen_to_top(const std::int16_t* from, I32& to) {
  const int16x4_t words = vreinterpret_s16_u8(load_8(from));
  to = vshll_n_s16(words, 16);
}

NNPOOL_INLINE void narrow(std::uint8_t* to, I16 v) { vst1_u8(to, vqmovun_s16(v)); }
NNPOOL_INLINE void narrow(std::int8_t* to, I16 v) { vst1_s8(to, vqmovn_s16(v)); }
NNPOOL_INLINE void narrow(std::int16_t* to, I32 v) { store_8(to, vreinterpret_u8_s16(vqmovn_s32(v))); }
NNPOOL_INLINE void narrow(std::uint8_t* to, I32 v) { store_4(to, vqmovun_s16(pack_to_16(v))); }
NNPOOL_INLINE void narrow(std::int8_t* to, I32 v) { store_4(to, vreinterpret_u8_s8(vqmovn_s16(pack_to_16(v)))); }

NNPOOL_INLINE F32 max(F32 a, F32 b) { return vmaxq_f32(a, b); }
NNPOOL_INLINE F32 min(F32 a, F32 b) { return vminq_f32(a, b); }
/// vminq_f32 would let a NaN through. The ceiling's sign bit says which lanes to replace.
NNPOOL_INLINE F32 lower_to(F32 v, F32 ceiling) {
  return vbslq_f32(vreinterpretq_u32_s32(vshrq_n_s32(vreinterpretq_s32_f32(ceiling), 31)), ceiling, v);
}
NNPOOL_INLINE I32 unordered(F32 a, F32 b) {
  return vreinterpretq_s32_u32(vmvnq_u32(vandq_u32(vceqq_f32(a, a), vceqq_f32(b, b))));
}
NNPOOL_INLINE bool any(I32 mask) { return vget_lane_s64(vreinterpret_s64_s16(vmovn_s32(mask)), 0) != 0; }
NNPOOL_INLINE F32 rounded(F32 v) {
  float32x4_t raw = v;
  NNPOOL_OPAQUE("w", raw);
  return raw;
}

#ifdef NNPOOL_HAS_ARM64
NNPOOL_INLINE void widen(const float16* from, F32& to) { to = vcvt_f32_f16(vreinterpret_f16_u8(load_8(from))); }
NNPOOL_INLINE void narrow(float16* to, F32 v) { store_8(to, vreinterpret_u8_f16(vcvt_f16_f32(v))); }
NNPOOL_INLINE void add_widened(double* totals, F32 v) {
  vst1q_f64(totals, vaddq_f64(vld1q_f64(totals), vcvt_f64_f32(vget_low_f32(v))));
  vst1q_f64(totals + 2, vaddq_f64(vld1q_f64(totals + 2), vcvt_high_f64_f32(v)));
}
NNPOOL_INLINE void load_rounded(const double* from, F32& to) {
  to = vcvt_high_f32_f64(vcvt_f32_f64(vld1q_f64(from)), vld1q_f64(from + 2));
}
NNPOOL_INLINE F32 multiply_add(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
NNPOOL_INLINE F32 divide(F32 a, F32 b) { return vdivq_f32(a, b); }
NNPOOL_INLINE F32 square_root(F32 v) { return vsqrtq_f32(v); }
NNPOOL_INLINE I32 nearest_int(F32 v) { return vcvtnq_s32_f32(v); }

NNPOOL_INLINE F32 max_pairs(F32 a, F32 b) { return vpmaxq_f32(a, b); }
NNPOOL_INLINE I16 max_pairs(I16 a, I16 b) { return vpmaxq_s16(a, b); }
NNPOOL_INLINE I8 max_pairs(I8 a, I8 b) { return vpmaxq_s8(a, b); }
NNPOOL_INLINE U8 max_pairs(U8 a, U8 b) { return vpmaxq_u8(a, b); }
#else
// ARMv7's NEON has estimates only, so these two go lane by lane through the scalar unit.
NNPOOL_INLINE F32 divide(F32 a, F32 b) {
  const float32x4_t above = a;
  const float32x4_t below = b;
  return float32x4_t{above[0] / below[0], above[1] / below[1], above[2] / below[2], above[3] / below[3]};
}
NNPOOL_INLINE F32 square_root(F32 v) {
  const float32x4_t raw = v;
  return float32x4_t{builtin::square_root(raw[0]), builtin::square_root(raw[1]), builtin::square_root(raw[2]),
                     builtin::square_root(raw[3])};
}
NNPOOL_INLINE I32 nearest_int(F32 v) { return reinterpret<I32>(v + F32(0x1.8p23F)) - I32(0x4B400000); }
#endif

template <int Bits>
NNPOOL_INLINE I32 shift_left(I32 v) {
  const int32x4_t raw = v;
  return vshlq_n_s32(raw, Bits);
}
template <int Bits>
NNPOOL_INLINE I32 shift_right(I32 v) {
  const int32x4_t raw = v;
  return vshrq_n_s32(raw, Bits);
}
NNPOOL_INLINE I32 shift_right_unsigned(I32 v, int bits) {
  return vreinterpretq_s32_u32(vshlq_u32(vreinterpretq_u32_s32(v), vdupq_n_s32(-bits)));
}

NNPOOL_INLINE I16 excess_unsigned(I16 a, I16 b) {
  return vreinterpretq_s16_u16(vqsubq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}
NNPOOL_INLINE I16 multiply_high_unsigned(I16 a, I16 b) {
  const uint16x8_t left = vreinterpretq_u16_s16(a);
  const uint16x8_t right = vreinterpretq_u16_s16(b);
  const uint32x4_t low = vmull_u16(vget_low_u16(left), vget_low_u16(right));
  const uint32x4_t high = vmull_u16(vget_high_u16(left), vget_high_u16(right));
  return vuzpq_s16(vreinterpretq_s16_u32(low), vreinterpretq_s16_u32(high)).val[1];
}
NNPOOL_INLINE I32 multiply_low(I32 a, I32 b) { return vmulq_s32(a, b); }
NNPOOL_INLINE I32 multiply_q31(I32 v, std::int32_t multiplier) { return vqrdmulhq_s32(v, vdupq_n_s32(multiplier)); }

NNPOOL_INLINE I32 partial_sums(U8 v) { return vreinterpretq_s32_u32(vpaddlq_u16(vpaddlq_u8(v))); }
NNPOOL_INLINE I32 partial_sums(I16 v) { return vpaddlq_s16(v); }

NNPOOL_INLINE I32 add_neighbours(I32 a, I32 b) {
#ifdef NNPOOL_HAS_ARM64
  return vpaddq_s32(a, b);
#else
  const int32x4x2_t both = vuzpq_s32(a, b);
  return vaddq_s32(both.val[0], both.val[1]);
#endif
}

NNPOOL_INLINE U8 average_up(U8 a, U8 b) { return vrhaddq_u8(a, b); }
NNPOOL_INLINE I16 high_bytes(U8 v) {
  const uint16x8_t words = vreinterpretq_u16_u8(v);
  return vreinterpretq_s16_u16(vshrq_n_u16(words, 8));
}
NNPOOL_INLINE I16 add_byte_pairs(U8 v, U8 mask) { return vreinterpretq_s16_u16(vpaddlq_u8(v & mask)); }
NNPOOL_INLINE I16 add_byte_pairs(I8 v, I8 mask) { return vpaddlq_s8(v & mask); }

NNPOOL_INLINE void widen_bytes(U8 v, I16& first, I16& second) {
  first = vreinterpretq_s16_u16(vmovl_u8(vget_low_u8(v)));
  second = vreinterpretq_s16_u16(vmovl_u8(vget_high_u8(v)));
}
NNPOOL_INLINE void add_bytes(U8 a, U8 b, I16& first, I16& second) {
  first = vreinterpretq_s16_u16(vaddl_u8(vget_low_u8(a), vget_low_u8(b)));
  second = vreinterpretq_s16_u16(vaddl_u8(vget_high_u8(a), vget_high_u8(b)));
}
NNPOOL_INLINE U8 narrow_bytes(I16 first, I16 second) {
  return vuzpq_u8(vreinterpretq_u8_s16(first), vreinterpretq_u8_s16(second)).val[0];
}

template <int Bytes>
NNPOOL_INLINE void interleave_bytes(U8& a, U8& b) {
  const uint8x16_t first = a;
  if constexpr (Bytes == 1) {
    const uint8x16x2_t both = vzipq_u8(first, b);
    a = both.val[0];
    b = both.val[1];
  } else if constexpr (Bytes == 2) {
    const uint16x8x2_t both = vzipq_u16(vreinterpretq_u16_u8(first), vreinterpretq_u16_u8(b));
    a = vreinterpretq_u8_u16(both.val[0]);
    b = vreinterpretq_u8_u16(both.val[1]);
  } else if constexpr (Bytes == 4) {
    const uint32x4x2_t both = vzipq_u32(vreinterpretq_u32_u8(first), vreinterpretq_u32_u8(b));
    a = vreinterpretq_u8_u32(both.val[0]);
    b = vreinterpretq_u8_u32(both.val[1]);
  } else {
    a = vcombine_u8(vget_low_u8(first), vget_low_u8(b));
    b = vcombine_u8(vget_high_u8(first), vget_high_u8(b));
  }
}

template <int Bytes, int Parity>
NNPOOL_INLINE U8 unzip(U8 a, U8 b) {
  if constexpr (Bytes == 1) {
    return vuzpq_u8(a, b).val[Parity];
  } else if constexpr (Bytes == 2) {
    return vreinterpretq_u8_u16(vuzpq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b)).val[Parity]);
  } else {
    return vreinterpretq_u8_u32(vuzpq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b)).val[Parity]);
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
  return vextq_u8(a, b, 16 - Bytes);
}
template <int Bytes>
NNPOOL_INLINE U8 shift_out_bytes(U8 v) {
  return vextq_u8(v, v, Bytes);
}

template <int Bytes>
struct LaneShuffle<Bytes, U8> {
  uint8x16_t sources;

  NNPOOL_INLINE void set(U8 bytes) { sources = bytes; }
  NNPOOL_INLINE U8 operator()(U8 v) const {
#ifdef NNPOOL_HAS_ARM64
    return vqtbl1q_u8(v, sources);
#else
    const uint8x8x2_t table = {{vget_low_u8(v), vget_high_u8(v)}};
    return vcombine_u8(vtbl2_u8(table, vget_low_u8(sources)), vtbl2_u8(table, vget_high_u8(sources)));
#endif
  }
};

#ifdef NNPOOL_HAS_ARM64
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
