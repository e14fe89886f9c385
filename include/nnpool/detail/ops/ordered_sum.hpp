// ONNX Runtime's QLinearAveragePool, which sums dequantised cells in float32.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Every operation rounds on its own, and the taps must come in row-major order.
template <class Simd, class T>
struct OrderedSum : ReducerTraits {
  static constexpr const char* op = "orderedsum";
  static constexpr bool ordered = true;
  static constexpr bool converts = true;
  using Element = T;
  using Acc = Floats<Simd>;
  using I = Ints<Simd>;
  using Accumulation = OrderedSum;
  using Reading = OrderedSum;
  /// The divisor.
  using Scale = Floats<Simd>;
  static constexpr Offset lanes = simd::lanes<Acc>;

  const Arithmetic& arithmetic;
  Acc input_scale;
  I input_zero;
  Clamp<I> clamp;

  NNPOOL_INLINE explicit OrderedSum(const Arithmetic& given)
      : arithmetic(given),
        input_scale(given.requantization.input_scale),
        input_zero(given.requantization.input_zero),
        clamp(given) {}

  /// Where vectors flush subnormals, scales small enough to make any are left to the scalar unit, to keep the same
  /// bits.
  static bool suits(const Arithmetic& arithmetic) {
    return !Simd::flushes_subnormals || arithmetic.requantization.input_scale >= 0x1p-90F;
  }

  NNPOOL_INLINE static Acc identity() { return Acc(0.0F); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return simd::rounded(a + b); }
  NNPOOL_INLINE Acc load(const T* from) const {
    return simd::rounded(input_scale * simd::to_float(simd::load<I>(from) - input_zero));
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return simd::to_float(I(divisor_of(arithmetic, f))); }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t*, const std::int32_t* counted) const {
    return simd::to_float(divisors_of(arithmetic, outer, simd::load<I>(counted)));
  }
  NNPOOL_INLINE void store(T* to, Acc acc, Scale divisor) const {
    const Requantization& r = arithmetic.requantization;
    Acc steps = simd::rounded(simd::divide(simd::rounded(simd::divide(acc, divisor)), Acc(r.output_scale)));
    // A scale near FLT_MAX can make the sum NaN. That gives the zero point, on every instruction set.
    steps = simd::select(simd::unordered(steps, steps), Acc(0.0F), steps);
    simd::store(to, clamp(simd::nearest_int(Requantizer<Simd>::saturate(steps + simd::to_float(I(r.output_zero))))));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
