// The general kernel on layers that take several tiles, bands or groups of planes, which the random calls seldom do.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

Axis draw_padded(Random& random, std::int64_t size, std::int64_t kernel, std::int64_t stride) {
  const auto padding = [&] {
    return random.pick<std::int64_t>({kernel / 2, kernel / 2, 0, random.between(0, kernel - 1)});
  };
  return {size, kernel, stride, padding(), padding()};
}

// Small planes, or blocks of a few channels, in numbers around one or more transposed groups.
void draw_many_planes(Random& random, Layer& layer) {
  const std::int64_t planes = random.between(2, random.pick({40, 140}));
  const bool is_blocked = layer.layout == Layout::channels_last;
  layer.batch = is_blocked ? planes / 2 + 1 : 1;
  layer.channels = is_blocked ? random.pick({2, 3, 4, 4, 6, 8, 16}) : planes;
  if (random.one_in(4)) layer.mode = Mode::adaptive;
  for (Axis& axis : layer.axes) {
    const std::int64_t size =
        random.between(2, layer.axes.size() == 1 ? random.pick({40, 700}) : random.pick({5, 9, 24}));
    axis = draw_padded(random, size, random.between(1, std::min<std::int64_t>(size, 8)), random.between(1, 4));
    if (layer.mode == Mode::adaptive) axis = {size, 1, 1, 0, 0, 1, random.between(1, 7)};
  }
}

// Windows that share work in bands and shifts. Those above 27 taps outgrow the chain of a float sum.
void draw_large_windows(Random& random, Layer& layer) {
  layer.channels = random.pick({1, 1, 2, 3, 4, 7, 16, 33, 70});
  const std::size_t rank = layer.axes.size();
  for (Axis& axis : layer.axes) {
    const std::int64_t kernel = random.between(2, rank == 1   ? random.pick({40, 300, 1700})
                                                  : rank == 2 ? random.pick({9, 9, 30, 70})
                                                              : random.pick({6, 18}));
    const std::int64_t size = random.between(kernel / 2 + 1, kernel + random.pick({8, 40, rank == 1 ? 7000 : 150}));
    axis = draw_padded(random, size, kernel, random.pick({1, 1, 1, 1, 2, 5}));
  }
}

// Small windows on rows that are longer than a tile.
void draw_long_rows(Random& random, Layer& layer) {
  layer.channels = random.pick({1, 2, 3, 5, 8, 12, 20, 40});
  for (Axis& axis : layer.axes) {
    axis = draw_padded(random, random.between(2, 9), random.between(1, 5), random.between(1, 4));
    axis.dilation = random.pick({1, 1, 1, 2});
  }
  layer.axes.back().size = random.between(500, 16000) / layer.channels;
}

// Bins and long strides on narrow pixels, with enough planes and rows that their lines are transposed.
void draw_many_lines(Random& random, Layer& layer) {
  const std::int64_t planes = random.between(2, random.pick({12, 70}));
  const bool is_blocked = layer.layout == Layout::channels_last;
  layer.batch = is_blocked ? planes : 1;
  layer.channels = is_blocked ? random.pick({1, 2, 3, 4, 6}) : planes;
  if (!random.one_in(3)) layer.mode = Mode::adaptive;
  for (Axis& axis : layer.axes) {
    const std::int64_t size = &axis == &layer.axes.back() ? random.between(17, random.pick({60, 400}))
                                                          : random.between(2, random.pick({9, 50}));
    axis = draw_padded(random, size, random.between(1, 20), random.between(1, 20));
    if (layer.mode == Mode::adaptive) axis = {size, 1, 1, 0, 0, 1, random.between(1, random.pick({7, 40}))};
  }
}

// Resizing by area: more bins to a row than one list holds, each of a few cells.
void draw_many_bins(Random& random, Layer& layer) {
  layer.mode = Mode::adaptive;
  layer.channels = random.pick({1, 3, 3, 4, 8, 20});
  for (Axis& axis : layer.axes) {
    const std::int64_t size = random.between(2, &axis == &layer.axes.back() ? random.pick({70, 900}) : 14);
    axis = {size, 1, 1, 0, 0, 1, random.between(size / 5 + 1, size + size / 2)};
  }
}

// Single channels under even strides, whose lines are halved once or several times.
void draw_even_strides(Random& random, Layer& layer) {
  layer.channels = layer.layout == Layout::channels_last ? 1 : random.between(1, 9);
  for (Axis& axis : layer.axes) axis = draw_padded(random, random.between(1, 9), random.between(1, 3), 2);
  const std::int64_t stride = random.pick({2, 4, 4, 6, 8, 12, 16, 64});
  const std::int64_t kernel = random.pick<std::int64_t>({stride, 2 * stride, stride + 1, random.between(1, 40)});
  const std::int64_t size = stride * random.between(2, random.pick({9, 40, 900})) + random.pick({0, 0, 1, 5});
  layer.axes.back() = draw_padded(random, size, kernel, stride);
}

