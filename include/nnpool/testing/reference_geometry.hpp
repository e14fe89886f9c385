// Which cells each output covers, and where they lie, worked out from the definitions alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "nnpool/testing/layer.hpp"

namespace nnpool::testing {

inline std::int64_t floor_quotient(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
inline std::int64_t ceil_quotient(std::int64_t a, std::int64_t b) { return -floor_quotient(-a, b); }

// The axis with its output size and its actual padding filled in.
inline Axis resolve(const Layer& layer, Axis axis) {
  if (layer.mode != Mode::window) return {axis.size, 1, 1, 0, 0, 1, layer.mode == Mode::global ? 1 : axis.output};
  const std::int64_t extent = axis.dilation * (axis.kernel - 1) + 1;
  std::int64_t output = 0;
  if (layer.auto_pad == AutoPad::same_upper || layer.auto_pad == AutoPad::same_lower) {
    output = ceil_quotient(axis.size, axis.stride);
    const std::int64_t total = std::max<std::int64_t>(0, (output - 1) * axis.stride + extent - axis.size);
    axis.pad_begin = layer.auto_pad == AutoPad::same_upper ? total / 2 : total - total / 2;
    axis.pad_end = total - axis.pad_begin;
  } else {
    if (layer.auto_pad == AutoPad::valid) axis.pad_begin = axis.pad_end = 0;
    const std::int64_t travel = axis.size + axis.pad_begin + axis.pad_end - extent;
    output = floor_quotient(travel, axis.stride) + 1;
    if (layer.ceil_mode && layer.auto_pad == AutoPad::none) {
      output = ceil_quotient(travel, axis.stride) + 1;
      if ((output - 1) * axis.stride >= axis.size + axis.pad_begin) --output;
    }
  }
  if (axis.output == 0) axis.output = output;
  return axis;
}

// The cells first, first + step, ... of one output on one axis, and how many taps count when padding does.
struct Span {
  std::int64_t first;
  std::int64_t step;
  std::int64_t cells;
  std::int64_t padded_taps;
};

inline Span span_of(Mode mode, const Axis& resolved, std::int64_t output) {
  if (mode != Mode::window) {
    const std::int64_t first = output * resolved.size / resolved.output;
    const std::int64_t cells = ceil_quotient((output + 1) * resolved.size, resolved.output) - first;
    return {first, 1, cells, cells};
  }
  const std::int64_t start = output * resolved.stride - resolved.pad_begin;
  const auto taps_before = [&](std::int64_t limit) {
    return std::clamp<std::int64_t>(ceil_quotient(limit - start, resolved.dilation), 0, resolved.kernel);
  };
  const std::int64_t skipped = taps_before(0);
  return {start + skipped * resolved.dilation, resolved.dilation, taps_before(resolved.size) - skipped,
          taps_before(resolved.size + resolved.pad_end)};
}

// Whether there are outputs, and each covers a cell or has an empty value. Visits every output of each axis.
inline bool has_valid_geometry(const Layer& layer) {
  for (const Axis& axis : layer.axes) {
    const Axis resolved = resolve(layer, axis);
    if (resolved.output < 1) return false;
    for (std::int64_t output = 0; output < resolved.output && !layer.empty_value; ++output) {
      if (span_of(layer.mode, resolved, output).cells == 0) return false;
    }
  }
  return true;
}

inline Dims reference_shape(const Layer& layer) {
  Layer resolved = layer;
  for (Axis& axis : resolved.axes) axis = resolve(layer, axis);
  return layer.shape_with(resolved.each(&Axis::output));
}

// The given strides, or those of a dense tensor if none are given.
inline Dims strides_of(const Dims& shape, const Dims& given = {}) {
  std::vector<std::int64_t> strides(shape.size());
  std::int64_t dense = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    // The stride given for an axis of size 1 may be any number, even one that overflows when it is multiplied.
    strides[axis] = given.size() == 0 ? dense : shape[axis] == 1 ? 0 : given[axis];
    dense *= shape[axis];
  }
  return {strides.data(), strides.size()};
}

// Strides by role. There are always three spatial axes here: a tensor with fewer lacks the outer ones.
struct Steps {
  Steps(Layout layout, const Dims& strides)
      : batch(strides[0]), channel(strides[layout == Layout::channels_first ? 1 : strides.size() - 1]) {
    const std::size_t rank = strides.size() - 2;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      spatial[3 - rank + axis] = strides[axis + (layout == Layout::channels_first ? 2 : 1)];
    }
  }

  std::int64_t batch;
  std::int64_t channel;
  std::array<std::int64_t, 3> spatial{};
};

// The cells of one output.
struct Bin {
  std::array<Span, 3> spans;

  std::int64_t cells() const { return spans[0].cells * spans[1].cells * spans[2].cells; }

  std::int64_t divisor(const Layer& layer) const {
    if (layer.op == Op::sum || layer.is_extremum() || (layer.op == Op::lp && !layer.lp_mean)) return 1;
    if (layer.divisor != 0) return layer.divisor;
    return layer.count_padding ? spans[0].padded_taps * spans[1].padded_taps * spans[2].padded_taps : cells();
  }
};

}  // namespace nnpool::testing
