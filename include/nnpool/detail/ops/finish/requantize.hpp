// From 32-bit sums of stored integers to outputs: the finishing steps of base/arithmetic.hpp, in vectors.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/finish/exact_scalar.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd>
struct Requantizer {
  using F = Floats<Simd>;
  using I = Ints<Simd>;
  static constexpr Offset lanes = simd::lanes<I>;

  struct Scale {
    /// If `divides`, this is the divisor instead.
    F multiplier;
    /// What the cells' zero points add to the sum.
    I zeros;
    I divisor;
    /// A reducer that divides in words leaves this scale unset, yet copies it, and copying a bool reads it.
    bool divides = false;

    Scale() = default;
    NNPOOL_INLINE Scale(F given_multiplier, I given_zeros, I given_divisor, bool given_divides)
        : multiplier(given_multiplier), zeros(given_zeros), divisor(given_divisor), divides(given_divides) {}
    // Copies go member by member, for the reason that Bundle gives.
    NNPOOL_INLINE Scale(const Scale& other) { *this = other; }
    NNPOOL_INLINE Scale& operator=(const Scale& other) {  // NOLINT(bugprone-unhandled-self-assignment)
      multiplier = other.multiplier;
      zeros = other.zeros;
      divisor = other.divisor;
      divides = other.divides;
      return *this;
    }
  };

  /// `zero` is what a cell that stands for 0 adds to the sum. `cells` and `counted` are the counts along x of each
  /// lane.
  NNPOOL_INLINE static Scale scale(const Arithmetic& arithmetic, std::int32_t zero, const Footprint& outer, I cells,
                                   I counted) {
    const Requantization& r = arithmetic.requantization;
    const I divisor = divisors_of(arithmetic, outer, counted);
    F multiplier(r.ratio);
    if (r.rounding == Rounding::quotient) {
      multiplier = simd::to_float(divisor);
    } else if (r.multiplier == Multiplier::per_divisor) {
      multiplier = simd::divide(multiplier, simd::to_float(divisor));
    } else if (r.multiplier == Multiplier::per_axis) {
      multiplier = simd::divide(multiplier, simd::to_float(I(outer.cells[0])));
      multiplier = simd::divide(multiplier, simd::to_float(I(outer.cells[1])));
      multiplier = simd::divide(multiplier, simd::to_float(cells));
    }
    return {multiplier, simd::multiply_low(simd::multiply_low(I(outer.cells[0] * outer.cells[1]), I(zero)), cells),
            divisor, r.rounding == Rounding::quotient};
  }

  NNPOOL_OUTLINE static Scale scale(const Arithmetic& arithmetic, std::int32_t zero, const Footprint& f) {
    if (arithmetic.requantization.rounding != Rounding::quotient)
      return scale(arithmetic, zero, f, I(f.cells[2]), I(1));
    // A product is quicker than a quotient. It is exact for a power of two, and errs by under 2^-7 on a mean of 16-bit
    // numbers, which an odd divisor below 64 keeps further than that from a tie.
    const std::int32_t divisor = divisor_of(arithmetic, f);
    const bool multiplies = (divisor & (divisor - 1)) == 0 || (divisor < 64 && divisor % 2 == 1);
    const auto real = static_cast<float>(divisor);
    return {F(multiplies ? 1.0F / real : real), simd::multiply_low(I(cells_of(f)), I(zero)), I(divisor), !multiplies};
  }
  NNPOOL_INLINE static Scale scale(const Arithmetic& arithmetic, std::int32_t zero, const Footprint& outer,
                                   const std::int32_t* cells, const std::int32_t* counted) {
    return scale(arithmetic, zero, outer, simd::load<I>(cells), simd::load<I>(counted));
  }

  NNPOOL_INLINE static F saturate(F v) {
    return simd::min(simd::max(v, F(-static_cast<float>(saturated))), F(static_cast<float>(saturated)));
  }

  /// The lanes whose true result may round otherwise than `estimate` did. The estimate has been through at most six
  /// float32 roundings, so it is within 6 * 2^-24 < 2^-21 of the result, relatively; the slack covers this test's own.
  NNPOOL_INLINE static I near_a_tie(F estimate, I nearest) {
    const F doubt = simd::magnitude(estimate - simd::to_float(nearest)) + simd::magnitude(estimate) * F(0x1p-21F);
    return simd::greater(doubt, F(0.4999999F));
  }

