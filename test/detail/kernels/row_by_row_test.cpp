// Windows that outgrow the general kernel's tile. The reference would take too long over their area, so these tests
// work out their answers one axis at a time.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/reference_geometry.hpp>
#include <numeric>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

// Each axis is {size, kernel, stride, begin padding, end padding, dilation}.
std::vector<Layer> large_layers() {
  const auto pixels = [](std::int64_t channels, const std::vector<Axis>& axes) {
    return Layer{Op::max, Layout::channels_last, Mode::window, 1, channels, axes};
  };
  return {// Several bands, with padding at both ends, and a last vector of channels that overlaps.
          pixels(17, {{66, 29, 1, 14, 14}, {420, 391, 1, 3, 1}}),
          // A window taller than the input, and one whose rows take four lines of a float sum.
          pixels(16, {{9, 40, 1, 33, 37}, {380, 371}}),
          pixels(4, {{270, 263, 1, 5, 1}, {690, 680}}),
          // Strides that take one block of rows or two, and that space the results of a line or do not.
          pixels(16, {{75, 34, 2, 17, 16}, {400, 351, 3, 9, 9}}),
          pixels(8, {{120, 45, 5, 20, 3}, {760, 700, 6}}),
          // A window that is wide but low.
          pixels(16, {{11, 3, 1, 1, 1}, {440, 401}}),
          // Volumes whose depth is pooled last, with windows too long for three passes of the usual length.
          pixels(1, {{35, 33, 1, 16, 16}, {20, 17, 1, 8, 8}, {60, 47, 1, 3, 3}}),
          pixels(16, {{21, 17, 1, 15, 1}, {33, 31}, {25, 19, 1, 0, 2}}),
          {Op::max, Layout::channels_last, Mode::window, 9, 1, {{35, 33, 1, 16, 16}, {1, 1}, {33, 17}}},
          // An image whose height is pooled last, under such a window.
          pixels(16, {{70, 67, 1, 33, 33}, {130, 121, 1, 60, 60}}),
          // Narrow pixels, whose parts leave one tap over or several, and hang over both ends of the row.
          pixels(3, {{41, 30, 1, 29, 0}, {1900, 1850}}),
          pixels(1, {{23, 19, 2, 9, 9}, {2100, 1801, 1, 700, 900}}),
          pixels(2, {{9000, 7003, 7, 3000, 3500}}),
          // Dilated rows in three phases, and in two that have a stride.
          pixels(3, {{70, 17, 1, 24, 20, 3}, {700, 251, 1, 100, 90, 2}}),
          pixels(16, {{140, 30, 6, 50, 57, 4}, {380, 371}}),
          pixels(16, {{3, 2, 1, 0, 1}, {39, 29, 1, 1, 0}, {370, 355}})};
}

// Reduces each spatial axis of a dense channels-last tensor in turn, from the last to the first.
std::vector<double> pool_by_axis(const Layer& layer, std::vector<double> values) {
  std::int64_t inner = layer.channels;
  for (auto given = layer.axes.rbegin(); given != layer.axes.rend(); ++given) {
    const Axis axis = resolve(layer, *given);
    std::vector<double> pooled;
    const auto lines = static_cast<std::int64_t>(values.size()) / (axis.size * inner);
    for (std::int64_t line = 0; line < lines; ++line) {
      for (std::int64_t i = 0; i < axis.output * inner; ++i) {
        const Span span = span_of(layer.mode, axis, i / inner);
        const std::int64_t first = (line * axis.size + span.first) * inner + i % inner;
        const auto cell = [&](std::int64_t tap) {
          return values[static_cast<std::size_t>(first + tap * span.step * inner)];
        };
        double result = cell(0);
        for (std::int64_t tap = 1; tap < span.cells; ++tap) {
          result = layer.op == Op::max ? std::max(result, cell(tap)) : result + cell(tap);
        }
        pooled.push_back(layer.op == Op::average ? result / static_cast<double>(span.cells) : result);
      }
    }
    values = pooled;
    inner *= axis.output;
  }
  return values;
}

