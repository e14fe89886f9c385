// The general kernel: any geometry, layout and strides. Each lane is one output, which takes its cells in row-major
// order. Lanes that are not neighbours in memory are gathered.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/scan_driver.hpp"
#include "nnpool/detail/kernels/common/kernel.hpp"
#include "nnpool/detail/ops/extremum.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// Up to `Lanes` neighbouring outputs of a run. Spare lanes repeat the last one.
template <class T, Offset Lanes>
struct LaneGroup {
  const T* input;
  T* output;
  Offset count, output_step;
  bool contiguous;
  Array<Offset, Lanes> offsets;
  Array<T, Lanes> staged;

  NNPOOL_INLINE LaneGroup(const Job& job, const Run& run, Offset first)
      : input(static_cast<const T*>(job.input) + run.input + first * run.input_step),
        output(static_cast<T*>(job.output) + run.output + first * run.output_step),
        count(smaller(Lanes, run.count - first)),
        output_step(run.output_step),
        contiguous(Lanes == 1 || (count == Lanes && run.input_step == 1)) {
    if (contiguous) return;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < Lanes; ++i) offsets[i] = smaller(i, count - 1) * run.input_step;
  }

  /// The cells at `offset` from each window's first, side by side.
  NNPOOL_INLINE const T* cells_at(Offset offset) {
    if constexpr (Lanes > 1) {
      if (!contiguous) {
        simd::gather<Lanes>(staged, input + offset, offsets);
        return staged;
      }
    }
    return input + offset;
  }

  /// Where to store a vector of outputs. scatter() must follow.
  NNPOOL_INLINE T* target() { return Lanes == 1 || (count == Lanes && output_step == 1) ? output : staged; }
  NNPOOL_INLINE void scatter() {
    if (target() == output) return;
    NNPOOL_KEEP_ROLLED
    for (Offset i = 0; i < count; ++i) output[i * output_step] = staged[i];
  }
};

template <class R>
struct Scan : Divisible {
  static constexpr Name name = Name(R::op, "_scan", R::lanes == 1 ? "_scalar" : "");
  using T = typename R::Element;
  using Acc = typename R::Acc;
  using Group = LaneGroup<T, R::lanes>;

  /// Calls spill(acc), and starts afresh, whenever the accumulator is full and there is more to come.
  template <class Spill>
  NNPOOL_INLINE static Acc reduce(const Problem& p, const R& reducer, const Cells& cells, Group& group,
                                  NanWatch<R>& watch, const Spill& spill) {
    Acc acc = reducer.identity();
    Offset room = R::capacity;
    for_each_row(p, cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
      for (Offset column = 0; column < cells.x.cells; ++column) {
        if (R::capacity != unlimited && NNPOOL_RARELY(room-- == 0)) {
          spill(acc);
          acc = reducer.identity();
          room = R::capacity - 1;
        }
        const Acc loaded = reducer.load(group.cells_at(row + column * p.x.tap_step));
        watch.see(loaded);
        acc = reducer.combine(acc, loaded);
      }
    });
    return acc;
  }

  static bool visit(const Problem& p, const Job& job, const Run& run) {
    const R reducer(p.arithmetic);
    const Footprint footprint = footprint_of(run.cells);
    const typename R::Scale scale = reducer.scale(footprint);
    NanWatch<R> watch;
    for (Offset left = run.count; left > 0; left -= R::lanes) {
      Group group(job, run, run.count - left);
      if constexpr (R::capacity == unlimited) {
        const Acc acc = reduce(p, reducer, run.cells, group, watch, [](const Acc&) {});
        reducer.store(group.target(), acc, scale);
      } else {
        const bool spills = cells_of(footprint) > R::capacity;
        typename R::Total total = reducer.empty_total();
        const Acc acc = reduce(p, reducer, run.cells, group, watch, [&](const Acc& full) { reducer.add(total, full); });
        if (spills) {
          reducer.add(total, acc);
          reducer.store_total(group.target(), total, footprint);
        } else {
          reducer.store(group.target(), acc, scale);
        }
      }
      group.scatter();
    }
    if constexpr (R::lanes > 1 && !R::loses_nan) simd::release_registers();
    return watch.fired();
  }

  static bool suits(const Problem&) { return true; }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_run(p, job, visit); }
};

/// Stores NaN in each output whose window holds one, and leaves the others with the bits that they have.
template <class Simd, class T>
struct MarkNans {
  using F = Floats<Simd>;
  using I = Ints<Simd>;

