#include "support/random_call.hpp"

#include <algorithm>
#include <cmath>

#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {
namespace {

float draw_scale(Random& random) {
  const std::int64_t significand = random.one_in(2) ? random.between(1, 6) << 21 : random.between(1 << 23, 1 << 24);
  return std::ldexp(static_cast<float>(significand), static_cast<int>(random.between(-31, -22)));
}

Quantization draw_quantization(Random& random, const ElementType& type) {
  const auto low = static_cast<std::int64_t>(type.lowest);
  const auto high = static_cast<std::int64_t>(type.highest);
  const std::int64_t zero = random.pick<std::int64_t>({0, 1, low, high, random.between(low, high), (low + high) / 2});
  return {draw_scale(random), static_cast<std::int32_t>(zero)};
}

// Ratios that are powers of two or small fractions put many results on ties, and a neighbouring float puts them just
// beside ties. The tiny and the huge ratios are for `exact` alone.
float draw_output_scale(Random& random, const Layer& layer) {
  const float input = layer.input_quantization.scale;
  if (layer.convention == Convention::exact && random.one_in(30)) {
    return random.pick({0x1p-149F, 1e-30F, 1e-9F, 1e9F, 1e30F, 0x1.FFFFFEp127F});
  }
  float ratio = random.pick({1.0F, 0.25F, 0.5F, 2.0F, 3.0F, 6.0F, 1.5F, 16.0F});
  if (random.one_in(3)) ratio = static_cast<float>(random.between(1 << 21, 1 << 25)) * 0x1p-23F;
  if (layer.op == Op::sum || layer.op == Op::lp) ratio *= random.pick({1.0F, 4.0F, 32.0F, 1024.0F});
  return random.one_in(5) ? std::nextafter(input * ratio, random.pick({0.0F, 1e9F})) : input * ratio;
}

bool any_axis(const Layer& layer, bool (*test)(const Axis&)) {
  return std::any_of(layer.axes.begin(), layer.axes.end(), test);
}

// Takes the convention, less the options that it does not define, if it defines the layer's type and mode.
void adopt_convention(Convention convention, const ElementType& type, Layer& layer) {
  if (any_axis(layer, [](const Axis& axis) { return axis.dilation != 1; })) return;
  const bool window = layer.mode == Mode::window;
  // Adaptive pooling to one output is global pooling.
  const bool global = !window && !any_axis(layer, [](const Axis& axis) { return axis.output > 1; });
  if (convention == Convention::tflite && (window || global)) {
    layer.count_padding = false;
    layer.divisor = 0;
  } else if (convention == Convention::tflite_mean && global) {
    layer.divisor = 0;
  } else if (convention == Convention::onnxruntime && type.bytes == 1 && (window || global)) {
    if (global || !any_axis(layer, [](const Axis& axis) { return axis.kernel != axis.size; })) layer.divisor = 0;
  } else if (convention == Convention::pytorch && type.bytes == 1 && !(global && layer.axes.size() == 3)) {
    if (!window) layer.divisor = 0;
  } else {
    return;
  }
  layer.convention = convention;
}

void draw_integer_options(Random& random, const ElementType& type, Layer& layer) {
  const Convention convention =
      random.pick({Convention::tflite, Convention::tflite_mean, Convention::onnxruntime, Convention::pytorch});
  if (layer.op == Op::average && !random.one_in(3)) adopt_convention(convention, type, layer);
  if (!random.one_in(5)) layer.input_quantization = draw_quantization(random, type);
  layer.output_quantization = layer.input_quantization;
  const bool may_differ = layer.convention != Convention::tflite && layer.convention != Convention::pytorch;
  if (may_differ && random.one_in(layer.is_extremum() ? 3 : layer.op == Op::average ? 2 : 1)) {
    layer.output_quantization = draw_quantization(random, type);
    layer.output_quantization.scale = draw_output_scale(random, layer);
  } else if (layer.is_extremum()) {
    layer.convention = convention;
  }
}

Placement draw_placement(Random& random) {
  const Guard guard = random.pick({Guard::before, Guard::after});
  return {guard, static_cast<std::size_t>(random.one_in(6) ? random.between(1, 33) : 0)};
}

// The outer axes lie in memory in any order. In an input they may also be broadcast, or overlap.
Dims draw_view(Random& random, const Dims& shape, bool is_input) {
  std::vector<std::size_t> outer(shape.size() - 1);
  for (std::size_t i = 0; i < outer.size(); ++i) {
    outer[i] = i;
    std::swap(outer[i], outer[random.bits() % (i + 1)]);
  }
  std::vector<std::int64_t> strides(shape.size(), 1);
  std::int64_t span = shape[shape.size() - 1];
  for (const std::size_t axis : outer) {
    strides[axis] = span + (random.one_in(6) ? random.between(1, 5) : 0);
    if (is_input && random.one_in(4)) strides[axis] = random.pick<std::int64_t>({0, 0, 1, random.between(0, span)});
    span += (shape[axis] - 1) * strides[axis];
  }
  return strides;
}

double draw_empty_value(Random& random, const ElementType& type) {
  if (type.is_float()) return random.pick({0.0, -0.0, 0.3, -7.0, 1e30, -1e300, kInfinity, -kInfinity, kNan});
  return random.pick({0.0, 7.0, type.lowest, type.highest});
}

}  // namespace

