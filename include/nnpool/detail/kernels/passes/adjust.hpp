// A second pass over finished outputs, for the rescaling of a max and for the clamp. Both are monotonic, so they
// commute with the rounding before them, and the other kernels' inner loops are spared them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/common/traverse.hpp"
#include "nnpool/detail/ops/extremum.hpp"
#include "nnpool/detail/ops/int_sum32.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class Simd, class T>
struct Adjust {
  /// Applies step(pointer), which changes `Lanes` elements in place, to each of `count`.
  template <Offset Lanes, class Step>
  NNPOOL_INLINE static void transform(T* values, Offset count, const Step& step) {
    for (; count >= Lanes; count -= Lanes, values += Lanes) step(values);
    if (Lanes == 1 || count == 0) return;
    Array<T, Lanes> staged = {};
    copy_elements(staged, values, count);
    step(staged);
    copy_elements(values, staged, count);
  }

  static void clamp(const Arithmetic& arithmetic, T* values, Offset count) {
    using Lane = std::conditional_t<Simd::is_vector && std::is_integral_v<T>, T, WideLane<T>>;
    using V = Vec<Simd, Lane>;
    const V low(static_cast<Lane>(arithmetic.clamp_min));
    const V high(static_cast<Lane>(arithmetic.clamp_max));
    transform<simd::lanes<V>>(values, count, [&](T* at) NNPOOL_ALWAYS_INLINE {
      const V x = simd::load<V>(at);
      if constexpr (std::is_integral_v<T>) {
        simd::store(at, simd::min(simd::max(x, low), high));
      } else {
        simd::store(at, simd::select(simd::greater(x, high), high, simd::select(simd::greater(low, x), low, x)));
      }
    });
  }

  static void rescale(const Arithmetic& arithmetic, T* values, Offset count) {
    using R = IntSum32<Simd, T>;
    const R reducer(arithmetic);
    const typename R::Scale scale = reducer.scale({{1, 1, 1}, 1});
    transform<R::lanes>(values, count, [&](T* at) NNPOOL_ALWAYS_INLINE { reducer.store(at, R::load(at), scale); });
  }

  NNPOOL_OUTLINE static void adjust(const Arithmetic& arithmetic, T* values, Offset count) {
    if constexpr (std::is_integral_v<T>) {
      if (arithmetic.rescales_max) rescale(arithmetic, values, count);
    }
    if (arithmetic.clamps) clamp(arithmetic, values, count);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const Box& box = job.box;
    T* const output = static_cast<T*>(job.output) + box.channels.begin;
    const Offset channels = length(box.channels);
    const Offset all_pixels = length(box.planes) * length(box.z) * length(box.y) * length(box.x);
    const Offset first = output_offset(p, box.planes.begin, box.z.begin, box.y.begin, box.x.begin);
    const Offset last = output_offset(p, box.planes.end - 1, box.z.end - 1, box.y.end - 1, box.x.end - 1);
    // A box that spans no more elements than it holds is one unbroken run.
    if (last - first == (all_pixels - 1) * channels) {
      adjust(p.arithmetic, output + first, all_pixels * channels);
      return false;
    }
    const Offset pixels = p.x.output_step == channels ? length(box.x) : 1;
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for_each_output_row(p, box, [&](const Cells&, Offset z, Offset y) {
        for (Offset x = box.x.begin; x < box.x.end; x += pixels) {
          adjust(p.arithmetic, output + output_offset(p, plane, z, y, x), pixels * channels);
        }
      });
    }
    return false;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
