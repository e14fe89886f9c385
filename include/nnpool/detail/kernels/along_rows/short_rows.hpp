// Small planes, whose rows take a few vectors or share one. It takes any stride, dilation, padding or bins.
//
// A step makes one vector of outputs. It combines the rows of their windows as they lie in the input, and shuffles
// then bring each window's columns to the lane of its output.
//
//   loads      a0 a1 a2 a3 a4 b0 b1 b2 b3 b4 c0 ...      Two output rows, from rows a and b and from rows b and c.
//              b0 b1 b2 b3 b4 c0 c1 c2 c3 c4 d0 ...
//   columns    A0 A1 A2 A3 A4 B0 B1 B2 B3 B4  .
//   shuffles   A0 A1 A3 B0 B1 B3                         Three windows in each: cells 0 to 1, 1 to 3 and 3 to 4.
//              A1 A2 A4 B1 B2 B4
//              A1 A3 A4 B1 B3 B4                         A max takes a cell twice, and a sum masks it out.
//
// Every plane takes the same steps, so those are listed once, and their shuffles, masks and divisors wait in tables.
// short_rows_shape.hpp cuts the plane, short_rows_steps.hpp lists the steps, and short_rows_driver.hpp goes through
// the planes.
#pragma once

#include <cstdint>
#include <type_traits>

#include "nnpool/detail/kernels/along_rows/short_rows_driver.hpp"
#include "nnpool/detail/kernels/any_layout/general.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Uneven bins on small volumes, which take the general kernel many calls.
inline constexpr Witness volumes_witness = nchw(8, 8, 4).bins(4, 3).deep(8, 5);
/// The same with rows that 64-byte vectors take in fewer steps than 32-byte ones.
inline constexpr Witness wide_volumes_witness = nchw(8, 5, 10).bins(3, 4).deep(6, 4);

/// The shuffles of one piece or pack, for lanes of that many bytes. Those of the doubling rounds come first.
template <int Bytes, bool Idempotent>
struct RowPicks {
  Array<simd::LaneShuffle<Bytes>, most_row_shuffles> shuffles;
  /// For a sum, the outputs whose windows have that part.
  Array<simd::U8, Idempotent ? 1 : most_row_shuffles> has_part;

  NNPOOL_OUTLINE void set(const Problem& p, const PickedLanes& lanes) {
    using simd::I8;
    // Padding may make a window wider than a vector.
    const auto distance = [&](Offset taps) {
      const Offset bytes = taps * p.x.dilation * p.channels * Bytes;
      return I8(static_cast<std::int8_t>(smaller<Offset>(bytes, simd::vector_bytes)));
    };
    const Offset spanned = spanned_taps(p.x, Idempotent);
    const I8 own = simd::reinterpret<I8>(simd::byte_numbers());
    const I8 row_end = simd::first_bytes_of_lanes<Bytes>(lanes.row_end);
    simd::LaneShuffle<Bytes>* shuffle = shuffles;
    for (Offset span = 1; span < spanned; span *= 2) {
      // A span that would leave its row stays as it is.
      const I8 ahead = distance(smaller(span, spanned - span));
      shuffle++->set(simd::reinterpret<simd::U8>(own + (ahead & simd::greater(row_end, own + ahead))));
    }
    const I8 first = simd::first_bytes_of_lanes<Bytes>(lanes.first);
    const I8 width = simd::first_bytes_of_lanes<Bytes>(lanes.last) - first;
    const I8 to_last_part = simd::max(width - distance(spanned - 1), I8(0));
    for (Offset part = 0; part < picked_parts(p.x, spanned); ++part) {
      const I8 ahead = distance(part * spanned);
      shuffle++->set(simd::reinterpret<simd::U8>(first + (own & I8(Bytes - 1)) + simd::min(ahead, to_last_part)));
      if constexpr (!Idempotent) has_part[part] = simd::reinterpret<simd::U8>(I8(simd::greater(width + I8(1), ahead)));
    }
  }
};

template <class R>
struct ShortRows : Divisible {
  static constexpr Name name = Name(R::op, "_shortrows");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Scale = typename R::Scale;
  using Reading = typename R::Reading;
  using Register = typename RegisterOf<Acc, R::registers == 2>::Type;
  static constexpr Offset lanes = R::lanes;
  static constexpr int lane_bytes = sizeof(simd::LaneOf<Register>);
  static constexpr int streams = most_short_streams / R::registers;
  static constexpr Offset scales =
      R::uses_counts ? smaller<Offset>(row_scale_bytes / sizeof(Scale), most_row_scales) : 0;
  static_assert(most_short_column_taps + most_row_shuffles <= float_budget::levels);
  static_assert(R::inexact || most_short_column_taps * most_row_shuffles <= R::capacity);

