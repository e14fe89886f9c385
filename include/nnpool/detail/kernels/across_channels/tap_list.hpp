// Small channels-last windows, each loaded from a list of its cells.
//
//   output[pixel][c] = finish(combine over t of input[first cell of pixel + taps[t] + c])
//
// The lanes are neighbouring channels of one pixel, so there must be at least a vector of them. The driver makes one
// list for each run of alike windows and leaves the padding out of it, so any padding, dilation or bin will do. Nothing
// is shared between windows, and there is no tile.
//
//   input row y      [0][1] .  .         taps = {0, C, row, row + C}, for a 2x2 window on C channels
//   input row y + 1  [2][3] .  .         The next window is the same list from another first cell.
//
// Only the windows' cells are read, and only the box's outputs written. If the channels are no multiple of the lanes,
// the last vector overlaps the one before it.
#pragma once

#include "nnpool/detail/kernels/across_channels/tap_list_choice.hpp"
#include "nnpool/detail/kernels/across_channels/tap_list_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool for_each_listed(const Problem& p, const Job& job, Visit<AlikeWindows> visit) {
  return p.plain_windows ? for_each_plain_row(p, job, visit) : for_each_alike(p, job, visit);
}

/// Whether TapListUnrolled has a loop for every window.
NNPOOL_INLINE bool has_short_list(const Problem& p) { return p.taps <= 4 || (p.taps == 8 && p.plain_windows); }

/// Takes any window of up to `most_listed_taps`, and reads the list from memory.
template <class R>
struct TapListLooped : Divisible {
  static constexpr Name name = Name(R::op, "_taplist_looped");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  /// The accumulators of a pass that may end a pixel. Passes of twice as many come first, where they repay their code.
  static constexpr int width = 2 / R::registers;
  static constexpr bool has_wide_passes = !simd::Native::is_fallback;
  static_assert(most_listed_taps <= R::capacity);

  /// Makes `Width` vectors that lie `apart`. Taps are taken two at a time, after the first if their number is odd.
  template <int Width>
  NNPOOL_INLINE static void pool(const Offset* tap, const Offset* end, const T* from, Offset apart, const R& reducer,
                                 const typename R::Scale& scale, T* to, NanWatch<R>& watch) {
    Array<Acc, Width> acc, pairs;
    const auto load_pairs = [&](const T* first, const T* second, Acc* both) NNPOOL_ALWAYS_INLINE {
      Array<Loaded<R>, 2 * Width> v;
      NNPOOL_UNROLL
      for (int i = 0; i < 2 * Width; ++i) v[i] = R::load((i < Width ? first : second) + i % Width * apart);
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        watch.see(v[i], v[Width + i]);
        both[i] = combine_loaded<R>(v[i], v[Width + i]);
      }
    };
    // The first offset is 0.
    if ((end - tap) % 2 != 0) {
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = R::load(from + i * apart);
      watch_all<Width>(watch, acc);
      ++tap;
    } else {
      load_pairs(from, from + tap[1], acc);
      tap += 2;
    }
    NNPOOL_KEEP_ROLLED
    for (; tap != end; tap += 2) {
      load_pairs(as_base(from + tap[0]), as_base(from + tap[1]), pairs);
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) acc[i] = R::combine(acc[i], pairs[i]);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) reducer.store(to + i * apart, acc[i], scale);
  }

  static bool reduce(const Problem& p, const Job& job, const AlikeWindows& windows) {
    NNPOOL_ASSERT(length(job.box.channels) >= lanes);
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(windows.footprint);
    const Offset last = length(job.box.channels) - lanes;
    const Offset* const taps = windows.taps;
    const Offset* const end = taps + windows.tap_count;
    const Offset input_step = windows.input_step;
    const Offset output_step = windows.output_step;
    const T* from = static_cast<const T*>(job.input) + windows.input;
    T* to = static_cast<T*>(job.output) + windows.output;
    NanWatch<R> watch;
    for (Offset left = windows.count; left > 0; --left, from += input_step, to += output_step) {
      Offset c = 0;
      if constexpr (has_wide_passes) {
        for (; c + (2 * width - 1) * lanes <= last; c += 2 * width * lanes)
          pool<2 * width>(taps, end, as_base(from + c), lanes, reducer, scale, to + c, watch);
      }
      // The last vectors overlap those before them.
      for (; c < last + lanes; c += width * lanes) {
        const Offset at = smaller(c, last);
        pool<width>(taps, end, as_base(from + at), smaller(lanes, last - at), reducer, scale, to + at, watch);
      }
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) { return p.channels >= lanes && p.taps <= most_listed_taps; }
  static bool pays(const Problem& p) {
    // A twin takes what its narrower self was chosen for.
    if constexpr (holds_twins_here) return true;
    // The general kernel rescales bytes more cheaply, and takes half the lanes of a reducer with two registers.
    if (R::byte_load == ByteLoad::full && !p.arithmetic.requantization.word_division) return false;
    if (R::uses_counts) return looped_list_pays(p, lanes, sizeof(T), R::registers == 2 ? 2 : cost::summing);
    const bool shares = overlaps(p.z) || overlaps(p.y) || overlaps(p.x) || p.x.dilation > 1;
    return looped_list_pays(p, lanes, sizeof(T), shares ? cost::shared_max : 1);
  }
  /// On a few vectors, a short list is quicker unrolled, even on narrower ones.
  static bool gains_by_width(const Problem& p) { return p.channels > (has_short_list(p) ? 3 : 1) * lanes; }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_listed(p, job, reduce); }
};