  static bool visit(const Problem& p, const Job& job, const Run& run) {
    for (Offset left = run.count; left > 0; left -= simd::lanes<F>) {
      LaneGroup<T, simd::lanes<F>> group(job, run, run.count - left);
      I nans(0);
      for_each_row(p, run.cells, [&](Offset row) NNPOOL_ALWAYS_INLINE {
        for (Offset column = 0; column < run.cells.x.cells; ++column) {
          const F x = simd::load<F>(group.cells_at(row + column * p.x.tap_step));
          nans = nans | simd::unordered(x, x);
        }
      });
      if (!simd::any(nans)) continue;
      std::int32_t flags[I::size];
      simd::store(flags, nans);
      simd::store_exact(group.staged, simd::reinterpret<F>(I(0x7FC00000)));
      for (Offset i = 0; i < group.count; ++i) {
        if (flags[i] != 0) group.output[i * group.output_step] = group.staged[i];
      }
    }
    return false;
  }

  static bool run(const Problem& p, const Job& job) noexcept { return for_each_run(p, job, visit); }
};

/// Max with indices: the first of equal maxima wins, and a NaN beats everything before it.
template <class Simd, class T>
struct ArgMax : Divisible {
  static constexpr Name name = Name("argmax_scan");
  using V = Vec<Simd, WideLane<T>>;
  using I = Ints<Simd>;
  static constexpr Offset lanes = simd::lanes<I>;

  /// The winning cell's distance from the window's first, as if the input were dense, in two 32-bit halves.
  struct Winner {
    V value;
    I low, high;
  };

  NNPOOL_INLINE static Winner find(const Problem& p, const Cells& cells, LaneGroup<T, lanes>& group) {
    Winner best = {V(lowest_lane<WideLane<T>>), I(0), I(0)};
    for (Offset slice = 0; slice < cells.z.cells; ++slice) {
      for (Offset row = 0; row < cells.y.cells; ++row) {
        const std::int64_t start = (std::int64_t{slice} * p.z.dilation * p.y.input + row * p.y.dilation) * p.x.input;
        for (Offset column = 0; column < cells.x.cells; ++column) {
          const V x = simd::load<V>(group.cells_at(slice * p.z.tap_step + row * p.y.tap_step + column * p.x.tap_step));
          I wins = simd::greater(x, best.value);
          if constexpr (!std::is_integral_v<T>) wins = wins | simd::unordered(x, x);
          const std::int64_t distance = start + column * p.x.dilation;
          best = {simd::select(wins, x, best.value),
                  simd::select(wins, I(static_cast<std::int32_t>(distance)), best.low),
                  simd::select(wins, I(static_cast<std::int32_t>(distance >> 32)), best.high)};
        }
      }
    }
    return best;
  }

  static bool visit(const Problem& p, const Job& job, const Run& run) {
    const std::int64_t plane_cells = p.tensor_indices ? std::int64_t{p.z.input} * p.y.input * p.x.input : 0;
    const Offset plane_outputs = p.z.output * p.y.output * p.x.output * p.channels;
    const bool columns = run.axis == RunAxis::columns;
    const bool planes = run.axis == RunAxis::planes;
    const std::int64_t origin = ((job.first_plane + run.plane) * p.channels + run.channel) * plane_cells +
                                (run.cells.z.first * p.y.input + run.cells.y.first) * p.x.input + run.cells.x.first;
    const std::int64_t origin_step = columns ? p.x.stride : planes ? p.channels * plane_cells : plane_cells;
    const Offset index_step = columns ? p.channels : planes ? plane_outputs : 1;
    std::int64_t* const indices = job.indices + run.plane * plane_outputs +
                                  ((run.z * p.y.output + run.y) * p.x.output + run.x) * p.channels + run.channel;
    for (Offset left = run.count; left > 0; left -= lanes) {
      const Offset first = run.count - left;
      LaneGroup<T, lanes> group(job, run, first);
      const Winner best = find(p, run.cells, group);
      simd::store_exact(group.target(), best.value);
      group.scatter();
      std::int32_t low[I::size];
      std::int32_t high[I::size];
      simd::store(low, best.low);
      simd::store(high, best.high);
      for (Offset i = 0; i < group.count; ++i) {
        const std::int64_t distance = (std::int64_t{high[i]} << 32) | static_cast<std::uint32_t>(low[i]);
        indices[(first + i) * index_step] = origin + (first + i) * origin_step + distance;
      }
    }
    return false;
  }

  static bool suits(const Problem&) { return true; }
  static bool run(const Problem& p, const Job& job) noexcept { return for_each_run(p, job, visit); }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
