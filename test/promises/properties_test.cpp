// Relations between two runs of the library, which hold whatever the reference says.
#include <gtest/gtest.h>

#include <cfloat>
#include <cmath>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/reference_geometry.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/layer_families.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

using Values = std::vector<double>;
constexpr int kLayers = 150;

Layer draw_layer(Random& random, const ElementType& type) {
  Layer layer = draw_geometry(random, 20000);
  while (!has_valid_geometry(layer)) layer = draw_geometry(random, 20000);
  draw_options(random, type, layer);
  return layer;
}

// Floats are positive, so that a sum is its own magnitude.
Values draw_values(Random& random, const ElementType& type, const Layer& layer) {
  Values values(static_cast<std::size_t>(layer.input_shape().elements()));
  for (double& value : values) {
    const double fraction = random.bits() * 0x1p-32;
    value = type.nearest(type.is_float() ? 0.5 + fraction : type.lowest + fraction * (type.highest - type.lowest));
  }
  return values;
}

Values to_channels_last(const Values& planes, const Layer& layer) {
  const auto channels = static_cast<std::size_t>(layer.channels);
  const std::size_t cells = planes.size() / channels / static_cast<std::size_t>(layer.batch);
  Values pixels(planes.size());
  for (std::size_t i = 0; i < planes.size(); ++i) {
    pixels[(i / cells / channels * cells + i % cells) * channels + i / cells % channels] = planes[i];
  }
  return pixels;
}

// Each of two results is within the promised error of the truth, and is then rounded to the type.
double allowed_difference(const ElementType& type, const Layer& layer, double value) {
  if (!type.is_float() || layer.op == Op::max) return 0;
  const double error = 2 * kPromisedError / std::min(layer.p, 1.0) + 0x1p-20;
  return value * error + std::ldexp(std::max(value, std::ldexp(1.0, type.min_exponent)), 1 - type.precision);
}

NNPOOL_TYPED_SUITE(Layouts, any);

TEST_P(Layouts, Agree) {
  Random random(1);
  for (int i = 0; i < kLayers; ++i) {
    Layer first = draw_layer(random, type());
    first.layout = Layout::channels_first;
    // PyTorch itself rounds differently in the two layouts.
    if (first.convention == Convention::pytorch) first.convention = Convention::exact;
    Layer last = first;
    last.layout = Layout::channels_last;
    const Values input = draw_values(random, type(), first);
    for (const Isa isa : available_isas()) {
      const Values want = to_channels_last(pool_values(first, type(), isa, input), first);
      const Values got = pool_values(last, type(), isa, to_channels_last(input, first));
      for (std::size_t j = 0; j < want.size(); ++j) {
        if (got[j] == want[j]) continue;
        ASSERT_NEAR(got[j], want[j], allowed_difference(type(), first, want[j]))
            << describe(last) << " on " << isa_name(isa) << " at " << j;
      }
    }
  }
}

// Whether the output at `place` has the input cell at `cell` in its window.
bool holds(const Layer& layer, const Dims& place, const Dims& cell) {
  const std::size_t first_spatial = layer.layout == Layout::channels_first ? 2 : 1;
  for (std::size_t i = 0; i < place.size(); ++i) {
    Span span{place[i], 1, 1, 1};
    if (i >= first_spatial && i - first_spatial < layer.axes.size()) {
      span = span_of(layer.mode, resolve(layer, layer.axes[i - first_spatial]), place[i]);
    }
    const std::int64_t distance = cell[i] - span.first;
    if (distance < 0 || distance % span.step != 0 || distance / span.step >= span.cells) return false;
  }
  return true;
}

NNPOOL_TYPED_SUITE(OneNonFiniteCell, floats);

TEST_P(OneNonFiniteCell, ChangesOnlyTheOutputsWhoseWindowHoldsIt) {
  Random random(2);
  int changed = 0;
  for (int i = 0; i < kLayers; ++i) {
    const Layer layer = draw_layer(random, type());
    const Dims shape = reference_shape(layer);
    const Values clean = draw_values(random, type(), layer);
    const std::int64_t place = random.between(0, layer.input_shape().elements() - 1);
    const Dims cell = coordinate_of(layer.input_shape(), place);
    const double intruder = random.pick({kNan, kInfinity});
    Values spoiled = clean;
    spoiled[static_cast<std::size_t>(place)] = intruder;
    std::vector<bool> is_held(static_cast<std::size_t>(shape.elements()));
    for (std::size_t j = 0; j < is_held.size(); ++j) {
      is_held[j] = holds(layer, coordinate_of(shape, static_cast<std::int64_t>(j)), cell);
    }
    for (const Isa isa : available_isas()) {
      const Values before = pool_values(layer, type(), isa, clean);
      const Values after = pool_values(layer, type(), isa, spoiled);
      for (std::size_t j = 0; j < after.size(); ++j) {
        const double want = is_held[j] ? intruder : before[j];
        ASSERT_TRUE(std::isnan(want) ? std::isnan(after[j]) : after[j] == want)
            << describe(layer) << " on " << isa_name(isa) << ": " << intruder << " at " << describe(cell)
            << " makes output " << j << " " << after[j] << ", not " << want;
        changed += is_held[j] ? 1 : 0;
      }
    }
  }
  EXPECT_GT(changed, kLayers);
}

NNPOOL_TYPED_SUITE(Splits, floats);

// Which zero or which NaN comes out depends on the order of operands, which a tail or a border may change.
TEST_P(Splits, KeepTheBitsOfZerosAndNans) {
  Conditions conditions;
  conditions.pieces = 200;
  for (const Op op : {Op::max, Op::average}) {
    std::vector<Layer> layers = layer_families(op, 33);
    layers.push_back({op, Layout::channels_first, Mode::window, 1, 3, {{514, 3, 1, 1, 2}}});
    layers.push_back({op, Layout::channels_last, Mode::global, 1, 64, {{418}}});
    for (const Layer& layer : layers) {
      for (const Data data : {Data::zeros, Data::ties, Data::special}) {
        conditions.data = data;
        ++conditions.seed;
        ASSERT_EQ(compare(layer, type(), conditions), "");
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
