// Sums, averages and Lp norms of the float types, accumulated in float32 and rounded to the element type once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/float_budget.hpp"
#include "nnpool/detail/ops/lane_totals.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// What each cell contributes.
enum class Term { value, square };

/// The sum of the cells over the divisor, or for Term::square the root of that. ops/float_budget.hpp bounds its error.
template <class Simd, class T, Term Adds = Term::value>
struct FloatSum : ReducerTraits {
  static constexpr const char* op = Adds == Term::square ? "l2" : "sum";
  using Element = T;
  using Acc = Floats<Simd>;
  using Accumulation = FloatSum;
  /// The reciprocal of the divisor.
  using Scale = Floats<Simd>;
  static constexpr Offset lanes = simd::lanes<Acc>;
  using Total = LaneTotals<double, lanes>;
  static constexpr Offset span = lanes;
  static constexpr Offset capacity = float_budget::levels;
  static constexpr bool inexact = true;
  static constexpr bool has_take = true;
  static constexpr bool stores_partials = std::is_same_v<T, float> && Adds == Term::value;

  const Arithmetic& arithmetic;

  NNPOOL_INLINE explicit FloatSum(const Arithmetic& given) : arithmetic(given) {}

  /// Adding -0 changes no bit of any number.
  NNPOOL_INLINE static Acc identity() { return Acc(-0.0F); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return simd::add_in_order(a, b); }
  NNPOOL_INLINE static Acc load(const T* from) {
    const Acc x = simd::load<Acc>(from);
    // Unfused, or the compiler could round differently in a loop and in its tail.
    if constexpr (Adds == Term::square) return simd::rounded(x * x);
    return x;
  }
  NNPOOL_INLINE static Acc take(Acc acc, const T* from) {
    if constexpr (std::is_same_v<T, float> && Adds == Term::value) return simd::add_loaded(acc, from);
    return combine(acc, load(from));
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    return Scale(1.0F / static_cast<float>(divisor_of(arithmetic, f)));
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t*, const std::int32_t* counted) const {
    return simd::divide(Scale(1.0F), simd::to_float(divisors_of(arithmetic, outer, simd::load<Ints<Simd>>(counted))));
  }
  /// Which of two NaNs an addition keeps depends on the compiler's order of operands, which may differ between a loop
  /// and its tail. Unless `adds_in_order`, one pattern for all keeps the bits the same under any split.
  NNPOOL_INLINE static Acc finish(const Acc& acc, const Scale& reciprocal) {
    const Acc mean = (Simd::adds_in_order ? acc : simd::with_one_nan(acc)) * reciprocal;
    if constexpr (Adds == Term::square) return simd::square_root(mean);
    return mean;
  }
  NNPOOL_INLINE static void store(T* to, Acc acc, Scale reciprocal) { simd::store(to, finish(acc, reciprocal)); }

  NNPOOL_INLINE static Total empty_total() { return {}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) { total.add(acc); }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const {
    store(to, narrowed(total), scale(f));
  }
  /// A total, rounded to float32.
  NNPOOL_INLINE static Acc narrowed(const Total& total) {
    Acc sums;
    simd::load_rounded(total.lane, sums);
    return simd::with_one_nan(sums);
  }

#ifdef NNPOOL_VECTOR_ISA
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) { return simd::lane_range<Acc>(begin, end); }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc kept) { return acc & kept; }

  NNPOOL_INLINE static Acc load_span(const T* from) { return load(from); }
  NNPOOL_INLINE static Acc span_mask(Offset begin, Offset end) { return mask(begin, end); }
#endif
};

/// A sum, an L1 norm or an L2 norm, as the problem says: one general kernel serves all three.
template <class Simd, class T>
struct AnyFloatSum : FloatSum<Simd, T> {
  static constexpr const char* op = "norm";
  using Sum = FloatSum<Simd, T>;
  using Squares = FloatSum<Simd, T, Term::square>;
  using Acc = typename Sum::Acc;
  using Sum::Sum;
  static constexpr bool has_take = false;
  static constexpr bool stores_partials = false;

  NNPOOL_INLINE Acc load(const T* from) const {
    const Acc x = Sum::load(from);
    const Reduction reduction = this->arithmetic.reduction;
    return reduction == Reduction::sum ? x : reduction == Reduction::l1 ? simd::magnitude(x) : simd::rounded(x * x);
  }
  NNPOOL_OUTLINE void store(T* to, Acc acc, typename Sum::Scale reciprocal) const {
    if (this->arithmetic.reduction == Reduction::l2) {
      Squares::store(to, acc, reciprocal);
    } else {
      Sum::store(to, acc, reciprocal);
    }
  }
  NNPOOL_INLINE void store_total(T* to, const typename Sum::Total& total, const Footprint& f) const {
    store(to, Sum::narrowed(total), this->scale(f));
  }
};

/// The norm for any p, one output at a time, in double: the root multiplies the error of the sum by 1 / p.
template <class T>
struct PowerSum : ReducerTraits {
  static constexpr const char* op = "lp";
  using Element = T;
  /// The sum of (|x| / largest)^p, which neither overflows nor underflows however large p is.
  struct Acc {
    double largest, powers;
  };
  /// The divisor.
  using Scale = double;
  static constexpr Offset lanes = 1;

  const Arithmetic& arithmetic;

  NNPOOL_INLINE explicit PowerSum(const Arithmetic& given) : arithmetic(given) {}

  NNPOOL_INLINE static Acc identity() { return {0, 0}; }
  NNPOOL_INLINE static Acc load(const T* from) {
    return {static_cast<double>(simd::magnitude(simd::load<simd::SingleFloat>(from)).value), 1};
  }
  NNPOOL_INLINE Acc combine(Acc a, Acc b) const {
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
    simd::store(to, simd::SingleFloat(static_cast<float>(norm)));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
