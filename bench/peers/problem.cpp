#include "problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nnpool/nnpool.hpp>
#include <regex>

#include "cases/layer_file.hpp"

namespace nnpool::peers {
namespace {

Sizes spatial_sizes(const Dims& shape, bool channels_last) {
  return channels_last ? Sizes(shape.begin() + 1, shape.end() - 1) : Sizes(shape.begin() + 2, shape.end());
}

Sizes or_else(const Sizes& given, std::size_t axes, std::int64_t value) {
  return given.empty() ? Sizes(axes, value) : given;
}

Type type_of(const std::string& name) { return name == "f32" ? Type::f32 : name == "u8" ? Type::u8 : Type::s8; }

std::size_t bytes_of(const Sizes& spatial, std::int64_t channels, Type type) {
  return static_cast<std::size_t>(tools::to_dims(spatial).elements() * channels) * (type == Type::f32 ? 4 : 1);
}

}  // namespace

Problem::Problem(const tools::Layer& layer)
    : op(layer.op),
      type(type_of(layer.type->name)),
      channels_last(layer.layout == Layout::channels_last),
      ceil_mode(layer.ceil_mode),
      count_padding(layer.count_padding),
      channels(channels_last ? layer.shape.back() : layer.shape[1]),
      input_size(spatial_sizes(tools::to_dims(layer.shape), channels_last)),
      output_size(spatial_sizes(*output_shape(layer.descriptor()), channels_last)),
      kernel(or_else(layer.kernel, input_size.size(), 1)),
      stride(or_else(layer.stride, input_size.size(), 1)),
      pad_begin(or_else(layer.pad_begin, input_size.size(), 0)),
      pad_end(or_else(layer.pad_end, input_size.size(), 0)),
      pad_end_for_floor(pad_end) {
  for (std::size_t axis = 0; axis < input_size.size(); ++axis) {
    const std::int64_t in = input_size[axis];
    const std::int64_t out = output_size[axis];
    if (layer.mode != tools::Mode::window) {
      // Adaptive bins are windows if all have the first one's size and the same step.
      kernel[axis] = (in + out - 1) / out;
      stride[axis] = out > 1 ? in / out : 1;
      for (std::int64_t bin = 0; bin < out; ++bin) {
        const std::int64_t begin = bin * in / out;
        const std::int64_t end = ((bin + 1) * in + out - 1) / out;
        has_window = has_window && begin == bin * stride[axis] && end - begin == kernel[axis];
      }
    }
    pad_end_for_floor[axis] = std::max(pad_end[axis], (out - 1) * stride[axis] + kernel[axis] - pad_begin[axis] - in);
  }
  global = layer.mode == tools::Mode::global;
}

Problem Problem::emptied() const {
  Problem tiny = *this;
  const std::size_t axes = input_size.size();
  tiny.channels = 1;
  tiny.input_size = tiny.kernel = tiny.stride = Sizes(axes, 2);
  tiny.output_size = Sizes(axes, 1);
  tiny.pad_begin = tiny.pad_end = tiny.pad_end_for_floor = Sizes(axes, 0);
  return tiny;
}

Problem Problem::as_channels_last() const {
  Problem transposed = *this;
  transposed.channels_last = true;
  return transposed;
}

Sizes Problem::shape(Sizes spatial, bool channels_are_last) const {
  spatial.insert(channels_are_last ? spatial.end() : spatial.begin(), channels);
  spatial.insert(spatial.begin(), 1);
  return spatial;
}

std::size_t Problem::input_bytes() const { return bytes_of(input_size, channels, type); }
std::size_t Problem::output_bytes() const { return bytes_of(output_size, channels, type); }

bool agrees(const Problem& problem, const tools::Tensor& output, const tools::Tensor& expected) {
  if (std::memcmp(output.data(), expected.data(), expected.bytes()) == 0) return true;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double tolerance = problem.type == Type::f32 ? 1e-5 * std::max(1.0, expected[i]) : 1;
    if (!(std::fabs(output[i] - expected[i]) <= (problem.op == Op::max ? 0 : tolerance))) return false;
  }
  return true;
}

std::vector<tools::Layer> layers_with_peers(const std::string& filter) {
  const std::regex pattern(filter);
  std::vector<tools::Layer> selected;
  for (const tools::Layer& written : tools::built_in_layers()) {
    for (const tools::Layer& layer : tools::in_every_form(written)) {
      const bool has_peers = layer.type->bytes == 4 || (layer.type->bytes == 1 && layer.op != Op::lp);
      if (has_peers && std::regex_search(layer.label(), pattern)) selected.push_back(layer);
    }
  }
  if (selected.empty()) throw std::invalid_argument("--filter matches no layer");
  return selected;
}

}  // namespace nnpool::peers
