// Windows that hold no cell. No kernel has to know of them: the problem is cropped to the windows between, and the
// outputs round those are filled in afterwards.
//
// Where a dilation steps over the whole input, empty windows also lie among the others. A kernel gives each of those a
// meaningless result (kernels/common/window.hpp), which the fill then replaces.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/detail/base/derive_fields.hpp"
#include "nnpool/detail/planning/choose_arithmetic.hpp"
#include "nnpool/detail/planning/integer_division.hpp"

namespace nnpool::detail {

/// What cropping took from one spatial axis.
struct Crop {
  /// The outputs before the first that is left, the outputs in all, and the cells before the first that is left.
  Offset outputs_before, outputs, cells_before;
};

struct EmptyWindows {
  /// Depth, height and width.
  Crop crops[3];
  /// Whether no window at all holds a cell. Nothing is cropped then, and no kernel runs.
  bool everywhere;
  /// The clamped empty value, and its bytes in the output's type.
  float value;
  unsigned char bytes[4];
};

/// A tensor of the layer's whole output shape, with all that is needed to fill a part of it.
struct FillTarget {
  /// Plane 0 starts here.
  char* first;
  /// The elements between neighbouring planes, slices, rows and columns.
  const Offset* steps;
  const void* value;
  Offset element_bytes;
};

inline namespace NNPOOL_FLAGS {

/// A descriptor without an empty value gives 0, as a batch item that is all masked needs.
inline float clamped_empty_value(const DescriptorFields& fields, const ElementType& output) noexcept {
  if (is_nan(fields.empty_value)) return float_of_bits(0x7FC00000);
  return clamp_bound(bounded(fields.empty_value, fields.clamp_min, fields.clamp_max), output);
}

/// The windows that neither end before the input nor start after it.
inline Span windows_over_input(const Axis& axis) noexcept {
  const std::int64_t reach = std::int64_t{axis.dilation} * (axis.kernel - 1);
  const std::int64_t end =
      smaller<std::int64_t>(ceil_divide(std::int64_t{axis.input} + axis.pad_begin, axis.stride), axis.output);
  const std::int64_t begin = ceil_divide(larger<std::int64_t>(axis.pad_begin - reach, 0), axis.stride);
  return {static_cast<Offset>(smaller(begin, end)), static_cast<Offset>(end)};
}

/// If the first window that is kept starts within the input, the cells before it go too.
inline Crop crop_axis(Axis& axis, const Span& kept) noexcept {
  const std::int64_t start = std::int64_t{kept.begin} * axis.stride - axis.pad_begin;
  const Crop crop = {kept.begin, axis.output, static_cast<Offset>(larger<std::int64_t>(start, 0))};
  axis.input -= crop.cells_before;
  axis.pad_begin = static_cast<Offset>(larger<std::int64_t>(-start, 0));
  axis.output = kept.end - kept.begin;
  axis.interior_begin = bounded<Offset>(axis.interior_begin - kept.begin, 0, axis.output);
  axis.interior_end = bounded<Offset>(axis.interior_end - kept.begin, 0, axis.output);
  return crop;
}

NNPOOL_OUTLINE inline void crop_empty_windows(Problem& p, EmptyWindows& empty) noexcept {
  Axis* const axes[] = {&p.z, &p.y, &p.x};
  const Span kept[] = {windows_over_input(p.z), windows_over_input(p.y), windows_over_input(p.x)};
  for (const Span& windows : kept) empty.everywhere = empty.everywhere || windows.begin == windows.end;
  for (std::size_t i = 0; i < 3; ++i) {
    empty.crops[i] = empty.everywhere ? Crop{0, axes[i]->output, 0} : crop_axis(*axes[i], kept[i]);
  }
  derive_fields(p);
}

/// `output` counts along the whole axis, and `axis` is the cropped one.
inline bool is_empty_window(const Axis& axis, const Crop& crop, Offset output) noexcept {
  output -= crop.outputs_before;
  if (output < 0 || output >= axis.output) return true;
  const std::int64_t lead = axis.pad_begin - std::int64_t{output} * axis.stride;
  return axis.dilation > axis.input && lead > 0 && (axis.dilation - lead % axis.dilation) % axis.dilation >= axis.input;
}

/// A box at an end of a cropped axis also owns the outputs beyond that end.
inline Span owned_outputs(const Axis& axis, const Crop& crop, const Span& box) noexcept {
  return {box.begin == 0 ? 0 : box.begin + crop.outputs_before,
          box.end == axis.output ? crop.outputs : box.end + crop.outputs_before};
}

template <Offset Bytes>
NNPOOL_INLINE void repeat_value(char* to, const void* value, Offset count) noexcept {
  Array<char, Bytes> copy;
  builtin::copy_bytes(copy, value, Bytes);
  for (Offset i = 0; i < count; ++i) builtin::copy_bytes(to + i * Bytes, copy, Bytes);
}

/// Fills those channels of those columns, in the row that starts at element `row`.
NNPOOL_OUTLINE inline void fill_columns(const FillTarget& target, Offset row, const Span& columns,
                                        const Span& channels) noexcept {
  Offset count = channels.end - channels.begin;
  Offset end = columns.end;
  if (columns.begin < end && target.steps[3] == count) {
    count *= end - columns.begin;
    end = columns.begin + 1;
  }
  for (Offset x = columns.begin; x < end; ++x) {
    char* const to = target.first + (row + x * target.steps[3] + channels.begin) * target.element_bytes;
    if (target.element_bytes == 1) repeat_value<1>(to, target.value, count);
    if (target.element_bytes == 2) repeat_value<2>(to, target.value, count);
    if (target.element_bytes == 4) repeat_value<4>(to, target.value, count);
    if (target.element_bytes == 8) repeat_value<8>(to, target.value, count);
  }
}

/// Stores the target's value for each empty window that the box of the cropped problem owns.
inline void fill_empty_windows(const Problem& p, const EmptyWindows& empty, const Box& box,
                               const FillTarget& target) noexcept {
  const auto& [depth, height, width] = empty.crops;
  const Span slices = owned_outputs(p.z, depth, box.z);
  const Span rows = owned_outputs(p.y, height, box.y);
  const Span columns = owned_outputs(p.x, width, box.x);
  const Span kept = {box.x.begin + width.outputs_before, box.x.end + width.outputs_before};
  for (Offset plane = box.planes.begin; plane < box.planes.end; ++plane) {
    for (Offset z = slices.begin; z < slices.end; ++z) {
      for (Offset y = rows.begin; y < rows.end; ++y) {
        const Offset row = plane * target.steps[0] + z * target.steps[1] + y * target.steps[2];
        if (empty.everywhere || is_empty_window(p.z, depth, z) || is_empty_window(p.y, height, y)) {
          fill_columns(target, row, columns, box.channels);
          continue;
        }
        if (columns.begin < kept.begin) fill_columns(target, row, {columns.begin, kept.begin}, box.channels);
        if (kept.end < columns.end) fill_columns(target, row, {kept.end, columns.end}, box.channels);
        for (Offset x = kept.begin; p.x.dilation > p.x.input && x < kept.end; ++x) {
          if (is_empty_window(p.x, width, x)) fill_columns(target, row, {x, x + 1}, box.channels);
        }
      }
    }
  }
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
