// Large stride-1 max, by van Herk's method: a running max backward from the core of a Band, another forward, and one
// more to join them. Along each axis an output costs three at most, whatever the window up to `most_band_outputs`.
// running_max_driver.hpp puts these passes together.
#pragma once

#include "nnpool/detail/kernels/any_layout/running_max_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct RunningMaxPasses : Divisible {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;

  using Four = Bundle<Acc, 4>;

  /// Where four vectors lie: at 0, `second`, `third` and their sum. Fewer than four are taken more than once.
  struct Places {
    Offset second, third;

    NNPOOL_INLINE Places(Offset count, Offset step)
        : second(count > 1 ? step : 0), third((bounded<Offset>(count, 2, 4) - 2) * step) {}
    template <class Pointer>
    NNPOOL_INLINE Pointer at(Pointer first, int i) const {
      return as_base(first + i % 2 * second) + i / 2 * third;
    }
  };

  /// `Fresh` says that `input` is the tensor, which may hold NaN. The later cells are always the first operand,
  /// so that which of two zeros wins does not depend on where a band starts, and the earlier can come from memory.
  template <bool Fresh, class In, class Out>
  static bool bands(const Band& given, const BandGrid& grid, const void* input, void* output) {
    const Band band = given;
    const Spacing inner = grid.inner;
    const Places sources(inner.count, inner.input_step);
    const Places targets(inner.count, inner.output_step);
    const Acc mask = R::mask(0, grid.kept);
    const bool masks = Fresh && grid.kept < lanes;
    NanWatch<R, Fresh && R::loses_nan> watch;
    const auto load = [&](const In* from) NNPOOL_ALWAYS_INLINE {
      Four cells;
      NNPOOL_UNROLL
      for (int i = 0; i < 4; ++i) {
        if constexpr (Fresh) {
          cells.part[i] = R::load(sources.at(from, i));
        } else {
          cells.part[i] = simd::load<Acc>(sources.at(from, i));
        }
      }
      watch_all<4>(watch, cells.part);
      return cells;
    };
    const auto store = [&](Out* to, Four greatest) NNPOOL_ALWAYS_INLINE {
      // A max that keeps NaN prefers a signalling one, so which is left would depend on where the band starts.
      if constexpr (Fresh && R::is_float && !R::loses_nan) {
        NNPOOL_UNROLL
        for (Acc& part : greatest.part) part = simd::with_one_nan(part);
      }
      if (NNPOOL_RARELY(masks)) {
        NNPOOL_UNROLL
        for (Acc& part : greatest.part) part = R::keep(part, mask);
      }
      NNPOOL_UNROLL
      for (int i = 0; i < 4; ++i) simd::store_exact(targets.at(to, i), greatest.part[i]);
    };
    Array<Four, most_band_outputs> suffixes;
    const Offset groups = (inner.count + 3) / 4;
    const Offset back = inner.count > 4 ? 4 * groups - inner.count : 0;
    for (Offset line = 0; line < grid.outer.count; ++line) {
      const In* from = static_cast<const In*>(input) + band.input + line * grid.outer.input_step;
      Out* first_output = static_cast<Out*>(output) + line * grid.outer.output_step;
      for (Offset left = groups; left > 0;
           --left, from += 4 * inner.input_step, first_output += 4 * inner.output_step) {
        if (NNPOOL_RARELY(back > 0) && left == 1) {
          from -= back * inner.input_step;
          first_output -= back * inner.output_step;
        }
        const In* low = from;
        const In* high = from;
        Out* to = first_output;
        Four running = load(low);
        for (Offset i = band.core; i > 1; --i) running = combine_parts<R>(load(high += band.input_step), running);
        Four* suffix = suffixes;
        for (; suffix != suffixes + band.before; ++suffix) {
          *suffix = running;
          running = combine_parts<R>(running, load(low -= band.input_step));
        }
        store(to, running);
        if (band.before < band.outputs - 1) *suffix = running;
        running = identities<R, 4>();
        for (Offset i = 1; i < band.outputs; ++i) {
          if (i <= band.after) running = combine_parts<R>(load(high += band.input_step), running);
          if (i >= band.outputs - band.before) --suffix;
          store(to += band.output_step, combine_parts<R>(running, *suffix));
        }
      }
    }
    return watch.fired();
  }

  static void spread(const void* from, void* to, Offset count, Offset step) {
    for (Offset at = 0; at < count; at += lanes) {
      const Lane* const first = static_cast<const Lane*>(from) + at;
      const Acc v[] = {simd::load<Acc>(first), simd::load<Acc>(first + step), simd::load<Acc>(first + 2 * step)};
      simd::store(static_cast<Lane*>(to) + at, combine_all<3, R>(v));
    }
  }

  template <int Count>
  NNPOOL_INLINE static Acc reduce_shifted(const ShiftedLines& shape, const Lane* from) {
    from = as_base(from);
    Acc acc = simd::load<Acc>(from);
    NNPOOL_UNROLL
    for (int i = 1; i < Count; ++i) acc = R::combine(acc, simd::load<Acc>(from + shape.taps[i]));
    return acc;
  }

  template <int Count>
  NNPOOL_INLINE static void store_whole(const ShiftedLines& shape, Offset lines, const Lane* from, T* output) {
    const Offset last = larger<Offset>(shape.outputs - lanes, 0);
    for (Offset line = 0; line < lines; ++line) {
      T* const to = output + line * shape.output_pitch;
      NNPOOL_KEEP_ROLLED
      for (Offset at = 0; at < last; at += lanes) R::store(to + at, reduce_shifted<Count>(shape, from + at));
      R::store(to + last, reduce_shifted<Count>(shape, from + last));
      from += shape.pitch;
    }
  }

  static void store_lines(const ShiftedLines& given, const void* tile, void* memory) {
    const ShiftedLines shape = given;
    const Lane* const from = static_cast<const Lane*>(tile);
    T* const output = static_cast<T*>(memory);
    Offset whole = shape.lines;
    while (whole > 0 && (whole - 1) * shape.output_pitch + lanes > shape.room) --whole;
    if (shape.count <= 3) {
      store_whole<3>(shape, whole, from, output);
    } else if (shape.count == 4) {
      store_whole<4>(shape, whole, from, output);
    } else {
      store_whole<5>(shape, whole, from, output);
    }
    for (; whole < shape.lines; ++whole) {
      Array<T, lanes> staged;
      R::store(staged, reduce_shifted<5>(shape, from + whole * shape.pitch));
      copy_elements(output + whole * shape.output_pitch, staged, shape.outputs);
    }
  }

  static void clear(void* tile, Offset count, Offset lines, Offset pitch) {
    for (Lane* line = static_cast<Lane*>(tile); lines > 0; --lines, line += pitch) {
      for (Offset at = 0; at < count; at += lanes) simd::store(line + at, simd::in_register(R::identity()));
    }
  }

  static constexpr RunningMaxLoops kernel = {
      lanes, sizeof(T), sizeof(Lane), bands<true, T, Lane>, bands<false, Lane, T>, spread, store_lines, clear};
  static Granules granules(const Problem&) noexcept { return bands_of(4); }
};

/// Channels-last: bands down the rows into a tile, then bands along it.
template <class R>
struct RunningMaxAcross : RunningMaxPasses<R> {
  static constexpr Name name = Name(R::op, "_running_across");
  using Passes = RunningMaxPasses<R>;

  static bool suits(const Problem& p) { return p.channels >= R::lanes && suits_wide_across(p); }
  static bool run(const Problem& p, const Job& job) noexcept { return run_wide_across(p, job, Passes::kernel); }
};

/// Fewer channels than lanes: bands down the rows into a tile whose gaps are the padding, then shifted loads along
/// it. Each extra pass over the tile makes a tap stand for three times as many cells.
template <class R>
struct RunningMaxAlong : RunningMaxPasses<R> {
  static constexpr Name name = Name(R::op, "_running_along");
  using Passes = RunningMaxPasses<R>;

  static bool suits(const Problem& p) { return suits_wide_along(p, R::lanes, sizeof(typename Passes::Lane)); }
  static bool run(const Problem& p, const Job& job) noexcept { return run_wide_along(p, job, Passes::kernel); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