// Volumes whose windows tile the depth, so that each output slice is taken as a plane.
void draw_tiled_depth(Random& random, Layer& layer) {
  layer.axes.resize(3);
  draw_many_planes(random, layer);
  const std::int64_t stride = random.between(1, 3);
  const std::int64_t slices = random.between(2, random.pick({4, 40}));
  layer.axes[0] = {slices * stride, random.between(1, stride), stride};
  if (layer.mode == Mode::adaptive) layer.axes[0] = {slices * stride, 1, 1, 0, 0, 1, slices};
}

// Volumes whose windows slide along the depth and keep its size, so that the depth is pooled last.
void draw_sliding_depth(Random& random, Layer& layer) {
  layer.axes.resize(3);
  layer.batch = random.between(1, 2);
  layer.channels = random.pick({1, 1, 2, 3, 5, 8, 17, 40});
  for (Axis& axis : layer.axes) {
    const std::int64_t size = random.between(1, random.pick({6, 14, 40}));
    axis = draw_padded(random, size, random.between(1, random.pick({3, 3, 12})), random.pick({1, 1, 1, 2}));
  }
  const std::int64_t kernel = random.between(3, random.pick({5, 5, 44}));
  const std::int64_t padding = random.one_in(4) ? random.between(0, kernel - 1) : kernel / 2;
  layer.axes[0] = {random.between(2, random.pick({9, 40, 400})), kernel, 1, padding, kernel - 1 - padding};
}

// Images of wide pixels under tall windows that keep the height, so that the height is pooled last.
void draw_sliding_height(Random& random, Layer& layer) {
  if (layer.op == Op::lp) layer.op = Op::sum;
  layer.layout = Layout::channels_last;
  layer.batch = random.pick({1, 1, 3});
  layer.channels = random.between(4, random.pick({40, 150}));
  const std::int64_t kernel = random.between(7, random.pick({13, 40}));
  const std::int64_t padding = random.one_in(4) ? random.between(0, kernel - 1) : kernel / 2;
  layer.axes = {{random.between(2, 30), kernel, 1, padding, kernel - 1 - padding},
                draw_padded(random, random.between(1, 30), random.between(1, 12), random.pick({1, 1, 1, 2}))};
}

NNPOOL_TYPED_SUITE(GeneralKernel, any);

TEST_P(GeneralKernel, TakesManyPlanes) { EXPECT_EQ(compare_drawn_layers(draw_many_planes, type()), ""); }
TEST_P(GeneralKernel, TakesLargeWindows) { EXPECT_EQ(compare_drawn_layers(draw_large_windows, type()), ""); }
TEST_P(GeneralKernel, TakesLongRows) { EXPECT_EQ(compare_drawn_layers(draw_long_rows, type()), ""); }
TEST_P(GeneralKernel, TakesManyLines) { EXPECT_EQ(compare_drawn_layers(draw_many_lines, type()), ""); }
TEST_P(GeneralKernel, TakesManyBins) { EXPECT_EQ(compare_drawn_layers(draw_many_bins, type()), ""); }
TEST_P(GeneralKernel, TakesEvenStrides) { EXPECT_EQ(compare_drawn_layers(draw_even_strides, type()), ""); }
TEST_P(GeneralKernel, TakesTiledDepth) { EXPECT_EQ(compare_drawn_layers(draw_tiled_depth, type()), ""); }
TEST_P(GeneralKernel, TakesSlidingDepth) { EXPECT_EQ(compare_drawn_layers(draw_sliding_depth, type()), ""); }
TEST_P(GeneralKernel, TakesSlidingHeight) { EXPECT_EQ(compare_drawn_layers(draw_sliding_height, type()), ""); }

// The image is large enough for a max to take two stages, and the many pieces cut its columns and its channels.
TEST_P(GeneralKernel, PoolsTheHeightLastInAnyBox) {
  Conditions conditions;
  conditions.data = Data::special;
  const std::int64_t channels = 288 / static_cast<std::int64_t>(type().bytes) + 1;
  const std::vector<Axis> axes = {{14, 11, 1, 4, 6}, {35, 3, 1, 1, 1}};
  for (const Op op : {Op::max, Op::min, Op::average}) {
    for (const std::int64_t pieces : {1, 7, 50}) {
      conditions.pieces = pieces;
      EXPECT_EQ(compare({op, Layout::channels_last, Mode::window, 1, channels, axes}, type(), conditions), "");
    }
  }
}

// Each of these leaves taps over in other rounds of shifts. The widest leave the scratch part room only for a seed.
TEST_P(GeneralKernel, AddsWideWindowsInRounds) {
  for (const std::int64_t kernel : {11, 23, 33, 47, 99, 167, 255, 257, 383, 1103, 2207}) {
    for (const std::int64_t channels : {1, 3}) {
      const std::vector<Axis> axes = {{kernel < 200 ? 13 : 2, 2}, {kernel / 2 + 70, kernel, 1, kernel / 2, kernel / 2}};
      ASSERT_EQ(compare({Op::average, Layout::channels_last, Mode::window, 1, channels, axes}, type()), "");
    }
  }
}

