#include <gtest/gtest.h>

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

TEST(MicrokernelCalls, AnAbsentInstructionSetGivesNull) {
  for (const Isa isa : {Isa::scalar, Isa::sse2, Isa::avx2, Isa::neon, static_cast<Isa>(99)}) {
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
