// Fewer channels than lanes, any moderate window. lines.hpp reduces each window's rows; these reduce along the lines.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/along_rows/lines.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// One shifted load for each tap gives the stride-1 results, and one shuffle picks those that the stride wants.
/// `Unrolled` adds loops for windows of two and three taps.
template <class R, bool Unrolled = false>
struct LinesShifted : Divisible {
  static constexpr Name name = Name(R::op, "_lines_shifted");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  using Scale = typename R::Scale;
  static constexpr Offset lanes = R::lanes;

  NNPOOL_INLINE static Acc reduce_taps(const Lane* from, Offset taps, Offset step) {
    Acc acc = simd::load<Acc>(from);
    if (NNPOOL_RARELY(taps < 2)) return acc;
    acc = R::combine(acc, simd::load<Acc>(from + step));
    if (taps < 3) return acc;
    acc = R::combine(acc, simd::load<Acc>(from + 2 * step));
    NNPOOL_KEEP_ROLLED
    for (Offset tap = 3; NNPOOL_RARELY(tap < taps); ++tap) acc = R::combine(acc, simd::load<Acc>(from + tap * step));
    return acc;
  }

  /// What the whole windows of a line share.
  struct Steps {
    Offset taps, tap, input, output;
    simd::Picker<Acc> pick;
    bool picks;
  };

  /// Whole vectors of whole windows, from `at` to `last`. `Taps` is 0 where only `steps` knows the count.
  template <Offset Taps>
  static Offset store_plain(const Problem& p, const Steps& given, const Lane* from, T* to, Offset at, Offset last,
                            const Scale& whole) {
    const R reducer(p.arithmetic);
    const Steps steps = given;
    const Scale scale = whole;
    for (; at <= last; at += steps.output, from += steps.input) {
      const Acc acc = reduce_taps(from, Taps != 0 ? Taps : steps.taps, steps.tap);
      reducer.store(to + at, steps.picks ? steps.pick(acc) : acc, scale);
    }
    return at;
  }

  /// The Scales of a line: one for its whole windows, and those of its first few vectors at a border.
  struct Scales {
    static constexpr Offset most_borders = 4;
    Footprint outer;
    Scale whole;
    Array<Scale, most_borders + 1> borders;
    Offset known;
  };

  NNPOOL_OUTLINE static void set_scales(const Problem& p, const Footprint& outer, Scales& scales) {
    const auto taps = static_cast<std::int32_t>(p.x.kernel);
    scales.outer = outer;
    scales.whole = R(p.arithmetic).scale({{outer.cells[0], outer.cells[1], taps}, outer.counted * taps});
    scales.known = 0;
  }

  /// For the vector at `at`, which is the line's `border`-th at a border.
  NNPOOL_INLINE static const Scale& border_scale(const R& reducer, const LineGroup& batch, Offset at, Offset border,
                                                 Scales& scales) {
    Scale& scale = scales.borders[smaller(border, Scales::most_borders)];
    if (border >= scales.known) {
      scale = reducer.scale(scales.outer, batch.widths + at, batch.counted + at);
      scales.known = smaller(border + 1, Scales::most_borders);
    }
    return scale;
  }

  static bool reduce(const Problem& p, const Job& job, const LineGroup& batch, void* memory) {
    const bool nan = LineMaker<typename R::Accumulation>::make(p, job, batch, static_cast<Lane*>(memory));
    const R reducer(p.arithmetic);
    const auto taps = static_cast<std::int32_t>(p.x.kernel);
    const Offset tap_step = p.x.dilation * p.channels;
    const Offset outputs = batch.outputs;
    const Offset step = elements_per_vector(p, lanes);
    const bool picks = p.x.stride > 1 && step > p.channels;
    const Offset line_step = step * p.x.stride;
    const Steps steps = {taps, tap_step, line_step, step, {p.channels, p.x.stride, picks ? step : 0}, picks};
    auto plain = store_plain<0>;
    if constexpr (Unrolled) {
      if (taps == 2) plain = store_plain<2>;
      if (taps == 3) plain = store_plain<3>;
    }
    const Offset first_plain = !R::uses_counts ? 0 : batch.interior.begin;
    const Lane* tile = static_cast<const Lane*>(memory);
    Scales scales;
    scales.outer = {};
    scales.known = 0;
    for (const Line* line = batch.lines; line < batch.lines + batch.count; ++line, tile += batch.pitch) {
      if (R::uses_counts && !builtin::same_bytes(&line->outer, &scales.outer, sizeof(Footprint)))
        set_scales(p, line->outer, scales);
      T* const to = static_cast<T*>(job.output) + line->output;
      const Offset last_fit = larger(batch.output_end - line->output, outputs) - lanes;
      const Offset last_whole = !R::uses_counts ? unlimited : batch.interior.end - step;
      const Offset last_plain = smaller(smaller(last_fit, outputs - 1), last_whole);
      for (Offset at = 0, border = 0; at < outputs; at += step) {
        if (at >= first_plain && at <= last_plain) {
          at = plain(p, steps, tile + at * p.x.stride, to, at, last_plain, scales.whole);
          if (at >= outputs) break;
        }
        const Acc acc = reduce_taps(tile + at * p.x.stride, taps, tap_step);
        // At a border, or with no room for a whole vector.
        const bool whole = at >= first_plain && at <= last_whole;
        Array<T, lanes> staged;
        reducer.store(at <= last_fit ? to + at : staged, picks ? steps.pick(acc) : acc,
                      whole ? scales.whole : border_scale(reducer, batch, at, border++, scales));
        if (at > last_fit) copy_elements(to + at, staged, smaller(step, outputs - at));
      }
    }
    return nan;
  }