  struct Tables {
    Array<RowPicks<lane_bytes, R::idempotent>, most_row_pieces> picks;
    Array<Register, R::uses_positions ? 1 : most_row_masks> masks;
    Array<Scale, larger<Offset>(scales, 1)> scale;
  };
  static_assert(sizeof(Tables) <= short_rows_table_bytes);

  /// ShortRowSetters explains these three.
  static void set_picks(void* tables, Offset place, const Problem& p, const PickedLanes& picked) {
    static_cast<Tables*>(tables)->picks[place].set(p, picked);
  }

  static void set_masks(void* tables, Offset place, Offset rows, const KeptRows& kept) {
    using simd::I8;
    const I8 begin = simd::spread_over_lanes<lane_bytes>(kept.begin);
    const I8 end = simd::spread_over_lanes<lane_bytes>(kept.end);
    const Register none = R::mask(0, 0);
    const Register all = R::mask(0, lanes);
    NNPOOL_KEEP_ROLLED
    for (Offset row = 0; row < rows; ++row) {
      const I8 number(static_cast<std::int8_t>(row));
      const I8 is_cell = I8(simd::greater(end, number)) & simd::greater(number + I8(1), begin);
      static_cast<Tables*>(tables)->masks[place + row] = none ^ ((none ^ all) & simd::reinterpret<Register>(is_cell));
    }
  }

  static void set_scale(void* tables, Offset place, const Problem& p, const Footprint& footprint,
                        const std::int32_t* cells, const std::int32_t* counted) {
    const R reducer(p.arithmetic);
    static_cast<Tables*>(tables)->scale[place] =
        cells == nullptr ? reducer.scale(footprint) : reducer.scale(footprint, cells, counted);
  }

  NNPOOL_INLINE static Acc shuffled(const simd::LaneShuffle<lane_bytes>& shuffle, const Acc& acc) {
    const auto move = [&](Register v) NNPOOL_ALWAYS_INLINE {
      return simd::reinterpret<Register>(shuffle(simd::reinterpret<simd::U8>(v)));
    };
    if constexpr (R::registers == 2) {
      return {move(acc.first), move(acc.second)};
    } else {
      return move(acc);
    }
  }

