// Channels-last 3x3 windows, which are made two output rows at a time.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "nnpool/testing/describe.hpp"
#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"

namespace nnpool::testing {
namespace {

void draw_row_pairs(Random& random, Layer& layer) {
  if (layer.op == Op::lp) layer.op = Op::average;
  layer.layout = Layout::channels_last;
  layer.channels = random.one_in(2) ? random.between(4, 300) : 64 * random.between(1, 10);
  const std::int64_t stride = random.between(1, 2);
  layer.axes.resize(random.one_in(4) ? 3 : 2);
  for (Axis& axis : layer.axes) axis = {random.between(3, 12), 3, stride, random.between(0, 1), random.between(0, 1)};
}

NNPOOL_TYPED_SUITE(RowPairs, any);

TEST_P(RowPairs, TakeDrawnLayers) { EXPECT_EQ(compare_drawn_layers(draw_row_pairs, type()), ""); }

// The pixels take an odd number of vectors, or one tile, or a tile and less than a vector. The output has an odd
// number of rows or an even one, and padding on no side or on each.
TEST_P(RowPairs, TakeEveryBorderAtStrideTwo) {
  Coverage coverage(type());
  Conditions conditions;
  const auto bytes = static_cast<std::int64_t>(type().bytes);
  for (const std::int64_t channels : {96 / bytes, 192 / bytes - 1, 576 / bytes, 4096 / bytes + 3}) {
    for (std::int64_t rows = 8; rows <= 11; ++rows) {
      for (const Op op : {Op::max, Op::average}) {
        const std::int64_t padding = ++conditions.seed % 3 == 0 ? 0 : 1;
        const std::vector<Axis> axes = {{rows, 3, 2, padding, 1}, {4 + rows / 2, 3, 2, 1 - rows % 2, padding}};
        conditions.pieces = rows % 3 + 1;
        conditions.input.guard = conditions.output.guard = conditions.seed % 5 < 2 ? Guard::before : Guard::after;
        ASSERT_EQ(compare({op, Layout::channels_last, Mode::window, 1, channels, axes}, type(), conditions, &coverage),
                  "");
      }
    }
  }
  EXPECT_TRUE(coverage.has_reached("3x3s2_tile") && coverage.has_reached("3x3s2_registers")) << coverage.table();
}

NNPOOL_TYPED_SUITE(RowPairsOfFloats, floats);

// A loop watches only some rows of each pair, and an odd last row takes them in another order.
TEST_P(RowPairsOfFloats, FindOneNanInAnyRow) {
  for (const std::int64_t channels : {48, 256}) {
    for (const Axis& rows : {Axis{11, 3, 2}, Axis{9, 3, 2, 1, 1}, Axis{5, 3, 1, 1, 1}, Axis{5, 3, 1}}) {
      const Layer layer = {Op::max, Layout::channels_last, Mode::window, 1, channels, {rows, {7, 3, rows.stride}}};
      for (std::int64_t pixel = 0; pixel < rows.size * 7; pixel += 3) {
        std::vector<double> input(static_cast<std::size_t>(rows.size * 7 * channels), 1);
        input[static_cast<std::size_t>(pixel * channels + channels - 1 - pixel % channels)] = kNan;
        const auto nans = [&](Isa isa) {
          const std::vector<double> output = pool_values(layer, type(), isa, input);
          return std::count_if(output.begin(), output.end(), [](double value) { return std::isnan(value); });
        };
        const auto wanted = nans(Isa::scalar);
        ASSERT_GT(wanted, 0);
        for (const Isa isa : available_isas()) {
          ASSERT_EQ(nans(isa), wanted) << isa_name(isa) << ", " << describe(layer) << ", pixel " << pixel;
        }
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
