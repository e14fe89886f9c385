// Layers and coordinates as text, for the message of a failed test.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "nnpool/testing/layer.hpp"

namespace nnpool::testing {

inline std::string describe(const Dims& dims) {
  std::string text;
  for (const std::int64_t value : dims) text += (text.empty() ? "" : ", ") + std::to_string(value);
  return "{" + text + "}";
}

// The coordinate of the element that is `place`-th in a dense tensor.
inline Dims coordinate_of(const Dims& shape, std::int64_t place) {
  std::vector<std::int64_t> coordinate(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; place /= shape[axis]) coordinate[axis] = place % shape[axis];
  return {coordinate.data(), coordinate.size()};
}

inline void describe_window(std::ostream& text, const Layer& layer) {
  constexpr std::array kAutoPads{"none", "valid", "same_upper", "same_lower"};
  text << ".window(Window(" << describe(layer.each(&Axis::kernel)) << ").stride(" << describe(layer.each(&Axis::stride))
       << ").dilation(" << describe(layer.each(&Axis::dilation)) << ").padding("
       << describe(layer.each(&Axis::pad_begin)) << ", " << describe(layer.each(&Axis::pad_end)) << ")";
  if (layer.auto_pad != AutoPad::none) {
    text << ".auto_pad(AutoPad::" << kAutoPads.at(static_cast<std::size_t>(layer.auto_pad)) << ")";
  }
  if (layer.ceil_mode) text << ".ceil_mode()";
  if (layer.axes.front().output != 0) text << ".output_size(" << describe(layer.each(&Axis::output)) << ")";
  text << ")";
}

// The C++ expression that makes the layer's descriptor.
inline std::string describe(const Layer& layer) {
  constexpr std::array kOpNames{"max", "average", "sum", "lp", "min"};
  constexpr std::array kBaseNames{"plane", "tensor", "tensor_column_major", "memory"};
  constexpr std::array kConventions{"exact", "tflite", "tflite_mean", "onnxruntime", "pytorch"};
  std::ostringstream text;
  text.precision(17);
  text << std::boolalpha << "Descriptor(Op::" << kOpNames.at(static_cast<std::size_t>(layer.op))
       << ", Layout::channels_" << (layer.layout == Layout::channels_first ? "first, " : "last, ")
       << describe(layer.input_shape()) << ")";
  if (layer.mode == Mode::window) describe_window(text, layer);
  if (layer.mode == Mode::global) text << ".global()";
  if (layer.mode == Mode::adaptive) text << ".adaptive(" << describe(layer.each(&Axis::output)) << ")";
  if (layer.count_padding) text << ".count_padding()";
  if (layer.divisor != 0) text << ".divisor(" << layer.divisor << ")";
  if (layer.op == Op::lp) text << ".lp(" << layer.p << ", " << layer.lp_mean << ")";
  if (layer.is_clamped()) text << ".clamp(" << layer.clamp_min << ", " << layer.clamp_max << ")";
  if (layer.is_quantized()) {
    text << ".quantization({" << layer.input_quantization.scale << ", " << layer.input_quantization.zero_point << "}, {"
         << layer.output_quantization.scale << ", " << layer.output_quantization.zero_point << "})";
  }
  if (layer.convention != Convention::exact) {
    text << ".convention(Convention::" << kConventions.at(static_cast<std::size_t>(layer.convention)) << ")";
  }
  if (layer.index_base != IndexBase::plane) {
    text << ".index_base(IndexBase::" << kBaseNames.at(static_cast<std::size_t>(layer.index_base)) << ")";
  }
  if (layer.empty_value) text << ".empty_value(" << *layer.empty_value << ")";
  if (layer.input_strides.size() != 0) text << ".input_strides(" << describe(layer.input_strides) << ")";
  if (layer.output_strides.size() != 0) text << ".output_strides(" << describe(layer.output_strides) << ")";
  return text.str();
}

}  // namespace nnpool::testing
