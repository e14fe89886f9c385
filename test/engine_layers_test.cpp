// Min, float outputs, empty windows, index bases and views: worked examples, and then every family of kernels.
#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <cstdint>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/reference_geometry.hpp>
#include <nnpool/testing/window_pool_tester.hpp>
#include <utility>
#include <vector>

#include "support/compare.hpp"
#include "support/each_type.hpp"
#include "support/layer_families.hpp"

namespace nnpool::testing {
namespace {

using Floats = std::vector<float>;
using Indices = std::vector<std::int64_t>;

// The outputs and the indices, which must be the same at either width.
std::pair<Floats, Indices> with_indices(const Descriptor& descriptor, const Floats& input) {
  const auto plan = make_plan<float>(descriptor);
  const auto count = static_cast<std::size_t>(plan->output_shape().elements());
  Floats output(count);
  Indices wide(count);
  std::vector<std::int32_t> narrow(count);
  EXPECT_TRUE(plan->run_with_indices(input.data(), output.data(), narrow.data()));
  EXPECT_TRUE(plan->run_with_indices(input.data(), output.data(), wide.data()));
  EXPECT_EQ(Indices(narrow.begin(), narrow.end()), wide);
  return {output, wide};
}

TEST(Min, TheFirstLeastCellWins) {
  const auto inf = static_cast<float>(kInfinity);
  const Descriptor pairs = Descriptor(Op::min, Layout::channels_first, {1, 1, 6}).window(Window({2}).stride({2}));
  EXPECT_EQ(with_indices(pairs, {3, -1, 2, 2, inf, inf}), std::pair(Floats{-1, 2, inf}, Indices{1, 2, 4}));
}

TEST(IndexBases, CountAsTheirFrameworksDo) {
  // Two images of 2x3 pixels and two channels. The winners are at (0, 1) and (1, 0), and then at (1, 2) and (0, 2).
  const Floats input{0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
  const auto indices = [&](IndexBase base) {
    return with_indices(Descriptor(Op::max, Layout::channels_last, {2, 2, 3, 2}).global().index_base(base), input)
        .second;
  };
  EXPECT_EQ(indices(IndexBase::plane), Indices({1, 3, 5, 2}));
  EXPECT_EQ(indices(IndexBase::tensor), Indices({1, 9, 17, 20}));
  EXPECT_EQ(indices(IndexBase::tensor_column_major), Indices({2, 7, 17, 22}));
  EXPECT_EQ(indices(IndexBase::memory), Indices({2, 7, 22, 17}));
}

#if PTRDIFF_MAX > INT32_MAX
TEST(IndexBases, ThirtyTwoBitsAreRefusedIfTheLastIndexWouldNotFit) {
  const auto code = [](std::int64_t planes, IndexBase base) {
    std::int32_t unwritten = 0;
    Descriptor layer(Op::max, Layout::channels_first, {1, planes, 1 << 16});
    return make_plan<std::int8_t>(layer.global().index_base(base))
        ->run_with_indices(nullptr, nullptr, &unwritten, {0, 0})
        .code();
  };
  EXPECT_EQ(code(1 << 15, IndexBase::tensor), StatusCode::ok);
  EXPECT_EQ(code((1 << 15) + 1, IndexBase::memory), StatusCode::too_large);
  EXPECT_EQ(code((1 << 15) + 1, IndexBase::plane), StatusCode::ok);
}
#endif

TEST(EmptyWindows, GiveTheClampedValueAndNoIndex) {
  const auto row = [](const Window& window) {
    return Descriptor(Op::max, Layout::channels_first, {1, 1, 2}).window(window).empty_value(-9);
  };
  EXPECT_EQ(with_indices(row(Window({1}).stride({2}).padding({1}, {2})), {5, 6}),
            std::pair(Floats{-9, 6, -9}, Indices{-1, 1, -1}));
  EXPECT_EQ(with_indices(row(Window({2}).dilation({3}).padding({2})).clamp(0, 9), {5, 6}),
            std::pair(Floats{6, 0, 5}, Indices{1, -1, 0}));
  EXPECT_EQ(with_indices(row(Window({1}).stride({3}).padding({1})), {5, 6}),
            std::pair(Floats{-9, -9}, Indices{-1, -1}));
  // Ceil mode still drops a last window that starts beyond the input.
  EXPECT_EQ(*output_shape(row(Window({2}).stride({2}).padding({0}, {1}).ceil_mode())), Dims({1, 1, 1}));
}

TEST(FloatOutput, IsTheRealResultWhateverTheOutputsQuantization) {
  const std::array<std::uint8_t, 4> input{10, 11, 11, 15};
  const auto pooled = [&](Op op, double clamp_max) {
    Descriptor layer(op, Layout::channels_last, {1, 4, 1});
    layer.global().quantization({0.5F, 12}, {0, -999}).convention(Convention::tflite_mean).clamp(-0.75, clamp_max);
    float output = 0;
    EXPECT_TRUE(pool(layer, input.data(), &output));
    return output;
  };
  EXPECT_EQ(pooled(Op::average, 9), -0.125F);
  EXPECT_EQ(pooled(Op::sum, 9), -0.5F);
  EXPECT_EQ(pooled(Op::max, 9), 1.5F);
  EXPECT_EQ(pooled(Op::max, 0.25), 0.25F);
  EXPECT_EQ(pooled(Op::min, 9), -0.75F);
}

TEST(Views, MayBeTimeMajorOrBroadcast) {
  // Three steps of two sequences with two channels.
  const Floats steps{1, 2, 10, 20, 3, 4, 30, 40, 5, 6, 50, 60};
  Descriptor sum(Op::sum, Layout::channels_last, {2, 3, 2});
  Floats output(4);
  ASSERT_TRUE(pool(sum.global().input_strides({2, 4, 1}), steps.data(), output.data()));
  EXPECT_EQ(output, Floats({9, 12, 90, 120}));
  ASSERT_TRUE(pool(sum.input_strides({0, 4, 1}), steps.data(), output.data()));
  EXPECT_EQ(output, Floats({9, 12, 9, 12}));
}

TEST(Views, OutputPlanesMayLieBetweenTheRows) {
  // Each row of a plane is shorter than a transposition, and the next plane's follows it.
  Layer layer{Op::average, Layout::channels_first, Mode::window, 1, 33, {{104, 2, 2}, {3, 2, 2}}};
  layer.output_strides = {0, 1, 33, 1};
  for (const TestedType& type : tested_types()) EXPECT_EQ(compare(layer, type), "");
}

TEST(Comforts, DimsComeFromContainersAndPaddingMayBeSymmetric) {
  EXPECT_EQ(Dims(std::vector<int>{1, 2, 3}), Dims({1, 2, 3}));
  constexpr Dims kSides = std::array<std::size_t, 2>{4, 5};
  EXPECT_EQ(kSides, Dims({4, 5}));
  EXPECT_TRUE(Dims(std::vector<short>(6)).overflowed());
  Descriptor layer(Op::max, Layout::channels_first, Indices{1, 1, 4, 5});
  EXPECT_EQ(*output_shape(layer.window(Window({3, 3}).padding({1, 2}))), Dims({1, 1, 4, 7}));
}

TEST(Comforts, CallsWithOneTypeTakeAnySpellingOfNull) {
  const Descriptor empty = Descriptor(Op::max, Layout::channels_first, {0, 1, 4}).global();
  const auto function = &pool<float>;
  EXPECT_TRUE(function(empty, nullptr, nullptr));
  EXPECT_TRUE((pool<float16, float>(empty, nullptr, nullptr)));
  EXPECT_TRUE(make_plan<float>(empty)->run_with_indices(nullptr, nullptr, {}));
  EXPECT_TRUE(make_plan<float>(empty)->run_with_indices(nullptr, nullptr, nullptr, {0, 1}));
}

TEST(Comforts, TheTesterTakesEachOption) {
  const Window past_the_edge = Window({2, 2}).stride({2, 2}).padding({3, 2});
  WindowPoolTester<float16, float>()
      .shape({2, 5, 6, 9})
      .window(past_the_edge)
      .empty_value(-FLT_MAX)
      .indices32(IndexBase::memory)
      .test();
  WindowPoolTester<bfloat16>().op(Op::min).shape({3, 20, 19}).global().mask(Masking::padded).test();
}

// Strides that put the outer axes in the opposite order.
Dims reversed_strides(const Dims& shape) {
  std::vector<std::int64_t> strides(shape.size(), 1);
  std::int64_t span = shape[shape.size() - 1];
  for (std::size_t axis = 0; axis + 1 < shape.size(); span *= shape[axis++]) strides[axis] = span;
  return strides;
}

// Calls change(layer) on each family's layers, with a batch of 2, and compares them with the reference.
template <class Change>
void expect_families(const TestedType& type, const Change& change) {
  Conditions conditions;
  conditions.pieces = 3;
  for (const Op op : {Op::max, Op::min, Op::average}) {
    for (Layer& layer : layer_families(op, op == Op::min ? 3 : 33)) {
      layer.batch = 2;
      layer.index_base = kIndexBases.at(++conditions.seed % 4);
      conditions.indices = layer.is_extremum() && conditions.seed % 3 == 0;
      conditions.narrow_indices = conditions.seed % 5 < 2;
      change(layer);
      ASSERT_EQ(compare(layer, type, conditions), "");
    }
  }
}

NNPOOL_TYPED_SUITE(EngineLayers, any);

TEST_P(EngineLayers, EveryFamilyHasAFloatOutput) {
  expect_families(type(), [](Layer& layer) { layer.float_output = type().bytes < sizeof(float); });
}

TEST_P(EngineLayers, EveryFamilyTakesPermutedViews) {
  expect_families(type(), [](Layer& layer) { layer.input_strides = reversed_strides(layer.input_shape()); });
  expect_families(type(), [](Layer& layer) { layer.output_strides = reversed_strides(reference_shape(layer)); });
}

TEST_P(EngineLayers, EveryFamilyMayHaveEmptyWindows) {
  expect_families(type(), [](Layer& layer) {
    layer.empty_value = 7;
    for (Axis& axis : layer.axes) axis.pad_begin += axis.kernel < 10 ? axis.dilation * axis.kernel : 0;
  });
}

}  // namespace
}  // namespace nnpool::testing
