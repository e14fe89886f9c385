// Fewer channels than lanes, any moderate window: a row is one run of elements, and lanes are neighbours in it.
// The window's rows are first reduced into a line of a tile, with the padding filled in; then each line is reduced
// sideways. Lines are done in batches, so that the second pass does not wait for the first one's stores.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// How a line is reduced sideways.
enum class Sideways {
  shifted,  ///< Stride 1: one shifted load for each tap.
  paired,   ///< One channel, stride 2: the same on two vectors, keeping every other lane.
  folded,   ///< One channel, adjacent taps: one vector for each output, and a transposing fold.
  pixels,   ///< Anything: one vector for each output pixel.
};

/// The columns of a box that one pass down its rows covers.
struct Segment {
  /// The most outputs, in elements, whose counts or bins are tabled.
  static constexpr Offset most_tabled = 512;
  static constexpr Offset tile_bytes = 16384;

  Sideways sideways;
  /// In pixels.
  Offset x, count;
  /// In elements: the padding before the cells, the cells, and where those start in an input row.
  Offset lead, cells, source;
  /// Elements between lines, and the outputs whose windows are whole.
  Offset pitch;
  Span interior;
  /// For each output element, where there are bins or borders.
  Array<std::int32_t, most_tabled + simd::vector_bytes> starts, widths, counted;

  NNPOOL_INLINE static Offset extent(const Axis& axis) { return (axis.kernel - 1) * axis.dilation + 1; }

  NNPOOL_OUTLINE void set(const Problem& p, const Span& columns, Offset lanes, Offset lane_bytes, bool divides) {
    const Axis& axis = p.x;
    const Offset channels = p.channels;
    sideways = !axis.adaptive && axis.stride == 1   ? Sideways::shifted
               : channels > 1                       ? Sideways::pixels
               : !axis.adaptive && axis.stride == 2 ? Sideways::paired
               : axis.dilation == 1                 ? Sideways::folded
                                                    : Sideways::pixels;
    const bool bordered = columns.begin < axis.interior_begin || columns.end > axis.interior_end;
    const bool tabled = axis.adaptive || (divides && bordered && sideways != Sideways::pixels);
    const Offset room = (tile_bytes / lane_bytes - 3 * lanes) / channels - extent(axis);
    x = columns.begin;
    count = smaller(length(columns), room / (axis.adaptive ? axis.kernel : axis.stride) + 1);
    if (tabled) count = smaller(count, most_tabled / channels);

    const Taps first = taps_at(axis, x);
    const Taps last = taps_at(axis, x + count - 1);
    const std::int64_t begin = axis.adaptive ? first.first : std::int64_t{x} * axis.stride - axis.pad_begin;
    const std::int64_t end = axis.adaptive ? last.first + last.cells : begin + (count - 1) * axis.stride + extent(axis);
    source = static_cast<Offset>(larger<std::int64_t>(begin, 0)) * channels;
    lead = static_cast<Offset>(larger<std::int64_t>(-begin, 0)) * channels;
    cells = static_cast<Offset>(smaller<std::int64_t>(end, axis.input)) * channels - source;
    pitch = (static_cast<Offset>(end - begin) * channels + 3 * lanes) & -lanes;
    interior = {(bounded(axis.interior_begin, x, x + count) - x) * channels,
                axis.interior_end >= x + count ? unlimited : (larger(axis.interior_end, x) - x) * channels};
    if (!tabled) return;
    for (Offset i = 0, at = 0; at < count * channels + lanes; ++i) {
      const Taps taps = i < count ? taps_at(axis, x + i) : last;
      for (Offset end_of_pixel = smaller(at + channels, count * channels + lanes); at < end_of_pixel; ++at) {
        starts[at] = static_cast<std::int32_t>((taps.first - begin) * channels);
        widths[at] = taps.cells;
        counted[at] = taps.counted;
      }
    }
  }
};

template <class R>
struct Rows {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Lane = simd::LaneOf<Acc>;
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset tile_elements = Segment::tile_bytes / sizeof(Lane);
  static constexpr Offset most_lines = 16;
  static constexpr Offset most_rows = 64;

  struct Line {
    /// Offsets of its first output, and of the first element that a store must not reach.
    Offset output, limit;
    Footprint outer;
  };

