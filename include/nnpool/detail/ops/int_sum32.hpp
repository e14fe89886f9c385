// Sums, averages and norms of the integer types, in 32-bit lanes. byte_sum16.hpp has the narrower ones.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/finish/requantize.hpp"
#include "nnpool/detail/ops/lane_totals.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Sums stored values, and takes the zero points away at the finish. `Bias` is for a reducer that derives from this one
/// and loads each cell raised by that much.
template <class Simd, class T, std::int32_t Bias = 0>
struct IntSum32 : ReducerTraits {
  static constexpr const char* op = "sum32";
  using Element = T;
  using Acc = Ints<Simd>;
  using Accumulation = IntSum32;
  using Finish = Requantizer<Simd>;
  using Scale = typename Finish::Scale;
  static constexpr Offset lanes = simd::lanes<Acc>;
  using Total = LaneTotals<std::int64_t, lanes>;
  /// A cell less its zero point is below 2^8 or 2^16 in size, so this many fit 31 bits.
  static constexpr Offset capacity = sizeof(T) == 1 ? 1 << 22 : 1 << 15;
  static constexpr bool slow_finish = true;

  const Arithmetic& arithmetic;
  /// What a cell that stands for 0 adds to the sum.
  std::int32_t zero;

  NNPOOL_INLINE explicit IntSum32(const Arithmetic& given)
      : arithmetic(given), zero(given.requantization.input_zero + Bias) {}

  NNPOOL_INLINE static Acc identity() { return Acc(0); }
  NNPOOL_INLINE static Acc load(const T* from) { return simd::load<Acc>(from); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return a + b; }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return Finish::scale(arithmetic, zero, f); }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return Finish::scale(arithmetic, zero, outer, cells, counted);
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    simd::store(to, Finish::finish(arithmetic.requantization, acc, factors));
  }

  NNPOOL_INLINE static Total empty_total() { return {}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) { total.add(acc); }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const {
    simd::store(to, Finish::finish_wide(arithmetic, zero, total.lane, f));
  }

#ifdef NNPOOL_VECTOR_ISA
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) { return simd::lane_range<Acc>(begin, end); }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc kept) { return acc & kept; }
#endif
};

/// A sum or an L1 norm, as the problem says: one general kernel serves both.
template <class Simd, class T>
struct SumOrL1 : IntSum32<Simd, T> {
  static constexpr const char* op = "l1";
  using Acc = Ints<Simd>;
  bool is_norm;
  Acc centre;

  NNPOOL_INLINE explicit SumOrL1(const Arithmetic& given)
      : IntSum32<Simd, T>(given), is_norm(given.reduction == Reduction::l1), centre(this->zero) {
    if (is_norm) this->zero = 0;
  }
  NNPOOL_INLINE Acc load(const T* from) const {
    const Acc x = simd::load<Acc>(from);
    return is_norm ? simd::magnitude(x - centre) : x;
  }
};

/// The L2 norm. A square can take all 32 bits, so its two halves are summed apart.
template <class Simd, class T>
struct IntegerL2 : ReducerTraits {
  static constexpr const char* op = "l2";
  static constexpr int registers = 2;
  using Element = T;
  using F = Floats<Simd>;
  using I = Ints<Simd>;
  using Finish = Requantizer<Simd>;
  struct Acc {
    I high, low;
  };
  /// The divisor.
  using Scale = std::int32_t;
  static constexpr Offset lanes = simd::lanes<I>;
  using Total = LaneTotals<std::int64_t, lanes>;
  static constexpr Offset capacity = 1 << 15;

  const Arithmetic& arithmetic;

  NNPOOL_INLINE explicit IntegerL2(const Arithmetic& given) : arithmetic(given) {}

  NNPOOL_INLINE static Acc identity() { return {I(0), I(0)}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return {a.high + b.high, a.low + b.low}; }
  NNPOOL_INLINE Acc load(const T* from) const {
    const I x = simd::load<I>(from) - I(arithmetic.requantization.input_zero);
    const I square = simd::multiply_low(x, x);
    if constexpr (sizeof(T) == 1) return {I(0), square};
    return {simd::shift_right_unsigned(square, 16), square & I(0xFFFF)};
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return divisor_of(arithmetic, f); }
  /// The root halves the error of the five roundings under it, and three more follow.
  NNPOOL_INLINE void store(T* to, Acc acc, Scale divisor) const {
    const Requantization& r = arithmetic.requantization;
    const F squares = simd::to_float(acc.high) * F(65536.0F) + simd::to_float(acc.low);
    const F estimate =
        Finish::saturate(simd::square_root(simd::divide(squares, simd::to_float(I(divisor)))) * F(r.ratio));
    I nearest = simd::nearest_int(estimate);
    const I doubtful = Finish::near_a_tie(estimate, nearest);
    if (NNPOOL_RARELY(simd::any(doubtful))) {
      Total total = empty_total();
      add(total, acc);
      nearest = Finish::redo(nearest, doubtful, [&](Offset i) { return round_root(r, total.lane[i], divisor); });
    }
    simd::store(to, nearest + I(r.output_zero));
  }

  NNPOOL_INLINE static Total empty_total() { return {}; }
  NNPOOL_OUTLINE static void add(Total& total, Acc acc) {
    Total high = empty_total();
    high.add(acc.high);
    total.add(acc.low);
    for (Offset i = 0; i < lanes; ++i) total.lane[i] += high.lane[i] << 16;
  }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const {
    const Requantization& r = arithmetic.requantization;
    const I nearest = Finish::redo(I(0), I(-1), [&](Offset i) { return round_root(r, total.lane[i], scale(f)); });
    simd::store(to, nearest + I(r.output_zero));
  }
};

/// ONNX Runtime's QLinearAveragePool. Every float32 operation rounds on its own, and the taps must come in
/// row-major order.
template <class Simd, class T>
struct OrderedSum : ReducerTraits {
  static constexpr const char* op = "orderedsum";
  using Element = T;
  using Acc = Floats<Simd>;
  using I = Ints<Simd>;
  /// The divisor.
  using Scale = Floats<Simd>;
  static constexpr Offset lanes = simd::lanes<Acc>;

  const Arithmetic& arithmetic;

  NNPOOL_INLINE explicit OrderedSum(const Arithmetic& given) : arithmetic(given) {}

  NNPOOL_INLINE static Acc identity() { return Acc(0.0F); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return simd::rounded(a + b); }
  NNPOOL_INLINE Acc load(const T* from) const {
    const Requantization& r = arithmetic.requantization;
    return simd::rounded(Acc(r.input_scale) * simd::to_float(simd::load<I>(from) - I(r.input_zero)));
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return simd::to_float(I(divisor_of(arithmetic, f))); }
  NNPOOL_INLINE void store(T* to, Acc acc, Scale divisor) const {
    const Requantization& r = arithmetic.requantization;
    Acc steps = simd::rounded(simd::divide(simd::rounded(simd::divide(acc, divisor)), Acc(r.output_scale)));
    // A scale near FLT_MAX can make the sum NaN. That gives the zero point, on every instruction set.
    steps = simd::select(simd::unordered(steps, steps), Acc(0.0F), steps);
    simd::store(to, simd::nearest_int(Requantizer<Simd>::saturate(steps + simd::to_float(I(r.output_zero)))));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
