// Turns the outputs of a max or a min into float32, in place. planning/widening.hpp has the overview.
#pragma once

#include <type_traits>

#include "nnpool/detail/ops/finish/dequantize.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// WideningTable::widen. It goes backward, so that each store covers only elements that have been read. They are read
/// as bytes, since the same memory is written as floats.
template <class Simd, class T>
void widen_in_place(const Arithmetic& arithmetic, void* run, Offset count) noexcept {
  constexpr Offset lanes = simd::lanes<Floats<Simd>>;
  const Dequantizer<Simd> real(arithmetic, arithmetic.requantization.input_zero);
  const auto widen = [&](const T* from, float* to) NNPOOL_ALWAYS_INLINE {
    if constexpr (std::is_integral_v<T>) {
      real.store_steps(to, simd::to_float(simd::load<Ints<Simd>>(from) - Ints<Simd>(real.zero)));
    } else {
      simd::store(to, real.clamp(simd::load<Floats<Simd>>(from)));
    }
  };
  const T* const narrow = static_cast<const T*>(run);
  auto* const floats = static_cast<float*>(run);
  Offset at = count & -lanes;
  if (at < count) {
    Array<T, lanes> last = {};
    Array<float, lanes> widened;
    copy_few<lanes>(last, narrow + at, count - at);
    widen(last, widened);
    copy_few<lanes>(floats + at, widened, count - at);
  }
  while (at > 0) {
    at -= lanes;
    Array<T, lanes> cells;
    copy_elements(cells, narrow + at, lanes);
    widen(cells, floats + at);
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