  static bool suits(const Problem& p) {
    return !p.x.adaptive && suits_lines(p, lanes, sizeof(Lane)) &&
           (R::inexact ? p.z.kernel * p.y.kernel - 1 + p.x.kernel : p.taps) <= R::capacity;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr LinesLoops kernel = {reduce, lanes, sizeof(Lane), false, R::uses_counts};
    return for_each_batch(p, job, kernel);
  }
};

/// One channel, and windows that are wide or uneven: each becomes one vector, and a transposing fold finishes a
/// vector's worth of them, from as many lines as it takes.
template <class R>
struct LinesFolded : Divisible {
  static constexpr Name name = Name(R::op, "_lines_folded");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;

  struct Windows {
    Array<Acc, lanes> acc;
    Array<std::int32_t, lanes> cells, counted;
  };

  NNPOOL_OUTLINE static void finish(const Problem& p, Windows& windows, Offset count, T* to) {
    const R reducer(p.arithmetic);
    for (Offset i = count; i < lanes; ++i) {
      windows.acc[i] = windows.acc[0];
      windows.cells[i] = windows.counted[i] = 1;
    }
    Array<T, lanes> staged;
    reducer.store(count == lanes ? to : staged, fold_all<R>(windows.acc),
                  reducer.scale({{1, 1, 1}, 1}, windows.cells, windows.counted));
    if (count < lanes) copy_elements(to, staged, count);
  }

  static bool reduce(const Problem& p, const Job& job, const LineGroup& batch, void* memory) {
    const bool nan = LineMaker<typename R::Accumulation>::make(p, job, batch, static_cast<Lane*>(memory));
    const Lane* tile = static_cast<const Lane*>(memory);
    const Line* const last = batch.lines + batch.count - 1;
    T* const output = static_cast<T*>(job.output);
    Windows windows;
    Offset waiting = 0;
    for (const Line* line = batch.lines; line <= last; ++line, tile += batch.pitch) {
      const std::int32_t outer_cells = cells_of(line->outer);
      for (Offset i = 0; i < batch.outputs; ++i) {
        const Lane* from = tile + batch.starts[i];
        const std::int32_t width = batch.widths[i];
        const Offset whole = (width - 1) & -lanes;
        Acc acc = R::keep(simd::load<Acc>(from + whole), R::mask(0, ((width - 1) & (lanes - 1)) + 1));
        for (Offset at = 0; at < whole; at += lanes) acc = R::combine(acc, simd::load<Acc>(from + at));
        windows.acc[waiting] = acc;
        if constexpr (R::uses_counts) {
          windows.cells[waiting] = outer_cells * width;
          windows.counted[waiting] = line->outer.counted * batch.counted[i];
        }
        if (++waiting == lanes || (i + 1 == batch.outputs && (line == last || batch.output_end == 0))) {
          finish(p, windows, waiting, output + line->output + (i + 1 - waiting));
          waiting = 0;
        }
      }
    }
    return nan;
  }

  /// One window costs this about as much as four loads; a vector costs LinesShifted its taps and four more.
  static bool suits(const Problem& p) {
    const Axis& x = p.x;
    const Offset levels = R::inexact ? p.z.kernel * p.y.kernel - 1 + x.kernel / lanes : p.taps;
    return p.channels == 1 && x.dilation == 1 && (x.adaptive || x.kernel - 4 * windows_per_vector(p, lanes) > -4) &&
           p.arithmetic.requantization.multiplier != Multiplier::per_axis && suits_lines(p, lanes, sizeof(Lane)) &&
           levels <= R::capacity;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    static constexpr LinesLoops kernel = {reduce, lanes, sizeof(Lane), true, true};
    return for_each_batch(p, job, kernel);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
