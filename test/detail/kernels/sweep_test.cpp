// Every kernel of the table, on every instruction set, at sizes below, at and above each tile width.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/layer_families.hpp"

namespace nnpool::testing {
namespace {

// Vectors hold 4 to 64 lanes, and loops are unrolled by up to 4.
constexpr std::array kLengths{1,  2,  3,  4,  5,  7,  8,  9,  11, 12, 13, 15, 16,  17,  23,
                              24, 25, 31, 32, 33, 47, 48, 49, 63, 64, 65, 97, 127, 128, 129};

// A way of reducing and finishing a window, which may have kernels of its own.
struct Variant {
  Op op;
  double p = 2;
  Convention convention = Convention::exact;
  float output_scale = 1;
  bool indices = false;
  bool float_output = false;

  // These run on 32-bit lanes, a vector at a time, so that four vectors show all that longer rows would.
  std::int64_t longest() const {
    if (op == Op::min) return 65;
    return indices || float_output || p != 2 || convention == Convention::onnxruntime ? 33 : kLengths.back();
  }
};

std::vector<Variant> variants(const ElementType& type) {
  std::vector<Variant> all{
      {Op::max}, {Op::max, 2, Convention::exact, 1, true}, {Op::average}, {Op::lp, 1}, {Op::lp, 2}};
  all.push_back({Op::min});
  if (type.bytes < sizeof(float)) all.push_back({Op::average, 2, Convention::exact, 1, false, true});
  if (type.is_float()) {
    for (const double p : {3.0, 5.0, 2.5}) all.push_back({Op::lp, p});
  } else {
    all.push_back({Op::max, 2, Convention::exact, 1.5F});
    all.push_back({Op::sum, 2, Convention::exact, 6});
    all.push_back({Op::average, 2, Convention::tflite});
  }
  if (type.bytes == 1) all.push_back({Op::average, 2, Convention::onnxruntime, 0.75F});
  return all;
}

NNPOOL_TYPED_SUITE(KernelSweep, any);

TEST_P(KernelSweep, ReachesEveryKernelAndMatchesTheReference) {
  Coverage coverage(type());
  Random random(1);
  for (const Variant& variant : variants(type())) {
    for (const std::int64_t length : kLengths) {
      if (length > variant.longest()) break;
      for (Layer& layer : layer_families(variant.op, length)) {
        const bool is_peer_defined = layer.mode != Mode::adaptive && layer.axes.back().dilation == 1;
        layer.p = variant.p;
        layer.float_output = variant.float_output;
        layer.lp_mean = variant.op == Op::lp && !type().is_float();
        layer.convention = is_peer_defined ? variant.convention : Convention::exact;
        layer.output_quantization.scale = variant.output_scale;

        Conditions conditions;
        conditions.seed = random.bits();
        conditions.data = random.pick({Data::mixed, Data::negative, Data::special, Data::ties});
        conditions.input.guard = conditions.output.guard = random.one_in(3) ? Guard::before : Guard::after;
        conditions.indices = variant.indices;
        ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
      }
    }
  }
  // The sums and the ranks that need wider lanes have windows or planes larger than any above. The rarer
  // entries of min and of float outputs have loops that the others have swept.
  for (const ListEntry& entry : all_entries(type())) {
    if (entry.name.find("sum32_general") == 0 || entry.name.find("argmax_general") == 0 ||
        entry.name == "sum32_stream_grouped" || entry.name.find("64_general") != std::string::npos ||
        entry.witness.op == Op::min || entry.witness.float_output) {
      Conditions conditions;
      conditions.indices = entry.has_indices;
      ASSERT_EQ(compare(entry.witness, type(), conditions, &coverage), "");
    }
  }
  EXPECT_EQ(coverage.unreached(), std::vector<std::string>()) << coverage.table();
}

// Every short window, with every padding, on axes so short that an output can touch both ends.
std::vector<Axis> tiny_axes(std::int64_t kernel, std::int64_t stride) {
  std::vector<Axis> axes;
  for (std::int64_t size = 1; size <= 4; ++size) {
    for (std::int64_t begin = 0; begin < kernel; ++begin) {
      for (std::int64_t end = std::max<std::int64_t>(kernel - size - begin, 0); end < kernel; ++end) {
        axes.push_back({size, kernel, stride, begin, end});
      }
    }
  }
  return axes;
}

TEST_P(KernelSweep, BordersMayMeet) {
  Conditions conditions;
  for (const Axis& usual : {Axis{9, 2, 1}, Axis{9, 2, 2}, Axis{9, 3, 1, 1, 1}, Axis{9, 3, 2, 1, 1}}) {
    for (const Axis& tiny : tiny_axes(usual.kernel, usual.stride)) {
      for (const Layout layout : kLayouts) {
        for (const Op op : {Op::max, Op::average}) {
          const std::int64_t channels = layout == Layout::channels_last ? 33 : 3;
          conditions.input.guard = op == Op::max ? Guard::before : Guard::after;
          ASSERT_EQ(compare({op, layout, Mode::window, 1, channels, {usual, tiny}}, type(), conditions), "");
          ASSERT_EQ(compare({op, layout, Mode::window, 1, channels, {tiny, usual}}, type(), conditions), "");
        }
      }
    }
  }
}

// An adaptive axis with more outputs than cells has windows one cell deep that do not advance.
TEST_P(KernelSweep, SlicesMayRepeat) {
  for (const Layout layout : kLayouts) {
    for (const Op op : {Op::max, Op::average}) {
      for (const std::int64_t slices : {1, 2}) {
        const std::vector<Axis> axes = {{slices, 1, 1, 0, 0, 1, 4}, {6, 1, 1, 0, 0, 1, 3}, {22, 1, 1, 0, 0, 1, 11}};
        ASSERT_EQ(compare({op, layout, Mode::adaptive, 1, 33, axes}, type(), Conditions()), "");
      }
    }
  }
}

// Layers that take several of their kernel's tiles, bands or pieces on each axis, with a short one left over.
TEST_P(KernelSweep, TilesJoinUp) {
  const auto same = [](std::int64_t size, std::int64_t kernel) {
    return Axis{size, kernel, 1, kernel / 2, kernel / 2};
  };
  const auto pixels = [](Op op, std::int64_t channels, const std::vector<Axis>& axes) {
    return Layer{op, Layout::channels_last, Mode::window, 1, channels, axes};
  };
  const auto planes = [](Op op, std::int64_t channels, const std::vector<Axis>& axes) {
    return Layer{op, Layout::channels_first, Mode::window, 1, channels, axes};
  };
  const auto vector = static_cast<std::int64_t>(32 / type().bytes);
  std::vector<Layer> layers = {pixels(Op::max, 5 * vector, {same(13, 7), same(35, 7)}),
                               pixels(Op::max, vector, {same(21, 19), same(5, 19)}),
                               pixels(Op::max, vector + 1, {same(4, 4), same(70, 4)}),
                               pixels(Op::max, vector, {same(4, 5), same(47 * 48 + 1, 5)}),
                               pixels(Op::max, 1, {same(11, 4), same(3001, 7)}),
                               pixels(Op::max, 3, {same(7, 5), same(401, 4)})};
  for (const Op op : {Op::max, Op::average}) {
    layers.push_back(pixels(op, vector + 1, {same(19, 5), same(51, 5)}));
    layers.push_back(pixels(op, vector + 1, {same(17, 5), same(48, 5)}));
    layers.push_back(pixels(op, 8 * vector - 1, {same(9, 5), same(51, 5)}));
    layers.push_back(pixels(op, vector + 1, {same(5, 3), same(3, 3), same(49, 3)}));
    layers.push_back(pixels(op, 4 * vector - 1, {same(3, 3), same(3, 3), same(49, 3)}));
    layers.push_back(pixels(op, 2 * vector + 1, {same(3, 3), same(83, 3)}));
    layers.push_back(pixels(op, 17 * vector + 1, {same(5, 3), same(4, 3)}));
    layers.push_back(pixels(op, 96 * vector, {same(3, 3), same(4, 3)}));
    layers.push_back(pixels(op, 11 * vector + 1, {{9, 5, 3}, {9, 5, 3}}));
    layers.push_back(pixels(op, 11 * vector + 1, {{9, 7, 3, 1, 1}, {9, 7, 3, 1, 1}}));
    layers.push_back(pixels(op, 1, {same(3, 3), same(61, 3), same(301, 3)}));
    layers.push_back(planes(op, 7, {same(5, 3), same(29, 3), same(27, 3)}));
    layers.push_back(planes(op, 11, {same(29, 3), same(67, 3)}));
    layers.push_back(planes(op, 11, {{29, 3, 2, 1, 1}, {67, 3, 2, 1, 1}}));
    layers.push_back(planes(op, 5 * vector + 3, {{5, 3, 3}, {7, 3, 3}}));
    layers.push_back(planes(op, 11 * vector + 3, {{24, 8, 1, 0, 0, 2}, {3, 2, 1, 0, 0, 2}}));
    layers.push_back(planes(op, vector + 3, {{67, 4, 3, 1, 2}, {20, 4, 3, 2, 1}}));
    layers.push_back(planes(op, 11 * vector + 3, {{5, 2, 2}, {3, 3, 3}}));
    layers.push_back(planes(op, vector + 3, {{467, 4, 2, 1, 2}, {3, 4, 3, 2, 1}}));
    layers.push_back(pixels(op, 4, {{7, 3, 2, 1, 1}, {8, 3, 2, 0, 1}}));
  }
  Coverage coverage(type());
  Conditions conditions;
  conditions.pieces = 7;
  for (const Layer& layer : layers) {
    conditions.input.guard = ++conditions.seed % 2 == 0 ? Guard::before : Guard::after;
    ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
  }
  for (const char* const family :
       {"rowpair", "separable", "strip", "general_channels", "general_rows", "general_planes"}) {
    EXPECT_TRUE(coverage.has_reached(family)) << family << "\n" << coverage.table();
  }
}

// Pixels that fill whole vectors only in groups, in one piece or several, with every length of last group.
TEST_P(KernelSweep, GroupsOfPixelsJoinUp) {
  Coverage coverage(type());
  Conditions conditions;
  for (const std::int64_t channels : {4, 12, 16, 32, 72, 248}) {
    for (const std::int64_t cells : {768, 1025, 1026, 1027, 2055}) {
      if (channels > 72 && cells != 1027) continue;
      conditions.input.guard = conditions.output.guard = ++conditions.seed % 3 == 0 ? Guard::before : Guard::after;
      const Layer layer{Op::average, Layout::channels_last, Mode::global, 2, channels, {{cells}}};
      ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
    }
  }
  EXPECT_TRUE(coverage.has_reached("sum16_stream_grouped")) << coverage.table();
}

// Narrow pixels, and more of them than 32 bits hold the sum of where a cell has 16. A group is one vector, or several.
TEST_P(KernelSweep, NarrowPixelsWidenInTime) {
  Coverage coverage(type());
  Conditions conditions;
  for (const std::int64_t channels : {2, 3, 4, 7}) {
    for (const auto& [cells, data] : {std::pair{32769, Data::mixed}, {65539, Data::lowest}, {70000, Data::highest}}) {
      conditions.data = data;
      conditions.input.guard = conditions.output.guard = ++conditions.seed % 4 == 0 ? Guard::before : Guard::after;
      const Layer layer{Op::average, Layout::channels_last, Mode::global, 2, channels, {{cells}}};
      ASSERT_EQ(compare(layer, type(), conditions, &coverage), "");
    }
  }
  EXPECT_TRUE(type().bytes == 1 || coverage.has_reached("sum32_stream_grouped")) << coverage.table();
}

// Pixels that just fill a tile or overflow it, in windows that are cut each way, and in one that needs totals.
TEST_P(KernelSweep, PiecesOfWidePixelsJoinUp) {
  Coverage coverage(type());
  Conditions conditions;
  for (const Op op : {Op::max, Op::average}) {
    const auto lane_bytes = static_cast<std::int64_t>(type().is_float() ? 4 : type().bytes * (op == Op::max ? 1 : 2));
    const std::int64_t tile = 4096 / lane_bytes;
    for (const auto& [channels, cells] : {std::pair{tile + 1, 37},
                                          {tile * 3 / 2, 37},
                                          {2 * tile + 1, 37},
                                          {2 * tile, op == Op::max ? 81 : 259},
                                          {2 * tile + 1, 81}}) {
      conditions.input.guard = conditions.output.guard = ++conditions.seed % 2 == 0 ? Guard::before : Guard::after;
      ASSERT_EQ(
          compare({op, Layout::channels_last, Mode::global, 1, channels, {{cells}}}, type(), conditions, &coverage),
          "");
    }
  }
  EXPECT_TRUE(coverage.has_reached("stream")) << coverage.table();
}

// Bytes are summed by way of means that round up. On these eight, every one of those roundings is at its worst.
TEST_P(KernelSweep, RoundedMeansLeaveNoTrace) {
  constexpr std::array kWorst{2.0, 1.0, 3.0, 2.0, 3.0, 2.0, 4.0, 3.0};
  constexpr std::size_t kChannels = 96;
  for (const std::int64_t cells : {168, 176, 248, 1024}) {
    std::vector<double> input(static_cast<std::size_t>(cells) * kChannels);
    for (std::size_t i = 0; i < input.size(); ++i) input[i] = kWorst.at(i / kChannels % kWorst.size());
    const Layer layer{Op::average, Layout::channels_last, Mode::global, 1, kChannels, {{cells}}};
    for (const Isa isa : available_isas()) {
      const std::string kernel = type().plan(layer.descriptor(), isa).kernel;
      EXPECT_TRUE(isa == Isa::scalar || kernel.find("stream") != std::string::npos) << kernel;
      // The mean is 2.5, which integers round to even.
      for (const double mean : pool_values(layer, type(), isa, input)) {
        ASSERT_NEAR(mean, type().is_float() ? 2.5 : 2, 1e-5) << cells << " cells on " << isa_name(isa);
      }
    }
  }
}

// Some means are multiplied by the divisor's reciprocal. These are the largest means, at a tie or as near as can be.
TEST_P(KernelSweep, MeansRoundRightBesideATie) {
  constexpr std::int64_t kMeans = 64;
  for (std::int64_t cells = 2; cells <= (type().is_float() ? 2 : 130); ++cells) {
    std::vector<double> input;
    std::vector<double> expected;
    for (std::int64_t i = 0; i < 2 * kMeans; ++i) {
      const double step = std::floor(static_cast<double>(i) / 4);
      const double low = type().is_float() ? step : i % 4 < 2 ? type().highest - 1 - step : type().lowest + step;
      const std::int64_t raised = (cells + i % 2) / 2;
      for (std::int64_t cell = 0; cell < cells; ++cell) input.push_back(cell < raised ? low + 1 : low);
      const double mean = low + static_cast<double>(raised) / static_cast<double>(cells);
      expected.push_back(type().is_float() ? mean : std::nearbyint(mean));
    }
    const Layer layer{Op::average, Layout::channels_first, Mode::global, 1, 2 * kMeans, {{cells}}};
    for (const Isa isa : available_isas()) {
      ASSERT_EQ(pool_values(layer, type(), isa, input), expected) << cells << " cells on " << isa_name(isa);
    }
  }
}

// Planes of the greatest and the least values, just short of and just past each size that fills an accumulator.
TEST_P(KernelSweep, AccumulatorsWidenInTime) {
  for (const std::int64_t edge : {32, 128, 256, 1024, 32768, 65536}) {
    for (const std::int64_t cells : {edge - 1, edge, edge + 1, edge + 2}) {
      for (const Layout layout : kLayouts) {
        const bool is_long = edge > 1024;
        if (is_long && cells != edge + 2) continue;
        const std::int64_t channels = is_long ? (layout == Layout::channels_last ? 16 : 1) : 33;
        Layer layer{Op::average, layout, Mode::global, 1, channels, {{cells}}};
        Conditions conditions;
        for (const Op op : {Op::average, Op::lp}) {
          layer.op = op;
          layer.lp_mean = op == Op::lp;
          conditions.data = (op == Op::lp) == (cells % 2 == 0) ? Data::lowest : Data::highest;
          if (!type().is_float()) {
            // The zero point at the other end of the type makes each term as large as it can be.
            const double zero = conditions.data == Data::lowest ? type().highest : type().lowest;
            layer.input_quantization = {1, static_cast<std::int32_t>(zero)};
            layer.output_quantization = {3, 0};
          }
          ASSERT_EQ(compare(layer, type(), conditions), "");
        }
      }
    }
  }
}

}  // namespace
}  // namespace nnpool::testing
