// Results worked out from the definitions. They hold the library and the reference to the same fixed numbers.
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <nnpool/nnpool.hpp>
#include <nnpool/testing/describe.hpp>
#include <nnpool/testing/reference.hpp>
#include <vector>

#include "support/compare.hpp"

namespace nnpool::testing {
namespace {

using Values = std::vector<double>;

void expect_outputs(const Layer& layer, const char* type_name, const Values& input, const Values& want) {
  SCOPED_TRACE(describe(layer));
  const TestedType& type = tested_type(type_name);
  for (const Isa isa : available_isas()) EXPECT_EQ(pool_values(layer, type, isa, input), want) << isa_name(isa);

  std::vector<unsigned char> stored(input.size() * type.bytes);
  for (std::size_t i = 0; i < input.size(); ++i) type.store(&stored[i * type.bytes], input[i]);
  Values reference;
  for (const Expected& result : Reference(layer, type, stored.data()).all()) {
    reference.push_back(type.nearest(result.value));
  }
  EXPECT_EQ(reference, want);
}

Layer row(Op op, const Axis& axis) { return {op, Layout::channels_last, Mode::window, 1, 1, {axis}}; }

TEST(WorkedExamples, PaddingCountsOnRequestAndOverhangNever) {
  Layer layer = row(Op::average, {4, 4, 3, 2, 0});
  layer.ceil_mode = true;
  expect_outputs(layer, "f32", {2, 6, 9, 9}, {4, 8});
  layer.count_padding = true;
  expect_outputs(layer, "f32", {2, 6, 9, 9}, {2, 8});
  layer.divisor = 8;
  expect_outputs(layer, "f32", {2, 6, 9, 9}, {1, 3});
}

TEST(WorkedExamples, SamePaddingPutsTheOddCellAtTheNamedEnd) {
  Layer layer = row(Op::sum, {3, 2});
  layer.auto_pad = AutoPad::same_upper;
  expect_outputs(layer, "f16", {1, 2, 4}, {3, 6, 4});
  layer.auto_pad = AutoPad::same_lower;
  expect_outputs(layer, "bf16", {1, 2, 4}, {1, 3, 6});
}

TEST(WorkedExamples, AdaptiveBinsOverlapAndMayOutnumberTheCells) {
  Layer layer{Op::sum, Layout::channels_first, Mode::adaptive, 1, 1, {{5, 1, 1, 0, 0, 1, 3}}};
  expect_outputs(layer, "s16", {1, 2, 4, 8, 16}, {3, 14, 24});
  layer.axes[0].size = 2;
  expect_outputs(layer, "u8", {1, 2}, {1, 3, 2});
}

TEST(WorkedExamples, LpTakesMagnitudes) {
  Layer layer = row(Op::lp, {4, 4});
  expect_outputs(layer, "f32", {-2, 4, -5, 6}, {9});
  layer.lp_mean = true;
  expect_outputs(layer, "f16", {-2, 4, -5, 6}, {4.5});
  expect_outputs(layer, "s8", {-2, 4, -5, 6}, {4});
  layer.p = 1;
  expect_outputs(layer, "bf16", {-2, 4, -5, 6}, {4.25});
}

TEST(WorkedExamples, PaddingNeverWinsAMax) {
  expect_outputs(row(Op::max, {2, 2, 1, 1, 1}), "f32", {-kInfinity, -3}, {-kInfinity, -3, -3});
  expect_outputs(row(Op::max, {2, 2, 1, 1, 1}), "s8", {-128, -3}, {-128, -3, -3});
}

TEST(WorkedExamples, SixteenBitFloatsAreRoundedOnce) {
  // Each of the small cells alone would be lost in a 16-bit sum.
  expect_outputs(row(Op::sum, {3, 3}), "f16", {2048, 1, 1}, {2050});
  expect_outputs(row(Op::sum, {3, 3}), "bf16", {256, 1, 1}, {258});
  expect_outputs(row(Op::average, {2, 2}), "f16", {65504, 65504}, {65504});
  expect_outputs(row(Op::sum, {2, 2}), "f16", {65504, 16}, {kInfinity});
}

TEST(WorkedExamples, EachConventionRoundsTiesItsOwnWay) {
  Layer layer = row(Op::average, {8, 4, 4});
  layer.input_quantization = layer.output_quantization = {0.5F, 1};
  const auto expect_means = [&](Convention convention, const Values& want) {
    layer.convention = convention;
    expect_outputs(layer, "s8", {1, 2, 2, 1, -1, -2, -3, -4}, want);
  };
  expect_means(Convention::exact, {1, -3});
  expect_means(Convention::tflite, {2, -3});
  expect_means(Convention::onnxruntime, {2, -2});
  expect_means(Convention::pytorch, {1, -3});

  layer = {Op::average, Layout::channels_first, Mode::window, 1, 2, {{4, 4}}};
  layer.input_quantization = layer.output_quantization = {0.5F, 1};
  expect_means(Convention::pytorch, {2, -2});
}

TEST(WorkedExamples, TfliteMeanRoundsTwice) {
  // The mean 1/4 becomes 1/2 in the first rounding, and 1 in the second.
  Layer layer{Op::average, Layout::channels_last, Mode::global, 1, 1, {{2}, {2}}};
  expect_outputs(layer, "s8", {1, 0, 0, 0}, {0});
  layer.convention = Convention::tflite_mean;
  expect_outputs(layer, "s8", {1, 0, 0, 0}, {1});
}

TEST(WorkedExamples, ExactSeesTheLastBitOfAScale) {
  Layer layer = row(Op::max, {2});
  const auto expect_halves = [&](float output_scale, const Values& want) {
    layer.output_quantization = {output_scale, 0};
    expect_outputs(layer, "s16", {32765, 32767}, want);
  };
  expect_halves(2, {16382, 16384});
  expect_halves(std::nextafter(2.0F, 0.0F), {16383, 16384});
  expect_halves(std::nextafter(2.0F, 3.0F), {16382, 16383});
}

TEST(WorkedExamples, CountedPaddingIsRealZeroAndTheClampComesLast) {
  Layer layer = row(Op::average, {2, 2, 1, 1, 1});
  layer.count_padding = true;
  layer.input_quantization = {1, 100};
  layer.output_quantization = {0.5F, 10};
  expect_outputs(layer, "u8", {120, 250}, {30, 180, 160});
  layer.clamp_min = 40;
  layer.clamp_max = 170;
  expect_outputs(layer, "u8", {120, 250}, {40, 170, 160});
}

TEST(WorkedExamples, TheFirstMaximumOrTheLastNanGivesTheIndex) {
  const auto nan = static_cast<float>(kNan);
  const auto lowest = static_cast<float>(-kInfinity);
  const std::array<float, 12> input{1, 5, 5, nan, 9, nan, lowest, lowest, lowest, -0.0F, 0, -1};
  Descriptor layer(Op::max, Layout::channels_first, {1, 2, 6});
  layer.window(Window({3}).stride({3})).index_base(IndexBase::tensor);
  for (const Isa isa : available_isas()) {
    std::array<float, 4> output{};
    std::array<std::int64_t, 4> indices{};
    ASSERT_TRUE(make_plan<float>(layer, isa)->run_with_indices(input.data(), output.data(), indices.data()));
    EXPECT_EQ(indices, (std::array<std::int64_t, 4>{1, 5, 6, 9})) << isa_name(isa);
    EXPECT_TRUE(output[0] == 5 && std::isnan(output[1]) && output[2] == lowest && std::signbit(output[3]));
  }
}

}  // namespace
}  // namespace nnpool::testing
