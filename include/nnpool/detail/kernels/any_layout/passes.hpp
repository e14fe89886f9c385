// The passes that the general kernel is made of, as plain data. Its driver fills these in, and its loops carry them
// out. general.hpp has the overview. A tile holds partial results, one lane for each element.
#pragma once

#include <cstdint>

#include "nnpool/detail/kernels/common/tuning.hpp"
#include "nnpool/detail/kernels/common/window.hpp"

namespace nnpool::detail {

/// A distance, measured in two ways. Only a max with indices reads `position`. In the input that counts the cells of a
/// dense plane, and in the output the elements of the dense tensor of indices.
struct Step {
  Offset bytes, position;
};

/// A place in a pass's source.
struct Cursor {
  const char* address;
  Offset position;
};

/// `count` places in a pass's source and in its target. They are evenly spaced but for the step to the last, which is
/// shorter where a vector must end with its row.
struct Spacing {
  Offset count;
  Step from, last_from;
  Offset to, last_to;
};

/// The most vectors that a loop keeps in flight.
inline constexpr int widest_group = 4;

/// The vectors that one cell stands for, to all of which a pass does the same. It takes each of `lines` a group at a
/// time, in ascending order. Groups may overlap, and a short one repeats its last vector.
struct Sweep {
  Spacing lines, groups;
  /// Where a group's vectors lie from its first.
  Step from[widest_group];
  Offset to[widest_group];
};

/// The taps on other axes, each of which repeats those of the pass's own.
struct Depth {
  Offset slices, rows;
  Step slice_step, row_step;
};

/// Neighbouring windows that are alike.
struct Stretch {
  /// The coordinate of the first window's first cell, and that window's place among the results.
  Offset first, result;
  Offset windows;
  std::int32_t cells, counted;
};

struct Stretches {
  const Stretch *begin, *end;
};

/// One window, which a loop reduces at every vector of a Sweep. The pointers are those of the first vector.
struct Reducing {
  Cursor first;
  char* target;
  Step tap;
  Offset taps;
  Depth depth;
  /// A float sum moves to a total in double after this many loads.
  Offset chain;
};

/// Windows that are each a Stretch by itself, and fit a chain. A loop reduces them in turn at every vector of a Sweep.
struct Listing {
  /// The cell with coordinate `origin` lies at `source`.
  const char* source;
  Offset origin;
  char* target;
  /// The bytes between neighbouring cells, and between results.
  Offset cell, result;
  Stretches windows;
};

/// One of the two running results of a Band.
struct Running {
  /// The place one step before its first cell.
  Cursor start;
  /// The cells that it takes before the first window that it serves, and in all. Each later window adds one, until the
  /// input ends.
  Offset lead, cells;
};

/// Windows a cell apart that share their work. One running result goes down from the core and another up, and each
/// window joins the two. The core is in every window: it is empty, or the seed.
///
///     window 0   <-------|core|->
///     window 1     <-----|core|--->
///     window 2       <---|core|----->
struct Band {
  Running down, up;
  /// The distance between neighbouring cells.
  Step cell;
  /// The first of `windows` results, which lie `result` bytes apart. A seed is laid out as that one is.
  char* target;
  Offset windows, result;
  const char* seed;
};

/// The results of a tile, and the outputs that they become. Each stretch is finished as runs of at least one vector.
struct Finishing {
  /// `count` places, and the distance between them in the results and in the output.
  struct Direction {
    Offset count, from;
    Step to;
  };

