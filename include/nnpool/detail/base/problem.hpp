// A validated layer as the kernels see it, and the contract of a kernel. These structs are plain data, with the same
// layout under any compiler flags.
//
// Both layouts become [planes][depth][height][width][channels]. Channels-first has one channel and N * C planes;
// channels-last has N planes. Absent spatial axes have size 1. A tap is one position of a window, and a cell is a tap
// that lies in the input rather than in its padding.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/base/compiler.hpp"
#include "nnpool/detail/base/indices.hpp"
#include "nnpool/detail/base/witness.hpp"

namespace nnpool::detail {

/// One spatial axis. Tap t of output o lies at o * stride - pad_begin + t * dilation, unless the axis is adaptive.
struct Axis {
  /// The axis's size in each tensor.
  Offset input, output;
  /// On an adaptive axis, `kernel` is the largest bin, and the other three are 1, 1 and 0.
  Offset kernel, stride, dilation, pad_begin;
  /// Taps from -pad_begin up to input + pad_end count toward the divisor if `counts_padding`.
  Offset pad_end;
  /// These bound the outputs whose every tap is a cell. An adaptive axis has none.
  Offset interior_begin, interior_end;
  /// The elements between neighbouring cells, taps, interior windows and outputs. The middle two are derived. No
  /// step is negative, but the axes may lie in any order, and cells of the input may share a place.
  Offset input_step, tap_step, window_step, output_step;
  /// An adaptive axis has bins that are unevenly spaced. Other bins are described as ordinary windows.
  bool adaptive, counts_padding;
};

inline constexpr Offset most_plain_taps = 8;

/// Whoever makes or changes a Problem calls derive_fields afterwards. A kernel never sees one without planes or
/// channels.
struct Problem {
  Axis z, y, x;
  Offset planes, channels;
  Offset input_plane_step, output_plane_step;
  /// Whether the operation is Op::max or Op::min. Reduction::max alone does not say so, since it also serves sums of
  /// one cell.
  bool has_indices;
  /// Whether indices are anything but positions within this problem's planes, which is what kernels give.
  bool renumbers_indices;
  /// The general kernel sets this in its own copy, where the lanes of a vector hold one cell of several planes.
  bool has_planes_in_lanes;
  /// The general kernel sets this in its own copy, where the passes of two stages must share the accuracy of a float
  /// sum.
  bool has_short_chains;
  Arithmetic arithmetic;

  // The rest is derived.

  /// The most cells that a window can hold.
  Offset taps;
  /// The footprint of a window whose every tap is a cell.
  Footprint full_footprint;
  /// Whether every tap of every window is a cell, and there are at most `most_plain_taps` in each.
  bool plain_windows;
  /// With plain windows, these are the offsets of a window's taps from its first, in row-major order.
  Offset plain_taps[most_plain_taps];
  /// Whether the tensor has no gaps anywhere, so that a vector may run on from one row or plane into the next.
  bool dense_input, dense_output;
};

/// The coordinates from `begin` up to, but without, `end`.
struct Span {
  Offset begin, end;
};

/// A block of outputs, never empty, which keeps to its kernel's Granules.
struct Box {
  Span planes, z, y, x, channels;
};

/// How finely a kernel's work may be divided. On each axis a box starts on a multiple of the granule, and ends on one
/// or at the end of the axis. It holds at least one granule, unless the axis itself is shorter.
///
/// A box is cut on an axis only if it holds a single piece, which is one granule and any remainder, of each axis
/// outside that. So if those outer granules are all 1, a box with all the channels is one run of a dense output.
struct Granules {
  Offset planes, z, y, x;
  /// The granule of the channels is in bytes. It is at least `channel_granule_bytes`.
  Offset channel_bytes;
};

/// The granule of an axis that is never cut.
inline constexpr Offset uncut = PTRDIFF_MAX;

/// A box that lacks some channels still fills a vector with those that it has, and a cache line.
inline constexpr Offset channel_granule_bytes = 64;

/// What a kernel works out once for a plan, in a form of its own, so that its runs need not.
struct Notes {
  /// Tells that kernel from the others which a plan may run. It is null if there are no notes.
  const void* author;
  unsigned char bytes[23 * sizeof(Offset)];
};

/// One call of a kernel. The pointers are those of plane 0, wherever the box lies.
struct Job {
  const void* input;
  void* output;
  Box box;
  /// A max with indices also gets the indices of plane 0, and that plane's number in the whole tensor.
  void* indices;
  Offset first_plane;
  const IndexLayout* index_layout = nullptr;
  /// The size of an index, which is 4 or 8.
  Offset index_bytes = 0;
  /// Null, or the notes of the plan's kernel.
  const Notes* notes = nullptr;
};

inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool is_all_interior(const Axis& axis) { return axis.interior_end - axis.interior_begin == axis.output; }

/// The job's IndexLayout, or one of zeros if it has none.
NNPOOL_INLINE const IndexLayout& index_layout(const Job& job) {
  static constexpr IndexLayout none = {};
  return job.index_layout != nullptr ? *job.index_layout : none;
}

/// The address of the index that lies `position` after that of plane 0's first output.
NNPOOL_INLINE char* index_at(const Job& job, Offset position) {
  return static_cast<char*>(job.indices) + position * job.index_bytes;
}

/// The granules of a kernel that takes any box.
NNPOOL_INLINE constexpr Granules finest_granules() { return {1, 1, 1, 1, channel_granule_bytes}; }

/// The granules of a kernel that makes whole rows, `rows` of them at a time.
NNPOOL_INLINE constexpr Granules bands_of(Offset rows) { return {1, 1, rows, uncut, channel_granule_bytes}; }

}  // namespace NNPOOL_KERNELS

