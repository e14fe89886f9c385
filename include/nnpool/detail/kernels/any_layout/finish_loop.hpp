// The last pass of the general kernel, which turns the results in a tile into outputs.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/partials.hpp"
#include "nnpool/detail/kernels/any_layout/passes.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

template <class R>
class Finisher {
 public:
  static bool finish(const Problem& p, const Finishing& f) {
    R reducer = make_reducer<R>(p);
    for (const Stretch* columns = f.columns.begin; columns != f.columns.end; ++columns) {
      if constexpr (lanes > 1 && R::uses_counts) {
        if (NNPOOL_RARELY(columns->cells == 0)) {
          finish_by_lane(reducer, f, *columns);
          continue;
        }
      }
      for (const Stretch* rows = f.rows.begin; rows != f.rows.end; ++rows) {
        const Scale scale = reducer.scale(
            {{f.depth.cells, rows->cells, columns->cells}, f.depth.counted * rows->counted * columns->counted});
        const Offset last = (f.is_flat ? columns->windows : 1) * f.channels - lanes;
        // Runs repeat down the rows, and across the planes or the columns. The inner loop is the longer one.
        const Offset across = f.is_flat ? f.plane.count : columns->windows;
        const Direction* const others = f.is_flat ? &f.plane : &f.column;
        const bool rows_are_inner = f.is_flat && rows->windows > across;
        const Direction& inner = *(rows_are_inner ? &f.row : others);
        const Direction& outer = *(rows_are_inner ? others : &f.row);
        const Offset runs = rows_are_inner ? rows->windows : across;
        Offset from = rows->result * f.row.from + columns->result * f.column.from;
        Step to = rows->result * f.row.to + columns->result * f.column.to;
        for (Offset left = rows_are_inner ? across : rows->windows;; from += outer.from, to = to + outer.to) {
          finish_runs(reducer, f.results + from, f.output + to.bytes,
                      R::uses_positions ? f.indices + to.position * f.index_bytes : nullptr, f.index_bytes,
                      {runs, inner.from, inner.to}, last, scale);
          if (--left == 0) break;
        }
      }
    }
    const bool left_outputs = reducer.left_outputs();
    if constexpr (lanes > 1) simd::release_registers();
    return left_outputs;
  }

 private:
  using T = OutputOf<R>;
  using Tile = PartialsOf<R>;
  using Lane = typename Tile::Lane;
  using Scale = typename R::Scale;
  using Direction = Finishing::Direction;
  static constexpr Offset lanes = R::lanes;
  /// A quick finish takes two vectors a step, or its branches would show.
  static constexpr bool takes_pairs = lanes > 1 && !R::slow_finish && !R::is_rare && !R::uses_positions;

  /// Finishes one vector of each row, whose lanes have counts of their own.
  NNPOOL_INLINE static void finish_by_lane(R& reducer, const Finishing& f, const Stretch& column) {
    const Direction row = f.row;
    const Direction plane = f.plane;
    const std::int32_t* const cells = f.lane_cells + column.first;
    const std::int32_t* const counted = f.lane_counted + column.first;
    const char* results = f.results + f.rows.begin->result * row.from + column.result * Offset{sizeof(Lane)};
    char* output = f.output + f.rows.begin->result * row.to.bytes + column.result * Offset{sizeof(T)};
    for (const Stretch* rows = f.rows.begin; rows != f.rows.end; ++rows) {
      const Scale scale =
          reducer.scale({{f.depth.cells, rows->cells, 1}, f.depth.counted * rows->counted}, cells, counted);
      Offset rows_left = rows->windows;
      do {
        const char* from = results;
        char* to = output;
        Offset planes_left = plane.count;
        do {
          reducer.store(reinterpret_cast<T*>(to), Tile::load(reinterpret_cast<const Lane*>(from)), scale);
          from += plane.from;
          to += plane.to.bytes;
        } while (--planes_left != 0);
        results += row.from;
        output += row.to.bytes;
      } while (--rows_left != 0);
    }
  }

  /// The last vector of each run, which starts at element `last`, overlaps the one before it.
  NNPOOL_INLINE static void finish_runs(R& reducer, const char* results, char* output, char* indices, Offset index_size,
                                        const Direction& runs, Offset last, const Scale& scale) {
    const auto finish_at = [&](Offset at) NNPOOL_ALWAYS_INLINE {
      const typename Tile::Acc acc = Tile::load(reinterpret_cast<const Lane*>(results) + at);
      if constexpr (R::uses_positions) {
        reducer.store(reinterpret_cast<T*>(output) + at, indices + at * index_size, index_size, acc);
      } else {
        reducer.store(reinterpret_cast<T*>(output) + at, acc, scale);
      }
    };
    for (Offset left = runs.count;;) {
      Offset first = 0;
      if constexpr (takes_pairs) {
        for (; first + 2 * lanes <= last; first += 2 * lanes) {
          finish_at(first);
          finish_at(first + lanes);
        }
      }
      for_each_vector<lanes>(first, last, finish_at);
      if (--left == 0) return;
      results = as_base(results + runs.from);
      output = as_base(output + runs.to.bytes);
      if constexpr (R::uses_positions) indices += runs.to.position * index_size;
    }
  }
};

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