/// Takes windows of up to four taps, and unpadded ones of eight. The list is in registers, and its loop is unrolled.
/// `Only` restricts it to unpadded windows of that many taps.
template <class R, int Only = 0>
struct TapListUnrolled : Divisible {
  static constexpr Name name = Name(R::op, "_taplist_", Only != 0 ? Name(Only) : Name("unrolled"));
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;

  /// Reduces `Count` taps for `Width` neighbouring vectors, loading all of one tap before any of the next. The order of
  /// additions does not depend on `Width`.
  template <int Count, int Width>
  NNPOOL_INLINE static void reduce_vectors(const Offset* taps, const T* from, NanWatch<R>& watch, Acc* results) {
    NNPOOL_UNROLL
    for (int tap = 0; tap < Count; tap += 2) {
      const bool paired = tap + 1 < Count;
      Array<Loaded<R>, 2 * Width> v;
      const int count = paired ? 2 : 1;
      NNPOOL_UNROLL
      for (int i = 0; i < count; ++i) {
        const T* const first = Width > 2 ? as_base(from + taps[tap + i]) : from + taps[tap + i];
        NNPOOL_UNROLL
        for (int j = 0; j < Width; ++j) v[i * Width + j] = R::load(first + j * lanes);
      }
      if (!paired) watch_all<Width>(watch, v);
      NNPOOL_UNROLL
      for (int j = 0; j < Width; ++j) {
        // Watched all at once, they would take more registers than there are.
        if (paired) watch.see(v[j], v[Width + j]);
        const Acc part = paired ? combine_loaded<R>(v[j], v[Width + j]) : Acc(v[j]);
        results[j] = tap == 0 ? part : R::combine(results[j], part);
      }
    }
  }

  /// The offsets of the cells of a window. Eight cells are kept as two halves, which are the left and the right column
  /// of a 2x2x2 window. Fewer are kept as one.
  template <int Count>
  struct Window {
    static constexpr int halves = Count == 8 ? 2 : 1;
    static constexpr int half = Count / halves;
    Array<Offset, Count> taps;

    NNPOOL_INLINE explicit Window(const Offset* offsets) {
      NNPOOL_UNROLL
      for (int side = 0; side < halves; ++side) {
        NNPOOL_UNROLL
        for (int i = 0; i < half; ++i) {
          // The list alternates between the halves. Its first offset is 0, which need not take a register.
          const int listed = i * halves + side;
          taps[side * half + i] = listed == 0 ? 0 : offsets[listed];
        }
      }
    }

    NNPOOL_INLINE Acc reduce(const T* from, NanWatch<R>& watch) const {
      Acc left, right;
      reduce_vectors<half, 1>(taps, from, watch, &left);
      if constexpr (halves == 1) return left;
      reduce_vectors<half, 1>(taps + Count - half, from, watch, &right);
      return R::combine(left, right);
    }

