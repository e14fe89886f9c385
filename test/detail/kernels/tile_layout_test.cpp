// The general kernel's tile must hold whatever shape is chosen for it. Few layers are near the edge, and running past
// it need not change a result, so this test only plans, which lets it try many.
#include <gtest/gtest.h>

#include <cstdint>
#include <nnpool/detail/base/derive_fields.hpp>
#include <nnpool/detail/kernels/any_layout/tiling_choice.hpp>
#include <nnpool/testing/test_data.hpp>

namespace nnpool::detail {
namespace {

Offset between(testing::Random& random, Offset low, Offset high) {
  return static_cast<Offset>(random.between(low, high));
}

Axis padded_axis(Offset input, Offset kernel, Offset stride) {
  Axis axis = {};
  axis.input = input;
  axis.kernel = kernel;
  axis.stride = stride;
  axis.dilation = 1;
  axis.pad_begin = axis.pad_end = kernel / 2;
  axis.output = (input + 2 * axis.pad_begin - kernel) / stride + 1;
  axis.interior_begin = smaller((axis.pad_begin + stride - 1) / stride, axis.output);
  axis.interior_end = bounded((input + axis.pad_begin - kernel) / stride + 1, axis.interior_begin, axis.output);
  return axis;
}

Problem draw_problem(testing::Random& random, Offset channels) {
  Problem p = {};
  p.planes = between(random, 1, 40);
  p.channels = channels;
  p.x = padded_axis(between(random, 2, random.pick({60, 600, 6000})), between(random, 1, random.pick({5, 28, 130})),
                    between(random, 1, 4));
  p.y = padded_axis(between(random, 1, 200), between(random, 1, random.pick({5, 40})), between(random, 1, 2));
  p.z = padded_axis(between(random, 1, 3), between(random, 1, 3), 1);
  p.x.input_step = channels + between(random, 0, 1);
  p.x.output_step = channels;
  p.y.input_step = p.x.input * p.x.input_step;
  p.y.output_step = p.x.output * p.x.output_step;
  p.z.input_step = p.y.input * p.y.input_step;
  p.z.output_step = p.y.output * p.y.output_step;
  p.input_plane_step = p.z.input * p.z.input_step;
  p.output_plane_step = p.z.output * p.z.output_step;
  derive_fields(p);
  return p;
}

bool unused_band(const Problem& /*problem*/, const Band& /*band*/, const Sweep& /*sweep*/) { return false; }

TEST(TileLayout, FitsTheTile) {
  testing::Random random(1);
  for (int layer = 0; layer < 300'000; ++layer) {
    const Offset registers = random.pick({1, 1, 1, 2});
    TileLoops tile = {};
    tile.band = unused_band;
    tile.width = widest_group / registers;
    tile.bytes = 4;
    ReduceLoops input = tile;
    input.bytes = random.pick({1, 2, 4});
    const Offset lanes = random.pick({4, 8, 16});
    const bool is_max = random.one_in(4);
    const GeneralLoops loops = {input,
                                tile,
                                nullptr,
                                nullptr,
                                lanes,
                                input.bytes,
                                general_tile_bytes / registers,
                                input.bytes < 4 ? 2 : 1,
                                is_max ? Counts::nothing : Counts::divisor,
                                !is_max && input.bytes > 1,
                                is_max,
                                false,
                                false,
                                true,
                                false,
                                false,
                                false};
    const Fill fill = random.pick({Fill::rows, Fill::rows, Fill::rows, Fill::planes, Fill::channels});
    const Problem p =
        draw_problem(random, fill == Fill::channels ? between(random, lanes, 200) : between(random, 1, lanes - 1));
    TilingChooser chooser(p, loops, fill);
    if (!chooser.fit()) continue;
    const Tiling& tiling = chooser.complete();
    TileParts parts;
    ASSERT_LE(TileLayout(p, loops, fill, tiling).place(parts), loops.tile_bytes) << "layer " << layer;
  }
}

}  // namespace
}  // namespace nnpool::detail
