// One channel, and windows whose rows are long unbroken runs. Global pooling in channels-first is the main case.
//
//   output[plane][position] = finish(combine over the window's rows, and the cells of each, of input[plane][cell])
//
// The lanes first hold cells of one window, in no particular order. Each of a vector's worth of planes is reduced to
// one accumulator. A transposing fold then leaves one plane in each lane, and they are finished together.
//
//   plane 0   [v][v][v][v][rest]  ->  [a a a a]
//   plane 1   [v][v][v][v][rest]  ->  [b b b b]   fold
//   plane 2   [v][v][v][v][rest]  ->  [c c c c]    ->   [A B C D]
//   plane 3   [v][v][v][v][rest]  ->  [d d d d]
//
// The rest of a run is a masked vector that overlaps the one before it. A run shorter than a vector reads on into the
// cells after it, but never past the tensor. Only the box's outputs are written.
#pragma once

#include "nnpool/detail/kernels/along_rows/long_run_bytes.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_choice.hpp"
#include "nnpool/detail/kernels/along_rows/long_run_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
struct LongRun : Divisible {
  static constexpr Name name = Name(R::op, "_longrun");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Mask = decltype(R::span_mask(0, 0));
  static constexpr Offset lanes = R::lanes;
  static constexpr Offset span = R::span;
  /// A piece of this many elements fits any accumulator.
  static constexpr Offset piece = float_budget::piece_loads * span;

  /// A run is read as whole vectors from its start up to `last`, and one at `last` of which the mask `rest` keeps what
  /// they left.
  struct Shape {
    Offset last;
    Mask rest;

    /// The masked vector ends with the run, unless the run is shorter and has no cells before it.
    NNPOOL_INLINE Shape(Offset count, bool follows_cells)
        : last(count < span && !follows_cells ? 0 : count - span),
          rest(count < span && !follows_cells ? R::span_mask(0, count) : R::span_mask(-count & (span - 1), span)) {}
  };

  NNPOOL_INLINE static Acc merge(Acc a, Acc b) { return R::combine(a, b); }

  /// Sets acc[i] to the masked vector of the run at from + i * step.
  template <int Runs>
  NNPOOL_INLINE static void load_rests(NanWatch<R>& watch, const T* from, Offset step, const Shape& shape, Acc* acc) {
    Array<Acc, Runs> v;
    NNPOOL_UNROLL
    for (int i = 0; i < Runs; ++i) {
      if constexpr (span != lanes) {
        acc[i] = R::load_span(from + i * step + shape.last, shape.rest);
      } else {
        v[i] = R::load(from + i * step + shape.last);
        acc[i] = R::keep(v[i], shape.rest);
      }
    }
    if constexpr (span == lanes) watch_all<Runs>(watch, v);
  }

  /// Sets acc[i] to the whole run at from + i * step, combined in an order that does not depend on `Runs`.
  template <int Runs>
  NNPOOL_INLINE static void reduce_runs(NanWatch<R>& watch, const T* from, Offset step, const Shape& shape, Acc* acc) {
    load_rests<Runs>(watch, from, step, shape, acc);
    Array<Acc, Runs> v;
    Offset left = shape.last;
    for (; left > 3 * span; left -= 4 * span, from += 4 * span) {
      NNPOOL_UNROLL
      for (int i = 0; i < Runs; ++i)
        acc[i] = add_four<true, simd::Native::loads_pairs>(watch, acc[i], from + i * step, span);
    }
    NNPOOL_KEEP_ROLLED
    for (; left > 0; left -= span, from += span) {
      NNPOOL_UNROLL
      for (int i = 0; i < Runs; ++i) {
        if constexpr (R::has_take) {
          acc[i] = R::take(acc[i], from + i * step);
        } else {
          v[i] = R::load_span(from + i * step);
          acc[i] = merge(acc[i], v[i]);
        }
      }
      watch_all<Runs>(watch, v);
    }
  }

