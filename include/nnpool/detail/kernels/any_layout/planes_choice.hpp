// Whether the general kernel transposes a layer's planes into its lanes, or leaves them as rows. Transposing costs a
// few shuffles for each vector, so it pays only where rows would waste more.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/row_by_row_cost.hpp"
#include "nnpool/detail/kernels/any_layout/tiling_choice.hpp"
#include "nnpool/detail/kernels/any_layout/tiling_cost.hpp"

namespace nnpool::detail {
inline namespace NNPOOL_KERNELS {

/// The estimated cost of that fill, which is infinite if not even one output fits the tile and it cannot go row by row.
NNPOOL_OUTLINE inline float cost_of_fill(const Problem& p, const GeneralLoops& loops, Fill fill) {
  TilingChooser chooser(p, loops, fill);
  const float in_tiles = chooser.fit() ? TilingCost(p, loops, fill, chooser.complete()).total() : cost::impossible;
  return smaller(in_tiles, choose_row_by_row(p, loops, fill).cost);
}

/// Transposing each cell once and loading it. Unlike the full estimate, this needs no search for a tile's shape.
inline float least_cost_of_planes(const Problem& p, const GeneralLoops& loops) {
  const auto cells = [](const Axis& axis) {
    return static_cast<float>(smaller<std::int64_t>(axis.input, std::int64_t{axis.output} * axis.kernel));
  };
  const float elements = static_cast<float>(p.planes * p.channels) * cells(p.z) * cells(p.y) * cells(p.x);
  const float vectors = elements / static_cast<float>(loops.lanes);
  return vectors *
         (1 + cost::transposing * static_cast<float>(loops.input.bytes) / static_cast<float>(loops.tile.bytes));
}

inline bool can_transpose_planes(const Problem& p, const GeneralLoops& loops) {
  const bool is_narrow = p.channels * loops.input.bytes < loops.lanes * loops.tile.bytes;
  // Indices are transposed back one to a pixel.
  const bool suits_indices = !loops.uses_positions || (p.channels == 1 && !has_one_output(p));
  return loops.transposes_planes && p.planes > 1 && is_narrow && has_dense_rows(p) && suits_indices;
}

/// The fill that leaves planes where they are.
NNPOOL_INLINE Fill fill_in_place(const Problem& p, const GeneralLoops& loops) {
  return p.channels < loops.lanes ? Fill::rows : Fill::channels;
}

inline bool planes_cost_less(const Problem& p, const GeneralLoops& loops, float loads) {
  return can_transpose_planes(p, loops) && least_cost_of_planes(p, loops) < loads &&
         cost_of_fill(p, loops, Fill::planes) < loads;
}

inline bool wants_planes(const Problem& p, const GeneralLoops& loops) {
  return can_transpose_planes(p, loops) && planes_cost_less(p, loops, cost_of_fill(p, loops, fill_in_place(p, loops)));
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