  const char* results;
  char* output;
  char* indices;
  Taps depth;
  Stretches rows, columns;
  Direction plane, row, column;
  /// The elements of one column.
  Offset channels;
  /// Whether columns have no gaps between them, so that a stretch is one run. If not, there is only one plane.
  bool is_flat;
  /// A column stretch with no `cells` is one vector, whose lanes have their counts here, from `first` on.
  const std::int32_t *lane_cells, *lane_counted;
  Offset index_bytes;
};

/// Each result is that of `taps` loads `step` bytes apart, and of the seed if there is one.
struct Shifts {
  const char* from;
  Offset taps, step;
  const char* seed;
};

/// Combines `taps` shifted loads, and packs together the first `channels` lanes of every `channels * stride`, on each
/// of `lines` lines. A vector makes `step` lanes. Stores run on past them, and are made in ascending order. The shift
/// and the pitches are in bytes. With one channel, stride 2 and neighbouring taps, `step` may be a whole vector.
struct Picking {
  Offset taps, shift;
  Offset channels, stride, step, vectors;
  Offset lines, from_pitch, to_pitch;
};

/// Moves `rows` runs of `bytes` bytes, at least 16, between each of a vector's worth of planes and a staged tile.
/// Each unit of a run becomes one vector, whose lanes are the planes. All distances are in bytes.
struct Transposition {
  Offset bytes, plane_step, vector_step;
  /// Each 16 bytes of a vector have planes of their own, which start this far after those of the 16 before.
  Offset block_step;
  Offset rows, row_step, staged_row_step;
};

inline constexpr int most_unrolled_taps = 4;

/// The loops that read one kind of source. Each returns true if it may have lost a NaN.
struct ReduceLoops {
  using Loop = bool (*)(const Problem&, const Reducing&, const Sweep&);
  /// For a window with no depth, by its taps. Entry 0 takes any number that fits a chain.
  Loop shallow[most_unrolled_taps + 1];
  /// For any window that fits a chain, and for one that does not. Only a float sum has chains.
  Loop deep, chained;
  /// Takes no depth. Null for an input that is worth no such loop, whose cells then go through the tile.
  bool (*band)(const Problem&, const Band&, const Sweep&);
  /// Only loops that can read a tile have this, and not the rare ones among them.
  void (*listed)(const Problem&, const Listing&, const Sweep&);
  /// The vectors of a group, and the bytes that each lane takes in the source.
  Offset width, bytes;
};

/// The loops that work within the tile. All that accumulate alike share them.
struct TileLoops : ReduceLoops {
  /// Sets whole vectors up to `bytes` to the identity, in each of `lines` places `pitch` bytes apart. These
  /// four are null where a vector has one lane.
  void (*clear)(char* tile, Offset bytes, Offset lines, Offset pitch);
  /// The same for the lanes of one vector from `kept` on.
  void (*trim)(char* tile, Offset kept, Offset lines, Offset pitch);
  /// Makes results in whole groups of vectors up to `bytes`. The work goes in ascending order, so `to` may lie at or
  /// before the cells, or the seed.
  void (*shift)(const Shifts&, Offset bytes, char* to);
  void (*pick)(const Picking&, const char* from, char* to);
};

struct TransposeLoops {
  using Loop = void (*)(const Transposition&, const char* from, char* to);
  Loop into_tile, out_of_tile;
};

/// Units of 1, 2, 4, 8 and 16 bytes can be transposed.
inline constexpr int transposed_units = 5;

/// What a finish needs to know of a window.
enum class Counts : std::uint8_t { nothing, divisor, divisor_and_cells };

/// One reducer on one instruction set, as the driver sees it.
struct GeneralLoops {
  const ReduceLoops& input;
  const TileLoops& tile;
  /// Returns true if it left some outputs for the kernel's repair.
  bool (*finish)(const Problem&, const Finishing&);
  /// Indexed by the logarithm of the unit. Null where a vector has one lane.
  const TransposeLoops* transposes;
  Offset lanes, output_bytes;
  /// The bytes of the tile that are the driver's to lay out.
  Offset tile_bytes;
  /// The cost of reading one vector of the input, in plain loads.
  Offset load_cost;
  Counts counts;
  /// These are the reducer's traits.
  bool inexact, idempotent, ordered, uses_positions;
  /// Whether planes may be transposed, and not only the tile's lines.
  bool transposes_planes;
  /// Whether a result is its output, unless there is a clamp.
  bool finish_only_copies;
  /// Whether outputs may be pooled again, as cells, with nothing lost.
  bool output_holds_partials;
  /// Whether this is a repair, which must leave some of its outputs as they are.
  bool mends_outputs;
};

inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE constexpr Step operator+(Step a, Step b) { return {a.bytes + b.bytes, a.position + b.position}; }
NNPOOL_INLINE constexpr Step operator-(Step a, Step b) { return {a.bytes - b.bytes, a.position - b.position}; }
NNPOOL_INLINE constexpr Step operator*(Offset n, Step a) { return {n * a.bytes, n * a.position}; }
NNPOOL_INLINE Cursor operator+(Cursor at, Step step) { return {at.address + step.bytes, at.position + step.position}; }
NNPOOL_INLINE Cursor operator-(Cursor at, Step step) { return {at.address - step.bytes, at.position - step.position}; }

inline constexpr Depth no_depth = {1, 1, {}, {}};

/// Loops that cannot be run, but tell a twin what would be chosen for its narrower self.
NNPOOL_INLINE GeneralLoops at_half_width(GeneralLoops loops) {
  loops.lanes /= 2;
  return loops;
}

}  // namespace NNPOOL_KERNELS
}  // namespace nnpool::detail
