// Drivers do a kernel's geometry: they cut a box into pieces that one plain loop can take, and call it for each.
// They know no element type or instruction set, so nnpool::dispatch compiles them once for all its kernels. Their
// definitions are in drivers/. Each returns whether any of its calls did.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/base/target.hpp"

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
  /// Offsets of the first one's first cell and its output, and of its cells from that first.
  Offset input, output;
  const Offset* taps;
  Offset tap_count, count;
  Footprint footprint;
};

inline constexpr int most_packed_taps = 4;

/// `count` rows of `vectors` vectors, each of which makes one or more whole pixels.
struct PackedRows {
  const Offset* taps;
  Offset count, vectors;
  Offset input_step, output_step, input_pitch, output_pitch;
  /// Whether a vector holds several windows with gaps between them.
  bool picks;
};

struct PackedKernel {
  bool (*reduce)(const void* context, const PackedRows&, const void* input, void* output);
  const void* context;
  /// `step` is the output elements that a vector makes.
  Offset lanes, element_bytes, step;
  bool picks;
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
  /// The channels in add_chunk's widest pass, and in chunk_tile_bytes.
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

  Span rows;
  /// The first strip's first output column.
  Offset x, count;
  Offset sheets, sheet_step, output_sheet_step;
  /// The input address to prefetch next.
  std::uintptr_t* upcoming;
};

/// What the divisors of a strip depend on.
struct StripCounts {
  /// For each Place. They leave out x if `by_lane`, and the two lists then have it.
  Footprint footprints[3];
  bool by_lane;
  std::int32_t cells[widest_vector_bytes], counted[widest_vector_bytes];
};

struct StripKernel {
  bool (*walk)(const Problem&, const Strips&);
  /// For windows deeper than `slices`. Null if the kernel takes none.
  Visit<Pixels> merge_slices;
  Offset lanes, element_bytes;
  /// The elements that a strip loads from each row, and the slices that it loads them from.
  Offset reach, slices;
};

inline constexpr Offset slice_tile_bytes = 16384;

inline constexpr Offset line_tile_bytes = 15360;
inline constexpr Offset most_lines = 32;
inline constexpr Offset most_line_rows = 64;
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

/// The outputs of an axis whose windows may differ, where only the first and the last can have padding.
enum Place { first_place, middle_place, last_place };

inline constexpr int most_pair_rows = 5;
inline constexpr Offset largest_pair_scale_bytes = 5 * widest_vector_bytes;

/// Neighbouring pixels of two neighbouring output rows.
struct RowPair {
  /// The offsets of the input rows from the second. A row of padding is read as its neighbour.
  Offset rows[most_pair_rows];
  Offset pixels, channels;
  /// Whether the outermost taps on each side are cells.
  bool has_top, has_bottom, has_left, has_right;
  /// The outputs hold the max of the window's earlier slices.
  bool continues;
  /// Set for a tensor that outgrows the caches, with the addresses of the next pair's input and output.
  bool prefetches;
  std::uintptr_t next_input, next_output;
  /// For each of the two rows, the Scale at each Place.
  const void* scales[2][3];
};

/// `input` is a cell of the second input row.
using RowPairLoop = bool (*)(const Problem&, const RowPair&, const void* input, void* output);

struct RowPairKernel {
  /// `plain` takes no padding that must be masked, and neither continues nor prefetches.
  RowPairLoop plain, general;
  /// Each is null for the reducers that have no use for it.
  void (*set_scale)(const Problem&, const Footprint&, void* scale);
  bool (*holds_nan)(const void* input, Offset pixels, Offset step, Offset channels);
  Offset lanes, element_bytes;
  /// The output rows that a loop makes: 2, or the upper alone for a reducer with no Scale.
  Offset rows;
};

inline constexpr int most_separable_taps = 5;

/// Parallel lines of stride-1 windows, two vectors of channels deep.
struct SeparablePass {
  /// In one line: the outputs, the padding before the cells, the cells, and the outputs that reach past them.
  Offset outputs, lead, cells, trail;
  Offset input_step, output_step;
  Offset lines, line_input_step, line_output_step;
  /// From the first vector to the second, in the tensor.
  Offset second;
  Offset slices, slice_step;
};

struct SeparableKernel {
  bool (*down)(const SeparablePass&, const void* input, void* tile);
  /// The footprints are those of a line's first two outputs, of a whole window twice, and of the trailing outputs.
  void (*along)(const Problem&, const SeparablePass&, const Footprint*, const void* tile, void* output);
  Offset lanes, element_bytes, vector_bytes;
  /// Whether `along` reads the footprints.
  bool counts;
};

inline constexpr Offset most_band_outputs = 12;

/// Neighbouring stride-1 windows on one axis, few enough that they share a core of cells. Each window is that core,
/// some of the cells before it and some of those after.
struct Band {
  Offset outputs;
  /// The cells before the core, in it and after it.
  Offset before, core, after;
  /// In elements: the offset of the core's first cell, and the steps between cells and between outputs.
  Offset input, input_step, output_step;
};

