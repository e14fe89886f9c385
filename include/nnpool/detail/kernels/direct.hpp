// Channels-last, small windows: lanes are channels, and each output is loaded from a list of its taps.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Any window of up to `most_listed_taps`, two vectors' worth of accumulators at a time.
template <class R>
struct Listed {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  static constexpr int width = 2 * simd::vector_bytes / sizeof(Acc);
  static_assert(most_listed_taps <= R::capacity);

  static bool reduce(const Problem& p, const Job& job, const Pixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(pixels.footprint);
    const Offset channels = length(job.box.channels);
    const Offset last = channels - lanes;
    const Offset* const end = pixels.taps + pixels.tap_count;
    const Offset* const pairs = pixels.taps + pixels.tap_count % 2;
    NanWatch<R> watch;
    for (Offset pixel = 0; pixel < pixels.count; ++pixel) {
      const T* const input = static_cast<const T*>(job.input) + pixel * window_step(p.x);
      T* const output = static_cast<T*>(job.output) + pixels.output + pixel * p.x.output_step;
      // The last vectors overlap those before them.
      for (Offset left = channels; left > 0; left -= width * lanes) {
        const Offset at[] = {smaller(channels - left, last), last - larger<Offset>(left - 2 * lanes, 0)};
        const T* const from[] = {input + at[0], input + at[1]};
        Acc acc[] = {R::identity(), R::identity()};
        if (pairs != pixels.taps) {
          NNPOOL_UNROLL
          for (int i = 0; i < width; ++i) acc[i] = R::load(from[i] + pixels.taps[0]);
          watch_all<width>(watch, acc);
        }
        NNPOOL_KEEP_ROLLED
        for (const Offset* tap = pairs; tap != end; tap += 2) {
          NNPOOL_UNROLL
          for (int i = 0; i < width; ++i) {
            const Acc v[] = {R::load(from[i] + tap[0]), R::load(from[i] + tap[1])};
            acc[i] = R::combine(acc[i], reduce_loaded<2>(watch, v));
          }
        }
        NNPOOL_UNROLL
        for (int i = 0; i < width; ++i) reducer.store(output + at[i], acc[i], scale);
      }
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) { return p.channels >= lanes && p.taps <= most_listed_taps; }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_alike(p, job, reduce); }
};

/// Windows of up to four taps, and whole ones of eight: the list is in registers, and each output is one unrolled tree
/// of loads.
template <class R>
struct Direct {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  template <int Count>
  NNPOOL_INLINE static void reduce_taps(const Problem& p, const Job& job, const Pixels& pixels, const R& reducer,
                                        const typename R::Scale& scale, NanWatch<R>& watch) {
    const Offset input_step = window_step(p.x);
    const Offset output_step = p.x.output_step;
    const Offset last = length(job.box.channels) - lanes;
    T* const output = static_cast<T*>(job.output) + pixels.output;
    Array<const T*, Count> taps;
    NNPOOL_UNROLL
    for (int i = 0; i < Count; ++i) taps[i] = static_cast<const T*>(job.input) + pixels.taps[i];
    const auto one_vector = [&](Offset from, Offset to) NNPOOL_ALWAYS_INLINE {
      Array<Acc, Count> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Count; ++i) v[i] = R::load(taps[i] + from);
      reducer.store(output + to, reduce_loaded<Count>(watch, v), scale);
    };
    for (Offset left = pixels.count, from = 0, to = 0; left > 0; --left, from += input_step, to += output_step) {
      NNPOOL_KEEP_ROLLED
      for (Offset c = 0; c < last; c += lanes) one_vector(from + c, to + c);
      one_vector(from + last, to + last);
    }
  }

  static bool reduce(const Problem& p, const Job& job, const Pixels& pixels) {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(pixels.footprint);
    NanWatch<R> watch;
    if (pixels.tap_count == 4) {
      reduce_taps<4>(p, job, pixels, reducer, scale, watch);
    } else if (pixels.tap_count == 8) {
      reduce_taps<8>(p, job, pixels, reducer, scale, watch);
    } else if (pixels.tap_count == 3) {
      reduce_taps<3>(p, job, pixels, reducer, scale, watch);
    } else if (pixels.tap_count == 2) {
      reduce_taps<2>(p, job, pixels, reducer, scale, watch);
    } else {
      reduce_taps<1>(p, job, pixels, reducer, scale, watch);
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;
  static bool suits(const Problem& p) {
    return p.channels >= lanes &&
           (p.taps <= 4 || (p.taps == 8 && is_all_interior(p.z) && is_all_interior(p.y) && is_all_interior(p.x)));
  }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_alike(p, job, reduce); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