    /// Takes channels four vectors at a time, as far as that goes below `end`, and returns how far. Hardware
    /// prefetchers follow two whole cache lines of each tap better.
    NNPOOL_INLINE Offset store_lines(const T* from, T* to, Offset end, const R& reducer, const typename R::Scale& scale,
                                     NanWatch<R>& watch) const {
      Array<Acc, 4> results;
      Offset c = 0;
      // The left half of a whole pixel waits in the output, so that each input row is read in order.
      for (; halves == 2 && c + 4 * lanes <= end; c += 4 * lanes) {
        reduce_vectors<half, 4>(taps, from + c, watch, results);
        NNPOOL_UNROLL
        for (int j = 0; j < 4; ++j) simd::store(to + c + j * lanes, results[j]);
      }
      for (c = 0; c + 4 * lanes <= end; c += 4 * lanes) {
        reduce_vectors<half, 4>(taps + Count - half, from + c, watch, results);
        NNPOOL_UNROLL
        for (int j = 0; j < 4; ++j) {
          T* const at = to + c + j * lanes;
          reducer.store(at, halves == 2 ? R::combine(simd::load<Acc>(at), results[j]) : results[j], scale);
        }
      }
      return c;
    }
  };

  template <int Count>
  NNPOOL_INLINE static void reduce_windows(const Job& job, const AlikeWindows& windows, const R& reducer,
                                           const typename R::Scale& scale, NanWatch<R>& watch) {
    const Window<Count> window(windows.taps);
    const Offset input_step = windows.input_step;
    const Offset output_step = windows.output_step;
    const Offset last = length(job.box.channels) - lanes;
    const T* from = static_cast<const T*>(job.input) + windows.input;
    auto* to = static_cast<OutputOf<R>*>(job.output) + windows.output;
    const auto for_each_window = [&](const auto& visit) NNPOOL_ALWAYS_INLINE {
      for (Offset left = windows.count; left > 0; --left) {
        visit();
        from = as_base(from + input_step);
        to = as_base(to + output_step);
      }
    };
    // Four vectors at a time pay only on the widest type, which waits longest for memory. They must make two cache
    // lines, or else let loads go in pairs.
    constexpr bool takes_lines = R::stores_partials && sizeof(T) == 4 && Count > 1 &&
                                 (4 * simd::vector_bytes >= 2 * cache_line_bytes || simd::Native::loads_pairs);
    // A loop on one vector of a narrower type is so short that its branches would show.
    if constexpr (sizeof(T) < 4 && tier<T> >= Tier::basic && Count > 1 && Count <= 4) {
      // An odd last vector is made as one more pair, which only a wide pixel hides.
      if (last == lanes || last > 2 * lanes) {
        for_each_window([&]() NNPOOL_ALWAYS_INLINE {
          for_each_vector<2 * lanes>(0, last - lanes, [&](Offset c) NNPOOL_ALWAYS_INLINE {
            Array<Acc, 2> results;
            reduce_vectors<Count, 2>(window.taps, as_base(from + c), watch, results);
            reducer.store(to + c, results[0], scale);
            reducer.store(to + c + lanes, results[1], scale);
          });
        });
        return;
      }
    }
    for_each_window([&]() NNPOOL_ALWAYS_INLINE {
      Offset first = 0;
      if constexpr (takes_lines) {
        first = window.store_lines(from, to, last + lanes, reducer, scale, watch);
        if (first >= last + lanes) return;
      }
      for_each_vector<lanes>(first, last, [&](Offset c) NNPOOL_ALWAYS_INLINE {
        reducer.store(to + c, window.reduce(as_base(from + c), watch), scale);
      });
    });
  }

  static bool reduce(const Problem& p, const Job& job, const AlikeWindows& windows) {
    NNPOOL_ASSERT(length(job.box.channels) >= lanes);
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(windows.footprint);
    NanWatch<R> watch;
    if constexpr (Only != 0) {
      reduce_windows<Only>(job, windows, reducer, scale, watch);
    } else if (windows.tap_count == 4) {
      reduce_windows<4>(job, windows, reducer, scale, watch);
    } else if (windows.tap_count == 8) {
      reduce_windows<8>(job, windows, reducer, scale, watch);
    } else if (windows.tap_count == 3) {
      reduce_windows<3>(job, windows, reducer, scale, watch);
    } else if (windows.tap_count == 2) {
      reduce_windows<2>(job, windows, reducer, scale, watch);
    } else {
      reduce_windows<1>(job, windows, reducer, scale, watch);
    }
    return watch.fired();
  }

  static bool suits(const Problem& p) {
    if (Only != 0) return p.channels >= lanes && p.taps == Only && p.plain_windows;
    return p.channels >= lanes && has_short_list(p);
  }
  static bool pays(const Problem& p) {
    if (R::loses_nan && !holds_twins_here && !watched_list_pays(p, lanes)) return false;
    return unrolled_list_pays(p, lanes, general_lanes<R>);
  }
  static bool gains_by_width(const Problem& p) { return fills_pieces(p.channels, lanes); }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_listed(p, job, reduce); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
