// The pass of stream.hpp with no tile and no driver, for unpadded windows that one accumulator holds. Small global
// pools are among them. Such windows are so quick that the calls of a driver would show.
#pragma once

#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/kernels/common/cache_use.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct StreamUntiled : Divisible {
  static constexpr Name name = Name(R::op, "_stream_untiled");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// A chain of additions waits for nothing but memory, which serves four neighbouring cache lines faster than two.
  static constexpr int width = (R::has_take && simd::vector_bytes < cache_line_bytes ? 2 : 1) * Stream<R>::width;
  /// The channels that one pass takes.
  static constexpr Offset pass = width * lanes;

  template <int Width>
  NNPOOL_INLINE static void pool(const T* from, const Chunk& window, const R& reducer, const typename R::Scale& scale,
                                 T* to, NanWatch<R>& watch) {
    Array<Acc, Width> acc;
    Stream<R>::template reduce_vectors<Width>(watch, from, window, acc);
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) reducer.store(to + i * lanes, acc[i], scale);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(p.full_footprint);
    const Box& box = job.box;
    const Chunk window = {p.y.kernel, p.y.tap_step, p.x.kernel, p.x.tap_step, true};
    const Offset channels = length(box.channels);
    NNPOOL_ASSERT(channels >= lanes);
    NanWatch<R> watch;
    for_each_plain_slice(p, box, [&](Offset input, Offset output) NNPOOL_ALWAYS_INLINE {
      for (Offset rows = length(box.y); rows > 0; --rows, input += p.y.window_step, output += p.y.output_step) {
        for (Offset x = 0; x < length(box.x); ++x) {
          const T* const from = static_cast<const T*>(job.input) + input + x * p.x.window_step;
          T* const to = static_cast<T*>(job.output) + output + x * p.x.output_step;
          Offset c = 0;
          for (; c + pass <= channels; c += pass) pool<width>(from + c, window, reducer, scale, to + c, watch);
          if constexpr (Stream<R>::has_half_passes) {
            for (; c + 2 * lanes <= channels; c += 2 * lanes) pool<2>(from + c, window, reducer, scale, to + c, watch);
          }
          // The last vector overlaps the one before it.
          for (; c < channels; c += lanes) {
            const Offset at = smaller(c, channels - lanes);
            pool<1>(from + at, window, reducer, scale, to + at, watch);
          }
        }
      }
    });
    return watch.fired();
  }

  static constexpr Offset channel_bytes = pass * sizeof(T);
  static Granules granules(const Problem&, Notes&) noexcept {
    return {1, 1, 1, 1, larger(channel_bytes, channel_granule_bytes)};
  }

  /// Whether a pass takes single cache lines that fall in a few of the cache's sets.
  static bool crowds_sets(const Problem& p) {
    return channel_bytes <= cache_line_bytes && p.x.tap_step % (crowded_pixel_bytes / 2 / Offset{sizeof(T)}) == 0;
  }

  static bool pays(const Problem& p) {
    if (overlaps(p.y) || overlaps(p.x) || needs_reading_in_order(p, sizeof(T))) return false;
    // The general kernel rescales a few bytes more cheaply.
    if (R::byte_load == ByteLoad::full && !p.arithmetic.requantization.word_division) return p.taps > 4;
    const bool is_small_square = p.taps <= most_relisted_taps && p.y.kernel > 1 && p.x.kernel > 1 && p.x.dilation == 1;
    return !is_small_square || p.x.output == 1 || p.channels < pass;
  }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, lanes); }

  static bool suits(const Problem& p) {
    const bool fits = R::inexact ? float_budget::group_levels + p.y.kernel * float_budget::row_levels(p.x.kernel) <=
                                       float_budget::levels
                                 : p.taps <= R::capacity;
    // Many pixels, each far from the last, are better read in order.
    const Offset most_taps = p.x.tap_step > Offset{distant_pixel_bytes / sizeof(T)} ? most_listed_taps
                             : crowds_sets(p)                                       ? crowded_window_pixels
                                                                                    : most_untiled_taps;
    // A single vector has few loads in flight, unless it is a whole cache line.
    const Offset least_channels = simd::vector_bytes < cache_line_bytes ? pass : lanes;
    return p.channels >= least_channels && p.z.kernel == 1 && is_all_interior(p.z) && is_all_interior(p.y) &&
           is_all_interior(p.x) && p.taps <= most_taps && fits;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
