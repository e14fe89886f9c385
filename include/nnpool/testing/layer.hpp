// A pooling call as plain values: what the reference computes from, and what tests draw and vary.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "nnpool/descriptor.hpp"
#include "nnpool/dims.hpp"
#include "nnpool/testing/element_type.hpp"

namespace nnpool::testing {

enum class Mode { window, global, adaptive };

struct Axis {
  std::int64_t size = 1;
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t pad_begin = 0;
  std::int64_t pad_end = 0;
  std::int64_t dilation = 1;
  std::int64_t output = 0;  // the adaptive or explicit output size; 0 on every axis has it computed
};

struct Layer {
  Op op = Op::max;
  Layout layout = Layout::channels_last;
  Mode mode = Mode::window;
  std::int64_t batch = 1;
  std::int64_t channels = 1;
  std::vector<Axis> axes{};
  AutoPad auto_pad = AutoPad::none;
  bool ceil_mode = false;
  bool count_padding = false;
  std::int64_t divisor = 0;  // 0 is none
  double p = 2;
  bool lp_mean = false;
  double clamp_min = -kInfinity;
  double clamp_max = kInfinity;
  Quantization input_quantization{1, 0};
  Quantization output_quantization{1, 0};
  Convention convention = Convention::exact;
  IndexBase index_base = IndexBase::plane;
  Dims input_strides{};
  Dims output_strides{};
  std::optional<double> empty_value{};
  bool float_output = false;  // this is a template argument of a plan, so a descriptor does not hold it

  bool is_extremum() const { return op == Op::max || op == Op::min; }

  ElementType output_type(const ElementType& input) const { return float_output ? element_type<float>() : input; }

  bool is_clamped() const { return clamp_min != -kInfinity || clamp_max != kInfinity; }

  bool is_quantized() const {
    return input_quantization.scale != 1 || input_quantization.zero_point != 0 || output_quantization.scale != 1 ||
           output_quantization.zero_point != 0;
  }

  Dims each(std::int64_t Axis::*field) const {
    std::vector<std::int64_t> values;
    values.reserve(axes.size());
    for (const Axis& axis : axes) values.push_back(axis.*field);
    return {values.data(), values.size()};
  }

  // The batch, the channels and these spatial sizes, in the layout's order.
  Dims shape_with(const Dims& spatial) const {
    std::vector<std::int64_t> shape{batch};
    if (layout == Layout::channels_first) shape.push_back(channels);
    for (const std::int64_t size : spatial) shape.push_back(size);
    if (layout == Layout::channels_last) shape.push_back(channels);
    return {shape.data(), shape.size()};
  }

  Dims input_shape() const { return shape_with(each(&Axis::size)); }

  Window window() const {
    Window result(each(&Axis::kernel));
    result.stride(each(&Axis::stride)).dilation(each(&Axis::dilation));
    result.padding(each(&Axis::pad_begin), each(&Axis::pad_end)).auto_pad(auto_pad).ceil_mode(ceil_mode);
    if (axes.front().output != 0) result.output_size(each(&Axis::output));
    return result;
  }

  Descriptor descriptor() const {
    Descriptor result(op, layout, input_shape());
    if (mode == Mode::window) result.window(window());
    if (mode == Mode::global) result.global();
    if (mode == Mode::adaptive) result.adaptive(each(&Axis::output));
    if (divisor != 0) result.divisor(divisor);
    if (op == Op::lp) result.lp(p, lp_mean);
    if (is_clamped()) result.clamp(clamp_min, clamp_max);
    if (is_quantized()) result.quantization(input_quantization, output_quantization);
    if (empty_value) result.empty_value(*empty_value);
    result.count_padding(count_padding).convention(convention).index_base(index_base);
    result.input_strides(input_strides).output_strides(output_strides);
    return result;
  }
};

// The values of a descriptor that the library accepts.
inline Layer layer_of(const Descriptor& descriptor) {
  const auto& given = descriptor.fields();
  const Dims& shape = given.input_shape;
  const bool channels_first = given.layout == Layout::channels_first;
  Layer layer{given.op, given.layout, Mode::window, shape[0], shape[channels_first ? 1 : shape.size() - 1]};
  if (given.mode == detail::Mode::global) layer.mode = Mode::global;
  if (given.mode == detail::Mode::adaptive) layer.mode = Mode::adaptive;
  for (std::size_t i = 0; i + 2 < shape.size(); ++i) {
    Axis axis{shape[i + (channels_first ? 2 : 1)]};
    if (layer.mode == Mode::adaptive) axis.output = given.adaptive_size[i];
    if (layer.mode == Mode::window) {
      // An empty list reads as zeros.
      const auto& window = given.window;
      axis = {axis.size,
              window.kernel[i],
              std::max<std::int64_t>(window.stride[i], 1),
              window.pad_begin[i],
              window.pad_end[i],
              std::max<std::int64_t>(window.dilation[i], 1),
              window.output_size[i]};
      layer.auto_pad = window.auto_pad;
      layer.ceil_mode = window.ceil_mode;
    }
    layer.axes.push_back(axis);
  }
  layer.count_padding = given.count_padding;
  layer.divisor = given.has_divisor ? given.divisor : 0;
  layer.p = given.p;
  layer.lp_mean = given.lp_mean;
  layer.clamp_min = given.clamp_min;
  layer.clamp_max = given.clamp_max;
  layer.input_quantization = given.input_quantization;
  layer.output_quantization = given.output_quantization;
  layer.convention = given.convention;
  layer.index_base = given.index_base;
  layer.input_strides = given.input_strides;
  layer.output_strides = given.output_strides;
  if (given.has_empty_value) layer.empty_value = given.empty_value;
  return layer;
}

}  // namespace nnpool::testing
