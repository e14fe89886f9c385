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
  /// The elements between neighbouring cells, taps, interior windows and outputs. The middle two are derived. In
  /// either tensor, an axis's step is at least the size of the axis inside it times that axis's step.
  Offset input_step, tap_step, window_step, output_step;
  /// An adaptive axis has bins of unequal sizes. Equal bins are described as ordinary windows.
  bool adaptive, counts_padding;
};

inline constexpr Offset most_plain_taps = 8;

/// Whoever makes or changes a Problem calls derive_fields afterwards. A kernel never sees one without planes or
/// channels.
struct Problem {
  Axis z, y, x;
  Offset planes, channels;
  Offset input_plane_step, output_plane_step;
  /// Whether the operation is Op::max, and so has indices. Reduction::max alone does not say so, since it also serves
  /// sums of one cell.
  bool is_max;
  /// Whether indices count over the whole tensor, rather than within a plane.
  bool tensor_indices;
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

/// A box that lacks some channels still fills a vector with those that it has.
inline constexpr Offset channel_granule_bytes = 32;

/// One call of a kernel. The pointers are those of plane 0, wherever the box lies.
struct Job {
  const void* input;
  void* output;
  Box box;
  /// A max with indices also gets the indices of plane 0, and that plane's number in the whole tensor.
  std::int64_t* indices;
  Offset first_plane;
};

inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE bool is_all_interior(const Axis& axis) { return axis.interior_end - axis.interior_begin == axis.output; }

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
  /// rows can stay uncut while there are enough planes to share out.
  Granules (*granules)(const Problem&) noexcept;
  Witness witness;
};

/// Each has its own list of kernels, and is linked on its own. `sum` includes averages, `norm` is Op::lp, and `indices`
/// is a max with indices.
enum class Operation : std::uint8_t { max, indices, sum, norm };
inline constexpr Operation all_operations[] = {Operation::max, Operation::indices, Operation::sum, Operation::norm};

inline namespace NNPOOL_KERNELS {
/// The operation of a run without indices. It follows the reduction, not the Op: a sum of one cell may be a max.
constexpr Operation operation_of(Reduction reduction) noexcept {
  if (reduction == Reduction::max) return Operation::max;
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
};

}  // namespace nnpool::detail
