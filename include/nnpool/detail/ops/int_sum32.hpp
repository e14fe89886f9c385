// Sums, averages and L1 norms of the integer types, in 32-bit lanes. byte_sum16.hpp has narrower lanes, and
// int_sum64.hpp wider ones.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/ops/divisor.hpp"
#include "nnpool/detail/ops/finish/clamp.hpp"
#include "nnpool/detail/ops/finish/requantize.hpp"
#include "nnpool/detail/ops/lane_totals.hpp"
#include "nnpool/detail/ops/reducer.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The accumulation of any sum of integers, in lanes of type `Lane`.
template <class Simd, class Lane>
struct AddedInts : ReducerTraits {
  using Acc = Vec<Simd, Lane>;
  using Accumulation = AddedInts;
  static constexpr Offset lanes = simd::lanes<Acc>;
  static constexpr bool converts = true;
  static constexpr bool slow_finish = true;

  NNPOOL_INLINE static Acc identity() { return Acc(0); }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return a + b; }

#ifdef NNPOOL_VECTOR_ISA
  NNPOOL_INLINE static Acc mask(Offset begin, Offset end) { return simd::lane_range<Acc>(begin, end); }
  NNPOOL_INLINE static Acc keep(Acc acc, Acc kept) { return acc & kept; }
#endif
};

/// Sums stored values, and takes the zero points away at the finish. `Bias` is for a reducer that derives from this one
/// and loads each cell raised by that much.
template <class Simd, class T, std::int32_t Bias = 0>
struct IntSum32 : AddedInts<Simd, std::int32_t> {
  static constexpr const char* op = "sum32";
  using Element = T;
  using Reading = IntSum32;
  using Acc = Ints<Simd>;
  using Finish = Requantizer<Simd>;
  using Scale = typename Finish::Scale;
  using Total = LaneTotals<std::int64_t, simd::lanes<Acc>>;
  /// A cell less its zero point is below 2^8 or 2^16 in size, so this many fit 31 bits.
  static constexpr Offset capacity = sizeof(T) == 1 ? 1 << 22 : 1 << 15;

  const Arithmetic& arithmetic;
  /// What a cell that stands for 0 adds to the sum.
  std::int32_t zero;
  Clamp<Acc> clamp;

  NNPOOL_INLINE explicit IntSum32(const Arithmetic& given)
      : arithmetic(given), zero(given.requantization.input_zero + Bias), clamp(given) {}

  NNPOOL_INLINE static Acc load(const T* from) { return simd::load<Acc>(from); }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return Finish::scale(arithmetic, zero, f); }
  NNPOOL_INLINE Scale scale(const Footprint& outer, const std::int32_t* cells, const std::int32_t* counted) const {
    return Finish::scale(arithmetic, zero, outer, cells, counted);
  }
  NNPOOL_INLINE void store(T* to, Acc acc, const Scale& factors) const {
    simd::store(to, clamp(Finish::template finish<false>(arithmetic.requantization, acc, factors)));
  }

  /// Stores `Count` neighbouring vectors of a byte type, if estimates settle them all. scale_of(i) gives each's Scale.
  template <int Count, class ScaleOf>
  NNPOOL_INLINE bool store_estimates(T* to, const Acc* sums, const ScaleOf& scale_of) const {
    if (sizeof(T) > 1 || !Simd::is_vector || !arithmetic.requantization.estimates_bytes) return false;
    const Acc output_zero(arithmetic.requantization.output_zero);
    Floats<Simd> furthest(0.0F);
    Array<Acc, Count> results;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) results[i] = Finish::estimate(output_zero, sums[i], scale_of(i), furthest);
    if (NNPOOL_RARELY(Finish::is_doubtful(furthest))) return false;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) simd::store(to + i * IntSum32::lanes, clamp(results[i]));
    return true;
  }

  NNPOOL_INLINE static Total empty_total() { return {}; }
  NNPOOL_INLINE static void add(Total& total, Acc acc) { total.add(acc); }
  NNPOOL_INLINE void store_total(T* to, const Total& total, const Footprint& f) const {
    simd::store(to, clamp(Finish::finish_wide(arithmetic, zero, total.lane, f)));
  }
};

/// The L1 norm takes the zero point from each cell as it loads it.
template <class Simd, class T>
struct IntegerL1 : IntSum32<Simd, T> {
  static constexpr const char* op = "l1";
  static constexpr bool is_rare = true;
  using Reading = IntegerL1;
  using Acc = Ints<Simd>;
  Acc centre;

  NNPOOL_INLINE explicit IntegerL1(const Arithmetic& given) : IntSum32<Simd, T>(given), centre(this->zero) {
    this->zero = 0;
  }
  NNPOOL_INLINE Acc load(const T* from) const { return simd::magnitude(simd::load<Acc>(from) - centre); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
