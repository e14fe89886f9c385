// The lean kernels' lanes in the DSP instructions of Cortex-M4, M7 and M33: four bytes or two halves to a register.
// See lanes.hpp. They are assembly, because the compilers' intrinsics lack the rotated and the rounding forms.
#pragma once

#include <cstdint>

#include "nnpool/detail/simd/lean/common.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {
namespace lean {

NNPOOL_INLINE void keep_in_register(std::uintptr_t& address) noexcept { NNPOOL_OPAQUE("r", address); }

template <class T>
struct Cells {
  using Lanes = std::uint32_t;
  static constexpr std::uint32_t lanes = 4 / sizeof(T), most_at_once = 4;

  NNPOOL_INLINE static Lanes load(const T* from, Whole) noexcept {
    Lanes x;
    builtin::copy_bytes(&x, from, sizeof x);
    return x;
  }
  NNPOOL_INLINE static Lanes load(const T* from, Part part) noexcept {
    if constexpr (sizeof(T) == 1) {
      Lanes x = static_cast<std::uint8_t>(from[0]);
      if (part.count > 1) x |= Lanes{static_cast<std::uint8_t>(from[1])} << 8;
      if (part.count > 2) x |= Lanes{static_cast<std::uint8_t>(from[2])} << 16;
      return x;
    } else {
      return static_cast<std::uint16_t>(from[0]);
    }
  }

  NNPOOL_INLINE static void store(T* to, Lanes x, Whole) noexcept { builtin::copy_bytes(to, &x, sizeof x); }
  NNPOOL_INLINE static void store(T* to, Lanes x, [[maybe_unused]] Part part) noexcept {
    to[0] = static_cast<T>(x);
    if constexpr (sizeof(T) == 1) {
      if (part.count > 1) to[1] = static_cast<T>(x >> 8);
      if (part.count > 2) to[2] = static_cast<T>(x >> 16);
    }
  }

  NNPOOL_INLINE static Lanes splat(T value) noexcept {
    return sizeof(T) == 1 ? static_cast<std::uint8_t>(value) * 0x01010101U
                          : static_cast<std::uint16_t>(value) * 0x10001U;
  }
  NNPOOL_INLINE static Lanes larger_of(Lanes a, Lanes b) noexcept { return pick(a, b, a, b); }
  NNPOOL_INLINE static Lanes smaller_of(Lanes a, Lanes b) noexcept { return pick(a, b, b, a); }

 private:
  /// Gives `a >= b ? yes : no` in each lane. The subtraction sets the flags that the selection reads.
  NNPOOL_INLINE static Lanes pick(Lanes a, Lanes b, Lanes yes, Lanes no) noexcept {
    Lanes picked, difference;
    if constexpr (sizeof(T) == 1) {
      __asm__("ssub8 %1, %2, %3\n\tsel %0, %4, %5"
              : "=r"(picked), "=&r"(difference)
              : "r"(a), "r"(b), "r"(yes), "r"(no)
              : "cc");
    } else {
      __asm__("ssub16 %1, %2, %3\n\tsel %0, %4, %5"
              : "=r"(picked), "=&r"(difference)
              : "r"(a), "r"(b), "r"(yes), "r"(no)
              : "cc");
    }
    return picked;
  }
};

/// Gives the low half of `low` below the low half of `high`.
NNPOOL_INLINE std::uint32_t join_halves(std::int32_t low, std::int32_t high) noexcept {
  std::uint32_t joined;
  __asm__("pkhbt %0, %1, %2, lsl #16" : "=r"(joined) : "r"(low), "r"(high));
  return joined;
}

template <class T>
struct Sums;

template <>
struct Sums<std::int8_t> {
  /// Each holds two sums of 16 bits: those of lanes 0 and 2, and those of lanes 1 and 3.
  struct Lanes {
    std::uint32_t even, odd;
  };
  static constexpr std::uint32_t lanes = 4, most_at_once = 2;