/// Writes the job's outputs and no others, with bits that do not depend on the box. Returns true if it left some
/// of them for KernelTable::repair, as a float32 max does that may have lost a NaN.
using KernelFunction = bool (*)(const Problem&, const Job&) noexcept;

struct Kernel {
  const char* name;
  bool (*accepts)(const Problem&) noexcept;
  KernelFunction run;
  /// This is asked once for each plan, so the answer may follow the layer: bands of rows can grow with the window, and
  /// rows can stay uncut while there are enough planes to share out. The kernel may leave notes as it answers.
  Granules (*granules)(const Problem&, Notes&) noexcept;
  Witness witness;
  /// This is equal in kernels of one family, such as `rowpair` or `general`. A twin may replace a kernel of its own.
  std::uint32_t family;
  /// Whether a twin may replace one of another family on this problem. It is null in other kernels.
  bool (*rivals)(const Problem&, std::uint32_t family);
};

/// Each has its own list of kernels, and is linked on its own. `sum` includes averages, `norm` is Op::lp, `indices`
/// is a max or a min with indices, and `float_output` is a sum or a norm whose output is float32 though its input is
/// not.
enum class Operation : std::uint8_t { max, indices, sum, norm, min, float_output };
inline constexpr Operation all_operations[] = {Operation::max,  Operation::indices, Operation::sum,
                                               Operation::norm, Operation::min,     Operation::float_output};

inline namespace NNPOOL_KERNELS {
/// The operation of a run without indices. It follows the reduction, not the Op: a sum of one cell may be a max.
constexpr Operation operation_of(const Arithmetic& arithmetic, bool float_output) noexcept {
  const Reduction reduction = arithmetic.reduction;
  if (reduction == Reduction::max) return arithmetic.seeks_least ? Operation::min : Operation::max;
  if (float_output) return Operation::float_output;
  return reduction == Reduction::sum || reduction == Reduction::ordered_sum ? Operation::sum : Operation::norm;
}
}  // namespace NNPOOL_KERNELS

/// Everything that one element type and operation run on one instruction set.
struct KernelTable {
  /// In order of preference.
  const Kernel* kernels;
  std::size_t count;
  /// Gives the table that takes the problems which no kernel here accepts. It is null in a scalar table, where some
  /// kernel accepts every valid problem of the operation.
  const KernelTable& (*narrower)() noexcept;
  /// Completes the outputs of a job whose kernel returned true. Where it is null, the narrower table's serves.
  void (*repair)(const Problem&, const Job&) noexcept;
  /// Whether the narrower table chooses the family. The first entry here that accepts the problem, and is of that
  /// family or rivals it, then replaces its choice. So a table may hold only the kernels that gain by wide vectors.
  bool holds_twins;
};

/// Turns the `count` elements that start at `run` into as many floats, in place, as Arithmetic says of a float output.
struct WideningTable {
  void (*widen)(const Arithmetic&, void* run, Offset count) noexcept;
};

}  // namespace nnpool::detail
