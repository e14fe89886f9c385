// The lean kernels' lanes in the 128-bit integer vectors of Cortex-M55 and M85. See lanes.hpp.
#pragma once

#include <arm_mve.h>

#include <cstdint>

#include "nnpool/detail/simd/lean/common.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

/// A predicate has one bit for each byte of a vector. This is arithmetic and not vctp, which g++ 12 leaves in loops.
template <std::uint32_t Lanes>
NNPOOL_INLINE mve_pred16_t predicate(Part part) noexcept {
  return static_cast<mve_pred16_t>((1U << (part.count * (16 / Lanes))) - 1);
}

/// A widening load takes its address only from the low eight registers.
NNPOOL_INLINE void keep_in_register(std::uintptr_t& address) noexcept { NNPOOL_OPAQUE("l", address); }

template <class T>
struct Cells;

template <>
struct Cells<std::int8_t> {
  using T = std::int8_t;
  using Lanes = int8x16_t;
  static constexpr std::uint32_t lanes = 16, most_at_once = 4;

  NNPOOL_INLINE static Lanes load(const T* from, Whole) noexcept { return vldrbq_s8(from); }
  NNPOOL_INLINE static Lanes load(const T* from, Part part) noexcept {
    return vldrbq_z_s8(from, predicate<lanes>(part));
  }
  NNPOOL_INLINE static void store(T* to, Lanes x, Whole) noexcept { vstrbq_s8(to, x); }
  NNPOOL_INLINE static void store(T* to, Lanes x, Part part) noexcept { vstrbq_p_s8(to, x, predicate<lanes>(part)); }
  NNPOOL_INLINE static Lanes splat(T value) noexcept { return vdupq_n_s8(value); }
  NNPOOL_INLINE static Lanes larger_of(Lanes a, Lanes b) noexcept { return vmaxq_s8(a, b); }
  NNPOOL_INLINE static Lanes smaller_of(Lanes a, Lanes b) noexcept { return vminq_s8(a, b); }
};

template <>
struct Cells<std::int16_t> {
  using T = std::int16_t;
  using Lanes = int16x8_t;
  static constexpr std::uint32_t lanes = 8, most_at_once = 4;

  NNPOOL_INLINE static Lanes load(const T* from, Whole) noexcept { return vldrhq_s16(from); }
  NNPOOL_INLINE static Lanes load(const T* from, Part part) noexcept {
    return vldrhq_z_s16(from, predicate<lanes>(part));
  }
  NNPOOL_INLINE static void store(T* to, Lanes x, Whole) noexcept { vstrhq_s16(to, x); }
  NNPOOL_INLINE static void store(T* to, Lanes x, Part part) noexcept { vstrhq_p_s16(to, x, predicate<lanes>(part)); }
  NNPOOL_INLINE static Lanes splat(T value) noexcept { return vdupq_n_s16(value); }
  NNPOOL_INLINE static Lanes larger_of(Lanes a, Lanes b) noexcept { return vmaxq_s16(a, b); }
  NNPOOL_INLINE static Lanes smaller_of(Lanes a, Lanes b) noexcept { return vminq_s16(a, b); }
};

NNPOOL_INLINE void add_four(std::uint32_t* totals, int32x4_t sums) noexcept {
  vstrwq_u32(totals, vaddq_u32(vldrwq_u32(totals), vreinterpretq_u32_s32(sums)));
}

/// Loads widen each element to twice its size, and stores narrow it again.
template <class T>
struct Sums;

template <>
struct Sums<std::int8_t> {
  using T = std::int8_t;
  using Lanes = int16x8_t;
  static constexpr std::uint32_t lanes = 8, most_at_once = 4;

  NNPOOL_INLINE static Lanes add(Lanes sums, const T* from, Whole) noexcept {
    return vaddq_s16(sums, vldrbq_s16(from));
  }
  NNPOOL_INLINE static Lanes add(Lanes sums, const T* from, Part part) noexcept {
    return vaddq_s16(sums, vldrbq_z_s16(from, predicate<lanes>(part)));
  }

  NNPOOL_INLINE static void add_to(std::uint32_t* totals, Lanes sums) noexcept {
    std::int16_t narrow[lanes];
    vstrhq_s16(narrow, sums);
    add_four(totals, vldrhq_s32(narrow));
    add_four(totals + 4, vldrhq_s32(narrow + 4));
  }

  NNPOOL_INLINE static std::int32_t reciprocal(std::uint32_t cells) noexcept { return reciprocal_q31(cells); }
  NNPOOL_INLINE static void store_mean(T* to, Lanes sums, std::int32_t reciprocal, Whole) noexcept {
    vstrbq_s16(to, mean_of(sums, reciprocal));
  }
  NNPOOL_INLINE static void store_mean(T* to, Lanes sums, std::int32_t reciprocal, Part part) noexcept {
    vstrbq_p_s16(to, mean_of(sums, reciprocal), predicate<lanes>(part));
  }

 private:
  /// A reciprocal of 16 bits would be exact for only 11 cells, so the even and the odd lanes are widened in turn.
  NNPOOL_INLINE static Lanes mean_of(Lanes sums, std::int32_t reciprocal) noexcept {
    const int32x4_t even = vqrdmulhq_n_s32(vmovlbq_s16(sums), reciprocal);
    const int32x4_t odd = vqrdmulhq_n_s32(vmovltq_s16(sums), reciprocal);
    return vmovntq_s32(vreinterpretq_s16_s32(even), odd);
  }
};

template <>
struct Sums<std::int16_t> {
  using T = std::int16_t;
  using Lanes = int32x4_t;
  static constexpr std::uint32_t lanes = 4, most_at_once = 4;

  NNPOOL_INLINE static Lanes add(Lanes sums, const T* from, Whole) noexcept {
    return vaddq_s32(sums, vldrhq_s32(from));
  }
  NNPOOL_INLINE static Lanes add(Lanes sums, const T* from, Part part) noexcept {
    return vaddq_s32(sums, vldrhq_z_s32(from, predicate<lanes>(part)));
  }

  NNPOOL_INLINE static void add_to(std::uint32_t* totals, Lanes sums) noexcept { add_four(totals, sums); }

  NNPOOL_INLINE static std::int32_t reciprocal(std::uint32_t cells) noexcept { return reciprocal_q31(cells); }
  NNPOOL_INLINE static void store_mean(T* to, Lanes sums, std::int32_t reciprocal, Whole) noexcept {
    vstrhq_s32(to, vqrdmulhq_n_s32(sums, reciprocal));
  }
  NNPOOL_INLINE static void store_mean(T* to, Lanes sums, std::int32_t reciprocal, Part part) noexcept {
    vstrhq_p_s32(to, vqrdmulhq_n_s32(sums, reciprocal), predicate<lanes>(part));
  }
};

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
