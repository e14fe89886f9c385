#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <nnpool/microkernels.hpp>
#include <nnpool/testing/global_pool_tester.hpp>
#include <nnpool/testing/row_pool_tester.hpp>
#include <type_traits>
#include <vector>

#include "support/tested_types.hpp"

namespace nnpool::testing {
namespace {

using AverageOfRows = GlobalParams<float, Op::average, Layout::channels_first>;
using MaxOfRow = RowParams<std::int8_t, Op::max>;
static_assert(std::is_trivially_copyable_v<AverageOfRows> && std::is_trivially_copyable_v<MaxOfRow>);

template <class T>
class Microkernels : public ::testing::Test {
 protected:
  static void test_each(const GlobalPoolTester<T>& tester, bool with_max = true) {
    for (const Isa isa : available_isas()) {
      tester.test(global_average_cw<T>(isa), isa_name(isa));
      tester.test(global_average_wc<T>(isa), isa_name(isa));
      if (with_max) tester.test(global_max_cw<T>(isa), isa_name(isa));
      if (with_max) tester.test(global_max_wc<T>(isa), isa_name(isa));
    }
  }

  static void test_each(const RowPoolTester<T>& tester) {
    for (const Isa isa : available_isas()) {
      tester.test(row_average<T>(isa), isa_name(isa));
      tester.test(row_max<T>(isa), isa_name(isa));
    }
  }
};

using ElementTypes = ::testing::Types<float, float16, bfloat16, std::int8_t, std::uint8_t, std::int16_t>;
TYPED_TEST_SUITE(Microkernels, ElementTypes, );

TYPED_TEST(Microkernels, Global) {
  auto tester = GlobalPoolTester<TypeParam>().iterations(1);
  for (const int elements : {1, 3, 8, 17, 49, 256, 1025}) {
    for (const int channels : {1, 3, 8, 31, 65}) this->test_each(tester.elements(elements).channels(channels));
  }
  tester.elements(49).channels(37);
  this->test_each(tester.input_stride(53).data(Data::special));
  this->test_each(tester.input_stride(0).data(Data::unit).qmin(64).qmax(192));
  if (std::is_integral_v<TypeParam>) {
    this->test_each(tester.quantization({0.5F, 3}, {0.3F, 20}));
    this->test_each(tester.convention(Convention::tflite_mean), false);
  }
  if (sizeof(TypeParam) == 1) {
    this->test_each(tester.convention(Convention::onnxruntime), false);
    tester.quantization({0.5F, 3}, {0.5F, 3}).convention(Convention::pytorch).elements(6).qmin(0).qmax(255);
    this->test_each(tester);
    this->test_each(tester.channels(1).iterations(30), false);
  }
}

TYPED_TEST(Microkernels, Row) {
  const std::vector<Window> windows = {Window({2}).stride({2}).ceil_mode(), Window({3}).padding({1}, {1}),
                                       Window({3}).stride({2}).dilation({2}).auto_pad(AutoPad::same_lower),
                                       Window({9}).padding({4}, {4})};
  auto tester = RowPoolTester<TypeParam>().width(11).iterations(1);
  for (const Window& columns : windows) {
    for (const int channels : {1, 5, 33}) {
      for (const int rows : {1, 2, 3}) this->test_each(tester.columns(columns).channels(channels).rows(rows));
    }
  }
  tester.columns(windows[1]).rows(2).padding_rows(1);
  this->test_each(tester);
  this->test_each(tester.count_padding().data(Data::special));
  this->test_each(tester.input_pixel_stride(40).input_row_stride(450).output_pixel_stride(35).qmin(100).qmax(200));
  if (std::is_integral_v<TypeParam>) this->test_each(tester.quantization({0.5F, 3}, {0.3F, 20}));
}

// Pools a layer by a plan and row by row. Returns false if its convention does not define it.
template <class T, Op op>
bool expect_rows_match_plan(RowKernel<T, op> kernel, Isa isa, const Layer& layer) {
  const auto plan = make_plan<T>(layer.descriptor(), isa);
  if (!plan) return false;
  const Axis& down = layer.axes[0];
  const auto channels = static_cast<std::size_t>(layer.channels);
  const auto row = static_cast<std::size_t>(layer.axes[1].size) * channels;
  Random random(1);
  std::vector<T> input(static_cast<std::size_t>(layer.input_shape().elements()));
  for (T& value : input) value = static_cast<T>(random.between(0, 100));
  std::vector<T> expected(static_cast<std::size_t>(plan->output_shape().elements()));
  std::vector<T> actual = expected;
  plan->run(input.data(), expected.data());

  Layer across = layer;
  across.axes = {layer.axes[1]};
  T* output = actual.data();
  for (std::int64_t y = 0; y < plan->output_shape()[1]; ++y) {
    const std::int64_t start = y * down.stride - down.pad_begin;
    const std::int64_t top = std::max<std::int64_t>(start, 0);
    const std::int64_t rows = std::min(start + down.kernel, down.size) - top;
    const auto params =
        RowParams<T, op>::make(rows, across.axes[0].size, across.window(), kernel_options(layer), down.kernel - rows);
    EXPECT_TRUE(params) << params.status().message();
    if (!params) return true;
    kernel(input.data() + static_cast<std::size_t>(top) * row, row, channels, output, channels, channels, *params);
    output += params->output_width() * channels;
  }
  EXPECT_EQ(actual, expected) << describe(layer) << " on " << isa_name(isa);
  return true;
}

template <class T>
class IntegerMicrokernels : public ::testing::Test {};
using IntegerTypes = ::testing::Types<std::int8_t, std::uint8_t, std::int16_t>;
TYPED_TEST_SUITE(IntegerMicrokernels, IntegerTypes, );

// A window as wide as the input makes one row look like a global pool, which some conventions round differently.
TYPED_TEST(IntegerMicrokernels, RowsHaveTheBitsOfAPlanInEveryConvention) {
  const std::vector<std::vector<Axis>> windows = {{{8, 2, 2}, {2, 2, 2}},
                                                  {{9, 3, 2}, {6, 6}},
                                                  {{6, 1}, {4, 4}},
                                                  {{6, 2, 2}, {1, 1}},
                                                  {{6, 2, 2}, {8, 2, 2}},
                                                  {{7, 3, 2, 1, 1}, {4, 4}},
                                                  {{7, 3, 2, 1, 1}, {7, 3, 1, 1, 1}}};
  for (const Convention convention :
       {Convention::exact, Convention::tflite, Convention::onnxruntime, Convention::pytorch}) {
    int compared = 0;
    for (const std::vector<Axis>& axes : windows) {
      for (const std::int64_t channels : {1, 37}) {
        for (const int options : {0, 1, 2, 3}) {
          Layer layer{Op::average, Layout::channels_last, Mode::window, 1, channels, axes};
          layer.convention = convention;
          layer.count_padding = options % 2 == 1;
          layer.input_quantization = {1, 1};
          layer.output_quantization = options < 2 ? Quantization{1, 1} : Quantization{0.75F, 4};
          for (const Isa isa : available_isas()) {
            layer.op = Op::average;
            compared += expect_rows_match_plan(row_average<TypeParam>(isa), isa, layer) ? 1 : 0;
            layer.op = Op::max;
            expect_rows_match_plan(row_max<TypeParam>(isa), isa, layer);
          }
        }
      }
    }
    const bool needs_bytes = convention == Convention::onnxruntime || convention == Convention::pytorch;
    EXPECT_EQ(compared > 0, sizeof(TypeParam) == 1 || !needs_bytes);
  }
}

// Tells the parameters of a call with `Surplus` more channels, and then makes the one that it was given.
template <class T, Op op, Layout layout, GlobalKernel<T, op, layout> (*fetch)(Isa), std::size_t Surplus>
void announced_global(const T* input, std::size_t stride, T* output, std::size_t channels,
                      const GlobalParams<T, op, layout>& params) {
  fetch(best_isa())(input, stride, output, channels, params.for_calls(stride + Surplus, channels + Surplus));
}

// The same for a call whose argument number `Differs` is one less. With 4, none differs.
template <class T, Op op, RowKernel<T, op> (*fetch)(Isa), std::size_t Differs>
void announced_row(const T* input, std::size_t row, std::size_t pixel, T* output, std::size_t output_pixel,
                   std::size_t channels, const RowParams<T, op>& params) {
  std::size_t told[] = {row, pixel, output_pixel, channels, 0};
  --told[Differs];
  fetch(best_isa())(input, row, pixel, output, output_pixel, channels,
                    params.for_calls(told[0], told[1], told[2], told[3]));
}

TYPED_TEST(Microkernels, ParametersToldOfOneCallServeThatAndAnyOther) {
  using T = TypeParam;
  for (const int channels : {3, 70}) {
    const auto global = GlobalPoolTester<T>().elements(49).channels(channels).iterations(1);
    global.test(announced_global<T, Op::average, Layout::channels_first, global_average_cw<T>, 0>);
    global.test(announced_global<T, Op::average, Layout::channels_first, global_average_cw<T>, 64>);
    global.test(announced_global<T, Op::max, Layout::channels_last, global_max_wc<T>, 0>);
    global.test(announced_global<T, Op::max, Layout::channels_last, global_max_wc<T>, 64>);

    auto row = RowPoolTester<T>().rows(2).width(8).columns(Window({2}).stride({2})).channels(channels).iterations(1);
    row.input_pixel_stride(80).input_row_stride(700).output_pixel_stride(75).qmin(50);
    row.test(announced_row<T, Op::average, row_average<T>, 0>);
    row.test(announced_row<T, Op::average, row_average<T>, 1>);
    row.test(announced_row<T, Op::average, row_average<T>, 2>);
    row.test(announced_row<T, Op::average, row_average<T>, 3>);
    row.test(announced_row<T, Op::average, row_average<T>, 4>);
    row.test(announced_row<T, Op::max, row_max<T>, 4>);
  }
}

TEST(MicrokernelCalls, ARowAsWideAsItsWindowIsNoGlobalPool) {
  const auto options = KernelOptions().quantization({1, 1}, {1, 1}).convention(Convention::onnxruntime);
  const auto params = RowParams<std::int8_t, Op::average>::make(2, 2, Window({2}).stride({2}), options);
  ASSERT_TRUE(params);
  const std::int8_t input[] = {1, 1, 2, 2};
  std::int8_t output = 0;
  row_average<std::int8_t>()(input, 2, 1, &output, 1, 1, *params);
  EXPECT_EQ(output, 2);
  RowPoolTester<std::int8_t>()
      .rows(2)
      .width(2)
      .columns(Window({2}))
      .channels(40)
      .quantization({1, 1}, {1, 1})
      .convention(Convention::onnxruntime)
      .test(row_average<std::int8_t>());
}

TEST(MicrokernelCalls, AnAbsentInstructionSetGivesNull) {
  std::vector<Isa> isas(std::begin(all_isas), std::end(all_isas));
  isas.push_back(static_cast<Isa>(99));
  for (const Isa isa : isas) {
    EXPECT_EQ(global_max_wc<float>(isa) != nullptr, isa_available(isa));
    EXPECT_EQ(row_average<std::uint8_t>(isa) != nullptr, isa_available(isa));
  }
}

TEST(MicrokernelCalls, NoChannelsTouchNothing) {
  const auto global = AverageOfRows::make(49);
  const auto row = MaxOfRow::make(2, 9, Window({2}).stride({2}));
  ASSERT_TRUE(global && row);
  EXPECT_EQ(global->elements(), 49U);
  EXPECT_EQ(row->output_width(), 4U);
  global_average_cw<float>()(nullptr, 49, nullptr, 0, *global);
  row_max<std::int8_t>()(nullptr, 0, 0, nullptr, 0, 0, *row);
}

TEST(MicrokernelCalls, BadParametersAreRefused) {
  for (const Status& status :
       {AverageOfRows::make(0).status(), AverageOfRows::make(4, KernelOptions().clamp(1, 0)).status(),
        AverageOfRows::make(4, KernelOptions().quantization({1, 0}, {1, 0})).status(),
        MaxOfRow::make(0, 9, Window({2})).status(), MaxOfRow::make(2, 1, Window({2})).status(),
        MaxOfRow::make(2, 9, Window({2, 2})).status(), MaxOfRow::make(2, 9, Window({2}), {}, -1).status()}) {
    EXPECT_EQ(status.code(), StatusCode::invalid_argument) << status.message();
  }
  EXPECT_EQ(AverageOfRows::make(std::int64_t{1} << 31).status().code(), StatusCode::too_large);
  EXPECT_EQ(MaxOfRow::make(2, 9, Window({2}), {}, INT64_MAX).status().code(), StatusCode::too_large);
}

}  // namespace
}  // namespace nnpool::testing
