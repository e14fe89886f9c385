// From a descriptor's shape and window to the sizes and padding of each axis, or to the reason that there are none.
#pragma once

#include <cstddef>
#include <cstdint>

#include "nnpool/descriptor.hpp"
#include "nnpool/detail/base/numbers.hpp"
#include "nnpool/detail/base/problem.hpp"
#include "nnpool/detail/planning/integer_division.hpp"
#include "nnpool/detail/planning/refusals.hpp"

namespace nnpool::detail {

struct Geometry {
  /// These are depth, height and width, still without their steps. Absent axes come first, with size 1.
  Axis axes[3];
  std::size_t spatial_rank;
  std::int64_t batch, channels, taps;
  Dims output_shape;
  /// Whether this is a microkernel's tile of a larger layer. Some conventions round by the shape of the whole layer, so
  /// they must not take a tile's single window or single channel for the layer's.
  bool is_tile;
  /// Whether some window holds no cell, which only a descriptor with an empty value may have.
  bool has_empty_windows;
};

/// The rule for a field with one value per spatial axis, and what to say when it is broken.
struct AxisField {
  std::int64_t least;
  bool optional;
  const char *wrong_count, *too_small, *too_big;
};

inline namespace NNPOOL_FLAGS {

#define NNPOOL_AXIS_FIELD(name, least, optional)                                                       \
  AxisField {                                                                                          \
    least, optional, name ": needs one value per spatial axis", name ": a value is less than " #least, \
        name ": a value is greater than 2^31 - 1"                                                      \
  }

inline Status check_field(const Dims& values, std::size_t rank, const AxisField& field) noexcept {
  if (values.size() == 0 && field.optional) return {};
  if (values.size() != rank) return invalid(field.wrong_count);
  for (const std::int64_t value : values) {
    if (value < field.least) return invalid(field.too_small);
    if (value > size_limit) return too_large(field.too_big);
  }
  return {};
}

inline Status check_window(const WindowFields& window, std::size_t rank) noexcept {
  if (!is_enumerator(window.auto_pad, AutoPad::same_lower)) return invalid("auto_pad: not an AutoPad enumerator");
  Status status = check_field(window.kernel, rank, NNPOOL_AXIS_FIELD("kernel", 1, false));
  if (status) status = check_field(window.stride, rank, NNPOOL_AXIS_FIELD("stride", 1, true));
  if (status) status = check_field(window.dilation, rank, NNPOOL_AXIS_FIELD("dilation", 1, true));
  if (status) status = check_field(window.output_size, rank, NNPOOL_AXIS_FIELD("output_size", 1, true));
  if (window.auto_pad != AutoPad::none) return status;
  if (status) status = check_field(window.pad_begin, rank, NNPOOL_AXIS_FIELD("padding (begin)", 0, true));
  if (status) status = check_field(window.pad_end, rank, NNPOOL_AXIS_FIELD("padding (end)", 0, true));
  return status;
}

inline Status check_mode(const DescriptorFields& fields, std::size_t rank) noexcept {
  switch (fields.mode) {
    case Mode::window:
      return check_window(fields.window, rank);
    case Mode::adaptive:
      return check_field(fields.adaptive_size, rank, NNPOOL_AXIS_FIELD("adaptive output size", 1, false));
    case Mode::global:
      return {};
    case Mode::unset:
      break;
  }
  return invalid("mode: call one of window(), global() and adaptive()");
}

#undef NNPOOL_AXIS_FIELD

/// Whether some window holds padding alone. There may be billions of windows, so this does not visit them.
inline bool has_window_without_cells(const Axis& axis) noexcept {
  const std::int64_t dilation = axis.dilation;
  const std::int64_t stride = axis.stride;
  if (dilation * (axis.kernel - 1) < axis.pad_begin) return true;
  if (stride * (axis.output - 1) - axis.pad_begin >= axis.input) return true;
  if (dilation <= axis.input) return false;
  // The taps are further apart than the input is long. A window that starts in the padding has its first tap past
  // it at (start mod dilation), and misses the input if adding (dilation - input) carries into the next multiple.
  const auto count =
      static_cast<std::uint64_t>(smaller<std::int64_t>(axis.output, ceil_divide(axis.pad_begin, stride)));
  const auto start = static_cast<std::uint64_t>((dilation - axis.pad_begin % dilation) % dilation);
  const auto slope = static_cast<std::uint64_t>(stride);
  const auto modulus = static_cast<std::uint64_t>(dilation);
  const auto gap = static_cast<std::uint64_t>(dilation - axis.input);
  return floor_sum(count, slope, start + gap, modulus) != floor_sum(count, slope, start, modulus);
}

/// Whether the axis has one window, which is the whole unpadded input.
constexpr bool covers_axis(const Axis& axis) noexcept {
  return axis.output == 1 && axis.kernel == axis.input && axis.dilation == 1 && axis.pad_begin == 0 &&
         axis.pad_end == 0;
}

/// Makes an axis of `outputs` windows that lie side by side, with `kernel` cells each.
constexpr Axis tiled_axis(Offset outputs, Offset kernel) noexcept {
  Axis axis{};
  axis.input = outputs * kernel;
  axis.output = axis.interior_end = outputs;
  axis.kernel = kernel;
  axis.stride = outputs > 1 ? kernel : 1;
  axis.dilation = 1;
  return axis;
}

constexpr Axis adaptive_axis(Offset input, Offset output) noexcept {
  const auto rest = static_cast<std::uint32_t>(input % output);
  if (rest == 0) return tiled_axis(output, input / output);
  if (rest == 1 && input > output) {
    // Each bin then shares its last cell with the next, so they are ordinary windows too.
    Axis windows = tiled_axis(output, input / output);
    ++windows.input;
    ++windows.kernel;
    return windows;
  }
  Axis axis{};
  axis.input = input;
  axis.output = output;
  // Bins start at every multiple of gcd / output within a cell, so the widest straddles two more unless rest = gcd.
  axis.kernel = input / output + (rest > common_factor(static_cast<std::uint32_t>(output), rest) ? 2 : 1);
  axis.stride = axis.dilation = 1;
  axis.adaptive = true;
  return axis;
}

/// Works out spatial axis `index` of a window that passed check_window.
inline Status window_axis(const WindowFields& window, std::size_t index, std::int64_t input, Axis& axis) noexcept {
  const std::int64_t kernel = window.kernel[index];
  const std::int64_t stride = larger<std::int64_t>(window.stride[index], 1);
  const std::int64_t dilation = larger<std::int64_t>(window.dilation[index], 1);
  const std::int64_t extent = dilation * (kernel - 1) + 1;
  const bool is_explicit = window.auto_pad == AutoPad::none;
  std::int64_t begin = is_explicit ? window.pad_begin[index] : 0;
  std::int64_t end = is_explicit ? window.pad_end[index] : 0;
  std::int64_t output = 0;
  if (window.auto_pad == AutoPad::same_upper || window.auto_pad == AutoPad::same_lower) {
    output = ceil_divide(input, stride);
    const std::int64_t total = larger<std::int64_t>((output - 1) * stride + extent - input, 0);
    begin = window.auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
    end = total - begin;
    if (larger(begin, end) > size_limit) return too_large("auto_pad: the padding is greater than 2^31 - 1");
  } else if (is_explicit && window.ceil_mode) {
    output = ceil_divide(input + begin + end - extent, stride) + 1;
    if ((output - 1) * stride >= input + begin) --output;
  } else {
    output = floor_divide(input + begin + end - extent, stride) + 1;
  }
  if (window.output_size.size() != 0) output = window.output_size[index];
  if (output < 1) return invalid("kernel: the window is larger than the padded input, so there is no output");
  if (output > size_limit) return too_large("padding: an output size is greater than 2^31 - 1");

  const std::int64_t interior_begin = smaller(ceil_divide(begin, stride), output);
  axis = {};
  axis.input = static_cast<Offset>(input);
  axis.output = static_cast<Offset>(output);
  axis.kernel = static_cast<Offset>(kernel);
  axis.stride = static_cast<Offset>(stride);
  axis.dilation = kernel > 1 ? static_cast<Offset>(dilation) : 1;
  axis.pad_begin = static_cast<Offset>(begin);
  axis.pad_end = static_cast<Offset>(end);
  axis.interior_begin = static_cast<Offset>(interior_begin);
  axis.interior_end =
      static_cast<Offset>(bounded(floor_divide(input + begin - extent, stride) + 1, interior_begin, output));
  return {};
}

inline Status refuse_empty_window(const WindowFields& window) noexcept {
  return invalid(window.output_size.size() != 0
                     ? "output_size, padding or dilation: a window holds padding alone, and there is no empty_value"
                     : "padding or dilation: a window holds padding alone, and there is no empty_value");
}

/// Whether a dense tensor of this shape can exist. A size of zero excuses nothing.
inline bool fits_memory(const Dims& shape, std::int64_t element_bytes) noexcept {
  std::int64_t bytes = element_bytes;
  for (const std::int64_t size : shape) {
    if (builtin::multiply_overflows(bytes, larger<std::int64_t>(size, 1), bytes)) return false;
  }
  return bytes <= PTRDIFF_MAX;
}

inline Status check_shape(const DescriptorFields& fields) noexcept {
  const Dims& shape = fields.input_shape;
  if (!is_enumerator(fields.layout, Layout::channels_last)) return invalid("layout: not a Layout enumerator");
  if (shape.size() < 3 || shape.overflowed()) {
    return invalid("input_shape: needs 3 to 5 sizes: batch, channels and 1 to 3 spatial axes");
  }
  for (const std::int64_t size : shape) {
    if (size < 0) return invalid("input_shape: a size is negative");
    if (size > size_limit) return too_large("input_shape: a size is greater than 2^31 - 1");
  }
  return {};
}

inline Status resolve_geometry(const DescriptorFields& fields, Geometry& geometry) noexcept {
  Status status = check_shape(fields);
  if (!status) return status;
  const Dims& shape = fields.input_shape;
  const std::size_t rank = shape.size() - 2;
  status = check_mode(fields, rank);
  if (!status) return status;

  const std::size_t first_spatial = fields.layout == Layout::channels_last ? 1 : 2;
  std::int64_t output_shape[Dims::capacity] = {shape[0], shape[1], shape[2], shape[3], shape[4]};
  geometry.spatial_rank = rank;
  geometry.batch = shape[0];
  geometry.channels = shape[fields.layout == Layout::channels_last ? rank + 1 : 1];
  geometry.taps = 1;
  geometry.axes[0] = geometry.axes[1] = tiled_axis(1, 1);
  for (std::size_t i = 0; i < rank; ++i) {
    Axis& axis = geometry.axes[3 - rank + i];
    const std::int64_t input = shape[first_spatial + i];
    if (input == 0) return invalid("input_shape: a spatial size is zero");
    if (fields.mode == Mode::window) {
      status = window_axis(fields.window, i, input, axis);
      if (!status) return status;
      if (has_window_without_cells(axis)) {
        if (!fields.has_empty_value) return refuse_empty_window(fields.window);
        geometry.has_empty_windows = true;
      }
    } else {
      const std::int64_t output = fields.mode == Mode::global ? 1 : fields.adaptive_size[i];
      axis = adaptive_axis(static_cast<Offset>(input), static_cast<Offset>(output));
    }
    geometry.taps *= axis.kernel;
    if (geometry.taps > size_limit) {
      return too_large(fields.mode == Mode::window ? "kernel: a window has more than 2^31 - 1 taps"
                                                   : "input_shape: a window has more than 2^31 - 1 taps");
    }
    output_shape[first_spatial + i] = axis.output;
  }
  geometry.output_shape = Dims(output_shape, shape.size());
  if (!fits_memory(shape, 1)) return too_large("input_shape: the tensor has more elements than std::ptrdiff_t holds");
  if (!fits_memory(geometry.output_shape, 1)) {
    return too_large("output shape: the tensor has more elements than std::ptrdiff_t holds");
  }
  return {};
}

}  // namespace NNPOOL_FLAGS
}  // namespace nnpool::detail
