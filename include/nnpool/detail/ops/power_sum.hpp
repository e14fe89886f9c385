// The Lp norm of the float types, for any p but 1 and 2.
//
// Powers leave the range of float32 easily: 100^20 does. So the vector reducer checks each sum, and stores NaN where it
// may have overflowed or underflowed. The kernel's repair then redoes those outputs with the scaled reducer.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/powers.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// How a cell is raised to its power.
enum class Power {
  cube,   ///< GeM's usual p, by two multiplications.
  whole,  ///< By p - 1 multiplications.
  any,    ///< By a logarithm and an exponential.
};

/// Each term errs by at most (2 + 1.5 * p) * 2^-24, which the root divides by p. With the root's own error, a norm is
/// within 4e-6 / p + 2^-21 of the true one, relatively.
template <class Simd, class T, Power Kind>
struct PowerSum : FloatMean<Simd> {
  static constexpr const char* op = Kind == Power::cube ? "l3" : Kind == Power::whole ? "lwhole" : "lp";
  static constexpr bool slow_load = Kind != Power::cube;
  static constexpr bool converts = true;
  static constexpr bool is_rare = true;
  using Element = T;
  using Reading = PowerSum;
  using Acc = Floats<Simd>;
  using I = Ints<Simd>;
  using Scale = Floats<Simd>;

  /// Below this p, a subnormal cell matters and a norm may be far out of range. Above it, few sums are in range.
  static constexpr double least_p = 1, greatest_p = 64;
  /// Beyond this, multiplying takes longer than the logarithm.
  static constexpr double greatest_whole_p = 16;

  static bool suits(const Arithmetic& arithmetic) {
    const double p = arithmetic.p;
    if (Kind == Power::cube) return p == 3;
    if (Kind == Power::whole) return p >= 3 && p <= greatest_whole_p && static_cast<int>(p) == p;
    return p >= least_p / 8 && p <= greatest_p;
  }

  NNPOOL_INLINE explicit PowerSum(const Arithmetic& given)
      : FloatMean<Simd>(given), whole_p_(static_cast<int>(given.p)), power_(given.p), root_(1 / given.p) {}

  NNPOOL_INLINE Acc load(const T* from) const {
    const Acc x = simd::magnitude(simd::load<Acc>(from));
    Acc term = x;
    if constexpr (Kind == Power::any) {
      // Zero, infinity and NaN stand for themselves, and a subnormal for infinity, which has its window redone.
      const I bits = simd::reinterpret<I>(x);
      const I is_normal = simd::greater(bits, I(0x007FFFFF)) & simd::greater(I(0x7F800000), bits);
      const I special = bits | (simd::greater(bits, I(0)) & I(0x7F800000));
      return simd::select(is_normal, power_(x), simd::reinterpret<Acc>(special));
    } else {
      for (int i = Kind == Power::cube ? 3 : whole_p_; i > 1; --i) term = simd::rounded(term * x);
    }
    // The cubes of float16 are all in range.
    if constexpr (Kind == Power::cube && std::is_same_v<T, float16>) return term;
    // A cell that is not zero adds something, so that a sum of 0 is true. These floats are in order as integers.
    const I least = simd::min(simd::reinterpret<I>(x), I(0x00800000));
    return simd::reinterpret<Acc>(simd::max(simd::reinterpret<I>(term), least));
  }

  NNPOOL_INLINE void store(T* to, Acc sum, Scale reciprocal) {
    // Fewer than 2^31 terms that were each too small lose under 2^-94 in all, which is nothing beside 2^-66.
    const I bits = simd::reinterpret<I>(simd::magnitude(sum));
    const I in_range = simd::greater(bits, I((127 - 66) << 23)) & simd::greater(I((127 + 126) << 23), bits);
    const Acc mean = this->mean(sum, reciprocal);
    const Acc norm = root_(mean);
    const I norm_bits = simd::reinterpret<I>(norm);
    const I trusted =
        in_range & simd::greater(norm_bits, I((127 - 124) << 23)) & simd::greater(I((127 + 126) << 23), norm_bits);
    const I doubtful = simd::greater(bits, I(0)) & (trusted ^ I(-1));
    doubts_ = doubts_ | doubtful;
    simd::store(to, this->clamp(simd::reinterpret<Acc>((norm_bits & trusted) | doubtful)));
  }
  NNPOOL_INLINE bool left_outputs() const { return simd::any(doubts_); }

 private:
  int whole_p_;
  Raiser<Simd> power_, root_;
  I doubts_ = I(0);
};

/// The norm for any p and any cells, one output at a time, in double. It sums (|x| / largest)^p, which neither
/// overflows nor underflows however large p is.
template <class T>
struct ScaledPowerSum : ReducerTraits {
  static constexpr const char* op = "lpscaled";
  static constexpr bool slow_load = true;
  static constexpr bool is_rare = true;
  using Element = T;
  struct Acc {
    double largest, powers;
  };
  using Accumulation = ScaledPowerSum;
  using Reading = ScaledPowerSum;
  /// The divisor.
  using Scale = double;
  static constexpr Offset lanes = 1;

  const Arithmetic& arithmetic;

  NNPOOL_INLINE explicit ScaledPowerSum(const Arithmetic& given) : arithmetic(given) {}

  NNPOOL_INLINE static Acc identity() { return {0, 0}; }
  NNPOOL_INLINE static Acc load(const T* from) {
    return {static_cast<double>(simd::magnitude(simd::load<simd::SingleFloat>(from)).value), 1};
  }
  NNPOOL_OUTLINE Acc combine(Acc a, Acc b) const {
    if (a.largest == b.largest) return {a.largest, a.powers + b.powers};
    const Acc& low = a.largest < b.largest ? a : b;
    const Acc& high = a.largest < b.largest ? b : a;
    return {high.largest, high.powers + low.powers * builtin::power(low.largest / high.largest, arithmetic.p)};
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return divisor_of(arithmetic, f); }
  NNPOOL_INLINE void store(T* to, Acc acc, Scale divisor) const {
    const double root = builtin::power(acc.powers / divisor, 1 / arithmetic.p);
    // A tiny p can take the root to 0 or infinity, which must not meet the opposite extreme.
    const bool extreme = acc.largest == 0 || builtin::is_infinite(acc.largest);
    const double norm = extreme && !builtin::is_nan(root) ? acc.largest : acc.largest * root;
    simd::store(to, Clamp<simd::SingleFloat>(arithmetic)(simd::SingleFloat(static_cast<float>(norm))));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