// The input must not be negative, so that a mean is also the bound of its own error.
void expect_results(const Layer& layer, const TestedType& type, const std::function<double()>& draw_cell) {
  std::vector<double> input(static_cast<std::size_t>(layer.input_shape().elements()));
  std::generate(input.begin(), input.end(), draw_cell);
  const std::vector<double> expected = pool_by_axis(layer, input);
  const double error = layer.op == Op::average ? kPromisedError : 0;
  for (const Isa isa : available_isas()) {
    const std::vector<double> got = pool_values(layer, type, isa, input);
    ASSERT_EQ(got.size(), expected.size());
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_TRUE(got[i] >= type.nearest(expected[i] * (1 - error)) &&
                  got[i] <= type.nearest(expected[i] * (1 + error)))
          << "output " << i << " is " << got[i] << ", not " << expected[i] << ", for " << describe(layer) << " on "
          << isa_name(isa);
    }
    ASSERT_TRUE(pool_values(layer, type, isa, input, 5) == got) << describe(layer) << " in pieces on " << isa_name(isa);
  }
}

// Most cells are 0, so that a window which misses a row or a column has another result.
void expect_sparse_results(Op op, const TestedType& type, std::int64_t cells_per_window, std::int64_t greatest) {
  Random random(1);
  for (Layer layer : large_layers()) {
    layer.op = op;
    std::int64_t cells = 1;
    for (const Axis& axis : layer.axes) cells *= std::min(axis.size, axis.kernel);
    expect_results(layer, type, [&] {
      return random.between(1, cells) <= cells_per_window ? static_cast<double>(random.between(1, greatest)) : 0;
    });
  }
}

NNPOOL_TYPED_SUITE(RowByRow, any);

TEST_P(RowByRow, FindsTheGreatestCell) { expect_sparse_results(Op::max, type(), 4, 100); }
TEST_P(RowByRow, AddsEachCellOnce) { expect_sparse_results(Op::sum, type(), 60, 1); }

TEST_P(RowByRow, KeepsMeansWithinThePromisedError) {
  Random random(1);
  for (Layer layer : large_layers()) {
    layer.op = Op::average;
    expect_results(layer, type(),
                   [&] { return type().nearest(static_cast<double>(random.between(1, 1000000)) / 1e4); });
  }
}

// Each padding lines the parts of a window up with the ends of the row in another way.
TEST(Overlay, TakesEveryCellOfAClippedPart) {
  const std::vector<double> ones(7000, 1);
  for (std::int64_t padding = 2000; padding < 3500; ++padding) {
    const Layer layer{Op::sum, Layout::channels_first, Mode::window, 1, 1, {{7000, 6001, 1, padding, 1500}}};
    const std::vector<double> got = pool_values(layer, tested_type("f32"), best_isa(), ones);
    const Axis axis = resolve(layer, layer.axes[0]);
    for (std::int64_t i = 0; i < axis.output; ++i) {
      ASSERT_EQ(got[static_cast<std::size_t>(i)], static_cast<double>(span_of(layer.mode, axis, i).cells))
          << i << " of " << describe(layer);
    }
  }
}

// The first parts hold ones, to which a chain of additions loses every later cell.
TEST(Overlay, KeepsManyPartsWithinThePromisedError) {
  constexpr std::int64_t kTaps = 400'000;
  std::vector<double> input(kTaps + 100, 0x1p-24);
  std::fill_n(input.begin(), 2000, 1);
  const double sum = std::accumulate(input.begin(), input.begin() + kTaps, 0.0);
  const Layer layer{Op::sum, Layout::channels_first, Mode::window, 1, 1, {{kTaps + 100, kTaps}}};
  for (const Isa isa : available_isas()) {
    EXPECT_NEAR(pool_values(layer, tested_type("f32"), isa, input)[0], sum, kPromisedError * sum) << isa_name(isa);
  }
}

// A repair has other bands than the kernel whose boxes it gets, and an overlay cannot take part of a pixel.
TEST_P(RowByRow, KeepsToItsBox) {
  Conditions conditions;
  conditions.data = Data::special;
  conditions.pieces = 7;
  conditions.checks_one_in = 5000;
  const Layer plane{Op::max, Layout::channels_first, Mode::window, 1, 1, {{150, 101, 1, 50, 50}, {1300, 1201}}};
  ASSERT_EQ(compare(plane, type(), conditions), "");
  conditions.data = Data::mixed;
  conditions.pieces = 40;
  conditions.checks_one_in = 5;
  const Layer row{Op::average, Layout::channels_last, Mode::window, 1, 32, {{1100, 500, 1, 0, 0, 2}}};
  ASSERT_EQ(compare(row, type(), conditions), "");
}

