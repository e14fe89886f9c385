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
  if (!type.is_float() || layer.is_extremum()) return 0;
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
    const double intruder = random.pick({kNan, layer.op == Op::min ? -kInfinity : kInfinity});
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

// Some kernels look for NaN in only part of each window, and rely on its neighbours for the rest. A work item run
// alone has none.
TEST_P(OneNonFiniteCell, ReachesItsMaximaFromAnyCellInAnyWorkItem) {
  const std::size_t bytes = type().bytes;
  for (const Layer& layer : layer_families(Op::max, 9)) {
    const Dims shape = reference_shape(layer);
    const std::int64_t elements = layer.input_shape().elements();
    std::vector<unsigned char> input(static_cast<std::size_t>(elements) * bytes);
    std::vector<unsigned char> output(static_cast<std::size_t>(shape.elements()) * bytes);
    const Subject plan = type().plan(layer.descriptor(), best_isa());
    // Every pixel in turn, in a channel that moves on.
    const std::int64_t channels = layer.layout == Layout::channels_last ? layer.channels : 1;
    for (std::int64_t pixel = 0; pixel < elements / channels; ++pixel) {
      const std::int64_t place = pixel * channels + pixel % channels;
      const Dims cell = coordinate_of(layer.input_shape(), place);
      type().store(&input[static_cast<std::size_t>(place) * bytes], kNan);
      std::vector<unsigned char> whole(output.size());
      plan.run(input.data(), whole.data(), nullptr, nullptr);
      for (Range item{0, 1}; item.begin < plan.work_items; item = {item.end, item.end + 1}) {
        plan.run(input.data(), output.data(), nullptr, &item);
      }
      for (std::size_t at = 0; at < output.size(); at += bytes) {
        const bool is_held = holds(layer, coordinate_of(shape, static_cast<std::int64_t>(at / bytes)), cell);
        ASSERT_TRUE(std::isnan(type().load(&output[at])) == is_held && std::isnan(type().load(&whole[at])) == is_held)
            << describe(layer) << ", kernel " << plan.kernel << ": NaN at " << describe(cell) << ", output "
            << at / bytes;
      }
      type().store(&input[static_cast<std::size_t>(place) * bytes], 0);
    }
  }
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
    // Enough windows that some hold a quiet NaN and a signalling one, on either side of where a piece starts.
    for (const Layout layout : kLayouts) {
      for (const std::int64_t channels : {7, 8, 9, 10, 11})
        layers.push_back({op, layout, Mode::window, 1, channels, {{14, 7, 1, 3, 3}, {9, 7, 1, 3, 3}}});
    }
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
