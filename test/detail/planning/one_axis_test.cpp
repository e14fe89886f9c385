// Layers that pool one axis alone, which planning restates with fewer axes.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

// Most of these rows are tiled by their windows. The others miss that in one way each.
void draw_tiled_rows(Random& random, Layer& layer) {
  layer.layout = Layout::channels_first;
  layer.channels = random.between(8, 20);
  layer.axes.resize(random.one_in(4) ? 3 : 2);
  for (Axis& axis : layer.axes) axis = {random.between(2, 6), 1};
  const std::int64_t kernel = random.between(2, 4);
  Axis& row = layer.axes.back() = {kernel * random.between(2, 8), kernel, kernel};
  if (random.one_in(2)) ++*random.pick({&row.size, &row.kernel, &row.pad_begin, &row.pad_end, &row.dilation});
}

void draw_outermost_axis(Random& random, Layer& layer) {
  layer.channels = random.between(1, 12);
  layer.axes.resize(random.one_in(2) ? 3 : 2);
  for (Axis& axis : layer.axes) axis = {random.between(1, layer.axes.size() == 3 ? 9 : 70), 1};
  const std::int64_t kernel = random.between(1, 5);
  Axis& pooled = layer.axes.front() = {random.between(2, 14), kernel, random.between(1, 3)};
  pooled.pad_begin = random.between(0, kernel / 2);
  pooled.pad_end = random.between(0, kernel / 2);
  pooled.dilation = random.one_in(5) ? 2 : 1;
}

NNPOOL_TYPED_SUITE(OneAxis, any);

TEST_P(OneAxis, TakesDrawnRows) { EXPECT_EQ(compare_drawn_layers(draw_tiled_rows, type()), ""); }

TEST_P(OneAxis, TakesDrawnHeightsAndDepths) { EXPECT_EQ(compare_drawn_layers(draw_outermost_axis, type()), ""); }

TEST_P(OneAxis, MatchesTheReferenceUnderEveryOption) {
  const auto bins = [](std::int64_t size, std::int64_t count) { return Axis{size, 1, 1, 0, 0, 1, count}; };
  const std::vector<std::vector<Axis>> windows = {{{7, 7}, {35, 1}}, {{5, 1}, {19, 19}}, {{2, 2}, {3, 3}, {33, 1}}};
  const std::vector<std::vector<Axis>> adaptive = {{bins(7, 1), bins(35, 35)},
                                                   {bins(5, 5), bins(19, 1)},
                                                   {bins(7, 3), bins(35, 35)},
                                                   {bins(7, 3), bins(6, 6), bins(7, 7)}};
  Random random(1);
  Conditions conditions;
  conditions.pieces = 5;
  for (int round = 0; round < 20; ++round) {
    for (const Layout layout : kLayouts) {
      for (const Mode mode : {Mode::window, Mode::adaptive}) {
        for (const std::vector<Axis>& axes : mode == Mode::window ? windows : adaptive) {
          Layer layer{round % 4 == 0 ? Op::lp : Op::average, layout, mode, 2, 3, axes};
          draw_options(random, type(), layer);
          ++conditions.seed;
          ASSERT_EQ(compare(layer, type(), conditions), "");
        }
      }
    }
  }
}

const char* kernel(const Layer& layer) { return make_plan<float>(layer.descriptor())->kernel_name(); }

TEST(OneAxisKernel, IsThatOfOneLine) {
  EXPECT_STREQ(kernel({Op::max, Layout::channels_first, Mode::window, 1, 64, {{40, 1}, {6, 3, 3}}}),
               kernel({Op::max, Layout::channels_first, Mode::window, 1, 64, {{240, 3, 3}}}));
  EXPECT_STREQ(kernel({Op::average, Layout::channels_first, Mode::window, 1, 8, {{20, 2, 2}, {8, 1}, {8, 1}}}),
               kernel({Op::average, Layout::channels_last, Mode::window, 8, 64, {{20, 2, 2}}}));
}

TEST(OneAxisKernel, IsThatOfTheGlobalPool) {
  EXPECT_STREQ(kernel({Op::average, Layout::channels_first, Mode::window, 1, 8, {{90, 90}, {64, 1}}}),
               kernel({Op::average, Layout::channels_last, Mode::global, 8, 64, {{90}}}));
  EXPECT_STREQ(kernel({Op::average, Layout::channels_first, Mode::window, 1, 8, {{90, 1}, {64, 64}}}),
               kernel({Op::average, Layout::channels_first, Mode::global, 1, 720, {{64}}}));
}

}  // namespace
}  // namespace nnpool::testing
