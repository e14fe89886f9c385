// Global sums of dense channels-last integers, where a pixel is no whole number of vectors, or only one. The loop of
// stream.hpp takes a group of pixels as one wide pixel, so that no lane is wasted and no load straddles two cache
// lines. The pixels of the group are added to each other at the end.
//
//   pixels of 24 channels   |  0  |  1  |  2  |  3  |
//   vectors of 32 lanes     |   0   |   1   |   2   |
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/across_channels/stream.hpp"
#include "nnpool/detail/ops/byte_sum16.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// `R` is a ByteSum16 of full vectors or an IntSum32, since the folds rely on the layout of its Total.
template <class R>
struct StreamGrouped : Divisible {
  static constexpr Name name = Name(R::op, "_stream_grouped");
  static constexpr bool sums_words = R::byte_load == ByteLoad::full;
  using T = typename R::Element;
  using I = simd::I32;
  using Total = typename R::Total;
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset most_vectors = pixel_group_bytes / larger<Offset>(simd::vector_bytes, 32);
  static_assert(fits_stack<most_vectors*(sizeof(Total) + sizeof(typename R::Acc) + 3 * simd::vector_bytes)>);
  /// A Total has this many parts, which take the elements in turn.
  static constexpr Offset parts = sums_words ? 4 : 1;

  /// A part of the channels costs as much as the cache lines that it touches in every pixel.
  static Granules granules(const Problem&, Notes&) noexcept { return {1, 1, 1, 1, cache_line_bytes}; }

  /// The pixels in a group: enough to make whole vectors, and at least two vectors if there are pixels to spare.
  static Offset group_of(const Problem& p) {
    Offset group = lanes / smaller(p.channels & -p.channels, lanes);
    while (p.channels < 2 * lanes / group && p.taps > 2 * R::capacity * group) group *= 2;
    return group;
  }

  /// Sums `size` elements, as groups of `width`, into one Total for each vector of a group.
  static void sum_groups(const T* input, Offset size, Offset width, Total* totals) {
    Array<typename R::Acc, most_vectors> tile;
    Array<T, most_vectors * lanes> padded;
    for (Offset left = size, groups = 0; left > 0; left -= groups * width) {
      groups = bounded<Offset>(left / width, 1, smaller(R::capacity, most_chunk_groups));
      const T* from = input + (size - left);
      if (left < width) {
        // The pixels that the last group lacks are filled with the byte that loads as zero.
        builtin::fill_bytes(padded, sums_words ? unsigned_bias<T> : 0, static_cast<std::size_t>(width) * sizeof(T));
        copy_elements(padded, from, left);
        from = padded;
      }
      Stream<R>::add_chunk(from, width, {1, 0, groups, width, true}, tile);
      Stream<R>::spill(tile, width, left == size, totals);
    }
  }

  /// Adds up the pixels of a group. This leaves one pixel's totals, as Stream::finish_totals takes them.
  template <class Parted>
  static void fold(Parted* totals, Offset width, Offset channels) {
    NNPOOL_ASSERT(channels % parts == 0 && width % lanes == 0 && width <= most_vectors * lanes);
    Array<std::int32_t, (most_vectors + 1) * lanes / parts> line;
    for (int part = 0; part < parts; ++part) {
      for (Offset c = 0; c < width; c += lanes) simd::store(line + c / parts, totals[c / lanes].part[part]);
      simd::store(line + width / parts, I(0));
      for (Offset c = 0; c < channels; c += lanes) {
        I sum(0);
        for (Offset at = smaller(c, larger<Offset>(channels - lanes, 0)); at < width; at += channels) {
          sum += simd::load<I>(line + at / parts);
        }
        totals[c / lanes].part[part] = sum;
      }
    }
  }

  static void fold(LaneTotals<std::int64_t, lanes>* totals, Offset width, Offset channels) {
    NNPOOL_ASSERT(channels < lanes);
    for (Offset i = channels; i < width; ++i) totals[0].lane[i % channels] += totals[i / lanes].lane[i % lanes];
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    // Some of a pixel's channels cannot be grouped with the next pixel's. Integer sums have the same bits in any loop.
    if constexpr (sums_words) {
      if (length(job.box.channels) < p.channels) return Stream<R>::run(p, job);
    }
    return run_grouped(p, job);
  }

  /// It is out of line so that its tiles and those of the plain loop are never on the stack together.
  NNPOOL_OUTLINE static bool run_grouped(const Problem& p, const Job& job) noexcept {
    const Offset width = group_of(p) * p.channels;
    for (Offset plane = job.box.planes.begin; plane < job.box.planes.end; ++plane) {
      Array<Total, most_vectors> totals;
      sum_groups(static_cast<const T*>(job.input) + plane * p.input_plane_step, p.taps * p.channels, width, totals);
      fold(totals, width, p.channels);
      Array<T, most_vectors * lanes> outputs;
      Stream<R>::finish_totals(p, p.full_footprint, totals, larger(p.channels, lanes), outputs);
      copy_elements(static_cast<T*>(job.output) + plane * p.output_plane_step, outputs, p.channels);
    }
    return false;
  }

  static bool pays(const Problem& p) { return p.channels <= most_grouped_channels; }
  static bool suits(const Problem& p) {
    if (p.taps <= R::capacity || p.taps < least_grouped_plane_bytes / p.channels) return false;
    if (!sums_words && p.channels >= lanes) return false;
    const Offset group = group_of(p);
    return group > 1 && p.channels % parts == 0 && p.channels <= most_vectors * lanes / group && is_one_line(p) &&
           p.x.tap_step == p.channels;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
