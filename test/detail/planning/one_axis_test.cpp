// Layers that pool one whole axis, which planning restates as global pools.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

NNPOOL_TYPED_SUITE(OneAxis, any);

TEST_P(OneAxis, MatchesTheReferenceUnderEveryOption) {
  const auto bins = [](std::int64_t size, std::int64_t count) { return Axis{size, 1, 1, 0, 0, 1, count}; };
  const std::vector<std::vector<Axis>> windows = {{{7, 7}, {35, 1}}, {{5, 1}, {19, 19}}, {{2, 2}, {3, 3}, {33, 1}}};
  const std::vector<std::vector<Axis>> adaptive = {{bins(7, 1), bins(35, 35)}, {bins(5, 5), bins(19, 1)}};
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

TEST(OneAxisKernel, IsThatOfTheGlobalPool) {
  const auto kernel = [](const Layer& layer) { return make_plan<float>(layer.descriptor())->kernel_name(); };
  EXPECT_STREQ(kernel({Op::average, Layout::channels_first, Mode::window, 1, 8, {{90, 90}, {64, 1}}}),
               kernel({Op::average, Layout::channels_last, Mode::global, 8, 64, {{90}}}));
  EXPECT_STREQ(kernel({Op::average, Layout::channels_first, Mode::window, 1, 8, {{90, 1}, {64, 64}}}),
               kernel({Op::average, Layout::channels_first, Mode::global, 1, 720, {{64}}}));
}

}  // namespace
}  // namespace nnpool::testing
