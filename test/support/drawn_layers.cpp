#include "support/drawn_layers.hpp"

#include <cstdint>
#include <cstdlib>

#include "nnpool/testing/reference_geometry.hpp"

namespace nnpool::testing {
namespace {

Layer draw_layer(Random& random, DrawShape draw, const ElementType& type) {
  constexpr double kMostVisits = 3e6;
  while (true) {
    Layer layer;
    layer.op = random.pick({Op::max, Op::max, Op::min, Op::average, Op::average, Op::average, Op::lp});
    layer.layout = random.pick({Layout::channels_first, Layout::channels_last});
    layer.axes.resize(random.pick<std::size_t>({1, 2, 2, 2, 3}));
    draw(random, layer);
    if (!has_valid_geometry(layer) || cost_of(layer) > kMostVisits) continue;
    draw_options(random, type, layer);
    if (layer.op != Op::lp || layer.p <= 2 || cost_of(layer) <= kMostVisits / 10) return layer;
  }
}

}  // namespace

std::string compare_drawn_layers(DrawShape draw, const TestedType& type, Coverage* coverage) {
  const char* const setting = std::getenv("NNPOOL_GENERAL_LAYERS");
  const std::uint64_t layers = setting != nullptr ? std::stoull(setting) : 40;
  for (std::uint64_t seed = 0; seed < layers; ++seed) {
    Random random(seed * 64 + type.bytes * 8 + (type.is_float() ? 1 : 0));
    Layer layer = draw_layer(random, draw, type);
    if (random.one_in(5)) layer.input_strides = draw_strides(random, layer.input_shape(), type.bytes);
    layer.float_output = type.bytes < sizeof(float) && random.one_in(5);
    const std::size_t output_bytes = layer.output_type(type).bytes;
    if (random.one_in(5)) layer.output_strides = draw_strides(random, reference_shape(layer), output_bytes);
    std::string fault = compare(layer, type, draw_conditions(random, layer, type, seed), coverage);
    if (!fault.empty()) return fault;
  }
  return {};
}

}  // namespace nnpool::testing