  /// Replaces each doubtful lane i of `nearest` with exact(i).
  template <class Exact>
  NNPOOL_INLINE static I redo(I nearest, I doubtful, const Exact& exact) {
    std::int32_t results[I::size];
    std::int32_t flags[I::size];
    simd::store(results, nearest);
    simd::store(flags, doubtful);
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < lanes; ++i) {
      if (flags[i] != 0) results[i] = exact(i);
    }
    return simd::load<I>(results);
  }

  /// Rounding::remainder. The estimate is within 1/16 of any result that escapes saturation, so `nearest` is at most
  /// one off, and its true remainder is below 2^30. Computing that modulo 2^32 therefore loses nothing.
  NNPOOL_INLINE static I correct_by_remainder(const Requantization& r, I sum, I nearest, I divisor) {
    const I below = simd::multiply_low(divisor, I(static_cast<std::int32_t>(r.integer_denominator)));
    const I remainder =
        simd::multiply_low(sum, I(static_cast<std::int32_t>(r.integer_numerator))) - simd::multiply_low(nearest, below);
    const I twice = remainder + remainder;
    const bool away = r.tie == Tie::away;
    const I ties_go_up = (away ? simd::greater(nearest, I(-1)) : nearest) & I(1);
    const I ties_go_down = (away ? simd::greater(I(1), nearest) : nearest) & I(1);
    return nearest - simd::greater(twice + ties_go_up, below) + simd::greater(ties_go_down - twice, below);
  }

  /// Rounding::q31, for sums that fit 32 bits.
  NNPOOL_INLINE static I round_q31_lanes(const Requantization& r, I sum) {
    if (r.left_shift > 0) {
      const std::int32_t limit = 1 << (20 - r.left_shift);
      sum = simd::multiply_low(simd::min(simd::max(sum, I(-limit)), I(limit)), I(1 << r.left_shift));
    }
    const I product = simd::multiply_q31(sum, r.q31_multiplier);
    const I half(static_cast<std::int32_t>((std::uint32_t{1} << r.right_shift) >> 1));
    const I size = simd::min(simd::shift_right_unsigned(simd::magnitude(product) + half, r.right_shift), I(saturated));
    const I sign = simd::shift_right<31>(product);
    return (size ^ sign) - sign;
  }

  /// The three kinds of Rounding that take many instructions.
  NNPOOL_INLINE static I round_precisely(const Requantization& r, I sum, F multiplier, I divisor) {
    if (r.rounding == Rounding::q31) return round_q31_lanes(r, sum);
    const F estimate = saturate(simd::to_float(sum) * multiplier);
    const I nearest = simd::nearest_int(estimate);
    if (r.rounding == Rounding::remainder) return correct_by_remainder(r, sum, nearest, divisor);
    const I doubtful = near_a_tie(estimate, nearest);
    return NNPOOL_RARELY(simd::any(doubtful)) ? redo_quotients(r, sum, divisor, nearest, doubtful) : nearest;
  }

  NNPOOL_OUTLINE static I call_round_precisely(const Requantization& r, I sum, F multiplier, I divisor) {
    return round_precisely(r, sum, multiplier, divisor);
  }

  NNPOOL_OUTLINE static I redo_quotients(const Requantization& r, I sum, I divisor, I nearest, I doubtful) {
    std::int32_t sums[I::size];
    std::int32_t divisors[I::size];
    simd::store(sums, sum);
    simd::store(divisors, divisor);
    return redo(nearest, doubtful, [&](Offset i) { return round_quotient(r, sums[i], divisors[i]); });
  }

  NNPOOL_INLINE static I round_float32(const Requantization& r, F sum, F multiplier) {
    return simd::nearest_int(saturate(simd::rounded(sum * multiplier) + F(r.zero_before_rounding)));
  }

  /// The outputs, before saturation to the element type. Each sum, less its zeros, must fit 32 bits.
  /// A kernel that stores in many places keeps its size down by not asking for it all `Inline`.
  template <bool Inline>
  NNPOOL_INLINE static I finish(const Requantization& r, I stored_sum, const Scale& scale) {
    const I sum = stored_sum - scale.zeros;
    I rounded;
    if (!NNPOOL_RARELY(r.rounding != Rounding::quotient)) {
      const F total = simd::to_float(sum);
      rounded = simd::nearest_int(scale.divides ? simd::divide(total, scale.multiplier) : total * scale.multiplier);
    } else if (r.rounding == Rounding::float32) {
      rounded = round_float32(r, simd::to_float(sum), scale.multiplier);
    } else if constexpr (Inline) {
      rounded = round_precisely(r, sum, scale.multiplier, scale.divisor);
    } else {
      rounded = call_round_precisely(r, sum, scale.multiplier, scale.divisor);
    }
    return rounded + I(r.output_zero);
  }

  /// A quicker finish under Requantization::estimates_bytes, which keeps results below 2^20. Only those below 2^9
  /// escape saturation, and their estimates are within 2^-12. So they are right unless is_doubtful(`furthest`), which
  /// gathers the distances that they were rounded by.
  NNPOOL_INLINE static I estimate(I output_zero, I stored_sum, const Scale& scale, F& furthest) {
    const F result = simd::to_float(stored_sum - scale.zeros) * scale.multiplier;
    const I nearest = simd::nearest_int(result);
    furthest = simd::max(furthest, simd::magnitude(result - simd::to_float(nearest)));
    return nearest + output_zero;
  }
  NNPOOL_INLINE static bool is_doubtful(F furthest) { return simd::any(simd::greater(furthest, F(0.5F - 0x1p-12F))); }

  /// As finish(), for sums of any size, lane by lane.
  NNPOOL_OUTLINE static I finish_wide(const Arithmetic& arithmetic, std::int32_t zero, const std::int64_t* stored_sums,
                                      const Footprint& f) {
    const Requantization& r = arithmetic.requantization;
    std::int32_t results[I::size] = {};
    float estimates[I::size] = {};
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < lanes; ++i) {
      const std::int64_t sum = stored_sums[i] - std::int64_t{zero} * cells_of(f);
      estimates[i] = static_cast<float>(sum);
      results[i] = r.rounding == Rounding::float32 ? 0
                   : r.rounding == Rounding::q31   ? round_q31(r, sum)
                                                   : round_quotient(r, sum, divisor_of(arithmetic, f));
    }
    const I rounded = r.rounding == Rounding::float32
                          ? round_float32(r, simd::load<F>(estimates), scale(arithmetic, zero, f).multiplier)
                          : simd::load<I>(results);
    return rounded + I(r.output_zero);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
