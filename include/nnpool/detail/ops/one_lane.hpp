// Two reducers for kernels/one_lane/, which load each cell once for every window that holds it. Each does in fewer
// instructions, for one lane, what a reducer of the vector back ends does.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Compares bfloat16 as float32, to which one shift widens it. Making a key would take five instructions.
struct WidenedMax : Greatest<simd::Portable, float> {
  static constexpr const char* op = "max";
  using Element = bfloat16;
  using Scale = NoScale;

  Clamp<Acc> clamp;

  NNPOOL_INLINE explicit WidenedMax(const Arithmetic& arithmetic) : clamp(arithmetic) {}

  /// Without rounded(), g++ puts off each shift until its comparison, and keeps the cells on the stack meanwhile.
  NNPOOL_INLINE static Acc load(const bfloat16* from) { return simd::rounded(simd::load<Acc>(from)); }
  NNPOOL_INLINE static Scale scale(const Footprint&) { return {}; }
  NNPOOL_INLINE void store(bfloat16* to, Acc acc, Scale) const {
    if (NNPOOL_RARELY(clamp.applies)) return simd::store(to, clamp(acc));
    simd::store_exact(to, acc);
  }
};

/// The mean of bytes under Requantization::word_division, by one integer multiplication.
///
/// As in finish/divide16.hpp, U is the sum as unsigned bytes plus floor((D - 1) / 2), and adding 1 to it turns a tie
/// upward. With M = floor(2^24 / D) + 1, U * M / 2^24 exceeds U / D by under 256 * D / 2^24 <= 1 / D, so the floors
/// agree.
template <class T>
struct OneLaneMean : AddedInts<simd::Portable, std::int32_t> {
  static constexpr const char* op = "mean8";
  static constexpr Offset capacity = most_bytes_in_word;
  using Element = T;
  struct Scale {
    /// What turns a sum of cells into U, and M.
    std::uint32_t bias, magic;
    /// These are Requantization's, except that `rising_tie` matches nothing where D is odd.
    std::uint32_t tie_bit, rising_tie;
  };

  const Requantization& rounding;
  Clamp<Acc> clamp;

  NNPOOL_INLINE explicit OneLaneMean(const Arithmetic& given) : rounding(given.requantization), clamp(given) {}

  NNPOOL_INLINE static Acc load(const T* from) { return simd::load<Acc>(from); }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    const std::int32_t divisor = f.counted;
    NNPOOL_ASSERT(divisor >= 1 && divisor <= most_bytes_in_word);
    const std::int32_t bias = divisor * lift + (divisor - cells_of(f)) * rounding.stored_zero + (divisor - 1) / 2;
    return {static_cast<std::uint32_t>(bias), static_cast<std::uint32_t>((1 << 24) / divisor + 1),
            static_cast<std::uint32_t>(rounding.tie_bit),
            static_cast<std::uint32_t>(rounding.rising_tie | -(divisor & 1))};
  }

  NNPOOL_INLINE void store(T* to, Acc sum, const Scale& factors) const {
    const std::uint32_t product = (sum.wrapping() + factors.bias) * factors.magic;
    const std::uint32_t rise = (product >> 24 & factors.tie_bit) == factors.rising_tie ? factors.magic : 0;
    *to = static_cast<T>(clamp(Acc::of((product + rise) >> 24) - Acc(lift)).value);
  }

 private:
  /// What makes a cell unsigned.
  static constexpr std::int32_t lift = std::is_signed_v<T> ? 128 : 0;
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