  /// The fast path, for windows of one row that fit an accumulator. It takes `groups` groups of `lanes` planes, and
  /// stores their outputs side by side.
  NNPOOL_OUTLINE static bool reduce_groups(const Problem& p, const Cells& cells, const T* input, Offset groups,
                                           OutputOf<R>* output) {
    NNPOOL_ASSERT(rows_of(cells) == 1);
    const Shape shape(cells.x.cells, false);
    if constexpr (R::sums_byte_spans) {
      if (p.arithmetic.requantization.word_division) {
        store_byte_means(p, footprint_of(cells), input, shape.last, shape.rest, groups, output);
        simd::release_registers();
        return false;
      }
    }
    const R reducer(p.arithmetic);
    const typename R::Scale scale = reducer.scale(footprint_of(cells));
    const Offset step = p.input_plane_step;
    NanWatch<R> watch;
    for (Offset at = 0; groups > 0; --groups, output += lanes) {
      Array<Acc, lanes / 4> quads;
      const auto reduce_four = [&](Offset i) NNPOOL_ALWAYS_INLINE {
        Acc acc[4];
        reduce_runs<4>(watch, input + at, step, shape, acc);
        quads[i] = simd::fold<4>(acc, merge);
        at += 4 * step;
      };
      // Only `float` is quick enough for the loop to show.
      if constexpr (lanes == 8 && sizeof(T) == 4) {
        reduce_four(0);
        reduce_four(1);
      } else {
        NNPOOL_KEEP_ROLLED
        for (Offset i = 0; i < lanes / 4; ++i) reduce_four(i);
      }
      reducer.store(output, simd::fold<lanes / 4, 4>(quads, merge), scale);
    }
    return watch.fired();
  }

