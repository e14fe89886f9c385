// Channels-last windows of several rows on wide pixels, whose reduced columns wait in a ring.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

Axis draw_axis(Random& random, std::int64_t least_kernel, std::int64_t most_kernel) {
  const std::int64_t kernel = random.between(least_kernel, most_kernel);
  const std::int64_t size = kernel + random.between(0, 12);
  return {size, kernel, random.between(1, kernel + 1), random.between(0, kernel / 2), random.between(0, kernel / 2)};
}

void draw_rings(Random& random, Layer& layer) {
  if (layer.op != Op::max) layer.op = Op::average;
  layer.layout = Layout::channels_last;
  layer.channels = random.between(128, 600);
  if (layer.axes.size() == 3) {
    layer.axes = {draw_axis(random, 2, 3), draw_axis(random, 3, 3), draw_axis(random, 2, 5)};
  } else {
    layer.axes = {draw_axis(random, 4, 9), draw_axis(random, 1, 16)};
  }
  if (random.one_in(4)) layer.axes.front().dilation = 2;
}

NNPOOL_TYPED_SUITE(ColumnRings, any);

TEST_P(ColumnRings, TakeDrawnLayers) {
  Coverage coverage(type());
  EXPECT_EQ(compare_drawn_layers(draw_rings, type(), &coverage), "");
  EXPECT_TRUE(coverage.has_reached("columnring")) << coverage.table();
}

// The ring turns by every stride, and pixels are cut into pieces.
TEST_P(ColumnRings, TakeEveryStrideAndPiecesOfPixels) {
  Conditions conditions;
  conditions.data = Data::special;
  const auto bytes = static_cast<std::int64_t>(type().bytes);
  for (const Op op : {Op::max, Op::average}) {
    for (std::int64_t stride = 2; stride <= 10; ++stride) {
      Coverage coverage(type());
      // Windows that share no column go to the ring on every instruction set if they are tall, and 4 KiB a pixel.
      const bool shares_columns = stride < 9;
      const std::int64_t channels =
          shares_columns ? (stride % 3 == 0 ? 4096 : 1024) / bytes + stride % 2 : 4096 / bytes;
      const std::vector<Axis> axes = {{9, shares_columns ? 5 : 7, 3, 2, 2}, {4 * stride + 3, 9, stride, 4, 4}};
      conditions.pieces = stride % 4 * 3 + 1;
      conditions.input.guard = conditions.output.guard = ++conditions.seed % 3 == 0 ? Guard::before : Guard::after;
      ASSERT_EQ(compare({op, Layout::channels_last, Mode::window, 1, channels, axes}, type(), conditions, &coverage),
                "");
      EXPECT_TRUE(coverage.has_reached("columnring")) << "stride " << stride;
    }
  }
}

// With 16 columns, the ring takes 1,280 bytes of a pixel at a time. These pixels leave one element after 39 pieces.
TEST_P(ColumnRings, TakeALastPieceOfLessThanAVector) {
  Coverage coverage(type());
  Conditions conditions;
  conditions.input.guard = conditions.output.guard = Guard::after;
  const std::int64_t channels = 39 * std::int64_t{1280} / static_cast<std::int64_t>(type().bytes) + 1;
  const Layer layer = {Op::max, Layout::channels_last, Mode::window, 1, channels, {{4, 4}, {22, 16, 3}}};
  EXPECT_EQ(compare(layer, type(), conditions, &coverage), "");
  EXPECT_TRUE(coverage.has_reached("columnring"));
}

}  // namespace
}  // namespace nnpool::testing
