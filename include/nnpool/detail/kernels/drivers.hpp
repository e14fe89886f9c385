// Drivers do a kernel's geometry: they cut a box into pieces that one plain loop can take, and call it for each.
// They know no element type or instruction set, so nnpool::dispatch compiles them once for all its kernels. Their
// definitions are in drivers/. Each returns whether any of its calls did.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/problem.hpp"
#include "nnpool/detail/simd/target.hpp"

namespace nnpool::detail {

/// The drivers size their buffers for this.
inline constexpr Offset widest_vector_bytes = 32;

/// One output's window on one axis.
struct Taps {
  /// The coordinate of its first cell.
  Offset first;
  /// Its cells, and the taps that count toward its divisor. Both are at least 1.
  std::int32_t cells, counted;
};

/// One output's window on all three axes.
struct Cells {
  Taps z, y, x;
};

/// One output pixel in each of `planes` neighbouring planes.
struct Pixel {
  Cells cells;
  /// Offsets of its first cell and of its output, in the first plane.
  Offset input, output;
  Offset planes;
};

inline constexpr int most_listed_taps = 36;

/// Neighbouring output pixels whose windows have one shape.
struct Pixels {
  /// Offsets of the first one's cells, and of its output.
  Offset taps[most_listed_taps], output;
  Offset tap_count, count;
  Footprint footprint;
};

inline constexpr Offset chunk_tile_bytes = 4096;

/// Part of a window: `rows` rows of `taps` pixels.
struct Chunk {
  Offset rows, row_step, taps, step;
  /// The tile holds nothing yet.
  bool first;
};

/// A tile holds one accumulator for each vector of a pixel's channels, and its totals are at most twice the size.
struct ChunkKernel {
  Offset lanes, element_bytes, lane_bytes;
  /// The channels in add_chunk's widest pass, and in a full tile.
  Offset pass_channels, tile_channels;
  /// As a reducer's.
  Offset capacity;
  bool rounds;
  bool (*add_chunk)(const void* input, Offset channels, const Chunk&, void* tile);
  /// The same for rows of four taps, with the rows outermost.
  bool (*sweep)(const void* input, Offset channels, const Chunk&, void* tile);
  void (*spill)(const void* tile, Offset channels, bool first, void* totals);
  void (*finish)(const Problem&, const Footprint&, const void* tile, Offset channels, Offset pixels, void* output);
  void (*finish_totals)(const Problem&, const Footprint&, const void* totals, Offset channels, void* output);
};

enum class RunAxis { channels, columns, planes };

/// Evenly spaced outputs whose windows have one shape, and so can share a vector.
struct Run {
  RunAxis axis;
  Offset count;
  /// The first output, and its window.
  Offset plane, z, y, x, channel;
  Cells cells;
  /// Offsets of that window's first cell and of that output, and the steps to the next ones.
  Offset input, output, input_step, output_step;
};

template <class Piece>
using Visit = bool (*)(const Problem&, const Job&, const Piece&);

/// Strips that share their masks and divisors: `count` side by side, in each of `sheets` slices or planes.
struct Strips {
  const void* input;
  void* output;
  /// Offsets of the first tap of input row 0, and of the first output.
  Offset origin, target;
  Offset pitch, slice_step, output_pitch;
  Taps depth;
  Span rows;
  /// The first strip's first output column.
  Offset x, count;
  Offset sheets, sheet_step, output_sheet_step;
  /// The input address to prefetch next.
  std::uintptr_t* upcoming;
};

struct StripKernel {
  bool (*walk)(const Problem&, const Strips&);
  Offset lanes, element_bytes;
  /// The elements that a strip loads from each row.
  Offset reach;
};

inline constexpr Offset line_tile_bytes = 16384;
inline constexpr Offset most_lines = 32;
/// The most outputs, in elements, whose windows a Batch lists.
inline constexpr Offset most_listed = 512;

/// One output row, or part of one.
struct Line {
  /// Offsets of its first cell and its first output.
  Offset input, output;
  Footprint outer;
};

/// Lines that cover the same columns, and fit a tile together.
struct Batch {
  /// In elements: the outputs of a line, the padding before its cells, the cells, and the distance between lines.
  Offset outputs, lead, cells, pitch;
  /// The output elements whose windows are whole along x.
  Span interior;
  /// For each output element, where the kernel asks: its window's first cell in the line, its cells and its counted
  /// taps.
  std::int32_t starts[most_listed + widest_vector_bytes], widths[most_listed + widest_vector_bytes],
      counted[most_listed + widest_vector_bytes];
  /// A store may run on from one line's outputs into the next's, up to this offset; 0 if it may not.
  Offset output_end;
  /// The lines of the tile whose padding is filled in already.
  Offset padded;
  Offset count;
  Line lines[most_lines];
};

struct LineKernel {
  bool (*reduce)(const Problem&, const Job&, const Batch&, void* tile);
  Offset lanes, lane_bytes;
  /// Whether it needs every window listed, or those of lines that reach a border.
  bool lists_all, lists_borders;
};

/// Four neighbouring stride-1 windows of k >= 4 taps on one axis, as element offsets. Padding is read as the nearest
/// cell, which every window that has padding also holds.
struct Quad {
  /// The taps that only some of the four have.
  Offset before[3], after[3];
  /// The shared taps: from `core` to `core_last`, `step` apart.
  Offset core, core_last, step;
  /// An output that does not exist repeats the last one that does.
  Offset outputs[4];
};

/// `lines` runs of `vectors` whole vectors. Lanes from `kept` on become the identity.
struct QuadLines {
  Offset vectors, lines, input_step, output_step, kept;
};

/// `lines` runs of `outputs` elements, each the max of `count` shifted loads. A run narrower than a vector may be
/// stored whole, within the `room` that follows the first.
struct ShiftedLines {
  Offset taps[5], count;
  Offset lines, outputs, pitch, output_pitch, room;
};

/// The passes of a large stride-1 max. A tile holds lanes, which may be wider than the tensor's elements.
struct WideKernel {
  Offset lanes, element_bytes, lane_bytes;
  /// A Quad at every vector: from the input into a tile, and from a tile into the output.
  bool (*quads_in)(const Quad&, const QuadLines&, const void* input, void* tile);
  bool (*quads_out)(const Quad&, const QuadLines&, const void* tile, void* output);
  /// to[i] = the max of from[i + j * step] for j < 4, for whole vectors up to `count`.
  void (*spread)(const void* from, void* to, Offset count, Offset step);
  void (*store_lines)(const ShiftedLines&, const void* tile, void* output);
  /// Sets whole vectors up to `count` to the identity.
  void (*clear)(void* tile, Offset count);
};

inline constexpr Offset most_wide_columns = 80;
inline constexpr Offset wide_tile_bytes = 11264;

inline namespace NNPOOL_DRIVERS {

/// For an output outside the axis's interior.
NNPOOL_DRIVER Taps border_taps(const Axis& axis, Offset output);

/// Takes the planes `block` at a time.
NNPOOL_DRIVER bool for_each_pixel(const Problem& p, const Job& job, Offset block, Visit<Pixel> visit);

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<Pixels> visit);
NNPOOL_DRIVER bool for_each_chunk(const Problem& p, const Job& job, const ChunkKernel& kernel);
NNPOOL_DRIVER bool for_each_run(const Problem& p, const Job& job, Visit<Run> visit);
NNPOOL_DRIVER bool for_each_strip(const Problem& p, const Job& job, const StripKernel& kernel);
NNPOOL_DRIVER bool for_each_batch(const Problem& p, const Job& job, const LineKernel& kernel);
NNPOOL_DRIVER bool run_wide_across(const Problem& p, const Job& job, const WideKernel& kernel);
NNPOOL_DRIVER bool run_wide_along(const Problem& p, const Job& job, const WideKernel& kernel);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