// Each tiny cell is lost if it is added to the 1 by itself, and both stages of a volume can do that to a few dozen.
TEST(RowByRowVolume, LeavesAccuracyToTheDepth) {
  constexpr std::int64_t kSlices = 30;
  constexpr std::int64_t kRows = 7;
  constexpr std::int64_t kWidth = 9000;
  constexpr std::int64_t kDilation = 1200;
  const std::vector<Axis> axes = {
      {kSlices, kSlices, 1, 0, kSlices - 1}, {kRows, kRows}, {kWidth, 8, 1, 0, 0, kDilation}};
  std::vector<double> input(kSlices * kRows * kWidth);
  const auto tap = [&](std::int64_t slice, std::int64_t number) -> double& {
    return input[static_cast<std::size_t>((slice * kRows + number / 8) * kWidth + number % 8 * kDilation)];
  };
  for (std::int64_t slice = 0; slice < kSlices; ++slice) tap(slice, 0) = 0x1p-24;
  for (std::int64_t number = 0; number < 47; ++number) tap(28, number) = number == 0 ? 1 : 0x1p-24;
  const double sum = std::accumulate(input.begin(), input.end(), 0.0);
  const Layer layer{Op::sum, Layout::channels_first, Mode::window, 1, 1, axes};
  for (const Isa isa : available_isas()) {
    EXPECT_NEAR(pool_values(layer, tested_type("f32"), isa, input)[0], sum, kPromisedError * sum) << isa_name(isa);
  }
}

// The repair of one channel's NaNs goes over the outputs of the others too, which must keep their bits.
TEST_P(RowByRow, LeavesFinishedOutputsToARepair) {
  if (!type().is_float()) GTEST_SKIP() << "only floats are repaired";
  Random random(1);
  Layer layer = large_layers().front();
  layer.p = 3;
  const auto channels = static_cast<std::size_t>(layer.channels);
  std::vector<double> clean(static_cast<std::size_t>(layer.input_shape().elements()));
  for (double& cell : clean) cell = random.one_in(3000) ? static_cast<double>(random.between(2, 100)) : 1;
  for (const Op op : {Op::max, Op::lp}) {
    layer.op = op;
    layer.float_output = op == Op::lp && type().bytes < sizeof(float);
    // A max marks a few NaNs one by one, so it needs a whole channel of them.
    std::vector<double> spoilt = clean;
    for (std::size_t i = 0; i < (op == Op::max ? clean.size() : 1); i += channels) spoilt[i] = kNan;
    const std::vector<double> expected = pool_values(layer, type(), best_isa(), clean);
    const std::vector<double> got = pool_values(layer, type(), best_isa(), spoilt);
    EXPECT_TRUE(std::isnan(got[0]));
    for (std::size_t i = 0; i < got.size(); ++i) {
      ASSERT_TRUE(got[i] == expected[i] || (i % channels == 0 && std::isnan(got[i]))) << i << " of " << describe(layer);
    }
  }
}

// The reference can take these, which have few outputs, and so every operation, option and view.
TEST_P(RowByRow, TakesEveryOption) {
  Random random(type().bytes);
  std::uint64_t seed = 0;
  for (const auto& [op, p] :
       {std::pair{Op::max, 2.0}, {Op::min, 2}, {Op::average, 2}, {Op::sum, 2}, {Op::lp, 1}, {Op::lp, 2}}) {
    for (const bool is_plain : {true, false}) {
      Layer layer{op, Layout::channels_last, Mode::window, 1, 16, {{6, 30, 1, 27, 6}, {380, 371}}};
      if (!is_plain) {
        draw_options(random, type(), layer);
        layer.float_output = type().bytes < sizeof(float) && random.one_in(2);
        layer.input_strides = draw_strides(random, layer.input_shape(), type().bytes);
        layer.output_strides = draw_strides(random, reference_shape(layer), layer.output_type(type()).bytes);
      }
      layer.p = p;
      // The mean of the powers keeps an integer norm from saturating.
      layer.lp_mean = op == Op::lp;
      Conditions conditions = is_plain ? Conditions() : draw_conditions(random, layer, type(), ++seed);
      conditions.indices = false;
      ASSERT_EQ(compare(layer, type(), conditions), "");
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
