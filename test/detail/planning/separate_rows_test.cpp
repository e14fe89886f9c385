// Layers that pool along x alone, whose rows planning joins where no window would cross from one to the next.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/nnpool.hpp>

#include "support/drawn_layers.hpp"
#include "support/each_type.hpp"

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

NNPOOL_TYPED_SUITE(SeparateRows, any);

TEST_P(SeparateRows, TakeDrawnLayers) { EXPECT_EQ(compare_drawn_layers(draw_tiled_rows, type()), ""); }

TEST(SeparateRowsKernel, IsThatOfOneLongRow) {
  const auto kernel = [](const Layer& layer) { return make_plan<float>(layer.descriptor())->kernel_name(); };
  EXPECT_STREQ(kernel({Op::max, Layout::channels_first, Mode::window, 1, 64, {{40, 1}, {6, 3, 3}}}),
               kernel({Op::max, Layout::channels_first, Mode::window, 1, 64, {{240, 3, 3}}}));
}

}  // namespace
}  // namespace nnpool::testing
