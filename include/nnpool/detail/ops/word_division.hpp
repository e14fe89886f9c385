// The mean of at most 256 stored 8-bit values, without leaving 16-bit lanes. Vector back ends only.
//
// Let U be the sum of the cells and the counted padding, as unsigned bytes, plus floor(D / 2). It is below 256 * D,
// and floor(U / D) is the mean with ties rounded up. A tie is where D is even and divides U.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Flipping the top bit of a std::int8_t adds this to it, and makes it unsigned.
template <class T>
inline constexpr std::int32_t unsigned_bias = std::is_same_v<T, std::int8_t> ? 128 : 0;

/// `Small`, for D <= small_divisor_limit, takes M = ceil(2^16 / D). The excess of U * M / 2^16 over U / D is under
/// 256 * D / 2^16 <= 1 / D, so the high half of U * M is the floor; D = 1 takes M = 2^16 - 1 and U + 1. Taking 1 from U
/// changes the result at a tie and nowhere else.
///
/// Otherwise M = floor(2^16 / D), or 2^16 - 1. That falls short by under U / 2^16 < 1, which the remainder makes good.
///
/// Each cell in a sum lacks `CellBias` to be unsigned.
template <class Simd, class T, bool Small, std::int32_t CellBias = unsigned_bias<T>>
struct WordDivision {
  using Words = Vec<Simd, std::int16_t>;
  using I = Ints<Simd>;
  using F = Floats<Simd>;
  struct Scale {
    Words bias, magic, divisor;
    /// `tie_bit` in the lanes whose divisor is even.
    Words ties;
    bool has_ties;
  };

  std::int32_t padding;
  /// A tie that rounded up to q goes down instead if (pivot - q) has this bit.
  std::int32_t tie_bit;
  Words pivot;

  NNPOOL_INLINE explicit WordDivision(const Requantization& r)
      : padding(r.stored_zero + unsigned_bias<T>),
        // Away from zero is down for a negative std::int8_t mean, where q <= 128 and so 384 - q >= 256.
        tie_bit(r.tie == Tie::away ? 2 * unsigned_bias<T> : 1),
        pivot(splat(r.tie == Tie::away   ? 384
                    : r.tie == Tie::even ? padding
                                         : 0)) {}

  NNPOOL_INLINE static Words splat(std::int32_t value) { return Words(static_cast<std::int16_t>(value)); }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    static constexpr std::uint16_t ceilings[] = {0,    65535, 32768, 21846, 16384, 13108, 10923,
                                                 9363, 8192,  7282,  6554,  5958,  5462};
    static_assert(sizeof ceilings / sizeof ceilings[0] == small_divisor_limit + 1);
    const std::int32_t divisor = f.counted;
    const std::int32_t cells = cells_of(f);
    const std::int32_t ties = divisor % 2 == 0 ? tie_bit : 0;
    const std::int32_t half = Small && divisor == 1 ? 1 : divisor / 2;
    const std::int32_t magic = Small ? ceilings[divisor] : smaller<std::int32_t>(65536 / divisor, 65535);
    return {splat(cells * CellBias + (divisor - cells) * padding + half), splat(magic), splat(divisor), splat(ties),
            ties != 0};
  }

  NNPOOL_OUTLINE Scale scale(const Footprint& outer, const std::int32_t* inner_cells,
                             const std::int32_t* counted) const {
    constexpr Offset second = simd::lanes<I>;
    const auto words = [](I low, I high) NNPOOL_ALWAYS_INLINE {
      return simd::evens(simd::reinterpret<Words>(low), simd::reinterpret<Words>(high));
    };
    // 2^16 / D is a whole number or at least 1 / D from one, so these shifts make rounding a ceiling or a floor.
    const auto magic = [&](const std::int32_t* from) NNPOOL_ALWAYS_INLINE {
      const F divisor = simd::to_float(simd::load<I>(from)) * F(static_cast<float>(outer.counted));
      return simd::nearest_int(simd::min(simd::divide(F(65536.0F), divisor) + F(Small ? 0.45F : -0.498F), F(65535.0F)));
    };
    const Words cells = words(simd::load<I>(inner_cells), simd::load<I>(inner_cells + second)) * splat(cells_of(outer));
    const Words divisor = words(simd::load<I>(counted), simd::load<I>(counted + second)) * splat(outer.counted);
    const Words half = simd::max(simd::multiply_high_unsigned(divisor, splat(32768)), splat(Small ? 1 : 0));
    const Words ties = ((divisor & splat(1)) - splat(1)) & splat(tie_bit);
    return {cells * splat(CellBias) + (divisor - cells) * splat(padding) + half,
            words(magic(counted), magic(counted + second)), divisor, ties,
            simd::any(simd::greater(simd::reinterpret<I>(ties), I(0)))};
  }

  /// The means, as unsigned bytes. Looking for ties does no harm where there are none.
  NNPOOL_INLINE Words divide(Words cells, const Scale& scale, bool assumes_ties = false) const {
    const bool has_ties = assumes_ties || scale.has_ties;
    const Words sum = cells + scale.bias;
    Words mean = simd::multiply_high_unsigned(sum, scale.magic);
    const auto goes_down = [&]() NNPOOL_ALWAYS_INLINE { return simd::min((pivot - mean) & scale.ties, splat(1)); };
    if constexpr (Small) {
      return has_ties ? simd::multiply_high_unsigned(sum - goes_down(), scale.magic) : mean;
    } else {
      const Words rest = sum - mean * scale.divisor;
      const Words right = simd::greater(scale.divisor, rest);
      mean = mean + splat(1) + right;
      return has_ties ? mean + simd::greater(goes_down(), rest - scale.divisor + (right & scale.divisor)) : mean;
    }
  }

  NNPOOL_INLINE static void store_means(T* to, Words means) {
    simd::store(to, unsigned_bias<T> != 0 ? means - splat(unsigned_bias<T>) : means);
  }
  NNPOOL_INLINE void store(T* to, Words cells, const Scale& scale) const { store_means(to, divide(cells, scale)); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
