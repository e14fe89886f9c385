// Channels-last windows of floats whose rows are read in order, while partial results wait in the output.
#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "support/drawn_layers.hpp"
#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

// Each plane has the 128 KiB from which the order of the loads matters.
void draw_rows_of_windows(Random& random, Layer& layer) {
  if (layer.op != Op::max) layer.op = Op::average;
  layer.layout = Layout::channels_last;
  layer.channels = random.between(32, random.pick({96, 256}));
  for (Axis& axis : layer.axes) {
    const std::int64_t kernel = random.between(&axis == &layer.axes.back() ? 4 : 2, 6);
    axis = {random.between(4, 9), kernel, kernel + random.between(-1, 1), random.between(0, kernel / 2), kernel / 2};
  }
  std::int64_t column = layer.channels;
  for (std::size_t i = 0; i + 1 < layer.axes.size(); ++i) column *= layer.axes[i].size;
  layer.axes.back().size = 32768 / column + random.between(20, 30);
  if (!random.one_in(5)) return;
  layer.mode = Mode::adaptive;
  for (Axis& axis : layer.axes) axis = {axis.size, 1, 1, 0, 0, 1, 3};
}

const TestedType& type() { return tested_type("f32"); }

TEST(InOrder, TakesDrawnLayers) {
  Coverage coverage(type());
  EXPECT_EQ(compare_drawn_layers(draw_rows_of_windows, type(), &coverage), "");
  EXPECT_TRUE(coverage.has_reached("inorder")) << coverage.table();
}

// Each loop, with a last pair of vectors that overlaps the one before it or does not.
TEST(InOrder, TakesEveryWidthOfPixel) {
  Conditions conditions;
  conditions.data = Data::special;
  for (std::int64_t channels = 32; channels <= 257; channels += channels % 16 == 0 ? 5 : 11) {
    const std::vector<Axis> axes = {{7, 3, 3, 1, 1}, {5000 / channels + 3, 4, 4, 2, 0}};
    const Op op = ++conditions.seed % 3 == 0 ? Op::max : Op::average;
    conditions.pieces = channels % 7;
    conditions.input.guard = conditions.output.guard = conditions.seed % 5 < 2 ? Guard::before : Guard::after;
    ASSERT_EQ(compare({op, Layout::channels_last, Mode::window, 1, channels, axes}, type(), conditions), "");
  }
}

}  // namespace
}  // namespace nnpool::testing