  /// Combines the rows of a step, in each stream. `from` points at their planes.
  NNPOOL_INLINE static void reduce_down(const ShortRun& run, const Reading& reading, const Tables& tables,
                                        const ShortStep& step, const T* const* from, Offset row_step,
                                        NanWatch<R>& watch, Acc* columns) {
    using Column = typename Reading::Acc;
    const bool is_masked = !R::uses_positions && step.masks != ShortStep::unmasked;
    Offset at = step.input;
    Offset mask = step.masks;
    const auto load = [&](Column* cells) NNPOOL_ALWAYS_INLINE {
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) {
        if constexpr (R::uses_positions) {
          cells[i] = reading.load(from[i] + at, at);
        } else {
          cells[i] = reading.load(from[i] + at);
        }
      }
      watch_all<streams>(watch, cells);
      if constexpr (!R::uses_positions) {
        if (!NNPOOL_RARELY(is_masked)) return;
        NNPOOL_UNROLL
        for (int i = 0; i < streams; ++i) cells[i] = R::keep(cells[i], tables.masks[mask]);
        ++mask;
      }
    };
    Array<Column, streams> all, cells;
    load(all);
    for (Offset rows = step.rows - 1, slices = step.slices;; rows = step.rows, mask = step.masks) {
      NNPOOL_KEEP_ROLLED
      for (; rows != 0; --rows) {
        at += row_step;
        load(cells);
        NNPOOL_UNROLL
        for (int i = 0; i < streams; ++i) all[i] = reading.combine(all[i], cells[i]);
      }
      if (!NNPOOL_RARELY(--slices != 0)) break;
      at += run.slice_step - step.rows * row_step;
    }
    NNPOOL_UNROLL
    for (int i = 0; i < streams; ++i) {
      if constexpr (R::uses_positions) {
        columns[i] = reading.partial(all[i], 0);
      } else {
        columns[i] = all[i];
      }
    }
  }

  /// Turns columns into windows.
  NNPOOL_INLINE static void reduce_across(const RowPicks<lane_bytes, R::idempotent>& picks, Offset rounds, Offset parts,
                                          Acc* columns, Acc* windows) {
    const simd::LaneShuffle<lane_bytes>* shuffle = picks.shuffles;
    NNPOOL_KEEP_ROLLED
    for (; R::idempotent && shuffle != picks.shuffles + rounds; ++shuffle) {
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) columns[i] = R::combine(columns[i], shuffled(*shuffle, columns[i]));
    }
    NNPOOL_UNROLL
    for (int i = 0; i < streams; ++i) windows[i] = shuffled(*shuffle, columns[i]);
    NNPOOL_KEEP_ROLLED
    for (Offset part = 1; part < parts; ++part) {
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) {
        Acc picked = shuffled(shuffle[part], columns[i]);
        if constexpr (!R::idempotent) picked = R::keep(picked, simd::reinterpret<Acc>(picks.has_part[part]));
        windows[i] = R::combine(windows[i], picked);
      }
    }
  }

  static bool reduce(const Problem& p, const void* memory, const ShortRun& run) {
    const Tables& tables = *static_cast<const Tables*>(memory);
    const R reducer = make_reducer<R>(p);
    const Reading reading = make_reducer<Reading>(p);
    const Offset row_step = run.row_step;
    const Offset spanned = spanned_taps(p.x, R::idempotent);
    const Offset rounds = doubling_rounds(spanned);
    const Offset parts = picked_parts(p.x, spanned);
    auto* const output = static_cast<OutputOf<R>*>(run.output);
    Array<const T*, streams> from;
    NNPOOL_UNROLL
    for (int i = 0; i < streams; ++i) from[i] = static_cast<const T*>(run.input) + run.inputs[i];
    NanWatch<R> watch;
    const ShortStep* step = run.first;
    for (Offset left = run.count, plane = 0;;) {
      Array<Acc, streams> columns, windows;
      reduce_down(run, reading, tables, *step, from, row_step, watch, columns);
      reduce_across(tables.picks[step->picks], rounds, parts, columns, windows);
      const Offset place = plane + step->output;
      const Scale& scale = tables.scale[R::uses_counts ? step->scale : 0];
      NNPOOL_UNROLL
      for (int i = 0; i < streams; ++i) {
        const Offset at = run.outputs[i] + place;
        if constexpr (R::uses_positions) {
          reducer.store(output + at, run.indices + at * run.index_bytes, run.index_bytes, windows[i]);
        } else {
          reducer.store(output + at, windows[i], scale);
        }
      }
      if (--left == 0) return watch.fired() || reducer.left_outputs();
      if (++step != run.end) continue;
      step = run.begin;
      plane += p.output_plane_step;
      NNPOOL_UNROLL
      for (const T*& stream : from) stream += run.plane_step;
    }
  }

  static constexpr ShortRowLoops describe() {
    ShortRowLoops described = {};
    described.traits = {lanes, sizeof(T), sizeof(OutputOf<R>), streams, scales, R::idempotent, R::uses_positions};
    described.setters.set_picks = set_picks;
    if constexpr (!R::uses_positions) described.setters.set_masks = set_masks;
    if constexpr (R::uses_counts) described.setters.set_scale = set_scale;
    described.reduce = reduce;
    described.vector_cost = cost::short_vector + (R::slow_finish ? cost::short_rounding : 0);
    described.load_cost = cost::short_load + (R::converts || R::uses_positions ? cost::short_conversion : 0);
    described.shuffle_cost = lane_bytes < simd::Native::least_shuffled_bytes ? cost::slow_shuffle : cost::shuffle;
    if constexpr (R::registers == 2) {
      described.load_cost += cost::short_ranking;
      described.shuffle_cost += cost::short_ranking;
    }
    return described;
  }
  static const ShortRowLoops& loops() {
    static constexpr ShortRowLoops described = describe();
    return described;
  }

  /// No core has this kernel, so it need not tell what it can take from what it should.
  static bool suits(const Problem& p) { return short_rows_pay(p, loops(), general_loops<R>); }
  static bool rivals(const Problem& p, std::uint32_t family) {
    // A strip's idle lanes cost most in a max of 16-bit floats and in a mean of integers.
    if (family == strip_family) return R::idempotent ? R::converts && p.taps > 1 : !R::inexact && slides(p.x);
    return family == general_family || (family == lines_family && p.x.stride > 1);
  }
  static bool gains_by_width(const Problem& p) { return short_rows_gain_by_width(p, loops(), general_loops<R>); }
  static Granules granules(const Problem& p, Notes&) noexcept { return short_row_granules(p, loops()); }

  static bool run(const Problem& p, const Job& job) noexcept {
    // A run with indices has the boxes of another kernel.
    if constexpr (R::uses_positions) {
      const Box& box = job.box;
      if (length(box.z) < p.z.output || length(box.y) < p.y.output || length(box.x) < p.x.output)
        return General<R, Fill::rows>::run(p, job);
    }
    return run_whole_planes(p, job);
  }

  /// It is out of line so that its tables and the general kernel's tile are never on the stack together.
  NNPOOL_OUTLINE static bool run_whole_planes(const Problem& p, const Job& job) noexcept {
    Tables tables;
    return run_short_rows(p, job, loops(), &tables);
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
