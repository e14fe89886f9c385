// A tiling is the shape of the general kernel's tile, where its parts lie, and the method of each pass.
// tiling_choice.hpp chooses one.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/any_layout/axis_driver.hpp"
#include "nnpool/detail/kernels/any_layout/shifts.hpp"

namespace nnpool::detail {

/// What the general kernel fills its lanes with.
enum class Fill {
  channels,  ///< The channels of a pixel, where there are enough.
  rows,      ///< Neighbouring elements of a row, whatever pixel and channel they belong to.
  planes,    ///< The same pixel of several planes, which are transposed into the tile and out again.
  runs,      ///< Neighbouring elements of one long window. runs_driver.hpp drives this one.
};

/// How a tile is reduced along the width.
enum class Across {
  none,     ///< The width is not pooled, so the lines are the results.
  pixels,   ///< Each vector holds one pixel, or part of one.
  shifts,   ///< Loads from shifted places give the results for stride 1, of which the stride picks some.
  at_once,  ///< There are no lines. One pass along the width reads the input, and takes in the depth and the height.
};

/// How row_by_row.hpp reduces each row along the width.
enum class Along : std::uint8_t {
  pixels,   ///< With a pixel, or part of one, in each vector.
  overlay,  ///< As overlay.hpp says, with any elements of the row in each vector.
};

/// The outputs of one tile. With Fill::planes, `planes` are side by side in each pixel; otherwise they are stacked.
struct TileShape {
  Offset planes, slices, rows, columns, channels;
};

/// The bytes that are transposed as one, and the planes or lines that then fill a vector.
struct Units {
  Offset bytes, group;
};

/// tile_layout.hpp says what each part holds.
struct TileParts {
  /// Where each starts, in bytes. Staged cells come before them all, or else share the results' place.
  Offset spare, lines, results;
  bool may_stage;
  /// The lines that a sum's rounds of shifts have room to take at a time.
  std::int32_t scratch_lines;
};

struct Tiling {
  TileShape shape;
  Across across;
  Sharing rows, columns;
  /// How planes are transposed. If they are not, a unit has no bytes and a group is one plane.
  Units units;
  TileParts parts;
  /// The window that Across::shifts has left once it has halved its lines.
  Halved halved;
  /// Whether each row of cells is first read into the spare part, with its depth. Windows that overlap then share the
  /// work of reading it.
  bool stages_rows;
  /// Whether the spare part has room to transpose the lines, for Across::pixels.
  bool transposes_lines;
  /// Whether rounds of shifts work where the results would be.
  bool uses_scratch;
  /// Whether row_by_row.hpp takes the problem instead, and how. The other members then mean nothing.
  bool goes_row_by_row;
  Along along;
};

inline namespace NNPOOL_KERNELS {

/// Whether each output is the cell with its own coordinate.
NNPOOL_INLINE bool is_identity(const Axis& axis) { return axis.kernel == 1 && (axis.output == 1 || slides(axis)); }

/// The distance between lines of `elements` lanes. Long lines start on whole vectors, so that no store straddles two
/// cache lines. Short ones are packed, but each has room for one vector.
template <class Number>
NNPOOL_INLINE Number line_pitch(Number elements, Offset lanes) {
  return elements >= 4 * lanes ? (elements + lanes - 1) & -Number{lanes} : larger<Number>(elements, lanes);
}

/// The same for lines that are shifted, which must stay whole as they are halved.
template <class Number>
NNPOOL_INLINE Number halvable_pitch(Number elements, Offset lanes, const Halved& halved) {
  return (line_pitch(elements, lanes) + halved.factor - 1) & -Number{halved.factor};
}

inline constexpr Offset index_bytes = sizeof(std::int64_t);

/// The bytes that each staged output takes, with its index.
NNPOOL_INLINE Offset staged_output_bytes(const GeneralLoops& loops) {
  return loops.output_bytes + (loops.uses_positions ? index_bytes : 0);
}

/// A vector that starts in a narrow row runs on into other cells, which a dense input has in all but this many of its
/// last planes. Only those need staging, so they go in tiles of their own unless one tile takes every plane.
NNPOOL_INLINE Offset staged_last_planes(const Problem& p, const GeneralLoops& loops, const TileShape& shape) {
  if (!p.dense_input || shape.planes >= p.planes) return p.planes;
  return p.input_plane_step >= loops.lanes ? 1 : (loops.lanes - 1) / p.input_plane_step + 1;
}

/// Whether to transpose the few cells that no window holds too, so that the rows are one run.
NNPOOL_INLINE bool reads_whole_rows(const Problem& p, const GeneralLoops& loops, Fill fill, const TileShape& shape) {
  return fill == Fill::planes && shape.columns == p.x.output && p.x.stride <= 16 / loops.input.bytes &&
         p.x.input - window_start(p.x, p.x.output - 1) - extent_of(p.x) < p.x.stride;
}

NNPOOL_INLINE Units units_of(const GeneralLoops& loops, Offset pixel_bytes) {
  const Offset bytes = smaller<Offset>(pixel_bytes & -pixel_bytes, 16);
  return {bytes, (loops.lanes * loops.tile.bytes) >> builtin::lowest_bit(static_cast<std::uint32_t>(bytes))};
}

/// The most taps from the first of `outputs` neighbouring windows to the last.
NNPOOL_INLINE std::int64_t reach_of(const Axis& axis, Offset outputs) {
  return (outputs - std::int64_t{1}) * (axis.adaptive ? axis.kernel : axis.stride) + extent_of(axis);
}

/// The most cells under them. This never exceeds the axis, so a row that is shorter than a vector is seen to be.
NNPOOL_INLINE std::int64_t most_cells(const Axis& axis, Offset outputs) {
  const std::int64_t most =
      axis.adaptive ? outputs * std::int64_t{axis.input} / axis.output + 2 : reach_of(axis, outputs);
  return smaller<std::int64_t>(most, axis.input);
}

/// The pixels of padding between lines that are shifted. One gap serves the line before it and the line after.
NNPOOL_INLINE std::int64_t widest_gap(const Axis& x) {
  return larger<std::int64_t>(x.pad_begin, window_start(x, x.output - 1) + extent_of(x) - x.input);
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