  template <class Extent>
  NNPOOL_INLINE static Lanes add(Lanes sums, const std::int8_t* from, Extent extent) noexcept {
    const std::uint32_t bytes = Cells<std::int8_t>::load(from, extent);
    __asm__("sxtab16 %0, %0, %1" : "+r"(sums.even) : "r"(bytes));
    __asm__("sxtab16 %0, %0, %1, ror #8" : "+r"(sums.odd) : "r"(bytes));
    return sums;
  }

  NNPOOL_INLINE static void add_to(std::uint32_t* totals, Lanes sums) noexcept {
    totals[0] += static_cast<std::uint32_t>(static_cast<std::int16_t>(sums.even));
    totals[1] += static_cast<std::uint32_t>(static_cast<std::int16_t>(sums.odd));
    totals[2] += static_cast<std::uint32_t>(static_cast<std::int16_t>(sums.even >> 16));
    totals[3] += static_cast<std::uint32_t>(static_cast<std::int16_t>(sums.odd >> 16));
  }

  NNPOOL_INLINE static std::int32_t reciprocal(std::uint32_t cells) noexcept { return reciprocal_q24(cells); }

  template <class Extent>
  NNPOOL_INLINE static void store_mean(std::int8_t* to, Lanes sums, std::int32_t reciprocal, Extent extent) noexcept {
    const std::uint32_t means = (mean_of_halves(sums.even, reciprocal) >> 8) | mean_of_halves(sums.odd, reciprocal);
    Cells<std::int8_t>::store(to, means, extent);
  }

 private:
  /// Gives the means of the two sums in bytes 1 and 3. Each multiplication drops 16 of the 24 bits of fraction.
  NNPOOL_INLINE static std::uint32_t mean_of_halves(std::uint32_t sums, std::int32_t reciprocal) noexcept {
    constexpr std::int32_t half = 1 << 7;
    std::int32_t low, high;
    __asm__("smlawb %0, %1, %2, %3" : "=r"(low) : "r"(reciprocal), "r"(sums), "r"(half));
    __asm__("smlawt %0, %1, %2, %3" : "=r"(high) : "r"(reciprocal), "r"(sums), "r"(half));
    return join_halves(low, high) & 0xFF00FF00U;
  }
};

template <>
struct Sums<std::int16_t> {
  struct Lanes {
    std::int32_t low, high;
  };
  static constexpr std::uint32_t lanes = 2, most_at_once = 2;

  template <class Extent>
  NNPOOL_INLINE static Lanes add(Lanes sums, const std::int16_t* from, Extent extent) noexcept {
    const std::uint32_t halves = Cells<std::int16_t>::load(from, extent);
    __asm__("sxtah %0, %0, %1" : "+r"(sums.low) : "r"(halves));
    __asm__("sxtah %0, %0, %1, ror #16" : "+r"(sums.high) : "r"(halves));
    return sums;
  }

  NNPOOL_INLINE static void add_to(std::uint32_t* totals, Lanes sums) noexcept {
    totals[0] += static_cast<std::uint32_t>(sums.low);
    totals[1] += static_cast<std::uint32_t>(sums.high);
  }

  NNPOOL_INLINE static std::int32_t reciprocal(std::uint32_t cells) noexcept { return reciprocal_q31(cells); }

  template <class Extent>
  NNPOOL_INLINE static void store_mean(std::int16_t* to, Lanes sums, std::int32_t reciprocal, Extent extent) noexcept {
    Cells<std::int16_t>::store(to, join_halves(mean_of(sums.low, reciprocal), mean_of(sums.high, reciprocal)), extent);
  }

 private:
  /// The multiplication rounds away 32 bits, and the reciprocal has 31, so the sum is doubled.
  NNPOOL_INLINE static std::int32_t mean_of(std::int32_t sum, std::int32_t reciprocal) noexcept {
    std::int32_t mean;
    __asm__("smmulr %0, %1, %2" : "=r"(mean) : "r"(2 * sum), "r"(reciprocal));
    return mean;
  }
};

}  // namespace lean
}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
