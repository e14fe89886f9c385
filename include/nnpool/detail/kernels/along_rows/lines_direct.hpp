// Fewer channels than lanes, dense, with unpadded windows of up to four taps. One shifted load for each tap gives the
// stride-1 results straight from the tensor, and one shuffle packs those that the stride wants. Loads and stores run
// on past a row; lines_direct_driver.hpp keeps them inside the tensors.
#pragma once

#include "nnpool/detail/kernels/along_rows/lines_direct_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct LinesDirect : Divisible {
  static constexpr Name name = Name(R::op, "_lines_direct");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// Most sums of one cell are planned as a max.
  static constexpr int least_taps = R::idempotent ? 1 : 2;

  struct Finish {
    R reducer;
    typename R::Scale scale;
    simd::Picker<Acc> pick;
  };

  template <int Count>
  static bool reduce(const void* context, const PackedRows& rows, const void* input, void* output) {
    const Finish finish = *static_cast<const Finish*>(context);
    const Offset input_step = rows.input_step;
    const Offset output_step = rows.output_step;
    const bool picks = rows.picks;
    Array<Offset, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = i == 0 ? 0 : rows.taps[i];
    NanWatch<R> watch;
    for (Offset row = 0; row < rows.count; ++row) {
      const T* from = static_cast<const T*>(input) + row * rows.input_pitch;
      T* to = static_cast<T*>(output) + row * rows.output_pitch;
      NNPOOL_KEEP_ROLLED
      for (Offset left = rows.vectors; left > 0; --left, from = as_base(from + input_step), to += output_step) {
        Array<Acc, Count> v;
        NNPOOL_UNROLL
        for (int i = 0; i < Count; ++i) v[i] = R::load(from + taps[i]);
        const Acc all = reduce_loaded<Count>(watch, v);
        finish.reducer.store(to, picks ? finish.pick(all) : all, finish.scale);
      }
    }
    return watch.fired();
  }

  static bool pays(const Problem& p) {
    // A long stride throws most lanes away, and their share of a slow finish, so many planes are better transposed.
    if (p.x.stride > (R::slow_finish && p.channels < lanes / 2 ? 2 : 3) && p.planes >= lanes) return false;
    // Whole rows are quicker copied.
    if (p.taps == 1 && p.x.stride == 1) return false;
    // On short rows most of its lanes are idle.
    if (p.x.input * p.channels < lanes / 2) return false;
    return p.input_plane_step >= least_direct_plane_bytes / Offset{sizeof(T)} ||
           p.x.output * p.channels >= least_direct_row_vectors * lanes;
  }

  /// A vector must hold several windows. Only floats are quick enough to pick from a stride of 3.
  static bool gains_by_width(const Problem& p) {
    const bool has_several = (p.x.stride + std::int64_t{1}) * p.channels <= lanes;
    return p.x.input * p.channels > 2 * lanes && (sizeof(T) == 4 ? has_several : p.x.stride <= 2);
  }

  static bool suits(const Problem& p) {
    return p.channels < lanes && p.dense_input && p.dense_output && p.taps >= least_taps &&
           p.taps <= most_packed_taps && p.plain_windows && p.x.output > 1;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const Offset step = elements_per_vector(p.channels, p.x.stride, lanes);
    const bool picks = p.x.stride > 1 && step > p.channels;
    const R reducer(p.arithmetic);
    const Finish finish = {reducer, reducer.scale(p.full_footprint), {p.channels, p.x.stride, picks ? step : 0}};
    const auto loop = p.taps == 4 ? reduce<4> : p.taps == 3 ? reduce<3> : p.taps == 2 ? reduce<2> : reduce<least_taps>;
    return for_each_packed_row(p, job, {loop, &finish, lanes, sizeof(T), step, picks});
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