  template <int Width>
  NNPOOL_INLINE static void reduce_vectors(const R& reducer, NanWatch<R>& watch, const T* input, const Offset* rows,
                                           Offset count, Lane* to) {
    Array<Acc, Width> acc;
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) acc[i] = reducer.load(input + i * lanes);
    watch_all<Width>(watch, acc);
    NNPOOL_KEEP_ROLLED
    for (Offset row = 1; row < count; ++row) {
      Array<Acc, Width> v;
      NNPOOL_UNROLL
      for (int i = 0; i < Width; ++i) {
        v[i] = reducer.load(input + rows[row] + i * lanes);
        acc[i] = reducer.combine(acc[i], v[i]);
      }
      watch_all<Width>(watch, v);
    }
    NNPOOL_UNROLL
    for (int i = 0; i < Width; ++i) simd::store(to + i * lanes, acc[i]);
  }

  /// Reduces `count` rows of `cells` elements into one. `readable` elements follow the first one.
  NNPOOL_INLINE static void reduce_down(const R& reducer, NanWatch<R>& watch, const T* input, Offset readable,
                                        const Offset* rows, Offset count, Offset cells, Lane* to) {
    if (cells < lanes) {
      Acc acc = reducer.identity();
      for (Offset row = 0; row < count; ++row) {
        const T* from = input + rows[row];
        Array<T, lanes> staged = {};
        if (NNPOOL_RARELY(rows[row] + lanes > readable)) {
          copy_elements(staged, from, cells);
          from = staged;
        }
        const Acc loaded = reducer.load(from);
        watch.see(loaded);
        acc = reducer.combine(acc, loaded);
      }
      simd::store(to, reducer.keep(acc, reducer.mask(0, cells)));
      return;
    }
    const Offset block = cells >= 4 * lanes ? 4 * lanes : lanes;
    for (Offset left = cells; left > 0; left -= block) {
      const Offset at = cells - larger(left, block);
      if (block == lanes) {
        reduce_vectors<1>(reducer, watch, input + at, rows, count, to + at);
      } else {
        reduce_vectors<4>(reducer, watch, input + at, rows, count, to + at);
      }
    }
  }

  NNPOOL_INLINE static Acc reduce_taps(const Lane* from, Offset taps, Offset step) {
    Acc acc = simd::load<Acc>(from);
    if (taps < 2) return acc;
    acc = R::combine(acc, simd::load<Acc>(from + step));
    if (taps < 3) return acc;
    acc = R::combine(acc, simd::load<Acc>(from + 2 * step));
    NNPOOL_KEEP_ROLLED
    for (Offset tap = 3; tap < taps; ++tap) acc = R::combine(acc, simd::load<Acc>(from + tap * step));
    return acc;
  }

  /// Outputs `first` onward, for Sideways::folded.
  NNPOOL_OUTLINE static Acc fold_windows(const Axis& axis, const Segment& segment, const Lane* line, Offset first) {
    const Offset count = smaller(lanes, segment.count - first);
    Array<Acc, lanes> windows;
    if (!axis.adaptive && axis.kernel <= lanes) {
      const Acc mask = R::mask(0, axis.kernel);
      const Offset stride = axis.stride;
      for (Offset i = 0; i < count; ++i) windows[i] = R::keep(simd::load<Acc>(line + (first + i) * stride), mask);
    } else {
      for (Offset i = 0; i < count; ++i) {
        const Lane* from = line + (axis.adaptive ? segment.starts[first + i] : (first + i) * axis.stride);
        Offset left = axis.adaptive ? segment.widths[first + i] : axis.kernel;
        Acc acc = R::identity();
        for (; left > lanes; left -= lanes, from += lanes) acc = R::combine(acc, simd::load<Acc>(from));
        windows[i] = R::combine(acc, R::keep(simd::load<Acc>(from), R::mask(0, left)));
      }
    }
    for (Offset i = count; i < lanes; ++i) windows[i] = simd::in_register(R::identity());
    return simd::fold(windows, [](Acc a, Acc b) NNPOOL_ALWAYS_INLINE { return R::combine(a, b); });
  }

  NNPOOL_OUTLINE static void reduce_sideways(const Problem& p, const Segment& segment, const Lane* tile,
                                             const Line* lines, Offset count, T* output) {
    const R reducer(p.arithmetic);
    const Sideways sideways = segment.sideways;
    const Offset kernel = p.x.kernel;
    const Offset tap_step = p.x.dilation * p.channels;
    const Offset elements = segment.count * p.channels;
    const Offset step = sideways == Sideways::pixels ? p.channels : lanes;
    const Offset line_step = step * p.x.stride;
    const Offset interior_begin = segment.interior.begin;
    const Offset interior_last = segment.interior.end - step;
    const bool adaptive = p.x.adaptive;
    for (const Line* line = lines; line < lines + count; ++line, tile += segment.pitch) {
      const auto scale_for = [&](const Taps& x) NNPOOL_ALWAYS_INLINE {
        return reducer.scale({{line->outer.cells[0], line->outer.cells[1], x.cells}, line->outer.counted * x.counted});
      };
      const auto taps = static_cast<std::int32_t>(kernel);
      const typename R::Scale whole = scale_for({0, taps, taps});
      T* const to = output + line->output;
      const Offset last_fit = line->limit - line->output - lanes;
      for (Offset at = 0, from = 0; at < elements; at += step, from += line_step) {
        Acc acc;
        if (sideways == Sideways::folded) {
          acc = fold_windows(p.x, segment, tile, at);
        } else if (NNPOOL_RARELY(adaptive)) {
          acc = reduce_taps(tile + segment.starts[at], segment.widths[at], tap_step);
        } else {
          acc = reduce_taps(tile + from, kernel, tap_step);
          if (sideways == Sideways::paired) acc = simd::evens(acc, reduce_taps(tile + from + lanes, kernel, tap_step));
        }
        if (NNPOOL_RARELY(at > last_fit || (!R::idempotent && (at < interior_begin || at > interior_last)))) {
          Array<T, lanes> staged;
          const typename R::Scale scale = R::idempotent || (at >= interior_begin && at <= interior_last) ? whole
                                          : sideways == Sideways::pixels
                                              ? scale_for(taps_at(p.x, segment.x + at / step))
                                              : reducer.scale(line->outer, segment.widths + at, segment.counted + at);
          reducer.store(at > last_fit ? staged : to + at, acc, scale);
          if (at > last_fit) copy_elements(to + at, staged, smaller(step, elements - at));
        } else {
          reducer.store(to + at, acc, whole);
        }
      }
    }
  }

  NNPOOL_OUTLINE static bool run_segment(const Problem& p, const Job& job, const Segment& segment) {
    const R reducer(p.arithmetic);
    const Box& box = job.box;
    alignas(64) Array<Lane, tile_elements> tile;
    Array<Line, most_lines> lines;
    Array<Offset, most_rows> rows;
    const Offset batch = smaller(most_lines, tile_elements / segment.pitch);
    // Whole rows of a dense output are written in order, so a store may run on into the next.
    const bool runs_on = p.dense_output && segment.count == p.x.output;
    const Offset box_end = output_offset(p, box.planes.end - 1, box.z.end - 1, box.y.end, 0);
    const Offset input_end = p.dense_input ? p.planes * p.input_plane_step : 0;
    NanWatch<R> watch;
    Offset used = 0;
    Offset padded = 0;
    Cells listed = {};
    for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
      for_each_output_row(p, box, [&](const Cells& cells, Offset z, Offset y) NNPOOL_ALWAYS_INLINE {
        Lane* const line = tile + used * segment.pitch;
        if (used == padded) {
          ++padded;
          for (Offset at = 0; at < segment.lead; at += lanes) simd::store(line + at, simd::in_register(R::identity()));
          for (Offset at = (segment.lead + segment.cells) & -lanes; at < segment.pitch; at += lanes) {
            simd::store(line + at, simd::in_register(R::identity()));
          }
        }
        if (cells.z.cells != listed.z.cells || cells.y.cells != listed.y.cells) {
          listed = cells;
          Offset* next = rows;
          cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE { *next++ = row; });
        }
        const Offset first = plane * p.input_plane_step + cells.offset(p) + segment.source;
        reduce_down(reducer, watch, static_cast<const T*>(job.input) + first, input_end - first, rows, cells.rows(),
                    segment.cells, line + segment.lead);
        const Offset output = output_offset(p, plane, z, y, segment.x);
        lines[used] = {output, runs_on ? box_end : output + segment.count * p.channels, cells.footprint()};
        if (++used < batch) return;
        reduce_sideways(p, segment, tile, lines, used, static_cast<T*>(job.output));
        used = 0;
      });
    }
    if (used > 0) reduce_sideways(p, segment, tile, lines, used, static_cast<T*>(job.output));
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;

  static bool suits(const Problem& p) {
    const Axis& x = p.x;
    const Offset rows = p.z.kernel * p.y.kernel;
    const std::int64_t extent = (x.kernel - std::int64_t{1}) * x.dilation + 1;
    const bool folds = p.channels == 1 && x.dilation == 1 && (x.adaptive || x.stride > 2);
    const bool fits =
        R::rounds ? rows + (folds ? x.kernel / lanes + 2 : x.kernel) <= R::capacity : p.taps <= R::capacity;
    return p.channels < lanes && x.input_step == p.channels && x.output_step == p.channels && rows <= most_rows &&
           extent <= tile_elements / 4 / p.channels && x.stride <= extent + lanes && fits;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    Segment segment;
    bool nan = false;
    for (Offset x = job.box.x.begin; x < job.box.x.end; x += segment.count) {
      segment.set(p, {x, job.box.x.end}, lanes, sizeof(Lane), !R::idempotent);
      nan = run_segment(p, job, segment) || nan;
    }
    return nan;
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
