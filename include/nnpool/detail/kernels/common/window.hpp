// Which cells a window holds, and the questions about an axis that several families ask.
//
// A tap is one position of a window. It is a cell if it lies inside the input, and padding if it does not. An output is
// interior if all its taps are cells.
#pragma once

#include <cstdint>

#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/kernels/common/driver.hpp"

namespace nnpool::detail {

/// One output's window on one axis.
struct Taps {
  /// The coordinate of its first cell.
  Offset first;
  /// `cells` is the number of its cells, and `counted` that of the taps which count toward its divisor. Both are at
  /// least 1.
  std::int32_t cells, counted;
};

/// Stands in for an axis that the kernel reduces separately.
inline constexpr Taps one_tap = {0, 1, 1};

/// One output's window on all three axes.
struct Cells {
  Taps z, y, x;
};

/// On an axis that is_walkable, only the first and the last output can have padding, so there are three kinds of
/// window.
enum Place { first_place, middle_place, last_place };
inline constexpr int places = 3;

inline namespace NNPOOL_DRIVERS {

/// The window of an output outside the axis's interior. Every output of an adaptive axis is one.
NNPOOL_DRIVER Taps border_taps(const Axis& axis, Offset output);

/// Whether the axis has that undilated window, with padding under its first and its last output at most.
NNPOOL_DRIVER bool is_walkable(const Axis& axis, Offset kernel, Offset stride);
/// The same for both y and x.
NNPOOL_DRIVER bool is_walkable(const Problem& p, Offset kernel, Offset stride);

}  // namespace NNPOOL_DRIVERS

inline namespace NNPOOL_KERNELS {

NNPOOL_INLINE Offset length(const Span& span) { return span.end - span.begin; }

/// The coordinate of an output's first tap, which is negative in the padding. The axis must not be adaptive.
NNPOOL_INLINE std::int64_t window_start(const Axis& axis, std::int64_t output) {
  return output * axis.stride - axis.pad_begin;
}

/// The distance from a window's first tap to its last, both included.
NNPOOL_INLINE std::int64_t extent_of(const Axis& axis) { return (axis.kernel - std::int64_t{1}) * axis.dilation + 1; }

NNPOOL_INLINE bool is_interior(const Axis& axis, Offset output) {
  return output >= axis.interior_begin && output < axis.interior_end;
}

/// Whether the axis has several windows, one cell apart.
NNPOOL_INLINE bool slides(const Axis& axis) {
  return !axis.adaptive && axis.stride == 1 && axis.dilation == 1 && axis.output > 1;
}

/// Whether neighbouring windows share more than the cell at their border.
NNPOOL_INLINE bool overlaps(const Axis& axis) {
  return !axis.adaptive && axis.output > 1 && axis.kernel > axis.stride + std::int64_t{1};
}

NNPOOL_INLINE bool has_one_output(const Problem& p) { return p.z.output * p.y.output * p.x.output == 1; }

/// Whether the middle tap of three is always a cell. The axis must be one that is_walkable.
NNPOOL_INLINE bool has_sure_centre(const Axis& axis) { return window_start(axis, axis.output - 1) < axis.input - 1; }

/// Whether neighbouring pixels have no gap between them, in the input and in the output.
NNPOOL_INLINE bool has_dense_rows(const Problem& p) {
  return p.x.input_step == p.channels && p.x.output_step == p.channels;
}

/// Whether a plane has one window, which is all its pixels, evenly spaced.
NNPOOL_INLINE bool is_one_line(const Problem& p) {
  return p.taps == p.x.input && p.taps == p.x.kernel && has_one_output(p) && is_all_interior(p.x);
}

/// A window with no padding, whose first cell is at `first`.
NNPOOL_INLINE Taps interior_taps(const Axis& axis, Offset first = 0) {
  const auto kernel = static_cast<std::int32_t>(axis.kernel);
  return {first, kernel, kernel};
}

/// Any output's window, on an axis that is neither adaptive nor dilated.
NNPOOL_INLINE Taps undilated_taps(const Axis& axis, Offset output) {
  const std::int64_t start = window_start(axis, output);
  const std::int64_t first = larger<std::int64_t>(start, 0);
  const std::int64_t cells = smaller<std::int64_t>(start + axis.kernel, axis.input) - first;
  const std::int64_t counted = smaller<std::int64_t>(axis.kernel, std::int64_t{axis.input} + axis.pad_end - start);
  return {static_cast<Offset>(first), static_cast<std::int32_t>(cells),
          static_cast<std::int32_t>(axis.counts_padding ? counted : cells)};
}

NNPOOL_INLINE Taps taps_at(const Axis& axis, Offset output) {
  if (!is_interior(axis, output)) return border_taps(axis, output);
  return interior_taps(axis, static_cast<Offset>(window_start(axis, output)));
}

/// Goes through the bins of an adaptive axis in order, without the two divisions that each would take by itself.
class BinWalk {
 public:
  NNPOOL_INLINE BinWalk(const Axis& axis, Offset first_output)
      : bins_(axis.output),
        whole_(axis.input / axis.output),
        part_(axis.input % axis.output),
        first_(static_cast<Offset>(std::int64_t{first_output} * axis.input / axis.output)),
        fraction_(std::int64_t{first_output} * axis.input % axis.output) {}

  NNPOOL_INLINE Taps next() {
    const Offset first = first_;
    const bool carries = fraction_ + part_ >= bins_;
    fraction_ += part_ - (carries ? bins_ : 0);
    first_ += whole_ + (carries ? 1 : 0);
    const auto cells = static_cast<std::int32_t>(first_ - first + (fraction_ != 0 ? 1 : 0));
    return {first, cells, cells};
  }

 private:
  /// A bin is `whole_` + `part_` / `bins_` cells long, and the next starts at `first_` + `fraction_` / `bins_`.
  Offset bins_, whole_, part_, first_;
  std::int64_t fraction_;
};

/// Windows are alike if they have one shape and lie a stride apart. Returns the first output after `output` that is not
/// like it, or `end` if that comes sooner.
NNPOOL_INLINE Offset end_of_alike(const Axis& axis, Offset output, Offset end) {
  return is_interior(axis, output) ? smaller(end, axis.interior_end) : output + 1;
}

/// The cells from the first that any of `outputs` may hold to the last.
NNPOOL_INLINE Span cells_under(const Axis& axis, const Span& outputs) {
  if (axis.adaptive) {
    const Taps last = border_taps(axis, outputs.end - 1);
    return {border_taps(axis, outputs.begin).first, last.first + last.cells};
  }
  return {
      static_cast<Offset>(larger<std::int64_t>(window_start(axis, outputs.begin), 0)),
      static_cast<Offset>(smaller<std::int64_t>(window_start(axis, outputs.end - 1) + extent_of(axis), axis.input))};
}

NNPOOL_INLINE Footprint footprint_of(const Cells& c) {
  return {{c.z.cells, c.y.cells, c.x.cells}, c.z.counted * c.y.counted * c.x.counted};
}

/// For a stage whose outputs another will pool again. Each stage divides by its own counts, but only the last by a
/// given divisor, and only the last clamps.
NNPOOL_INLINE void leave_finish_to_later_stage(Arithmetic& arithmetic) {
  arithmetic.clamps = false;
  arithmetic.given_divisor = smaller<std::int32_t>(arithmetic.given_divisor, 1);
}

NNPOOL_INLINE Offset rows_of(const Cells& c) { return Offset{c.z.cells} * c.y.cells; }

/// The offset of a window's first cell from the start of its plane.
NNPOOL_INLINE Offset offset_of(const Problem& p, const Cells& c) {
  return c.z.first * p.z.input_step + c.y.first * p.y.input_step + c.x.first * p.x.input_step;
}

NNPOOL_INLINE Offset output_offset(const Problem& p, Offset plane, Offset z, Offset y, Offset x) {
  return plane * p.output_plane_step + z * p.z.output_step + y * p.y.output_step + x * p.x.output_step;
}

/// The number of windows whose first pixels fit in one vector. There must be fewer channels than lanes.
NNPOOL_INLINE Offset windows_per_vector(Offset channels, Offset stride, Offset lanes) {
  return (lanes / channels - 1) / stride + 1;
}

/// The number of output elements that one vector of stride-1 results holds, under the same condition.
NNPOOL_INLINE Offset elements_per_vector(Offset channels, Offset stride, Offset lanes) {
  return stride > 1 ? windows_per_vector(channels, stride, lanes) * channels : lanes;
}

}  // namespace NNPOOL_KERNELS

#ifdef NNPOOL_DEFINE_DRIVERS
// NOLINTBEGIN(misc-definitions-in-headers): NNPOOL_DRIVER is inline unless one source file defines them all.
inline namespace NNPOOL_DRIVERS {

NNPOOL_DRIVER Taps border_taps(const Axis& axis, Offset output) {
  if (axis.adaptive) {
    const std::int64_t first = std::int64_t{output} * axis.input / axis.output;
    const auto cells =
        static_cast<std::int32_t>(((output + std::int64_t{1}) * axis.input - 1) / axis.output + 1 - first);
    return {static_cast<Offset>(first), cells, cells};
  }
  if (axis.dilation == 1) return undilated_taps(axis, output);
  const std::int64_t start = window_start(axis, output);
  const auto taps_before = [&](std::int64_t coordinate) {
    const std::int64_t distance = larger<std::int64_t>(coordinate - start, 0);
    const std::int64_t taps = (distance + axis.dilation - 1) / axis.dilation;
    return static_cast<std::int32_t>(smaller<std::int64_t>(taps, axis.kernel));
  };
  const std::int32_t skipped = taps_before(0);
  const std::int32_t cells = taps_before(axis.input) - skipped;
  // A dilation has stepped over the whole input. planning/empty_windows.hpp replaces whatever this window gives.
  if (cells == 0) return one_tap;
  return {static_cast<Offset>(start + std::int64_t{skipped} * axis.dilation), cells,
          axis.counts_padding ? taps_before(std::int64_t{axis.input} + axis.pad_end) : cells};
}

NNPOOL_DRIVER bool is_walkable(const Axis& axis, Offset kernel, Offset stride) {
  return !axis.adaptive && axis.kernel == kernel && axis.stride == stride && axis.dilation == 1 &&
         axis.pad_begin <= bounded<Offset>(kernel - stride, 0, 1) &&
         (axis.output == 1 || window_start(axis, axis.output - 2) + kernel <= axis.input);
}

NNPOOL_DRIVER bool is_walkable(const Problem& p, Offset kernel, Offset stride) {
  return is_walkable(p.y, kernel, stride) && is_walkable(p.x, kernel, stride);
}

}  // namespace NNPOOL_DRIVERS
// NOLINTEND(misc-definitions-in-headers)
#endif

}  // namespace nnpool::detail
