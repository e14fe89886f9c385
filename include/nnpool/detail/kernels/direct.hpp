// Channels-last, windows of up to nine taps: lanes are channels, and each output is one unrolled tree of loads.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Direct {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  /// `Count` taps, and if `More` then those that remain, one by one.
  template <int Count, bool More = false>
  static bool reduce(const Problem& p, const Job& job, const Pixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(pixels.footprint);
    const Offset input_step = window_step(p.x);
    const Offset output_step = p.x.output_step;
    const Offset last = length(job.box.channels) - lanes;
    T* const output = static_cast<T*>(job.output) + pixels.output;
    Array<const T*, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = static_cast<const T*>(job.input) + pixels.taps[i];
    NanWatch<R> watch;
    const auto one_vector = [&](Offset from, Offset to) NNPOOL_ALWAYS_INLINE {
      Array<Acc, Count> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Count; ++i) v[i] = reducer.load(taps[i] + from);
      Acc acc = reduce_loaded<Count>(watch, v);
      NNPOOL_KEEP_ROLLED
      for (Offset i = Count; i < (More ? pixels.tap_count : 0); ++i) {
        const Acc loaded = reducer.load(static_cast<const T*>(job.input) + pixels.taps[i] + from);
        watch.see(loaded);
        acc = R::combine(acc, loaded);
      }
      reducer.store(output + to, acc, scale);
    };
    for (Offset left = pixels.count, from = 0, to = 0; left > 0; --left, from += input_step, to += output_step) {
      // The last vector overlaps the one before it. A short body is worth a second copy, for a plainer loop.
      if constexpr (Count <= 4 && !More) {
        NNPOOL_KEEP_ROLLED
        for (Offset c = 0; c < last; c += lanes) one_vector(from + c, to + c);
        one_vector(from + last, to + last);
      } else {
        for (Offset c = 0; c < last + lanes; c += lanes) one_vector(from + smaller(c, last), to + smaller(c, last));
      }
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes && p.taps <= most_listed_taps; }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr Visit<Pixels> by_count[most_listed_taps] = {reduce<1>,       reduce<2>,       reduce<3>,
                                                                 reduce<4>,       reduce<5, true>, reduce<5, true>,
                                                                 reduce<5, true>, reduce<8, true>, reduce<8, true>};
    return for_each_alike(p, job, by_count);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
