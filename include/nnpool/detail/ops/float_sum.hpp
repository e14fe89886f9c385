// Sums, averages and the L1 and L2 norms of the float types, accumulated in float32 and rounded to the element type
// once.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/finish/clamp.hpp"
#include "nnpool/detail/ops/float_budget.hpp"
#include "nnpool/detail/ops/lane_totals.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The accumulation of any sum of floats.
template <class Simd>
struct AddedFloats : ReducerTraits {
  using Acc = Floats<Simd>;
  using Accumulation = AddedFloats;
  static constexpr Offset lanes = simd::lanes<Acc>;
  using Total = LaneTotals<double, lanes>;
  static constexpr Offset span = lanes;
  static constexpr Offset capacity = float_budget::levels;
  static constexpr bool inexact = true;

  /// Adding -0 changes no bit of any number.
  NNPOOL_INLINE static Acc identity() { return Acc(-0.0F); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return simd::add_in_order(a, b); }

  NNPOOL_INLINE static Total empty_total() { return {}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) { total.add(acc); }
  NNPOOL_INLINE static Acc narrowed(const Total& total) {
    Acc sums;
    simd::load_rounded(total.lane, sums);
    return simd::select(simd::unordered(sums, sums), simd::reinterpret<Acc>(Ints<Simd>(0x7FC00000)), sums);
  }

#ifdef NNPOOL_VECTOR_ISA
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) { return simd::lane_range<Acc>(begin, end); }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc kept) { return acc & kept; }
  NNPOOL_INLINE static Acc span_mask(Offset begin, Offset end) { return mask(begin, end); }
#endif
};

/// What every finish of a float sum starts with: the division by each window's divisor.
template <class Simd>
struct FloatMean : AddedFloats<Simd> {
  using Acc = Floats<Simd>;
  /// 1 / divisor.
  using Scale = Floats<Simd>;

  const Arithmetic& arithmetic;
  Clamp<Acc> clamp;

  NNPOOL_INLINE explicit FloatMean(const Arithmetic& given) : arithmetic(given), clamp(given) {}

  NNPOOL_INLINE Scale scale(const Footprint& f) const {
    return Scale(1.0F / static_cast<float>(divisor_of(arithmetic, f)));
  }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t*, const std::int32_t* counted) const {
    return simd::divide(Scale(1.0F), simd::to_float(divisors_of(arithmetic, outer, simd::load<Ints<Simd>>(counted))));
  }
  /// Which of two NaNs an addition keeps depends on the compiler's order of operands, which may differ between a loop
  /// and its tail. Unless `adds_in_order`, one pattern for all keeps the bits the same under any split.
  NNPOOL_INLINE static Acc mean(Acc acc, Scale reciprocal) {
    return (Simd::adds_in_order ? acc : simd::with_one_nan(acc)) * reciprocal;
  }
};

template <class Simd, class T, Term Adds = Term::value>
struct FloatSum : FloatMean<Simd> {
  static constexpr const char* op = op_of<Adds>;
  static constexpr bool has_take = true;
  static constexpr bool adds_beside_loads = std::is_same_v<T, float16> && Adds == Term::value;
  static constexpr bool stores_partials = std::is_same_v<T, float> && Adds == Term::value;
  static constexpr bool converts = !stores_partials;
  static constexpr bool is_rare = Adds == Term::magnitude;
  /// Where additions keep their NaNs, each is a cell's own or the plain one that arithmetic makes, and so fits T.
  static constexpr bool has_exact_nans = Simd::adds_in_order;
  using Element = T;
  using Reading = FloatSum;
  using Acc = Floats<Simd>;
  using Scale = Floats<Simd>;
  using FloatMean<Simd>::FloatMean;

  NNPOOL_INLINE static Acc load(const T* from) {
    const Acc x = simd::load<Acc>(from);
    // Unfused, or the compiler could round differently in a loop and in its tail.
    if constexpr (Adds == Term::square) return simd::rounded(x * x);
    if constexpr (Adds == Term::magnitude) return simd::magnitude(x);
    return x;
  }
  NNPOOL_INLINE static Acc load_span(const T* from) { return load(from); }
  NNPOOL_INLINE static Acc take(Acc acc, const T* from) {
    if constexpr (stores_partials) return simd::add_loaded(acc, from);
    if constexpr (adds_beside_loads) return simd::add_beside_conversions(acc, load(from));
    return FloatSum::combine(acc, load(from));
  }

  NNPOOL_INLINE Acc finish(const Acc& acc, const Scale& reciprocal) const {
    const Acc mean = this->mean(acc, reciprocal);
    return this->clamp(Adds == Term::square ? simd::square_root(mean) : mean);
  }
  NNPOOL_INLINE void store(T* to, Acc acc, Scale reciprocal) const {
    if constexpr (has_exact_nans) {
      simd::store_with_exact_nans(to, finish(acc, reciprocal));
    } else {
      simd::store(to, finish(acc, reciprocal));
    }
  }
  NNPOOL_INLINE void store_total(T* to, const typename FloatSum::Total& total, const Footprint& f) const {
    store(to, this->narrowed(total), this->scale(f));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
