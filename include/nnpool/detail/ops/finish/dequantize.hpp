// From sums of stored integers to real numbers in float32.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/finish/clamp.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The Clamp of Arithmetic::float_clamp.
template <class F>
NNPOOL_INLINE Clamp<F> float_clamp_of(const Arithmetic& given) {
  Arithmetic floats{};
  floats.clamps = given.float_clamp.applies;
  floats.clamp_min = given.float_clamp.low;
  floats.clamp_max = given.float_clamp.high;
  return Clamp<F>(floats);
}

/// The input's scale comes last, and apart from the divisor, since their quotient could underflow.
template <class Simd>
struct Dequantizer {
  using F = Floats<Simd>;
  using I = Ints<Simd>;
  static constexpr Offset lanes = simd::lanes<F>;

  struct Scale {
    /// What the cells' zero points add to the sum.
    I zeros;
    /// 1 / divisor.
    F reciprocal;
  };

  const Arithmetic& arithmetic;
  /// What a cell that stands for 0 adds to the sum.
  std::int32_t zero;
  F input_scale;
  Clamp<F> clamp;

  NNPOOL_INLINE Dequantizer(const Arithmetic& given, std::int32_t zero_of_cell)
      : arithmetic(given),
        zero(zero_of_cell),
        input_scale(given.requantization.input_scale),
        clamp(float_clamp_of<F>(given)) {}

  /// The product wraps only for a window too large for 32-bit sums, whose finish does not use it.
  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    return {I(static_cast<std::int32_t>(std::int64_t{zero} * cells_of(f))),
            F(1.0F / static_cast<float>(divisor_of(arithmetic, f)))};
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return {simd::multiply_low(I(zero * outer.cells[0] * outer.cells[1]), simd::load<I>(cells)),
            simd::divide(F(1.0F), simd::to_float(divisors_of(arithmetic, outer, simd::load<I>(counted))))};
  }

  /// `steps` is a result in units of the input's scale.
  NNPOOL_INLINE void store_steps(float* to, F steps) const {
    simd::store(to, clamp(simd::rounded(steps) * input_scale));
  }
  NNPOOL_INLINE void store(float* to, I sums, const Scale& factors) const {
    store_steps(to, simd::to_float(sums - factors.zeros) * factors.reciprocal);
  }
  NNPOOL_INLINE void store_wide(float* to, const std::int64_t* sums, const Footprint& f) const {
    Array<float, lanes> centred;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < lanes; ++i) centred[i] = static_cast<float>(sums[i] - std::int64_t{zero} * cells_of(f));
    store_steps(to, simd::load<F>(centred) * scale(f).reciprocal);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
