// Sums and norms of the integer types in one lane of 64 bits, which no window can overflow.
#pragma once

#include <cstdint>

#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

struct AddedInt64 : ReducerTraits {
  using Acc = std::int64_t;
  using Accumulation = AddedInt64;
  static constexpr Offset lanes = 1;
  static constexpr bool is_rare = true;

  NNPOOL_INLINE static Acc identity() { return 0; }
  NNPOOL_INLINE static Acc combine(Acc a, Acc b) { return a + b; }
};

template <class T, Term Adds>
struct IntSum64 : AddedInt64 {
  static constexpr const char* op = Adds == Term::value ? "sum64" : Adds == Term::magnitude ? "l1in64" : "l2in64";
  static constexpr bool is_rare = Adds != Term::square;
  using Element = T;
  using Reading = IntSum64;
  using Scale = Footprint;

  const Arithmetic& arithmetic;
  std::int32_t centre;

  NNPOOL_INLINE explicit IntSum64(const Arithmetic& given)
      : arithmetic(given), centre(given.requantization.input_zero) {}

  NNPOOL_INLINE Acc load(const T* from) const {
    const Acc x = *from - centre;
    return Adds == Term::square ? x * x : Adds == Term::magnitude && x < 0 ? -x : x;
  }

  NNPOOL_INLINE static Scale scale(const Footprint& f) { return f; }
  NNPOOL_INLINE void store(T* to, Acc sum, const Footprint& f) const {
    const Requantization& r = arithmetic.requantization;
    const simd::SingleInt result = Adds == Term::square
                                       ? simd::SingleInt(round_root(r, sum, divisor_of(arithmetic, f)) + r.output_zero)
                                       : Requantizer<simd::Portable>::finish_wide(arithmetic, 0, &sum, f);
    simd::store(to, Clamp<simd::SingleInt>(arithmetic)(result));
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