// With `paged`, the stride of one axis is whole pages, with at least one page to spare. Every block of that axis then
// starts or ends on a page boundary, as the tensor does, and has a guard page beside it.
Dims draw_strides(Random& random, const Dims& shape, std::size_t element_bytes) {
  const auto page = static_cast<std::int64_t>(page_bytes() / element_bytes);
  const auto gapped = static_cast<std::size_t>(random.between(0, static_cast<std::int64_t>(shape.size()) - 2));
  std::int64_t blocks = 1;
  for (std::size_t axis = 0; axis <= gapped; ++axis) blocks *= shape[axis];
  const bool paged = blocks <= 64 && random.one_in(3);
  const bool everywhere = !paged && random.one_in(3);
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis-- > 0;) {
    strides[axis] = strides[axis + 1] * shape[axis + 1];
    if (paged && axis == gapped) {
      strides[axis] = (ceil_quotient(strides[axis], page) + 1) * page;
    } else if (axis == gapped || everywhere) {
      strides[axis] += random.between(0, random.pick({1, 4, 40}));
    }
  }
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1 && random.one_in(2))
      strides[axis] = random.pick<std::int64_t>({0, 1, 8, -3, INT64_MAX, INT64_MIN});
  }
  return {strides.data(), strides.size()};
}

Conditions draw_conditions(Random& random, const Layer& layer, const ElementType& type, std::uint64_t seed) {
  Conditions conditions;
  conditions.seed = seed;
  conditions.data =
      random.pick({Data::mixed, Data::mixed, Data::unit, Data::negative, Data::ties, Data::ties, Data::lowest,
                   Data::highest, Data::extremes, Data::subnormal, Data::special, Data::special});
  if (type.is_float() && random.one_in(10)) conditions.data = Data::zeros;
  conditions.input = draw_placement(random);
  conditions.output = draw_placement(random);
  conditions.indices = layer.is_extremum() && random.one_in(3);
  conditions.narrow_indices = random.one_in(3);
  if (!conditions.indices && takes_mask(layer, type) && random.one_in(2)) {
    conditions.mask = random.pick({Masking::full, Masking::padded, Masking::holes, Masking::sparse});
  }
  conditions.pieces = random.pick({0, 2, 3, 5, reference_shape(layer).elements() < 2000 ? 40 : 2});
  if (random.one_in(4)) {
    conditions.qmin = static_cast<int>(random.one_in(3) ? 0 : random.between(1, 128));
    conditions.qmax = static_cast<int>(random.one_in(3) ? 255 : random.between(128, 254));
  }
  return conditions;
}

void draw_options(Random& random, const ElementType& type, Layer& layer) {
  layer.count_padding = random.one_in(2);
  layer.index_base =
      random.pick({IndexBase::plane, IndexBase::tensor, IndexBase::tensor_column_major, IndexBase::memory});
  if (layer.op == Op::lp) {
    layer.p = type.is_float() && random.one_in(4) ? random.pick({0.5, 1.5, 3.0, 4.0, 7.25, 16.0, 20.0})
                                                  : random.pick({1, 2, 2});
    layer.lp_mean = random.one_in(2);
  }
  if ((layer.op == Op::average || layer.lp_mean) && random.one_in(6)) {
    layer.divisor = random.between(1, random.pick({4, 12, 300, 70000, 0x7FFFFFFF}));
  }
  if (!type.is_float()) {
    draw_integer_options(random, type, layer);
  } else if (random.one_in(8)) {
    layer.convention = random.pick({Convention::tflite, Convention::tflite_mean, Convention::onnxruntime});
  }
}

bool takes_mask(const Layer& layer, const ElementType& type) {
  return type.is_float() && layer.mode == Mode::global && layer.op != Op::lp;
}

Call draw_call(std::uint64_t seed, const ElementType& type) {
  // The data is drawn from the seed itself, so the call is drawn from another.
  Random random(~seed);
  const std::int64_t budget = random.one_in(50) ? 2'000'000 : random.one_in(6) ? 200'000 : 30'000;
  Layer layer = draw_geometry(random, budget);
  while (!has_valid_geometry(layer)) {
    if (random.one_in(8)) return {layer, {}};
    layer = draw_geometry(random, budget);
  }
  draw_options(random, type, layer);
  layer.float_output = type.bytes < sizeof(float) && random.one_in(5);
  const ElementType output = layer.output_type(type);
  if (layer.empty_value || random.one_in(8)) layer.empty_value = draw_empty_value(random, output);
  if (random.one_in(4)) layer.input_strides = draw_strides(random, layer.input_shape(), type.bytes);
  if (random.one_in(4)) layer.output_strides = draw_strides(random, reference_shape(layer), output.bytes);
  if (random.one_in(8)) layer.input_strides = draw_view(random, layer.input_shape(), true);
  if (random.one_in(8)) layer.output_strides = draw_view(random, reference_shape(layer), false);
  return {layer, draw_conditions(random, layer, type, seed)};
}

}  // namespace nnpool::testing
