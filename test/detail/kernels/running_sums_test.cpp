// Means of bytes over large sliding windows, on rows that take one line of the tile or several.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "nnpool/testing/reference_geometry.hpp"
#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/random_call.hpp"

namespace nnpool::testing {
namespace {

struct Shape {
  std::int64_t channels;
  std::vector<Axis> axes;
};

// Each axis is {size, kernel, stride, begin padding, end padding, dilation}.
const std::vector<Shape>& shapes() {
  static const std::vector<Shape> all = {
      // Every number of channels that a vector's lanes divide differently.
      {1, {{12, 17, 1, 8, 8}, {70, 17, 1, 8, 8}}},
      {2, {{9, 5, 1, 4, 0}, {60, 55, 1, 54, 3}}},
      {3, {{21, 17, 1, 0, 16}, {41, 16, 1, 0, 15}}},
      {4, {{20, 18}, {40, 15}}},
      {5, {{4, 9, 1, 6, 6}, {20, 31, 1, 20, 20}}},
      {7, {{6, 13, 1, 6, 6}, {19, 21, 1, 10, 10}}},
      {8, {{6, 13, 1, 6, 6}, {19, 21, 1, 10, 10}}},
      {16, {{6, 13, 1, 6, 6}, {9, 21, 1, 10, 10}}},
      {67, {{4, 13, 1, 6, 6}, {7, 21, 1, 10, 10}}},
      // Rows that are cut, with sums that serve the next row and without.
      {3, {{3, 3, 1, 1, 1}, {1000, 87, 1, 43, 43}}},
      {16, {{3, 5, 1, 2, 2}, {220, 53, 1, 26, 26}}},
      {1, {{9000, 259, 1, 129, 129}}},
      {3, {{2, 2}, {1700, 257, 1, 256, 0}}},
      {3, {{2, 1}, {1700, 257, 1, 0, 256}}},
      // Slices that are padded, strided and dilated.
      {16, {{5, 3, 2, 2, 1, 2}, {4, 9, 1, 4, 4}, {6, 11, 1, 5, 5}}},
  };
  return all;
}

NNPOOL_TYPED_SUITE(RunningSumKernel, bytes);

TEST_P(RunningSumKernel, MatchesTheReference) {
  Random random(1);
  for (const Shape& shape : shapes()) {
    Coverage coverage(type());
    for (const bool count_padding : {false, true}) {
      Layer layer{Op::average, Layout::channels_last, Mode::window, count_padding ? 1 : 2, shape.channels, shape.axes};
      layer.count_padding = count_padding;
      layer.input_quantization = layer.output_quantization = {0.5F, static_cast<std::int32_t>(random.between(1, 100))};
      if (random.one_in(2)) layer.input_strides = draw_strides(random, layer.input_shape(), 1);
      if (random.one_in(2)) layer.output_strides = draw_strides(random, reference_shape(layer), 1);
      Conditions conditions;
      conditions.seed = random.bits();
      conditions.data = count_padding ? random.pick({Data::highest, Data::ties, Data::mixed}) : Data::mixed;
      conditions.input.guard = conditions.output.guard = count_padding ? Guard::before : Guard::after;
      conditions.pieces = 7;
      conditions.qmin = random.pick({0, 0, 60});
      ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
    }
    // Vectors of four lanes leave these two to the general kernel.
    if (shape.channels != 5 && shape.channels != 7) {
      EXPECT_TRUE(coverage.has_reached("running_sums")) << coverage.table();
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