/// Evenly spaced vectors.
struct Spacing {
  Offset count, input_step, output_step;
};

/// The vectors at which a Band is reduced: a grid, taken four at a time along `inner`. Lanes from `kept` on become
/// the identity.
struct BandGrid {
  Spacing outer, inner;
  Offset kept;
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
  /// From the input into a tile, and from a tile into the output.
  bool (*bands_in)(const Band&, const BandGrid&, const void* input, void* tile);
  bool (*bands_out)(const Band&, const BandGrid&, const void* tile, void* output);
  /// to[i] = the max of from[i + j * step] for j < 3, for whole vectors up to `count`.
  void (*spread)(const void* from, void* to, Offset count, Offset step);
  void (*store_lines)(const ShiftedLines&, const void* tile, void* output);
  /// Sets whole vectors up to `count` to the identity, in `lines` places `pitch` apart.
  void (*clear)(void* tile, Offset count, Offset lines, Offset pitch);
};

struct TransposingKernel {
  /// From channels-first planes to channels-last pixels, and back.
  using Transpose = void (*)(const void* from, void* to, Offset cells, Offset plane_step, Offset pixel_step);
  Transpose into_tile, out_of_tile;
  /// The channels-last kernel.
  KernelFunction reduce;
  bool (*suits)(const Problem&);
  Granules (*granules)(const Problem&) noexcept;
  Offset lanes, element_bytes;
};

inline constexpr Offset most_wide_taps = 60;
inline constexpr Offset wide_tile_bytes = 10752;

inline namespace NNPOOL_DRIVERS {

/// Whether y and x have that window, with padding under their first and their last outputs at most.
NNPOOL_DRIVER bool is_walkable(const Problem& p, Offset kernel, Offset stride);

// The shapes that the drivers below take.
NNPOOL_DRIVER bool suits_row_pairs(const Problem& p, Offset kernel, Offset stride);
NNPOOL_DRIVER bool suits_strips(const Problem& p, Offset kernel, Offset stride);
NNPOOL_DRIVER bool suits_merged_slices(const Problem& p, Offset lanes, Offset element_bytes);
NNPOOL_DRIVER bool suits_separable(const Problem& p, Offset kernel);
NNPOOL_DRIVER bool suits_wide_across(const Problem& p);
NNPOOL_DRIVER bool suits_wide_along(const Problem& p, Offset lanes, Offset lane_bytes);
NNPOOL_DRIVER bool suits_transposing(const Problem& p, const TransposingKernel& kernel);
NNPOOL_DRIVER bool suits_lines(const Problem& p, Offset lanes, Offset lane_bytes);

/// For an output outside the axis's interior.
NNPOOL_DRIVER Taps border_taps(const Axis& axis, Offset output);

NNPOOL_DRIVER void count_strip_taps(const Problem& p, const Strips& strips, Offset lanes, Offset slices,
                                    StripCounts& counts);

/// Takes the planes `block` at a time.
NNPOOL_DRIVER bool for_each_pixel(const Problem& p, const Job& job, Offset block, Visit<Pixel> visit);

NNPOOL_DRIVER bool for_each_alike(const Problem& p, const Job& job, Visit<Pixels> visit);
/// The same at less cost, for plain windows.
NNPOOL_DRIVER bool for_each_plain_row(const Problem& p, const Job& job, Visit<Pixels> visit);

NNPOOL_DRIVER bool for_each_packed_row(const Problem& p, const Job& job, const PackedKernel& kernel);
NNPOOL_DRIVER bool for_each_chunk(const Problem& p, const Job& job, const ChunkKernel& kernel);
NNPOOL_DRIVER bool for_each_run(const Problem& p, const Job& job, Visit<Run> visit);
NNPOOL_DRIVER bool for_each_strip(const Problem& p, const Job& job, const StripKernel& kernel);
NNPOOL_DRIVER bool for_each_batch(const Problem& p, const Job& job, const LineKernel& kernel);
NNPOOL_DRIVER bool for_each_separable_tile(const Problem& p, const Job& job, const SeparableKernel& kernel);
NNPOOL_DRIVER bool run_slides(const Problem& p, const Job& job, const RowPairKernel& kernel);
NNPOOL_DRIVER bool run_rings(const Problem& p, const Job& job, const RowPairKernel& kernel, Offset most_channels);
NNPOOL_DRIVER bool run_stacks(const Problem& p, const Job& job, const RowPairKernel& kernel);
NNPOOL_DRIVER bool run_transposed(const Problem& p, const Job& job, const TransposingKernel& kernel);
NNPOOL_DRIVER bool run_wide_across(const Problem& p, const Job& job, const WideKernel& kernel);
NNPOOL_DRIVER bool run_wide_along(const Problem& p, const Job& job, const WideKernel& kernel);

}  // namespace NNPOOL_DRIVERS
}  // namespace nnpool::detail