// The tile at the end of these rows has shorter lines than the others, and must not take more of them through its
// rounds at a time.
TEST_P(GeneralKernel, KeepsRoundsWithinTheScratchPart) {
  Conditions conditions;
  conditions.checks_one_in = 20;
  for (const auto& [width, kernel] : {std::pair{634, 65}, {572, 99}, {510, 129}}) {
    const std::vector<Axis> axes = {{45, 9, 1, 4, 4}, {width, kernel, 1, kernel / 2, kernel / 2}};
    Layer layer{Op::lp, Layout::channels_first, Mode::window, 1, 1, axes};
    layer.lp_mean = true;
    ASSERT_EQ(compare(layer, type(), conditions), "");
  }
}

// Sixteenth powers of extreme cells leave the range of a float, so each channel of each slice is redone by itself.
TEST_P(GeneralKernel, RedoesPowersInEverySlice) {
  Layer layer{Op::lp, Layout::channels_last, Mode::window, 3, 2, {{4, 1}, {6, 5, 1, 0, 2}, {7, 2, 1, 1, 1}}};
  layer.p = type().is_float() ? 16 : 2;
  Conditions conditions;
  conditions.data = Data::extremes;
  EXPECT_EQ(compare(layer, type(), conditions), "");
}

// Planes of one row share a tile, unless their pixels have gaps.
TEST_P(GeneralKernel, StacksRowsOfBins) {
  for (const std::int64_t pixel : {3, 4}) {
    for (const Op op : {Op::max, Op::average}) {
      Layer layer{op, Layout::channels_last, Mode::adaptive, 3, 3, {{3000, 1, 1, 0, 0, 1, 701}}};
      layer.input_strides = {3000 * pixel, pixel, 1};
      layer.output_strides = {701 * pixel, pixel, 1};
      ASSERT_EQ(compare(layer, type()), "");
    }
  }
}

// A tile of such tall bins has only some of a row's outputs, and a row may be too short to read a vector from.
TEST_P(GeneralKernel, TakesMoreBinsThanColumns) {
  for (const Op op : {Op::max, Op::average}) {
    for (const std::int64_t channels : {1, 2, 3, 4, 7, 8, 15}) {
      for (const std::int64_t columns : {1, 2, 3}) {
        const std::vector<Axis> axes = {{6144, 1, 1, 0, 0, 1, 1}, {columns, 1, 1, 0, 0, 1, columns + 1}};
        ASSERT_EQ(compare({op, Layout::channels_last, Mode::adaptive, 1, channels, axes}, type(), Conditions()), "");
      }
    }
  }
}

// Each row has one output, so the indices of a transposed plane go back a column at a time.
TEST_P(GeneralKernel, TransposesPlanesWithOneColumnOfIndices) {
  Coverage coverage(type());
  Conditions conditions;
  for (const std::int64_t planes : {9, 40, 116}) {
    // The last window is too tall for the kernel of short rows, which takes the others on some instruction sets.
    for (const Axis& height : {Axis{7, 1}, Axis{10, 2, 2}, Axis{5, 3, 1, 1, 1}, Axis{12, 8}}) {
      for (const Axis& width : {Axis{7, 4, 4}, Axis{5, 5}, Axis{2, 3, 2, 1, 0}}) {
        conditions.data = ++conditions.seed % 2 == 0 ? Data::mixed : Data::special;
        const Layer layer{Op::max, Layout::channels_first, Mode::window, 1, planes, {height, width}};
        ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("general_planes")) << coverage.table();
}

// Global pooling of a few channels of a wider tensor, in chunks of several rows and of parts of one.
TEST_P(GeneralKernel, GathersNarrowSlices) {
  const std::vector<std::vector<Axis>> shapes = {{{12011}}, {{101}, {67}}, {{2}, {9001}}, {{3}, {41}, {67}}};
  Random random(1);
  Coverage coverage(type());
  for (const std::vector<Axis>& axes : shapes) {
    for (const Op op : {Op::max, Op::min, Op::average, Op::lp}) {
      Layer layer{op, Layout::channels_last, Mode::global, 2, random.between(2, 3), axes};
      layer.lp_mean = op == Op::lp;
      // Every axis has a gap, so that none is merged with the next.
      const Dims shape = layer.input_shape();
      std::vector<std::int64_t> strides(shape.size(), 1);
      for (std::size_t axis = shape.size() - 1; axis > 0; --axis) strides[axis - 1] = strides[axis] * shape[axis] + 1;
      layer.input_strides = strides;
      Conditions conditions;
      conditions.seed = random.bits();
      conditions.data = random.pick({Data::mixed, Data::negative, Data::highest, Data::special});
      ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
    }
  }
  EXPECT_TRUE(coverage.has_reached("general_runs")) << coverage.table();
}

}  // namespace
}  // namespace nnpool::testing
