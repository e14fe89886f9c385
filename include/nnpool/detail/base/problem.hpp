// A validated layer, as the kernels see it. Plain data, with the same layout under any compiler flags.
//
// Both layouts become [planes][depth][height][width][channels]. Channels-first has one channel and N * C planes;
// channels-last has N planes. Absent spatial axes have size 1.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/arithmetic.hpp"
#include "nnpool/detail/base/target.hpp"

namespace nnpool::detail {

struct Axis {
  Offset input, output;
  /// On an adaptive axis, `kernel` is the largest bin, and the other three are 1, 1 and 0.
  Offset kernel, stride, dilation, pad_begin;
  /// Taps from -pad_begin up to input + pad_end count toward the divisor if `counts_padding`.
  Offset pad_end;
  /// The outputs whose every tap is a cell. Empty on an adaptive axis.
  Offset interior_begin, interior_end;
  /// Elements between neighbouring cells, taps, interior windows and outputs.
  Offset input_step, tap_step, window_step, output_step;
  bool adaptive, counts_padding;
};

inline constexpr Offset most_plain_taps = 8;

struct Problem {
  Axis z, y, x;
  Offset planes, channels;
  Offset input_plane_step, output_plane_step;
  /// The most cells that a window can hold.
  Offset taps;
  /// That of a window with no padding.
  Footprint whole;
  /// Every window is whole, and has at most `most_plain_taps`. These are then their offsets from the first, in order.
  bool plain_windows;
  Offset plain_taps[most_plain_taps];
  /// No gaps anywhere, so a vector may run on from one row or plane into the next.
  bool dense_input, dense_output;
  /// The operation is Op::max; its indices count over the tensor, not within a plane.
  bool has_indices, tensor_indices;
  Arithmetic arithmetic;
};

inline namespace NNPOOL_KERNELS {
NNPOOL_INLINE bool is_all_interior(const Axis& axis) { return axis.interior_end - axis.interior_begin == axis.output; }
}  // namespace NNPOOL_KERNELS

struct Span {
  Offset begin, end;
};

/// A block of outputs. Its channels, unless they are all of them, fill at least its kernel's `channel_bytes`. If it has
/// all the channels, it is one unbroken run of a dense output.
struct Box {
  Span planes, z, y, x, channels;
};

inline constexpr Offset channel_granule_bytes = 32;

/// One call of a kernel. The pointers are those of plane 0.
struct Job {
  const void* input;
  void* output;
  Box box;
  /// For max with indices only: the indices of plane 0, and that plane's number in the whole tensor.
  std::int64_t* indices;
  Offset first_plane;
};

/// Writes the job's outputs and no others, with bits that do not depend on the box. Returns true if a NaN may have
/// been lost on the way, which KernelTable::mark_nans then puts right.
using KernelFunction = bool (*)(const Problem&, const Job&) noexcept;

struct Kernel {
  const char* name;
  bool (*accepts)(const Problem&) noexcept;
  KernelFunction run;
  /// A box starts on a multiple of this many output rows.
  Offset row_granule;
  /// Whether a box may hold part of a row.
  bool splits_rows;
  /// A box's channels start on a multiple of this many bytes.
  Offset channel_bytes;
};

/// Everything that one element type runs on one instruction set.
struct KernelTable {
  /// In order of preference. Some kernel accepts every valid problem.
  const Kernel* kernels;
  std::size_t count;
  KernelFunction max_with_indices;
  /// Stores NaN in each output whose window holds one.
  KernelFunction mark_nans;
  /// Rescales a max and applies the clamp, in place.
  KernelFunction adjust;
};

}  // namespace nnpool::detail
