// The loops that reduce along an axis into a tile: some for separate windows, and one for a band that shares work.
// Each serves the input tensor and the tile alike. A window's order of additions never depends on which of its
// neighbours are made in the same call.
#pragma once

#include "nnpool/detail/kernels/any_layout/group.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Adds `count` float accumulators to their totals, and sets each to its total, rounded.
template <class Accumulation>
NNPOOL_OUTLINE void settle(typename Accumulation::Acc* accs, typename Accumulation::Total* totals, int count,
                           bool is_first) {
  NNPOOL_KEEP_ROLLED
  for (int i = 0; i < count; ++i) {
    if (is_first) totals[i] = Accumulation::empty_total();
    Accumulation::add(totals[i], accs[i]);
    accs[i] = Accumulation::narrowed(totals[i]);
  }
}

/// ReduceLoops explains these. Each is a function of its own, so that its loop has all the registers.
template <class R, class Tile>
struct AxisReducer {
  using Vectors = Group<R, Tile>;
  using Accs = typename Vectors::Accs;

  template <int Taps>
  static bool shallow(const Problem& p, const Reducing& window, const Sweep& sweep) {
    Vectors group(p, sweep);
    const Step tap = window.tap;
    const Offset later_taps = window.taps - 1;
    group.for_each(window.first, window.target, [&](Cursor at, char* to) NNPOOL_ALWAYS_INLINE {
      Accs accs;
      group.load(accs, at);
      if constexpr (Taps == 0) group.take(accs, at, tap, later_taps);
      NNPOOL_UNROLL
      for (int i = 1; i < Taps; ++i) group.take_next(accs, at, tap);
      group.put(accs, to);
    });
    return group.saw_nan();
  }

  static bool deep(const Problem& p, const Reducing& window, const Sweep& sweep) {
    Vectors group(p, sweep);
    const Step tap = window.tap;
    const Depth& depth = window.depth;
    const Step to_next_row = depth.row_step - window.taps * tap;
    const Step to_next_slice = depth.slice_step - depth.rows * depth.row_step;
    group.for_each(window.first - tap, window.target, [&](Cursor at, char* to) NNPOOL_ALWAYS_INLINE {
      Accs accs;
      Offset taps = window.taps;
      if constexpr (R::uses_positions) {
        group.load(accs, at = at + tap);
        --taps;
      } else {
        group.clear(accs);
      }
      for (Offset slices = depth.slices;; at = at + to_next_slice) {
        Offset rows = depth.rows;
        do {
          group.take(accs, at, tap, taps);
          at = at + to_next_row;
          taps = window.taps;
        } while (--rows != 0);
        if (--slices == 0) break;
      }
      group.put(accs, to);
    });
    return group.saw_nan();
  }

  static bool chained(const Problem& p, const Reducing& window, const Sweep& sweep) {
    Vectors group(p, sweep);
    const Depth& depth = window.depth;
    group.for_each(window.first - window.tap, window.target, [&](Cursor start, char* to) NNPOOL_ALWAYS_INLINE {
      Array<typename R::Total, Vectors::width> totals;
      Accs accs;
      group.clear(accs);
      bool is_first = true;
      Offset room = window.chain;
      for (Offset slice = 0; slice < depth.slices; ++slice) {
        for (Offset row = 0; row < depth.rows; ++row) {
          Cursor at = start + (slice * depth.slice_step + row * depth.row_step);
          for (Offset left = window.taps, count = 0; left > 0; left -= count, room -= count) {
            if (room == 0) {
              add_to_totals(accs, totals, is_first);
              group.clear(accs);
              is_first = false;
              room = window.chain;
            }
            count = smaller(left, room);
            group.take(accs, at, window.tap, count);
          }
        }
      }
      if (!is_first) add_to_totals(accs, totals, false);
      group.put(accs, to);
    });
    return group.saw_nan();
  }

  static void listed(const Problem& p, const Listing& given, const Sweep& sweep) {
    Vectors group(p, sweep);
    const Listing list = given;
    group.for_each({list.source, 0}, list.target, [&](Cursor line, char* results) NNPOOL_ALWAYS_INLINE {
      for (const Stretch* window = list.windows.begin; window != list.windows.end; ++window) {
        Cursor at = {as_base(line.address + (window->first - list.origin) * list.cell), 0};
        Accs accs;
        group.load(accs, at);
        group.take(accs, at, {list.cell, 0}, window->cells - 1);
        group.put(accs, as_base(results + window->result * list.result));
      }
    });
  }

