// Strips on many narrow planes, which they take two at a time, and on views, which they copy into a tile.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

void draw_strip_windows(Random& random, Layer& layer) {
  layer.layout = Layout::channels_first;
  if (layer.op == Op::lp) layer.op = Op::average;
  layer.channels = random.between(1, random.pick({4, 30, 90}));
  const std::int64_t kernel = random.pick({1, 2, 2, 3, 3, 3, 5, 7});
  const std::int64_t stride = kernel <= 3 && !random.one_in(4) ? 2 : 1;
  for (Axis& axis : layer.axes) {
    const auto padding = [&] { return random.one_in(3) ? random.between(0, kernel / 2) : (kernel - 1) / 2; };
    axis = {random.between(1, random.pick({8, 18, 36, 80})), kernel, stride, padding(), padding()};
  }
  if (layer.axes.size() == 3 && random.one_in(2)) layer.axes[0] = {random.between(1, 4), 1};
}

// The input has gaps after each row, or else only after each plane.
Layer view_of(Layer layer, bool crops) {
  const Dims shape = layer.input_shape();
  std::vector<std::int64_t> strides(shape.size(), 1);
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    const bool has_gap = axis == (crops ? shape.size() - 1 : 2);
    strides[axis - 1] = strides[axis] * shape[axis] + (has_gap ? 3 : 0);
  }
  layer.input_strides = strides;
  return layer;
}

NNPOOL_TYPED_SUITE(StripKernels, any);

TEST_P(StripKernels, TakeDrawnLayers) { EXPECT_EQ(compare_drawn_layers(draw_strip_windows, type()), ""); }

// Each width up to half a vector of bytes, in planes that are paired with each other and in one whose rows are.
TEST_P(StripKernels, TakeTwinRows) {
  Coverage coverage(type());
  Conditions conditions;
  for (std::int64_t width = 3; width <= 34; ++width) {
    for (const Axis& window : {Axis{0, 2, 2}, Axis{0, 3, 2}, Axis{0, 3, 2, 1, 1}}) {
      for (const std::int64_t planes : {1, 23}) {
        std::vector<Axis> axes(2, window);
        axes[0].size = planes == 1 ? 61 : 5;
        axes[1].size = width;
        const Op op = ++conditions.seed % 4 < 2 ? Op::max : Op::average;
        conditions.input.guard = conditions.output.guard = conditions.seed % 5 == 0 ? Guard::before : Guard::after;
        ASSERT_EQ(compare({op, Layout::channels_first, Mode::window, 1, planes, axes}, type(), conditions, &coverage),
                  "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("strip_3x3s2")) << coverage.table();
}

// Each width up to half a vector of bytes, in planes that end on every row of a vector.
TEST_P(StripKernels, PackNarrowRows) {
  Conditions conditions;
  for (std::int64_t width = 1; width <= 33; ++width) {
    for (const Axis& window : {Axis{0, 3, 1, 1, 1}, Axis{0, 2, 1, 0, 1}}) {
      for (const std::int64_t height : {std::int64_t{2}, 3 + width % 7, std::int64_t{23}}) {
        std::vector<Axis> axes(2, window);
        axes[0].size = height;
        axes[1].size = width;
        const Op op = std::array{Op::max, Op::average, Op::max, Op::min, Op::average}.at(
            static_cast<std::size_t>(++conditions.seed % 5));
        conditions.input.guard = conditions.output.guard = conditions.seed % 11 < 4 ? Guard::before : Guard::after;
        Layer layer{op, Layout::channels_first, Mode::window, 1, 3 + 200 / (height * width), axes};
        layer.count_padding = conditions.seed % 4 == 0;
        ASSERT_EQ(compare(conditions.seed % 7 == 0 ? view_of(layer, true) : layer, type(), conditions), "");
      }
    }
  }
}

// Rows of one strip and more, up to three of the widest, with each way of padding their ends.
TEST_P(StripKernels, GoAcrossWideRows) {
  Coverage coverage(type());
  Conditions conditions;
  for (const std::int64_t outputs : {5, 9, 16, 17, 33, 40, 65, 128, 131}) {
    for (const Axis& window : {Axis{0, 1, 2}, Axis{0, 2, 2}, Axis{0, 2, 2, 0, 1}, Axis{0, 3, 2}, Axis{0, 3, 2, 1, 0},
                               Axis{0, 3, 2, 1, 1}, Axis{0, 3, 2, 0, 2}}) {
      for (const Op op : {Op::max, Op::average}) {
        std::vector<Axis> axes(2, window);
        const std::int64_t beyond_strides = window.kernel - window.pad_begin - window.pad_end;
        axes[0].size = 6 + beyond_strides;
        axes[1].size = 2 * (outputs - 1) + beyond_strides;
        conditions.pieces = static_cast<std::int64_t>(++conditions.seed % 3) + 1;
        conditions.input.guard = conditions.output.guard = conditions.seed % 5 == 0 ? Guard::before : Guard::after;
        ASSERT_EQ(compare({op, Layout::channels_first, Mode::window, 1, 2, axes}, type(), conditions, &coverage), "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("strip_3x3s2")) << coverage.table();
}

// These kernels take no more padding than half a window, so each other way of padding must go to another.
TEST_P(StripKernels, TakeTallWindowsWithAnyPadding) {
  for (const std::int64_t kernel : {5, 7}) {
    const Axis usual{11, kernel, 1, kernel / 2, kernel / 2};
    for (std::int64_t begin = 0; begin < kernel; ++begin) {
      for (std::int64_t end = 0; end < kernel; ++end) {
        const Axis padded{9, kernel, 1, begin, end};
        ASSERT_EQ(compare({Op::max, Layout::channels_first, Mode::window, 1, 3, {usual, padded}}, type()), "");
        ASSERT_EQ(compare({Op::max, Layout::channels_first, Mode::window, 1, 3, {padded, usual}}, type()), "");
      }
    }
  }
}

// A tile holds many of the small planes, and a band of the large one.
TEST_P(StripKernels, TakeViews) {
  Coverage coverage(type());
  Conditions conditions;
  conditions.pieces = 3;
  for (const Axis& window : {Axis{0, 2, 2}, Axis{0, 3, 2, 1, 1}, Axis{0, 3, 1, 1, 1}, Axis{0, 5, 1, 2, 2}}) {
    for (const std::vector<std::int64_t>& shape :
         {std::vector<std::int64_t>{70, 13, 19}, {1, 67, 263}, {3, 5, 6, 21}}) {
      Layer layer{
          Op::max, Layout::channels_first, Mode::window, 1, shape[0], std::vector<Axis>(shape.size() - 1, window)};
      for (std::size_t axis = 1; axis < shape.size(); ++axis) layer.axes[axis - 1].size = shape[axis];
      for (const bool crops : {false, true}) {
        for (const Op op : {Op::max, Op::average}) {
          layer.op = op;
          ASSERT_EQ(compare(view_of(layer, crops), type(), conditions, &coverage), "");
        }
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("strip_3x3s1")) << coverage.table();
}

}  // namespace
}  // namespace nnpool::testing
