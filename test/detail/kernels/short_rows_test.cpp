// Small planes, which take their windows' columns by shuffles.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"
#include "support/gaps.hpp"

namespace nnpool::testing {
namespace {

void draw_small_planes(Random& random, Layer& layer) {
  if (layer.op == Op::lp) layer.op = Op::max;
  const std::int64_t planes = random.between(4, random.pick({9, 40, 150}));
  const bool is_blocked = layer.layout == Layout::channels_last && random.one_in(2);
  layer.layout = is_blocked ? Layout::channels_last : Layout::channels_first;
  layer.batch = is_blocked ? planes : 1;
  layer.channels = is_blocked ? random.between(2, 5) : planes;
  layer.mode = random.one_in(2) ? Mode::adaptive : Mode::window;
  for (Axis& axis : layer.axes) {
    const std::int64_t kernel = random.between(1, random.pick({3, 5, 13}));
    const auto padding = [&] { return random.one_in(2) ? random.between(0, kernel - 1) : kernel / 2; };
    axis = {random.between(1, random.pick({6, 12, 40})), kernel, random.between(1, 3), padding(), padding()};
    if (random.one_in(5)) axis.dilation = random.between(2, 3);
    if (layer.mode == Mode::adaptive) axis = {axis.size, 1, 1, 0, 0, 1, random.between(1, axis.size + 1)};
  }
}

NNPOOL_TYPED_SUITE(ShortRows, any);

TEST_P(ShortRows, TakeDrawnLayers) { EXPECT_EQ(compare_drawn_layers(draw_small_planes, type()), ""); }

// A vector holds many rows, a few, one or part of one. The rows that share it have bins or padding of their own.
TEST_P(ShortRows, TakeEveryWidth) {
  Coverage coverage(type());
  Conditions conditions;
  const Axis slices{5, 1, 1, 0, 0, 1, 3};
  for (std::int64_t width = 2; width <= 34; ++width) {
    const std::int64_t height = 4 + width % 5;
    const Axis column_bins{width, 1, 1, 0, 0, 1, width - width / 3};
    const std::vector<Layer> layers = {{Op::max,
                                        Layout::channels_first,
                                        Mode::adaptive,
                                        1,
                                        11,
                                        {slices, {height, 1, 1, 0, 0, 1, height - 1}, column_bins}},
                                       {Op::max,
                                        Layout::channels_first,
                                        Mode::window,
                                        1,
                                        13,
                                        {{4, 3, 2, 1, 1}, {height, 3, 1, 1, 2}, {width, 5, 3, 2, 2}}}};
    for (Layer layer : layers) {
      for (const Op op : {Op::max, Op::max, Op::average}) {
        layer.op = op;
        conditions.indices = ++conditions.seed % 3 == 2;
        conditions.pieces = static_cast<std::int64_t>(conditions.seed % 4) + 1;
        conditions.data = conditions.seed % 5 == 0 ? Data::special : conditions.indices ? Data::ties : Data::mixed;
        conditions.input.guard = conditions.output.guard = conditions.seed % 7 < 3 ? Guard::before : Guard::after;
        ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("shortrows")) << coverage.table();
}

// Dilation moves a window's slices, rows and columns apart, each by its own amount.
TEST_P(ShortRows, TakeDilatedWindows) {
  Coverage coverage(type());
  Conditions conditions;
  for (std::int64_t width = 9; width <= 20; ++width) {
    for (const std::int64_t kernel : {2, 3, 4, 5}) {
      const std::int64_t padding = width % 4;
      const std::vector<Axis> axes = {
          {6, 2, 2, 1, 1, 3}, {7, 3, 1 + width % 2, padding % 3, 1, 2}, {width, kernel, 2, padding, 1, 2}};
      for (const Op op : {Op::max, Op::average}) {
        conditions.indices = ++conditions.seed % 3 == 0 && op == Op::max;
        conditions.input.guard = conditions.output.guard = conditions.seed % 7 < 3 ? Guard::before : Guard::after;
        Layer layer = {op, Layout::channels_first, Mode::window, 1, 24, axes};
        layer.empty_value = 0;
        ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("shortrows")) << coverage.table();
}

// A view has a gap after each plane, slice, row or pixel, and more planes than one tile holds.
TEST_P(ShortRows, TakeViews) {
  Coverage coverage(type());
  Conditions conditions;
  for (const std::int64_t width : {5, 7, 12}) {
    const std::vector<Axis> axes = {{6, 1, 1, 0, 0, 1, 4}, {7, 1, 1, 0, 0, 1, 5}, {width, 1, 1, 0, 0, 1, 4}};
    for (const Op op : {Op::max, Op::average}) {
      for (std::size_t gapped = 0; gapped <= 3; ++gapped) {
        Layer layer = {op, Layout::channels_last, Mode::adaptive, 61, 1, axes};
        layer.input_strides = strides_with_gap(layer.input_shape(), gapped, 1);
        conditions.indices = ++conditions.seed % 3 == 0 && op == Op::max;
        conditions.pieces = static_cast<std::int64_t>(conditions.seed % 2) + 1;
        ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("shortrows")) << coverage.table();
}

// A wide max joins two spans of half its size, which must not reach past a window that padding has shortened.
TEST_P(ShortRows, TakeWideWindowsWithAnyPadding) {
  for (std::int64_t kernel = 4; kernel <= 7; ++kernel) {
    for (std::int64_t padding = 0; padding < kernel; ++padding) {
      const std::vector<Axis> axes = {{5, 3, 2, 1, 1}, {5, 2, 1}, {7, kernel, 2, padding, kernel - 1 - padding}};
      ASSERT_EQ(compare({Op::max, Layout::channels_first, Mode::window, 1, 12, axes}, type()), "");
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
