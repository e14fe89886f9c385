#include "support/wide_call.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {
namespace {

constexpr std::int64_t kMostElements = 150'000;
constexpr double kSampledCells = 1e6;

// Each doubling up to `most` is as likely as any other.
std::int64_t draw_size(Random& random, std::int64_t least, std::int64_t most) {
  const double share = static_cast<double>(random.between(0, 1000)) / 1000;
  const double ratio = static_cast<double>(std::max(most, least)) / static_cast<double>(least);
  return std::llround(static_cast<double>(least) * std::pow(ratio, share));
}

Axis draw_axis(Random& random, std::int64_t size) {
  const std::int64_t dilation = random.one_in(5) ? draw_size(random, 2, random.pick({4, 12, 600})) : 1;
  const std::int64_t extent = draw_size(random, size / random.pick({2, 8, 60}) + 1, size + size / 4);
  const std::int64_t kernel = (extent - 1) / dilation + 1;
  const std::int64_t stride = random.one_in(3) ? draw_size(random, 2, random.pick({4, 12, 300})) : 1;
  const auto padding = [&] {
    return random.pick<std::int64_t>({extent / 2, extent / 2, 0, random.between(0, (kernel - 1) * dilation)});
  };
  return {size, kernel, stride, padding(), padding(), dilation};
}

Layer draw_wide_geometry(Random& random) {
  Layer layer;
  layer.op = random.pick({Op::max, Op::max, Op::min, Op::average, Op::average, Op::sum, Op::lp});
  layer.layout = random.pick({Layout::channels_first, Layout::channels_last, Layout::channels_last});
  layer.batch = random.pick({1, 1, 1, 2});
  layer.channels =
      layer.layout == Layout::channels_first ? 1 : random.pick({2, 3, 3, 4, 5, 7, 8, 12, 16, 17, 32, 40, 70});
  layer.ceil_mode = random.one_in(4);
  layer.axes.resize(random.pick<std::size_t>({1, 2, 2, 2, 2, 3}));
  // The width is drawn first, since it is what fills a tile.
  std::int64_t cells = kMostElements / layer.batch / layer.channels;
  for (std::size_t left = layer.axes.size(); left > 0; --left) {
    const std::int64_t least = left == layer.axes.size() ? 40 : cells / (left == 1 ? 4 : 40) + 1;
    const std::int64_t size = draw_size(random, least, cells / (left == 1 ? 1 : 4));
    layer.axes[left - 1] = draw_axis(random, size);
    cells /= size;
  }
  return layer;
}

}  // namespace

Call draw_wide_call(std::uint64_t seed, const ElementType& type) {
  Random random(~seed * 64 + type.bytes * 8 + (type.is_float() ? 1 : 0));
  Layer layer = draw_wide_geometry(random);
  while (!has_valid_geometry(layer) || reference_shape(layer).elements() > 2 * kMostElements) {
    layer = draw_wide_geometry(random);
  }
  // The kernel of this convention is as slow as the reference.
  const Layer plain = layer;
  do {
    draw_options(random, type, layer = plain);
  } while (layer.convention == Convention::onnxruntime);
  layer.float_output = type.bytes < sizeof(float) && random.one_in(5);
  if (random.one_in(6)) layer.input_strides = draw_strides(random, layer.input_shape(), type.bytes);
  if (random.one_in(6))
    layer.output_strides = draw_strides(random, reference_shape(layer), layer.output_type(type).bytes);
  Conditions conditions = draw_conditions(random, layer, type, seed);
  const double cell_cost = layer.op == Op::lp && layer.p != 2 ? 4 : 1;
  conditions.checks_one_in = std::llround(cost_of(layer) * cell_cost / kSampledCells) + 1;
  return {layer, conditions};
}

}  // namespace nnpool::testing
