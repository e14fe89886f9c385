// Sums and averages of bfloat16, a full vector of cells at a time. Vector back ends only.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/bundle.hpp"
#include "nnpool/detail/ops/float_sum.hpp"
#include "nnpool/detail/ops/pair_sums.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// A bfloat16 is the upper half of a float. So the even cells and the odd ones widen into a register each, and come
/// together again at the store, with no shuffle. Only lanes that hold channels can be in such an order.
template <class Simd>
struct BfloatSum : ReducerTraits {
  using Part = FloatSum<Simd, bfloat16>;
  static constexpr const char* op = Part::op;
  static constexpr int registers = 2;
  static constexpr Offset lanes = 2 * Part::lanes;
  static constexpr Offset capacity = Part::capacity;
  static constexpr bool inexact = true;
  static constexpr bool converts = true;
  using Element = bfloat16;
  using F = Floats<Simd>;
  using Acc = Bundle<F, 2>;
  using Scale = typename Part::Scale;

  Part part;

  NNPOOL_INLINE explicit BfloatSum(const Arithmetic& given) : part(given) {}

  NNPOOL_INLINE static Acc identity() { return {Part::identity(), Part::identity()}; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) {
    return {Part::combine(a.part[0], b.part[0]), Part::combine(a.part[1], b.part[1])};
  }
  NNPOOL_INLINE static Acc load(const bfloat16* from) {
    const simd::I16 cells = simd::in_register(simd::load<simd::I16>(reinterpret_cast<const std::int16_t*>(from)));
    return {even_bfloats(cells), odd_bfloats(cells)};
  }

  NNPOOL_INLINE Scale scale(const Footprint& f) const { return part.scale(f); }
  NNPOOL_INLINE void store(bfloat16* to, Acc acc, Scale reciprocal) const {
    const auto rounded = [&](F sums) NNPOOL_ALWAYS_INLINE {
      const F means = part.finish(sums, reciprocal);
      return Part::has_exact_nans ? simd::round_to_top(simd::reinterpret<simd::I32>(means))
                                  : simd::round_any_to_top(means);
    };
    simd::store(reinterpret_cast<std::int16_t*>(to), pair_bfloats(rounded(acc.part[0]), rounded(acc.part[1])));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
