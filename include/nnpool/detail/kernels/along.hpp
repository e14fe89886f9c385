// One channel, and windows whose rows are long unbroken runs: lanes are cells of one window. This is global pooling
// in channels-first.
//
// A vector's worth of planes is reduced to one accumulator each, and one transposing fold finishes them together.
#pragma once

#include "nnpool/detail/kernels/taps.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct Along {
  using T = typename R::Element;
  using Acc = typename R::Acc;
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset span = R::span;
  /// Planes in flight at once.
  static constexpr int streams = 4;
  /// A piece of this many elements adds at most 38 levels to a float sum, and fits any integer accumulator.
  static constexpr Offset piece = 128 * span;
  using Mask = decltype(R::span_mask(0, 0));

  NNPOOL_INLINE static Acc load_masked(const R& reducer, NanWatch<R>& watch, const T* from, Mask mask) {
    if constexpr (span != lanes) {
      return reducer.load_span(from, mask);
    } else {
      const Acc loaded = reducer.load(from);
      watch.see(loaded);
      return reducer.keep(loaded, mask);
    }
  }

  /// acc[i] takes in `count` elements from rows[i] + first. The last vector ends with them, and so may start before.
  NNPOOL_INLINE static void add_runs(const R& reducer, NanWatch<R>& watch, const T* const* rows, Offset first,
                                     Offset count, Acc* acc) {
    const Offset last = first + count - span;
    Offset at = first;
    for (; at + 3 * span < last; at += 4 * span) {
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) {
        const T* const from = rows[i] + at;
        const Acc v[] = {reducer.load_span(from), reducer.load_span(from + span), reducer.load_span(from + 2 * span),
                         reducer.load_span(from + 3 * span)};
        acc[i] = reducer.combine(acc[i], reduce_loaded<4>(reducer, watch, v));
      }
    }
    NNPOOL_KEEP_ROLLED
    for (; at < last; at += span) {
      Acc v[streams];
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) {
        v[i] = reducer.load_span(rows[i] + at);
        acc[i] = reducer.combine(acc[i], v[i]);
      }
      watch_all<streams>(watch, v);
    }
    const Mask fresh = reducer.span_mask((span - count % span) % span, span);
    NNPOOL_UNROLL
    for (int i = 0; i < streams; ++i)
      acc[i] = reducer.combine(acc[i], load_masked(reducer, watch, rows[i] + last, fresh));
  }

  /// The planes of one group, and the window that each has.
  struct Group {
    const T* input;
    Offset planes;
    const Cells& cells;
    /// A vector that starts at or past this would leave the tensor.
    const T* unsafe;
  };

  NNPOOL_INLINE static void point_at(const Problem& p, const Group& group, Offset first, const T** rows) {
    NNPOOL_UNROLL
    for (int i = 0; i < streams; ++i) rows[i] = group.input + smaller(first + i, group.planes - 1) * p.input_plane_step;
  }

  /// Rows shorter than a vector read on into their neighbours where that is allowed, and are copied otherwise.
  NNPOOL_INLINE static void reduce_short_rows(const Problem& p, const R& reducer, NanWatch<R>& watch,
                                              const Group& group, Acc* sums) {
    const Mask mask = reducer.span_mask(0, group.cells.x.cells);
    Array<T, span> staged = {};
    for (Offset i = 0; i < lanes; ++i) sums[i] = simd::in_register(reducer.identity());
    group.cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      for (Offset i = 0; i < group.planes; ++i) {
        const T* from = group.input + i * p.input_plane_step + row;
        if (NNPOOL_RARELY(from >= group.unsafe)) {
          copy_elements(staged, from, group.cells.x.cells);
          from = staged;
        }
        sums[i] = reducer.combine(sums[i], load_masked(reducer, watch, from, mask));
      }
    });
  }

  NNPOOL_INLINE static void reduce_rows(const Problem& p, const R& reducer, NanWatch<R>& watch, const Group& group,
                                        Acc* sums) {
    for (Offset first = 0; first < lanes; first += streams) {
      Acc acc[streams] = {reducer.identity(), reducer.identity(), reducer.identity(), reducer.identity()};
      if (first < group.planes) {
        const T* rows[streams];
        point_at(p, group, first, rows);
        group.cells.for_each_row(
            p, [&](Offset row) NNPOOL_ALWAYS_INLINE { add_runs(reducer, watch, rows, row, group.cells.x.cells, acc); });
      }
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) sums[first + i] = acc[i];
    }
  }

  /// For windows that one accumulator cannot hold. Their rows fill a vector.
  NNPOOL_OUTLINE static void store_large(const Problem& p, const Group& group, T* output) {
    const R reducer(p.arithmetic);
    NanWatch<R> unused;
    typename R::Total result = reducer.empty_total();
    for (Offset first = 0; first < group.planes; first += streams) {
      const T* rows[streams];
      point_at(p, group, first, rows);
      typename R::Total totals[streams] = {};
      group.cells.for_each_row(p, [&](Offset row) NNPOOL_ALWAYS_INLINE {
        for (Offset left = group.cells.x.cells; left > 0; left -= piece) {
          Acc acc[streams] = {reducer.identity(), reducer.identity(), reducer.identity(), reducer.identity()};
          add_runs(reducer, unused, rows, row + (group.cells.x.cells - left), smaller(left, piece), acc);
          NNPOOL_UNROLL
          for (int i = 0; i < streams; ++i) reducer.add(totals[i], acc[i]);
        }
      });
      for (int i = 0; i < streams; ++i) {
        for (Offset lane = 0; lane < lanes; ++lane) result.lane[first + i] += totals[i].lane[lane];
      }
    }
    reducer.store_total(output, result, group.cells.footprint());
  }

  NNPOOL_INLINE static bool fits_accumulator(Offset rows, Offset columns) {
    if (!R::rounds) return rows * columns <= R::capacity;
    return rows <= R::capacity && rows * (columns < span ? 1 : columns / (4 * span) + 4) + 2 <= R::capacity;
  }

  static bool visit(const Problem& p, const Job& job, const Pixel& pixel) {
    const Cells& cells = pixel.cells;
    const Offset planes = pixel.planes;
    const T* const tensor = static_cast<const T*>(job.input);
    const T* const input = tensor + pixel.input;
    const T* const unsafe = tensor + (p.dense_input ? larger<Offset>(p.planes * p.input_plane_step - span + 1, 0) : 0);
    T* const output = static_cast<T*>(job.output) + pixel.output;
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(cells.footprint());
    const bool fits = fits_accumulator(cells.rows(), cells.x.cells);
    NanWatch<R> watch;
    for (Offset left = planes; left > 0; left -= lanes) {
      const Group group = {input + (planes - left) * p.input_plane_step, smaller(left, lanes), cells, unsafe};
      T* const first = output + (planes - left) * p.output_plane_step;
      Array<T, lanes> staged;
      T* const target = left >= lanes && p.output_plane_step == 1 ? first : staged;
      if (fits) {
        Array<Acc, lanes> sums;
        if (cells.x.cells < span) {
          reduce_short_rows(p, reducer, watch, group, sums);
        } else {
          reduce_rows(p, reducer, watch, group, sums);
        }
        reducer.store(
            target, simd::fold(sums, [&](Acc a, Acc b) NNPOOL_ALWAYS_INLINE { return reducer.combine(a, b); }), scale);
      } else if constexpr (R::capacity != unlimited) {
        store_large(p, group, target);
      }
      for (Offset i = 0; target == staged && i < group.planes; ++i) first[i * p.output_plane_step] = staged[i];
    }
    return watch.fired();
  }

  static constexpr Offset row_granule = 1;
  static constexpr bool splits_rows = true;

  static bool suits(const Problem& p) {
    const Axis& x = p.x;
    if (p.channels != 1 || x.tap_step != 1 || x.kernel < 4) return false;
    // With several windows to a row, it is cheaper to reduce short ones vertically first.
    if (x.output > 1 && (x.kernel < 4 * span || x.stride < span) && !(x.adaptive && x.kernel >= 4 * span)) return false;
    const Offset shortest = smaller<Offset>(taps_at(x, 0).cells, taps_at(x, x.output - 1).cells);
    return shortest >= span || fits_accumulator(p.z.kernel * p.y.kernel, x.kernel);
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    // With several outputs to a plane, a few planes at a time stay in cache from one output to the next.
    return for_each_pixel(p, job, p.z.output * p.y.output * p.x.output == 1 ? p.planes : lanes, visit);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