  static bool band(const Problem& p, const Band& band, const Sweep& sweep) {
    Vectors group(p, sweep);
    const Step cell = band.cell;
    const Offset result = band.result;
    const Step down_to_up = {band.up.start.address - band.down.start.address,
                             band.up.start.position - band.down.start.position};
    group.for_each(band.down.start, band.target, [&](Cursor start, char* first) NNPOOL_ALWAYS_INLINE {
      const char* const seed = band.seed != nullptr ? band.seed + (first - band.target) : nullptr;
      char* const last = first + (band.windows - 1) * result;
      Accs accs;
      group.clear(accs);
      // A float sum joins its seed at each window instead, so that the seed's cells go through one addition only.
      if (R::inexact && seed != nullptr) {
        run(group, accs, band.down, start, Step{} - cell, last, first, -result,
            [&](char* to) NNPOOL_ALWAYS_INLINE { group.put_joined(accs, seed, to); });
      } else {
        if (!R::inexact && seed != nullptr) group.fetch(accs, seed);
        run(group, accs, band.down, start, Step{} - cell, last, first, -result,
            [&](char* to) NNPOOL_ALWAYS_INLINE { group.put(accs, to); });
      }
      group.clear(accs);
      run(group, accs, band.up, start + down_to_up, cell, first, last, result,
          [&](char* to) NNPOOL_ALWAYS_INLINE { group.put_joined(accs, to, to); });
    });
    return group.saw_nan();
  }

 private:
  /// Takes a running result past each window from `to` up to `last`, and calls serve(to) there.
  template <class Serve>
  NNPOOL_INLINE static void run(Vectors& group, Accs& accs, const Running& running, Cursor at, Step cell, char* to,
                                const char* last, Offset result, const Serve& serve) {
    group.take(accs, at, cell, running.lead);
    for (Offset cells = running.cells - running.lead;; to = as_base(to + result)) {
      serve(to);
      if (NNPOOL_RARELY(to == last)) return;
      if (!NNPOOL_RARELY(--cells < 0)) group.take_next(accs, at, cell);
    }
  }

  /// Leaves the rounded totals in `accs`. The copies keep their address out of the call, and so them in registers.
  template <class Total>
  NNPOOL_INLINE static void add_to_totals(Accs& accs, Total* totals, bool is_first) {
    Accs copies;
    NNPOOL_UNROLL
    for (int i = 0; i < Vectors::width; ++i) copies[i] = accs[i];
    settle<typename R::Accumulation>(copies, totals, Vectors::width, is_first);
    NNPOOL_UNROLL
    for (int i = 0; i < Vectors::width; ++i) accs[i] = copies[i];
  }
};

/// Chooses the loops that reading with `R` is worth. The more general ones stand in for the others.
template <class R, class Tile>
constexpr ReduceLoops make_reduce_loops() {
  using Loops = AxisReducer<R, Tile>;
  constexpr bool is_tile = std::is_same_v<R, Tile>;
  constexpr bool is_common = !R::is_rare && !R::slow_load;
  ReduceLoops loops = {{}, nullptr, nullptr, nullptr, nullptr, Loops::Vectors::width, sizeof(typename R::Element)};
  if constexpr (R::inexact) loops.chained = loops.deep = Loops::chained;
  if constexpr (is_common || !R::inexact) loops.deep = Loops::deep;
  for (ReduceLoops::Loop& loop : loops.shallow) {
    loop = loops.deep;
    if constexpr (is_common) loop = Loops::template shallow<0>;
  }
#ifdef NNPOOL_VECTOR_ISA
  if constexpr (is_common && R::lanes > 1 && (is_tile || !simd::Native::is_fallback)) {
    loops.shallow[2] = Loops::template shallow<2>;
    loops.shallow[3] = Loops::template shallow<3>;
    if constexpr (is_tile) loops.shallow[4] = Loops::template shallow<4>;
  }
#endif
  if constexpr (!R::ordered && (is_tile || (is_common && R::lanes > 1 && !R::uses_positions))) loops.band = Loops::band;
  if constexpr (is_tile && is_common) loops.listed = Loops::listed;
  return loops;
}

template <class R, class Tile>
inline constexpr ReduceLoops reduce_loops = make_reduce_loops<R, Tile>();

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