  /// Reduces any window of one plane, and calls take(acc) for each piece of each row.
  template <class Take>
  NNPOOL_INLINE static void reduce_pieces(const Problem& p, const Cells& cells, const T* tensor, Offset first,
                                          NanWatch<R>& watch, const Take& take) {
    const Offset count = cells.x.cells;
    const Offset end = p.dense_input ? p.planes * p.input_plane_step : 0;
    const Offset most = R::capacity == unlimited || fits_accumulator(rows_of(cells), count) ? count : piece;
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      const T* const from = tensor + first + row;
      // A run shorter than a vector reads on into what follows it, if the tensor has anything there.
      const bool is_cut_off = count < span && first + row + span > end;
      for (Offset left = count; left > 0; left -= most) {
        const Shape shape(smaller(left, most), left < count);
        Acc acc;
        if (is_cut_off) {
          simd::load_first(from, count,
                           [&](const T* run) NNPOOL_ALWAYS_INLINE { load_rests<1>(watch, run, 0, shape, &acc); });
        } else {
          reduce_runs<1>(watch, from + (count - left), 0, shape, &acc);
        }
        take(acc);
      }
    });
  }

  /// The general path, for up to `lanes` planes. It gives the bits that reduce_groups would.
  NNPOOL_OUTLINE static bool reduce_planes(const Problem& p, const Cells& cells, const T* tensor, Offset first,
                                           Offset planes, OutputOf<R>* output) {
    NNPOOL_ASSERT(planes <= lanes);
    const R reducer(p.arithmetic);
    const bool fits = R::capacity == unlimited || fits_accumulator(rows_of(cells), cells.x.cells);
    NanWatch<R> watch;
    Array<Acc, lanes> sums;
    typename R::Total totals = reducer.empty_total();
    for (Offset i = 0; i < lanes; ++i) sums[i] = simd::in_register(R::identity());
    for (Offset i = 0; i < planes; ++i) {
      typename R::Total total = reducer.empty_total();
      reduce_pieces(p, cells, tensor, first + i * p.input_plane_step, watch, [&](Acc acc) NNPOOL_ALWAYS_INLINE {
        if (fits) {
          sums[i] = merge(sums[i], acc);
        } else {
          reducer.add(total, acc);
        }
      });
      if constexpr (R::capacity != unlimited) {
        if (!fits) totals.lane[i] = total.sum();
      }
    }
    Array<OutputOf<R>, lanes> staged;
    if (fits) {
      reducer.store(staged, fold_all<R>(sums), reducer.scale(footprint_of(cells)));
    } else {
      reducer.store_total(staged, totals, footprint_of(cells));
    }
    scatter(staged, planes, output, p.output_plane_step);
    return watch.fired();
  }

  NNPOOL_INLINE static void scatter(const OutputOf<R>* staged, Offset count, OutputOf<R>* output, Offset step) {
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < count; ++i) output[i * step] = staged[i];
  }

  /// Whether a window of that size needs no Total.
  NNPOOL_INLINE static bool fits_accumulator(Offset rows, Offset columns) {
    return R::inexact ? float_budget::run_levels(rows, columns / (4 * span)) <= float_budget::levels
                      : rows * columns <= R::capacity;
  }

  /// Gives reduce_groups as many of the planes as it can take, and reduce_planes the rest.
  static bool visit(const Problem& p, const Job& job, const PlaneWindows& pixel) {
    const Cells& cells = pixel.cells;
    const T* const tensor = static_cast<const T*>(job.input);
    auto* const output = static_cast<OutputOf<R>*>(job.output) + pixel.output;
    const Offset step = p.input_plane_step;
    Offset done = 0;
    bool nan = false;
    if (rows_of(cells) == 1 && fits_accumulator(1, cells.x.cells)) {
      // A run shorter than a vector reads on into the next planes, where there are any.
      Offset planes = cells.x.cells >= span || p.dense_input ? pixel.planes : 0;
      while (planes > 0 && cells.x.cells < span && pixel.input + (planes - 1) * step + span > p.planes * step) --planes;
      const bool is_staged = p.output_plane_step != 1;
      // The last group overlaps the one before it, unless that would repeat too much.
      if ((-planes & (lanes - 1)) * cells.x.cells > most_repeated_run_vectors * lanes * span) {
        planes &= -lanes;
      }
      while (planes >= lanes && done < planes) {
        const Offset first = smaller(done, planes - lanes);
        const Offset groups = is_staged ? 1 : (planes - first) / lanes;
        Array<OutputOf<R>, lanes> staged;
        nan = reduce_groups(p, cells, tensor + pixel.input + first * step, groups,
                            is_staged ? &staged[0] : output + first) ||
              nan;
        if (is_staged) scatter(staged, lanes, output + first * p.output_plane_step, p.output_plane_step);
        done = first + groups * lanes;
      }
    }
    for (Offset left = pixel.planes - done; left > 0; left -= lanes) {
      const Offset plane = pixel.planes - left;
      nan = reduce_planes(p, cells, tensor, pixel.input + plane * step, smaller(left, lanes),
                          output + plane * p.output_plane_step) ||
            nan;
    }
    return nan;
  }

  static bool suits(const Problem& p) {
    const Axis& x = p.x;
    return p.channels == 1 && x.tap_step == 1 && x.kernel >= least_run_cells &&
           (x.output == 1 || (x.kernel >= least_run_vectors * span && (x.adaptive || x.stride >= span)));
  }

  static bool pays(const Problem& p) { return long_runs_pay(p, lanes, span); }

  static bool gains_by_width(const Problem& p) {
    // A load of a whole cache line nearly always straddles two, which shows where there is little else to do.
    constexpr bool only_loads = sizeof(T) == 4 || std::is_same_v<T, std::int16_t> || (sizeof(T) == 1 && R::idempotent);
    if (p.x.kernel < (only_loads ? least_twin_long_run_vectors * span : span / 2 + 1)) return false;
    return (p.planes >= lanes && fills_pieces(p.planes, lanes)) || p.x.kernel >= piece;
  }

  static bool run(const Problem& p, const Job& job) noexcept {
    // With several outputs to a plane, a few planes at a time stay in cache from one output to the next.
    return for_each_position(p, job, has_one_output(p) ? p.planes : lanes, visit);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
