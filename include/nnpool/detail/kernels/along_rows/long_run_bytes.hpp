// The fast path of long_run.hpp for the commonest of all layers: means of planes of up to 256 bytes. Their sums fit 16
// bits, so they fold with cheaper instructions and are divided without floats.
#pragma once

#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/kernels/common/window.hpp"
#include "nnpool/detail/ops/run_sum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Does what LongRun::reduce_groups does, where Requantization::word_division holds. `last` and `rest` are those of its
/// Shape.
template <class T>
NNPOOL_OUTLINE void store_byte_means(const Problem& p, const Footprint& footprint, const T* input, Offset last,
                                     simd::U8 rest, Offset groups, T* output) {
  NNPOOL_ASSERT(cells_of(footprint) <= most_bytes_in_word);
  using Sums = RunSum<simd::Native, T>;
  using Division = Divide16<simd::Native, T, false, 0>;
  using simd::I32;
  constexpr Offset lanes = Sums::lanes;
  const Division division(p.arithmetic.requantization);
  const typename Division::Scale scale = division.scale(footprint);
  const Clamp<I32> clamp(p.arithmetic);
  const Offset step = p.input_plane_step;
  for (; groups > 0; --groups, input += lanes * step, output += lanes) {
    Array<I32, lanes> sums;
    const auto for_each_plane = [&](const T* first, const auto& take) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < lanes; i += 2) {
        first = as_base(i == 0 ? first : first + 2 * step);
        take(sums[i], first);
        take(sums[i + 1], first + step);
      }
    };
    for_each_plane(input + last,
                   [&](I32& sum, const T* from) NNPOOL_ALWAYS_INLINE { sum = Sums::load_span(from, rest); });
    NNPOOL_KEEP_ROLLED
    for (Offset at = 0; at < last; at += Sums::span) {
      for_each_plane(input + at, [](I32& sum, const T* from) NNPOOL_ALWAYS_INLINE { sum += Sums::load_span(from); });
    }
    Array<I32, lanes / 4> quads;
    NNPOOL_UNROLL
    for (int i = 0; i < lanes; i += 4) {
      quads[i / 4] = simd::add_neighbours(simd::add_neighbours(sums[i], sums[i + 1]),
                                          simd::add_neighbours(sums[i + 2], sums[i + 3]));
    }
    const I32 totals = simd::fold<lanes / 4, 4>(quads, [](I32 a, I32 b) NNPOOL_ALWAYS_INLINE { return a + b; });

    // Each total is in the lower word of its lane. What the upper words become is masked away.
    const auto means =
        simd::reinterpret<I32>(division.divide(simd::reinterpret<simd::I16>(totals), scale, scale.has_ties));
    simd::store(output, clamp((means & I32(0xFF)) - I32(unsigned_bias<T>)));
  }
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
